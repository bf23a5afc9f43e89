"""The gradient operators that MindSpore's own rules for recurrent operators called. Ours go through the scans."""

from typing import Any

import numpy as np

from ....core.operands import FloatTensor, require_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor
from .._derived import pulled_back
from .recurrent import LSTM, DynamicGRUV2, DynamicRNN, NoDropout
from .scans import GRUOrder, one_step_earlier, weight_gradient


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
        return pulled_back(lambda *inputs: self._layers(*inputs)[:3], (x, hx, cx, w), (dy, dhy, dcy))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = LSTM.sample(draw)
        x, h = call.inputs[:2]
        y = (*x.shape[:2], h.shape[2] * (1 + call.attributes["bidirectional"]))
        results = [draw.floats(shape, -1, 1) for shape in (y, h.shape, h.shape)]
        return Call(*call.inputs, *results, *results, None, **call.attributes)


def _require_steps(x: Tensor, hidden: int, **sequences: Tensor) -> None:
    require_rank("x", x, 3)
    for name, sequence in sequences.items():
        require_shape(name, sequence, (*x.shape[:2], hidden))


def _as_state(name: str, state: Tensor, sequence: Tensor) -> Tensor:
    """A state may come with a first axis of 1."""
    require_shape(name, state, (1,) * (state.ndim == 3) + sequence.shape[1:])
    return op.reshape(state, sequence.shape[1:])


def _added_at_the_end(sequence: Tensor, name: str, state: Tensor) -> Tensor:
    return op.Concat(0)((sequence[:-1], sequence[-1:] + _as_state(name, state, sequence)))


