"""Under a seed, weights, operators, samplers and transforms give what real releases gave in record.py."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
RECORDED = {file.stem: json.loads(file.read_text()) for file in sorted(HERE.glob("recorded/*.json"))}


def ours(release):
    command = [sys.executable, "-m", "msops", "run", "--release", release, str(HERE / "record.py")]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def tolerance(call):
    """For an image this is in levels of its mean. One other draw moves that by several."""
    if "Perspective" in call:
        return 0.3  # a pixel that lies exactly on the edge falls to either side
    if "Augment" in call:
        return 0.05  # saturation may be a level off
    return 1e-4 if "Gumbel" in call or "trained" in call else 1e-6


@pytest.mark.parametrize("release", RECORDED)
def test_seeded_draws_are_those_of_the_real_release(release):
    found, real = ours(release), RECORDED[release]
    assert [call for call in real if found[call] != pytest.approx(real[call], rel=1e-5, abs=tolerance(call))] == []
