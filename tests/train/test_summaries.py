import io
import struct

import numpy as np
import pytest
from PIL import Image

import msops as ms
from msops import dataset as ds
from msops import nn, ops
from msops.formats import protobuf, tfrecord
from tests.helpers import randn, tensor


def fields(data, number):
    found = (value for field, value in protobuf.fields(data) if field == number)
    return [data[value] if isinstance(value, slice) else value for value in found]


def read(folder):
    """Each value's message, by step and tag."""
    (path,) = folder.glob("*tfevents*")
    events = [event for _, event in tfrecord.records(str(path))]
    assert fields(events[0], 3) == [b"brain.Event:2"]
    values = [(fields(event, 2)[0], value) for event in events[1:] for value in fields(fields(event, 5)[0], 1)]
    return {(step, fields(value, 1)[0].decode()): value for step, value in values}


def test_each_kind_of_value(tmp_path):
    with ms.SummaryRecord(tmp_path, export_options={"tensor_format": "npy"}) as record:
        ops.ScalarSummary()("loss", tensor(0.25))
        record.add_value("image", "pair", tensor([[[[0, 1]]], [[[1, 0]]]]))
        record.add_value("histogram", "spread", tensor([1, 2, 4, np.nan]))
        record.add_value("tensor", "a/b", tensor([1, 2]))
        assert record.record(7)
    assert not record.record(8)
    values = read(tmp_path)
    assert fields(values[7, "loss"], 2) == [struct.pack("<f", 0.25)]
    picture = Image.open(io.BytesIO(fields(fields(values[7, "pair"], 4)[0], 4)[0]))
    assert np.asarray(picture.convert("L")).tolist() == [[0, 255, 255, 0]]
    (spread,) = fields(values[7, "spread"], 5)
    assert [struct.unpack("<d", fields(spread, number)[0])[0] for number in range(1, 6)] == [1, 4, 3, 7, 21]
    assert np.load(next(tmp_path.glob("export_*/tensor/*_7.npy"))).tolist() == [1, 2]


def test_the_collector_keeps_its_frequency(tmp_path):
    net = nn.SequentialCell(nn.Flatten(), nn.Dense(4, 1, has_bias=False))
    data = ds.NumpySlicesDataset((randn(4, 1, 2, 2), randn(4, 1))).batch(1)
    collector = ms.SummaryCollector(tmp_path, 3, custom_lineage_data={"who": "me"})
    ms.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params())).train(1, data, collector)
    values, tags = read(tmp_path), ("loss/auto", "input_data/auto", "1.weight/auto")
    assert b'"who": "me"' in values.pop((4, "train_lineage"))
    assert values.keys() == {(step, tag) for step in (1, 3) for tag in tags}


def test_refusals(tmp_path):
    with ms.SummaryRecord(tmp_path, max_file_size=50, raise_exception=True) as record:
        with pytest.raises(ValueError, match="one number"):
            record.add_value("scalar", "x", tensor([1, 2]))
        record.add_value("scalar", "x", tensor(1))
        with pytest.raises(RuntimeError, match="max_file_size"):
            record.record(1)
    for choices in {"collect_everything": True}, {"histogram_regular": "*"}:
        with pytest.raises(ValueError, match="histogram_regular"):
            ms.SummaryCollector(tmp_path, collect_specified_data=choices)


def test_nothing_under_one_tag_or_in_one_second_collapses(tmp_path):
    with ms.SummaryRecord(tmp_path, export_options={"tensor_format": "npy"}) as record:
        ops.ScalarSummary()("w", tensor(1))
        ops.HistogramSummary()("w", tensor([1, 2]))
        for value in 3, 4:  # 1.10.0 recorded both
            record.add_value("tensor", "t", tensor([value]))
        record.record(1)
    assert {tag for _, tag in read(tmp_path)} == {"t", "w", "w[:histogram]"}
    assert sorted(np.load(path).item() for path in tmp_path.rglob("*.npy")) == [3, 4]
    for _ in range(2):
        ms.SummaryRecord(tmp_path).close()
    assert len(list(tmp_path.glob("*tfevents*"))) == 3
