"""Writing a file so that a failure, a full disk or a kill leaves the earlier one whole. Every writer comes here."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

AnyPath = str | os.PathLike[str]


class Draft:
    """A hidden file beside its target, whose place it takes only once it is complete and on the disk.

    It gets the target's permissions. If there is no target yet, it is no more open than the file `source`.
    """

    def __init__(self, path: AnyPath, source: AnyPath | None = None) -> None:
        self.name, self.target, self.source = os.path.basename(path), Path(path).resolve(), source
        self.path = self.target.with_name(f".{os.urandom(6).hex()}.part")

    def create(self) -> None:
        if not self.target.parent.is_dir():
            raise FileNotFoundError(f"cannot write {self.target}: there is no folder {self.target.parent}")
        if self.target.is_dir():
            raise IsADirectoryError(f"cannot write {self.target}: it is a folder")
        mode = 0 if self.target.exists() else os.stat(self.source).st_mode if self.source else 0o666
        os.close(os.open(self.path, os.O_WRONLY | os.O_CREAT, mode & 0o666 | 0o600))

    def seal(self) -> None:
        with open(self.path, "r+b") as file:
            os.fsync(file.fileno())
        if self.target.exists():
            _copy_access(self.target.stat(), self.path)

    def discard(self) -> None:
        with suppress(OSError):
            remove(self.path)


def _copy_access(earlier: os.stat_result, path: Path) -> None:
    mode = stat.S_IMODE(earlier.st_mode)
    if hasattr(os, "chown"):
        for owner, group in (-1, earlier.st_gid), (earlier.st_uid, -1):
            with suppress(OSError):  # not everyone may give a file away
                os.chown(path, owner, group)
    if path.stat().st_gid != earlier.st_gid:
        mode &= ~stat.S_IRWXG  # those rights were another group's
    with suppress(OSError):  # some file systems have no permissions
        os.chmod(path, mode)


@contextmanager
def drafting(path: AnyPath, source: AnyPath | None = None) -> Iterator[Path]:
    """The path of a draft to write, which replaces `path` if the block succeeds."""
    if os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
        yield Path(path)  # a pipe or a device has no content to keep, and must stay what it is
        return
    draft = Draft(path, source)
    try:
        with naming(path):
            draft.create()
            yield draft.path
            draft.seal()
    except BaseException:
        draft.discard()
        raise
    try:
        replace(draft.path, draft.target)
    except OSError as error:  # Windows will not replace a file that a program has open
        problem = f"cannot replace {draft.target}: {error.strerror or error}"
        raise type(error)(f"{problem}. The new content is kept in {draft.path}") from None
    sync_folder(draft.target.parent)


@contextmanager
def replacing(path: AnyPath, source: AnyPath | None = None) -> Iterator[BinaryIO]:
    """`drafting`, with the draft open."""
    with drafting(path, source) as draft, open(draft, "wb") as file:
        yield file


def write_text(path: AnyPath, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())


def append(path: AnyPath, content: bytes) -> None:
    """Add all of `content` to a log, or none: a torn record would hide every later one."""
    length = os.path.getsize(path)
    try:
        with naming(path), open(path, "ab") as file:
            file.write(content)
    except BaseException:
        os.truncate(path, length)
        raise


@contextmanager
def naming(path: AnyPath) -> Iterator[None]:
    """An error of the system names `path`, where it would name a draft or nothing."""
    try:
        yield
    except OSError as error:
        if error.errno and str(error.filename or ".part").endswith(".part"):
            error.filename = os.fspath(path)
        raise


def replace(draft: Path, target: Path) -> None:
    _unlock(target)
    os.replace(draft, target)


def remove(path: AnyPath) -> None:
    _unlock(path)
    os.remove(path)


def sync_folder(folder: Path) -> None:
    """Make a renaming outlast a power cut, where the system can."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _unlock(path: AnyPath) -> None:
    """MindSpore left its checkpoints read-only, and Windows neither deletes nor replaces such a file."""
    if os.name == "nt" and os.path.exists(path):
        os.chmod(path, stat.S_IWRITE)
