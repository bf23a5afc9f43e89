"""The workloads, for whichever `mindspore` is importable: workloads.py NAME graph|pynative SECONDS [SIZE=N ...]

It times one of them, and prints the figures as JSON. It runs under the real releases too, so it keeps to Python 3.7.
"""

import json
import pathlib
import resource
import sys
import time

import numpy as np
from mindspore import Tensor, context, nn
from mindspore import dtype as mstype
from mindspore.ops import composite as C
from mindspore.ops import operations as P

RNG = np.random.RandomState(0)


def floats(*shape):
    return Tensor(RNG.standard_normal(shape).astype(np.float32))


def ints(high, *shape):
    return Tensor(RNG.randint(0, high, shape).astype(np.int32))


def fix_weights(net):
    for weight in sorted(net.trainable_params(), key=lambda weight: weight.name):
        if not weight.name.endswith(("gamma", "beta")):
            scale = np.prod(weight.shape[1:]) ** -0.5 if len(weight.shape) > 1 else 0.01
            weight.set_data(Tensor(np.float32(scale) * RNG.standard_normal(weight.shape).astype(np.float32)))
    return net


def momentum(weights):
    return nn.Momentum(weights, 0.01, 0.9)


def training(net, optimizer, data, classes=10):
    loss = nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")
    step = nn.TrainOneStepCell(nn.WithLossCell(fix_weights(net), loss), optimizer(net.trainable_params()))
    step.set_train()
    labels = ints(classes, data.shape[0])
    return lambda: step(data, labels)


def conv_bn(inputs, outputs, size, stride=1, group=1):
    return [nn.Conv2d(inputs, outputs, size, stride, group=group), nn.BatchNorm2d(outputs)]


class Residual(nn.Cell):
    def __init__(self, body, inputs, outputs, stride):
        super().__init__()
        self.body = nn.SequentialCell(body)
        self.projects = inputs != outputs or stride != 1
        self.shortcut = nn.SequentialCell(conv_bn(inputs, outputs, 1, stride)) if self.projects else None
        self.relu = P.ReLU()

    def construct(self, x):
        skip = self.shortcut(x) if self.projects else x
        return self.relu(self.body(x) + skip)


class Mean(nn.Cell):
    def __init__(self, axis):
        super().__init__()
        self.mean, self.axis = P.ReduceMean(), axis

    def construct(self, x):
        return self.mean(x, self.axis)


