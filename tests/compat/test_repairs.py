"""Each repair, on a copy of its library, so that this process keeps the real one."""

import importlib
import random
import sys
import types
from unittest.mock import Mock

import numpy as np
import pytest

from msops.compat import old_libraries
from msops.compat.old_libraries import patching, promotion


def copy_of(name, *classes):
    """The module's names, with subclasses for those of its classes that a repair changes."""
    module = importlib.import_module(name)
    copy = types.ModuleType(name)
    vars(copy).update(vars(module), **{kind: type(kind, (getattr(module, kind),), {}) for kind in classes})
    return copy


def repaired(name, *classes):
    copy = copy_of(name, *classes)
    patching.REPAIRS[name](copy)
    return copy


@pytest.fixture
def old_np(monkeypatch):
    monkeypatch.setattr(promotion, "restore", lambda: None)  # it changes NumPy's own classes
    copy = copy_of("numpy", "ndarray")
    copy.lib, copy.zeros = Mock(), lambda shape: np.zeros(shape).view(copy.ndarray)
    copy.sctypeDict = {}
    with np.printoptions():
        patching.REPAIRS["numpy"](copy)
    return copy


def test_numpys_names(old_np):
    assert (old_np.float, old_np.NINF, old_np.product([2, 3]), old_np.asfarray([1], int).dtype) == (
        float,
        -np.inf,
        6,
        "f8",
    )
    assert old_np.fromstring("ab", np.uint8).tolist() == [97, 98] and old_np.fromstring("1", sep=" ").tolist() == [1]
    assert "float" not in vars(np)


def test_numpys_methods(old_np):
    x = old_np.zeros((2, 2))
    x.itemset(1, 5)
    x.itemset((1, 0), 6)
    assert x.tolist() == [[0, 5], [6, 0]] and x.ptp() == 6
    with pytest.raises(ValueError):
        x.itemset(1)


def test_a_cross_product_takes_vectors_in_the_plane(old_np):
    assert old_np.cross([1, 2], [3, 4]) == 1 * 4 - 2 * 3
    assert old_np.cross([[1], [2]], [[0], [0], [5]], axis=0).tolist() == [[10], [-5], [0]]
    assert old_np.cross([1, 0, 0], [0, 1, 0]).tolist() == [0, 0, 1]


def test_ragged_rows_are_objects_unless_a_dtype_is_asked_for(old_np):
    with pytest.warns(old_np.VisibleDeprecationWarning):
        assert old_np.array([[1], [2, 3]]).tolist() == [[1], [2, 3]]
    assert old_np.array([1], copy=False).shape == (1,)
    with pytest.raises(ValueError, match="inhomogeneous"):
        old_np.array([[1], [2, 3]], dtype=np.float32)


def test_scipy():
    assert repaired("scipy").interp(1, [0, 2], [0, 4]) == 2
    assert repaired("scipy.integrate").cumtrapz([1, 3, 5]).tolist() == [2, 6]
    assert repaired("scipy.linalg").pinv2([[2.0]]).tolist() == [[0.5]]
    assert repaired("scipy.sparse.linalg").cg(np.eye(1) * 2, [1.0], tol=1e-9)[0].tolist() == [0.5]


def test_pillow_and_yaml():
    assert repaired("PIL.Image").ANTIALIAS == 1 and repaired("PIL").PILLOW_VERSION
    assert repaired("yaml").load("a: !!python/tuple [1]") == {"a": (1,)}
    font = repaired("PIL.ImageFont", "ImageFont", "FreeTypeFont", "TransposedFont").ImageFont()
    font.getbbox = lambda text: (0, 2, 6 * len(text), 11)
    textsize = repaired("PIL.ImageDraw", "ImageDraw").ImageDraw.textsize
    assert (textsize(None, "abc", font), textsize(None, "abc\nd", font)) == ((18, 11), (18, 26))


def test_the_standard_library():
    assert isinstance([], repaired("collections").Iterable) and repaired("time").clock() > 0
    assert repaired("fractions").gcd(4, -6) == -2 and repaired("json").loads("1", encoding="utf-8") == 1
    assert repaired("inspect").getargspec(lambda a=1: 0).defaults == (1,)
    assert repaired("base64").decodestring(b"YQ==") == b"a"
    assert repaired("threading", "Thread").Thread().isAlive() is False
    element = repaired("xml.etree.ElementTree", "Element", "ElementTree").Element("a")
    assert (element.getchildren(), element.getiterator()) == ([], [element])


def test_random_takes_sets_and_numpy_integers():
    copy = copy_of("random", "Random")
    hidden = copy.Random()
    vars(copy).update({name: getattr(hidden, name) for name in ("seed", "sample", "randint", "randrange")})
    patching.REPAIRS["random"](copy)
    copy.seed(np.int64(3))
    assert copy.sample({1, 2, 3}, 2) == random.Random(3).sample((1, 2, 3), 2)


@pytest.mark.skipif(sys.implementation.name != "cpython", reason="only CPython's classes are opened")
def test_a_class_written_in_c_takes_a_name_and_is_closed_again():
    patching.assign(np.flatiter, "_msops_mark", 1)
    assert np.ones(1).flat._msops_mark == 1
    with pytest.raises(TypeError, match="immutable"):
        np.flatiter._msops_mark = 2


def test_a_library_is_repaired_as_it_is_imported_and_a_removed_one_is_supplied(tmp_path, monkeypatch):
    (tmp_path / "modern.py").write_text("new_name = 1")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    monkeypatch.setattr(
        old_libraries, "REPAIRS", {"modern": lambda module: patching.alias(module, old_name="new_name")}
    )
    monkeypatch.setattr(old_libraries, "REMOVED_MODULES", {"removed": lambda: {"answer": 2}})
    old_libraries.restore()
    assert (importlib.import_module("modern").old_name, importlib.import_module("removed").answer) == (1, 2)
    del sys.modules["modern"], sys.modules["removed"]
