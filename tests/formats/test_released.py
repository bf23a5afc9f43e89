"""Files that a release of msops wrote must open for good.

To add a release, run this module under it: `python tests/formats/test_released.py tests/formats/released/NAME.zip`.
That also writes `NAME.mindir`, and `NAME-parts.txt`, which has a line for each module of `dataset` with its pipeline
classes and enums.
"""

import enum
import importlib
import os
import pkgutil
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pytest

import msops as ms
import msops.dataset as ds
from msops.dataset import mindrecord as mr
from msops.dataset.recorded import Recorded

ARCHIVES = sorted(Path(__file__).with_name("released").glob("*.zip"))
GRAPHS = sorted(Path(__file__).with_name("released").glob("*.mindir"))
DTYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 complex64 complex128"
ARRAYS = {f"net.{dtype}": np.arange(6).reshape(2, 3).astype(dtype) for dtype in DTYPES.split()}
ARRAYS |= {"scalar": np.array(0.25, np.float32), "empty": np.zeros((2, 0), np.float32)}
APPENDED = {"epoch": 3, "rate": 0.5, "note": "naïve"}
SCHEMA = {
    "name": {"type": "string"},
    "label": {"type": "int32"},
    "big": {"type": "int64"},
    "score": {"type": "float64"},
    "data": {"type": "bytes"},
    "ids": {"type": "int64", "shape": [-1]},
    "box": {"type": "float32", "shape": [2, 1]},
}


def row(n):
    """Three of these fill a page."""
    scalars = {"name": f"é{n}", "label": n % 2, "big": 2**40 + n, "score": n / 10}
    return {**scalars, "data": bytes([n]) * 10000, "ids": [n, -300, 70000, 2**40][: n % 4 + 1], "box": [[n], [0.5]]}


def write():
    tensors = [{"name": name, "data": ms.Tensor(array)} for name, array in ARRAYS.items()]
    ms.save_checkpoint(tensors, "weights.ckpt", append_dict=APPENDED)
    writer = mr.FileWriter("rows.mindrecord", 2)
    writer.set_header_size(2**14)
    writer.set_page_size(2**15)
    writer.add_schema(SCHEMA)
    writer.add_index(["label"])
    writer.write_raw_data(
        [{**one, "ids": np.array(one["ids"]), "box": np.array(one["box"])} for one in map(row, range(9))]
    )
    writer.commit()
    pipeline = ds.MindDataset("rows.mindrecord0", ["label"], sampler=ds.SequentialSampler(1, 4))
    ds.serialize(pipeline.map(ds.transforms.OneHot(2), "label").batch(2), "pipeline.json")


class Scores(ms.nn.Cell):
    def __init__(self):
        super().__init__()
        self.dense = ms.nn.Dense(2, 2, ms.Tensor([[1.0, 2], [3, 4]]), ms.Tensor([-9.0, 0.5]), activation="relu")

    def construct(self, x, rows):
        scores = self.dense(x[rows])
        return scores[:, ::-1], ms.ops.Argmax(0)(scores)


def write_graph(name):
    ms.export(Scores(), ms.Tensor([[0.0, 0]] * 2), ms.Tensor([0, 0]), file_name=name, file_format="MINDIR")


def parts():
    for found in pkgutil.walk_packages(ds.__path__, "msops.dataset."):
        classes = [each for each in vars(importlib.import_module(found.name)).values() if isinstance(each, type)]
        own = [each for each in classes if each.__module__ == found.name and issubclass(each, (Recorded, enum.Enum))]
        if names := dict.fromkeys(each.__name__ for each in own):
            yield " ".join([found.name.removeprefix("msops.dataset."), *names]) + "\n"


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.stem)
def unpacked(request, tmp_path, monkeypatch):
    with zipfile.ZipFile(request.param) as archive:
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)


def test_there_are_archives():
    assert ARCHIVES and GRAPHS


def test_a_checkpoint(unpacked):
    loaded = ms.load_checkpoint("weights.ckpt")
    assert list(loaded) == [*ARRAYS, *APPENDED]
    for name, array in ARRAYS.items():
        np.testing.assert_array_equal(loaded[name].asnumpy(), array, strict=True)
    assert (int(loaded["epoch"]), float(loaded["rate"]), loaded["note"]) == (3, 0.5, "naïve")


@pytest.mark.parametrize("file", GRAPHS, ids=lambda path: path.stem)
def test_a_mindir_file(file):
    net = ms.nn.GraphCell(ms.load(file))
    scores, best = net(ms.Tensor([[1.0, 1], [2, 4]]), ms.Tensor([1, 0]))
    assert (scores.asnumpy().tolist(), best.asnumpy().tolist()) == ([[22.5, 1], [7.5, 0]], [0, 0])
    assert set(net.parameters_dict()) == {"dense.weight", "dense.bias"}


def test_mindrecord(unpacked):
    rows = mr.FileReader("rows.mindrecord1").get_next()
    assert [{**one, "ids": one["ids"].tolist(), "box": one["box"].tolist()} for one in rows] == [*map(row, range(9))]
    pages = mr.MindPage("rows.mindrecord0")
    pages.category_field = "label"
    assert [one["name"] for one in pages.read_at_page_by_name("1", 0, 9)] == ["é1", "é3", "é5", "é7"]


def test_a_serialized_pipeline(unpacked):
    pipeline = ds.deserialize(json_filepath="pipeline.json")
    assert [batch.asnumpy().tolist() for (batch,) in pipeline] == [[[0, 1], [1, 0]]] * 2


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.stem)
def test_each_class_that_a_serialized_pipeline_may_name_is_still_found_there(archive):
    for module, *names in map(str.split, archive.with_name(f"{archive.stem}-parts.txt").read_text().splitlines()):
        found = importlib.import_module(f"msops.dataset.{module}")
        assert [name for name in names if not hasattr(found, name)] == []


if __name__ == "__main__":
    write_graph(sys.argv[1].removesuffix(".zip"))
    Path(sys.argv[1].removesuffix(".zip") + "-parts.txt").write_text("".join(parts()))
    with zipfile.ZipFile(sys.argv[1], "x", zipfile.ZIP_DEFLATED) as archive, tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write()
        for name in sorted(os.listdir()):
            archive.write(name)
        os.chdir(Path(folder).parent)  # Windows cannot remove the working directory
