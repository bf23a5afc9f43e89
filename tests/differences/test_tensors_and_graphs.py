import contextlib

import numpy as np

import msops as ms
from msops import context, nn, ops
from msops.core.settings import differences as rows
from tests.differences.sides import sides
from tests.helpers import tensor, weight


@sides(rows.PYNATIVE_BY_DEFAULT, then=ms.PYNATIVE_MODE, otherwise=ms.GRAPH_MODE)
def test_the_default_mode():
    return ms.get_context("mode")


@sides(rows.FLOAT64_LITERALS, then=ms.float64, otherwise=ms.float32)
def test_the_type_of_a_literal():
    return ms.Tensor([0.5]).dtype


@sides(rows.CHAINED_ASSIGNMENT_IS_LOST, then=[[1]], otherwise=[[5]])
def test_chained_assignment():
    x = tensor([[1]])
    x[0][0] = 5
    return x


@sides(rows.FUNCTIONS_ARE_NOT_KEPT, then=[5], otherwise=[2])
def test_a_function_s_variable_that_changes():
    k = 2.0
    scaled = ms.ms_function(lambda x: x * k)
    scaled(tensor([1]))
    k = 5.0
    return scaled(tensor([1]))


@sides(rows.LATER_PASS_HIDES_EARLIER, then=["abab", "ab"], otherwise=["ab", "ab"])
def test_gradients_of_two_recorded_cells():
    """The runs are those of 1.5.2 and 1.10.0, and otherwise of 1.3.0."""
    ms.set_context(mode=ms.PYNATIVE_MODE)

    def runs(order):
        log, x = [], tensor([1])

        class Logging(nn.Cell):
            def construct(self, x):
                log.append(self.letter)
                return x * x

        cells = {letter: Logging().add_flags(letter=letter).set_grad() for letter in "ab"}
        for cell in cells.values():
            cell(x)
        for letter in order:
            ops.GradOperation()(cells[letter])(x)
        return "".join(log)

    return [runs("ab"), runs("ba")]


@sides(rows.UNUSED_WORK_IS_DROPPED, then=[0], otherwise=[1])
def test_an_update_whose_result_is_never_read():
    count = weight([0])

    @ms.ms_function
    def update(x):
        done = ops.assign_add(count, x)  # noqa: F841
        return x

    update(tensor([1]))
    return count


@sides(rows.STATISTICS_ARE_NO_EFFECT, then=[0.5], otherwise=[0.75])
def test_two_equal_batch_normalisations():
    norm = nn.BatchNorm1d(1, momentum=0.5).set_train()
    ms.ms_function(lambda x: norm(x) + norm(x))(tensor([[0], [2]]))
    return norm.moving_mean


def _agree(draw):
    first, second = ms.ms_function(lambda x: (draw(x), draw(x)))(tensor(np.ones(64)))
    return np.array_equal(first.asnumpy(), second.asnumpy())


@sides(rows.EQUAL_DRAWS_ARE_MERGED, then=True, otherwise=False)
def test_two_equal_draws():
    normal = ops.StandardNormal()
    return _agree(lambda x: normal(x.shape))


@sides(rows.EQUAL_DROPOUTS_ARE_MERGED, then=True, otherwise=False)
def test_two_equal_dropouts():
    return _agree(nn.Dropout(0.5).set_train())


class Scaled(nn.Cell):
    def construct(self, x, factor):
        return x * factor


class Gradients(nn.Cell):
    def __init__(self, net):
        super().__init__()
        self.net, self.grad = net, ops.GradOperation(get_all=True)

    def construct(self, x, factor):
        return self.grad(self.net)(x, factor)


@sides(rows.SCALARS_HAVE_GRADIENTS, then=2, otherwise=1)
def test_the_gradient_of_a_scalar():
    context.set_context(mode=context.GRAPH_MODE)
    return len(Gradients(Scaled())(tensor([3]), 2.0))


class Counting(nn.Cell):
    def construct(self, x):
        return x + 1, len(x.shape)


@sides(rows.GRAPHS_RETURN_TENSORS, then=True, otherwise=False)
def test_a_scalar_result():
    context.set_context(mode=context.GRAPH_MODE)
    return isinstance(Counting()(tensor([3]))[1], ms.Tensor)


class Forgetful(nn.Cell):
    def construct(self, x):
        return x * 2 if self.past is None else x


@sides(rows.UNSET_ATTRIBUTES_ARE_NONE, then=[6], otherwise=None)
def test_an_attribute_that_was_never_set():
    context.set_context(mode=context.GRAPH_MODE)
    with contextlib.suppress(AttributeError):
        return Forgetful()(tensor([3]))
