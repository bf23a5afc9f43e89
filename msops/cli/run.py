"""Run a Python program with `mindspore` standing for msops.

    msops run [--release R] train.py ARGS...
    msops run [--release R] -m MODULE ARGS...
    msops run [--release R] -- bash scripts/run_train.sh

The launcher only prepares the environment and then becomes `python`, so the program sees what Python gives it.
"""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys

from ..compat.switch import DETECT_NAN, PROFILE, environment
from ..core import releases
from . import UsageError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--release", help="where releases differ, behave as this one (default: 1.10)")
    parser.add_argument("--detect-nan", action="store_true", help="stop at the operator that makes a NaN or infinity")
    parser.add_argument("--profile", action="store_true", help="at exit, print time and memory by operator and by cell")
    parser.add_argument("-u", action="store_true", help="leave the output unbuffered, as python -u does")
    parser.add_argument("-m", nargs=argparse.REMAINDER, help="run a module, with the arguments that follow")
    parser.add_argument("-c", nargs=argparse.REMAINDER, help="run a string of code, with the arguments that follow")
    parser.add_argument(
        "program", nargs=argparse.REMAINDER, help="a script and its arguments; or after --, any command"
    )


def main(options: argparse.Namespace) -> int:
    if options.release:
        try:
            releases.choose(options.release)
        except ValueError as error:
            raise UsageError(error) from None
    variables = {**os.environ, **environment()}
    switches = {"PYTHONUNBUFFERED": options.u, DETECT_NAN: options.detect_nan, PROFILE: options.profile}
    variables.update({name: "1" for name, is_on in switches.items() if is_on})
    command = _command(options)
    if options.program[:1] == ["--"]:  # `python` in a shell script is then this one
        variables["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), variables.get("PATH", os.defpath)])
    executable = shutil.which(command[0], path=variables.get("PATH"))
    if executable is None:
        raise UsageError(f"no such command: {command[0]}")
    if os.name != "posix":  # Windows cannot replace a process
        return subprocess.call([executable, *command[1:]], env=variables)
    os.execve(executable, command, variables)


def _command(options: argparse.Namespace) -> list[str]:
    for flag, rest in ("-m", options.m), ("-c", options.c):
        if rest is not None:
            return [sys.executable, flag, *rest, *options.program]
    is_command = options.program[:1] == ["--"]
    words = options.program[is_command:]
    if not words:
        raise UsageError("name a script, or a module after -m")
    return words if is_command and not words[0].endswith(".py") else [sys.executable, *words]
