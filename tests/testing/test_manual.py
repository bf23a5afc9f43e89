import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/testing.md").read_text(encoding="utf-8")
SEEDED = """
from hypothesis import HealthCheck, settings
settings.register_profile("page", max_examples=20, derandomize=True, deadline=None, suppress_health_check=HealthCheck)
settings.load_profile("page")
"""


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)


def run(script, code):
    script.write_text(f"import sys; sys.path.insert(0, {str(ROOT)!r})\n{code}", encoding="utf-8")
    return subprocess.run(
        [sys.executable, "-X", "utf8", script], cwd=script.parent, capture_output=True, encoding="utf-8"
    )


def test_the_code_runs_and_prints_what_the_page_shows(tmp_path):
    code = "\n".join(blocks("python"))
    tests = [f"{name}()" for name in re.findall(r"^def (test_\w+)", code, re.MULTILINE)]
    done = run(tmp_path / "page.py", "\n".join([SEEDED, code, *tests]))
    assert done.returncode == 0, done.stderr
    for part in blocks("text")[0].split("...\n"):
        assert part in done.stdout
    reason, _, program = done.stdout.partition("\n\nThis program shows it:")
    assert run(tmp_path / "shown.py", program).stderr.strip().endswith(reason.removeprefix("Swish: "))
