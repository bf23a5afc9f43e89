import numpy as np
import pytest

import msops as ms
from msops import nn, ops
from tests.helpers import assert_close, tensor, weight


def test_grad_by_position_weights_and_auxiliary_output(both_modes):
    w = weight(5)
    (value, note), ((dx, dy), (dw,)) = ops.value_and_grad(lambda x, y: (x * y * w, x), (0, 1), [w], True)(
        tensor(2), tensor(3)
    )
    assert [float(x) for x in (value, note, dx, dy, dw)] == [30, 2, 15, 10, 6]
    assert_close(ops.grad(lambda x, y: x * y, 1)(tensor(2), tensor(3)), 2)


def test_products_with_the_jacobian(both_modes):
    matrix, x = tensor([[1, 2], [3, 4]]), tensor([[1], [1]])

    def f(x):
        return ops.MatMul()(matrix, x * x)

    assert_close(nn.Jvp(f)(x, tensor([[1], [0]]))[1], [[2], [6]])
    assert_close(nn.Vjp(f)(x, tensor([[1], [0]]))[1], [[2], [4]])


def test_get_by_list_without_weights_gives_no_weight_gradients():
    (by_input,), by_weight = ops.GradOperation(get_all=True, get_by_list=True)(ops.square)(tensor([3]))
    assert_close(by_input, [6])
    assert by_weight == ()


def test_vmap():
    assert_close(ops.vmap(lambda a, b: a.sum() * b, (1, None))(tensor([[1, 2], [3, 4]]), 10), [40, 60])


def test_maps_and_overloads():
    describe = ops.MultitypeFuncGraph("describe")
    describe.register("Number", "Number")(lambda scale, n: scale * n)
    describe.register("Number", "Bool")(lambda scale, flag: "flag")
    describe.register("Number", "Tensor")(lambda scale, x: x.shape)
    assert ops.HyperMap()(ops.partial(describe, 2), (3, (True, tensor([1])))) == (6, ("flag", (1,)))
    assert ops.Map(len)(([1], [1, 2])) == (1, 2)
    with pytest.raises(ValueError, match="no body"):
        describe("a", "b")
    with pytest.raises(ValueError, match="one length"):
        ops.Map(max)((1,), (1, 2))


class Cube(ops.PrimitiveWithInfer):
    @ops.prim_attr_register
    def __init__(self, scale=1):
        pass

    def infer_shape(self, shape):
        return shape

    def infer_dtype(self, dtype):
        return dtype


def test_a_legacy_primitive_runs_in_python_with_its_registered_gradient(both_modes):
    class InPython(Cube):
        def __call__(self, x):
            return ms.Tensor(self.scale * x.asnumpy() ** 3)

    with pytest.raises(RuntimeError, match="bprop_getters"):
        ops.GradOperation()(InPython())(tensor([2]))
    ops.bprop_getters.register(InPython)(lambda self: lambda x, out, dout: (3 * out / x * dout,))
    try:
        assert_close(ops.GradOperation()(InPython(scale=2))(tensor([2])), [24])
    finally:
        del ops.bprop_getters["InPython"]


def test_a_primitive_that_only_infers_compiles_but_cannot_run():
    class Net(nn.Cell):
        def construct(self, x):
            return Cube()(x) + x

    Net().compile(tensor([1, 2]))
    with pytest.raises(NotImplementedError, match="vm_impl"):
        Net()(tensor([1, 2]))


def test_numpy_functions_as_operators():
    (result,) = ops.PyFunc(np.cumsum, [ms.float32], [(2,)], [ms.int32], [(2,)])((tensor([1, 2]),))
    assert_close(result, [1, 3], np.int32)
    sine = ops.Custom(np.sin, lambda x: x, lambda x: x, "pyfunc", lambda x, out, dout: (dout * 7,))
    assert_close(sine(tensor([1])), np.sin([1]))
    assert_close(ops.GradOperation()(sine)(tensor([1])), [7])


def test_assert_shows_its_data():
    with pytest.raises(RuntimeError, match=r"\[\[1.0, 2.0\]\]"):
        ops.Assert(2)(False, [tensor([1, 2, 3])])


def test_a_declared_primitive_runs_the_built_in_kernel_of_its_name():
    class Shift(ops.PrimitiveWithInfer):
        @ops.prim_attr_register
        def __init__(self, periods):
            pass

    class Rank(ops.PrimitiveWithInfer):
        @ops.prim_attr_register
        def __init__(self, method):
            pass

    assert_close(Shift(2)(tensor([1, 2, 3]), 9), [9, 9, 1])
    with pytest.raises(NotImplementedError, match="vm_impl"):
        Rank("dense")(tensor([1, 2]))


@pytest.mark.parametrize("product", [nn.Jvp, nn.Vjp])
def test_a_lone_vector_is_not_a_tuple(product):
    with pytest.raises(TypeError, match="not a tuple"):
        product(ops.square)(tensor([1]), (tensor([1]),))
