"""Recurrent layers with few calls of NumPy for each step. The sequences are independent, so each core scans its own.

Side by side, a gate is a strided view, on which NumPy is several times slower. So the loops backwards copy the gates
of a few steps apart, and work out at once whatever needs no later step.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ...core.operands import Array
from ...core.tuning import buffers
from ...core.tuning.attaching import instead_of
from ...core.tuning.blocks import BLOCK, contiguous, runs
from ...core.tuning.threads import each, team
from ..primitives.layers.scans import GRUScan, GRUScanGrad, LSTMScan, LSTMScanGrad, RNNScan, ScanGrad, gates_of
from .activations import sigmoid

_FEWEST_SEQUENCES, _SHARE_OF_A_STEP = 8, 1 << 21  # for a core; the second in multiplications
_PANEL, _FEWEST_STEPS = 64, 16  # columns; and the steps that repay a copy of the weights


class _Weights:
    """The matrix by which every step multiplies.

    BLAS copies it into an order of its own for each product. That is quickest from narrow panels that each lie together
    in memory, so those are made once.
    """

    def __init__(self, matrix: Array, steps: int, batch: int) -> None:
        self.is_packed = steps >= _FEWEST_STEPS and batch > 1 and matrix.shape[1] % _PANEL == 0
        self.matrix = contiguous(_apart(matrix, matrix.shape[1] // _PANEL)) if self.is_packed else matrix

    def multiply(self, x: Array, out: Array) -> Array:
        if self.is_packed:
            np.matmul(x, self.matrix, out=_apart(out, len(self.matrix)))
        elif self.matrix.flags.c_contiguous:
            np.matmul(x, self.matrix, out=out)
        else:
            out[...] = (self.matrix.T @ x.T).T
        return out


def _apart(packed: Array, count: int) -> Array:
    """(..., count · width) as (count, ..., width)."""
    return packed.reshape(*packed.shape[:-1], count, packed.shape[-1] // count).transpose(
        -2, *range(packed.ndim - 1), -1
    )


def _for_sequences(scan: Callable[..., Any], w_hh: Array, *arrays: Array) -> list[Any]:
    """Call `scan` on each core's share of the arrays, whose last axis but one is the batch."""
    batch = arrays[0].shape[-2]
    cores = min(team.size, batch * w_hh.size // _SHARE_OF_A_STEP, batch // _FEWEST_SEQUENCES)
    return each(lambda run: scan(*[x[..., run, :] for x in arrays]), runs(batch, batch / max(cores, 1)))


def _backwards(gates: Array) -> Iterator[slice]:
    """Runs of steps that stay in the cache, from the last."""
    count = max(BLOCK // max(4 * gates[0].size, 1), 1)
    return (slice(max(stop - count, 0), stop) for stop in range(len(gates), 0, -count))


def _has_any(gradient: Array) -> bool:
    """Mostly nothing reads a scan's gates, and their gradient is one zero, broadcast."""
    distinct = gradient[tuple([slice(None) if stride else slice(1) for stride in gradient.strides])]
    return bool(distinct.view(f"u{gradient.itemsize}").max(initial=0))  # which is quicker than `any`


def _sigmoid_slope(y: Array) -> Array:
    slope = 1 - y
    slope *= y
    return slope


def _tanh_slope(y: Array, out: Array) -> Array:
    return np.subtract(1, np.multiply(y, y, out=out), out=out)


@instead_of(RNNScan.scan)
def _rnn(self: RNNScan, projected: Array, h0: Array, w_hh: Array) -> Array:
    weights, h = _Weights(w_hh.T, *projected.shape[:2]), buffers.empty(projected.shape, h0.dtype)

    def scan(projected: Array, state: Array, h: Array) -> None:
        for inputs, total in zip(projected, h):
            np.add(weights.multiply(state, total), inputs, out=total)
            state = np.tanh(total, out=total) if self.nonlinearity == "tanh" else np.maximum(total, 0, out=total)

    _for_sequences(scan, w_hh, projected, h0, h)
    return h


@instead_of(LSTMScan.scan)
def _lstm(self: LSTMScan, projected: Array, h0: Array, c0: Array, w_hh: Array) -> tuple[Array, ...]:
    weights, shape = _Weights(w_hh.T, *projected.shape[:2]), (len(projected), *h0.shape)
    h, c, gates = (buffers.empty(shape, h0.dtype) for shape in (shape, shape, projected.shape))

    def scan(projected: Array, state: Array, cell: Array, h: Array, c: Array, gates: Array) -> None:
        steps = projected, gates, *gates_of(gates, self.gate_order, "ifgo")
        for t, (inputs, step, i, f, g, o) in enumerate(zip(*steps)):
            np.add(weights.multiply(state, step), inputs, out=step)
            candidate = np.tanh(g)
            sigmoid(step, step)  # quicker on the whole block than on three strided parts
            g[...] = candidate
            candidate *= i
            cell = np.multiply(f, cell, out=c[t])
            cell += candidate
            state = np.multiply(o, np.tanh(cell, out=candidate), out=h[t])

    _for_sequences(scan, w_hh, projected, h0, c0, h, c, gates)
    return h, c, gates


@instead_of(GRUScan.scan)
def _gru(self: GRUScan, projected: Array, h0: Array, w_hh: Array, b_hh: Array) -> tuple[Array, ...]:
    weights, (steps, batch, width) = _Weights(w_hh.T, *projected.shape[:2]), (len(projected), *h0.shape)
    h, gates = (buffers.empty((steps, batch, count * width), h0.dtype) for count in (1, 4))
    first_two = slice(2) if self.gate_order == "rzh" else slice(1, None, -1)

    def scan(projected: Array, state: Array, h: Array, gates: Array) -> None:
        total, apart = np.empty(projected.shape[1:], state.dtype), np.empty((4, *state.shape), state.dtype)
        totals, both, (r, z, n, m) = _apart(total, 3), apart[:2], apart
        steps = projected, gates_of(projected, "rzn", "n")[0], _apart(gates, 4).swapaxes(0, 1)
        for t, (inputs, from_n, saved) in enumerate(zip(*steps)):
            np.add(weights.multiply(state, total), b_hh, out=total)
            m[...] = totals[2]
            total += inputs
            both[...] = totals[first_two]
            sigmoid(both, both)
            np.tanh(np.add(from_n, np.multiply(r, m, out=n), out=n), out=n)
            saved[...] = apart
            z *= state - n
            state = np.add(n, z, out=h[t])

    _for_sequences(scan, w_hh, projected, h0, h, gates)
    return h, gates


def _unwind_lstm(self: LSTMScanGrad, w_hh: Array, *given: Array) -> tuple[Array, ...]:
    _, dc, dgates, c0, _, gates = given
    weights, places = _Weights(w_hh, *gates.shape[:2]), [self.gate_order.index(gate) for gate in "ifgo"]
    has_dc, has_dgates = _has_any(dc), _has_any(dgates)
    results = buffers.empty(gates.shape, gates.dtype), np.zeros(c0.shape, c0.dtype), np.zeros(c0.shape, c0.dtype)

    def unwind(*shares: Array) -> None:
        dh, dc, dgates, c0, c, gates, dprojected, dh_carried, dc_carried = shares
        for run in _backwards(gates):
            apart, squashed = _apart(gates[run], 4).copy(), np.tanh(c[run])
            factors, (i, f, g, o) = _sigmoid_slope(apart), [apart[place] for place in places]
            _tanh_slope(g, factors[places[2]])
            own = factors * _apart(dgates[run], 4) if has_dgates else None
            earlier = c[run.start - 1 : run.stop - 1] if run.start else np.concatenate([c0[None], c[: run.stop - 1]])
            for place, partner in zip(places, (g, earlier, i, squashed)):
                factors[place] *= partner
            o *= _tanh_slope(squashed, squashed)  # now the slope of h by c
            for t in reversed(range(len(o))):
                now, step = run.start + t, factors[:, t]
                dh_carried += dh[now]
                dc_carried += dh_carried * o[t] + dc[now] if has_dc else dh_carried * o[t]
                step[:3] *= dc_carried
                step[3] *= dh_carried  # o comes last in either order
                _apart(dprojected[now], 4)[...] = step if own is None else step + own[:, t]
                weights.multiply(dprojected[now], dh_carried)
                dc_carried *= f[t]

    _for_sequences(unwind, w_hh, *given, *results)
    return results


def _unwind_gru(self: GRUScanGrad, w_hh: Array, *given: Array) -> tuple[Array, ...]:
    dh, dgates, states, gates = given
    if _has_any(dgates):
        return self.unwind(np, dh, dgates, states, gates, w_hh)
    weights, shape = _Weights(w_hh, *states.shape[:2]), (*states.shape[:2], len(w_hh))
    results = *(buffers.empty(shape, w_hh.dtype) for _ in range(2)), np.zeros(states.shape[1:], w_hh.dtype)

    def unwind(
        dh: Array, _: Array, earlier: Array, gates: Array, dprojected: Array, drecurrent: Array, carried: Array
    ) -> None:
        for run in _backwards(gates):
            r, z, n, m = _apart(gates[run], 4).copy()
            factors = np.empty((3, *n.shape), n.dtype)  # the slopes of h by the three recurrent products
            by_r, by_z, by_m = (factors[self.gate_order.index(gate)] for gate in "rzh")
            np.multiply(earlier[run] - n, _sigmoid_slope(z), out=by_z)
            by_n = _tanh_slope(n, n)
            by_n *= 1 - z
            np.multiply(by_n, r, out=by_m)
            np.multiply(by_m * m, 1 - r, out=by_r)
            for t in reversed(range(len(n))):
                now = run.start + t
                dh_now = dh[now] + carried
                factors[:, t] *= dh_now
                by_n[t] *= dh_now
                _apart(drecurrent[now], 3)[...] = factors[:, t]
                weights.multiply(drecurrent[now], carried)
                carried += dh_now * z[t]
            by_m[...] = by_n
            _apart(dprojected[run], 3)[...] = factors

    _for_sequences(unwind, w_hh, *given, *results)
    return results


@instead_of(ScanGrad.kernel)
def _unwound(self: ScanGrad, incoming: Sequence[Array], saved: Sequence[Array]) -> tuple[Array, ...]:
    *given, w_hh = *incoming, *saved
    if isinstance(self, LSTMScanGrad):
        return _unwind_lstm(self, w_hh, *given)
    if isinstance(self, GRUScanGrad):
        return _unwind_gru(self, w_hh, *given)
    shares = _for_sequences(lambda *shares: self.unwind(np, *shares, w_hh), w_hh, *given)
    return tuple(np.concatenate(parts, -2) if len(parts) > 1 else parts[0] for parts in zip(*shares))
