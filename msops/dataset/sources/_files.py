"""What the file sources share: finding files, and reading text and images with errors that name them."""

from __future__ import annotations

import io
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ...core.checks import describe, requirement
from ...formats.streams import BadFile, reading
from .base import MappableDataset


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
    """The lines of a UTF-8 file, with their ends."""
    with reading(path) as file:
        for number, line in enumerate(io.TextIOWrapper(file, "utf-8-sig", "surrogateescape", newline=""), start=1):
            try:
                line.encode()
            except UnicodeEncodeError:
                raise BadFile(f"{path}, line {number}: the text is not UTF-8; save the file as that") from None
            yield line


def lines(path: Any) -> Iterator[tuple[str, str]]:
    """Each line that is not empty: its place, for messages, and its text."""
    for number, line in enumerate(text_lines(path), start=1):
        if text := line.rstrip("\r\n"):
            yield f"{path}, line {number}", text


def words(path: Any) -> list[str]:
    """The names in a file that has one to a line."""
    return [text.strip() for _, text in lines(path) if text.strip()]


def read_json(path: Any) -> Any:
    with reading(path) as file, blaming(path):
        return json.load(file)


def read_bytes(path: Any) -> np.ndarray:
    with reading(path) as file:
        return np.frombuffer(file.read(), np.uint8)


class ImageFiles(MappableDataset):
    """A source whose images are files. They come as the file's bytes, or with `decode` as RGB pixels."""

    def read_with(self, decode: bool | None, decrypt: Callable[[str], bytes] | None = None) -> None:
        self.decode = requirement(bool | None).enforce("decode", decode)
        if decrypt is not None and not callable(decrypt):
            raise TypeError(f"'decrypt' must be a function from a path to bytes, but got {describe(decrypt)}")
        self.decrypt = decrypt

    def image(self, path: Any) -> np.ndarray:
        content = np.frombuffer(self.decrypt(str(path)), np.uint8) if self.decrypt else read_bytes(path)
        if not self.decode:
            return content
        from ..vision.decoding import decode

        try:
            return decode(content, str(path))
        except RuntimeError as error:
            raise BadFile(str(error)) from None
