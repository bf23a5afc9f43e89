"""What a `PrimitiveWithInfer` promises. A device allocated by those promises, and trusted a bprop's shapes."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..core.checks import describe
from ..core.tensor import Tensor, map_tensors, tensors_in, wrap
from ..core.tensor import dtype as mstype
from ..ops.custom import get_bprop_fn, shapes_of, types_of
from .cases import Case
from .closeness import Expectation
from .results import forward
from .worker import flattened


def keeps_its_promises(case: Case) -> None:
    """`infer_shape`, `infer_dtype`, `__infer__` and `infer_value` describe the result."""
    primitive: Any = case.primitive()
    tensors, output = case.tensors(), case.run()
    shapes, dtypes = list(map(shapes_of, tensors)), list(map(types_of, tensors))
    promises = {}
    if hasattr(primitive, "__infer__"):
        values = [None if tensors_in(x) else x for x in tensors]
        facts = primitive.__infer__(*({"shape": s, "dtype": d, "value": v} for s, d, v in zip(shapes, dtypes, values)))
        promises = {kind: ("__infer__", facts[kind]) for kind in ("shape", "dtype")}
    else:
        for kind, facts in ("shape", shapes), ("dtype", dtypes):
            if hasattr(primitive, f"infer_{kind}"):
                promises[kind] = f"infer_{kind}", getattr(primitive, f"infer_{kind}")(*facts)
    for kind, (method, promise) in promises.items() if tensors_in(output) else ():
        is_kept = (_has_shape if kind == "shape" else _has_dtype)(output, promise)
        assert is_kept, f"`{method}` gives the {kind} {promise}, but the result is {describe(output)}"
    if hasattr(primitive, "infer_value") and (value := primitive.infer_value(*case.tensors())) is not None:
        folded = {"output": map_tensors(Tensor.frozen, value)}
        Expectation(forward, case).require(folded, ("when it runs", "from `infer_value`"))


def _has_shape(result: Any, promise: Any) -> bool:
    """A negative side is one that only the values decide."""
    if not isinstance(result, (Tensor, tuple, list)):
        return True
    parts = result.shape if isinstance(result, Tensor) else result
    if not isinstance(promise, (tuple, list)) or len(promise) != len(parts):
        return False
    if isinstance(result, Tensor):
        return all(isinstance(side, (int, np.integer)) and (side < 0 or side == n) for side, n in zip(promise, parts))
    return all(map(_has_shape, parts, promise))


def _has_dtype(result: Any, promise: Any) -> bool:
    if isinstance(result, (tuple, list)):
        return (
            isinstance(promise, (tuple, list)) and len(promise) == len(result) and all(map(_has_dtype, result, promise))
        )
    element = promise if isinstance(promise, mstype.DType) else getattr(promise, "element", promise)
    return not isinstance(result, Tensor) or result.dtype == element


def bprop_fits_the_inputs(case: Case) -> None:
    """msops would undo a broadcast that the bprop left in its gradient, but MindSpore did not."""
    if not (bprop := get_bprop_fn(case.primitive())):
        return
    tensors, output = case.tensors(), case.run()
    gradients = bprop(*tensors, output, map_tensors(lambda y: wrap(np.ones_like(y.array)), output))
    is_complete = isinstance(gradients, (tuple, list)) and len(gradients) == len(tensors)
    assert is_complete, f"the bprop must give a tuple of {len(tensors)} gradients, but gave {describe(gradients)}"
    for name, inputs, theirs in zip(case.names, tensors, gradients):
        for x, gradient in zip(flattened(inputs), flattened(theirs)):
            if isinstance(x, Tensor) and isinstance(gradient, Tensor) and x.array.dtype.kind == "f":
                is_like = (gradient.shape, gradient.dtype) == (x.shape, x.dtype)
                assert is_like, f"the bprop gives {describe(gradient)} for '{name}', which is {describe(x)}"
