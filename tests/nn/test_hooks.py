import pytest

from msops import nn, ops
from tests.helpers import randn, tensor


@pytest.mark.parametrize(
    ("hooked", "first_weight", "expected"),  # as 1.5.2 and 1.10.0 gave
    [(0, 0, []), (1, 0, [((5, 4), (5, 3))]), (1, 2, [])],
)
def test_a_backward_hook_runs_only_on_the_way_to_a_wanted_gradient(pynative, hooked, first_weight, expected):
    net, seen = nn.SequentialCell(nn.Dense(2, 3), nn.Dense(3, 4)), []
    net[hooked].register_backward_hook(lambda _, arriving, leaving: seen.append((arriving[0].shape, leaving[0].shape)))
    ops.GradOperation(get_by_list=True)(net, net.trainable_params()[first_weight:])(tensor(randn(5, 2)))
    assert seen == expected
