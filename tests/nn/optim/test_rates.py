import numpy as np
import pytest

from msops import nn
from tests.helpers import tensor

CASES = [
    (nn.exponential_decay_lr, nn.ExponentialDecayLR, (1.0, 0.25), (2,), [1, 0.5, 0.25, 0.125]),
    (nn.exponential_decay_lr, nn.ExponentialDecayLR, (1.0, 0.25), (2, True), [1, 1, 0.25, 0.25]),
    (nn.natural_exp_decay_lr, nn.NaturalExpDecayLR, (2.0, np.log(2)), (2,), [2, 1, 0.5, 0.25]),
    (nn.natural_exp_decay_lr, nn.NaturalExpDecayLR, (2.0, np.log(2)), (2, True), [2, 2, 0.5, 0.5]),
    (nn.inverse_decay_lr, nn.InverseDecayLR, (1.0, 2.0), (2,), [1, 1 / 2, 1 / 3, 1 / 4]),
    (nn.cosine_decay_lr, nn.CosineDecayLR, (1.0, 3.0), (2,), [3, 2, 1, 1]),
    (nn.polynomial_decay_lr, nn.PolynomialDecayLR, (5.0, 1.0), (2, 2.0), [5, 2, 1, 1]),
    (nn.polynomial_decay_lr, nn.PolynomialDecayLR, (5.0, 1.0), (2, 2.0, True), [5, 2, 1, 1.25]),
    (nn.warmup_lr, nn.WarmUpLR, (2.0,), (2,), [0, 1, 2, 2]),
]


@pytest.mark.parametrize(("listed", "schedule", "rates", "timing", "expected"), CASES)
def test_a_list_goes_by_epochs_and_a_cell_by_steps(listed, schedule, rates, timing, expected):
    np.testing.assert_allclose(listed(*rates, 8, 2, *timing), np.repeat(expected, 2))
    cell = schedule(*rates, *timing)
    np.testing.assert_allclose([float(cell(tensor(step, np.int32))) for step in range(4)], expected, rtol=1e-6)


def test_piecewise_constant():
    assert nn.piecewise_constant_lr([1, 3], [0.5, 0.1]) == [0.5, 0.1, 0.1]
    for milestones in [3, 1], [1]:
        with pytest.raises(ValueError, match="milestone"):
            nn.piecewise_constant_lr(milestones, [0.5, 0.1])
