import json

import numpy as np
import pytest

import msops.dataset as ds
from tests.dataset.rows import column


def chain(steps):
    rows = ds.NumpySlicesDataset([1, 2])
    for _ in range(steps):
        rows = rows.skip(0)
    return rows


def test_a_pipeline_is_saved_up_to_the_stated_depth_and_refused_by_name_past_it(tmp_path):
    ds.serialize(chain(100), path := tmp_path / "steps.json")
    with pytest.raises(RuntimeError, match="steps.json.*deep"):
        ds.serialize(chain(200), path)
    assert sorted(column(ds.deserialize(json_filepath=path))) == [1, 2]


@pytest.mark.parametrize(
    "content",
    [
        "[" * 100_000,
        "[]",
        json.dumps({"module": "absent", "op_type": "A"}),
        json.dumps({"module": "steps.selection", "op_type": "SkipDataset"}),
        json.dumps({"module": "steps.selection", "op_type": "SkipDataset", "arguments": [[], {"dict": []}]}),
    ],
    ids=range(5),
)
def test_a_damaged_file_is_named(tmp_path, content):
    (tmp_path / "steps.json").write_text(content)
    with pytest.raises((RuntimeError, TypeError), match="steps.json"):
        ds.deserialize(json_filepath=tmp_path / "steps.json")


@pytest.mark.parametrize("array", [np.array([b"\xff", b"ab"]), np.zeros((2, 0, 3), np.int8)], ids=["bytes", "empty"])
def test_arrays_come_back_as_they_were(array):
    tree = json.loads(json.dumps(ds.serialize(ds.NumpySlicesDataset(array))))
    np.testing.assert_array_equal(ds.deserialize(tree).arguments[0][0], array, strict=True)
