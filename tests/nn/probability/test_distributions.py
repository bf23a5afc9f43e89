import numpy as np
import pytest
from scipy import special, stats

import msops as ms
from msops import nn, ops
from msops.nn.probability import bijector as msb
from msops.nn.probability import distribution as msd
from tests.helpers import assert_close, tensor, weight

CLOSE = {"rtol": 2e-4, "atol": 2e-5}
# The class, SciPy's twin from the same parameters, those parameters, other ones, and points.
FAMILIES = [
    (msd.Normal, stats.norm, (0.5, 2.0), (1.0, 1.5), [-3, 0.2, 4]),
    (msd.LogNormal, lambda m, s: stats.lognorm(s, scale=np.exp(m)), (0.5, 0.7), (0.1, 1.0), [0.2, 1, 4]),
    (msd.Logistic, stats.logistic, (0.5, 2.0), None, [-30, 0.2, 4]),
    (msd.Cauchy, stats.cauchy, (0.5, 2.0), (1.0, 1.5), [-3, 0.2, 4]),
    (msd.Gumbel, stats.gumbel_r, (0.5, 2.0), (1.0, 2.5), [-3, 0.2, 4]),
    (msd.Uniform, lambda a, b: stats.uniform(a, b - a), (0.5, 2.0), (0.0, 3.0), [-3, 1, 4]),
    (msd.Exponential, lambda r: stats.expon(scale=1 / r), (2.0,), (0.5,), [-3, 0.2, 2]),
    (msd.Gamma, lambda k, r: stats.gamma(k, scale=1 / r), (3.0, 2.0), (2.0, 0.5), [0.2, 1, 3]),
    (msd.Beta, stats.beta, (3.0, 2.0), (2.0, 4.0), [0.2, 0.5, 0.9]),
    (msd.Bernoulli, stats.bernoulli, (0.3,), (0.6,), [0, 1]),
    (msd.Geometric, lambda p: stats.geom(p, loc=-1), (0.3,), (0.6,), [-1, 0, 3]),
    (msd.Poisson, stats.poisson, (2.5,), None, [-1, 0, 3]),
]
each_family = pytest.mark.parametrize(
    "cls, twin, own, other, points", FAMILIES, ids=[row[0].__name__ for row in FAMILIES]
)


@each_family
def test_values_agree_with_scipy(cls, twin, own, other, points):
    ours, theirs, x = cls(*([value] for value in own)), twin(*own), tensor(points)
    assert_close(
        ours.prob(x),
        getattr(theirs, "pdf", None)(points) if hasattr(theirs.dist, "pdf") else theirs.pmf(points),
        **CLOSE,
    )
    if cls is not msd.Beta:
        assert_close(ours("cdf", x), theirs.cdf(points), **CLOSE)
        assert_close(ours.log_survival(x), theirs.logsf(points), **CLOSE)
    if cls is not msd.Cauchy:
        assert_close(ours.mean(), [theirs.mean()], **CLOSE)
        assert_close(ours.sd(), [theirs.std()], **CLOSE)
    if cls is not msd.Poisson:
        assert_close(ours.entropy(), [theirs.entropy()], **CLOSE)


@each_family
def test_samples_and_divergences_agree_with_scipy(cls, twin, own, other, points):
    ours, theirs = cls(*([value] for value in own), seed=1), twin(*own)
    draws = ours.sample((2000,)).asnumpy()
    assert draws.shape == (2000, 1)
    np.testing.assert_allclose((draws <= points).mean(0), theirs.cdf(points), atol=0.04)
    if other:
        log_density = "logpdf" if hasattr(theirs.dist, "pdf") else "logpmf"
        with np.errstate(all="ignore"):
            expected = theirs.expect(lambda x: np.nan_to_num(-getattr(twin(*other), log_density)(x), posinf=0))
        assert_close(ours.cross_entropy(cls.__name__, *map(tensor, other)), [expected], rtol=1e-3)


def test_categorical():
    probs = np.array([[0.125, 0.625, 0.25], [0.5, 0.25, 0.25]])
    law = msd.Categorical(probs)
    assert_close(law.prob(tensor([[1], [3]])), [[0.625, 0.25], [0, 0]])
    assert_close(law.cdf(tensor(1.5)), [0.75, 0.75])
    assert_close(law.mean(), [[1.125], [0.75]])
    assert_close(law.mode(), [1, 0], np.int32)
    assert_close(law.kl_loss("Categorical", tensor(probs[::-1])), special.rel_entr(probs, probs[::-1]).sum(1))
    np.testing.assert_allclose((law.sample((3000,)).asnumpy() == 1).mean(0), probs[:, 1], atol=0.04)
    assert_close(msd.Categorical(logits=np.log(probs)).probs, probs)


