"""What the pictures are tried on."""

import numpy as np

from msops import Tensor, nn, ops


def formula(x, y):
    return x * y + ops.sin(x)


class LeNet(nn.Cell):
    def __init__(self):
        super().__init__()
        self.conv1, self.conv2 = nn.Conv2d(1, 6, 5, pad_mode="valid"), nn.Conv2d(6, 16, 5, pad_mode="valid")
        self.fc1, self.fc2, self.fc3 = nn.Dense(400, 120), nn.Dense(120, 84), nn.Dense(84, 10)
        self.relu, self.pool, self.flatten = nn.ReLU(), nn.MaxPool2d(2, 2), nn.Flatten()

    def construct(self, image):
        x = self.pool(self.relu(self.conv1(image)))
        x = self.pool(self.relu(self.conv2(x)))
        x = self.relu(self.fc1(self.flatten(x)))
        return self.fc3(self.relu(self.fc2(x)))


def normalised_convolution(inputs, outputs, side, stride=1):
    return nn.SequentialCell([nn.Conv2d(inputs, outputs, side, stride), nn.BatchNorm2d(outputs)])


class Bottleneck(nn.Cell):
    def __init__(self, inputs, width, stride):
        super().__init__()
        self.narrow = normalised_convolution(inputs, width, 1)
        self.mix = normalised_convolution(width, width, 3, stride)
        self.widen = normalised_convolution(width, 4 * width, 1)
        self.shortcut = normalised_convolution(inputs, 4 * width, 1, stride) if inputs != 4 * width else None
        self.relu = nn.ReLU()

    def construct(self, x):
        y = self.widen(self.relu(self.mix(self.relu(self.narrow(x)))))
        return self.relu(y + (x if self.shortcut is None else self.shortcut(x)))


def stage(inputs, width, blocks, stride):
    rest = [Bottleneck(4 * width, width, 1) for _ in range(blocks - 1)]
    return nn.SequentialCell([Bottleneck(inputs, width, stride), *rest])


class ResNet50(nn.Cell):
    """A `width` below 64 gives the same graph with fewer channels."""

    def __init__(self, width=64):
        super().__init__()
        self.stem = normalised_convolution(3, width, 7, 2)
        self.relu, self.pool = nn.ReLU(), nn.MaxPool2d(3, 2, "same")
        self.layer1, self.layer2 = stage(width, width, 3, 1), stage(4 * width, 2 * width, 4, 2)
        self.layer3, self.layer4 = stage(8 * width, 4 * width, 6, 2), stage(16 * width, 8 * width, 3, 2)
        self.head = nn.Dense(32 * width, 10)

    def construct(self, image):
        x = self.pool(self.relu(self.stem(image)))
        x = self.layer4(self.layer3(self.layer2(self.layer1(x))))
        return self.head(x.mean((2, 3)))


def images(*shape):
    return Tensor(np.random.default_rng(0).random(shape, np.float32))


def wave(angle, gain):
    return gain * ops.sin(angle)


def neuron(x, w, b):
    scores = ops.matmul(x, w) + b
    activity = ops.tanh(scores)
    return activity


def rnn(xs, h, w):
    for t in range(len(xs)):
        mixed = ops.matmul(h, w)
        h = ops.tanh(mixed + xs[t])
    return h.sum()
