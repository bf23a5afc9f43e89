"""Runs one of the workloads in a process of its own."""

import json
import subprocess
import tempfile
import time
from pathlib import Path

WORKLOADS = Path(__file__).with_name("workloads.py")
PATIENCE = 600  # seconds


def measure(subject, workload, mode="graph", seconds=3, **sizes):
    """Seconds a step, seconds to the first result, peak MB and checksums; or None if it does not run."""
    command = [*subject.command, WORKLOADS, workload, mode, str(seconds), *(f"{k}={v}" for k, v in sizes.items())]
    with tempfile.TemporaryDirectory() as scratch:  # real releases leave files behind
        start = time.time()
        try:
            done = subprocess.run(
                command, cwd=scratch, env=subject.environment, capture_output=True, text=True, timeout=PATIENCE
            )
        except subprocess.TimeoutExpired:
            return None
    reports = [line for line in done.stdout.splitlines() if line.startswith("{")]
    if not reports:
        return None
    figures = json.loads(reports[-1])
    return {**figures, "first result": figures["first_result_at"] - start}
