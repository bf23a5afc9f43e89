"""Run a Python program with `mindspore` standing for msops.

    msops run [--release R] train.py ARGS...
    msops run [--release R] lesson.ipynb
    msops run [--release R] -m MODULE ARGS...
    msops run [--release R] -- bash scripts/run_train.sh

The launcher only prepares the environment and then becomes `python`, so the program sees what Python gives it.
"""

from __future__ import annotations

import argparse
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from ..compat.cloud import buckets
from ..compat.survey import commands
from ..compat.survey.choice import Program, UnclearRelease
from ..compat.switch import DETECT_NAN, FULL_TRACEBACK, PROFILE, environment, follow_evidence, named_release
from ..core.settings import target
from . import UsageError

CAN_REPLACE_A_PROCESS = os.name == "posix"  # on Windows, `execve` starts another and ends this one


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--release", help="where releases differ, behave as this one (default: as the project shows, or 1.10)"
    )
    parser.add_argument(
        "--bucket",
        action="append",
        default=[],
        metavar="URL=FOLDER",
        help="let a folder stand for an obs:// URL in moxing",
    )
    parser.add_argument("--detect-nan", action="store_true", help="stop at the operator that makes a NaN or infinity")
    parser.add_argument("--profile", action="store_true", help="at exit, print time and memory by operator and by cell")
    parser.add_argument("--full-traceback", action="store_true", help="show msops's inner frames in an error too")
    parser.add_argument("-u", action="store_true", help="leave the output unbuffered, as python -u does")
    parser.add_argument("-m", nargs=argparse.REMAINDER, help="run a module, with the arguments that follow")
    parser.add_argument("-c", nargs=argparse.REMAINDER, help="run a string of code, with the arguments that follow")
    parser.add_argument(
        "program", nargs=argparse.REMAINDER, help="a script and its arguments; or after --, any command"
    )


def main(options: argparse.Namespace) -> int:
    command = _command(options)
    try:
        folders = buckets.variable_with(options.bucket)
        if release := options.release or named_release():
            target.choose_release(release)
        else:
            follow_evidence(_program(command), "--release 1.10")
    except (ValueError, UnclearRelease) as error:
        raise UsageError(error) from None
    if command[0] == sys.executable and command[1:2] and command[1].endswith(".ipynb"):
        command[1:1] = "-m", "msops.compat.notebooks"
    variables = {**os.environ, **environment(), buckets.VARIABLE: folders}
    switches = {
        "PYTHONUNBUFFERED": options.u,
        DETECT_NAN: options.detect_nan,
        PROFILE: options.profile,
        FULL_TRACEBACK: options.full_traceback,
    }
    variables.update({name: "1" for name, is_on in switches.items() if is_on})
    if os.name == "nt":  # scripts that were written on Linux open their UTF-8 files without naming the encoding
        variables.setdefault("PYTHONUTF8", "1")
    if options.program[:1] == ["--"]:  # `python` in a shell script is then this one
        variables["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), variables.get("PATH", os.defpath)])
    executable = shutil.which(command[0], path=variables.get("PATH"))
    if executable is None:
        raise UsageError(
            _unrunnable(command[0], "it is not executable" if os.path.isfile(command[0]) else "no such command")
        )
    try:
        return _become(executable, command, variables)
    except OSError as error:
        raise UsageError(_unrunnable(command[0], error.strerror)) from None


def _program(command: list[str]) -> Program:
    if not re.fullmatch(r"python[\d.]*(\.exe)?", os.path.basename(command[0])) and command[0] != sys.executable:
        return commands.of_tool(command)
    match command[1:]:
        case ["-c", code, *_]:
            return commands.of_code({"-c": code})
        case ["-m", module, *arguments]:
            return commands.of_module(module, arguments)
        case [script, *_] if not script.startswith("-"):
            return commands.of_script(Path(script))
    return commands.of_tool(command)


def _become(executable: str, command: list[str], variables: dict[str, str]) -> int:
    if CAN_REPLACE_A_PROCESS:
        os.execve(executable, command, variables)
    # Ctrl-C reaches both processes. It is the program's to act on, as by saving a checkpoint, so this one waits on.
    before = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        return subprocess.call([executable, *command[1:]], env=variables)
    finally:
        signal.signal(signal.SIGINT, before)


def _unrunnable(name: str, reason: str | None) -> str:
    return f"cannot run {name}: {reason}" + (f"; try: msops run -- bash {name}" if name.endswith(".sh") else "")


def _command(options: argparse.Namespace) -> list[str]:
    for flag, rest in ("-m", options.m), ("-c", options.c):
        if rest is not None:
            return [sys.executable, flag, *rest, *options.program]
    is_command = options.program[:1] == ["--"]
    words = options.program[is_command:]
    if not words:
        raise UsageError("name a script, or a module after -m")
    if is_command and not words[0].endswith((".py", ".ipynb")):
        return words
    if words[0].endswith(".sh"):
        raise UsageError(f"a shell script goes after --, as in: msops run -- bash {' '.join(words)}")
    if not os.path.exists(words[0]) and shutil.which(words[0]):
        raise UsageError(f"a command goes after --, as in: msops run -- {' '.join(words)}")
    return [sys.executable, *words]
