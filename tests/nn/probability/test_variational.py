import numpy as np
import pytest
from scipy import stats

from msops import nn, ops
from msops.nn.probability import bijector as msb
from msops.nn.probability import distribution as msd
from msops.nn.probability import variational, zhusuan
from tests.helpers import assert_close, randn, tensor

X = np.array([[1, 0, 1], [0, 0, 1]], np.float32)


class Generator(zhusuan.BayesianNet):
    def construct(self, x, z, y):
        z, prior = self.normal("z", z, ops.zeros_like(z), ops.ones_like(z))
        x, likelihood = self.bernoulli("x", x, probs=tensor(np.full(X.shape, 0.25)))
        return x, likelihood, z, prior


class Guess(zhusuan.BayesianNet):
    def construct(self, x, z, y):
        return self.normal("z", x, tensor(np.ones(X.shape)), tensor(np.full(X.shape, 2)))


def test_the_bound_of_observed_variables():
    terms = stats.norm.logpdf(X, 1, 2) - stats.bernoulli.logpmf(X, 0.25) - stats.norm.logpdf(X)
    assert_close(zhusuan.ELBO(Generator(), Guess())(tensor(X)), terms.sum(1).mean())


class IgnoringLabels(nn.Cell):
    def construct(self, x, y):
        return x


def test_a_conditional_vae_decodes_the_label():
    vae = variational.ConditionalVAE(IgnoringLabels(), nn.Identity(), 4, 2, 3)
    weights = randn(4, 5) * [0, 0, 1, 1, 1]  # the code counts for nothing, so the draw does not show
    vae.dense3.weight.set_data(tensor(weights))
    labels = tensor([2, 0], np.int32)
    assert_close(vae.reconstruct_sample(tensor(randn(2, 4)), labels), weights.T[[4, 2]])
    assert_close(vae.generate_sample(labels, 2, (2, 1, 2, 2)), weights.T[[4, 2]].reshape(2, 1, 2, 2))
    with pytest.raises(ValueError, match="shape"):
        vae.generate_sample(labels, 2, (3, 1, 2, 2))


def test_an_outlier_is_far_from_its_reconstruction():
    detector = variational.VAEAnomalyDetection(nn.Identity(), nn.Identity(), 2, 2)
    detector.vae.dense3.weight.set_data(tensor(np.zeros((2, 2))))
    assert detector.predict_outlier_score(tensor([[3, 4]])) == 5
    assert [detector.predict_outlier(tensor([[3, 4]]), threshold) for threshold in (4.9, 5.1)] == [True, False]


def test_a_transformed_distribution_refuses_surplus_arguments():
    with pytest.raises(TypeError, match="follow"):
        msd.TransformedDistribution(msb.Exp(), msd.Normal(0.0, 1.0), 1, "name", "surplus")
