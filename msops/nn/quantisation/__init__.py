"""Quantisation-aware training: layers that round as integer hardware would, and the conversion of a network to them."""

from ...core import namespaces

__getattr__, __dir__ = namespaces.gather(__name__, ".observers", ".layers", ".activations")
