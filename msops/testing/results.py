"""All that a call gives, as arrays."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from ..core.tape import recording
from ..core.tape.gradients import dense, gradients_of
from ..core.tensor import Tensor, map_tensors, tensors_in, wrap
from .cases import Case
from .closeness import Difference, Expectation, Precision
from .worker import flattened, incoming_gradient

#: The errors with which a primitive turns a call down.
REFUSALS = (TypeError, ValueError, IndexError, RuntimeError)


def forward(case: Case) -> dict[str, Any]:
    """The `output`, and the new values of the `written` inputs."""
    tensors = case.tensors()
    output = case.run(tensors)
    written = tuple(tensors[position] for position in case.written_positions())
    return {"output": map_tensors(Tensor.frozen, output), "written": map_tensors(Tensor.frozen, written)}


def gradient_sources(case: Case) -> list[int]:
    """Among the flattened outputs, the positions of those from which a gradient starts. NaN has none to agree on."""
    if case.magnitudes()[1] == np.inf or case.cls.random or case.written_positions() or not _floats(case.tensors()):
        return []
    output = case.run()
    if not all(np.isfinite(y.array).all() for y in _floats(output)):
        return []
    sources = {id(y) for y in _floats(case.differentiable_outputs(output))}
    return [position for position, y in enumerate(flattened(output)) if id(y) in sources]


def backward(case: Case, signed: bool = True) -> dict[str, Any]:
    """The `gradients` of the float inputs, given `incoming_gradient`s."""
    tensors = case.tensors()
    with recording() as steps:
        output = case.run(tensors)
    outputs, variables = _floats(case.differentiable_outputs(output)), _floats(tensors)
    sens = [wrap(incoming_gradient(y.array, position, signed)) for position, y in enumerate(outputs)]
    gradients = gradients_of(variables, steps, outputs, sens)
    return {"gradients": tuple(dense(gradient, x.node).array for gradient, x in zip(gradients, variables))}


def _floats(value: Any) -> list[Tensor]:
    return [x for x in tensors_in(value) if x.array.dtype.kind == "f"]


def differences(case: Case, theirs: dict[str, Any], signed: bool = True) -> list[Difference]:
    """How msops differs from a real release's `output`, `written` inputs and, if it has them, `gradients`."""
    found: list[Difference] = []
    passes: list[Any] = [forward, functools.partial(backward, signed=signed)]
    for compute in passes[: 1 + ("gradients" in theirs)]:
        try:
            found += RealExpectation(compute, case).differences(theirs, ("in msops", "there"))
        except REFUSALS as error:
            return [*found, Difference("error", f"msops raises {type(error).__name__}: {error}")]
    return found


class RealExpectation(Expectation):
    """Real CPU kernels approximate exp and tanh, and hold their attributes as float32."""

    def _allowed(self, ours: np.ndarray, precision: Precision) -> np.ndarray:
        return max(precision.relative, 1e-5) * (np.nan_to_num(np.abs(ours), posinf=0).astype(float) + 1)

    def _precision(self, result: np.ndarray) -> Precision:
        precision = super()._precision(result)
        return precision._replace(backward=max(precision.backward, 2e-7))
