import random

import numpy as np
import pytest
from hypothesis import Phase, find, given, settings

import msops
from msops.testing import broadcastable_shapes, calls, dtypes, shapes, tensors

EDGES = {
    "rank 0": lambda x: x.ndim == 0,
    "empty": lambda x: x.size == 0,
    "strided": lambda x: not x.flags.c_contiguous,
    "float16": lambda x: x.dtype == np.float16,
    "integers": lambda x: x.dtype.kind == "i",
    "ties": lambda x: x.dtype.kind == "f" and np.unique(x).size < x.size,
    "nan": lambda x: np.isnan(x).any(),
    "infinity": lambda x: np.isinf(x).any(),
}


def smallest(strategy, condition, phases=(Phase.generate, Phase.shrink)):
    budget = settings(max_examples=300, database=None, derandomize=False, phases=phases)
    return find(strategy, condition, settings=budget, random=random.Random(0))


@pytest.mark.parametrize("is_edge", EDGES.values(), ids=EDGES)
def test_the_edges_are_reached(is_edge):
    assert is_edge(smallest(tensors(non_finite=True), lambda x: is_edge(x.array), [Phase.generate]).array)
    case = smallest(
        calls("Neg", ["float16", "int32"], non_finite=True), lambda case: is_edge(case.inputs[0]), [Phase.generate]
    )
    assert is_edge(case.inputs[0])


def test_cases_shrink():
    assert smallest(dtypes(), lambda dtype: True) is msops.float32
    assert smallest(shapes(), lambda shape: len(shape) == 2) == (1, 1)
    x = smallest(tensors(), lambda x: x.size > 1)
    np.testing.assert_array_equal(x.asnumpy(), np.zeros(2, np.float32), strict=True)
    case = smallest(calls("Concat"), lambda case: case.attributes["axis"] < 0)
    assert [x.shape for x in case.inputs[0]] == [(1,)]


@settings(max_examples=40)
@given(tensors(dtypes("fu"), shapes(min_rank=4, min_side=1, max_side=2), low=0.1, high=1.3))
def test_limits_hold(x):
    values = x.asnumpy().astype(np.float64)
    assert x.ndim == 4 and set(x.shape) <= {1, 2}
    assert values.min() >= 0.1 and values.max() <= 1.3


@given(broadcastable_shapes(3))
def test_shapes_broadcast(three):
    assert len(three) == 3 and len(np.broadcast_shapes(*three)) <= 3


@given(calls("ApplyMomentum", dtypes=[msops.float64]))
def test_a_case_prints_as_the_call_that_it_is(case):
    names = {"np": np, "ops": msops.ops, "Tensor": msops.Tensor, "Parameter": msops.Parameter}
    np.testing.assert_array_equal(eval(repr(case), names).asnumpy(), case.run().asnumpy(), strict=True)


@pytest.mark.parametrize("build", [lambda: dtypes("x"), lambda: shapes(3, 2), lambda: tensors(low=1, high=0)])
def test_impossible_limits_are_refused(build):
    with pytest.raises(ValueError):
        build()
