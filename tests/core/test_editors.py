import inspect

import pytest

from msops import Tensor, context, dataset, nn, ops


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


def public(owner, is_wanted):
    names = [name for name in getattr(owner, "__all__", dir(owner)) if not name.startswith("_")]
    return [(name, value) for name in names if is_wanted(value := getattr(owner, name))]


@pytest.mark.parametrize("owner, base", [(nn, nn.Cell), (ops, ops.Primitive)], ids=["nn", "ops"])
def test_no_signature_shows_an_address_in_memory(owner, base):
    classes = public(owner, lambda value: isinstance(value, type) and issubclass(value, base))
    assert [name for name, cls in classes if " at 0x" in str(inspect.signature(cls))] == []


@pytest.mark.parametrize("owner", [Tensor, context, ops], ids=["Tensor", "context", "ops"])
def test_every_function_has_help(owner):
    assert [name for name, function in public(owner, inspect.isroutine) if not inspect.getdoc(function)] == []
