"""Read MindSpore names, one a line, and say of each how it resolves. The real releases need this to stay Python 3.7."""

import importlib
import sys


def state_of(name):
    path, *parts = name.split(".")
    value = importlib.import_module(path)
    for part in parts:
        path += "." + part
        try:
            value = getattr(value, part) if hasattr(value, part) else importlib.import_module(path)
        except Exception:  # noqa: BLE001 (a device's modules fail in many ways)
            return "lacking"
    return "stand-in" if type(value).__name__ == "StandIn" else "present"


if __name__ == "__main__":
    for name in sys.stdin.read().split():
        print("@", name, state_of(name))
