"""Python runs this as it starts, since `msops run` puts this folder on PYTHONPATH. Any Python may: keep it plain."""

import importlib
import importlib.util
import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))


def start() -> None:
    sys.path[:] = [path for path in sys.path if os.path.abspath(path) != HERE]
    # Stand aside for the environment's own sitecustomize, which this one hides.
    ours = sys.modules.pop(__name__)
    if importlib.util.find_spec(__name__):
        importlib.import_module(__name__)
    sys.modules.setdefault(__name__, ours)

    if sys.version_info >= (3, 10):  # noqa: UP036
        package = os.path.dirname(os.path.dirname(HERE))
        spec = importlib.util.spec_from_file_location("msops", os.path.join(package, "__init__.py"))
        assert spec and spec.loader
        if "msops" not in sys.modules:  # this very copy, which need not be installed
            sys.modules["msops"] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(sys.modules["msops"])
        switch = importlib.import_module("msops.compat.switch")
        switch.switch_on()
        switch.start_tools()


if __name__ == "sitecustomize":
    start()
