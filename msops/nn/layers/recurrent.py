"""Recurrent layers over whole sequences, and cells for single steps."""

import math
from functools import partial
from typing import Any, Literal

import numpy as np

from ...core.checks import PositiveInt, Probability, checked, describe
from ...core.operands import require_rank, require_shape
from ...core.registry import op
from ...core.settings import differences
from ...core.tensor import Tensor, map_tensors
from ...core.tensor import dtype as mstype
from ...core.weights.initializer import Uniform, initializer
from ...core.weights.parameter import Parameter, ParameterTuple
from ...ops.primitives.layers import _layers_in_time as time
from ...ops.primitives.layers._layers_in_time import States, Weights
from ..cell import Cell
from .basic import Dropout

__all__ = ["GRU", "LSTM", "RNN", "GRUCell", "LSTMCell", "RNNCell"]

Nonlinearity = Literal["tanh", "relu"]


class Recurrence(Cell):
    """What layers and cells share. The state `hx` is a tensor h, or for an LSTM a pair (h, c)."""

    _gates = _state_count = 1
    _layer: Any

    def _states(self, x: Any, hx: Any) -> States:
        states = hx if self._state_count == 2 and isinstance(hx, (tuple, list)) else [hx]
        if len(states) != self._state_count or not all(isinstance(given, Tensor) for given in (x, *states)):
            needs = "a tensor and a pair of tensors (h, c)" if self._state_count == 2 else "two tensors"
            is_nested = any(isinstance(state, (tuple, list)) for state in states) and self._state_count == 2
            hint = differences.LSTM_WEIGHT_PER_LAYER.hint() if is_nested else ""
            raise TypeError(f"For '{self.cls_name}', 'x' and 'hx' must be {needs}, but got {describe((x, hx))}.{hint}")
        if x.dtype not in mstype.float_type or any(state.dtype not in mstype.float_type for state in states):
            raise TypeError(f"For '{self.cls_name}', 'x' and 'hx' must hold floats, but got {describe((x, hx))}")
        return _like(x, states)


def _like(x: Tensor, values: Any) -> Any:
    return map_tensors(lambda value: op.cast(value, x.dtype), values)


