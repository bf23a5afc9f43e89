"""Two single-threaded ranks against one, on ResNet-18: `msops run tests/benchmarks/data_parallel.py`.

Each rank trains on batches of 32 images of 3×32×32, so two ranks do twice the work in a step.
"""

import os
import statistics
import subprocess
import sys
import time

import numpy as np
from mindspore import Tensor, communication, context, nn, ops

BATCH, WARM_UP, STEPS = 32, 2, 7


def convolution(inputs, outputs, size, stride):
    return [nn.Conv2d(inputs, outputs, size, stride, weight_init="HeUniform"), nn.BatchNorm2d(outputs)]


class Block(nn.Cell):
    def __init__(self, inputs, outputs, stride):
        super().__init__()
        first, second = convolution(inputs, outputs, 3, stride), convolution(outputs, outputs, 3, 1)
        self.body, self.relu = nn.SequentialCell([*first, nn.ReLU(), *second]), nn.ReLU()
        self.shortcut = nn.SequentialCell(convolution(inputs, outputs, 1, stride)) if stride > 1 else ops.Identity()

    def construct(self, x):
        return self.relu(self.body(x) + self.shortcut(x))


def resnet18():
    layers = [*convolution(3, 64, 3, 1), nn.ReLU()]
    for inputs, outputs in (64, 64), (64, 128), (128, 256), (256, 512):
        layers += [Block(inputs, outputs, outputs // inputs), Block(outputs, outputs, 1)]
    return nn.SequentialCell([*layers, nn.AvgPool2d(4), nn.Flatten(), nn.Dense(512, 10)])


def train():
    """Rank 0 prints the median seconds of a step. One rank runs as a plain script would, with no reducer."""
    communication.init()
    if communication.get_group_size() > 1:
        context.set_auto_parallel_context(parallel_mode="data_parallel", gradients_mean=True, parameter_broadcast=True)
    net, loss = resnet18(), nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")
    step = nn.TrainOneStepCell(nn.WithLossCell(net, loss), nn.Momentum(net.trainable_params(), 0.01, 0.9)).set_train()
    random, times = np.random.default_rng(communication.get_rank()), []
    for _ in range(WARM_UP + STEPS):
        images, labels = random.random((BATCH, 3, 32, 32), np.float32), random.integers(0, 10, BATCH, np.int32)
        start = time.perf_counter()
        step(Tensor(images), Tensor(labels))
        times.append(time.perf_counter() - start)
    if communication.get_rank() == 0:
        print(statistics.median(times[WARM_UP:]))


def images_per_second(ranks):
    one_thread = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1")
    command = ["mpirun", "-n", str(ranks), sys.executable, __file__, "train"]
    seconds = float(subprocess.check_output(command, env=os.environ | one_thread, timeout=300))
    return ranks * BATCH / seconds


if __name__ == "__main__":
    if sys.argv[1:] == ["train"]:
        train()
    else:
        one, two = images_per_second(1), images_per_second(2)
        print(f"one rank: {one:.1f} images/s\ntwo ranks: {two:.1f} images/s\nspeed-up: {two / one:.2f}")
