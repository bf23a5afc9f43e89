import json
import pickle
import sqlite3
import struct
import zipfile
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pytest

import msops.dataset as ds
from msops.dataset import mindrecord as mr
from tests.dataset.rows import column, epochs, numbers, table

# The archive holds these rows in two shards, as MindSpore 1.5.2 wrote them.
ARCHIVE = Path(__file__).parents[1] / "formats" / "mindrecord" / "written-by-1.5.2.zip"
SCHEMA = {
    **{name: {"type": kind} for name, kind in dict(name="string", label="int32", f="float32", data="bytes").items()},  # noqa: C408
    "v": {"type": "int64", "shape": [-1]},
    "u": {"type": "int32", "shape": [2, 1]},
    "w": {"type": "float32", "shape": [1]},
}
ARRAYS = {"v": np.array([1, -300, 70000, 2**40, 5]), "u": np.array([[1], [-2]]), "w": np.array([2.0])}
ROWS = [{"name": f"é{n}", "label": n, "f": 0.1, "data": b"x" * 12000, **ARRAYS} for n in range(7)]


def written(path, rows, schema=SCHEMA, shards=1):
    writer = mr.FileWriter(path, shards)
    writer.set_header_size(2**14)
    writer.set_page_size(2**15)
    writer.add_schema(schema)
    writer.write_raw_data(rows)
    writer.commit()
    return f"{path}0" if shards > 1 else path


def read(path):
    return list(mr.FileReader(path).get_next())


@pytest.fixture
def real(tmp_path):
    with zipfile.ZipFile(ARCHIVE) as archive:
        archive.extractall(tmp_path / "real")
    return tmp_path / "real" / "a.mr0"


def test_it_reads_what_mindspore_wrote(real):
    np.testing.assert_equal(read(real), ROWS)
    assert len(read([real])) == 4
    assert ds.MindDataset(real, ["data", "f", "u"]).output_types() == [np.uint8, np.float32, np.int32]


def test_it_writes_the_blob_page_that_mindspore_wrote(real, tmp_path):
    ours = written(tmp_path / "a.mr", ROWS, shards=2)
    first_page = slice(2**14, 2**14 + 2**15)
    assert Path(ours).read_bytes()[first_page] == real.read_bytes()[first_page]
    np.testing.assert_equal(read(ours), ROWS)


def test_appending(real):
    writer = mr.FileWriter.open_for_append(real)
    writer.write_raw_data(ROWS[:3], parallel_writer=True)
    writer.commit()
    assert [row["label"] for row in read(real)] == [0, 1, 2, 3, 0, 1, 4, 5, 6, 2]


def test_rows_that_fill_several_raw_pages(tmp_path):
    rows = [{"text": str(n) * 9000} for n in range(9)]
    assert read(written(tmp_path / "a", rows, {"text": {"type": "string"}})) == rows


@pytest.mark.parametrize(
    ("sampling", "expected"),
    [
        ({"num_shards": 2, "shard_id": 1, "shuffle": False}, [4, 5, 6, 0]),
        (
            {"num_shards": 2, "shard_id": 1, "shuffle": False, "padded_sample": {"label": -1}, "num_padded": 1},
            [4, 5, 6, -1],
        ),
        ({"sampler": ds.SequentialSampler(6, 2)}, [6, 0]),
        ({"sampler": ds.SubsetSampler([-1, 8])}, [6, 1]),
        ({"sampler": ds.PKSampler(2, class_column="name", num_samples=3)}, [0, 0, 1]),
    ],
)
def test_sampling(real, sampling, expected):
    assert column(ds.MindDataset(real, ["label"], **sampling)) == expected


def test_orders_under_a_seed_are_those_recorded_from_1_5(real):
    ds.config.set_seed(7)
    assert epochs(ds.MindDataset(real, ["label"])) == [[5, 6, 1, 2, 0, 3, 4], [2, 5, 6, 0, 3, 4, 1]]
    assert epochs(ds.MindDataset(real, ["label"], num_shards=2, shard_id=1)) == [[5, 1, 2, 3], [2, 0, 4, 6]]
    assert column(ds.MindDataset(real, ["label"], shuffle=False).split([4, 3])[0]) == [2, 5, 1, 4]


def test_shuffling_by_file(real):
    assert sorted(column(ds.MindDataset(real, ["label"], shuffle=ds.Shuffle.INFILE))[:4]) == [0, 1, 2, 3]
    assert column(ds.MindDataset(real, ["label"], shuffle=ds.Shuffle.FILES)) in ([*range(7)], [4, 5, 6, 0, 1, 2, 3])