def _through_product(x: Tensor, w: Tensor, dproduct: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The gradients of x, w and b in x · w + b, over all steps."""
    dx = op.MatMul(transpose_b=True)(op.reshape(dproduct, (-1, w.shape[1])), w)
    return op.reshape(dx, x.shape), weight_gradient(x, dproduct), op.reduce_sum(dproduct, (0, 1))


class DynamicRNNGrad(Primitive):
    """The gradients of DynamicRNN's inputs, from its results. `dy` is for every step, `dh` and `dc` for the last."""

    outputs = ("dw", "db", "dx", "dh_prev", "dc_prev")
    mixes = ("w", "b", "y", "init_h", "init_c", "h", "c", "dy", "dh", "dc", "i", "j", "f", "o", "tanhct")

    def __init__(
        self,
        cell_type: str = "LSTM",
        direction: str = "UNIDIRECTIONAL",
        cell_depth: int = 1,
        use_peephole: bool = False,
        keep_prob: float = 1.0,
        cell_clip: float = -1.0,
        num_proj: int = 0,
        time_major: bool = True,
        forget_bias: float = 0.0,
    ) -> None:
        settings = cell_type, direction, cell_depth or 1, use_peephole, keep_prob, cell_clip, num_proj, time_major
        vars(self).update(op.DynamicRNN(*settings, forget_bias=forget_bias).attrs)

    def compose(
        self,
        x: FloatTensor,
        w: FloatTensor,
        b: FloatTensor,
        y: FloatTensor,
        init_h: FloatTensor,
        init_c: FloatTensor,
        h: FloatTensor,
        c: FloatTensor,
        dy: FloatTensor,
        dh: FloatTensor,
        dc: FloatTensor,
        i: FloatTensor,
        j: FloatTensor,
        f: FloatTensor,
        o: FloatTensor,
        tanhct: FloatTensor,
    ) -> tuple[Tensor, ...]:
        require_rank("w", w, 2)
        hidden = w.shape[1] // 4
        _require_steps(x, hidden, y=y, h=h, c=c, dy=dy, i=i, j=j, f=f, o=o, tanhct=tanhct)
        require_shape("w", w, (x.shape[2] + hidden, 4 * hidden))
        gates = op.Concat(2)((i, j, f, o))
        incoming = _added_at_the_end(dy, "dh", dh), _added_at_the_end(op.zeros_like(c), "dc", dc), op.zeros_like(gates)
        saved = _as_state("init_c", init_c, c), c, gates, op.transpose(w[-hidden:], (1, 0))
        dgates, dh_prev, dc_prev = op.LSTMScanGrad("igfo")(incoming, saved)
        both = op.Concat(2)((x, one_step_earlier(_as_state("init_h", init_h, h), h)))
        dboth, dw, db = _through_product(both, w, dgates)
        return dw, db, dboth[..., :-hidden], op.reshape(dh_prev, dh.shape), op.reshape(dc_prev, dc.shape)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x, w, b, _, h0, c0 = DynamicRNN.sample(draw).inputs
        h, c, dy, *gates = (draw.floats((len(x), *h0.shape[1:]), 0, 1) for _ in range(7))
        dh, dc = draw.floats(h0.shape[1:]), draw.floats(h0.shape[1:])
        return Call(x, w, b, h, h0[0], c0[0], h, c, dy, dh, dc, *gates, np.tanh(c))


class DynamicGRUV2Grad(Primitive):
    """The gradients of DynamicGRUV2's inputs, from its results. `dy` is for every step, and `dh` for the last."""

    outputs = ("dw_input", "dw_hidden", "db_input", "db_hidden", "dx", "dh_prev")
    mixes = ("weight_input", "weight_hidden", "y", "init_h", "h", "dy", "dh", "update", "reset", "new", "hidden_new")

    def __init__(
        self,
        direction: str = "UNIDIRECTIONAL",
        cell_depth: int = 1,
        keep_prob: float = 1.0,
        cell_clip: float = -1.0,
        num_proj: int = 0,
        time_major: bool = True,
        gate_order: GRUOrder = "rzh",
        reset_after: bool = True,
    ) -> None:
        settings = direction, cell_depth, keep_prob, cell_clip, num_proj, time_major, "tanh", gate_order, reset_after
        vars(self).update(op.DynamicGRUV2(*settings).attrs)
        self.gate_order = gate_order

    def compose(
        self,
        x: FloatTensor,
        weight_input: FloatTensor,
        weight_hidden: FloatTensor,
        y: FloatTensor,
        init_h: FloatTensor,
        h: FloatTensor,
        dy: FloatTensor,
        dh: FloatTensor,
        update: FloatTensor,
        reset: FloatTensor,
        new: FloatTensor,
        hidden_new: FloatTensor,
        seq_length: Any,
        mask: Any,
    ) -> tuple[Tensor, ...]:
        if seq_length is not None or mask is not None:
            raise ValueError("'seq_length' and 'mask' must be None: every sequence runs to the last step")
        require_rank("weight_hidden", weight_hidden, 2)
        hidden = len(weight_hidden)
        _require_steps(x, hidden, y=y, h=h, dy=dy, update=update, reset=reset, new=new, hidden_new=hidden_new)
        require_shape("weight_input", weight_input, (x.shape[2], 3 * hidden))
        require_shape("weight_hidden", weight_hidden, (hidden, 3 * hidden))
        gates = op.Concat(2)((reset, update, new, hidden_new))
        earlier = one_step_earlier(_as_state("init_h", init_h, h), h)
        incoming = _added_at_the_end(dy, "dh", dh), op.zeros_like(gates)
        saved = earlier, gates, op.transpose(weight_hidden, (1, 0))
        dprojected, drecurrent, dh_prev = op.GRUScanGrad(self.gate_order)(incoming, saved)
        dx, dw_input, db_input = _through_product(x, weight_input, dprojected)
        _, dw_hidden, db_hidden = _through_product(earlier, weight_hidden, drecurrent)
        return dw_input, dw_hidden, db_input, db_hidden, dx, dh_prev

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = DynamicGRUV2.sample(draw)
        x, w_input, w_hidden, *_, h0 = call.inputs
        h, dy, *gates = (draw.floats((len(x), *h0.shape), 0, 1) for _ in range(6))
        return Call(x, w_input, w_hidden, h, h0, h, dy, draw.floats(h0.shape), *gates, None, None, **call.attributes)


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


@attributes
class BasicLSTMCellInputGrad(Primitive):
    """The gradients of BasicLSTMCell's x and h, from those of its gates."""

    outputs = ("dxt", "dht")

    keep_prob: NoDropout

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
