"""Minimisers of a function of one vector. Unless `jac` is given, the tape finds the gradient."""

import sys
import warnings
from collections import deque
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

import numpy as np
import scipy.optimize

from ..core.checks import PositiveInt, checked, one_of
from ..core.operands import require_rank
from ..core.state import changed
from ..core.tape import recording
from ..core.tape.gradients import gradients_of
from ..core.tensor import Tensor, wrap
from .ops import LinearSumAssignment

__all__ = ["line_search", "minimize"]

NO_STEP_FITS, OUT_OF_TRIES = 1, 3  # the statuses of a line search


class LineSearchResults(NamedTuple):
    """The step length `a_k`, with the value `f_k` and the gradient `g_k` there. `nit` counts its doublings, from 1."""

    failed: bool
    nit: int
    nfev: int
    ngev: int
    k: int
    a_k: float
    f_k: float
    g_k: Tensor
    status: int


class OptimizeResults(NamedTuple):
    """`status` is 0 at a minimum, 1 after `maxiter` steps, and otherwise 2 more than that of the failed line search."""

    x: Tensor
    success: bool
    status: int
    fun: float
    jac: Tensor
    hess_inv: Tensor | None
    nfev: int
    njev: int
    nit: int


class _Objective:
    """A function of tensors, seen from arrays. One evaluation gives both the value and the gradient."""

    def __init__(self, function: Callable[..., Any], jac: Callable[..., Any] | None, dtype: np.dtype) -> None:
        self.function, self.jac, self.dtype = function, jac, dtype
        self.calls = 0
        self.latest: tuple[bytes, float, np.ndarray] | None = None

    def __call__(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        x = wrap(np.array(point, self.dtype))
        if self.latest is None or self.latest[0] != x.frozen().tobytes():
            with changed(tape=None):
                with recording() as steps:
                    value = self.function(x)
                gradient = self.jac(x) if self.jac else gradients_of(x, steps, value)
            self.latest = x.frozen().tobytes(), np.asarray(value).item(), np.array(gradient)
            self.calls += 1
        return self.latest[1:]

    def search(self, x: np.ndarray, direction: np.ndarray, *known: Any, **settings: Any) -> tuple[float, int]:
        """A step length that meets the strong Wolfe conditions, and a status."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)  # the status tells
            step, *_, gradient = scipy.optimize.line_search(
                lambda x: self(x)[0], lambda x: self(x)[1], x, direction, *known, **settings
            )
        return (1.0, NO_STEP_FITS) if step is None else (float(step), OUT_OF_TRIES if gradient is None else 0)


@checked
def line_search(
    f: Callable,
    xk: Tensor,
    pk: Tensor,
    jac: Callable | None = None,
    gfk: Tensor | None = None,
    old_fval: Any = None,
    old_old_fval: Any = None,
    c1: float = 1e-4,
    c2: float = 0.9,
    maxiter: int = 20,
) -> LineSearchResults:
    """How far to go from `xk` along `pk` so that f falls enough (`c1`), and its slope flattens enough (`c2`)."""
    objective, x, direction = _Objective(f, jac, xk.array.dtype), xk.frozen(), pk.frozen()
    value, gradient = objective(x) if old_fval is None or gfk is None else (float(old_fval), gfk.frozen())
    earlier = None if old_old_fval is None else float(old_old_fval)
    step, status = objective.search(x, direction, gradient, value, earlier, c1=c1, c2=c2, maxiter=maxiter)
    first = 1.0 if earlier is None else min(1.0, abs(2.02 * (value - earlier) / (gradient @ direction)) or 1.0)
    tries = min(1 + max(int(np.ceil(np.log2(step / first) - 1e-6)), 0), maxiter)
    calls = objective.calls
    value, gradient = objective(x + step * direction)
    return LineSearchResults(bool(status), tries, calls, calls, tries + 1, step, value, wrap(gradient), status)


class _Bfgs:
    """An estimate of the inverse Hessian, from each move and the change of the gradient over it."""

    def __init__(self, x: np.ndarray) -> None:
        self.matrix = np.eye(len(x), dtype=x.dtype)

    def learn(self, move: np.ndarray, change: np.ndarray) -> None:
        if move @ change < np.finfo(move.dtype).tiny:  # lost to rounding, next to the minimum
            return
        projection = np.eye(len(move), dtype=move.dtype) - np.outer(move, change) / (move @ change)
        self.matrix = projection @ self.matrix @ projection.T + np.outer(move, move) / (move @ change)

    def times(self, gradient: np.ndarray) -> np.ndarray:
        return self.matrix @ gradient


class _LimitedBfgs:
    """The same from the latest moves alone, and never written out as a matrix."""

    def __init__(self, history_size: int) -> None:
        self.history: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=history_size)
        self.is_curved = False

    def learn(self, move: np.ndarray, change: np.ndarray) -> None:
        self.is_curved = move @ change > 1e-10
        if self.is_curved:
            self.history.append((move, change))

    def times(self, gradient: np.ndarray) -> np.ndarray:
        if not self.is_curved:
            return gradient
        moves, changes = map(np.array, zip(*self.history))
        scale = (moves[-1] @ changes[-1]) / (changes[-1] @ changes[-1])  # SciPy's product starts from the identity
        return scale * scipy.optimize.LbfgsInvHessProduct(moves, scale * changes).matvec(gradient).astype(moves.dtype)


@checked
def _descend(
    objective: _Objective,
    x: np.ndarray,
    estimate: _Bfgs | _LimitedBfgs,
    maxiter: int | None = None,
    norm: float = np.inf,
    gtol: float = 1e-5,
    line_search_maxiter: PositiveInt = 10,
) -> OptimizeResults:
    value, gradient = objective(x)
    earlier = value + np.linalg.norm(gradient) / 2  # so that the first step has a length of about 1
    steps, limit = 0, 200 * len(x) if maxiter is None else maxiter
    status = 0 if np.abs(gradient).max() < gtol else 1
    while status == 1 and steps < limit:
        direction = -estimate.times(gradient)
        step, failure = objective.search(x, direction, gradient, value, earlier, maxiter=line_search_maxiter)
        if failure:
            status = 2 + failure
            break
        x, earlier, earlier_gradient = x + step * direction, value, gradient
        value, gradient = objective(x)
        if np.linalg.norm(gradient, np.inf if norm == np.inf else 2) < gtol:
            status = 0  # MindSpore did not count this last step
        else:
            estimate.learn(step * direction, gradient - earlier_gradient)
            steps += 1
    inverse = wrap(estimate.matrix) if isinstance(estimate, _Bfgs) else None
    calls = objective.calls
    return OptimizeResults(wrap(x), status == 0, status, value, wrap(gradient), inverse, calls, calls, steps)


@checked
def minimize(
    func: Callable,
    x0: Tensor,
    args: tuple = (),
    method: Annotated[str, one_of("BFGS", "LBFGS")] | None = None,
    jac: Callable | None = None,
    hess: Any = None,
    hessp: Any = None,
    bounds: Any = None,
    constraints: Any = (),
    tol: Any = None,
    callback: Any = None,
    options: dict | None = None,
) -> OptimizeResults:
    """A local minimum of `func(x, *args)`, by BFGS or its limited-memory form.

    `options` are `maxiter`, `gtol`, `norm`, `line_search_maxiter` and, for LBFGS, `history_size`. As in MindSpore, the
    arguments from `hess` to `callback` have no effect, and a warning says so.
    """
    if method is None:
        raise ValueError("give a 'method': 'BFGS' or 'LBFGS'")
    require_rank("x0", x0, 1)
    unused = {"hess": hess, "hessp": hessp, "bounds": bounds, "tol": tol, "callback": callback}
    if given := [name for name, value in {**unused, "constraints": constraints or None}.items() if value is not None]:
        warnings.warn(f"minimize ignores {' and '.join(given)}, as it did in MindSpore", stacklevel=3)
    options, x = dict(options or {}), x0.frozen().copy()
    estimate = _Bfgs(x) if method.upper() == "BFGS" else _LimitedBfgs(options.pop("history_size", 20))
    return _descend(_Objective(lambda x: func(x, *args), jac, x.dtype), x, estimate, **options)


def _linear_sum_assignment(
    cost_matrix: Tensor, maximize: Tensor, dimension_limit: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    limit = wrap(np.array(sys.maxsize)) if dimension_limit is None else dimension_limit
    return LinearSumAssignment()(cost_matrix, limit, maximize)
