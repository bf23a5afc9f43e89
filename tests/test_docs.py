"""Each page's Python blocks run, in order, as one program under `msops run`."""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
RUN_ELSEWHERE = {"docs/testing.md"}  # by tests/testing/test_manual.py


def program_of(page):
    found = re.findall(r"^( *)```(?:python|py)\n(.*?)^\1```", page.read_text(encoding="utf-8"), re.S | re.M)
    return "\n".join(textwrap.dedent(block) for _, block in found)


PROGRAMS = {
    page.relative_to(ROOT).as_posix(): program_of(page) for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
}


@pytest.mark.parametrize("page", sorted(page for page in PROGRAMS.keys() - RUN_ELSEWHERE if PROGRAMS[page]))
def test_the_code_of_a_page_runs(page, tmp_path):
    (tmp_path / "page.py").write_text(PROGRAMS[page], encoding="utf-8")
    variables = {**os.environ, "PYTHONPATH": str(ROOT), "PYTHONUTF8": "1"}
    command = [sys.executable, "-m", "msops", "run", "page.py"]
    done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
