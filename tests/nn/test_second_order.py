import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.linalg import block_diag

from msops import nn, ops
from msops.core.settings import context
from msops.train import ConvertNetUtils
from tests.helpers import assert_close, randn, tensor

BATCH, DAMPING = 4, 0.04
each_device = pytest.mark.parametrize("device", ["GPU", "Ascend"])


def optimizer_for(net, device, **settings):
    context.set_context(device_target=device)
    optimizer = nn.thor(net, tensor([1.0] * 5), tensor([DAMPING] * 5), 0.0, batch_size=BATCH, **settings)
    net.to_float(tensor(0).dtype)
    return optimizer


def steps_taken(net, optimizer, x, dout):
    before = [weight.asnumpy().copy() for weight in optimizer.parameters]
    optimizer(ops.GradOperation(get_by_list=True, sens_param=True)(net, optimizer.parameters)(x, tensor(dout)))
    return [tensor(old - weight.asnumpy()) for old, weight in zip(before, optimizer.parameters)]


def inverse(rows, count, damping=DAMPING):
    moments = rows.T.astype(float) @ rows / count + np.sqrt(damping) * np.eye(rows.shape[1])
    return block_diag(*[np.linalg.inv(moments[i:, i:][:128, :128]) for i in range(0, len(moments), 128)])


@each_device
def test_a_dense_step_is_preconditioned_in_blocks(device, both_modes):
    net, x, dout = nn.SequentialCell(nn.Dense(130, 3)), randn(BATCH, 130), randn(BATCH, 3)
    step, bias_step = steps_taken(net, optimizer_for(net, device, loss_scale=8.0), tensor(x), dout * 8)
    a, g = inverse(x, 130 if device == "GPU" else BATCH), inverse(dout * BATCH, BATCH)
    assert_close(step, g @ dout.T @ x @ a, rtol=1e-3, atol=1e-4)
    assert_close(bias_step, dout.sum(0))


@each_device
def test_a_convolution_step(device):
    net, x, dout = nn.SequentialCell(nn.Conv2d(2, 3, 3)), randn(BATCH, 2, 4, 4), randn(BATCH, 3, 4, 4)
    (step,) = steps_taken(net, optimizer_for(net, device), tensor(x), dout)
    padded = np.pad(x, [(0, 0), (0, 0), (1, 1), (1, 1)])
    windows = np.array([[image[:, i : i + 3, j : j + 3].ravel() for i, j in np.ndindex(4, 4)] for image in padded])
    results = dout.reshape(BATCH, 3, 16).swapaxes(1, 2)
    if device == "GPU":
        a, g = (inverse(rows.mean(0), 16, DAMPING / 16) for rows in (windows, results * BATCH))
    else:
        a, g = (inverse(np.vstack(rows), 16 * BATCH, DAMPING / 16) for rows in (windows, results * BATCH))
        g = g * abs(g).max() / abs(a).max()
    expected = g @ np.vstack(results).T @ np.vstack(windows) @ a / 16
    assert_close(step, expected.reshape(3, 2, 3, 3), rtol=1e-3, atol=1e-5)


@each_device
@pytest.mark.parametrize("layer", [nn.Embedding, lambda *sizes: nn.EmbeddingLookup(*sizes, target="DEVICE")])
def test_an_embedding_step(device, layer):
    net, ids, dout = nn.SequentialCell(layer(5, 3)), np.array([0, 3, 3, 1]), randn(BATCH, 3)
    (step,) = steps_taken(net, optimizer_for(net, device), tensor(ids, np.int32), dout)
    g = inverse(dout * BATCH, BATCH)
    if device == "GPU":
        g = np.linalg.matrix_power(np.linalg.cholesky(np.linalg.inv(g)), -2)
    rows = np.eye(5)[ids].T @ dout / (np.bincount(ids, minlength=5)[:, None] / BATCH + 0.2)
    assert_close(step, rows @ g, rtol=1e-3, atol=1e-5)


def test_layer_norm_is_preconditioned_by_its_own_gradient_then_decayed_and_clipped():
    net, dout = nn.SequentialCell(nn.LayerNorm([3], beta_init="ones")), randn(BATCH, 3)
    settings = {"weight_decay": 0.5, "decay_filter": lambda weight: "beta" in weight.name, "enable_clip_grad": True}
    _, step = steps_taken(net, optimizer_for(net, "GPU", **settings), tensor(randn(BATCH, 3, seed=1)), dout)
    expected = dout.sum(0) / (dout.sum(0) ** 2 / BATCH + 0.2) + 0.5
    assert_close(step, expected / np.linalg.norm(expected))


def test_the_inverses_are_kept_while_the_flag_is_down():
    net, x, dout = nn.SequentialCell(nn.Dense(3, 3, has_bias=False)), randn(BATCH, 3), randn(BATCH, 3, seed=1)
    optimizer = optimizer_for(net, "GPU")
    (first,) = steps_taken(net, optimizer, tensor(x), dout)
    optimizer.add_flags_recursive(thor=False)
    assert_close(steps_taken(net, optimizer, tensor(2 * x), dout)[0], 2 * first.asnumpy(), atol=1e-5)


def test_the_optimizer_can_raise_the_flag_at_its_frequency():
    net, flags = nn.SequentialCell(nn.Dense(3, 3)), []
    optimizer = optimizer_for(net, "GPU", frequency=3)
    optimizer.follows_frequency = True
    for _ in range(4):
        flags.append(net[0].thor)
        steps_taken(net, optimizer, tensor(randn(BATCH, 3)), randn(BATCH, 3))
    assert flags == [True, False, False, True]


def test_conversion_keeps_the_weights_and_the_results():
    layers = [
        nn.Conv2d(2, 2, 2, dilation=2, has_bias=True, bias_init="ones"),
        nn.Conv2d(2, 2, 1, group=2),
        nn.Flatten(),
    ]
    net, x = nn.SequentialCell(*layers, nn.Dense(18, 2, activation="tanh")), tensor(randn(1, 2, 3, 3))
    weights, expected = net.trainable_params(), net(x).asnumpy()
    ConvertNetUtils().convert_to_thor_net(net)
    assert [type(cell) for cell in net] == [nn.Conv2dThor, nn.Conv2d, nn.Flatten, nn.DenseThor]
    assert list(map(id, net.trainable_params())) == list(map(id, weights))
    names = "0.a_normalizer 0.g_normalizer 0.matrix_a_cov 0.matrix_g_cov 3.matrix_a 3.matrix_g"
    assert [weight.name for weight in net.untrainable_params()] == names.split()
    assert_close(net(x), expected)


def test_refusals():
    net = nn.SequentialCell(nn.Dense(3, 3))
    with pytest.raises(ValueError, match="frequency"):
        optimizer_for(net, "GPU", frequency=1)
    with pytest.raises(ValueError, match="one group"):
        nn.Conv2dThor(2, 2, 1, group=2)
    with pytest.raises(ValueError, match="'damping' needs a value for each step"):
        steps_taken(net, nn.thor(net, tensor(1), tensor(0.1), 0.9), tensor(randn(1, 3)), randn(1, 3))


def test_the_example_learns():
    example = Path(__file__).parents[2] / "docs/examples/second_order.py"
    printed = subprocess.run(
        [sys.executable, "-m", "msops", "run", example], capture_output=True, text=True, check=True
    )
    plain, second_order = map(float, re.findall(r"to (\S+) in", printed.stdout))
    assert second_order < 0.5 < 2 < plain < np.log(64)
