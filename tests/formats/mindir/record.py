"""Networks whose MindIR files real releases wrote: `python record.py`, under one of them, makes RELEASE.zip here.

Beside each file, NAME.npz holds the inputs of several calls, and what the network itself gave. Python 3.7.
"""

import os
import shutil
import tempfile
from pathlib import Path

import mindspore as ms
import numpy as np
from mindspore import Parameter, Tensor, context, nn, ops
from mindspore.train import serialization


def floats(seed, *shape):
    return np.random.RandomState(seed).uniform(-1, 1, shape).astype(np.float32)


class Picture(nn.Cell):
    def __init__(self):
        super().__init__()
        self.up = nn.Conv2dTranspose(2, 3, 3, stride=2, pad_mode="same", weight_init=Tensor(floats(0, 2, 3, 3, 3)))
        self.down = nn.Conv2d(3, 3, 2, pad_mode="pad", padding=(1, 0, 0, 1), weight_init=Tensor(floats(1, 3, 3, 2, 2)))
        self.norm, self.pool = nn.BatchNorm2d(3, eps=0.25), nn.AvgPool2d(3, 2)
        self.pad = ops.Pad(((0, 0), (0, 0), (1, 0), (0, 2)))

    def construct(self, x):
        y = self.pool(self.pad(self.norm(self.down(self.up(x)))))
        return y[:, 1:, ::2] * 0.5, (y > 0, ops.cast(y * 9, ms.int32))


class Reading(nn.Cell):
    """The layers of a text model, with attention, and the head of a classifier."""

    def __init__(self):
        super().__init__()
        self.words = nn.Embedding(7, 6, embedding_table=Tensor(floats(11, 7, 6)))
        self.norm = nn.LayerNorm((6,), gamma_init=Tensor(floats(12, 6)))
        self.query = nn.Dense(6, 6, Tensor(floats(13, 6, 6)), Tensor(floats(14, 6)), activation="gelu")
        self.softmax, self.pool, self.flatten = nn.Softmax(), nn.MaxPool2d(2, 2), nn.Flatten()
        self.dropout, self.relu = nn.Dropout(0.7), nn.ReLU()

    def construct(self, ids):
        x = self.norm(self.words(ids))
        shares = self.softmax(ops.BatchMatMul(transpose_b=True)(self.query(x), x) / 2)
        mixed = ops.Transpose()(ops.BatchMatMul()(shares, x), (0, 2, 1))
        pooled = self.dropout(self.flatten(self.pool(ops.ExpandDims()(mixed, 1))))
        scores = ops.Concat(1)((pooled, self.relu(ops.ReduceMean()(x - 0.1, 1))))
        return scores, ops.Argmax(1)(scores)


class Counting(nn.Cell):
    """A loop of as many passes as its input says, around a branch."""

    def __init__(self):
        super().__init__()
        self.step, self.zero = Parameter(Tensor(floats(2, 3)), name="step"), Tensor(0, ms.int32)

    def construct(self, x, passes):
        done = self.zero
        while done < passes:
            if done % 3 == 0:  # noqa: SIM108
                x = x + self.step
            else:
                x = x * 0.5
            done = done + 1
        return x * 2


class Choosing(nn.Cell):
    def __init__(self):
        super().__init__()
        self.layers = nn.CellList([nn.Dense(3, 3, Tensor(floats(3, 3, 3))), nn.Tanh()])

    def construct(self, x, which):
        return self.layers[which](x)


class Accumulating(nn.Cell):
    def __init__(self):
        super().__init__()
        self.total = Parameter(Tensor(floats(4, 3)), name="total")

    def construct(self, x):
        before = self.total * 1.5
        ops.AssignAdd()(self.total, x)
        return before, self.total * 2


CALLS = {
    Picture: [[floats(seed, 2, 2, 3, 3)] for seed in (5, 6)],
    Reading: [[np.random.RandomState(seed).randint(7, size=(3, 4), dtype=np.int32)] for seed in (15, 16)],
    Counting: [[floats(7, 3), np.array(passes, np.int32)] for passes in (2, 0, 1500)],
    Choosing: [[floats(8, 2, 3), np.array(which, np.int32)] for which in (0, 1)],
    Accumulating: [[floats(seed, 3)] for seed in (9, 10)],
}


def flat(result):
    return [y for item in result for y in flat(item)] if isinstance(result, tuple) else [result.asnumpy().copy()]


def record(name, cell):
    calls, arrays = CALLS[cell], {}
    ms.export(cell(), *map(Tensor, calls[0]), file_name=name, file_format="MINDIR")
    net = cell()
    for number, inputs in enumerate(calls):
        for side, values in ("in", inputs), ("out", flat(net(*map(Tensor, inputs)))):
            arrays.update({f"{side}{number}_{place}": value for place, value in enumerate(values)})
    np.savez(name, **arrays)


if __name__ == "__main__":
    context.set_context(mode=context.GRAPH_MODE, device_target="CPU")
    archive = Path(__file__).resolve().with_name(ms.__version__)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for cell in CALLS:
            try:
                record(cell.__name__, cell)
            except RuntimeError as error:
                print("this release cannot write", cell.__name__, str(error)[:200])
        serialization.TOTAL_SAVE = 0  # so that the weights go into a folder
        record("Split", Picture)
        shutil.rmtree("rank_0", ignore_errors=True)
        shutil.make_archive(str(archive), "zip")
