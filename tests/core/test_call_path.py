"""Every primitive takes the one path, and a user's gets what ours get."""

import numpy as np
import pytest

from msops import Tensor, float32, nn, ops
from msops.core import registry
from msops.core.checks import Positive
from msops.core.operands import Floats
from msops.core.primitive import Primitive, attributes
from msops.core.state import observing
from tests.helpers import assert_close, tensor


def test_only_those_with_a_reason_have_a_call_of_their_own():
    own = {cls.name for cls in registry.primitives() if cls.__call__ is not Primitive.__call__}
    assert own - {"Shape", "Rank", "Size", "DType", "Identity", "StopGradient", "Broadcast"} == set()


def test_an_observer_sees_statements_hooks_and_casts():
    seen, x = [], tensor([1])
    with observing(lambda primitive, inputs, proceed: seen.append(primitive.name) or proceed()):
        assert ops.depend(value=x, expr=None) is x
        ops.InsertGradientOf(abs)(x), ops.cast(1, float32), ops.AddN()([1, 2]), ops.Print()()
    assert seen == ["Depend", "InsertGradientOf", "Cast", "AddN", "Print"]


def test_a_users_primitive_has_its_checks_and_names(own_registry):
    class Damp(Primitive, functions=["damp"]):
        def __init__(self, by: Positive = 2.0):
            self.by = by

        def kernel(self, x: Floats):
            return x / self.by

    @attributes
    class Swell(Primitive):
        by: Positive = 3.0

        def kernel(self, x: Floats):
            return x * self.by

    assert_close(Swell()(ops.damp(tensor([4]))), [6])
    for cls in Damp, Swell:
        with pytest.raises(ValueError, match="'by'"):
            cls(-1.0)
    with pytest.raises(ValueError, match="an operator called relu"):
        type("Mine", (Damp,), {}, functions=["relu"])


class Widening(nn.Cell):
    def construct(self, x):
        return x

    def bprop(self, x, out, dout):
        return (ops.stack([dout, dout]),)


@pytest.mark.parametrize("function", [lambda x: Widening()(2 * x), lambda x: Widening()(x) + x], ids=["rule", "sum"])
def test_a_gradient_of_the_wrong_shape_goes_no_further(function, both_modes):
    with pytest.raises(ValueError, match=r"Widening.bprop gave Float32\[2, 3\] for an input of Float32\[3\]"):
        ops.GradOperation()(function)(tensor([1, 2, 3]))


def test_it_is_returned_as_it_is(both_modes):
    assert_close(ops.GradOperation()(Widening())(Tensor(np.ones(3), float32)), np.ones((2, 3)))


def test_a_composed_gradient_reaches_the_input_after_a_constant():
    class Scaled(Primitive):
        constants = ("factor",)

        def compose(self, factor: Tensor, x: Tensor):
            return factor * x

    assert_close(ops.GradOperation(get_all=True)(Scaled())(tensor([3]), tensor([5]))[1], [3])
