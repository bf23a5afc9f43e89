"""MindSpore's recurrent operators. Each unpacks its own layout of weights, and runs a scan."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from ....core.checks import Must, PositiveInt, Probability
from ....core.operands import FloatTensor, require_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.settings import differences
from ....core.state import changed
from ....core.tensor import Tensor, map_tensors
from ....core.tensor import dtype as mstype
from ._layers_in_time import flat_size, input_widths, lstm_layer, project, stacked, unflattened
from .scans import GRUOrder, gates_of

# The device offered these attributes, and ran only with their defaults. `is_training` changed none of its results.
NoDropout = Annotated[float, Must("1.0", lambda keep_prob: keep_prob == 1)]
NoClipping = Annotated[float, Must("negative, for no clipping", lambda limit: limit < 0)]


class Inlined(Primitive, family=True):
    """The steps of `compose` go on the tape themselves, so a gradient need not run the sequence again."""

    def result_dtypes(self, x: Tensor, *others: Any) -> Sequence[mstype.DType]:
        return [x.dtype] * len(self.outputs)

    def _apply(self, inputs: tuple[Any, ...]) -> Any:
        try:
            self.signature().plan(inputs)
            exact = any(isinstance(x, Tensor) and x.dtype is mstype.float64 for x in inputs)
            working = mstype.float64 if exact else mstype.float32
            with changed(precision=None, observers=()):
                results = self.compose(*map_tensors(lambda x: op.cast(x, working), inputs))
                return tuple(map(op.cast, results, self.result_dtypes(*inputs)))
        except (TypeError, ValueError) as error:
            raise self._explained(error, inputs) from None


class LSTM(Inlined):
    """Stacked LSTM layers over (steps, batch, features), with one flat weight. The last two results mean nothing.

    Dropout acts between layers, but not if the device target is the CPU, whose kernel had none.
    """

    outputs = ("y", "h_n", "c_n", "reserve", "state")

    def __init__(
        self,
        input_size: PositiveInt,
        hidden_size: PositiveInt,
        num_layers: PositiveInt,
        has_bias: bool,
        bidirectional: bool,
        dropout: Probability,
    ) -> None:
        self.input_size, self.hidden_size, self.num_layers = input_size, hidden_size, num_layers
        self.has_bias, self.bidirectional, self.dropout = has_bias, bidirectional, dropout
        self.num_directions = 1 + bidirectional

    def compose(self, x: FloatTensor, h: FloatTensor, c: FloatTensor, w: FloatTensor) -> tuple[Tensor, ...]:
        widths = input_widths(self.input_size, self.hidden_size, self.num_layers, self.num_directions)
        weights = unflattened(w, widths, self.hidden_size, self.has_bias)
        dropout = 0 if differences.LSTM_KERNEL_IGNORES_DROPOUT else self.dropout
        y, last = stacked(lstm_layer, x, (h, c), weights, self.num_directions, dropout)
        return y, *last, op.fill(x.dtype, (1, 1), 0), op.fill(x.dtype, (1, 1), 0)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        steps, batch, features, hidden, layers, directions = (draw.side(1, 2) for _ in range(6))
        has_bias, state = draw.boolean(), (layers * directions, batch, hidden)
        size = flat_size(input_widths(features, hidden, layers, directions), hidden, has_bias)
        inputs = [draw.floats(shape, -1, 1) for shape in [(steps, batch, features), state, state, (size, 1, 1)]]
        sizes = {"input_size": features, "hidden_size": hidden, "num_layers": layers}
        return Call(*inputs, **sizes, has_bias=has_bias, bidirectional=directions == 2, dropout=0.0)


def _packed_lstm(x: Tensor, w: Tensor, b: Tensor, h: Tensor, c: Tensor, forget_bias: float) -> tuple[Tensor, ...]:
    """h, c, the gates i, j, f, o, and tanh(c), at each step. `w` has the rows for x, then those for h."""
    require_rank("x", x, 3)
    features, hidden = x.shape[2], h.shape[-1]
    require_shape("w", w, (features + hidden, 4 * hidden))
    require_shape("b", b, [4 * hidden])
    w = op.transpose(w, (1, 0))
    forgetting = Tensor([0.0] * 2 * hidden + [forget_bias] * hidden + [0.0] * hidden, x.dtype) if forget_bias else None
    h, c, gates = op.LSTMScan("igfo")(project(x, w[:, :features], b, forgetting), h, c, w[:, features:])
    return h, c, *gates_of(gates, "ijfo", "ijfo"), op.tanh(c)


def _live_at_the_end(states: Tensor) -> Tensor:
    """Ascend's gradient took that of the last state alone, besides that of y."""
    return op.Concat(0)((op.stop_gradient(states[:-1]), states[-1:]))


