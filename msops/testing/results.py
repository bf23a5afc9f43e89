"""All that a call gives, as arrays, and the first way in which two such results differ."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..core.autodiff import dense, gradients_of
from ..core.tape import recording
from ..core.tensor import Tensor, map_tensors, tensors_in, wrap
from .cases import Case
from .worker import flattened, incoming_gradient

#: Between two implementations. Real CPU kernels approximate exp and tanh, and hold their attributes as float32.
TOLERANCES = {"float16": 1e-2, "float32": 1e-4, "complex64": 1e-4, "float64": 1e-5, "complex128": 1e-5}


def forward(case: Case) -> dict[str, Any]:
    """The `output`, and the new values of the `written` inputs."""
    tensors = case.tensors()
    output = case.run(tensors)
    written = tuple(tensors[position] for position in case.written_positions())
    return {"output": map_tensors(Tensor.frozen, output), "written": map_tensors(Tensor.frozen, written)}


def gradient_sources(case: Case) -> list[int]:
    """Among the flattened outputs, the positions of those from which a gradient starts."""
    if case.cls.random or case.written_positions() or not _floats(case.tensors()):
        return []
    output = case.run()
    sources = {id(y) for y in _floats(case.differentiable_outputs(output))}
    return [position for position, y in enumerate(flattened(output)) if id(y) in sources]


def backward(case: Case) -> tuple[np.ndarray, ...]:
    """The gradient of each float input, given `incoming_gradient`s."""
    tensors = case.tensors()
    with recording() as steps:
        output = case.run(tensors)
    outputs, variables = _floats(case.differentiable_outputs(output)), _floats(tensors)
    sens = [wrap(incoming_gradient(y.array, position)) for position, y in enumerate(outputs)]
    return tuple(dense(g, x.node).array for g, x in zip(gradients_of(variables, steps, outputs, sens), variables))


def _floats(value: Any) -> list[Tensor]:
    return [x for x in tensors_in(value) if x.array.dtype.kind == "f"]


def difference(name: str, ours: Any, theirs: Any, values: bool = True, tolerance: float | None = None) -> str | None:
    """A sentence on the first difference, if there is one. Without `values`, only shapes and dtypes count."""
    if isinstance(ours, (tuple, list)) and isinstance(theirs, (tuple, list)):
        if len(ours) != len(theirs):
            return f"{name} has {len(ours)} parts in msops, but {len(theirs)} there"
        parts = (difference(f"{name}[{n}]", *pair, values, tolerance) for n, pair in enumerate(zip(ours, theirs)))
        return next(filter(None, parts), None)
    if _kind(ours) != _kind(theirs):
        return f"{name} is {_kind(ours)} in msops, but {_kind(theirs)} there"
    if not values:
        return None
    if not isinstance(ours, (np.ndarray, float)):
        return None if ours == theirs else f"{name} is {ours!r} in msops, but {theirs!r} there"
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    agree = ours == theirs
    if ours.dtype.name in TOLERANCES:
        allowed = TOLERANCES[ours.dtype.name] if tolerance is None else tolerance
        with np.errstate(all="ignore"):
            agree = np.isclose(ours, theirs, allowed, allowed, equal_nan=True)
    if agree.all():
        return None
    index = tuple(map(int, np.argwhere(~agree)[0]))
    return f"{name}{f' at {list(index)}' if index else ''} is {ours[index]!s} in msops, but {theirs[index]!s} there"


def _kind(value: Any) -> str:
    return f"{value.dtype}{list(value.shape)}" if isinstance(value, np.ndarray) else f"a {type(value).__name__}"


def disagreement(case: Case, theirs: dict[str, Any]) -> str | None:
    """How msops differs from another's `output`, `written` inputs and, if it has them, `gradients`."""
    try:
        ours = forward(case)
        if "gradients" in theirs:
            ours["gradients"] = backward(case)
    except (TypeError, ValueError, IndexError, RuntimeError) as error:
        return f"msops raises {type(error).__name__}: {error}"
    parts = (difference(name, value, theirs[name], values=not case.cls.random) for name, value in ours.items())
    return next(filter(None, parts), None)
