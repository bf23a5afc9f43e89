from msops import ops
from msops.core.tensor import Tensor
from msops.core.weights.parameter import Parameter


def test_what_is_written_to_the_slices_reaches_the_parameter():
    total = Parameter(Tensor([[1.0, 2.0], [3.0, 4.0]]), "total")
    ops.vmap(ops.AssignAdd(), in_axes=(1, 0))(total, Tensor([[10.0, 20.0], [30.0, 40.0]]))
    assert total.asnumpy().tolist() == [[11, 32], [23, 44]]


def test_axes_are_nested_like_the_inputs():
    x = Tensor([[1, 2], [3, 4]])
    y = ops.vmap(lambda a, pair: a + pair[0] * pair[1], in_axes=(0, (1, None)))(x, (x, 10))
    assert y.asnumpy().tolist() == [[11, 32], [23, 44]]