class RecurrentLayers(Recurrence):
    """Stacked layers over (steps, batch, features). A call gives the top layer's outputs, and every last state."""

    @checked
    def __init__(
        self,
        input_size: PositiveInt,
        hidden_size: PositiveInt,
        num_layers: PositiveInt = 1,
        has_bias: bool = True,
        batch_first: bool = False,
        dropout: Probability = 0.0,
        bidirectional: bool = False,
    ) -> None:
        super().__init__()
        self.input_size, self.hidden_size, self.num_layers = input_size, hidden_size, num_layers
        self.has_bias, self.batch_first, self.dropout = has_bias, batch_first, dropout
        self.bidirectional, self.is_lstm = bidirectional, self._state_count == 2
        self.num_directions = self._directions = 1 + bidirectional
        self.dropout_op = Dropout(1 - dropout) if dropout < 1 else Dropout(1.0)  # at 1, `_dropped` says all
        self._widths = time.input_widths(input_size, hidden_size, num_layers, self._directions)
        self._make_parameters()

    def _uniform(self, name: str, *shape: int, dtype: mstype.DType = mstype.float32) -> Parameter:
        bound = 1 / math.sqrt(self.hidden_size)
        return Parameter(Tensor(np.random.uniform(-bound, bound, shape), dtype), name)

    def _make_parameters(self) -> None:
        rows, made = self._gates * self.hidden_size, []
        for place, width in enumerate(self._widths):
            depth, backwards = divmod(place, self._directions)
            shapes: dict[str, Any] = {"weight_ih": (rows, width), "weight_hh": (rows, self.hidden_size)}
            if self.has_bias:
                shapes.update(bias_ih=(rows,), bias_hh=(rows,))
            made.append([self._uniform(f"{name}_l{depth}" + "_reverse" * backwards, *shapes[name]) for name in shapes])
        lists = [ParameterTuple([parameter for own in made for parameter in own[k : k + 1]]) for k in range(4)]
        self.w_ih_list, self.w_hh_list, self.b_ih_list, self.b_hh_list = lists

    def _weights(self) -> list[Weights]:
        biases = (self.b_ih_list, self.b_hh_list) if self.has_bias else [[None] * len(self._widths)] * 2
        return list(zip(self.w_ih_list, self.w_hh_list, *biases))

    @checked
    def construct(self, x: Tensor, hx: Any = None, seq_length: Tensor | None = None) -> tuple[Tensor, Any]:
        """Without `hx` the states start at 0. Past its `seq_length`, a sequence gives 0 and keeps its state."""
        require_rank("x", x, 3)
        x = op.transpose(x, (1, 0, 2)) if self.batch_first else x
        directions = 1 + self.bidirectional
        weights = _like(x, self._weights()[: self.num_layers * directions])
        if hx is None:
            zeros = op.fill(x.dtype, (len(weights), x.shape[1], self.hidden_size), 0)
            hx = (zeros, zeros) if self._state_count == 2 else zeros
        states, lengths = self._states(x, hx), self._lengths(seq_length, x)
        y, last = time.stacked(self._layer, x, states, weights, directions, self._dropped(), lengths)
        y = self._on_top(y)
        return op.transpose(y, (1, 0, 2)) if self.batch_first else y, last if self._state_count == 2 else last[0]

    def _dropped(self) -> float:
        """The share of each layer's outputs that the next does not see."""
        if not (self.dropout and self.dropout_op.training):
            return 0
        return 1 if self.dropout == 1 else 1 - self.dropout_op.dropout.keep_prob

    def _on_top(self, y: Tensor) -> Tensor:
        return y

    def _lengths(self, seq_length: Tensor | None, x: Tensor) -> Tensor | None:
        if seq_length is None:
            return None
        if seq_length.dtype not in mstype.int_type:
            raise TypeError(f"For '{self.cls_name}', 'seq_length' must hold ints, but got {describe(seq_length)}")
        require_shape("seq_length", seq_length, x.shape[1:2])
        return op.minimum(op.maximum(op.cast(seq_length, mstype.int64), 0), len(x))