def test_shuffling_by_file_refuses_what_it_would_ignore(real):
    rows = ds.MindDataset(real, ["label"], shuffle=ds.Shuffle.INFILE)
    with pytest.raises(RuntimeError, match="cannot be combined"):
        rows.use_sampler(ds.DistributedSampler(2, 0))
    with pytest.raises(RuntimeError, match="cannot be combined"):
        rows.map(np.abs).split([4, 3])


def test_pages(real):
    pages = mr.MindPage(real)
    pages.category_field = "label"
    assert json.loads(pages.read_category_info())["categories"][2] == {"count": 1, "id": 2, "name": "2"}
    assert [row["name"] for row in pages.read_at_page_by_id(2, 0, 5)] == ["é2"]
    with pytest.raises(mr.MRMFetchDataError):
        pages.read_at_page_by_name("2", 1, 5)


def test_nothing_is_lost_or_half_read(real, tmp_path):
    with pytest.raises(mr.MRMOpenError, match="exists already"):
        written(real, ROWS)
    with pytest.raises(mr.MRMWriteDatasetError, match="row 1 .* field 'label'"):
        written(tmp_path / "a", [ROWS[0], {**ROWS[1], "label": "one"}])
    real.write_bytes(real.read_bytes()[:-10])
    with pytest.raises(RuntimeError, match=r"a.mr0: row 3, at byte 82028"):
        read(real)


@pytest.mark.parametrize("content", [None, b"", b"not a database", "another's"])
def test_a_lost_index_is_done_without_and_an_empty_append_mends_it(real, content):
    def lines():
        with closing(sqlite3.connect(index)) as database:
            return database.execute("SELECT * FROM INDEXES ORDER BY ROW_ID").fetchall()

    index = Path(f"{real}.db")
    by_mindspore = lines()
    index.unlink()
    if content is not None:
        index.write_bytes(content if isinstance(content, bytes) else real.with_name("a.mr1.db").read_bytes())
    np.testing.assert_equal(read(real), ROWS)
    mr.FileWriter.open_for_append(real).commit()
    assert lines() == by_mindspore


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ({"type": "int32"}, 2**31),
        ({"type": "int64"}, np.uint64(2**63)),
        ({"type": "int32"}, 0.5),
        ({"type": "float32"}, 1e39),
        ({"type": "int32", "shape": [-1]}, np.array([2**33 + 1])),
        ({"type": "int64", "shape": [-1]}, np.array([np.nan])),
        ({"type": "int64", "shape": [-1]}, np.array([2.0**63])),
        ({"type": "int32", "shape": [-1]}, np.array([0.5])),
        ({"type": "float32", "shape": [-1]}, np.array([np.inf, 1e39])),
    ],
)
def test_a_value_that_its_field_would_change_is_refused(tmp_path, field, value):
    with pytest.raises(mr.MRMWriteDatasetError, match="field 'x'"):
        written(tmp_path / "a", [{"x": value}], {"x": field})


def test_values_that_fit_are_stored_as_their_fields_type(tmp_path):
    schema = {"n": {"type": "int32"}, "N": {"type": "float32"}, "box": SCHEMA["v"], "data": SCHEMA["data"]}
    (row,) = read(written(tmp_path / "a", [{"n": True, "N": 2, "box": np.array([1.5]), "data": b""}], schema))
    assert (repr(row["n"]), repr(row["N"]), row["box"].tolist()) == ("1", "2.0", [1])  # 1.10.0 cut the fraction too


@pytest.mark.parametrize("names", [["a/b", "a-b"], ["图像", "标签"]])
def test_save_merges_no_columns(tmp_path, names):
    with pytest.raises(RuntimeError, match=names[0]):
        ds.GeneratorDataset([(np.array(1), np.array(2))], names).save(tmp_path / "a")


def test_an_open_file_may_grow_but_not_be_replaced(tmp_path):
    rows = mr.FileReader(written(tmp_path / "a", ROWS[:3])).get_next()
    assert next(rows)["label"] == 0
    appender = mr.FileWriter.open_for_append(tmp_path / "a")
    appender.write_raw_data(ROWS[3:])
    appender.commit()
    assert next(rows)["label"] == 1
    written(tmp_path / "b", ROWS[:1]).replace(tmp_path / "a")
    with pytest.raises(RuntimeError, match="replaced"):
        next(rows)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "[" * 100_000,
        lambda text: text.replace('"page_size":32768', f'"page_size":{2**40}'),
        lambda text: text.replace('"end_row_id":1', f'"end_row_id":{2**40}'),
        lambda text: text.replace('["a"]', json.dumps(["a"] * 1001)),
    ],
)
def test_a_header_past_the_limits_is_refused_by_name(tmp_path, change):
    whole = written(tmp_path / "a", ROWS[:1]).read_bytes()
    header = change(whole[8 : 8 + struct.unpack("<Q", whole[:8])[0]].decode()).encode()
    (tmp_path / "a").write_bytes(struct.pack("<Q", len(header)) + header + whole[8 + len(header) :])
    with pytest.raises(mr.MRMOpenError, match="a is not a MindRecord file"):
        read(tmp_path / "a")


