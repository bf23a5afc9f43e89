"""From a scan to a recurrent network: projecting the inputs, both directions, padded sequences, and stacked layers."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ....core.operands import require_rank, require_shape
from ....core.registry import op
from ....core.settings import differences
from ....core.tensor import Tensor

Weights = Sequence[Any]  # of one direction of one layer: w_ih, w_hh, b_ih, b_hh. A bias may be None.
States = Sequence[Tensor]  # h, or h and c
Layer = Callable[[Tensor, States, Weights], States]  # from the first states to those of every step


def project(x: Tensor, weight: Tensor, *biases: Tensor | None) -> Tensor:
    """x · weightᵀ plus the biases, for all steps at once."""
    require_rank("x", x, 3)
    require_shape("x", x, (*x.shape[:2], weight.shape[1]))
    rows = op.MatMul(transpose_b=True)(op.reshape(x, (-1, x.shape[2])), weight)
    if given := [bias for bias in biases if bias is not None]:
        rows = op.bias_add(rows, op.addn(given))
    return op.reshape(rows, (*x.shape[:2], len(weight)))


def rnn_layer(nonlinearity: str, x: Tensor, states: States, weights: Weights) -> States:
    w_ih, w_hh, *biases = weights
    return [op.RNNScan(nonlinearity)(project(x, w_ih, *biases), *states, w_hh)]


def gru_layer(x: Tensor, states: States, weights: Weights) -> States:
    w_ih, w_hh, b_ih, b_hh = weights
    return op.GRUScan()(project(x, w_ih, b_ih), *states, w_hh, b_hh)[:1]


def lstm_layer(x: Tensor, states: States, weights: Weights, gate_order: str = "ifgo") -> States:
    w_ih, w_hh, *biases = weights
    return op.LSTMScan(gate_order)(project(x, w_ih, *biases), *states, w_hh)[:2]


def _reversed(x: Tensor, lengths: Tensor | None) -> Tensor:
    """Each sequence backwards, with its padding left at the end."""
    if lengths is None:
        return x[::-1]
    steps = Tensor(np.arange(len(x))[:, None])
    return x[op.select(steps < lengths, lengths - 1 - steps, steps), Tensor(np.arange(len(lengths)))]


def _ends(sequences: States, first: States, lengths: Tensor | None) -> tuple[Tensor, States]:
    """The outputs, which are 0 over the padding, and the states after each sequence's last real step."""
    if lengths is None:
        return sequences[0], [states[-1] for states in sequences]
    is_real = op.expand_dims(Tensor(np.arange(len(sequences[0]))[:, None]) < lengths, -1)
    index = lengths, Tensor(np.arange(len(lengths)))
    last = [op.Concat(0)((op.expand_dims(start, 0), states))[index] for start, states in zip(first, sequences)]
    return op.keep_where(is_real, sequences[0]), last


def stacked(
    layer: Layer,
    x: Tensor,
    first: States,
    weights: Sequence[Weights],
    directions: int,
    dropout: float,
    lengths: Tensor | None = None,
) -> tuple[Tensor, States]:
    """The top layer's outputs, and the last states. `weights` and the states' axis 0 go by layer, then direction."""
    require_rank("x", x, 3)
    for name, state in zip("hc", first):
        require_shape(name, state, (len(weights), x.shape[1], weights[0][1].shape[1]))
    finals = []
    for depth in range(0, len(weights), directions):
        if depth and dropout:
            x = op.Dropout(1 - dropout)(x)[0] if dropout < 1 else op.zeros_like(x)
        outputs = []
        for place in range(depth, depth + directions):
            backwards, start = place > depth, [state[place] for state in first]
            y, last = _ends(layer(_reversed(x, lengths) if backwards else x, start, weights[place]), start, lengths)
            outputs.append(_reversed(y, lengths) if backwards else y)
            finals.append(last)
        x = op.Concat(2)(outputs) if directions > 1 else outputs[0]
    return x, tuple([op.Stack()(states) for states in zip(*finals)])


def input_widths(input_size: int, hidden_size: int, layers: int, directions: int) -> list[int]:
    """For each layer and direction."""
    return [input_size] * directions + [hidden_size * directions] * directions * (layers - 1)


def flat_size(widths: Sequence[int], hidden: int, biases: int) -> int:
    return sum(4 * hidden * (width + hidden + biases) for width in widths)


def unflattened(flat: Tensor, widths: Sequence[int], hidden: int, has_bias: bool) -> list[Weights]:
    """The parts of an LSTM's one flat weight. Their order was each device's own.

    CPU: every w_ih, every w_hh, then one bias for each direction; room for second biases was never read.
    GPU: w_ih and w_hh for each direction, then two biases for each.
    """
    cpu_size, gpu_size = flat_size(widths, hidden, has_bias), flat_size(widths, hidden, 2 * has_bias)
    if flat.size not in (cpu_size, gpu_size):
        sizes = " or ".join(map(str, sorted({cpu_size, gpu_size})))
        raise ValueError(f"the flat weight must have {sizes} elements, but has {flat.size}")
    places = range(len(widths))
    if flat.size != gpu_size or not differences.FLAT_LSTM_WEIGHT_IS_CUDNNS:
        order = [(place, part) for part in range(2 + has_bias) for place in places]
    else:
        order = [(place, part) for pair in [(0, 1), (2, 3)][: 1 + has_bias] for place in places for part in pair]

    flat, start = op.reshape(flat, (-1,)), 0
    weights: list[list[Any]] = [[None] * 4 for _ in places]
    for place, part in order:
        columns = [(widths[place],), (hidden,), (), ()][part]
        stop = start + 4 * hidden * max(columns, default=1)
        weights[place][part], start = op.reshape(flat[start:stop], (4 * hidden, *columns)), stop
    return list(weights)
