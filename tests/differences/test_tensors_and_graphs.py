import msops as ms
from msops.core.settings import differences as rows
from tests.differences.sides import sides
from tests.helpers import tensor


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
