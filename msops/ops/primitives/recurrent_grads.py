"""The gradient operators that MindSpore's own rules for recurrent operators called. Ours go through the scans."""

from typing import Any

from ...core.autodiff import gradients_of, linked
from ...core.operands import FloatTensor, require_rank, require_shape
from ...core.primitive import Primitive
from ...core.registry import op
from ...core.sampling import Call, Draw
from ...core.tape import recording
from ...core.tensor import Tensor
from .recurrent import LSTM, NoDropout


class LSTMGrad(Primitive):
    """The gradients of LSTM's four inputs. It runs the layers again, so their results and `reserve` are not read."""

    outputs = ("dx", "dhx", "dcx", "dw")
    constants = ("y", "hy", "cy", "reserve")
    differentiable_order = 1

    def __init__(
        self, input_size: int, hidden_size: int, num_layers: int, has_bias: bool, bidirectional: bool, dropout: float
    ) -> None:
        if dropout and num_layers > 1:
            raise ValueError("LSTMGrad cannot recover the masks of dropout; use GradOperation on LSTM")
        self._layers = LSTM(input_size, hidden_size, num_layers, has_bias, bidirectional, dropout)
        vars(self).update(self._layers.attrs)

    def compose(
        self,
        x: FloatTensor,
        hx: FloatTensor,
        cx: FloatTensor,
        w: FloatTensor,
        y: FloatTensor,
        hy: FloatTensor,
        cy: FloatTensor,
        dy: FloatTensor,
        dhy: FloatTensor,
        dcy: FloatTensor,
        reserve: Any,
    ) -> tuple[Tensor, ...]:
        inputs = linked((x, hx, cx, w))
        with recording() as steps:
            results = self._layers(*inputs)
        return gradients_of(inputs, steps, results[:3], (dy, dhy, dcy))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = LSTM.sample(draw)
        x, h = call.inputs[:2]
        y = (*x.shape[:2], h.shape[2] * (1 + call.attributes["bidirectional"]))
        results = [draw.floats(shape, -1, 1) for shape in (y, h.shape, h.shape)]
        return Call(*call.inputs, *results, *results, None, **call.attributes)


class BasicLSTMCellCStateGrad(Primitive):
    """The gradients of the gates i, j, f, o before their activations, side by side; and that of the earlier c."""

    outputs = ("dgate", "dct_1")
    mixes = ("dht", "dct", "it", "jt", "ft", "ot", "tanhct")

    def __init__(self, forget_bias: float, activation: str) -> None:
        vars(self).update(op.BasicLSTMCell(forget_bias=forget_bias, activation=activation).attrs)

    def compose(
        self,
        c: FloatTensor,
        dht: FloatTensor,
        dct: FloatTensor,
        it: FloatTensor,
        jt: FloatTensor,
        ft: FloatTensor,
        ot: FloatTensor,
        tanhct: FloatTensor,
    ) -> tuple[Tensor, Tensor]:
        require_rank("c", c, 2)
        through_sigmoid, through_tanh = op.SigmoidGrad(), op.TanhGrad()
        dc = dct + through_tanh(tanhct, dht * ot)
        di, dj = through_sigmoid(it, dc * jt), through_tanh(jt, dc * it)
        df, do = through_sigmoid(ft, dc * c), through_sigmoid(ot, dht * tanhct)
        return op.Concat(1)((di, dj, df, do)), dc * ft

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape(2, 2, 1, 2)
        return Call(*[draw.floats(shape, 0, 1) for _ in range(8)], forget_bias=1.0, activation="tanh")


class BasicLSTMCellWeightGrad(Primitive):
    """The gradients of BasicLSTMCell's weight and bias, from those of its gates."""

    outputs = ("dw", "db")

    def compose(self, x: FloatTensor, h: FloatTensor, dgate: FloatTensor) -> tuple[Tensor, Tensor]:
        return op.MatMul(transpose_a=True)(op.Concat(1)((x, h)), dgate), op.reduce_sum(dgate, 0)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        batch, features, hidden = draw.shape(3, 3, 1, 2)
        return Call(*[draw.floats((batch, width)) for width in (features, hidden, 4 * hidden)])


class BasicLSTMCellInputGrad(Primitive):
    """The gradients of BasicLSTMCell's x and h, from those of its gates."""

    outputs = ("dxt", "dht")

    def __init__(self, keep_prob: NoDropout) -> None:
        self.keep_prob = keep_prob

    def compose(self, dgate: FloatTensor, w: FloatTensor) -> tuple[Tensor, Tensor]:
        require_rank("w", w, 2)
        hidden = w.shape[1] // 4
        require_shape("dgate", dgate, (len(dgate), 4 * hidden))
        both = op.MatMul(transpose_b=True)(dgate, w)
        return both[:, :-hidden], both[:, -hidden:]

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        batch, features, hidden = draw.shape(3, 3, 1, 2)
        return Call(draw.floats((batch, 4 * hidden)), draw.floats((features + hidden, 4 * hidden)), keep_prob=1.0)
