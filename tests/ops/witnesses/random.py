"""A sample must be a likely one from SciPy's distribution. The level is so low that a sound generator never fails."""

import numpy as np
from scipy import stats

from . import judge


def assert_drawn_from(distribution, out):
    """The Dvoretzky-Kiefer-Wolfowitz bound on the distance between two CDFs, at a level of 1e-9."""
    points = distribution.ppf(np.linspace(0.05, 0.95, 10))
    observed = (out.reshape(-1, 1) <= points).mean(0)
    assert abs(observed - distribution.cdf(points)).max() < np.sqrt(10.8 / out.size)


def distributed(name, make, extra_axes=()):
    @judge(name)
    def check(out, shape, *parameters):
        assert out.shape == (*shape, *extra_axes)
        assert_drawn_from(make(*(parameter.item() for parameter in parameters)), out)


distributed("StandardNormal", stats.norm)
distributed("Normal", stats.norm)
distributed("UniformReal", stats.uniform)
distributed("UniformInt", stats.randint)
distributed("NonDeterministicInts", lambda: stats.uniform(-(2.0**63), 2.0**64))
distributed("StandardLaplace", stats.laplace)
distributed("Laplace", stats.laplace)
distributed("Gamma", lambda alpha, beta: stats.gamma(alpha, scale=beta))
distributed("RandomGamma", stats.gamma, (1,))
distributed("Poisson", stats.poisson)
distributed("RandomPoisson", stats.poisson, (1,))
distributed("TruncatedNormal", lambda: stats.truncnorm(-2, 2))
distributed("ParameterizedTruncatedNormal", lambda m, s, a, b: stats.truncnorm((a - m) / s, (b - m) / s, m, s))


@judge("Bernoulli")
def bernoulli(out, x, p):
    assert (out.shape, out.dtype) == (x.shape, x.dtype)
    assert_drawn_from(stats.bernoulli(p), out)


@judge("Multinomial")
def multinomial(out, weights, count):
    assert out.shape == (len(weights), count)
    for drawn, row in zip(out, weights.astype(float)):
        assert_drawn_from(stats.rv_discrete(values=(range(len(row)), row / row.sum())), drawn)


judge("RandomCategorical")(lambda out, logits, count, seed: multinomial(out, np.exp(logits), count))


@judge("RandomChoiceWithMask")
def choice(result, x, count):
    index, mask = result
    chosen = {tuple(place) for place in index[mask]}
    assert index.shape == (count, x.ndim) and not index[~mask].any()
    assert len(chosen) == mask.sum() == min(count, x.sum()) and all(x[place] for place in chosen)


@judge("Randperm")
def randperm(out, n, max_length, pad):
    assert [*sorted(out[: n[0]]), *out[n[0] :]] == [*range(n[0]), *[pad] * (max_length - n[0])]


@judge("RandomShuffle")
def shuffle(out, x):
    assert sorted(out.tolist()) == sorted(x.tolist())
