"""Finding and reading the user's files, within limits, and with errors that name them."""

from __future__ import annotations

import codecs
import functools
import io
import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..core.checks import requirement
from ..core.settings import log
from ..formats.streams import BadFile, reading

MOST_FILE_BYTES = 2**32  # of a file that is read whole
MOST_LINE_CHARACTERS = 2**27  # the corpus text8 is one line of 10**8

_PIECE = 2**24
_CLUTTER = re.compile(
    r"(?i)\..*|~\$.*|__MACOSX|__pycache__|@eaDir|lost\+found|\$RECYCLE\.BIN|System Volume Information"
    r"|(eh)?thumbs\.db|desktop\.ini|Icon\r|.*:Zone\.Identifier"
)
_FAULTS: list[tuple[Any, str]] = [
    (KeyError, "{} is missing"),
    (json.JSONDecodeError, "it is not JSON: {}"),
    (RecursionError, "it is nested too deeply"),
    (MemoryError, "it is too large for the memory that is left"),
    ((ValueError, TypeError, IndexError, AttributeError, OverflowError, SyntaxError), "{}"),
]


def folder(path: Any) -> Path:
    """The folder's absolute path, so that a later `chdir` changes nothing."""
    if not os.path.isdir(requirement(str | os.PathLike).enforce("dataset_dir", path)):
        fault = "is a file, but a folder is needed" if os.path.exists(path) else "does not exist"
        raise ValueError(f"'dataset_dir' {path} {fault}")
    return Path(path).absolute()


def existing_file(name: str, path: Any) -> Path:
    """The file's absolute path. `name` is that of the argument."""
    if not os.path.isfile(requirement(str | os.PathLike).enforce(name, path)):
        fault = f"is a folder, but {name!r} must be a file" if os.path.isdir(path) else "does not exist"
        raise ValueError(f"{path} {fault}")
    return Path(path).absolute()


def inside(directory: Path, name: str) -> Path:
    """The file that a list names. One made on Windows may have backslashes, and the suffix in another case."""
    exact = directory / name
    if exact.exists():
        return exact
    path = directory / name.replace("\\", "/").lstrip("/")
    suffixes = path.suffix, path.suffix.upper(), path.suffix.lower()
    return next(filter(Path.exists, map(path.with_suffix, suffixes)), exact)


def contents(directory: Path) -> list[Path]:
    """All that a folder holds, in the order of the names' bytes."""
    try:
        return [directory / name for name in sorted(os.listdir(directory), key=os.fsencode)]
    except OSError as error:
        raise BadFile(f"cannot list {directory}: {error.strerror}") from None


def as_on_linux(path: str | Path) -> str:
    """The key to sort paths by. Windows has another separator, and there a `Path` ignores the case of letters."""
    return os.fspath(path).replace(os.sep, "/")


def is_clutter(path: Path) -> bool:
    """Whether it is hidden, or something that a file manager or an archiver leaves behind."""
    return bool(_CLUTTER.fullmatch(path.name))


def visible(directory: Path) -> list[Path]:
    return [path for path in contents(directory) if not is_clutter(path)]


def tell(finding: str, places: Sequence[Any]) -> None:
    """One warning for all the places, if any, of which `finding` is true."""
    if places:
        more = f" and {len(places) - 3} more" if len(places) > 3 else ""
        log.warning(f"{finding}: {', '.join(map(str, places[:3]))}{more}")


class blaming:
    """Inside this block, an error names the file, or the line, whose content is not as expected."""

    def __init__(self, place: Any) -> None:
        self.place = place

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        if error is not None:
            for kinds, fault in _FAULTS:
                if isinstance(error, kinds):
                    raise BadFile(f"{self.place}: {fault.format(error)}") from None


def text_lines(path: Any, newline: str = "\n", any_bytes: bool = False) -> Iterator[str]:
    """The lines of a UTF-8 file, with their ends. `newline` is that of `open`, but a file without LF may use CR.

    With `any_bytes`, what is not UTF-8 comes as surrogates, which stand for its bytes.
    """
    with reading(path) as file, blaming(path):
        if file.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            raise ValueError("the text is UTF-16; save the file as UTF-8")
        text = io.TextIOWrapper(file, "utf-8-sig", "surrogateescape", newline=newline)
        for number, line in enumerate(iter(functools.partial(text.readline, MOST_LINE_CHARACTERS + 1), ""), start=1):
            if len(line) > MOST_LINE_CHARACTERS:
                raise BadFile(f"{path}, line {number}: it is past the limit of {MOST_LINE_CHARACTERS:,} characters")
            if not (any_bytes or line.isascii() or is_utf8(line)):
                raise BadFile(f"{path}, line {number}: the text is not UTF-8; save the file as that")
            if number == 1 and not line.endswith("\n"):
                yield from filter(None, re.split("(?<=\r)", line))
            else:
                yield line


def is_utf8(text: str) -> bool:
    """Whether no surrogate in it stands for a byte of another encoding."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def tell_of_marks(paths: Sequence[Any]) -> None:
    """Warn of the files whose text is not what MindSpore made of it, since it kept a byte order mark and each CR."""
    marked = []
    for path in paths:
        with reading(path) as file:
            start = file.readline(2**16)
        if start.startswith(codecs.BOM_UTF8) or start.endswith(b"\r\n"):
            marked.append(path)
    tell("a byte order mark or the CR of CRLF is dropped, which MindSpore kept in the text", marked)


def lines(path: Any) -> Iterator[tuple[str, str]]:
    """Each line that is not blank: its place, for messages, and its text."""
    for number, line in enumerate(text_lines(path), start=1):
        if line.strip():
            yield f"{path}, line {number}", line.rstrip("\r\n")


def names_in(path: Any) -> list[str]:
    """The names in a file that has one to a line."""
    return [text.strip() for _, text in lines(path)]


def whole(path: Any, limit: int = MOST_FILE_BYTES) -> bytes:
    """A file's content, if it has at most `limit` bytes, also when unzipped."""
    with reading(path) as file, blaming(path):
        size, content = os.fstat(file.fileno()).st_size, io.BytesIO()
        while max(size, content.tell()) <= limit:
            if not content.write(file.read(min(size + 2**12, _PIECE))):
                return content.getvalue()
        raise ValueError(f"it is past the limit of {limit // 2**20:,} MiB")


def read_json(path: Any, limit: int = MOST_FILE_BYTES) -> Any:
    with blaming(path):
        return json.loads(whole(path, limit))


def read_bytes(path: Any) -> np.ndarray:
    return np.frombuffer(whole(path), np.uint8)
