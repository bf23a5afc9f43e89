"""Runs each program that is named, and writes what it reported beside it. Python 3.7, for the real releases."""

import json
import sys
from pathlib import Path


def numbers(value):
    if isinstance(value, (tuple, list)):
        return [number for part in value for number in numbers(part)]
    return value.asnumpy().ravel().tolist()


def run(path, suffix):
    reports, results = [], path.with_suffix(suffix)
    results.write_text(json.dumps({"reports": [], "error": "the process died"}))

    def report(result, net):
        weights = sorted(net.parameters_and_names())
        reports.append({"result": numbers(result), **{name: numbers(weight) for name, weight in weights}})

    error = None
    module = sys.modules[path.stem] = type(sys)(path.stem)  # the compiler finds a class's globals by this name
    module.report, module.__file__ = report, str(path)
    try:
        exec(compile(path.read_text(), str(path), "exec"), vars(module))
    except Exception as failure:  # noqa: BLE001
        error = f"{type(failure).__name__}: {failure}"[:200]
    results.write_text(json.dumps({"reports": reports, "error": error}))


if __name__ == "__main__":
    for name in sys.argv[2:]:
        run(Path(name), sys.argv[1])
