"""What ten times the size costs loops, large networks and files, in CPU time: python -m tests.benchmarks.growth

Each workload takes a size, and gives the work to time. Names on the command line choose among them.
"""

import io
import logging
import os
import sys
import tempfile
import time
import timeit
from contextlib import redirect_stdout

import numpy as np

import msops as ms
from msops import dataset as ds
from msops import nn, ops
from msops.cli import main as command
from msops.dataset.mindrecord import FileReader, FileWriter

WORKLOADS = {}
grad = ops.GradOperation()


def at(size, mode=ms.PYNATIVE_MODE):
    return lambda workload: WORKLOADS.setdefault(workload.__name__, (workload, size, mode)) and workload


def ones(*shape):
    return ms.Tensor(np.ones(shape, np.float32))


def reading_gradient(read, size):
    x = ones(size, 8192)
    return lambda: grad(lambda x: sum(read(x, t).sum() for t in range(size)))(x)


@at(100)
def gradient_of_rows(size):
    return reading_gradient(lambda x, t: x[t], size)


@at(100)
def gradient_of_strided_slices(size):
    return reading_gradient(lambda x, t: ops.strided_slice(x, (t,), (t + 1,), (1,)), size)


@at(100)
def gradient_of_gathered_rows(size):
    return reading_gradient(lambda x, t: x[ms.Tensor(t)], size)


@at(100)
def gradient_of_picked_elements(size):
    return reading_gradient(lambda x, t: x[t, [1, 1, 2]], size)


@at(100)
def gradient_of_sparse_lookups(size):
    return reading_gradient(lambda x, t: ops.SparseGatherV2()(x, ms.Tensor([t]), 0), size)


class Recurrence(nn.Cell):
    def construct(self, x):
        out = ops.zeros_like(x)
        for t in range(1, len(x)):
            out[t] = ops.tanh(out[t - 1] * x[t])
        return out


@at(100)
def writing_rows(size):
    x, net = ones(size, 8192), Recurrence()
    return lambda: net(x)


@at(100, ms.GRAPH_MODE)
def writing_rows_in_a_graph(size):
    return writing_rows(size)


@at(100, ms.GRAPH_MODE)
def gradient_of_written_rows(size):
    x, net = ones(size, 8192), Recurrence()
    return lambda: grad(net)(x)


@at(1000)
def chain_of_slices(size):
    def consume():
        rest = whole = ones(size + 1, 16)
        for _ in range(size):
            rest = rest[1:]
        rest[0] = whole[0]

    return consume


@at(100)
def growing_by_concat(size):
    def grow(row):
        out = row
        for _ in range(size):
            out = ops.concat((out, row), 1)
        return out

    return lambda: grad(grow)(ones(8, 1, 1024))


@at(50)
def explaining_a_loop(size):
    def loop(h, w):
        return ops.stack([h := ops.tanh(h * w) for _ in range(size)])

    return lambda: [ms.explain(loop, ones(2), ones(2)).save(name) for name in ("tape.html", "tape.svg")]


class Stack(nn.Cell):
    def __init__(self, size):
        super().__init__()
        self.layers = nn.CellList()
        for _ in range(size):
            self.layers.append(nn.Dense(2, 2))

    def construct(self, x):
        for index in range(len(self.layers)):
            x = self.layers[index](x)
        return x


@at(300)
def building_many_cells(size):
    return lambda: Stack(size).set_train()


@at(300)
def building_many_cells_without_weights(size):
    def build():
        net = nn.SequentialCell()
        for _ in range(size):
            net.append(nn.ReLU())

    return build


@at(300, ms.GRAPH_MODE)
def calling_many_cells(size):
    net = Stack(size)
    return lambda: net(ones(1, 2))


@at(200, ms.GRAPH_MODE)
def training_many_parameters(size):
    def train():
        groups = [{"params": net.trainable_params()[::2], "lr": 0.1}, {"params": net.trainable_params()[1::2]}]
        optimizer = nn.Adam([*groups, {"order_params": net.trainable_params()}])
        nn.TrainOneStepCell(net, optimizer)(ones(1, 2))

    net = Stack(size)
    return train


@at(10, ms.GRAPH_MODE)
def gradient_of_nested_cells(size):
    net = nn.Dense(2, 2)
    for _ in range(size):
        net = nn.SequentialCell(net, nn.Dense(2, 2))
    return lambda: grad(net)(ones(1, 2))


@at(300)
def saving_and_loading_parameters(size):
    net = Stack(size)
    return lambda: (ms.save_checkpoint(net, "net"), ms.load_checkpoint("net.ckpt", net))


@at(300)
def loading_under_other_names(size):
    net = Stack(size)
    offered = {f"copy{n}.{p.name}" + "_" * (n % 2): p for n, p in enumerate(net.get_parameters())}
    return lambda: ms.load_param_into_net(net, offered)


def written(count, shards=1):
    writer = FileWriter("rows", shards, overwrite=True)
    writer.set_header_size(2**16)
    writer.set_page_size(2**15)
    writer.add_schema({"n": {"type": "int32"}})
    writer.write_raw_data([{"n": n} for n in range(count)])
    writer.commit()
    return writer


@at(100)
def many_shards(size):
    return lambda: (written(10 * size, size), list(FileReader("rows".ljust(4 + len(str(size - 1)), "0")).get_next()))


@at(20)
def many_appends(size):
    def append():
        written(1)
        for _ in range(size):
            writer = FileWriter.open_for_append("rows")
            writer.write_raw_data([{"n": 0}] * 50)
            writer.commit()

    return append


@at(3000)
def reading_without_an_index(size):
    written(size)
    os.remove("rows.db")
    return lambda: ds.MindDataset("rows", shuffle=False).get_dataset_size() and list(FileReader("rows").get_next())


@at(2**20)
def comparing_checkpoints(size):
    for name, x in ("a", ones(size)), ("b", ones(size) * 2):
        ms.save_checkpoint([{"name": "w", "data": x}], name)
    return lambda: command(["ckpt", "diff", "a.ckpt", "b.ckpt"])


@at(1000)
def decoding_ids(size):
    vocab = ds.text.Vocab.from_list([f"{n:x}" for n in range(size)])
    return lambda: [*map(vocab.ids_to_tokens, range(size))]


def seconds(workload, size):
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
        home = os.getcwd()
        os.chdir(folder)
        try:
            return min(timeit.repeat(workload(size), timer=time.process_time, number=1, repeat=3))
        finally:
            os.chdir(home)


def main(*names):
    logging.getLogger("msops").setLevel(logging.ERROR)
    for name in names or WORKLOADS:
        workload, size, mode = WORKLOADS[name]
        ms.set_context(mode=mode)
        small, large = seconds(workload, size), seconds(workload, 10 * size)
        print(f"{name:35} step ×{large / small:5.2f}  ({large:.2f} s)", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