@pytest.mark.parametrize("ending", ["", ".db"])
def test_damage_never_gives_an_error_without_the_files_name(tmp_path, ending):
    path = Path(f"{written(tmp_path / 'fuzzed', [{**row, 'data': b'x'} for row in ROWS[:2]])}{ending}")
    whole, random = np.frombuffer(path.read_bytes(), np.uint8), np.random.default_rng(0)
    messages = []
    for _ in range(150):
        damaged = whole.copy()
        damaged[random.choice(np.flatnonzero(whole), 2)] = random.integers(256, size=2)
        path.write_bytes(damaged.tobytes())
        try:
            list(ds.MindDataset(tmp_path / "fuzzed").one_pass())
        except RuntimeError as error:
            messages.append(str(error))
    assert ending or len(messages) > 25  # the pages stand in for an index that cannot be read
    assert all("fuzzed" in message for message in messages)


def test_save(tmp_path):
    rows = numbers(3).map(lambda x: (x, np.uint8([x]), np.ones(x + 1, np.float16), str(x)), "x", ["a", "b", "c/d", "e"])
    rows.save(tmp_path / "saved")
    assert table(ds.MindDataset(tmp_path / "saved", shuffle=False))[2] == [2, [2], [1, 1, 1], "2"]


def test_converters(tmp_path):
    (tmp_path / "a.csv").write_text("n,x,ok,word\n1,2.5,True,hi\n")
    mr.CsvToMR(tmp_path / "a.csv", tmp_path / "csv").transform()
    assert read(tmp_path / "csv") == [{"n": 1, "x": 2.5, "ok": 1, "word": "hi"}]

    (tmp_path / "cats").mkdir()
    (tmp_path / "cats" / "1.JPEG").write_bytes(b"cat")
    (tmp_path / "map").write_text("cats 4\n")
    mr.ImageNetToMR(tmp_path / "map", tmp_path, tmp_path / "net").transform()
    assert [(row["label"], row["image"]) for row in read(tmp_path / "net")] == [(4, b"cat")]
    (tmp_path / "cats" / "2.png").write_bytes(b"kitten")
    with pytest.raises(ValueError, match="2.png would be left out"):
        mr.ImageNetToMR(tmp_path / "map", tmp_path, tmp_path / "refused").transform()

    for name in "train", "t10k":
        (tmp_path / f"{name}-images-idx3-ubyte").write_bytes(struct.pack(">4I", 2051, 1, 28, 28) + bytes(784))
        (tmp_path / f"{name}-labels-idx1-ubyte").write_bytes(struct.pack(">2IB", 2049, 1, 3))
    mr.MnistToMR(tmp_path, tmp_path / "mnist").transform()
    assert read(tmp_path / "mnist_test.mindrecord")[0]["label"] == 3

    red = {b"data": np.uint8([[255] * 1024 + [0] * 2048]), b"labels": [6]}
    for name in "data_batch_1", "test_batch":
        (tmp_path / name).write_bytes(pickle.dumps(red, 3))
    mr.Cifar10ToMR(tmp_path, tmp_path / "cifar").transform(["label"])
    blue_green_red = cv2.imdecode(np.frombuffer(read(tmp_path / "cifar_test")[0]["data"], np.uint8), 1)[0, 0]
    assert blue_green_red.argmax() == 2
    (tmp_path / "test_batch").write_bytes(pickle.dumps({**red, b"labels": []}, 3))
    with pytest.raises(ValueError, match="test_batch .* label"):
        mr.Cifar10ToMR(tmp_path, tmp_path / "refused").transform()
    assert not (tmp_path / "refused").exists()
    (tmp_path / "data_batch_1").write_bytes(pickle.dumps(print))
    with pytest.raises(ValueError, match="refers to builtins.print"):
        mr.Cifar10ToMR(tmp_path, tmp_path / "refused").transform()


