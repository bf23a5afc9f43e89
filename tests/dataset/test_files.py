"""Folders, lists and text as people have them. What is said of MindSpore was recorded from 1.10.0."""

import gzip
import json
import os
import struct
import zlib

import cv2
import numpy as np
import pytest

import msops.dataset as ds
from msops.core.settings import target
from msops.core.tensor import dtype as mstype
from msops.dataset import files
from msops.dataset.vision.decoding import decode
from tests.dataset.rows import RED_PNG, column, table


def in_order(kind, *args, **options):
    return table(kind(*args, shuffle=False, **options))


def test_clutter_is_no_class_and_no_image(write, warned):
    clutter = dict.fromkeys(["__MACOSX/a/._1.png", "a/Thumbs.db", "a/.ipynb_checkpoints/1.png", "b/1.xml"], "x")
    root = write({"a/1.png": RED_PNG, "a/.2.png": RED_PNG, "b/1.dcm": "scan", **clutter})
    assert [label for _, label in in_order(ds.ImageFolderDataset, root)] == [0, 0, 1]
    assert ["__MACOSX" in warned[0], "Thumbs.db" in warned[1]] == [True, True]


def test_a_hidden_folder_that_mindspore_counted_as_a_class_is_named(write, warned):
    root = write({"a/1.png": RED_PNG, "b/1.png": RED_PNG})
    (root / ".thumbnails").mkdir()
    assert [label for _, label in in_order(ds.ImageFolderDataset, root)] == [0, 1]
    assert ".thumbnails" in warned[0]


def test_folders_of_notes_are_data(write):
    assert in_order(ds.ImageFolderDataset, write({"a/1.txt": "1", "b/2.dat": "2"})) == [[[49], 0], [[50], 1]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "2.png is in a folder inside"),
        ({"extensions": [".png"]}, "2.png is in a folder inside"),
        ({"class_indexing": {"A": 0}}, "spells otherwise"),
        ({"class_indexing": {"aa": 0, "b": 1}}, r"names \['aa'\].*leaves out its folders \['a'\]"),
    ],
)
def test_images_that_would_be_lost_are_refused(write, options, cause):
    root = write(dict.fromkeys(["a/1.png", "a/more/still/2.png", "b/3.png"], RED_PNG))
    with pytest.raises(RuntimeError, match=cause):
        table(ds.ImageFolderDataset(root, **options))


def entry(*names, source="1.png", **more):
    return json.dumps({"source": source, "usage": "train", "annotation": [{"name": name} for name in names], **more})


def test_manifest(write, monkeypatch, warned):
    listing = [entry("x", "y"), " ", entry("a", source="notes.txt"), entry(), entry("y")]
    monkeypatch.chdir(write({"1.png": RED_PNG, "notes.txt": "", "m": "\r\n".join(listing), "bad": entry(usage="")}))
    assert [labels for _, labels in in_order(ds.ManifestDataset, "m")] == [[0, 1], 1]
    assert len(warned) == 2
    assert ds.ManifestDataset("m", sampler=ds.PKSampler(3)).get_dataset_size() == 6
    with pytest.raises(RuntimeError, match="bad, line 1.*'usage'"):
        table(ds.ManifestDataset("bad"))


@pytest.mark.parametrize(
    ("head", "warnings"), [("2\nA B\n", 1), ("2\n\n", 1), ("2\n0 1\n", 1), ("2\n", 2), ("9\nA\n", 2)]
)
def test_celeba_keeps_every_face_in_its_own_part(write, warned, head, warnings):
    lists = {"list_attr_celeba.txt": head + "1.png 1 -1\n2.png -1 1\n", "list_eval_partition.txt": "2.jpg 2\n1.jpg 0"}
    assert in_order(ds.CelebADataset, write({"1.png": "", **lists}), usage="train") == [[[], [1, 0]]]
    assert len(warned) == warnings