class RNN(RecurrentLayers):
    """h = nonlinearity(W_ih x + b_ih + W_hh h + b_hh)."""

    def __init__(self, *args: Any, nonlinearity: Nonlinearity = "tanh", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if nonlinearity not in ("tanh", "relu"):
            raise ValueError(f"For 'RNN', 'nonlinearity' must be 'tanh' or 'relu', but got {describe(nonlinearity)}")
        self._layer = partial(time.rnn_layer, nonlinearity)


class GRU(RecurrentLayers):
    """Gated recurrent units: h = (1 - z) · n + z · h, with the gates in the order r (reset), z (update), n (new)."""

    _gates = 3
    _layer = staticmethod(time.gru_layer)


class LSTM(RecurrentLayers):
    """Long short-term memory: c = f · c + i · g and h = o · tanh(c), with the gates in the order i, f, g, o.

    Before 1.6 the parameters, and so the keys of a checkpoint, depended on the release and on the device target.
    """

    _gates, _state_count = 4, 2
    _layer = staticmethod(time.lstm_layer)
    weight: Any

    def _make_parameters(self) -> None:
        hidden = self.hidden_size
        if not differences.FLAT_LSTM_WEIGHT:
            self._layout = "by matrix"
            super()._make_parameters()
        elif differences.LSTM_WEIGHT_PER_DIRECTION:
            self._layout, self._layer = "by direction", partial(time.lstm_layer, gate_order="igfo")
            self._make_ascend_parameters()
        elif differences.LSTM_WEIGHT_PER_LAYER:
            self._layout = "by layer"
            sizes = [time.flat_size(widths, hidden, self.has_bias) for widths in self._widths_by_layer()]
            self.weight = ParameterTuple([self._uniform(f"weight{k}", size, 1, 1) for k, size in enumerate(sizes)])
        else:
            self._layout = "flat"
            self.weight = self._uniform("weight", time.flat_size(self._widths, hidden, 2 * self.has_bias), 1, 1)

    def _make_ascend_parameters(self) -> None:
        """Those of DynamicRNN, which needed a bias even if it was to start at 0."""
        columns, weights, biases = 4 * self.hidden_size, [], []
        for place, width in enumerate(self._widths):
            depth, backwards = divmod(place, self._directions)
            suffix = f"{'bw' if backwards else 'fw'}{depth}"
            weights.append(self._uniform(f"weight_{suffix}", width + self.hidden_size, columns, dtype=mstype.float16))
            if self.has_bias:
                biases.append(self._uniform(f"bias_{suffix}", columns, dtype=mstype.float16))
            else:
                biases.append(Parameter(initializer("zeros", [columns], mstype.float16), f"bias_{suffix}"))
        self.w_list, self.b_list = ParameterTuple(weights), ParameterTuple(biases)

    def _dropped(self) -> float:
        if differences.LSTM_ALWAYS_DROPS:
            return self.dropout
        return 0 if differences.LSTM_IGNORES_DROPOUT else super()._dropped()

    def _on_top(self, y: Tensor) -> Tensor:
        if self._layout != "by direction" or not self._dropped():
            return y
        return op.zeros_like(y) if self.dropout == 1 else self.dropout_op(y)

    def _widths_by_layer(self) -> list[list[int]]:
        return [[width] * self._directions for width in self._widths[:: self._directions]]

    def _weights(self) -> list[Weights]:
        hidden = self.hidden_size
        if self._layout == "by matrix":
            return super()._weights()
        if self._layout == "by direction":
            transposed = [op.transpose(weight, (1, 0)) for weight in self.w_list]
            return [(w[:, :-hidden], w[:, -hidden:], bias, None) for w, bias in zip(transposed, self.b_list)]
        pairs = (
            zip(self.weight, self._widths_by_layer()) if self._layout == "by layer" else [(self.weight, self._widths)]
        )
        return [own for flat, widths in pairs for own in time.unflattened(flat, widths, hidden, self.has_bias)]

    def construct(self, x: Tensor, hx: Any = None, seq_length: Tensor | None = None) -> tuple[Tensor, Any]:
        if self._layout != "by layer" or hx is None or isinstance(hx[0], Tensor):
            return super().construct(x, hx, seq_length)
        # Each state was a tuple with a tensor for each layer, and only those of the top layer came back.
        y, last = super().construct(x, tuple(map(op.Concat(0), hx)), seq_length)
        return y, tuple([state[-self._directions :] for state in last])


def refuse_other_lstm_layouts(net: Cell, missing: list[str], unused: dict[str, Any]) -> None:
    """An LSTM that finds no weights in a checkpoint would keep its random ones, and give wrong numbers."""
    layouts = {
        "weight_ih_l0": "--release 1.6 or later",
        "weight_fw0": "--release 1.5 and device_target Ascend",
        "weight0": "--release 0.7 and device_target CPU",
        "weight": "--release 1.5 and the device_target that trained it, GPU or CPU",
    }
    for _, cell in net.cells_and_names():
        if isinstance(cell, LSTM) and (name := next(cell.get_parameters()).name) in missing:
            path, _, own = name.rpartition(".")
            for key, value in unused.items():
                other_path, _, other = key.rpartition(".")
                is_lstms = other != "weight" or getattr(value, "shape", ())[1:] == (1, 1)
                if other in layouts.keys() - {own} and is_lstms and f".{other_path}".endswith(path and f".{path}"):
                    raise RuntimeError(f"the LSTM has {name}, but the checkpoint has {key}; try {layouts[other]}")


class RNNCellBase(Recurrence):
    """One step: from x of shape (batch, features) and the state, to the next state."""

    @checked
    def __init__(self, input_size: PositiveInt, hidden_size: PositiveInt, has_bias: bool = True) -> None:
        super().__init__()
        self.input_size, self.hidden_size, self.has_bias = input_size, hidden_size, has_bias
        rows, uniform = self._gates * hidden_size, Uniform(1 / math.sqrt(hidden_size))
        np.random.randn(rows, input_size + hidden_size + 2 * has_bias)  # MindSpore drew these, and replaced them
        self.weight_ih = Parameter(initializer(uniform, [rows, input_size]))
        self.weight_hh = Parameter(initializer(uniform, [rows, hidden_size]))
        self.bias_ih = Parameter(initializer(uniform, [rows])) if has_bias else None
        self.bias_hh = Parameter(initializer(uniform, [rows])) if has_bias else None

    def reset_parameters(self) -> None:
        for weight in self.get_parameters():
            weight.set_data(initializer(Uniform(1 / math.sqrt(self.hidden_size)), weight.shape))

    def construct(self, x: Tensor, hx: Any) -> Any:
        states = self._states(x, hx)
        require_rank("x", x, 2)
        weights = _like(x, (self.weight_ih, self.weight_hh, self.bias_ih, self.bias_hh))
        after = [op.reshape(steps, steps.shape[1:]) for steps in self._layer(op.expand_dims(x, 0), states, weights)]
        return tuple(after) if self._state_count == 2 else after[0]


class RNNCell(RNNCellBase):
    """One step of RNN: h = nonlinearity(W_ih x + b_ih + W_hh h + b_hh)."""

    @checked
    def __init__(
        self, input_size: int, hidden_size: int, has_bias: bool = True, nonlinearity: Nonlinearity = "tanh"
    ) -> None:
        super().__init__(input_size, hidden_size, has_bias)
        self.nonlinearity = nonlinearity

    def _layer(self, x: Tensor, states: States, weights: Weights) -> States:
        return time.rnn_layer(self.nonlinearity, x, states, weights)


class GRUCell(RNNCellBase):
    """One step of GRU."""

    _gates = 3
    _layer = staticmethod(time.gru_layer)


class LSTMCell(RNNCellBase):
    """One step of LSTM, called with `(x, (h, c))`.

    Before 1.6 it was a whole layer without parameters, called with `(x, h, c, w)`. It still is, if it is given any of
    the last three arguments, which only that form had.
    """

    _gates, _state_count = 4, 2
    _layer = staticmethod(time.lstm_layer)

    @checked
    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        has_bias: bool = True,
        batch_first: bool | None = None,
        dropout: float | None = None,
        bidirectional: bool | None = None,
    ) -> None:
        if differences.LSTM_CELL_IS_A_LAYER or (batch_first, dropout, bidirectional) != (None, None, None):
            Cell.__init__(self)
            self.input_size, self.hidden_size, self.has_bias = input_size, hidden_size, has_bias
            self.lstm = op.LSTM(input_size, hidden_size, 1, has_bias, bool(bidirectional), dropout or 0.0)
        else:
            super().__init__(input_size, hidden_size, has_bias)
            self.lstm = None
        self.batch_first = bool(batch_first)

    def construct(self, x: Tensor, *args: Any, **kwargs: Any) -> Any:
        if self.lstm is not None:
            y, *others = self.lstm(op.transpose(x, (1, 0, 2)) if self.batch_first else x, *args, **kwargs)
            return op.transpose(y, (1, 0, 2)) if self.batch_first else y, *others
        if len(args) + len(kwargs) == 3:
            hint = differences.LSTM_CELL_IS_A_LAYER.hint()
            raise ValueError(f"LSTMCell runs one step, and takes (x, (h, c)), not (x, h, c, w).{hint}")
        return super().construct(x, *args, **kwargs)
