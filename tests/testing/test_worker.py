"""The far end of `msops compare`, in this process, with msops for MindSpore."""

import io
import json
import sys

import numpy as np
import pytest

import msops
from msops.testing import worker
from tests.compat.hook import importing_mindspore
from tests.helpers import tensor

X = np.float32([2, 3])


@pytest.fixture
def ask(monkeypatch, pynative):
    def one_line(name, *inputs, writes=(), **more):
        request = {"names": [name], "attributes": {}, "inputs": worker.encode(inputs), "writes": writes, **more}
        monkeypatch.setattr(sys, "stdin", io.StringIO(json.dumps(request)))
        worker.serve(channel := io.StringIO())
        reply = json.loads(channel.getvalue().strip().removeprefix(worker.PREFIX))
        return {part: worker.decode(value, msops) for part, value in reply.items()}

    with importing_mindspore():
        yield one_line


def test_it_gives_outputs_and_written_inputs(ask):
    assert ask("Mul", X, X)["output"].tolist() == [4, 9]
    assert ask("AssignAdd", X, X, writes=[0])["written"][0].tolist() == [4, 6]


def test_gradients_start_from_unequal_weights(ask):
    assert ask("Square", X, outputs=[0])["gradients"][0].tolist() == [2 * 2 * -1.25, 2 * 3 * 0.25]


def test_it_says_what_it_cannot_do(ask):
    assert ask("Nothing") == {"absent": True}
    assert ask("MatMul", X, X)["refused"].startswith("ValueError: ")


def test_a_gradient_in_rows_is_summed():
    rows = tensor([1, 1, 5], np.int32), tensor([[1], [2], [4]]), (2, 1)
    assert worker.dense(rows).tolist() == [[0], [3]]
