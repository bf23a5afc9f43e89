"""Real ranks that are started one by one, as by an Ascend launcher. They talk through shared memory."""

import importlib.util
import os
import shutil
import subprocess
import sys

import pytest

from msops.communication import adoption

try:
    IS_READY = bool(adoption._find_launcher() and importlib.util.find_spec("mpi4py") and shutil.which("bash"))
except ModuleNotFoundError:
    IS_READY = False
pytestmark = pytest.mark.skipif(not IS_READY, reason="needs MPICH, mpi4py and bash")

LOOP = """
export RANK_SIZE=$1
for rank in $2; do
    mkdir $rank; echo '{"server_list": [{"server_id": "192.0.2.1"}]}' > $rank/table.json
    (cd $rank; RANK_TABLE_FILE=table.json RANK_ID=$rank python -c "$3" > log 2>&1; echo "status $?" >> log) &
done
wait
"""
PROGRAM = """
import os, signal, numpy as np
from msops.communication import groups, init
signal.alarm(150)
rank = groups.place().rank
{before}
init()
{after}
print("sum", groups.find("hccl_world_group").all_reduce(np.float32([10**rank]), "sum"), "PMI_FD" in os.environ)
"""


def logs(folder, size, ranks, before="", after="", **variables):
    program = PROGRAM.format(before=before, after=after)
    command = [sys.executable, "-m", "msops", "run", "--", "bash", "-c", LOOP, "loop", str(size), ranks, program]
    subprocess.run(command, cwd=folder, env=os.environ | variables, check=True, timeout=200)
    return [(folder / rank / "log").read_text() for rank in ranks.split()]


def test_the_ranks_find_each_other(tmp_path):
    assert logs(tmp_path, 3, "2 0 1") == ["sum [111.] False\nstatus 0\n"] * 3


def test_a_rank_that_is_killed_ends_the_other(tmp_path):
    _, survivor = logs(tmp_path, 2, "0 1", after="rank or os.kill(os.getpid(), signal.SIGKILL)")
    assert "rank 0 has died, which ends rank 1\nstatus 1" in survivor


@pytest.mark.parametrize(("ranks", "event"), [("0", "never started"), ("0 1", "ended before it called init()")])
def test_a_rank_that_never_comes_ends_the_other(tmp_path, ranks, event):
    wait_for_1 = "os.system('until grep -qs status ../1/log; do sleep 0.05; done')" * ("1" in ranks)
    before = f"if rank: raise SystemExit\n{wait_for_1}"
    waiting, *_ = logs(tmp_path, 2, ranks, before, HCCL_CONNECT_TIMEOUT="0.2")
    assert f"rank 1 of 2 {event}" in waiting and "status 1" in waiting