def test_celeba_with_one_attribute_or_a_missing_one(write):
    assert in_order(ds.CelebADataset, write({"1.png": "", "list_attr_celeba.txt": "1\nA\n1.png 1"})) == [[[], 1]]
    with pytest.raises(RuntimeError, match="line 4: it has 1 attributes, but 2"):
        table(ds.CelebADataset(write({"list_attr_celeba.txt": "2\nA B\n1.png 1 1\n2.png 1"})))


def test_every_pair_of_mnist_files_is_read_once(write):
    for label, name in [(1, "train-{}-idx{}-ubyte"), (1, "train-{}.idx{}-ubyte"), (2, "extra-{}-idx{}-ubyte.bin")]:
        images, labels = struct.pack(">4I", 2051, 1, 28, 28) + bytes(784), struct.pack(">2IB", 2049, 1, label)
        root = write({name.format("images", 3): images, name.format("labels", 1): labels})
    write({"train-images-idx3-ubyte.gz": gzip.compress(images)})
    assert column(ds.MnistDataset(root, shuffle=False), 1) == [2, 1]
    write({"train-labels-idx1-ubyte": labels + b"\3"})
    with pytest.raises(RuntimeError, match="needs 1 bytes of data, but it has 2"):
        table(ds.MnistDataset(root, "train"))


@pytest.mark.parametrize(("label", "first", "value"), [(0, 1, 0), (1, 2, 0), (1, 1, 2)])
def test_usps_neither_wraps_nor_shifts(write, label, first, value):
    root = write({"usps": f"{label} " + " ".join(f"{first + n}:{value}" for n in range(256))})
    with pytest.raises(RuntimeError, match="usps, line 1"):
        table(ds.USPSDataset(root, "train"))


@pytest.mark.parametrize("text", ["n,s\n1,a\r2,b", "n,s,\r\n1,a,\r\n,,\r\n2,b,\r\n", '\n"n","s"\n1.0,a\n  \n2,b\n\n'])
def test_csv_as_spreadsheets_save_it(write, text):
    data = ds.CSVDataset(write({"t": text}) / "t", column_defaults=[0], shuffle=False)
    assert (data.get_col_names(), table(data), data.get_dataset_size()) == (["n", "s"], [[1, "a"], [2, "b"]], 2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("n\n1e39", "too large for float32"),
        ("n\n1_0", "not a number"),
        ("n;s\n1;a", "'field_delim'"),
        ("Title,\n1,a", "more values than the first line"),
        ("n,n\n1,2", "two columns"),
        ("n\n", "no rows"),
        ("n\n1".encode("utf-16"), "UTF-16"),
    ],
)
def test_csv_that_is_refused(write, text, cause):
    with pytest.raises(RuntimeError, match=cause) as caught:
        table(ds.CSVDataset(write({"t.csv": text}) / "t.csv", column_defaults=[0.0]))
    assert "t.csv" in str(caught.value)


def test_a_row_of_empty_texts_is_a_row(write):
    assert in_order(ds.CSVDataset, write({"t": "a,b\n,\n"}) / "t") == [["", ""]]


def test_releases_that_gave_bytes_read_any_encoding(write):
    target.choose_release("1.5")
    assert in_order(ds.TextFileDataset, write({"t": "猫\na".encode("gbk")}) / "t") == [["猫".encode("gbk")], [b"a"]]


