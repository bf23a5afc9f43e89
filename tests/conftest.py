"""Tests are seeded, and each starts from default settings. HYPOTHESIS_PROFILE=thorough runs 100 examples a property."""

import os
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, settings

from msops.core.random import seed
from msops.core.settings import context, target
from msops.core.state import state

for profile, examples in {"quick": 6, "thorough": 100}.items():
    settings.register_profile(
        profile, max_examples=examples, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
    )
# Hypothesis also draws literals from whichever modules are imported, so examples would depend on the order of tests.
with suppress(ImportError):  # an old one does not
    from hypothesis.internal.conjecture import providers

    providers._get_local_constants = lambda: providers._local_constants
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(autouse=True)
def default_settings():
    for table in context.general, context.parallel, context.parameter_server:
        table.reset()
    target.choose_release(None)
    target.choose_device("CPU")
    seed.set_seed(0)
    state.observers = ()


@pytest.fixture
def pynative(default_settings):
    context.set_context(mode=context.PYNATIVE_MODE)


@pytest.fixture(params=[context.GRAPH_MODE, context.PYNATIVE_MODE], ids=["graph", "pynative"])
def both_modes(request, default_settings):
    context.set_context(mode=request.param)
