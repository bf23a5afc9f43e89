"""The loop over time of each kind of recurrent layer. Every recurrent operator and cell is built on these.

A scan takes its inputs already `projected` by their weights, which is one large product for all steps. So the loop
holds only what depends on the step before, and the gradient of `w_hh` is one large product too.
"""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from ...core.operands import Array, Floats, require_rank, require_shape
from ...core.primitive import Primitive
from ...core.registry import op
from ...core.sampling import Call, Draw
from ...core.tensor import Tensor
from .activations import sigmoid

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


def _states(projected: Array, h0: Array, w_hh: Array, gates: int) -> Array:
    """Check the shapes, and make room for a state at each step."""
    require_rank("projected", projected, 3)
    steps, batch, width = projected.shape
    if not steps:
        raise ValueError("a sequence needs at least one step")
    require_shape("h0", h0, (batch, width // gates))
    require_shape("w_hh", w_hh, (width, width // gates))
    return np.empty((steps, *h0.shape), h0.dtype)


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


class RNNScan(Primitive):
    """h = nonlinearity(projected + h · w_hhᵀ), at each step."""

    def __init__(self, nonlinearity: Literal["tanh", "relu"] = "tanh") -> None:
        self.nonlinearity = nonlinearity

    def kernel(self, projected: Floats, h0: Floats, w_hh: Floats) -> Array:
        h = _states(projected, h0, w_hh, 1)
        for t, inputs in enumerate(projected):
            total = inputs + (h[t - 1] if t else h0) @ w_hh.T
            h[t] = np.tanh(total) if self.nonlinearity == "tanh" else np.maximum(total, 0)
        return h

    def grad(self, dout: Tensor, out: Tensor, h0: Tensor, w_hh: Tensor) -> tuple[Tensor, ...]:
        dprojected, dh0 = RNNScanGrad(self.nonlinearity)([dout], [out, w_hh])
        return dprojected, dh0, weight_gradient(dprojected, one_step_earlier(h0, out))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        inputs = [draw.floats(shape, -1, 1) for shape in _sample_shapes(draw, 1)[:3]]
        return Call(*inputs, nonlinearity=draw.choice("tanh", "relu"))


class RNNScanGrad(ScanGrad):
    """The gradients of RNNScan's projected inputs and first state."""

    def __init__(self, nonlinearity: Literal["tanh", "relu"] = "tanh") -> None:
        self.nonlinearity = nonlinearity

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


class LSTMScan(Primitive):
    """c = f · c + i · g and h = o · tanh(c), at each step. The gates are activations of projected + h · w_hhᵀ."""

    outputs = ("h", "c", "gates")

    def __init__(self, gate_order: LSTMOrder = "ifgo") -> None:
        self.gate_order = gate_order

    def kernel(self, projected: Floats, h0: Floats, c0: Floats, w_hh: Floats) -> tuple[Array, Array, Array]:
        h = _states(projected, h0, w_hh, 4)
        require_shape("c0", c0, h0.shape)
        c, gates = np.empty_like(h), np.empty(projected.shape, h.dtype)
        i, f, g, o = gates_of(gates, self.gate_order, "ifgo")
        for t, step in enumerate(gates):
            np.add(projected[t], (w_hh @ (h[t - 1] if t else h0).T).T, out=step)
            candidate = np.tanh(g[t])
            sigmoid(step, out=step)  # quicker on the whole block than on three strided parts
            g[t] = candidate
            np.add(f[t] * (c[t - 1] if t else c0), i[t] * candidate, out=c[t])
            np.multiply(o[t], np.tanh(c[t]), out=h[t])
        return h, c, gates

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


class LSTMScanGrad(ScanGrad):
    """The gradients of LSTMScan's projected inputs and first states."""

    def __init__(self, gate_order: LSTMOrder = "ifgo") -> None:
        self.gate_order = gate_order

    def unwind(self, xp: Any, dh: Any, dc: Any, dgates: Any, c0: Any, c: Any, gates: Any, w_hh: Any) -> tuple[Any, ...]:
        dprojected, dh_carried, dc_carried = [], 0, 0
        for t in reversed(range(len(c))):
            i, f, g, o = gates_of(gates[t], self.gate_order, "ifgo")
            squashed = xp.tanh(c[t])
            dh_now = dh[t] + dh_carried
            dc_now = dc[t] + dc_carried + dh_now * o * (1 - squashed * squashed)
            effects = {"i": dc_now * g, "f": dc_now * (c[t - 1] if t else c0), "g": dc_now * i, "o": dh_now * squashed}
            # A sigmoid's slope is y · (1 - y), and that of tanh (1 + y) · (1 - y).
            rising = {"i": i, "f": f, "g": 1 + g, "o": o}
            step = xp.concatenate([effects[gate] for gate in self.gate_order], 1)
            step += dgates[t]
            step *= xp.concatenate([rising[gate] for gate in self.gate_order], 1)
            step *= 1 - gates[t]
            dprojected.append(step)
            dh_carried, dc_carried = xp.matmul(step, w_hh), dc_now * f
        return xp.stack(dprojected[::-1]), dh_carried, dc_carried

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        gates, state, w_hh, c = _sample_shapes(draw, 4)
        incoming = tuple(draw.floats(shape) for shape in (c, c, gates))
        saved = tuple(draw.floats(shape, 0, 1) for shape in (state, c, gates, w_hh))
        return Call(incoming, saved, gate_order=draw.choice("ifgo", "igfo"))


class GRUScan(Primitive):
    """h = (1 - z) · n + z · h at each step, with n = tanh(projected + r · m) and m the last part of h · w_hhᵀ + b_hh.

    The second result holds r, z, n and m side by side.
    """

    outputs = ("h", "gates")

    def __init__(self, gate_order: GRUOrder = "rzh") -> None:
        self.gate_order = gate_order

    def kernel(self, projected: Floats, h0: Floats, w_hh: Floats, b_hh: Floats | None = None) -> tuple[Array, Array]:
        h = _states(projected, h0, w_hh, 3)
        if b_hh is not None:
            require_shape("b_hh", b_hh, w_hh.shape[:1])
        gates = np.empty((*h.shape[:2], 4 * h.shape[2]), h.dtype)
        r, z, n, m = gates_of(gates, "rznm", "rznm")
        from_r, from_z, from_n = gates_of(projected, self.gate_order, "rzh")
        for t in range(len(h)):
            earlier = h[t - 1] if t else h0
            recurrent = earlier @ w_hh.T if b_hh is None else earlier @ w_hh.T + b_hh
            to_r, to_z, m[t] = gates_of(recurrent, self.gate_order, "rzh")
            sigmoid(from_r[t] + to_r, out=r[t])
            sigmoid(from_z[t] + to_z, out=z[t])
            np.tanh(from_n[t] + r[t] * m[t], out=n[t])
            h[t] = n[t] + z[t] * (earlier - n[t])
        return h, gates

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


class GRUScanGrad(ScanGrad):
    """The gradients of GRUScan's projected inputs, of its recurrent products, and of its first state."""

    def __init__(self, gate_order: GRUOrder = "rzh") -> None:
        self.gate_order = gate_order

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
