import gc
import threading
import weakref

import numpy as np
import pytest

from msops import ParameterTuple, Tensor, nn, ops
from msops.core.operands import Floats
from msops.core.state import state
from msops.core.tape import recording
from tests.helpers import assert_close, randn, tensor, weight

grad, grad_all = ops.GradOperation(), ops.GradOperation(get_all=True)


class Opaque(ops.Primitive):
    def kernel(self, x: Floats):
        return x * 2


def test_a_long_chain_needs_no_recursion():
    def chain(x):
        y = x
        for _ in range(100_000):
            y = -y
        return y * x

    assert_close(grad(chain)(tensor(3)), 6)


def test_memory_stays_flat_over_a_thousand_steps(both_modes):
    net = nn.Dense(4, 4)
    step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.Momentum(net.trainable_params(), 0.01, 0.9))
    x = tensor(randn(64, 4))
    for _ in range(20):
        step(x, x)
    gc.disable()  # nothing may wait for the cycle collector either
    try:
        before = len(gc.get_objects())
        for _ in range(1000):
            step(x, x)
        assert len(gc.get_objects()) - before < 500
    finally:
        gc.enable()


def test_the_tape_keeps_only_what_a_rule_reads():
    with recording() as steps:
        total = tensor([1]) + tensor([2])
        squared = ops.square(total + 1)
        arrays = weakref.ref(total.array), weakref.ref(ops.exp(squared).array)
        del total
    assert [ref() is None for ref in arrays] == [True, False]
    assert len(steps) == 4


def test_an_operator_without_a_gradient_raises_only_if_one_must_pass():
    assert_close(grad(lambda x, y: x * Opaque()(y))(tensor(1), tensor(2)), 4)
    with pytest.raises(RuntimeError, match="Opaque has no gradient"):
        grad(Opaque())(tensor(1))


def test_a_rule_may_read_only_what_exists():
    class Confused(Opaque):
        def grad(self, dout, z):
            return dout

    with pytest.raises(TypeError, match="reads {'z'}"):
        grad(Confused())(tensor(1))


def test_every_form_of_grad_operation(both_modes):
    w, x, y = weight([2]), tensor([3]), tensor([[5], [7]])

    def f(a, scale, b):
        return w * a * b * scale, a

    (dx, dy), (dw,) = ops.GradOperation(True, True)(f, ParameterTuple([w]))(x, 2.0, y)
    assert_close(dx, [49])
    assert_close(dy, [[12], [12]])
    assert_close(dw, [72])
    sens = tensor([[1], [0]]), tensor([10])
    assert_close(ops.GradOperation("old name", sens_param=True)(f)(x, 1, y, sens), [20])


def test_each_position_is_a_leaf_of_its_own():
    w = weight([2])
    (da, db), (dw,) = ops.GradOperation(True, True)(lambda a, b: a * 2 + b * 3 + w * 5, [w])(w, w)
    assert [float(g) for g in (da, db, dw)] == [2, 3, 5]


def test_gradients_nest(both_modes):
    assert_close(grad(grad(grad(lambda x: x**4)))(tensor(2)), 48)


def test_gradients_keep_the_dtype_of_their_source():
    dx, dy = grad_all(lambda a, b: a * b)(tensor([2], np.float16), tensor(3, np.float64))
    assert_close(dx, [3], np.float16)
    assert_close(dy, 2, np.float64)


def test_item_assignment_is_differentiated(both_modes):
    def overwrite(x, value):
        y = x * x
        y[1:] = value
        y[y > 50] = 0
        return y

    dx, dvalue = grad_all(overwrite)(tensor([3, 4, 5]), tensor([2, 99]))
    assert_close(dx, [6, 0, 0])
    assert_close(dvalue, [1, 0])


def test_a_hook_runs_even_if_nothing_behind_it_is_wanted(both_modes):
    seen, w = [], weight(2)
    hook = ops.InsertGradientOf(lambda dy: seen.append(float(dy)) or dy)
    ops.GradOperation(get_by_list=True)(lambda x: hook(x) * w, [w])(tensor(5))
    assert seen == [2]


def test_hook_backward_may_replace_the_gradient():
    assert_close(grad(lambda x: ops.HookBackward(lambda dy: dy[0] * 10)(x) * 2)(tensor(1)), 20)


def test_other_threads_do_not_record():
    with recording() as steps:
        thread = threading.Thread(target=lambda: tensor(1) * 2)
        thread.start()
        thread.join()
    assert steps == [] and state.tape is None


def test_a_gradient_passes_through_the_constructor(pynative):
    """As recorded on 1.5.2 and 1.10.0."""
    assert_close(ops.GradOperation()(lambda x: Tensor(x) * x)(tensor([5, 7])), [10, 14])


def test_sens_of_another_shape_is_refused_even_with_as_many_elements():
    with pytest.raises(ValueError, match="'sens' must have the output's shape"):
        ops.GradOperation(sens_param=True)(ops.neg)(tensor(np.ones((2, 3))), tensor(np.ones((3, 2))))
