import subprocess
import sys

import pytest

import msops
from msops.core.namespaces import ABSENT, optional
from msops.ops import methods


@pytest.mark.parametrize(
    "module", [msops, msops.nn, msops.ops, msops.ops.functional, methods], ids=lambda module: module.__name__
)
def test_a_quick_search_never_finds_another_value_than_a_full_one(module):
    for name in dir(module):
        quick, full = (module.__getattr__.find(name, everywhere) for everywhere in (False, True))
        assert (
            quick is ABSENT or quick is full or (isinstance(full, msops.ops.Primitive) and type(quick) is type(full))
        ), name


def test_a_first_layer_imports_little():
    program = "import sys, msops; msops.nn.Dense(1, 1)(msops.Tensor([[1.0]])); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "scipy" not in loaded
    assert sum(name.startswith("msops.ops.primitives.") and name.count(".") > 3 for name in loaded) < 20


def test_a_missing_extra_says_how_to_install_it():
    with pytest.raises(ModuleNotFoundError, match=r'pip install ".\[vision\]"'):
        optional("no_such_library", "vision")
