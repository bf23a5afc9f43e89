"""Reading files that may be gzipped, cut short or corrupt."""

from __future__ import annotations

import gzip
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_PIECE = 2**24


class BadFile(RuntimeError):
    """A file that cannot be read. The message names it, and the place in it."""


@contextmanager
def reading(path: str | os.PathLike[str]) -> Iterator[Any]:
    """The file's bytes, unzipped if its name ends in .gz."""
    try:
        with (gzip.open if os.fspath(path).lower().endswith(".gz") else open)(path, "rb") as file:  # type: ignore[operator]
            yield file
    except (OSError, EOFError, zlib.error) as error:
        raise BadFile(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


def read_exactly(file: Any, count: int) -> bytes:
    """It reads in pieces, so that a corrupt `count` allocates no more than the file holds."""
    pieces, missing = [], count
    while missing and (piece := file.read(min(missing, _PIECE))):
        pieces.append(piece)
        missing -= len(piece)
    if missing:
        raise ValueError(f"it needs {count} bytes, but the file ends after {count - missing}")
    return b"".join(pieces)
