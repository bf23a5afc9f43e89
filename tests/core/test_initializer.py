import math

import numpy as np
import pytest

import msops as ms
from msops.core.settings import target
from msops.core.weights import initializer as init

SHAPE = (200, 50, 2, 2)  # fan-in 200, fan-out 800


def values(how, shape=SHAPE):
    return init.initializer(how, shape).asnumpy()


@pytest.mark.parametrize(
    "how, sigma",
    [
        ("normal", 0.01),
        ("uniform", 0.07 / math.sqrt(3)),
        ("xavier_uniform", math.sqrt(2 / 1000)),
        ("HeUniform", math.sqrt(2 / 200)),
        (init.HeNormal(mode="fan_out", nonlinearity="tanh"), 5 / 3 / math.sqrt(800)),
        (init.TruncatedNormal(1.0), 0.8796),
        (init.VarianceScaling(2.0, "fan_avg"), math.sqrt(2 / 500)),
        (init.VarianceScaling(distribution="uniform"), math.sqrt(1 / 200)),
    ],
)
def test_standard_deviations(how, sigma):
    assert values(how).std() == pytest.approx(sigma, rel=0.02)


def test_structured_initializers():
    rows = values(init.Orthogonal(2), (3, 5))
    np.testing.assert_allclose(rows @ rows.T, 4 * np.eye(3), atol=1e-5)
    assert values(init.Dirac(), (2, 2, 3)).tolist() == [[[0, 1, 0], [0, 0, 0]], [[0, 0, 0], [0, 1, 0]]]
    assert (values(init.Sparse(0.5), (6, 3)) == 0).sum(0).tolist() == [3, 3, 3]
    assert values("identity", (1, 2)).tolist() == [[1, 0]]


@pytest.mark.parametrize("kind", [init.HeNormal, init.HeUniform, init.Sparse, init.Dirac])
def test_a_weight_in_place_of_a_setting_is_refused_only_when_values_are_drawn(kind):
    weight = ms.Parameter(ms.Tensor([[1.0, 2.0]]))
    mistaken = kind(weight)
    assert weight.asnumpy().tolist() == [[1, 2]]
    with pytest.raises(TypeError, match="must be"):
        values(mistaken)


def test_only_leaky_relu_reads_the_slope():
    how = init.HeNormal(ms.Tensor([1.0, 2.0]), mode="fan_out", nonlinearity="relu")
    assert values(how).std() == pytest.approx(math.sqrt(2 / 800), rel=0.02)


def test_a_users_initializer_fills_the_array():
    class Ramp(init.Initializer):
        def _initialize(self, arr):
            arr[:] = np.arange(len(arr))

    assert values(Ramp(), 3).tolist() == [0, 1, 2]


def test_early_releases_draw_their_weights_from_numpy():
    target.choose_release("1.3")
    ms.set_seed(3)
    values("normal")
    assert values("uniform", 2).tolist() == np.float32(np.random.RandomState(3).uniform(-0.07, 0.07, 2)).tolist()


def test_a_seed_that_is_assigned_to_normal_gives_the_values_of_1_5_2():
    target.choose_release("1.5")
    normal = init.Normal(1.0)
    normal.seed = 5
    for _ in range(2):
        np.testing.assert_allclose(values(normal, 3), [0.0332045, 0.0492624, 0.23960225], rtol=1e-5)


@pytest.mark.parametrize("how, shape, error", [("nomal", 2, ValueError), (None, 2, TypeError), ("ones", 0, ValueError)])
def test_bad_requests(how, shape, error):
    with pytest.raises(error):
        values(how, shape)
