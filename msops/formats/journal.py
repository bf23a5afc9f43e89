"""Changing several files of one folder as one.

The drafts are finished first. Then a journal that lists them appears in the folder, and from that moment the change
counts: if its writer is killed while it puts them in place, whoever comes next does the rest.
"""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from . import atomic
from .atomic import Draft

_NAME = ".msops-journal"


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other processes out of a file or a folder, where the file system has such locks."""
    with ExitStack() as stack:
        with suppress(OSError):
            _lock(path, stack)
        yield


if sys.platform == "win32":
    import msvcrt
    import tempfile
    import time
    import zlib

    def _lock(path: Path, stack: ExitStack) -> None:
        """Windows cannot lock a folder, so each path is stood for by one byte past the end of an empty file."""
        descriptor = os.open(Path(tempfile.gettempdir(), "msops.lock"), os.O_RDWR | os.O_CREAT)
        stack.callback(os.close, descriptor)
        os.lseek(descriptor, zlib.crc32(os.fsencode(os.path.normcase(path.resolve()))) >> 1, os.SEEK_SET)
        while True:
            try:
                msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)  # the mode that waits gives up after ten seconds
                break
            except PermissionError:
                time.sleep(0.01)
        stack.callback(msvcrt.locking, descriptor, msvcrt.LK_UNLCK, 1)

else:
    import fcntl

    def _lock(path: Path, stack: ExitStack) -> None:
        descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
        stack.callback(os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        stack.callback(fcntl.flock, descriptor, fcntl.LOCK_UN)  # closing is not enough after a fork


@contextmanager
def changing(folder: Path) -> Iterator[None]:
    """The folder, locked, and with no change left half done."""
    with locked(folder):
        _finish(folder)
        yield


def settle(folder: Path) -> None:
    """What a reader does first."""
    if (folder / _NAME).exists():
        with locked(folder):
            _finish(folder)


def publish(folder: Path, files: Sequence[Draft], heads: Sequence[Draft] = ()) -> None:
    """Inside `changing`: each of `files` replaces its target, and each of `heads` only the start of its target."""
    journal = Draft(folder / _NAME)
    try:
        journal.create()
        entries = [[one.path.name, one.name, drafts is heads] for drafts in (heads, files) for one in drafts]
        journal.path.write_text(json.dumps(entries))
        for draft in *heads, *files, journal:
            draft.seal()
        atomic.replace(journal.path, journal.target)
    finally:
        journal.discard()
    try:
        with suppress(OSError):
            _finish(folder)
    finally:  # once more, since Ctrl-C or a passing failure must not leave the work to a reader
        _finish(folder)


def discard(folder: Path, drafts: Iterable[Draft]) -> None:
    """Delete the drafts, except those that a journal waits for."""
    waiting = {name for name, _, _ in _entries(folder)}
    for draft in drafts:
        if draft.path.name not in waiting:
            draft.discard()


def _entries(folder: Path) -> list[tuple[str, str, bool]]:
    try:
        entries = [(draft, name, is_head) for draft, name, is_head in json.loads((folder / _NAME).read_bytes())]
        if not all(re.fullmatch(r"\.\w+\.part", draft) and Path(name).name == name for draft, name, _ in entries):
            raise ValueError("it names files outside its folder")
    except FileNotFoundError:
        return []
    except (ValueError, TypeError, RecursionError) as error:
        raise OSError(f"{folder / _NAME} is damaged: {error}") from None
    return entries


def _finish(folder: Path) -> None:
    if not (entries := _entries(folder)):
        return
    atomic.sync_folder(folder)
    for draft_name, name, is_head in entries:
        target = (folder / name).resolve()
        try:
            with suppress(FileNotFoundError):  # this step has been done
                (_overlay if is_head else atomic.replace)(target.with_name(draft_name), target)
        except OSError as error:
            problem = f"cannot finish the change to {target}: {error.strerror or error}"
            raise type(error)(f"{problem}. Nothing is lost; it is finished when the file is next opened") from None
    atomic.sync_folder(folder)
    (folder / _NAME).unlink(missing_ok=True)


def _overlay(draft: Path, target: Path) -> None:
    head = draft.read_bytes()
    with open(target, "r+b") as file:
        file.write(head)
        file.flush()
        os.fsync(file.fileno())
    atomic.remove(draft)