def test_parameters_may_come_with_the_call_or_be_trained():
    assert_close(msd.Normal(sd=2.0).log_prob(tensor(1), mean=tensor([1])), [stats.norm.logpdf(0, 0, 2)])
    mean = weight([1])
    law = msd.Normal(mean, 2.0)
    assert_close(ops.grad(lambda: law.sample((5,)), None, law.trainable_params())()[0], [5])
    with pytest.raises(TypeError, match="needs 'mean'"):
        msd.Normal(sd=2.0).mean()
    with pytest.raises(ValueError, match="sd must be above 0"):
        msd.Normal(0.0, 0.0)


@pytest.mark.parametrize("leading", [(), (7,)], ids=["before 0.7", "from 0.7"])
def test_a_users_distribution_gets_the_functions_that_follow_from_its_own(leading):
    class Unit(msd.Distribution):
        def __init__(self):
            super().__init__(*leading, ms.float32, "Unit", {"low": 0.0})

        def _log_survival(self, x):
            return ops.log(1 - x)

    assert_close(Unit().log_cdf(tensor(0.25)), np.log(0.25))
    with pytest.raises(NotImplementedError, match="Unit does not define prob"):
        Unit().prob(tensor(0.25))


@pytest.mark.parametrize(
    "bijector, function",
    [
        (msb.Exp(), np.exp),
        (msb.PowerTransform(0.5), lambda x: (1 + x / 2) ** 2),
        (msb.ScalarAffine(-2.0, 1.0), lambda x: 1 - 2 * x),
        (msb.Softplus(2.0), lambda x: np.log1p(np.exp(2 * x)) / 2),
        (msb.GumbelCDF(1.0, 2.0), stats.gumbel_r(1, 2).cdf),
        (msb.Invert(msb.Exp()), np.log),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_bijectors(bijector, function):
    x = np.array([0.2, 1.0, 3.0])
    log_slope = np.broadcast_to(np.log(abs(function(x + 1e-6) - function(x - 1e-6)) / 2e-6), 3)
    assert_close(bijector.forward(tensor(x)), function(x), **CLOSE)
    assert_close(bijector("inverse", tensor(function(x))), x, **CLOSE)
    assert_close(bijector.forward_log_jacobian(tensor(x)) + tensor(x * 0), log_slope, **CLOSE)
    assert_close(bijector.inverse_log_jacobian(tensor(function(x))) + tensor(x * 0), -log_slope, **CLOSE)


def test_a_transformed_normal_is_log_normal():
    law = msb.Exp()(msd.Normal(0.0, 1.0))
    assert_close(law.prob(tensor([0.5, 2])), stats.lognorm.pdf([0.5, 2], 1))
    assert_close(law.cdf(tensor([0.5, 2])), stats.lognorm.cdf([0.5, 2], 1))
    assert_close(msb.ScalarAffine(2.0, 1.0)(msd.Normal(3.0, 1.0)).mean(), 7)


def test_a_network_made_bayesian_trains_its_posteriors():
    bnn = nn.probability.bnn_layers
    net = nn.SequentialCell(nn.Conv2d(1, 2, 2, has_bias=True), nn.Flatten(), nn.Dense(8, 1))
    plain = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.Adam(net.trainable_params(), 0.05))
    step = bnn.TransformToBNN(plain, bnn_factor=1e-6).transform_to_bnn_model()
    losses = [float(step(tensor(np.ones((1, 1, 2, 2))), tensor([[2]]))) for _ in range(40)]
    assert losses[-1] < losses[0] / 10
    assert "2.weight_posterior.untransformed_std" in net.parameters_dict()


def test_the_divergence_of_a_bayesian_layer():
    layer = nn.probability.bnn_layers.DenseLocalReparam(1, 1, has_bias=False)
    mean, sd = (
        float(layer.weight_posterior.mean),
        np.log1p(np.exp(float(layer.weight_posterior.untransformed_std))) + 1e-6,
    )
    assert_close(layer.compute_kl_loss(), np.log(sd / 0.1) + (0.01 + mean**2) / (2 * sd**2) - 0.5, rtol=1e-3)
    assert float(layer(tensor(np.full((2000, 1), 2))).asnumpy().std()) == pytest.approx(2 * sd, rel=0.1)


def test_a_vae_learns_by_its_elbo():
    variational = nn.probability.variational
    parts = tensor([[1]]), tensor([[3]]), tensor([[2]]), tensor([[1]])
    assert_close(variational.ELBO()(parts, None), 4 + 2)
    rows = ms.dataset.NumpySlicesDataset({"image": np.ones((8, 3), np.float32), "label": np.zeros(8, np.int32)}).batch(
        4
    )
    vae = variational.VAE(nn.Dense(3, 4), nn.Dense(4, 3), 4, 2)
    svi = variational.SVI(nn.WithLossCell(vae, variational.ELBO()), nn.Adam(vae.trainable_params(), 0.05))
    assert svi.run(rows, 20).generate_sample(2, (-1, 1, 1, 3)).shape == (2, 1, 1, 3)
    assert svi.get_train_loss() < 0.3