def test_clue_numbers(write):
    root = write({name: f'{{"id": {name}, "abst": "", "keyword": []}}' for name in ("3000000000", "null")})
    data = ds.CLUEDataset(root / "3000000000", "CSL", "test")
    assert (column(data, 1), data.output_types()[1]) == ([3000000000], np.uint32)
    with pytest.raises(RuntimeError, match="null, line 1: 'id' must be"):
        table(ds.CLUEDataset(root / "null", "CSL", "test"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a\n\r\nb\n", ["a", "\r", "b"]),
        ("\ufeffa\r\n\r\r\nb", ["a", "\r", "b"]),
        ("a\r\nb\n", ["a", "b"]),
        ("a\rb\r", ["a", "b"]),
        ("a\n\n", ["a", ""]),
        ("a\n\n\n", ["a"]),
    ],
)
def test_line_ends_in_a_vocabulary(write, text, words):
    vocab = ds.text.Vocab.from_file(write({"v": text}) / "v")
    assert vocab.vocab() == {word: number for number, word in enumerate(words)}
    assert (vocab.ids_to_tokens(0), vocab.tokens_to_ids(np.array([b"a"]))) == ("a", 0)


def test_no_id_shifts_or_wraps(write):
    with pytest.raises(RuntimeError, match="v.txt, line 1: a CR"):
        ds.text.Vocab.from_file(write({"v.txt": "a\rb\nc\n"}) / "v.txt")
    with pytest.raises(RuntimeError, match="300 does not fit"):
        ds.text.Lookup(ds.text.Vocab.from_dict({"a": 300}), data_type=mstype.int8)("a")


def test_a_jpeg_that_is_cut_short(warned):
    picture = np.random.default_rng(0).integers(256, size=(64, 64, 3), dtype=np.uint8)
    content = cv2.imencode(".jpg", picture)[1].ravel()
    whole, cut = decode(content), decode(content[: len(content) // 2])
    assert cut.shape == whole.shape
    np.testing.assert_array_equal(cut[:8], whole[:8])
    np.testing.assert_array_equal(decode(np.resize(content, 2**13).view(np.float64)), whole)
    with pytest.raises(RuntimeError, match="cut short"):
        decode(content[:300])


def test_an_image_that_claims_too_many_pixels_is_named(write):
    header = b"IHDR" + struct.pack(">2I", 40000, 40000) + RED_PNG[24:29]
    content = RED_PNG[:12] + header + struct.pack(">I", zlib.crc32(header)) + RED_PNG[33:]
    with pytest.raises(RuntimeError, match="vast.png: it is past the limit"):
        table(ds.ImageFolderDataset(write({"a/vast.png": content}), decode=True))


def test_changing_folder_changes_nothing(write, monkeypatch):
    monkeypatch.chdir(write({"a/1.png": RED_PNG, "m": entry("x", source="a/1.png"), "b/m": "another"}))
    sources = ds.ImageFolderDataset(".", extensions=[".png"]), ds.ManifestDataset("m"), ds.TextFileDataset("m")
    os.chdir("b")
    assert [len(column(source)[0]) for source in sources] == [
        len(RED_PNG),
        len(RED_PNG),
        len(entry("x", source="a/1.png")),
    ]


def test_limits(write, monkeypatch):
    monkeypatch.setattr(files, "MOST_LINE_CHARACTERS", 8)
    root = write({"lines": "short\nfar too long", "packed.gz": gzip.compress(bytes(2**21)), "deep": "[" * 10**6})
    with pytest.raises(RuntimeError, match="lines, line 2: .*limit of 8"):
        table(ds.TextFileDataset(root / "lines"))
    with pytest.raises(RuntimeError, match="packed.gz: .*limit of 1 MiB"):
        files.whole(root / "packed.gz", 2**20)
    with pytest.raises(RuntimeError, match="deep: it is nested too deeply"):
        ds.Schema(root / "deep")
    with pytest.raises(RuntimeError, match="deep: it is nested too deeply"):
        table(ds.CocoDataset(root, root / "deep"))


def test_files_come_in_the_same_order_on_every_system(tmp_path):
    names = ["B", "a1", "a10"]
    for name in names:
        (tmp_path / name).mkdir()
        (tmp_path / name / "x.txt").write_text(name)
    text = ds.TextFileDataset(str(tmp_path / "*" / "x.txt"), shuffle=False, num_parallel_workers=1)
    assert [str(line) for (line,) in text.create_tuple_iterator(output_numpy=True)] == names
