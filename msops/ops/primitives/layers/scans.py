"""The loop over time of each kind of recurrent layer. Every recurrent operator and cell is built on these.

A scan takes its inputs already `projected` by their weights, which is one large product for all steps. So the loop
holds only what depends on the step before, and the gradient of `w_hh` is one large product too.
"""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

from ....core.operands import Array, Floats, require_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor
from ....core.tuning import buffers
from ....core.tuning.blocks import runs
from ....core.tuning.threads import each, team
from ...tuned.activations import sigmoid

LSTMOrder = Literal["ifgo", "igfo"]
GRUOrder = Literal["rzh", "zrh"]
_STEPS_AT_ONCE, _FEWEST_SEQUENCES = 4, 8
_SHARE_OF_A_STEP = 1 << 21  # multiplications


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
    return buffers.empty((steps, *h0.shape), h0.dtype)


def _for_sequences(scan: Callable[[slice], Any], states: Array, w_hh: Array) -> list[Any]:
    """The sequences of a batch are independent, so each core scans its own, if a step is worth the sharing."""
    batch = states.shape[1]
    cores = min(team.size, batch * w_hh.size // _SHARE_OF_A_STEP, batch // _FEWEST_SEQUENCES)
    if cores < 2:
        return [scan(slice(None))]
    return each(scan, runs(batch, batch / cores))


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
        *states, w_hh = *incoming, *saved

        def of_sequences(run: slice) -> Sequence[Array]:
            return self.unwind(np, *[x[..., run, :] for x in states], w_hh)

        results = _for_sequences(of_sequences, incoming[0], w_hh)
        return tuple(np.concatenate(parts, -2) if len(parts) > 1 else parts[0] for parts in zip(*results))

    def compose(self, incoming: Sequence[Tensor], saved: Sequence[Tensor]) -> tuple[Tensor, ...]:
        return self.unwind(_OnTensors, *incoming, *saved)


@attributes
class RNNScan(Primitive):
    """h = nonlinearity(projected + h · w_hhᵀ), at each step."""

    nonlinearity: Literal["tanh", "relu"] = "tanh"

    def kernel(self, projected: Floats, h0: Floats, w_hh: Floats) -> Array:
        h = _states(projected, h0, w_hh, 1)

        def scan(run: slice) -> None:
            state = h0[run]
            for t, inputs in enumerate(projected[:, run]):
                total = inputs + state @ w_hh.T
                h[t, run] = state = np.tanh(total) if self.nonlinearity == "tanh" else np.maximum(total, 0)

        _for_sequences(scan, h, w_hh)
        return h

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

    def kernel(self, projected: Floats, h0: Floats, c0: Floats, w_hh: Floats) -> tuple[Array, Array, Array]:
        h = _states(projected, h0, w_hh, 4)
        require_shape("c0", c0, h0.shape)
        c, gates = buffers.empty_like(h), buffers.empty(projected.shape, h.dtype)

        def scan(run: slice) -> None:
            state, cell = h0[run], c0[run]
            steps = projected[:, run], gates[:, run], *gates_of(gates[:, run], self.gate_order, "ifgo")
            for t, (inputs, step, i, f, g, o) in enumerate(zip(*steps)):
                np.add(inputs, (w_hh @ state.T).T, out=step)
                candidate = np.tanh(g)
                sigmoid(step, out=step)  # quicker on the whole block than on three strided parts
                g[...] = candidate
                cell = np.add(f * cell, i * candidate, out=c[t, run])
                state = np.multiply(o, np.tanh(cell), out=h[t, run])

        _for_sequences(scan, h, w_hh)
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


@attributes
class LSTMScanGrad(ScanGrad):
    """The gradients of LSTMScan's projected inputs and first states."""

    gate_order: LSTMOrder = "ifgo"

    def unwind(self, xp: Any, dh: Any, dc: Any, dgates: Any, c0: Any, c: Any, gates: Any, w_hh: Any) -> tuple[Any, ...]:
        dprojected, dh_carried, dc_carried = [], 0, 0
        earlier = xp.concatenate([c0[None], c[:-1]], 0)
        for stop in range(len(c), 0, -_STEPS_AT_ONCE):
            steps = slice(max(stop - _STEPS_AT_ONCE, 0), stop)
            f, dc_by_dh, factors, own = self.slopes(xp, dgates[steps], earlier[steps], c[steps], gates[steps])
            for t in reversed(range(len(f))):
                dh_now = dh[steps.start + t] + dh_carried
                dc_now = dc[steps.start + t] + dc_carried + dh_now * dc_by_dh[t]
                step = xp.concatenate([dc_now, dc_now, dc_now, dh_now], 1)  # o comes last in either order
                step *= factors[t]
                step += own[t]
                dprojected.append(step)
                dh_carried, dc_carried = xp.matmul(step, w_hh), dc_now * f[t]
        return xp.stack(dprojected[::-1]), dh_carried, dc_carried

    def slopes(self, xp: Any, dgates: Any, earlier: Any, c: Any, gates: Any) -> tuple[Any, ...]:
        """All that needs no later step, for several steps at once: f, the slope of h by c, the slopes of c or h by each
        gate's input, and the part of that input's gradient that comes from `dgates`."""
        i, f, g, o = gates_of(gates, self.gate_order, "ifgo")
        squashed = xp.tanh(c)
        rising, partners = {"i": i, "f": f, "g": 1 + g, "o": o}, {"i": g, "f": earlier, "g": i, "o": squashed}
        slopes = xp.concatenate([rising[gate] for gate in self.gate_order], 2)
        slopes *= 1 - gates  # a sigmoid's slope is y · (1 - y), and that of tanh (1 + y) · (1 - y)
        factors = xp.concatenate([partners[gate] for gate in self.gate_order], 2)
        factors *= slopes
        slopes *= dgates
        return f, o * (1 - squashed * squashed), factors, slopes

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

    def kernel(self, projected: Floats, h0: Floats, w_hh: Floats, b_hh: Floats | None = None) -> tuple[Array, Array]:
        h = _states(projected, h0, w_hh, 3)
        if b_hh is not None:
            require_shape("b_hh", b_hh, w_hh.shape[:1])
        gates = buffers.empty((*h.shape[:2], 4 * h.shape[2]), h.dtype)

        def scan(run: slice) -> None:
            state = h0[run]
            steps = *gates_of(projected[:, run], self.gate_order, "rzh"), *gates_of(gates[:, run], "rznm", "rznm")
            for t, (from_r, from_z, from_n, r, z, n, m) in enumerate(zip(*steps)):
                recurrent = state @ w_hh.T if b_hh is None else state @ w_hh.T + b_hh
                to_r, to_z, m[...] = gates_of(recurrent, self.gate_order, "rzh")
                sigmoid(from_r + to_r, out=r)
                sigmoid(from_z + to_z, out=z)
                np.tanh(from_n + r * m, out=n)
                h[t, run] = state = n + z * (state - n)

        _for_sequences(scan, h, w_hh)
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