def test_graph_data(tmp_path):
    def item(attribute, first, kind, second=0, third=0):
        ids = {"first_id": first, "second_id": second, "third_id": third, "type": kind, "attribute": attribute}
        features = {"node_feature_index": [1], "edge_feature_index": [-1], "node_feature_1": [first, first]}
        return {**ids, **{name: np.array(values) for name, values in features.items()}}

    rows = [item("n", 1, 0), item("n", 2, 0), item("n", 3, 0), item("e", 7, 5, 1, 2), item("e", 8, 5, 2, 3)]
    schema = {name: {"type": "int32", "shape": [-1]} if "feature" in name else {"type": "int32"} for name in rows[0]}
    graph = ds.GraphData(written(tmp_path / "graph", rows, {**schema, "attribute": {"type": "string"}}))
    assert graph.get_all_neighbors(graph.get_all_nodes(0), 0).tolist() == [[1, 2], [2, 3], [3, -1]]
    assert np.array_equal(graph.get_all_neighbors([1, 2], 0, ds.OutputFormat.CSR), [[0, 1], [2, 3]])
    assert graph.get_nodes_from_edges(graph.get_all_edges(5)).tolist() == [[1, 2], [2, 3]]
    assert graph.get_edges_from_nodes([(2, 3), (3, 2)]).tolist() == [8, -1]
    assert graph.get_sampled_neighbors([1], [2, 1], [0, 0]).tolist() == [[1, 2, 2, 3, 3]]
    assert graph.get_neg_sampled_neighbors([1], 2, 0).tolist() == [[1, 3, 3]]
    assert graph.get_node_feature([3, -1], [1])[0].tolist() == [[3, 3], [0, 0]]
    assert graph.random_walk([1], [0, 0, 0]).tolist() == [[1, 2, 3, -1]]
    assert graph.graph_info()["edge_num"] == {5: 2}
    with pytest.raises(RuntimeError, match="torn: an edge is at node 1"):
        ds.GraphData(written(tmp_path / "torn", rows[1:], {**schema, "attribute": {"type": "string"}}))


def test_block_reader_in_the_seventh_place_is_no_sampler(real):
    assert column(ds.MindDataset(real, ["label"], 1, None, None, None, True)) == list(range(7))
    assert ds.MindDataset(real, ["label"], 1, None, None, None, False).get_dataset_size() == 7
    with pytest.raises(TypeError, match="sampler"):
        numbers(sampler=False)


def test_a_renamed_shard_is_not_mistaken_for_the_files_with_its_old_name(tmp_path):
    written(tmp_path / "a", ROWS[:2], shards=2)
    for name in "0", "0.db", "1", "1.db":
        (tmp_path / f"a{name}").rename(tmp_path / f"b{name}")
    written(tmp_path / "a", ROWS[2:], shards=2)
    with pytest.raises(RuntimeError, match="renamed"):
        read(tmp_path / "b0")
    assert [row["label"] for row in read([tmp_path / "b0", tmp_path / "b1"])] == [0, 1]


def test_shards_named_by_windows_paths_in_a_folder_with_an_awkward_name(tmp_path):
    (folder := tmp_path / "50% é #1").mkdir()
    first = Path(written(folder / "abcdef", ROWS, shards=2))
    first.write_bytes(first.read_bytes().replace(b'"abcdef1"', rb'"C:\\ef1"'.ljust(9)))
    for suffix in "", ".db":
        (folder / f"abcdef1{suffix}").rename(folder / f"ef1{suffix}")
    assert len(read(first)) == 7


def test_a_failed_save_does_not_block_the_next(tmp_path):
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        numbers().map(lambda x: 1 / (3 - int(x))).save(tmp_path / "a")
    assert not list(tmp_path.iterdir())


def test_csv_cells_are_typed_as_pandas_types_them(tmp_path):
    (tmp_path / "a.csv").write_bytes(b"id,size\n1_2,NA\n3_4,2\n")
    mr.CsvToMR(tmp_path / "a.csv", tmp_path / "a").run()
    np.testing.assert_equal(read(tmp_path / "a"), [{"id": "1_2", "size": np.nan}, {"id": "3_4", "size": 2.0}])
    (tmp_path / "b.csv").write_text(f"id\n1\n{2**64 + 1}\n")
    mr.CsvToMR(tmp_path / "b.csv", tmp_path / "b").run()
    assert read(tmp_path / "b") == [{"id": "1"}, {"id": str(2**64 + 1)}]


@pytest.mark.parametrize("rows_before", [0, 1])
def test_a_relative_path_keeps_its_file_when_the_folder_changes(tmp_path, monkeypatch, rows_before):
    for name, start in ("first", 0), ("second", 1000):
        (tmp_path / name).mkdir()
        written(tmp_path / name / "a", [{"n": start + n} for n in range(150)], {"n": {"type": "int32"}})
    monkeypatch.chdir(tmp_path / "first")
    data = ds.MindDataset("a", shuffle=False)
    rows = iter(data) if rows_before else data
    seen = [next(rows) for _ in range(rows_before)]
    monkeypatch.chdir(tmp_path / "second")
    assert [int(n) for (n,) in (*seen, *rows)] == list(range(150))


def test_a_folder_in_place_of_a_file_is_called_a_folder(tmp_path):
    with pytest.raises(ValueError, match="is a folder"):
        ds.MindDataset(tmp_path)
