"""A real MindSpore in another interpreter, which is started when first asked, and again if it dies or hangs."""

from __future__ import annotations

import contextlib
import json
import os
import queue
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from typing import IO, Any

from ..compat.switch import STARTUP
from ..core.settings import target
from . import worker

STARTING_PATIENCE = 300  # seconds; the command may have to install something first


class StartError(Exception):
    """The command did not get as far as importing MindSpore."""


class Reference:
    """`command` stands in for `python`. A call may take `patience` seconds."""

    def __init__(self, command: Sequence[str], patience: int = 20) -> None:
        self.command, self.patience = command, patience
        self.release = ""
        self._process: subprocess.Popen[str] | None = None

    def ask(self, request: dict[str, Any]) -> dict[str, Any]:
        process = self._process or self.start()
        with contextlib.suppress(OSError):  # it has died, which the lack of an answer will show
            print(json.dumps(request), file=process.stdin, flush=True)
        return self._answer(self.patience + 2) or {"crashed": "it crashed or hung"}

    def start(self) -> subprocess.Popen[str]:
        with tempfile.TemporaryFile() as log:
            try:
                process = self._process = subprocess.Popen(
                    [*self.command, worker.__file__, str(self.patience)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    env=_environment(),
                    text=True,
                    errors="replace",
                )
            except OSError as error:
                raise StartError(f"cannot run {self.command[0]}: {error.strerror}") from None
            self._answers: queue.Queue[dict[str, Any] | None] = queue.Queue()
            threading.Thread(target=_listen, args=(process.stdout, self._answers), daemon=True).start()
            greeting = self._answer(STARTING_PATIENCE)
            if greeting is None:
                log.seek(0)
                last_words = log.read().decode(errors="replace").strip().rpartition("\n")[2]
                raise StartError(f"{' '.join(self.command)} did not start MindSpore: {last_words or 'no message'}")
        self.release = greeting["release"]
        return process

    def _answer(self, patience: float) -> dict[str, Any] | None:
        with contextlib.suppress(queue.Empty):
            if answer := self._answers.get(timeout=patience):
                return answer
        self.close()
        return None

    def close(self) -> None:
        process, self._process = self._process, None
        if process and process.stdin:
            with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                process.stdin.close()
                process.wait(1)
            process.kill()
            process.wait()


def _listen(lines: IO[str], answers: queue.Queue[dict[str, Any] | None]) -> None:
    with lines:
        for line in lines:
            if line.startswith(worker.PREFIX):
                answers.put(json.loads(line.removeprefix(worker.PREFIX)))
    answers.put(None)


def _environment() -> dict[str, str]:
    """Ours, without the switch that would make `mindspore` mean msops over there too."""
    variables = {name: value for name, value in os.environ.items() if name != target.VARIABLE}
    paths = variables.get("PYTHONPATH", "").split(os.pathsep)
    return {**variables, "PYTHONPATH": os.pathsep.join(path for path in paths if path != STARTUP)}
