"""Each primitive that a graph may replay gives there the bits that its call gives, and writes the same."""

import sys

import numpy as np
import pytest

from msops import Parameter, ops
from msops.core import registry
from msops.core.state import quietly
from msops.core.tensor import map_tensors, tensors_in, wrap
from msops.core.tuning.attaching import steady
from msops.graph.replay import Replay
from tests.ops.test_every_primitive import cases, showing

STEADY = [cls for cls in registry.primitives() if not cls.random and not steady.isdisjoint([cls.name, cls.__module__])]
pytestmark = pytest.mark.skipif(sys.gettrace() is not None, reason="a tracer, such as coverage's, gets the Python")


def times_one(x):
    """So that float16 comes from a kernel, and goes on to one."""
    return ops.mul(x, 1.0) if x.array.dtype == np.float16 and not isinstance(x, Parameter) else x


@pytest.mark.parametrize("cls", STEADY, ids=lambda cls: cls.name)
def test_the_bits_are_those_of_a_call(cls):
    for case in next(cases(cls, ["float16"], wide=False)), next(cases(cls, wide=False)):
        with showing(case):
            check(case)


def check(case):
    primitive, given, replay = case.primitive(), case.copied().tensors(), Replay(None)
    weights = {x: x.frozen() for x in tensors_in(given) if isinstance(x, Parameter)}

    def run(args, _):
        rest = iter(args)
        inputs = map_tensors(lambda x: x if isinstance(x, Parameter) else times_one(next(rest)), given)
        return map_tensors(times_one, quietly(primitive, *inputs))

    def outcome():
        for weight, start in weights.items():
            weight.rebind(start)
        args = tuple(wrap(x.array) for x in tensors_in(given) if not isinstance(x, Parameter))
        results = [*tensors_in(replay(run, args, {})), *weights]
        return [(y.shape, y.dtype, y.frozen().tobytes()) for y in results]

    first, _, replayed = outcome(), outcome(), outcome()
    assert replayed == first
