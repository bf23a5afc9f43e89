"""The loop over time of each kind of recurrent layer. Every recurrent operator and cell is built on these.

A scan takes its inputs already `projected` by their weights, which is one large product for all steps. So the loop
holds only what depends on the step before, and the gradient of `w_hh` is one large product too.
"""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from ....core.operands import Array, Floats, require_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor

LSTMOrder = Literal["ifgo", "igfo"]
GRUOrder = Literal["rzh", "zrh"]


class _OnTensors:
    """The NumPy functions that a backward loop needs. With these, the same loop can be differentiated again."""

    tanh = staticmethod(lambda x: op.tanh(x))
    matmul = staticmethod(lambda a, b: op.MatMul()(a, b))
    stack = staticmethod(lambda parts: op.Stack()(parts))
    concatenate = staticmethod(lambda parts, axis: op.Concat(axis)(parts))


def gates_of(packed: Any, order: str, wanted: str) -> list[Any]:
    """The gates that lie side by side in `order` along the last axis, in the order `wanted`."""
    width = packed.shape[-1] // len(order)
    return [packed[..., order.index(gate) * width : (order.index(gate) + 1) * width] for gate in wanted]


def _require_shapes(projected: Array, w_hh: Array, gates: int, **states: Array) -> None:
    require_rank("projected", projected, 3)
    steps, batch, width = projected.shape
    if not steps:
        raise ValueError("a sequence needs at least one step")
    for name, state in states.items():
        require_shape(name, state, (batch, width // gates))
    require_shape("w_hh", w_hh, (width, width // gates))


def _sigmoid(x: Array) -> Array:
    return 1 / (1 + np.exp(-x))


def one_step_earlier(first: Tensor, states: Tensor) -> Tensor:
    """The state that each step starts from."""
    return op.Concat(0)((op.expand_dims(first, 0), states[:-1]))


def weight_gradient(dproducts: Tensor, earlier: Tensor) -> Tensor:
    rows = [op.reshape(x, (-1, x.shape[-1])) for x in (dproducts, earlier)]
    return op.MatMul(transpose_a=True)(*rows)


def _sample_shapes(draw: Draw, gates: int) -> list[tuple[int, ...]]:
    """Of the projected inputs, one state, `w_hh`, and the states of all steps."""
    steps, batch, width = draw.side(1, 3), draw.side(1, 2), draw.side(1, 2)
    return [(steps, batch, gates * width), (batch, width), (gates * width, width), (steps, batch, width)]


class ScanGrad(Primitive, family=True):
    """The loop backwards in time, from the `incoming` gradients of a scan's results and the values that it `saved`."""

    unwind: Any

    def kernel(self, incoming: Sequence[Floats], saved: Sequence[Floats]) -> tuple[Array, ...]:
        return self.unwind(np, *incoming, *saved)

    def compose(self, incoming: Sequence[Tensor], saved: Sequence[Tensor]) -> tuple[Tensor, ...]:
        return self.unwind(_OnTensors, *incoming, *saved)


@attributes
class RNNScan(Primitive):
    """h = nonlinearity(projected + h · w_hhᵀ), at each step."""

    nonlinearity: Literal["tanh", "relu"] = "tanh"

    def kernel(self, projected: Floats, h0: Floats, w_hh: Floats) -> Array:
        _require_shapes(projected, w_hh, 1, h0=h0)
        return self.scan(projected, h0, w_hh)

    def scan(self, projected: Array, h: Array, w_hh: Array) -> Array:
        history = []
        for inputs in projected:
            total = inputs + h @ w_hh.T
            h = np.tanh(total) if self.nonlinearity == "tanh" else np.maximum(total, 0)
            history.append(h)
        return np.stack(history)

    def grad(self, dout: Tensor, out: Tensor, h0: Tensor, w_hh: Tensor) -> tuple[Tensor, ...]:
        dprojected, dh0 = RNNScanGrad(self.nonlinearity)([dout], [out, w_hh])
        return dprojected, dh0, weight_gradient(dprojected, one_step_earlier(h0, out))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        inputs = [draw.floats(shape, -1, 1) for shape in _sample_shapes(draw, 1)[:3]]
        return Call(*inputs, nonlinearity=draw.choice("tanh", "relu"))


@attributes
class RNNScanGrad(ScanGrad):
    """The gradients of RNNScan's projected inputs and first state."""

    nonlinearity: Literal["tanh", "relu"] = "tanh"

    def unwind(self, xp: Any, dh: Any, h: Any, w_hh: Any) -> tuple[Any, ...]:
        slope = 1 - h * h if self.nonlinearity == "tanh" else h > 0
        dprojected, carried = [], 0
        for t in reversed(range(len(h))):
            dprojected.append((dh[t] + carried) * slope[t])
            carried = xp.matmul(dprojected[-1], w_hh)
        return xp.stack(dprojected[::-1]), carried

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        _, _, w_hh, h = _sample_shapes(draw, 1)
        saved = (draw.floats(h, -1, 1), draw.floats(w_hh, -1, 1))
        return Call((draw.floats(h),), saved, nonlinearity=draw.choice("tanh", "relu"))


@attributes
class LSTMScan(Primitive):
    """c = f · c + i · g and h = o · tanh(c), at each step. The gates are activations of projected + h · w_hhᵀ."""

    outputs = ("h", "c", "gates")

    gate_order: LSTMOrder = "ifgo"

    def kernel(self, projected: Floats, h0: Floats, c0: Floats, w_hh: Floats) -> tuple[Array, ...]:
        _require_shapes(projected, w_hh, 4, h0=h0, c0=c0)
        return self.scan(projected, h0, c0, w_hh)

    def scan(self, projected: Array, h: Array, c: Array, w_hh: Array) -> tuple[Array, ...]:
        history = []
        for inputs in projected:
            i, f, g, o = gates_of(inputs + h @ w_hh.T, self.gate_order, "ifgo")
            i, f, g, o = _sigmoid(i), _sigmoid(f), np.tanh(g), _sigmoid(o)
            c = f * c + i * g
            h = o * np.tanh(c)
            history.append((h, c, np.hstack([i, f, g, o] if self.gate_order == "ifgo" else [i, g, f, o])))
        return tuple(map(np.stack, zip(*history)))

    def grad(
        self,
        dh: Tensor,
        dc: Tensor,
        dgates: Tensor,
        h: Tensor,
        c: Tensor,
        gates: Tensor,
        h0: Tensor,
        c0: Tensor,
        w_hh: Tensor,
    ) -> tuple[Tensor, ...]:
        dprojected, dh0, dc0 = LSTMScanGrad(self.gate_order)([dh, dc, dgates], [c0, c, gates, w_hh])
        return dprojected, dh0, dc0, weight_gradient(dprojected, one_step_earlier(h0, h))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        projected, state, w_hh, _ = _sample_shapes(draw, 4)
        inputs = [draw.floats(shape, -1, 1) for shape in (projected, state, state, w_hh)]
        return Call(*inputs, gate_order=draw.choice("ifgo", "igfo"))


@attributes
class LSTMScanGrad(ScanGrad):
    """The gradients of LSTMScan's projected inputs and first states."""

    gate_order: LSTMOrder = "ifgo"

    def unwind(self, xp: Any, dh: Any, dc: Any, dgates: Any, c0: Any, c: Any, gates: Any, w_hh: Any) -> tuple[Any, ...]:
        dprojected, dh_carried, dc_carried = [], 0, 0
        for t in reversed(range(len(gates))):
            i, f, g, o = gates_of(gates[t], self.gate_order, "ifgo")
            di, df, dg, do = gates_of(dgates[t], self.gate_order, "ifgo")
            earlier, squashed = c[t - 1] if t else c0, xp.tanh(c[t])
            dh_now = dh[t] + dh_carried
            dc_now = dc[t] + dc_carried + dh_now * o * (1 - squashed * squashed)
            di = (di + dc_now * g) * i * (1 - i)
            df = (df + dc_now * earlier) * f * (1 - f)
            dg = (dg + dc_now * i) * (1 - g * g)
            do = (do + dh_now * squashed) * o * (1 - o)
            dprojected.append(xp.concatenate([di, df, dg, do] if self.gate_order == "ifgo" else [di, dg, df, do], 1))
            dh_carried, dc_carried = xp.matmul(dprojected[-1], w_hh), dc_now * f
        return xp.stack(dprojected[::-1]), dh_carried, dc_carried

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        gates, state, w_hh, c = _sample_shapes(draw, 4)
        incoming = tuple(draw.floats(shape) for shape in (c, c, gates))
        saved = tuple(draw.floats(shape, 0, 1) for shape in (state, c, gates, w_hh))
        return Call(incoming, saved, gate_order=draw.choice("ifgo", "igfo"))


@attributes
class GRUScan(Primitive):
    """h = (1 - z) · n + z · h at each step, with n = tanh(projected + r · m) and m the last part of h · w_hhᵀ + b_hh.

    The second result holds r, z, n and m side by side.
    """

    outputs = ("h", "gates")

    gate_order: GRUOrder = "rzh"

    def kernel(self, projected: Floats, h0: Floats, w_hh: Floats, b_hh: Floats | None = None) -> tuple[Array, ...]:
        _require_shapes(projected, w_hh, 3, h0=h0)
        if b_hh is not None:
            require_shape("b_hh", b_hh, w_hh.shape[:1])
        return self.scan(projected, h0, w_hh, np.zeros(len(w_hh), w_hh.dtype) if b_hh is None else b_hh)

    def scan(self, projected: Array, h: Array, w_hh: Array, b_hh: Array) -> tuple[Array, ...]:
        history = []
        for inputs in projected:
            from_r, from_z, from_n = gates_of(inputs, self.gate_order, "rzh")
            to_r, to_z, m = gates_of(h @ w_hh.T + b_hh, self.gate_order, "rzh")
            r, z = _sigmoid(from_r + to_r), _sigmoid(from_z + to_z)
            n = np.tanh(from_n + r * m)
            h = n + z * (h - n)
            history.append((h, np.hstack([r, z, n, m])))
        return tuple(map(np.stack, zip(*history)))

    def grad(
        self, dh: Tensor, dgates: Tensor, h: Tensor, gates: Tensor, h0: Tensor, w_hh: Tensor
    ) -> tuple[Tensor, ...]:
        earlier = one_step_earlier(h0, h)
        dprojected, drecurrent, dh0 = GRUScanGrad(self.gate_order)([dh, dgates], [earlier, gates, w_hh])
        return dprojected, dh0, weight_gradient(drecurrent, earlier), op.reduce_sum(drecurrent, (0, 1))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        projected, h0, w_hh = (draw.floats(shape, -1, 1) for shape in _sample_shapes(draw, 3)[:3])
        b_hh = draw.choice(draw.floats(w_hh.shape[:1]), None)
        return Call(projected, h0, w_hh, b_hh, gate_order=draw.choice("rzh", "zrh"))


@attributes
class GRUScanGrad(ScanGrad):
    """The gradients of GRUScan's projected inputs, of its recurrent products, and of its first state."""

    gate_order: GRUOrder = "rzh"

    def unwind(self, xp: Any, dh: Any, dgates: Any, earlier: Any, gates: Any, w_hh: Any) -> tuple[Any, ...]:
        dprojected, drecurrent, carried = [], [], 0
        for t in reversed(range(len(gates))):
            r, z, n, m = gates_of(gates[t], "rznm", "rznm")
            dr, dz, dn, dm = gates_of(dgates[t], "rznm", "rznm")
            dh_now = dh[t] + carried
            dn = (dn + dh_now * (1 - z)) * (1 - n * n)
            dz = (dz + dh_now * (earlier[t] - n)) * z * (1 - z)
            dr = (dr + dn * m) * r * (1 - r)
            first_two = [dr, dz] if self.gate_order == "rzh" else [dz, dr]
            dprojected.append(xp.concatenate([*first_two, dn], 1))
            drecurrent.append(xp.concatenate([*first_two, dm + dn * r], 1))
            carried = dh_now * z + xp.matmul(drecurrent[-1], w_hh)
        return xp.stack(dprojected[::-1]), xp.stack(drecurrent[::-1]), carried

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        _, _, w_hh, h = _sample_shapes(draw, 3)
        gates = (*h[:2], 4 * h[2])
        saved = tuple(draw.floats(shape, 0, 1) for shape in (h, gates, w_hh))
        return Call((draw.floats(h), draw.floats(gates)), saved, gate_order=draw.choice("rzh", "zrh"))
