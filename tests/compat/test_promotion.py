"""A project's own NumPy arithmetic under `msops run`. The values are those of NumPy 1.21."""

import json
import subprocess
import sys

import numpy as np
import pytest

CASES = {
    "sum([np.array(1.5, np.float16)] * 3000)": "float64 4500.0",
    "sum(np.ones(300, np.uint8))": "int64 300",
    "np.uint8(3) - 5": "int64 -2",
    "np.float32(0.1) == 0.1": "bool False",
    "np.float32([0.1]) == np.float64(0.1)": "bool [True]",
    "np.float32([8]) / np.sqrt(4)": "float32 [4.0]",
    "np.sqrt(4) * np.float32([8])": "float32 [16.0]",
    "np.float16([300]) * 300": "float32 [90000.0]",
    "np.uint8([200]) + 300": "uint16 [500]",
    "np.uint8([200]) + np.int64(100)": "uint8 [44]",
    "np.uint8([200]) * -1": "int16 [-200]",
    "np.uint8([200]) // 300": "int16 [0]",
    "np.uint8([200]) * np.float32(2)": "float32 [400.0]",
    "operator.imod(np.uint8([200]), 256)": "uint8 [200]",
    "operator.iadd(np.array(200, np.uint8), 1)": "TypeError",
    "np.array(3, np.float32) ** 2": "float32 9.0",
    "np.float32(3) ** 2": "float64 9.0",
    "np.maximum(np.float32([1]), np.float64(2))": "float32 [2.0]",
    "np.where([False], np.uint8([1]), -1)": "int16 [-1]",
    "np.uint8([1]).clip(min=300)": "uint16 [300]",
    "np.add(np.uint8(200), 100, dtype=np.float32)": "float32 300.0",
    # What has nothing to do with promotion stays as it is.
    "[7] * np.int32(2)": "int64 [7, 7]",
    "(np.float64(2) * np.ma.array([1, 2], mask=[0, 1])).sum()": "float64 2.0",
    "np.mat([[1, 2]]) * np.mat([[3], [4]]) * 2": "int64 [[22]]",
    "(np.float32([1]) * mindspore.Tensor([2.0])).sum()": "float32 2.0",
    "{np.uint8(1): 5}[1], np.float32(1) == None, np.float32(1) == 'one'": "int64 [5, 0, 0]",
    "np.add.reduce([1, 2]), isinstance(np.add, np.ufunc), copy.copy(np.add) == np.add": "int64 [3, 1, 1]",
}
PROGRAM = """
import copy, json, operator, sys, traceback, warnings
import mindspore, numpy as np

def outcome(code, file="train.py"):
    try:
        result = np.asarray(eval(compile(code, file, "eval")))
    except TypeError:
        return "TypeError"
    return f"{result.dtype} {result.tolist()}"

found = {code: outcome(code) for code in sys.argv[1:]}
found["library"] = [outcome(code, "site-packages/a.py") for code in ("np.float16(1) + 1", "np.add(np.int8(1), 1)")]
with warnings.catch_warnings(record=True) as caught:
    outcome("\\n\\n(np.float32([1]) / 0, np.divide(np.float32([0]), 0))")
found["warned at"] = [[warning.filename, warning.lineno] for warning in caught]
try:
    np.ones(2) + np.ones(3)
except ValueError as error:
    found["frames"] = len(traceback.extract_tb(error.__traceback__))
print(json.dumps(found))
"""
on_numpy_2 = pytest.mark.skipif(np.__version__.startswith("1."), reason="NumPy 1 needs no repair")


@pytest.fixture(scope="module")
def found():
    command = [sys.executable, "-m", "msops", "run", "-c", PROGRAM, *CASES]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


@pytest.mark.parametrize("code", CASES)
def test_the_project_gets_numpy_1s_answers(found, code):
    assert found[code] == CASES[code]


@on_numpy_2
def test_a_library_keeps_todays_rules(found):
    assert found["library"] == ["float16 2.0", "int8 2"]


def test_warnings_and_errors_name_the_projects_line(found):
    assert found["warned at"] == [["train.py", 3]] * 2
    assert found["frames"] == 1 or sys.version_info < (3, 11)
