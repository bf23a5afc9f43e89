"""The base class of losses, under the private name that it had up to 1.2."""

from ..nn.losses.base import LossBase

__all__ = ["_Loss"]

_Loss = LossBase
