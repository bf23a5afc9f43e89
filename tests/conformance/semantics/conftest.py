"""Every test starts in graph mode on the CPU, and passes on MindSpore 1.10.0 unless it names another release."""

import sys

import mindspore
import pytest
from mindspore import context


def pytest_runtest_setup(item):
    marker = item.get_closest_marker("release")
    if marker and "msops" not in sys.modules and mindspore.__version__ != marker.args[0]:
        pytest.skip("pinned on MindSpore " + marker.args[0])


@pytest.fixture(autouse=True)
def graph_mode():
    context.set_context(mode=context.GRAPH_MODE, device_target="CPU")


@pytest.fixture
def pynative_mode(graph_mode):
    context.set_context(mode=context.PYNATIVE_MODE)


@pytest.fixture(params=["GRAPH_MODE", "PYNATIVE_MODE"])
def both_modes(request, graph_mode):
    context.set_context(mode=getattr(context, request.param))
