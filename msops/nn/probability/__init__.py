"""Distributions, bijectors, Bayesian layers and variational inference."""

from ...core import namespaces

__getattr__, __dir__ = namespaces.gather(__name__, ".: bijector bnn_layers distribution variational")
