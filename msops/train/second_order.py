"""Preparing a network for the THOR optimizer."""

from ..nn.layers.second_order import ConvertNetUtils

__all__ = ["ConvertNetUtils"]
