"""The flags of `msops run`, and the notebook extension."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CELLS = """
from IPython.core.interactiveshell import InteractiveShell

shell = InteractiveShell.instance()
for cell in [
    "%load_ext msops",
    "import os; os.environ['MSOPS_RELEASE'] = '1.7'",
    "import mindspore as ms\\nfrom mindspore import nn",
    "%time x = ms.Tensor(1.0)\\nclass Net(nn.Cell):\\n    def construct(self, x):\\n        return x * (7 / 2)",
    "print(ms.__version__, 'graph', Net()(x))",
    "ms.set_context(mode=ms.PYNATIVE_MODE); print('pynative', Net()(x))",
    "import msops; shown = msops.explain(Net(), x)",
]:
    shell.run_cell(cell, store_history=True).raise_error()
formats, _ = shell.display_formatter.format(shell.user_ns["shown"])
print(sorted(formats), "return x * (7 / 2)" in formats["text/html"])
"""


@pytest.fixture
def python(tmp_path):
    def launch(code, *launcher):
        (tmp_path / "job.py").write_text(code)
        variables = {**os.environ, "PYTHONPATH": str(ROOT), "IPYTHONDIR": str(tmp_path)}
        command = [sys.executable, *launcher, "job.py"]
        return subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)

    return launch


def test_detect_nan_stops_the_program(python, tmp_path):
    code = "from mindspore import Tensor, ops\nops.log(Tensor(-1.0))\nprint('went on')"
    done = python(code, "-m", "msops", "run", "--detect-nan")
    assert (done.returncode, done.stdout) == (1, "")
    assert f'Log made a NaN in the forward pass\n  File "{tmp_path / "job.py"}", line 2' in done.stderr


def test_the_profile_is_printed_once(python):
    code = """
import subprocess, sys
from mindspore import Profiler, Tensor, ops, profiler
assert profiler.Profiler is Profiler
ops.sin(Tensor(1.0))
subprocess.run([sys.executable, "-c", "import mindspore"], check=True)
"""
    done = python(code, "-m", "msops", "run", "--profile")
    assert (done.returncode, done.stdout) == (0, "")
    assert done.stderr.startswith("1 operator calls took")
    assert done.stderr.splitlines()[-1].startswith("Sin ")


def test_the_extension_in_a_real_ipython(python):
    done = python(CELLS)
    assert done.stdout.splitlines()[-3:] == [
        "1.7.0 graph 3.0",
        "pynative 3.5",
        "['image/svg+xml', 'text/html', 'text/plain'] True",
    ], done.stderr