class Attention(nn.Cell):
    """One transformer encoder layer."""

    def __init__(self, length, width, heads):
        super().__init__()
        self.split, self.merged = (-1, length, heads, width // heads), (-1, width)
        self.scale = (width // heads) ** -0.5
        self.q, self.k, self.v, self.out = [nn.Dense(width, width) for _ in range(4)]
        self.up, self.down = nn.Dense(width, 4 * width), nn.Dense(4 * width, width)
        self.norm1, self.norm2 = nn.LayerNorm((width,)), nn.LayerNorm((width,))
        self.scores, self.mix = P.BatchMatMul(transpose_b=True), P.BatchMatMul()
        self.reshape, self.transpose, self.softmax, self.gelu = P.Reshape(), P.Transpose(), P.Softmax(), P.GeLU()

    def heads(self, x):
        return self.transpose(self.reshape(x, self.split), (0, 2, 1, 3))

    def construct(self, sequences):
        x = self.reshape(sequences, self.merged)
        weights = self.softmax(self.scores(self.heads(self.q(x)), self.heads(self.k(x))) * self.scale)
        mixed = self.transpose(self.mix(weights, self.heads(self.v(x))), (0, 2, 1, 3))
        x = self.norm1(x + self.out(self.reshape(mixed, self.merged)))
        return self.reshape(self.norm2(x + self.down(self.gelu(self.up(x)))), sequences.shape)


class Recurrent(nn.Cell):
    def __init__(self, batch, width):
        super().__init__()
        self.lstm = nn.LSTM(width, width, 2, batch_first=True)
        self.state = Tensor(np.zeros((2, batch, width), np.float32))

    def construct(self, x):
        return self.lstm(x, (self.state, self.state))[0]


class SmallOps(nn.Cell):
    """Many operators on 16 numbers: all dispatch, no arithmetic."""

    def __init__(self, operators):
        super().__init__()
        self.rounds = operators // 3
        self.mul, self.add, self.tanh = P.Mul(), P.Add(), P.Tanh()

    def construct(self, x):
        y = x
        for _ in range(self.rounds):
            y = self.tanh(self.add(self.mul(y, x), x))
        return y


def small_ops(operators=300):
    net, x = SmallOps(operators), floats(4, 4)
    return lambda: net(x)


def small_ops_gradient(operators=300):
    gradient, x = C.GradOperation()(SmallOps(operators)), floats(4, 4)
    return lambda: gradient(x)


def mlp_train(batch=128):
    layers = [nn.Dense(784, 512), nn.ReLU(), nn.Dense(512, 512), nn.ReLU(), nn.Dense(512, 10)]
    return training(nn.SequentialCell(layers), nn.Adam, floats(batch, 784))


def lenet_train(batch=32):
    layers = [nn.Conv2d(1, 6, 5, pad_mode="valid"), nn.ReLU(), nn.MaxPool2d(2, 2)]
    layers += [nn.Conv2d(6, 16, 5, pad_mode="valid"), nn.ReLU(), nn.MaxPool2d(2, 2), nn.Flatten()]
    layers += [nn.Dense(400, 120), nn.ReLU(), nn.Dense(120, 84), nn.ReLU(), nn.Dense(84, 10)]
    return training(nn.SequentialCell(layers), momentum, floats(batch, 1, 32, 32))


def resnet18_train(batch=16):
    layers, inputs = conv_bn(3, 64, 3) + [nn.ReLU()], 64
    for width, stride in [(64, 1), (64, 1), (128, 2), (128, 1), (256, 2), (256, 1), (512, 2), (512, 1)]:
        body = conv_bn(inputs, width, 3, stride) + [nn.ReLU()] + conv_bn(width, width, 3)
        layers.append(Residual(body, inputs, width, stride))
        inputs = width
    return training(nn.SequentialCell(layers + [Mean((2, 3)), nn.Dense(512, 10)]), momentum, floats(batch, 3, 32, 32))


def resnet50_infer(batch=4):
    layers, inputs = conv_bn(3, 64, 7, 2) + [nn.ReLU(), nn.MaxPool2d(3, 2, "same")], 64
    for width, blocks, stride in [(64, 3, 1), (128, 4, 2), (256, 6, 2), (512, 3, 2)]:
        for step in [stride] + [1] * (blocks - 1):
            body = conv_bn(inputs, width, 1) + [nn.ReLU()] + conv_bn(width, width, 3, step) + [nn.ReLU()]
            layers.append(Residual(body + conv_bn(width, 4 * width, 1), inputs, 4 * width, step))
            inputs = 4 * width
    net = fix_weights(nn.SequentialCell(layers + [Mean((2, 3)), nn.Dense(2048, 1000)]))
    images = floats(batch, 3, 224, 224)
    return lambda: net(images)


def mobilenet_train(batch=16):
    layers, inputs = conv_bn(3, 32, 3, 2) + [nn.ReLU6()], 32
    for width, stride in [(64, 1), (128, 2), (128, 1), (256, 2), (256, 1), (512, 2), (512, 1), (512, 1)]:
        layers += conv_bn(inputs, inputs, 3, stride, inputs) + [nn.ReLU6()] + conv_bn(inputs, width, 1) + [nn.ReLU6()]
        inputs = width
    return training(nn.SequentialCell(layers + [Mean((2, 3)), nn.Dense(512, 10)]), momentum, floats(batch, 3, 96, 96))


def bert_train(batch=8, length=128, precision=mstype.float32):
    layers = [Attention(length, 256, 4).to_float(precision) for _ in range(4)]
    head = [Mean(1).to_float(mstype.float32), nn.Dense(256, 10)]
    return training(
        nn.SequentialCell([nn.Embedding(8000, 256)] + layers + head), nn.AdamWeightDecay, ints(8000, batch, length)
    )


def bert_train_float16():
    return bert_train(precision=mstype.float16)


def lstm_train(length=64):
    return training(
        nn.SequentialCell([Recurrent(32, 256), Mean(1), nn.Dense(256, 10)]), nn.Adam, floats(32, length, 256)
    )


def sparse_embedding_train(rows=1000000):
    context.set_context(enable_sparse=True)
    table = nn.EmbeddingLookup(rows, 32, target="CPU", sparse=True)
    net = nn.SequentialCell([table, nn.Flatten(), nn.Dense(26 * 32, 10)])
    return training(net, nn.LazyAdam, ints(rows, 256, 26))


class UnrolledGru(nn.Cell):
    """A recurrence that the user wrote as a loop, so that every step is a dozen small operators."""

    def __init__(self, width):
        super().__init__()
        self.to_gates = nn.Dense(2 * width, 2 * width, activation="sigmoid")
        self.to_proposal = nn.Dense(2 * width, width, activation="tanh")
        self.beside, self.halves = P.Concat(axis=1), P.Split(axis=1, output_num=2)

    def construct(self, words):
        h = 0 * words[:, 0]
        for position in range(words.shape[1]):
            word = words[:, position]
            r, z = self.halves(self.to_gates(self.beside((word, h))))
            proposal = self.to_proposal(self.beside((word, r * h)))
            h = z * h + (1 - z) * proposal
        return h


def unrolled_gru_train(length=40, words=1000, width=128):
    net = nn.SequentialCell([nn.Embedding(words, width), UnrolledGru(width), nn.Dense(width, 10)])
    return training(net, nn.Adam, ints(words, 32, length))


def one_epoch(batches):
    """A step that reads every batch, and gives a number that depends on each."""
    epochs = batches.create_tuple_iterator(num_epochs=-1)

    def step():
        sizes = [abs(columns[0].asnumpy()[:, :, ::8]).mean() for columns in epochs]
        return Tensor(np.sum(sizes, dtype=np.float32))

    return step


def image_pipeline(images=256):
    """It writes its JPEG files into the working folder."""
    import mindspore.dataset.vision as vision
    from mindspore.dataset import ImageFolderDataset
    from PIL import Image

    folder = pathlib.Path("photographs", "only_class")
    folder.mkdir(parents=True)
    for number, colours in enumerate(RNG.randint(256, size=(images, 24, 32, 3), dtype=np.uint8)):
        Image.fromarray(colours).resize((500, 375), Image.BICUBIC).save(folder / f"{number:05}.jpg", quality=90)
    cropping = [vision.Decode(), vision.Resize(256), vision.CenterCrop(224)]
    scaling = [vision.Normalize(mean=(120, 120, 120), std=(60, 60, 60)), vision.HWC2CHW()]
    files = ImageFolderDataset(str(folder.parent), num_parallel_workers=2, shuffle=False)
    return one_epoch(files.map(cropping + scaling, "image", num_parallel_workers=2).batch(32))


class Intervals:
    """A source that spends its time in Python: each row tells how far 100 intervals overlap 100 others."""

    def __init__(self, rows):
        self.rows = rows

    def __len__(self):
        return self.rows

    def __getitem__(self, row):
        starts, length = range(100), row % 7
        shared = [max(min(one + 9, other + length) - max(one, other), 0) / 9 for other in starts for one in starts]
        return (np.float32(shared).reshape(100, 100),)


def python_pipeline(rows=128):
    from mindspore.dataset import GeneratorDataset

    in_processes = {"num_parallel_workers": 2, "python_multiprocessing": True}
    return one_epoch(GeneratorDataset(Intervals(rows), "overlaps", shuffle=False, **in_processes).batch(16))


def norm(result):
    return float(np.linalg.norm(result.asnumpy().astype(np.float64)))


def main(name, mode, seconds, *sizes):
    context.set_context(mode=getattr(context, mode.upper() + "_MODE"), device_target="CPU")
    step = globals()[name](**{key: int(value) for key, value in (size.split("=") for size in sizes)})
    first = norm(step())
    first_result_at = time.time()
    step()
    checksums = [first, first - norm(step())]  # the second is what two steps of training gained
    times, deadline = [], time.perf_counter() + float(seconds)
    while len(times) < 3 or time.perf_counter() < deadline:
        start = time.perf_counter()
        step().asnumpy()
        times.append(time.perf_counter() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # MB, on Linux
    figures = {"step": float(np.median(times)), "first_result_at": first_result_at, "memory": peak}
    print(json.dumps({**figures, "checksums": checksums}))


if __name__ == "__main__":
    main(*sys.argv[1:])
