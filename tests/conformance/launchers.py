"""Train zoo projects on two ranks by their own Ascend launchers, and compare with one process on the joint batch.

    python -m tests.conformance.launchers [srcnn] [deepfm]

MODELS_GIT names a clone of mindspore-ai/models. It needs the extra `mpi` with `mpich`, and bubblewrap, under which the
ranks have no network but a loopback. Only the projects' YAML settings are changed. The data is one joint batch, so
that each step sees the same samples however they are shuffled.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from msops.dataset.mindrecord import FileWriter
from msops.train import load_checkpoint

from .projects.project import Failure, Project
from .sandbox import confined
from .scoreboard import Scoreboard
from .sources import copy_of_later_model
from .subject import Subject

RANKS, STEPS = 2, 8
TOLERANCE = 1e-3  # of the way that the weights went
CHIPS = [{"device_id": str(rank), "device_ip": f"127.0.0.{rank + 2}", "rank_id": str(rank)} for rank in range(RANKS)]
RANK_TABLE = {"version": "1.0", "server_count": "1", "server_list": [{"server_id": "127.0.0.1", "device": CHIPS}]}


class Trial(Project):
    def __init__(self, folder: str, scratch: Path, options: argparse.Namespace) -> None:
        super().__init__(copy_of_later_model("r1.10", folder, scratch), options)
        self.scratch, self.table = scratch, scratch / "rank_table.json"
        self.table.write_text(json.dumps(RANK_TABLE))

    def write_records(self, name: str, **columns: np.ndarray) -> None:
        writer = FileWriter(str(self.scratch / name))
        writer.add_schema({key: {"type": str(x.dtype), "shape": list(x.shape[1:])} for key, x in columns.items()})
        writer.write_raw_data([dict(zip(columns, row)) for row in zip(*columns.values())])
        writer.commit()

    def start(self, *words: object, folder: str = ".") -> None:
        """Run a command, and wait for what it leaves in the background too: that holds the pipe which `cat` reads."""
        waiting = ["bash", "-c", '"$@" 9>&1 | cat', "bash"]
        command = [*confined(self.scratch), *waiting, *self.options.under.command, "--", *map(str, words)]
        streams = {"stdout": subprocess.DEVNULL, "stderr": None if self.options.verbose else subprocess.DEVNULL}
        subprocess.run(command, cwd=self.root / folder, env=self.environment(), timeout=600, **streams)

    def weights(self, pattern: str) -> np.ndarray:
        """All that a checkpoint holds but the optimizer's state, end to end."""
        found = list(self.scratch.rglob(pattern))
        if not found:
            logs = (file for file in self.root.rglob("*.log") if not file.name.startswith("env"))
            raise Failure(f"training left no {pattern}:\n" + "\n".join(file.read_text()[-800:] for file in logs))
        saved = load_checkpoint(os.fspath(found[0]))
        learned = [name for name in sorted(saved) if saved[name].ndim and not name.startswith(("moment", "beta"))]
        return np.concatenate([saved[name].asnumpy().ravel() for name in learned])

    def compare(self, first: str, last: str, *ranks: str) -> None:
        """`first` and `last` are checkpoints of the one process."""
        expected = self.weights(last)
        way = np.linalg.norm(expected - self.weights(first))
        error = max(np.linalg.norm(self.weights(rank) - expected) for rank in ranks)
        print(f"the weights went {way:.3g}, and those of the ranks are {error:.2g} away")
        if not error < TOLERANCE * way:
            raise Failure("the ranks did not reach the weights of one process")


def srcnn(scratch: Path, options: argparse.Namespace) -> None:
    """It sums the ranks' gradients. To Adam that is as good as their mean, if they are far above its epsilon."""
    trial = Trial("official/cv/srcnn", scratch, options)
    sharp = np.random.RandomState(0).normal(0, 100, (8, 1, 16, 16)).astype(np.float32)
    trial.write_records("srcnn.mindrecord00", lr=(sharp + np.roll(sharp, 1, -1)) / 2, hr=sharp)
    trial.configure("config.yaml", batch_size=8 // RANKS, epoch_size=STEPS)
    trial.start(
        "bash", "run_distribute_train_ascend.sh", scratch, scratch / "ranks", 0, RANKS, trial.table, folder="scripts"
    )
    trial.start("python", "train.py", "--batch_size=8", f"--data_path={scratch}", f"--output_path={scratch}/alone")
    trial.compare("alone/*/srcnn-1_1.ckpt", f"alone/*/srcnn-{STEPS}_1.ckpt", f"ranks/*/srcnn-{STEPS}_1.ckpt")


def deepfm(scratch: Path, options: argparse.Namespace) -> None:
    """A record holds 1,000 samples. The layers are kept in float32, as each rank would round its own gradients."""
    trial, random = Trial("official/recommend/deepfm", scratch, options), np.random.RandomState(0)
    ids = random.randint(0, 200, (RANKS, 39_000)).astype(np.int32)
    columns = {"feat_ids": ids, "feat_vals": random.rand(*ids.shape).astype(np.float32)}
    for name in "train_input_part.mindrecord00", "test_input_part.mindrecord0":
        trial.write_records(name, label=np.float32(ids[:, ::39] < 100), **columns)
    sizes = {"data_vocab_size": 200, "data_emb_dim": 4, "deep_layer_args": [[32, 16, 8, 8], "relu"]}
    trial.configure("default_config.yaml", batch_size=1000, train_epochs=STEPS, convert_dtype=False, **sizes)
    trial.start("bash", "scripts/run_distribute_train.sh", RANKS, scratch, trial.table)
    trial.start("python", "train.py", f"--batch_size={1000 * RANKS}", f"--dataset_path={scratch}", "--ckpt_path=alone")
    ranks = [f"deepfm{rank}-{STEPS}_1.ckpt" for rank in range(RANKS)]
    trial.compare("deepfm-1_1.ckpt", f"deepfm-{STEPS}_1.ckpt", *ranks)


CASES = {"srcnn": srcnn, "deepfm": deepfm}


def attempt(name: str, options: argparse.Namespace) -> str | None:
    with tempfile.TemporaryDirectory() as scratch:
        try:
            return CASES[name](Path(scratch), options)
        except Failure as failure:
            return str(failure)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", help=", ".join(CASES))
    parser.add_argument("--verbose", "-v", action="store_true", help="show the commands' errors")
    parser.set_defaults(under=Subject())
    options = parser.parse_args()
    if unknown := set(options.names) - CASES.keys():
        parser.error(f"no such project: {', '.join(sorted(unknown))}")
    board = Scoreboard({})
    for name in options.names or CASES:
        board.run("launchers", name, lambda name: attempt(name, options))
    return board.finish()


if __name__ == "__main__":
    sys.exit(main())
