import csv
import json
import time

import numpy as np
import pytest

import msops
from msops import nn, ops
from msops.core.operands import Floats
from msops.explain import profile, summary
from msops.explain.profiler import ProfileOption
from tests.explain.networks import LeNet, images
from tests.helpers import tensor


class Slow(ops.Primitive):
    def kernel(self, x: Floats):
        time.sleep(0.01)
        return x + 1

    def grad(self, dout):
        time.sleep(0.02)
        return dout * 1


class Waiting(nn.Cell):
    def construct(self, x):
        return Slow()(x).reshape(-1)


def test_time_and_memory_go_to_the_operator_and_its_cells(both_modes):
    with profile() as costs:
        ops.GradOperation()(nn.SequentialCell([Waiting(), Waiting()]))(tensor(np.ones((10, 25))))
    slow = costs.operators["Slow"]
    assert (slow.calls, slow.allocated, slow.largest) == (2, 4000, 1000)
    assert slow.forward >= 0.02 and slow.backward >= 0.04
    assert costs.operators["Reshape"].allocated == 0
    assert "Mul" not in costs.operators
    assert list(costs.cells) == ["SequentialCell", "SequentialCell.0", "SequentialCell.1"]
    assert costs.cells["SequentialCell"].calls == 4
    assert "SequentialCell.1 " in str(costs)


def test_the_legacy_profiler_writes_the_same_figures(tmp_path, capsys):
    x = tensor([1, 2])
    profiler = msops.Profiler(output_path=str(tmp_path), start_profile=False, profile_memory=True)
    ops.sin(x)
    profiler.start()
    with pytest.raises(RuntimeError, match="already started"):
        profiler.start()
    nn.Tanh()(x)
    profiler.stop()
    with pytest.raises(RuntimeError, match="not running"):
        profiler.stop()
    ops.cos(x)
    profiler.analyse()
    (row,) = csv.DictReader((tmp_path / "profiler/operators_0.csv").read_text().splitlines())
    assert (row["operator"], row["calls"], row["allocated_bytes"]) == ("Tanh", "1", "8")
    assert json.loads(profiler.op_analyse("Tanh"))["Tanh"]["calls"] == 1
    assert "Tanh" in capsys.readouterr().err


def test_the_legacy_profiler_counts_parameter_tensors():
    assert msops.Profiler.profile(LeNet(), ProfileOption.trainable_parameters) == {"trainable_parameters": 8}
    with pytest.raises(ValueError, match="Cell"):
        msops.Profiler.trainable_parameters(None)


def test_a_summary_has_shapes_and_counts(both_modes):
    net = LeNet()
    net.fc3.bias.requires_grad = False
    result = summary(net, images(2, 1, 32, 32))
    layers = {layer.path: layer[1:] for layer in result.layers}
    assert layers["conv2"] == ("Conv2d", [(2, 16, 10, 10)], 16 * 6 * 25)
    assert layers["pool"] == ("MaxPool2d", [(2, 6, 14, 14), (2, 16, 5, 5)], 0)
    assert str(result).endswith("61,684 parameters, of which 61,674 are trainable")
    assert "construct" not in vars(net)
    assert [layer.path for layer in summary(net, depth=0).layers] == [""]
