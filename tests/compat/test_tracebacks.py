import re
import sys

import pytest

from msops import nn
from msops.compat.tracebacks import shorten_uncaught_errors
from tests.helpers import tensor


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.layer = nn.Dense(4, 2)

    def construct(self, x):
        return self.layer(x)


@pytest.fixture
def uncaught(monkeypatch, capsys):
    def printed(function, *arguments):
        monkeypatch.setattr(sys, "excepthook", sys.__excepthook__)
        shorten_uncaught_errors()
        try:
            function(*arguments)
        except (TypeError, ValueError):
            sys.excepthook(*sys.exc_info())
        return capsys.readouterr().err

    return printed


def test_the_users_lines_and_the_layers_remain(uncaught):
    text = uncaught(Net(), tensor([[1, 2, 3]]))
    assert re.findall(r", in (\w+)", text)[:-1] == ["printed", "construct", "construct"]
    assert "--full-traceback" in text and "return self.layer(x)" in text
    assert text.splitlines()[-1].startswith("ValueError: For 'MatMul'")


def test_a_short_traceback_is_left_alone(uncaught):
    assert uncaught(nn.Dense, 4, "two").startswith("Traceback")
