"""A private copy of a model-zoo project, driven as its README tells a user to, and checks on what it prints."""

import argparse
import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
import yaml

from ..sources import copy_of_model

SET_BY_LAUNCHERS = {"DEVICE_ID", "DEVICE_NUM", "RANK_ID", "RANK_SIZE", "RANK_TABLE_FILE"}
NUMBER = r"([-+]?(?:\d+\.?\d*(?:e[-+]?\d+)?|nan|inf))"


class Failure(Exception):
    pass


class Workspace:
    """A scratch folder for one case's projects and data."""

    def __init__(self, folder: Path, options: argparse.Namespace) -> None:
        self.folder, self.options, self.device = folder, options, options.device

    def __truediv__(self, name: str) -> Path:
        return self.folder / name

    def project(self, tag: str, folder: str) -> "Project":
        return Project(copy_of_model(tag, folder, self.folder), self.options)


class Project:
    def __init__(self, root: Path, options: argparse.Namespace) -> None:
        self.root, self.options = root, options

    def configure(self, yaml_file: str, **values: object) -> None:
        """Change values that the file already has. A dict changes some keys of a section."""
        path = self.root / yaml_file
        settings, *help_texts = yaml.safe_load_all(path.read_text())
        for key, value in values.items():
            if key not in settings:
                raise Failure(f"{yaml_file} has no {key}")
            settings[key] = {**settings[key], **value} if isinstance(value, dict) else value
        path.write_text(yaml.safe_dump_all([settings, *help_texts]))

    def environment(self) -> dict[str, str]:
        return {name: value for name, value in self.options.under.environment.items() if name not in SET_BY_LAUNCHERS}

    def run(self, *script: object, **flags: object) -> str:
        """Run a script with `--name=value` flags, leaving out those that are None, and return all that it printed."""
        under, timeout = self.options.under, self.options.timeout
        title = shlex.join(map(str, script))
        command = [*under.command, *map(str, script)]
        command += [f"--{name}={value}" for name, value in flags.items() if value is not None]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "errors": "replace"}
        try:
            done = subprocess.run(command, cwd=self.root, env=self.environment(), timeout=timeout, **streams)
        except subprocess.TimeoutExpired:
            raise Failure(f"{title} did not end in {timeout} s") from None
        if self.options.verbose:
            print(f"$ {shlex.join(command)}\n{done.stdout}")
        if done.returncode:
            raise Failure(f"{title} exited with {done.returncode}:\n{done.stdout[-1500:]}")
        return done.stdout

    def checkpoint(self, pattern: str = "*.ckpt") -> Path:
        """The checkpoint that was written last."""
        found = list(self.root.rglob(pattern))
        if not found:
            raise Failure(f"training left no {pattern}")
        return max(found, key=lambda path: path.stat().st_mtime_ns)


def numbers_after(pattern: str, log: str) -> list[float]:
    found = [float(number) for number in re.findall(pattern + NUMBER, log)]
    if not found:
        raise Failure(f"no number follows {pattern!r} in:\n{log[-1500:]}")
    return found


def metric(name: str, log: str) -> float:
    """The value under `name` in the last metrics dict printed. NumPy 2 prints its scalars as np.float64(0.5)."""
    return numbers_after(rf"'{name}': (?:np\.float\d+\()?", log)[-1]


def require_score(score: float, above: float) -> None:
    if not score > above:
        raise Failure(f"it scored {score:.4g}, and should score above {above}")


def require_falling_loss(log: str, pattern: str = "loss is ", to: float = 0.7) -> None:
    """Compare the last quarter with the first, which holds whether the loss is printed each step or each epoch."""
    losses = numbers_after(pattern, log)
    if len(losses) < 4 or not np.isfinite(losses).all():
        raise Failure(f"the losses are too few, or not finite: {losses}")
    quarter = len(losses) // 4
    first, last = np.mean(losses[:quarter]), np.mean(losses[-quarter:])
    if not last < to * first:
        raise Failure(f"the mean loss went from {first:.4g} to {last:.4g}, and should fall below {to * first:.4g}")
