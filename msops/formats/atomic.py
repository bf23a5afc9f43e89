"""Writing a file so that a kill or a full disk leaves the earlier one whole."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path` only once it is complete and on the disk."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {target.parent}")
    if target.is_dir():
        raise IsADirectoryError(f"cannot write {path}: it is a folder")
    draft = target.with_name(f".{os.urandom(6).hex()}.part")
    try:
        with open(draft, "xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
    except BaseException:
        draft.unlink(missing_ok=True)
        raise
    try:
        _unlock(target)
        os.replace(draft, target)
    except OSError as error:  # Windows will not replace a file that a program has open
        raise type(error)(f"cannot replace {target}: {error.strerror}. The new content is kept in {draft}") from None


def remove(path: str | os.PathLike[str]) -> None:
    _unlock(path)
    os.remove(path)


def _unlock(path: str | os.PathLike[str]) -> None:
    """MindSpore left its checkpoints read-only, and Windows neither deletes nor replaces such a file."""
    if os.name == "nt" and os.path.exists(path):
        os.chmod(path, stat.S_IWRITE)
