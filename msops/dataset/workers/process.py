"""One worker process, from both sides of its pipes.

`multiprocessing` will not do: without `fork` it runs the script again, which then needs a `__main__` guard.
"""

from __future__ import annotations

import contextlib
import gc
import io
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable
from typing import IO, Any, NoReturn

from ...core.random import seed as seeds
from ...core.settings import target

_START = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as process; process.serve_standard_streams()"


def can_fork() -> bool:
    """macOS has the call too, but its system libraries do not survive it."""
    return sys.platform == "linux" and hasattr(os, "fork")


class Process:
    """It answers each task that it is sent. If it fails in any way, it ends without a word."""

    def __init__(self, tasks: IO[bytes], replies: IO[bytes], end: Callable[[], object]) -> None:
        self._tasks, self._end, self.replies = tasks, end, _inbox(replies, lambda: None)

    @staticmethod
    def forked(answer: Callable[[Any], Any]) -> Process:
        (tasks_in, tasks_out), (replies_in, replies_out) = _pipe(), _pipe()
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        with tasks_in, replies_out, warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*fork", DeprecationWarning)  # a worker that hangs is given up
            if not (child := os.fork()):
                try:
                    os.setpgid(0, 0)  # Ctrl-C is for the parent
                    gc.freeze()
                    tasks_out.close()
                    _serve(answer, _inbox(tasks_in, _leave), replies_out)
                finally:
                    _leave()
        seeds.counted("forks", step=-1)  # the noise of the script's own forks must not depend on ours

        def end() -> None:
            with contextlib.suppress(OSError):  # the script may have collected it already
                if not os.waitpid(child, os.WNOHANG)[0]:
                    os.kill(child, signal.SIGKILL)
                    os.waitpid(child, 0)

        return Process(tasks_out, replies_in, end)

    @staticmethod
    def spawned(packed_answer: bytes) -> Process:
        pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        child = subprocess.Popen([sys.executable, "-c", _START, *map(str, sys.path)], **pipes, start_new_session=True)
        assert child.stdin and child.stdout

        def end() -> None:
            child.kill()
            child.wait()

        process = Process(child.stdin, child.stdout, end)
        process.send((sys.argv, target.chosen_release(), target.device(), seeds.get_data_seed(), packed_answer))
        return process

    def send(self, task: Any) -> None:
        with contextlib.suppress(OSError, ValueError):  # it has ended, as its replies will show
            _post(self._tasks, task)

    def end(self) -> None:
        self._end()
        with contextlib.suppress(OSError):
            self._tasks.close()


def _pipe() -> tuple[IO[bytes], IO[bytes]]:
    reading, writing = os.pipe()
    return open(reading, "rb"), open(writing, "wb")


def _post(pipe: IO[bytes], message: Any) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _inbox(pipe: IO[bytes], at_the_end: Callable[[], object]) -> queue.SimpleQueue[Any]:
    """The messages, and then None. A thread reads them as they come, so that neither side ever waits to write."""
    messages: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def read() -> None:
        with pipe, contextlib.suppress(Exception):
            while True:
                messages.put(pickle.load(pipe))
        messages.put(None)
        at_the_end()

    threading.Thread(target=read, name="msops worker's pipe", daemon=True).start()
    return messages


# In the worker. It leaves as soon as its tasks' pipe closes, so it does not outlive a parent that is killed.


def _leave() -> NoReturn:
    os._exit(0)  # exit handlers and buffers are the parent's


def _serve(answer: Callable[[Any], Any], tasks: queue.SimpleQueue[Any], replies: IO[bytes]) -> None:
    """What a task prints goes with its reply, so that it shows once, and in a notebook too."""
    sys.setswitchinterval(2e-4)  # lets the reading thread in
    sys.stdin = io.StringIO()
    while True:
        sys.stdout = printed = io.StringIO()
        _post(replies, (answer(tasks.get()), printed.getvalue()))


def serve_standard_streams() -> None:
    try:
        tasks, replies = _inbox(open(os.dup(0), "rb"), _leave), open(os.dup(1), "wb")  # noqa: SIM115
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        sys.argv, release, device, seed, packed_answer = tasks.get()
        target.choose_release(release)
        target.choose_device(device)
        if seed is not None:
            seeds.set_data_seed(seed)
        _serve(pickle.loads(packed_answer), tasks, replies)
    finally:
        _leave()
