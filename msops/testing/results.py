"""All that a call gives, as arrays, and the first way in which two such results differ."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..core.tape import recording
from ..core.tape.gradients import dense, gradients_of
from ..core.tensor import Tensor, map_tensors, tensors_in, wrap
from .cases import Case
from .worker import flattened, incoming_gradient

#: Between two implementations. Real CPU kernels approximate exp and tanh, and hold their attributes as float32.
TOLERANCES = {"float16": 1e-2, "float32": 1e-4, "complex64": 1e-4, "float64": 1e-5, "complex128": 1e-5}
#: The errors with which a primitive turns a call down.
REFUSALS = (TypeError, ValueError, IndexError, RuntimeError)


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


def difference(
    name: str,
    ours: Any,
    theirs: Any,
    values: bool = True,
    tolerance: float | None = None,
    sides: tuple[str, str] = ("in msops", "there"),
) -> str | None:
    """A sentence on the first difference, if there is one. Without `values`, only shapes and dtypes count."""

    def sentence(subject: str, first: Any, second: Any) -> str:
        return f"{subject} is {first!s} {sides[0]}, but {second!s} {sides[1]}"

    if _kind(ours) != _kind(theirs):
        return sentence(name, _kind(ours), _kind(theirs))
    if isinstance(ours, (tuple, list)):
        pairs = enumerate(zip(ours, theirs))
        return next(filter(None, (difference(f"{name}[{n}]", *p, values, tolerance, sides) for n, p in pairs)), None)
    if not values:
        return None
    if not isinstance(ours, (np.ndarray, float)):
        return None if ours == theirs else sentence(name, ours, theirs)
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    agree = np.asarray(ours == theirs)
    if not agree.all() and ours.dtype.name in TOLERANCES:
        allowed = TOLERANCES[ours.dtype.name] if tolerance is None else tolerance
        with np.errstate(all="ignore"):
            agree = np.isclose(ours, theirs, allowed, allowed, equal_nan=True)
    if agree.all():
        return None
    index = tuple(map(int, np.argwhere(~agree)[0]))
    return sentence(f"{name} at {list(index)}" if index else name, ours[index], theirs[index])


def _kind(value: Any) -> str:
    if isinstance(value, (tuple, list)):
        return f"a sequence of {len(value)}"
    return f"{value.dtype}{list(value.shape)}" if isinstance(value, np.ndarray) else f"of type {type(value).__name__}"


def disagreement(case: Case, theirs: dict[str, Any]) -> str | None:
    """How msops differs from another's `output`, `written` inputs and, if it has them, `gradients`."""
    try:
        ours = forward(case)
        if "gradients" in theirs:
            ours["gradients"] = backward(case)
    except REFUSALS as error:
        return f"msops raises {type(error).__name__}: {error}"
    parts = (difference(name, value, theirs[name], values=not case.cls.random) for name, value in ours.items())
    return next(filter(None, parts), None)
