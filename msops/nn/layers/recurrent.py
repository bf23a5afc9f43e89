"""Recurrent layers over whole sequences, and cells for single steps."""

import math
from functools import partial
from typing import Any, Literal

import numpy as np

from ...core.checks import PositiveInt, Probability, checked, describe
from ...core.operands import require_rank, require_shape
from ...core.registry import op
from ...core.settings import context, differences
from ...core.tensor import Tensor, map_tensors
from ...core.tensor import dtype as mstype
from ...core.weights.initializer import Uniform, initializer
from ...core.weights.parameter import Parameter, ParameterTuple
from ...ops.primitives.layers import _layers_in_time as time
from ...ops.primitives.layers._layers_in_time import Layer, States, Weights
from ..cell import Cell

__all__ = ["GRU", "LSTM", "RNN", "GRUCell", "LSTMCell", "RNNCell"]

Nonlinearity = Literal["tanh", "relu"]


class Recurrence(Cell):
    """What layers and cells share. The state `hx` is a tensor h, or for an LSTM a pair (h, c)."""

    gates = state_count = 1
    layer: Layer

    def _states(self, x: Any, hx: Any) -> States:
        states = hx if self.state_count == 2 and isinstance(hx, (tuple, list)) else [hx]
        if len(states) != self.state_count or not all(isinstance(given, Tensor) for given in (x, *states)):
            needs = "a tensor and a pair of tensors (h, c)" if self.state_count == 2 else "two tensors"
            is_nested = any(isinstance(state, (tuple, list)) for state in states) and self.state_count == 2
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
        self.bidirectional, self.num_directions = bidirectional, 1 + bidirectional
        self._widths = time.input_widths(input_size, hidden_size, num_layers, self.num_directions)
        self._make_parameters()

    def _uniform(self, name: str, *shape: int, dtype: mstype.DType = mstype.float32) -> Parameter:
        bound = 1 / math.sqrt(self.hidden_size)
        return Parameter(Tensor(np.random.uniform(-bound, bound, shape), dtype), name)

    def _make_parameters(self) -> None:
        rows, made = self.gates * self.hidden_size, []
        for place, width in enumerate(self._widths):
            depth, backwards = divmod(place, self.num_directions)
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
        if hx is None:
            zeros = op.fill(x.dtype, (len(self._widths), x.shape[1], self.hidden_size), 0)
            hx = (zeros, zeros) if self.state_count == 2 else zeros
        states, weights = self._states(x, hx), _like(x, self._weights())
        dropout, lengths = self.dropout if self.training else 0, self._lengths(seq_length, x)
        y, last = time.stacked(self.layer, x, states, weights, self.num_directions, dropout, lengths)
        return op.transpose(y, (1, 0, 2)) if self.batch_first else y, last if self.state_count == 2 else last[0]

    def _lengths(self, seq_length: Tensor | None, x: Tensor) -> np.ndarray | None:
        if seq_length is None:
            return None
        if seq_length.dtype not in mstype.int_type:
            raise TypeError(f"For '{self.cls_name}', 'seq_length' must hold ints, but got {describe(seq_length)}")
        require_shape("seq_length", seq_length, x.shape[1:2])
        return seq_length.array.astype(np.int64).clip(0, len(x))


class RNN(RecurrentLayers):
    """h = nonlinearity(W_ih x + b_ih + W_hh h + b_hh)."""

    def __init__(self, *args: Any, nonlinearity: Nonlinearity = "tanh", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if nonlinearity not in ("tanh", "relu"):
            raise ValueError(f"For 'RNN', 'nonlinearity' must be 'tanh' or 'relu', but got {describe(nonlinearity)}")
        self.layer = partial(time.rnn_layer, nonlinearity)


class GRU(RecurrentLayers):
    """Gated recurrent units, with the gates in the order reset, update, new."""

    gates = 3
    layer = staticmethod(time.gru_layer)


class LSTM(RecurrentLayers):
    """Long short-term memory, with the gates in the order input, forget, candidate, output.

    Before 1.6 the parameters, and so the keys of a checkpoint, depended on the release and on the device target.
    """

    gates, state_count = 4, 2
    layer = staticmethod(time.lstm_layer)
    weight: Any

    def _make_parameters(self) -> None:
        device, hidden = context.get_context("device_target"), self.hidden_size
        if not differences.FLAT_LSTM_WEIGHT:
            self._layout = "by matrix"
            super()._make_parameters()
        elif device == "Ascend":
            self._layout, self.layer = "by direction", partial(time.lstm_layer, gate_order="igfo")
            self._make_ascend_parameters()
        elif device == "CPU" and differences.LSTM_WEIGHT_PER_LAYER:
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
            depth, backwards = divmod(place, self.num_directions)
            suffix = f"{'bw' if backwards else 'fw'}{depth}"
            weights.append(self._uniform(f"weight_{suffix}", width + self.hidden_size, columns, dtype=mstype.float16))
            if self.has_bias:
                biases.append(self._uniform(f"bias_{suffix}", columns, dtype=mstype.float16))
            else:
                biases.append(Parameter(initializer("zeros", [columns], mstype.float16), f"bias_{suffix}"))
        self.w_list, self.b_list = ParameterTuple(weights), ParameterTuple(biases)

    def _widths_by_layer(self) -> list[list[int]]:
        return [[width] * self.num_directions for width in self._widths[:: self.num_directions]]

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
        return y, tuple([state[-self.num_directions :] for state in last])


class RNNCellBase(Recurrence):
    """One step: from x of shape (batch, features) and the state, to the next state."""

    @checked
    def __init__(self, input_size: PositiveInt, hidden_size: PositiveInt, has_bias: bool = True) -> None:
        super().__init__()
        self.input_size, self.hidden_size, self.has_bias = input_size, hidden_size, has_bias
        rows, uniform = self.gates * hidden_size, Uniform(1 / math.sqrt(hidden_size))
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
        after = [op.reshape(steps, steps.shape[1:]) for steps in self.layer(op.expand_dims(x, 0), states, weights)]
        return tuple(after) if self.state_count == 2 else after[0]


class RNNCell(RNNCellBase):
    """One step of RNN."""

    @checked
    def __init__(
        self, input_size: int, hidden_size: int, has_bias: bool = True, nonlinearity: Nonlinearity = "tanh"
    ) -> None:
        super().__init__(input_size, hidden_size, has_bias)
        self.nonlinearity, self.layer = nonlinearity, partial(time.rnn_layer, nonlinearity)


class GRUCell(RNNCellBase):
    """One step of GRU."""

    gates = 3
    layer = staticmethod(time.gru_layer)


class LSTMCell(RNNCellBase):
    """One step of LSTM, called with `(x, (h, c))`.

    Before 1.6 it was a whole layer without parameters, called with `(x, h, c, w)`. It still is, if it is given any of
    the last three arguments, which only that form had.
    """

    gates, state_count = 4, 2
    layer = staticmethod(time.lstm_layer)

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
