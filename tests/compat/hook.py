"""The name `mindspore` for one test, without the rest of `msops.install()`, which cannot be undone."""

import contextlib
import importlib
import sys

from msops.compat.facade import Finder


@contextlib.contextmanager
def forgetting_mindspore():
    finders = list(sys.meta_path)
    try:
        yield
    finally:
        sys.meta_path[:] = finders
        for name in [name for name in sys.modules if name.partition(".")[0] == "mindspore"]:
            del sys.modules[name]


@contextlib.contextmanager
def importing_mindspore():
    with forgetting_mindspore():
        sys.meta_path.insert(0, Finder())
        yield importlib.import_module("mindspore")
