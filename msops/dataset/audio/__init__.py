"""Audio transforms. Time is the last axis; a spectrogram has frequency before it, and complex numbers are pairs."""

from ...core import namespaces

__getattr__, __dir__ = namespaces.gather(__name__, ".*")
