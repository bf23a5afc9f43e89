import subprocess
import sys

import pytest

import msops
from msops.core.namespaces import optional


def test_a_first_layer_imports_little():
    program = "import sys, msops; msops.nn.Dense(1, 1)(msops.Tensor([[1.0]])); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "scipy" not in loaded and "difflib" not in loaded
    assert sum(name.startswith("msops.ops.primitives.") and name.count(".") > 3 for name in loaded) < 20


def test_a_primitive_is_one_object_under_all_its_names():
    assert msops.ops.TensorAdd is msops.ops.operations.Add and msops.ops.add is msops.ops.functional.add
    assert type(msops.ops.add) is msops.ops.Add and not hasattr(msops.ops.operations, "add")


def test_a_star_import_brings_no_subpackage():
    assert "Tensor" in msops.__all__ and "numpy" in dir(msops) and "numpy" not in msops.__all__


def test_a_missing_extra_says_how_to_install_it():
    with pytest.raises(ModuleNotFoundError, match=r'pip install ".\[vision\]"'):
        optional("no_such_library", "vision")
