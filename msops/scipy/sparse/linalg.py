"""Krylov solvers for A · x = b, where A and the preconditioner M are matrices, CSRTensors or functions.

Each stops once |b - A · x| ≤ max(tol · |b|, atol). It gives x and a status: 0, or the number of rounds that were not
enough, or a negative number after a breakdown. The gradient is that of the exact solution, and costs one more solve.
"""

# ruff: noqa: ARG001  (SciPy's arguments that MindSpore lacked must be None)

import functools
import inspect
from collections.abc import Callable
from typing import Any, Literal, NoReturn

import numpy as np
import scipy.sparse.linalg as sparse

from ...core.checks import NonNegative, checked
from ...core.operands import require_shape
from ...core.registry import op
from ...core.sparse.tensors import CSRTensor
from ...core.state import changed, state
from ...core.tape import recording
from ...core.tape.gradients import gradients_of, with_gradient
from ...core.tensor import Tensor, wrap
from ..linalg import floating

__all__ = ["bicgstab", "cg", "gmres"]

Linear = Callable[[Tensor], Tensor]
Operator = Tensor | CSRTensor | Callable

# SciPy 1.12 renamed it.
_ONLY_ABSOLUTE = {"rtol" if "rtol" in inspect.signature(sparse.cg).parameters else "tol": 0}


def _as_function(name: str, operator: Any, b: Tensor) -> Linear:
    if not isinstance(operator, (Tensor, CSRTensor)):
        return operator or op.identity
    require_shape(name, operator, (len(b), len(b)))  # type: ignore[arg-type]
    if operator.dtype != b.dtype:
        raise TypeError(f"'{name}' and 'b' must have one dtype, but are {operator.dtype} and {b.dtype}")
    product = (
        operator.mv if isinstance(operator, CSRTensor) else functools.partial(op.MatMul(), floating(name, operator))
    )
    return lambda x: product(x.reshape(-1, 1)).reshape(-1)


def _transposed(function: Linear) -> Linear:
    """The gradient of a linear function is its transpose."""

    def transpose(y: Tensor) -> Tensor:
        x = op.zeros_like(y)
        with recording() as steps:
            out = function(x)
        return gradients_of(x, steps, out, y)

    return transpose


def _no_second_order(*_: Any) -> NoReturn:
    raise RuntimeError("an iterative solver has a gradient of the first order only")


def _solve(
    method: Callable[..., Any], A: Any, b: Tensor, x0: Tensor | None, tol: float, atol: float, rounds: Any, M: Any
) -> tuple[Tensor, Tensor]:
    side = floating("b", b).reshape(-1)
    for name, vector in {"b": b, "x0": b if x0 is None else x0}.items():
        require_shape(name, vector, (len(b),) if vector.ndim == 1 else (len(b), 1))
        if vector.dtype != b.dtype:
            raise TypeError(f"'x0' and 'b' must have one dtype, but are {vector.dtype} and {b.dtype}")
    apply, precondition = _as_function("A", A, b), _as_function("M", M, b)
    dtype, rounds = side.array.dtype, 10 * len(b) if rounds is None else rounds

    def on_arrays(function: Linear) -> sparse.LinearOperator:
        return sparse.LinearOperator(
            (len(b),) * 2, lambda x: np.array(function(wrap(x.astype(dtype))).frozen()), dtype=dtype
        )

    def run(apply: Linear, side: Tensor, start: np.ndarray | None, precondition: Linear) -> tuple[Tensor, Tensor]:
        enough = max(tol * float(np.linalg.norm(side.frozen())), atol, float(np.finfo(dtype).tiny))
        with changed(tape=None):
            x, status = method(
                on_arrays(apply), side.frozen(), start, M=on_arrays(precondition), maxiter=rounds, atol=enough
            )
        return wrap(np.array(x, dtype)), wrap(np.array(max(status, -1), np.int32))

    def bprop(residual: Tensor, out: Tensor, dout: Tensor) -> Tensor:
        dresidual, _ = run(_transposed(apply), dout, None, _transposed(precondition))
        return with_gradient(dresidual, (residual, dout), _no_second_order, "the solver")

    x, status = run(apply, side, None if x0 is None else x0.frozen().astype(dtype).ravel(), precondition)
    if state.tape is not None:  # x changes by A⁻¹ times the change of the residual, whatever A and b were made from
        x = with_gradient(x, (side - apply(x),), bprop, "the solver")
    return x, status


@checked
def cg(
    A: Operator,
    b: Tensor,
    x0: Tensor | None = None,
    *,
    tol: NonNegative = 1e-5,
    atol: NonNegative = 0.0,
    maxiter: int | None = None,
    M: Operator | None = None,
    callback: Literal[None] = None,
) -> tuple[Tensor, Tensor]:
    """Conjugate gradients, for a symmetric and positive definite A."""
    return _solve(functools.partial(_until_enough, sparse.cg), A, b, x0, tol, atol, maxiter, M)


@checked
def bicgstab(
    A: Operator,
    b: Tensor,
    x0: Tensor | None = None,
    *,
    tol: NonNegative = 1e-5,
    atol: NonNegative = 0.0,
    maxiter: int | None = None,
    M: Operator | None = None,
) -> tuple[Tensor, Tensor]:
    """Stabilised biconjugate gradients, for any square A."""
    return _solve(functools.partial(_until_enough, sparse.bicgstab), A, b, x0, tol, atol, maxiter, M)


def _until_enough(method: Callable[..., Any], A: Any, b: np.ndarray, x0: Any, **settings: Any) -> tuple[Any, int]:
    """SciPy reports a failure if it is the last round that reaches the goal."""
    x, status = method(A, b, x0, **settings, **_ONLY_ABSOLUTE)
    return x, 0 if np.linalg.norm(b - A @ x) <= settings["atol"] else status


@checked
def gmres(
    A: Operator,
    b: Tensor,
    x0: Tensor | None = None,
    *,
    tol: NonNegative = 1e-5,
    restart: int = 20,
    maxiter: int | None = None,
    M: Operator | None = None,
    callback: Literal[None] = None,
    restrt: Literal[None] = None,
    atol: NonNegative = 0.0,
    callback_type: Literal[None] = None,
    solve_method: Literal["batched", "incremental"] = "batched",
) -> tuple[Tensor, Tensor]:
    """Minimal residuals, in rounds of `restart` steps. "batched" finishes each round, and measures M · residual."""

    def whole_rounds(A: Any, b: np.ndarray, x: Any, M: Any, maxiter: int, atol: float) -> tuple[Any, int]:
        x = np.zeros_like(b) if x is None else x
        for _ in range(maxiter):
            if np.linalg.norm(M @ (b - A @ x)) <= atol:
                return x, 0
            x, _ = sparse.gmres(A, b, x, restart=restart, maxiter=1, M=M, atol=0, **_ONLY_ABSOLUTE)
        return x, 0 if np.linalg.norm(M @ (b - A @ x)) <= atol else maxiter

    early = functools.partial(sparse.gmres, restart=restart, **_ONLY_ABSOLUTE)
    return _solve(whole_rounds if solve_method == "batched" else early, A, b, x0, tol, atol, maxiter, M)
