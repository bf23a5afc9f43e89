import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import msops
from msops import ops
from msops.core import registry
from msops.core.checks import Positive
from msops.testing import Call, check_op, register
from tests.helpers import assert_close, tensor
from tests.testing import faults

ROOT = Path(__file__).parents[2]
FAULTY_PRIMITIVES = {
    faults.WrongSign: r"d out / d x is -0\.\d+, but differences give 0\.",
    faults.ForgottenAttribute: "d out / d x is",
    faults.ForgottenChainRule: "incoming gradient other than 1",
    faults.SlightlyOff: "d out / d x is",
    faults.WrongSecondDerivative: "at order 2, d grad_x / d x is 0,",
    faults.ModifiedInput: "the input 'x' was changed",
    faults.ModifiedIncomingGradient: "changed the incoming gradient",
    faults.RoundsToFloat32: "differences give",
    faults.AssumesRowMajor: "column-major",
    faults.KeepsState: "on a second call",
    faults.FailsWhenEmpty: r"(?s)zero-size.*np.zeros\(\(0,\)",
    faults.FailsOnScalars: "IndexError",
    faults.UnlikeItsComposition: "`kernel` differs from `compose`",
    faults.SwappedGradients: "d out.* / d x",
    faults.ForgottenUnbroadcast: "d factor",
    faults.NanAtTheKink: "is nan",
    faults.TooSteepAtTheKink: "is 1.5, but differences give 0",
}
FAULTY_FUNCTIONS = {
    faults.wrong_axis: ("Softmax", "output at"),
    faults.wrong_dtype: ("Softmax", r"is float32\[1\] from Softmax, but float64\[1\] from wrong_dtype"),
    faults.in_place: ("ReLU", "the input 'x' was changed"),
    faults.padding_off_by_one: ("Pad", "output at"),
    faults.ignores_keep_dims: ("ReduceSum", "keep_dims=True"),
    faults.last_of_a_tie: ("Argmax", "output"),
    faults.forgets_to_write: ("AssignAdd", r"written\[0\]"),
}


@pytest.mark.parametrize("cls", FAULTY_PRIMITIVES, ids=lambda cls: cls.name)
def test_a_fault_in_a_primitive_is_caught(cls):
    with pytest.raises(AssertionError, match=FAULTY_PRIMITIVES[cls]) as failure:
        check_op(cls)
    with pytest.raises((AssertionError, ValueError, IndexError)):
        exec(program_in(failure), {})


@pytest.mark.parametrize("function", FAULTY_FUNCTIONS, ids=lambda function: function.__name__)
def test_a_fault_in_a_function_is_caught(function):
    name, message = FAULTY_FUNCTIONS[function]
    with pytest.raises(AssertionError, match=message) as failure:
        check_op(name, function)
    with pytest.raises(AssertionError):
        exec(program_in(failure), {})


def program_in(failure):
    return str(failure.value).partition("This program shows it:")[2]


@pytest.mark.parametrize("cls", [faults.Ramp, faults.Scale, faults.Norm, "Softmax"])
def test_a_sound_primitive_passes(cls):
    assert check_op(cls, examples=40).calls


def test_a_sound_function_passes():
    assert check_op("Softmax", faults.softmax, examples=200).calls
    assert check_op(faults.Norm, np.abs, examples=20).calls


def test_nan_is_tried_unless_left_out():
    check_op("ReLU", faults.drops_nan, dtypes=[msops.float32], non_finite=False, examples=100)
    with pytest.raises(AssertionError, match="nan from ReLU") as failure:
        check_op("ReLU", faults.drops_nan, dtypes=[msops.float32])
    with pytest.raises(AssertionError, match="nan from ReLU"):
        exec(program_in(failure), {})


def test_order_and_tolerance_are_honoured():
    check_op(faults.WrongSecondDerivative, order=1, examples=10)
    check_op("Neg", lambda x: np.float32(-1.01) * x, dtypes=["float32"], tolerance=0.02, examples=10)
    with pytest.raises(AssertionError, match="tolerance=0.001"):
        check_op("Neg", lambda x: np.float32(-1.01) * x, dtypes=["float32"], tolerance=0.001)


def test_the_case_is_shrunk():
    with pytest.raises(AssertionError, match=r"Call\(np.array\([-.\d]+, np.float32\), beta=1.0625\)"):
        check_op(faults.ForgottenAttribute)


def test_what_cannot_be_imported_is_copied_into_the_program(tmp_path):
    slope = 3.0

    class Triple(faults.Norm):
        def kernel(self, x):
            return slope * x

    with pytest.raises(AssertionError) as failure:
        check_op(Triple, lambda x: np.multiply(x, slope))
    script = tmp_path / "shown.py"
    script.write_text(f"import sys; sys.path.insert(0, {str(ROOT)!r})\n{program_in(failure)}")
    errors = subprocess.run([sys.executable, script], capture_output=True, text=True).stderr
    assert errors.splitlines()[-1] == "AssertionError: d out / d x is 1, but differences give 3"


def test_misuse_is_explained():
    class Bare(ops.Primitive):
        pass

    with pytest.raises(ValueError, match="Did you mean Softmax"):
        check_op("Sofmax")
    with pytest.raises(TypeError, match="Bare needs a classmethod `sample"):
        check_op(Bare)
    with pytest.raises(TypeError, match="subclass of Primitive"):
        check_op(int)
    with pytest.raises(ValueError, match="'examples'"):
        check_op("Add", examples=0)


def test_a_registered_primitive_has_its_names_and_checks_its_attributes(own_registry):
    for factor in 2, 3:  # as a notebook's cell that is run again

        @register(aliases=["OldStretch"], functions=["stretch"])
        class Stretch(ops.Primitive):
            def __init__(self, by: Positive = factor):
                self.by = by

            def kernel(self, x):
                return x * self.by

            def grad(self, dout):
                return dout * self.by

            @classmethod
            def sample(cls, draw):
                return Call(draw.floats(draw.shape()), by=draw.number(1, 2))

        assert ops.Stretch is ops.OldStretch is Stretch
        assert_close(ops.stretch(tensor([1, 2])), [factor, 2 * factor])
    check_op("Stretch", examples=5)
    with pytest.raises(ValueError, match="For 'Stretch', 'by'"):
        Stretch(-1)


def test_a_name_of_msops_cannot_be_taken(own_registry):
    with pytest.raises(ValueError, match="msops has an operator called Add"):
        register(faults.Norm, aliases=["Add"])
    assert faults.Norm not in registry.primitives()