@attributes
class DynamicRNN(Inlined):
    """One LSTM layer as Ascend ran it: one weight for x and h together, and the gates in the order i, j, f, o."""

    outputs = ("y", "output_h", "output_c", "i", "j", "f", "o", "tanhc")
    mixes = ("w", "b", "init_h", "init_c")
    surrogate_gradient = True

    cell_type: Literal["LSTM"] = "LSTM"
    direction: Literal["UNIDIRECTIONAL"] = "UNIDIRECTIONAL"
    cell_depth: Literal[1] = 1
    use_peephole: Literal[False] = False
    keep_prob: NoDropout = 1.0
    cell_clip: NoClipping = -1.0
    num_proj: Literal[0] = 0
    time_major: Literal[True] = True
    activation: Literal["tanh"] = "tanh"
    forget_bias: float = 0.0
    is_training: bool = True

    def compose(
        self, x: FloatTensor, w: FloatTensor, b: FloatTensor, seq_length: Any, init_h: FloatTensor, init_c: FloatTensor
    ) -> tuple[Tensor, ...]:
        _refuse_lengths(seq_length)
        require_rank("x", x, 3)
        require_rank("w", w, 2)
        for name, state in ("init_h", init_h), ("init_c", init_c):
            require_shape(name, state, (1, x.shape[1], w.shape[1] // 4))
        h, c, *others = _packed_lstm(x, w, b, init_h[0], init_c[0], self.forget_bias)
        return h, _live_at_the_end(h), _live_at_the_end(c), *op.stop_gradient(others)

    def result_dtypes(self, x: Tensor, *others: Any) -> Sequence[mstype.DType]:
        bias = others[1].dtype
        return [bias, x.dtype] + [bias] * 6

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x, h, c, w, b = BasicLSTMCell.sample(draw).inputs
        x = draw.floats((draw.side(1, 3), *x.shape), -1, 1)
        return Call(x, w, b, None, h[None], c[None], forget_bias=draw.choice(0.0, 1.0))


@attributes
class BasicLSTMCell(Inlined):
    """One step of DynamicRNN. It gives c first, and h in the dtype of x."""

    outputs = ("ct", "ht", "it", "jt", "ft", "ot", "tanhct")
    mixes = ("h", "c", "w", "b")

    keep_prob: NoDropout = 1.0
    forget_bias: float = 1.0
    state_is_tuple: Literal[True] = True
    activation: Literal["tanh"] = "tanh"

    def compose(
        self, x: FloatTensor, h: FloatTensor, c: FloatTensor, w: FloatTensor, b: FloatTensor
    ) -> tuple[Tensor, ...]:
        require_rank("x", x, 2)
        require_rank("h", h, 2)
        if w.shape[2:] == (1, 1) and b.shape[1:] == (1, 1, 1):  # up to 0.7, laid out as a 1x1 convolution
            w, b = op.transpose(op.reshape(w, w.shape[:2]), (1, 0)), op.reshape(b, (-1,))
        h, c, *others = (steps[0] for steps in _packed_lstm(op.expand_dims(x, 0), w, b, h, c, self.forget_bias))
        return c, h, *others

    def result_dtypes(self, x: Tensor, *others: Any) -> Sequence[mstype.DType]:
        state = others[1].dtype
        return [state, x.dtype] + [state] * 5

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        batch, features, hidden = (draw.side(1, 2) for _ in range(3))
        shapes = [(batch, features), (batch, hidden), (batch, hidden), (features + hidden, 4 * hidden), (4 * hidden,)]
        return Call(*[draw.floats(shape, -1, 1) for shape in shapes], forget_bias=draw.choice(1.0, 0.0))


@attributes
class DynamicGRUV2(Inlined):
    """One GRU layer as Ascend ran it, with weights of shape (features, 3 · hidden). The states come twice."""

    outputs = ("y", "output_h", "update", "reset", "new", "hidden_new")
    mixes = ("weight_input", "weight_hidden", "bias_input", "bias_hidden", "init_h")
    surrogate_gradient = True

    direction: Literal["UNIDIRECTIONAL"] = "UNIDIRECTIONAL"
    cell_depth: Literal[1] = 1
    keep_prob: NoDropout = 1.0
    cell_clip: NoClipping = -1.0
    num_proj: Literal[0] = 0
    time_major: Literal[True] = True
    activation: Literal["tanh"] = "tanh"
    gate_order: GRUOrder = "rzh"
    reset_after: Literal[True] = True
    is_training: bool = True

    def compose(
        self,
        x: FloatTensor,
        weight_input: FloatTensor,
        weight_hidden: FloatTensor,
        bias_input: FloatTensor | None,
        bias_hidden: FloatTensor | None,
        seq_length: Any,
        init_h: FloatTensor,
    ) -> tuple[Tensor, ...]:
        _refuse_lengths(seq_length)
        w_ih, w_hh = op.transpose(weight_input, (1, 0)), op.transpose(weight_hidden, (1, 0))
        h, gates = op.GRUScan(self.gate_order)(project(x, w_ih, bias_input), init_h, w_hh, bias_hidden)
        return h, _live_at_the_end(h), *op.stop_gradient(gates_of(gates, "rznm", "zrnm"))

    def result_dtypes(self, x: Tensor, *others: Any) -> Sequence[mstype.DType]:
        """That of the biases, or without them that of the first state."""
        return [next(given.dtype for given in others[2:] if given is not None)] * 6

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        steps, batch, features, hidden = (draw.side(1, 2) for _ in range(4))
        shapes = [(steps, batch, features), (features, 3 * hidden), (hidden, 3 * hidden), (batch, hidden)]
        *inputs, init_h = (draw.floats(shape, -1, 1) for shape in shapes)
        biases = [draw.choice(draw.floats([3 * hidden], -1, 1), None) for _ in range(2)]
        return Call(*inputs, *biases, None, init_h, gate_order=draw.choice("rzh", "zrh"))


def _refuse_lengths(seq_length: Any) -> None:
    if seq_length is not None:
        raise ValueError("'seq_length' must be None: every sequence runs to the last step")
