import struct
from types import SimpleNamespace

import numpy as np
import pytest

import msops.dataset as ds
from msops.dataset import mindrecord as mr
from msops.formats import tfrecord
from msops.formats.protobuf import bytes_field, varint
from tests.dataset.rows import column, table


def bitwise_crc(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
    return crc ^ 0xFFFFFFFF


def record(number, checksums=True):
    def sealed(data):
        crc = bitwise_crc(data)
        return data + struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32 * checksums)

    lists = {b"ids": (3, varint(number) + varint(-300)), b"score": (2, struct.pack("<f", 0.5)), b"word": (1, b"hi")}
    entries = (
        bytes_field(1, bytes_field(1, name) + bytes_field(2, bytes_field(kind, bytes_field(1, content))))
        for name, (kind, content) in lists.items()
    )
    example = bytes_field(1, b"".join(entries))
    return sealed(struct.pack("<Q", len(example))) + sealed(example)


@pytest.fixture
def files(tmp_path):
    (tmp_path / "a").write_bytes(record(0) + record(1) + record(2))
    (tmp_path / "b").write_bytes(record(3))
    return [tmp_path / "a", tmp_path / "b"]


@pytest.mark.parametrize("length", [0, 1, 3, 4, 511, 512, 513, 1500])
def test_the_checksum_is_crc32c(length):
    data = np.random.default_rng(length).bytes(length)
    assert tfrecord.crc32c(data) == bitwise_crc(data)
    assert tfrecord.crc32c(b"123456789") == 0xE3069283


def test_with_and_without_a_schema(files, tmp_path):
    assert table(ds.TFRecordDataset(files[1])) == [[[3, -300], [0.5], list(b"hi")]]
    schema = ds.Schema()
    schema.add_column("word", "string", [])
    schema.add_column("ids", "int32", [2, 1])
    (tmp_path / "schema.json").write_text(schema.to_json())
    assert table(ds.TFRecordDataset(files[1], tmp_path / "schema.json")) == [["hi", [[3], [-300]]]]
    schema.add_column("score", "float32", [2])
    with pytest.raises(RuntimeError, match="'score' has 1 values"):
        table(ds.TFRecordDataset(files, schema))


def test_shards_are_files_or_equal_runs(files):
    second = {"num_shards": 2, "shard_id": 1, "shuffle": False}
    assert [ids[0] for ids in column(ds.TFRecordDataset(files, **second))] == [3]
    assert [ids[0] for ids in column(ds.TFRecordDataset(files, shard_equal_rows=True, **second))] == [2, 3]


def test_every_flipped_byte_and_every_cut_is_reported_with_its_place(files):
    good = record(0)
    for place in range(1, len(good)):
        for damaged in good[:place], good[:place] + bytes([good[place] ^ 16]) + good[place + 1 :]:
            files[0].write_bytes(good + damaged)
            with pytest.raises(RuntimeError, match=f"a: the TFRecord at byte {len(good)}"):
                list(ds.TFRecordDataset(files[0]).one_pass())


def test_damage_that_no_checksum_guards(tmp_path):
    whole, random, messages = (
        np.frombuffer(record(0) + record(1, checksums=False), np.uint8),
        np.random.default_rng(0),
        [],
    )
    for _ in range(300):
        damaged = whole.copy()
        damaged[random.integers(len(whole) // 2, len(whole), 2)] = random.integers(256, size=2)
        (tmp_path / "fuzzed").write_bytes(damaged.tobytes())
        try:
            list(ds.TFRecordDataset(tmp_path / "fuzzed").one_pass())
        except RuntimeError as error:
            messages.append(str(error))
    assert len(messages) > 100
    assert all("fuzzed: the TFRecord at byte" in message for message in messages)


def test_conversion_to_mindrecord(files, tmp_path):
    kinds = {"ids": ("int64", [2], None), "word": ("string", [], None), "a/b": ("int64", [], 7)}
    features = {key: SimpleNamespace(dtype=a, shape=b, default_value=c) for key, (a, b, c) in kinds.items()}
    mr.TFRecordToMR(files[1], tmp_path / "converted", features).transform()
    assert table(ds.MindDataset(tmp_path / "converted")) == [[7, [3, -300], "hi"]]


def test_counting_notices_a_cut_file(files):
    files[0].write_bytes(files[0].read_bytes()[:-1])
    with pytest.raises(RuntimeError, match=f"byte {2 * len(record(0))}"):
        ds.TFRecordDataset(files).get_dataset_size()


def one_feature(path, kind, values, **described):
    feature = bytes_field(kind, b"".join(bytes_field(1, value) for value in values))
    path.write_bytes(tfrecord.framed(bytes_field(1, bytes_field(1, bytes_field(1, b"x") + bytes_field(2, feature)))))
    schema = ds.Schema()
    schema.from_json({"columns": {"x": described}})
    return column(ds.TFRecordDataset(path, schema))[0]


def test_rank_zero_is_a_scalar_only_for_one_value(tmp_path):
    assert one_feature(tmp_path / "t", 3, [varint(5)], type="int32", rank=0) == 5
    assert one_feature(tmp_path / "t", 1, [b"a", b"b"], type="string", rank=0) == ["a", "b"]
    assert one_feature(tmp_path / "t", 1, [b"\xff\xd8\0"], type="uint8", rank=0) == [255, 216, 0]
    assert one_feature(tmp_path / "t", 3, [varint(-1)], type="uint64", rank=0) == 2**64 - 1


@pytest.mark.parametrize(
    ("kind", "value", "described", "cause"),
    [
        (3, varint(2**33 + 1), {"type": "int32"}, "8589934593, which does not fit"),
        (3, varint(-1), {"type": "uint8"}, "-1, which does not fit"),
        (2, struct.pack("<f", 1e9), {"type": "float16"}, "does not fit"),
        (1, b"ab", {"type": "uint8", "shape": [4]}, "has 2 values"),
        (1, b"abcd", {"type": "uint8", "shape": [-1, 2]}, "string of 4 bytes"),
        (1, b"ab", {"type": "uint8", "shape": [-1, 2**40]}, "past the limit"),
    ],
)
def test_no_value_is_wrapped_cut_or_made_up(tmp_path, kind, value, described, cause):
    with pytest.raises(RuntimeError, match=f"t: the TFRecord at byte 0 .*{cause}"):
        one_feature(tmp_path / "t", kind, [value], **described)
