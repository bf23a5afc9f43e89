"""Tests are seeded, and each starts from default settings. HYPOTHESIS_PROFILE=thorough runs 100 examples a property."""

import os
import sys

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from msops.core import registry
from msops.core.namespaces import homes_in
from msops.core.random import seed
from msops.core.settings import context, target
from msops.core.state import state

for profile, examples in {"quick": 6, "ci": 20, "thorough": 100}.items():
    settings.register_profile(
        profile, max_examples=examples, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
    )
# Hypothesis also draws literals from whichever modules are imported, so examples would depend on the order of tests.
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


@pytest.fixture
def own_registry(monkeypatch):
    """What the test registers is forgotten afterwards."""
    monkeypatch.setattr(registry, "_classes", registry.classes())
    monkeypatch.setattr(registry, "_functions", registry.functions())
    monkeypatch.setattr(registry, "_users_names", set())
    yield
    for owner in "msops.ops", "msops.ops.operations", "msops.ops.functional":
        for name in registry._users_names:
            homes_in(owner).pop(name, None)
            vars(sys.modules[owner]).pop(name, None)
