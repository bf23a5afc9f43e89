"""Compares the project's NumPy arithmetic under `msops run` with NumPy 1's, on every pair of some operands.

python3.7 tests/conformance/promotion.py record old.json      # with NumPy 1
msops run tests/conformance/promotion.py compare old.json
"""

import collections
import itertools
import json
import operator
import sys
import warnings

import numpy as np

NUMBERS = "True 0 1 2 -1 -3 100 200 300 -300 70000 -70000 2**31 2**40 2**63 0.1 0.5 2.0 1.0 -1.0 0.0 7e4 1e300 1e999"
VALUES = {"bool_": [1], "uint8": [2, 200], "int8": [2, -100], "uint16": [2, 200], "int16": [2, -100]}
VALUES.update(int32=[2, -100, 70000], uint32=[2, 200], int64=[2, -100, 70000], uint64=[2, 200])
VALUES.update(float16=[0.1, 2], float32=[0.1, 2, 70000], float64=[0.1, 2, 70000])
OPERATORS = "add sub mul truediv floordiv mod pow lshift rshift and_ or_ xor lt le eq ne gt ge"
OPERATORS += " iadd isub imul itruediv ifloordiv imod ipow iand"
FUNCTIONS = "add subtract multiply divide maximum minimum power equal less mod floor_divide"


def operands():
    yield from NUMBERS.split()
    for dtype, values in VALUES.items():
        yield from (f"np.{dtype}({value})" for value in values)
        yield from (f"np.array({values[0]}, np.{dtype})", f"np.array([{values[0]}, 100], np.{dtype})")


def outcomes():
    functions = {name: getattr(operator, name) for name in OPERATORS.split()}
    functions.update({f"np.{name}": getattr(np, name) for name in FUNCTIONS.split()})
    functions.update({"np.where": lambda a, b: np.where(True, a, b), "np.clip": lambda a, b: np.clip(a, -1, b)})
    codes = {text: compile(text, "operand", "eval") for text in operands()}
    for name, a, b in itertools.product(functions, codes, codes):
        if "np." in a + b:
            try:
                result = np.asarray(functions[name](eval(codes[a]), eval(codes[b])))
                outcome = [result.dtype.name, [f"{x:.6g}" if type(x) is float else x for x in result.ravel().tolist()]]
            except (TypeError, ValueError, OverflowError):
                outcome = "an error"
            yield f"{name}({a}, {b})", outcome


def main(action, path):
    warnings.simplefilter("ignore")
    ours = dict(outcomes())
    with open(path, "w" if action == "record" else "r") as file:
        if action == "record":
            return json.dump(ours, file)
        theirs = json.load(file)
    differing = collections.defaultdict(list)
    for call in ours:
        if ours[call] != theirs[call]:
            differing[call.partition("(")[0]].append(call)
    for call, *others in differing.values():
        print(f"{call} gives {ours[call]} for {theirs[call]}, and {len(others)} more of that function differ")
    print(f"{sum(map(len, differing.values()))} of {len(ours)} calls differ")


if __name__ == "__main__":
    main(*sys.argv[1:])
