"""Where the Python that graph mode compiles means something else than ordinary Python."""

import numpy as np
from common import check, tensor
from mindspore import nn, ops


class Ratio(nn.Cell):
    def __init__(self, numerator, denominator):
        super().__init__()
        self.numerator = numerator
        self.denominator = denominator

    def construct(self, x):
        return x * (self.numerator / self.denominator)


def test_graph_mode_divides_python_ints_towards_zero():
    check(Ratio(7, 2)(tensor([1])), [3])
    check(Ratio(-7, 2)(tensor([1])), [-3])
    check(Ratio(7.0, 2)(tensor([1])), [3.5])


def test_pynative_mode_divides_python_ints_exactly(pynative_mode):
    check(Ratio(7, 2)(tensor([1])), [3.5])


def test_a_quotient_of_dimensions_is_a_valid_dimension():
    class Net(nn.Cell):
        def construct(self, x):
            return ops.reshape(x, (ops.shape(x)[0] / 2, 2))

    check(Net()(tensor([1, 2, 3, 4])), [[1, 2], [3, 4]])


def test_a_function_called_from_construct_is_compiled_too_unless_it_is_a_constexpr():
    def compiled(a, b):
        return a / b

    @ops.constexpr
    def interpreted(a, b):
        return a / b

    class Net(nn.Cell):
        def construct(self, x):
            return x * compiled(7, 2), x * interpreted(7, 2)

    truncated, exact = Net()(tensor([1]))
    check(truncated, [3])
    check(exact, [3.5])


def test_appending_to_a_local_name_for_a_list_attribute_leaves_the_attribute_alone():
    class Net(nn.Cell):
        def __init__(self):
            super().__init__()
            self.sizes = [1]

        def construct(self, x):
            sizes = self.sizes
            sizes.append(2)
            return x * len(sizes)

    net = Net()
    net(tensor([1]))
    check(net(tensor([1])), [2])
    assert net.sizes == [1]


def test_a_list_returned_by_the_outermost_cell_arrives_as_a_tuple():
    class Net(nn.Cell):
        def construct(self, x):
            return [x * 2, x * 3]

    assert isinstance(Net()(tensor([1])), tuple)


def test_a_numpy_scalar_attribute_acts_as_a_python_scalar_on_either_side():
    class Net(nn.Cell):
        def __init__(self):
            super().__init__()
            self.scale = 1 / np.sqrt(4)

        def construct(self, x):
            return self.scale * x, x * self.scale

    left, right = Net()(tensor([1]))
    check(left, [0.5])
    check(right, [0.5])
