"""Real ranks, on this machine's loopback. They take a while, so they run only if MSOPS_TEST_MPIRUN names a launcher."""

import importlib.util
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

MPIRUN = os.environ.get("MSOPS_TEST_MPIRUN")
RANKS = Path(__file__).with_name("ranks.py")
CHECKS = re.findall(r"^def (check_\w+)", RANKS.read_text(encoding="utf-8"), re.M)
LOOPBACK = "lo" if sys.platform == "linux" else "lo0"
SETTINGS = {
    **dict.fromkeys(["HYDRA_IFACE", "FI_TCP_IFACE", "FI_SOCKETS_IFACE", "PRTE_MCA_if_include"], LOOPBACK),
    **dict.fromkeys(["OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM"], "1"),
    "UCX_TLS": "self,sm",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "MPIEXEC_TIMEOUT": "150",
    "PYTHONPATH": str(Path(__file__).parents[2]),
}

pytestmark = pytest.mark.skipif(not (MPIRUN and importlib.util.find_spec("mpi4py")), reason="needs MSOPS_TEST_MPIRUN")


def launch(size, *arguments):
    command = [MPIRUN, "-n", str(size), sys.executable, "-m", "msops", "run", *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | SETTINGS, input="", capture_output=True, text=True, timeout=180)
    assert "TIMED OUT" not in done.stdout + done.stderr
    return done


@pytest.fixture(scope="module", params=[2, 4])
def outcomes(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranks")
    done = launch(request.param, RANKS, folder)
    assert done.returncode == 0, done.stdout + done.stderr
    return [json.loads((folder / f"{rank}.json").read_text()) for rank in range(request.param)]


@pytest.mark.parametrize("check", CHECKS)
def test_on_every_rank(outcomes, check):
    for of_a_rank in outcomes:
        assert of_a_rank[check] == "passed", of_a_rank[check]


@pytest.mark.parametrize(
    "before, after, complaint",
    [
        ("1 / 0", "pass", "ZeroDivisionError"),
        ("pass", "1 / 0", "ZeroDivisionError"),
        ("pass", "raise SystemExit", "rank 1 has ended, but rank 0 waits for it to take the sum"),
    ],
    ids=["raises before init", "raises", "leaves early"],
)
def test_a_rank_that_drops_out_ends_the_job(before, after, complaint):
    program = f"""
from mindspore import Tensor, communication, ops
if communication.get_rank(): {before}
communication.init()
if communication.get_rank(): {after}
ops.AllReduce()(Tensor([1.0]))
"""
    done = launch(2, "-c", program)
    assert done.returncode != 0
    assert "Traceback" in done.stderr and complaint in done.stderr
