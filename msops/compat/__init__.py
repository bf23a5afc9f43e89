"""The name `mindspore`, and whatever else legacy code expects to find around it."""

from .switch import install, load_ipython_extension

__all__ = ["install", "load_ipython_extension"]
