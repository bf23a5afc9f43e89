"""The stubs and the reference pages, which `tests/tools/regenerate.py` writes."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_every_generated_file_is_current():
    check = subprocess.run(
        [sys.executable, ROOT / "tests/tools/regenerate.py", "--check"], capture_output=True, text=True
    )
    assert check.returncode == 0, f"{check.stdout}{check.stderr}Run: python tests/tools/regenerate.py"
