"""Private helpers beside MindSpore's layers and losses, on which libraries built their own."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..core.checks import describe
from ..core.registry import op
from ..core.tensor import Tensor, map_tensors
from ..core.tensor import dtype as mstype
from ..nn.cell import Cell
from ..nn.layers import activations, convolution, normalization, padding, pooling, recurrent
from ..nn.losses.base import LossBase
from ..ops.primitives.layers import _layers_in_time as time
from .checkparam import Validator

__all__ = """
    RNNCellBase _BatchNorm _ConstantPadNd _Conv _DynamicRNNBase _InstanceNorm _Loss _PoolNd _activation
    _check_input_dtype _check_is_tensor _check_label_dtype _check_shape _deconv_output_length _gru_cell _lstm_cell
    _rnn_relu_cell _rnn_tanh_cell _valid_cell _valid_index check_dense_input_shape
""".split()  # noqa: SIM905

_activation = activations._activation
_Loss, _Conv, _ConstantPadNd = LossBase, convolution._Conv, padding._ConstantPad
_InstanceNorm = normalization._InstanceNorm


class _AsItsBase(type):
    """A private base with MindSpore's arguments. Our layers derive from its own base, and count as its instances."""

    def __instancecheck__(cls, instance: object) -> bool:
        return issubclass(type(instance), cls)

    def __subclasscheck__(cls, other: type) -> bool:
        return (cls.__bases__[0] if cls.__module__ == __name__ else cls) in other.__mro__


class _BatchNorm(normalization._BatchNorm, metaclass=_AsItsBase):
    def __init__(self, *args: Any, **named: Any) -> None:
        named.update(zip(("device_num_each_group", "process_groups", "input_dims", "data_format"), args[9:]))
        if named.pop("device_num_each_group", 1) != 1 or named.pop("process_groups", 0) != 0:
            raise NotImplementedError("msops's `_BatchNorm` serves one process; derive from nn.SyncBatchNorm")
        self._ranks = {"1d": (2,), "2d": (4,)}.get(named.pop("input_dims", "both"), (2, 4))
        super().__init__(*args[:9], **named)


class _PoolNd(pooling._Pool, metaclass=_AsItsBase):
    _primitive_name, _attribute = "MaxPool", "_checked"  # the subclass makes the operator that it calls


class RNNCellBase(recurrent.RNNCellBase, metaclass=_AsItsBase):
    """The weights of a cell with `num_chunks` gates."""

    def __init__(self, input_size: int, hidden_size: int, has_bias: bool, num_chunks: int) -> None:
        self._gates = num_chunks
        super().__init__(input_size, hidden_size, has_bias)


_LAYERS: dict[str, time.Layer] = {
    "RNN_TANH": partial(time.rnn_layer, "tanh"),
    "RNN_RELU": partial(time.rnn_layer, "relu"),
    "GRU": time.gru_layer,
    "LSTM": time.lstm_layer,
}


class _DynamicRNNBase(Cell):
    """One layer in one direction, over (steps, batch, features). It gives the outputs and the last state."""

    def __init__(self, mode: str) -> None:
        super().__init__()
        self.mode, self.is_lstm = Validator.check_string(mode, list(_LAYERS), "mode"), mode == "LSTM"

    def construct(self, x: Tensor, h: Any, seq_length: Tensor | None, *weights: Tensor | None) -> tuple[Tensor, Any]:
        first = [op.expand_dims(state, 0) for state in (h if self.is_lstm else [h])]
        lengths = None if seq_length is None else np.minimum(seq_length.frozen().astype(int), len(x))
        like_x = map_tensors(lambda weight: op.cast(weight, x.dtype), weights)
        y, last = time.stacked(_LAYERS[self.mode], x, first, [like_x], 1, 0, lengths)
        return y, tuple(state[0] for state in last) if self.is_lstm else last[0][0]


def _one_step(mode: str) -> Callable[..., Any]:
    def step(inputs: Tensor, hidden: Any, w_ih: Tensor, w_hh: Tensor, b_ih: Any, b_hh: Any) -> Any:
        return _DynamicRNNBase(mode).construct(op.expand_dims(inputs, 0), hidden, None, w_ih, w_hh, b_ih, b_hh)[1]

    return step


_rnn_tanh_cell, _rnn_relu_cell, _gru_cell, _lstm_cell = map(_one_step, _LAYERS)


def _deconv_output_length(
    is_valid: bool, is_same: bool, _is_pad: bool, length: int, side: int, stride: int, dilation: int, padding: int
) -> int:
    overhang = (side - 1) * dilation + 1 - stride
    return length * stride + (max(overhang, 0) if is_valid else 0 if is_same else overhang - padding)


def _valid_index(cell_num: int, index: int, op_name: str | None = None) -> int:
    return range(cell_num)[Validator.check_is_int(index, "index", op_name)]


def _valid_cell(cell: Any, op_name: str | None = None) -> bool:
    Validator.check_value_type("cell", cell, [Cell], op_name)
    return True


def check_dense_input_shape(x: Sequence[int], prim_name: str | None = None) -> None:
    """Refuse a shape of rank 0 or 1."""
    if len(x) < 2:
        raise ValueError(f"For '{prim_name or 'Dense'}', 'x' must have rank 2 or more, but has shape {x}")


def _check_is_tensor(param_name: str, input_data: Any, cls_name: str) -> None:
    if not isinstance(input_data, (Tensor, type(None))):
        raise TypeError(f"For '{cls_name}', '{param_name}' must be a tensor, but got {describe(input_data)}")


def _check_label_dtype(labels_dtype: Any, cls_name: str) -> None:
    Validator.check_type_name("labels", labels_dtype, [mstype.int32, mstype.int64], cls_name)


def _check_input_dtype(*args: Any) -> None:
    """The layers' took (dtype, name, allowed dtypes, owner), and the losses' (dtype, owner)."""
    usual = [mstype.int32, mstype.int64, mstype.float16, mstype.float32]
    dtype, name, allowed, owner = args if len(args) == 4 else (args[0], "labels", usual, args[1])
    Validator.check_type_name(name, dtype, allowed, owner)


def _check_shape(logits_shape: Any, label_shape: Any, prim_name: str | None = None) -> None:
    Validator.check("logits_shape", logits_shape, "label_shape", label_shape, prim_name=prim_name)
