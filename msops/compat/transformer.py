"""The private layers that language models imported from beside the transformer blocks."""

from ..nn.layers.basic import Dropout
from ..nn.transformer._parts import LayerNorm, Linear

__all__ = ["_Dropout", "_LayerNorm", "_Linear"]

_Dropout, _LayerNorm, _Linear = Dropout, LayerNorm, Linear
