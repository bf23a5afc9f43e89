import inspect

import pytest

from msops import dataset, nn, ops


@pytest.mark.parametrize(
    "function, start",
    [
        (ops.add, "(x, y)"),
        (ops.Addcdiv(), "(input_data, x1, x2, value)"),
        (ops.StandardNormal, "(seed: "),
        (ops.GradOperation, "(get_all=False, get_by_list=False"),
        (nn.ReLU, "()"),
        (dataset.transforms.Unique, "()"),
    ],
)
def test_a_signature_shows_the_real_parameters(function, start):
    assert str(inspect.signature(function)).startswith(start)
