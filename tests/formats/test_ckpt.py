import os
import pickle
import random
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from msops.cli import main
from msops.core.tensor.dtype import FROM_NUMPY
from msops.formats import ckpt, weights

REAL = sorted(Path(__file__).with_name("checkpoints").glob("*.ckpt"))  # each written by the release that names it
WRITTEN = {
    "conv.weight": np.arange(6, dtype=np.float32).reshape(1, 2, 3) / 4,
    "half": np.float16([0.5, -2]),
    "step": np.array(7, np.int32),
    "rate": np.array(0.25, np.float32),
    "flags": np.array([True, False]),
    "ids": np.int64([[1], [-2]]),
    "wide": np.float64([0.1]),
}


def assert_same(found, expected):
    for name, value in expected.items():
        np.testing.assert_array_equal(found[name], value, strict=True)


@pytest.mark.parametrize("path", REAL, ids=lambda path: path.stem)
def test_files_of_real_releases_load(path):
    assert_same(ckpt.read(path), WRITTEN)


def test_strings_bfloat16_and_the_crc_of_2_10(tmp_path):
    newest = REAL[0].with_name("2.10.0.ckpt")
    assert_same(ckpt.read(newest), {"note": "héllo", "brain": np.float32([1.5, -3])})
    (tmp_path / "flipped.ckpt").write_bytes(newest.read_bytes().replace(b"half", b"calf"))
    with pytest.raises(ckpt.CheckpointError, match="CRC"):
        ckpt.read(tmp_path / "flipped.ckpt")


def test_our_bytes_are_those_of_1_10(tmp_path):
    ckpt.write(tmp_path / "ours.ckpt", {**WRITTEN, "epoch": np.array(3, np.int64), "note": "héllo"})
    assert (tmp_path / "ours.ckpt").read_bytes() == REAL[0].with_name("1.10.0.ckpt").read_bytes()


@pytest.mark.parametrize("suffix", [".ckpt", ".npz", ".safetensors"])
@pytest.mark.parametrize("dtype", FROM_NUMPY, ids=str)
@given(data=st.data())
def test_round_trip(tmp_path, suffix, dtype, data):
    array = data.draw(arrays.arrays(dtype, arrays.array_shapes(min_dims=0, min_side=0, max_side=3))).T
    values = {
        data.draw(st.sampled_from(["file", "a/b.c", "é 1"])): array,
        "text": data.draw(st.sampled_from(["", "ü"])),
    }
    if (suffix, dtype) == (".safetensors", np.complex128):
        with pytest.raises(TypeError, match="complex128"):
            weights.write(tmp_path / f"w{suffix}", values)
    else:
        weights.write(tmp_path / f"w{suffix}", values)
        assert_same(weights.read(tmp_path / f"w{suffix}"), values)


def test_slices_join_without_a_second_copy_and_a_missing_one_shows(tmp_path, monkeypatch):
    monkeypatch.setattr(ckpt, "SLICE_BYTES", 2**20)
    path, table = tmp_path / "big.ckpt", np.arange(2**20, dtype=np.float32)
    ckpt.write(path, {"table": table})
    tracemalloc.start()
    loaded = ckpt.read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_same(loaded, {"table": table})
    assert peak < 1.05 * path.stat().st_size
    os.truncate(path, path.stat().st_size // 4 * 3)
    with pytest.raises(ckpt.CheckpointError, match="truncated.*table needs"):
        ckpt.read(path)


@pytest.mark.parametrize(
    "content, words",
    [
        (b"", "empty"),
        (pickle.dumps({}), "pickle"),
        (b"PK\x03\x04...", "PyTorch"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (b"\xd8\x5e\x3a\x7f" + bytes(40), "encrypted"),
        (b"\x0a\xff\xff\xff\xff\xff\xff\x7f", "truncated"),
        (b"hello", "not a MindSpore checkpoint"),
    ],
)
def test_foreign_files_are_named(tmp_path, content, words):
    (tmp_path / "w.ckpt").write_bytes(content)
    with pytest.raises(ckpt.CheckpointError, match=f"w.ckpt is .*{words}"):
        ckpt.read(tmp_path / "w.ckpt")


def test_mutated_files_load_or_give_our_own_error(tmp_path):
    """MSOPS_FUZZ=100000 runs that many."""
    generator, seeds, refused = random.Random(0), [path.read_bytes() for path in REAL], 0
    count = int(os.environ.get("MSOPS_FUZZ", 1500))
    for _ in range(count):
        data = bytearray(generator.choice(seeds))
        for _ in range(generator.randint(1, 4)):
            start = generator.randrange(len(data))
            patch = generator.choice([generator.randbytes(1), generator.randbytes(3), b"\xff" * 8 + b"\x01", b"\0"])
            data[start : start + generator.randint(0, 3)] = patch
        (tmp_path / "w.ckpt").write_bytes(data)
        try:
            assert sum(np.size(value) for value in ckpt.read(tmp_path / "w.ckpt").values()) <= len(data)
        except ckpt.CheckpointError:
            refused += 1
    assert count / 2 < refused < count


def test_a_failed_save_leaves_the_earlier_file(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError("No space left on device")

    ckpt.write(tmp_path / "w.ckpt", WRITTEN)
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        ckpt.write(tmp_path / "w.ckpt", {"other": np.zeros(1)})
    assert os.listdir(tmp_path) == ["w.ckpt"]
    assert_same(ckpt.read(tmp_path / "w.ckpt"), WRITTEN)


def test_the_command_shows_converts_and_compares(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ckpt.write("a.ckpt", {"w": np.float32([1, np.nan, 3]), "n": np.array(2)})
    ckpt.write("b.ckpt", {"w": np.float32([1, np.nan, 5])})
    commands = ["show a.ckpt", "convert a.ckpt a.npz", "diff a.ckpt a.npz", "diff a.ckpt b.ckpt", "show a.txt"]
    assert [main(["ckpt", *command.split()]) for command in commands] == [0, 0, 0, 1, 2]
    assert capsys.readouterr().out.splitlines() == [
        "w  (3,)  float32  1 NaN",
        "n  ()    int64    2",
        "2 tensors, 4 values, 20 bytes; 1 not finite",
        "wrote 2 entries to a.npz",
        "all 2 entries are identical",
        "w  1 of 3 values differ, by up to 2",
        "n  only in a.ckpt",
        "2 of 2 entries differ",
    ]


def test_a_file_that_windows_holds_open_loses_neither_version(tmp_path, monkeypatch):
    def in_use(*_):
        raise PermissionError(13, "Access is denied")

    ckpt.write(tmp_path / "w.ckpt", {"old": np.zeros(1)})
    monkeypatch.setattr(os, "replace", in_use)
    with pytest.raises(PermissionError, match="kept in") as raised:
        ckpt.write(tmp_path / "w.ckpt", WRITTEN)
    assert_same(ckpt.read(str(raised.value).partition("kept in ")[2]), WRITTEN)
    assert list(ckpt.read(tmp_path / "w.ckpt")) == ["old"]
