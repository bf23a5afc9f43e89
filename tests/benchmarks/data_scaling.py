"""What ten times the size costs the data package in CPU time: python -m tests.benchmarks.data_scaling"""

import functools
import operator
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np

import msops.dataset as ds
from msops.dataset.mindrecord import FileWriter


def read(dataset):
    return sum(1 for _ in dataset.create_tuple_iterator(num_epochs=1, output_numpy=True))


def ids_to_tokens(size, folder):
    vocab = ds.text.Vocab.from_list([f"w{number}" for number in range(size)])
    return lambda: [vocab.ids_to_tokens(number) for number in range(size)]


def concatenated_parts(size, folder):
    parts = [ds.NumpySlicesDataset([number]) for number in range(size)]
    return lambda: read(functools.reduce(operator.add, parts))


def csv_columns(size, folder):
    (folder / f"wide{size}.csv").write_text((",".join(map(str, range(10 * size))) + "\n") * 2)
    return lambda: read(ds.CSVDataset(folder / f"wide{size}.csv").map(np.copy))


def graph_queries(size, folder):
    """A ring, with three questions about each of its nodes."""
    features = {f"{kind}_feature_index": np.int32([-1]) for kind in ("node", "edge")}
    ends = [{"first_id": n, "second_id": n, "third_id": (n + 1) % size, "type": 0} for n in range(size)]
    schema = {name: {"type": "int32"} for name in ends[0]} | {"attribute": {"type": "string"}}
    writer = FileWriter(str(folder / f"ring{size}"))
    writer.add_schema(schema | {name: {"type": "int32", "shape": [-1]} for name in features})
    writer.write_raw_data([{**own, **features, "attribute": kind} for kind in "ne" for own in ends])
    writer.commit()
    graph = ds.GraphData(folder / f"ring{size}")

    def ask(node):
        graph.get_all_neighbors([node], 0)
        graph.get_neg_sampled_neighbors([node], 2, 0)
        graph.get_edges_from_nodes([(node, 0)])

    return lambda: list(map(ask, range(size)))


def main():
    for workload in ids_to_tokens, concatenated_parts, csv_columns, graph_queries:
        with tempfile.TemporaryDirectory() as folder:
            works = [workload(size, Path(folder)) for size in (300, 3000)]
            small, large = (min(timeit.repeat(work, timer=time.process_time, number=1, repeat=3)) for work in works)
        print(f"{workload.__name__:35} step ×{large / small:5.2f}", flush=True)


if __name__ == "__main__":
    main()
