import io
import json
import struct
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from msops.cli import main
from msops.formats import ckpt, protobuf, weights


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(line):
    return main(["ckpt", *line.split()])


def test_convert_replaces_a_file_only_if_forced(capsys):
    ckpt.write("a.ckpt", {"w": np.ones(1)})
    Path("b.npz").write_text("precious")
    assert (command("convert a.ckpt b.npz"), Path("b.npz").read_text()) == (2, "precious")
    assert "b.npz exists" in capsys.readouterr().err
    assert [command("convert --force a.ckpt b.npz"), command("diff a.ckpt b.npz")] == [0, 0]


def test_metadata_is_no_entry_and_is_kept_or_reported(capsys):
    notes = {"format": "pt", "w": "in metres"}
    safetensors.numpy.save_file({"w": np.float32([1, 2])}, "a.safetensors", notes)
    assert [command(f"convert a.safetensors b.{suffix}") for suffix in ("safetensors", "ckpt")] == [0, 0]
    assert weights.metadata(Path("b.safetensors")) == notes
    assert {name: value.tolist() for name, value in ckpt.read("b.ckpt").items()} == {"w": [1, 2]}
    assert "left out: format, w" in capsys.readouterr().out


def with_header(header, data=b""):
    return struct.pack("<Q", len(header)) + header.encode() + data


def test_tensors_are_found_wherever_the_header_puts_them():
    places = {"late": ("F32", [1], [4, 8]), "none": ("I8", [0], [4, 4]), "brain": ("BF16", [2], [0, 4])}
    header = {name: dict(zip(["dtype", "shape", "data_offsets"], place)) for name, place in places.items()}
    Path("a.safetensors").write_bytes(with_header(json.dumps(header), b"\xc0\x3f\x40\xc0" + struct.pack("<f", 7)))
    found = {name: value.tolist() for name, value in weights.read(Path("a.safetensors")).items()}
    assert found == {"brain": [1.5, -3], "none": [], "late": [7]}


def npz(*members, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(content := io.BytesIO(), "w", compression) as archive:
        for name, shape, data in members:
            header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}".encode()
            archive.writestr(name, b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header + data)
    return content.getvalue()


def record(name, dims=b"\x08\x01"):
    tensor = dims + protobuf.bytes_field(2, b"Int8") + protobuf.bytes_field(3, b"1")
    return protobuf.bytes_field(1, protobuf.bytes_field(1, name) + protobuf.bytes_field(2, tensor))


REFUSED = {
    "twice.ckpt": (record(b"a") + record(b"b") + record(b"a"), "two entries named a"),
    "many.ckpt": (record(b"a") * 11, "limit of 10 entries"),
    "name.ckpt": (record(b"a" * 4097), "limit of 4,096 bytes"),
    "axes.ckpt": (record(b"a", b"\x08\x01" * 33), "limit of 32 axes"),
    "packed.ckpt": (record(b"a", protobuf.bytes_field(1, b"\x01" * 10**6)), "limit of 32 axes"),
    "twice.npz": (npz(("a", (0,), b""), ("a.npy", (0,), b"")), "two named a"),
    "huge.npz": (npz(("a.npy", (10**30,), b"")), "claims the shape"),
    "deep.npz": (npz(("a.npy", "(" * 4000 + ")" * 4000, b"")), "not an archive"),
    "bomb.npz": (npz(("a.npy", (2**18,), bytes(2**20)), compression=zipfile.ZIP_BZIP2), "times its size"),
    "deep.safetensors": (with_header('{"a":' + "[" * 100_000), "not a whole"),
    "huge.safetensors": (
        with_header('{"a":{"dtype":"I8","shape":[9999999999],"data_offsets":[0,9999999999]}}'),
        "not a",
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_claims_too_much_is_refused_by_name(name, monkeypatch):
    monkeypatch.setattr(ckpt, "MOST_ENTRIES", 10)
    Path(name).write_bytes(REFUSED[name][0])
    with pytest.raises(ckpt.CheckpointError, match=f"{name} is .*{REFUSED[name][1]}"):
        weights.read(Path(name))


@pytest.mark.parametrize(
    ("file", "name"), [("a.npz", "w\0a"), ("a.safetensors", "__metadata__"), ("a.ckpt", "w" * 4097)], ids=range(3)
)
def test_a_name_that_would_not_come_back_is_refused(file, name):
    with pytest.raises((TypeError, ValueError), match="name"):
        weights.write(Path(file), {name: np.ones(1)})
    assert not Path(file).exists()


@pytest.mark.parametrize("suffix", ["ckpt", "npz", "safetensors"])
def test_diff_holds_little_more_than_its_files(suffix, capsys):
    values = np.arange(2**20) + 2**60
    for name, array in ("a", values), ("b", values + 1):
        weights.write(Path(f"{name}.{suffix}"), {"w": array})
    tracemalloc.start()
    command(f"diff a.{suffix} b.{suffix}")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "1,048,576 of 1,048,576 values differ, by up to 1\n" in capsys.readouterr().out
    assert peak < 2.5 * values.nbytes
