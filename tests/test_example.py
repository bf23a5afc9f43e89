import subprocess
import sys
from pathlib import Path


def test_the_readmes_example_learns_and_reloads_its_weights(tmp_path):
    command = [sys.executable, "-m", "msops", "run", Path(__file__).parents[1] / "docs/examples/shapes.py", "w.ckpt"]
    trained, reloaded = (subprocess.check_output(command, cwd=tmp_path, text=True).splitlines() for _ in range(2))
    assert float(trained[-1].removeprefix("accuracy: ").removesuffix("%")) > 85
    assert reloaded == trained[-1:]
