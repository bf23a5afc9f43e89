"""Finding and reading the user's files, with errors that name them."""

from __future__ import annotations

import io
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ..core.checks import requirement
from ..formats.streams import BadFile, reading


def folder(path: Any) -> Path:
    if not os.path.isdir(requirement(str | os.PathLike).enforce("dataset_dir", path)):
        raise ValueError(f"the folder {path} does not exist")
    return Path(path)


def existing_file(name: str, path: Any) -> Path:
    if not os.path.isfile(requirement(str | os.PathLike).enforce(name, path)):
        raise ValueError(f"the file {path} does not exist")
    return Path(path)


def visible(directory: Path) -> list[Path]:
    """A folder's contents in order, without what file managers and archivers leave there."""
    try:
        return [directory / name for name in sorted(os.listdir(directory)) if not name.startswith((".", "__MACOSX"))]
    except OSError as error:
        raise BadFile(f"cannot list {directory}: {error.strerror}") from None


@contextmanager
def blaming(place: Any) -> Iterator[None]:
    """Name the file, or the line, whose content is not as expected."""
    try:
        yield
    except KeyError as error:
        raise BadFile(f"{place}: {error} is missing") from None
    except (ValueError, TypeError, IndexError, AttributeError, OverflowError, SyntaxError) as error:
        raise BadFile(f"{place}: {error}") from None


def text_lines(path: Any) -> Iterator[str]:
    """The lines of a UTF-8 file, with their ends. A lone CR ends a line only in a file that has no LF."""
    with reading(path) as file:
        for number, line in enumerate(io.TextIOWrapper(file, "utf-8-sig", "surrogateescape", newline="\n"), start=1):
            try:
                line.encode()
            except UnicodeEncodeError:
                raise BadFile(f"{path}, line {number}: the text is not UTF-8; save the file as that") from None
            if number == 1 and not line.endswith("\n"):
                yield from filter(None, re.split("(?<=\r)", line))
            else:
                yield line


def lines(path: Any) -> Iterator[tuple[str, str]]:
    """Each line that is not empty: its place, for messages, and its text."""
    for number, line in enumerate(text_lines(path), start=1):
        if text := line.rstrip("\r\n"):
            yield f"{path}, line {number}", text


def names_in(path: Any) -> list[str]:
    """The names in a file that has one to a line."""
    return [text.strip() for _, text in lines(path) if text.strip()]


def read_json(path: Any) -> Any:
    with reading(path) as file, blaming(path):
        return json.load(file)


def read_bytes(path: Any) -> np.ndarray:
    with reading(path) as file:
        return np.frombuffer(file.read(), np.uint8)
