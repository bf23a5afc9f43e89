"""The name `mindspore`, and whatever else legacy code expects to find around it."""

from .switch import install

__all__ = ["install"]
