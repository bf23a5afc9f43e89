"""The pytest plugin inside a library's run. The real releases need this file to stay Python 3.7."""

import json
import os
import random
import socket

import numpy as np
import pytest


def _offline(*_, **__):
    raise OSError("a library's tests may not use the network")


def pytest_configure():
    socket.getaddrinfo = socket.create_connection = _offline
    if os.environ["CLIENT_ON_CPU"]:
        import mindspore

        set_context = mindspore.context.set_context
        set_context(device_target="CPU")

        def on_cpu(device_id=None, **given):  # a real release takes an id only once, and each test file gives one
            set_context(**{**given, "device_target": "CPU"})

        mindspore.set_context = mindspore.context.set_context = on_cpu


def record(case, error):
    """Write at once, so that a crash loses nothing."""
    line = error and "{}: {}".format(type(error).__name__, str(error).strip().partition("\n")[0])
    with open(os.environ["CLIENT_REPORT"], "a") as lines:
        print(json.dumps([case, line]), file=lines)


def pytest_runtest_logstart():
    random.seed(0)
    np.random.seed(0)


def pytest_exception_interact(node, call):
    if call.when == "collect":
        record(node.nodeid, call.excinfo.value.__cause__ or call.excinfo.value)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    yield  # pytest first moves the failure of a `unittest` case into `call`
    if call.when == "call" or (call.when == "setup" and call.excinfo):
        record(item.nodeid, call.excinfo and call.excinfo.value)
