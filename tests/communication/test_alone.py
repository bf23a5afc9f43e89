"""What needs no MPI: the group of one, and what a launcher's variables mean."""

import json
import os
import subprocess
import sys

import pytest

import msops as ms
from msops import communication, nn, ops
from msops.communication import launcher
from msops.compat.inner_ops import Receive, Send
from msops.core.settings import target
from tests.helpers import assert_close, tensor, weight

MPICH = {"PMI_RANK": "5", "PMI_SIZE": "8", "MPI_LOCALRANKID": "1", "MPI_LOCALNRANKS": "4"}
OPEN_MPI = dict(zip([f"OMPI_COMM_WORLD_{name}" for name in ("RANK", "SIZE", "LOCAL_RANK", "LOCAL_SIZE")], "5814"))
SRUN = {"SLURM_PROCID": "5", "SLURM_STEP_NUM_TASKS": "8", "SLURM_LOCALID": "1", "SLURM_STEP_TASKS_PER_NODE": "4(x2)"}


@pytest.fixture(autouse=True)
def released():
    yield
    communication.release()


def run(program, **variables):
    command = [sys.executable, "-m", "msops", "run", "-c", program]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, timeout=120)


def test_one_process_never_imports_mpi():
    program = """
import sys, mindspore as ms
ms.communication.init("nccl")
print(ms.ops.AllReduce()(ms.Tensor(3)), ms.communication.get_local_rank_size(), "mpi4py" in sys.modules)"""
    assert run(program).stdout == "3 1 False\n"


def test_a_launcher_without_mpi4py_names_the_extra():
    program = """
import os, sys, mindspore as ms
print(*map(os.getenv, ["RANK_ID", "RANK_SIZE", "DEVICE_ID", "DEVICE_NUM", "ASCEND_DEVICE_ID"]))
class Absent:
    def find_spec(name, *_):
        if name == "mpi4py":
            raise ModuleNotFoundError(name=name)
sys.meta_path.insert(0, Absent)
ms.communication.init()"""
    done = run(program, RANK_ID="0", **MPICH)
    assert done.stdout == "5 8 1 8 1\n"
    assert 'pip install ".[mpi]"' in done.stderr


@pytest.mark.parametrize("variable", ["RANK_SIZE", "MS_WORKER_NUM", "WORLD_SIZE", "PMIX_RANK"])
def test_several_ranks_without_a_launcher_are_refused(monkeypatch, variable):
    monkeypatch.setenv(variable, "8")
    with pytest.raises(RuntimeError, match=f"{variable} is .* mpirun -n . msops run"):
        communication.init()


@pytest.mark.parametrize(
    "variables, expected",
    [
        (SRUN, (5, 8, 1, 4)),
        (SRUN | {"SLURM_PTY_PORT": "1"}, None),
        ({"SLURM_PROCID": "0", "SLURM_NTASKS": "8"}, None),
        ({"RANK_TABLE_FILE": "none.json", "RANK_ID": "1", "RANK_SIZE": "2"} | SRUN, (1, 2, 1, 2)),
        ({"MINDSPORE_HCCL_CONFIG_PATH": "three.json", "RANK_ID": "1"}, (1, 3, 1, 3)),
        ({"RANK_TABLE_FILE": "three.json", "RANK_ID": "0", "RANK_SIZE": "1"}, None),
        ({"RANK_TABLE_FILE": "three.json", "RANK_ID": "0", "RANK_SIZE": "3"} | MPICH, (5, 8, 1, 4)),
    ],
)
def test_the_place_that_a_launcher_gives(monkeypatch, tmp_path, variables, expected):
    (tmp_path / "three.json").write_text(json.dumps({"server_list": [{"device": [{"device_id": "0"}] * 3}]}))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", variables)
    assert launcher.place() == expected


@pytest.mark.parametrize("variables", [MPICH, OPEN_MPI])
@pytest.mark.parametrize("own, launchers, share", [(16, 16, "4"), (2, 16, "2"), (3, 3, "1")])
def test_each_rank_takes_its_share_of_the_cores(monkeypatch, variables, own, launchers, share):
    monkeypatch.setattr(os, "environ", dict(variables))
    monkeypatch.setattr(os, "getppid", lambda: 1)  # under Wine it may be 0
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(launchers if process else own), raising=False)
    assert launcher.place() == (5, 8, 1, 4)
    assert launcher.rank_variables()["OPENBLAS_NUM_THREADS"] == share
    os.environ["OMP_NUM_THREADS"] = "7"
    assert "OPENBLAS_NUM_THREADS" not in launcher.rank_variables()


@pytest.mark.parametrize(
    "misuse, complaint",
    [
        (lambda: communication.create_group("g", [0, 1]), "distinct ranks below 1"),
        (lambda: communication.create_group("hccl_world_group", [0]), "already"),
        (lambda: communication.destroy_group("hccl_world_group"), "not a group that create_group made"),
        (lambda: communication.get_rank("g"), "no group 'g'"),
        (lambda: communication.get_world_rank_from_group_rank("hccl_world_group", -1), "none is number -1"),
        (lambda: communication.get_group_rank_from_world_rank(1, "hccl_world_group"), "rank 1 is not in"),
        (lambda: Send(0, 1)(tensor([1])), "'dest_rank' is 1"),
        (lambda: ops.AllSwap()(tensor([[1, 2]]), ms.Tensor([1]), ms.Tensor([1])), "all 2 values"),
        (lambda: ops.AllSwap()(tensor([[1, 2]]), ms.Tensor([2]), ms.Tensor([4])), "must be 'recv_size'"),
    ],
)
def test_misuse_is_named(misuse, complaint):
    with pytest.raises(ValueError, match=complaint):
        misuse()


def test_messages_are_matched_by_tag():
    Send(1, 0)(tensor([1]))
    Send(2, 0)(tensor([2]))
    assert_close(Receive(2, 0, [1], ms.float32)(), [2])
    with pytest.raises(ValueError, match="rank 0 sent float32"):
        Receive(1, 0, [1], ms.int32)()
    with pytest.raises(RuntimeError, match="has sent nothing"):
        Receive(1, 0, [1], ms.float32)()


@pytest.mark.parametrize("release, expected", [("1.5", 2), ("1.10", 8)])
def test_the_reducers_default(release, expected):
    target.choose_release(release)
    assert_close(nn.DistributedGradReducer([weight([0])], degree=4)((tensor([8]),))[0], [expected])
