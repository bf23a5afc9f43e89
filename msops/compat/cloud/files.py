"""`moxing.file`. A bucket had no real folders, so whatever writes a file makes those that lead to it."""

from __future__ import annotations

import builtins
import functools
import glob as patterns
import os
import shutil
import stat as modes
from collections.abc import Callable, Iterable, Iterator
from types import SimpleNamespace
from typing import IO, Any

from .buckets import is_url, local

__all__ = [
    "File", "append", "copy", "copy_parallel", "exists", "get_size", "glob", "is_directory", "list_directory",
    "make_dirs", "mk_dir", "read", "remove", "rename", "scan_dir", "set_auth", "shift", "stat", "walk", "write",
]  # fmt: skip

# What `shift` lets take URLs.
_SHIFTED = {
    builtins: "open",
    os: "listdir makedirs mkdir remove rename scandir walk",
    os.path: "exists getsize isdir isfile",
    patterns: "glob",
    shutil: "copy copyfile copytree rmtree",
}


def File(name: str, mode: str = "r") -> IO[Any]:
    """Open a file. Text is UTF-8."""
    path = local(name) if "r" in mode else _made_room_for(name)
    return open(path, mode, encoding=None if "b" in mode else "utf-8")


def read(url: str, binary: bool = False) -> Any:
    """All that a file holds."""
    with File(url, "rb" if binary else "r") as file:
        return file.read()


def write(url: str, file_content: str | bytes, binary: bool = False) -> None:
    """Replace what a file holds."""
    del binary  # the content's type tells
    _put(url, file_content, "wb")


def append(url: str, file_content: str | bytes, binary: bool = False) -> None:
    """Add to the end of a file."""
    del binary
    _put(url, file_content, "ab")


def copy(src_url: str, dst_url: str) -> None:
    """Copy one file, to a new name or into a folder."""
    source, target = local(src_url), local(dst_url)
    os.stat(source)  # before any folder is made
    if os.path.isdir(target) or target.endswith(("/", os.sep)):
        target = os.path.join(target, os.path.basename(source))
    if not (os.path.exists(target) and os.path.samefile(source, target)):
        shutil.copyfile(source, _made_room_for(target))


def copy_parallel(
    src_url: str, dst_url: str, file_list: Iterable[str] | None = None, threads: int = 16, is_processing: bool = True,
    use_queue: bool = False,
) -> None:  # fmt: skip
    """Copy what is in a folder, or only `file_list`, and keep what else the target has."""
    del threads, is_processing, use_queue  # they only tuned the speed
    source, target = local(src_url), local(dst_url)
    if not os.path.isdir(source):
        return copy(source, target)
    # The target may lie inside the source, as in copy_parallel(".", "out").
    names = list(_below(source, {os.path.realpath(target)}) if file_list is None else file_list)
    make_dirs(target)
    for name in names:
        if os.path.isdir(path := os.path.join(source, name)):
            make_dirs(os.path.join(target, name))
        else:
            copy(path, os.path.join(target, name))


def exists(url: str) -> bool:
    """Whether there is such a file or folder."""
    return os.path.exists(local(url))


def is_directory(url: str) -> bool:
    """Whether there is such a folder."""
    return os.path.isdir(local(url))


def make_dirs(url: str) -> None:
    """Make a folder and those that lead to it, unless they are there."""
    os.makedirs(local(url), exist_ok=True)


mk_dir = make_dirs


def list_directory(url: str, recursive: bool = False) -> list[str]:
    """The files and folders in a folder, by their paths from there."""
    return list(_below(local(url), set())) if recursive else sorted(os.listdir(local(url)))


def scan_dir(url: str) -> Iterator[os.DirEntry[str]]:
    """As `os.scandir`."""
    return os.scandir(local(url))


def walk(url: str) -> Iterator[tuple[str, list[str], list[str]]]:
    """As `os.walk`. The folders are named as `url` is."""
    top = local(url)
    return ((url + folder[len(top) :].replace(os.sep, "/"), *names) for folder, *names in os.walk(top))  # type: ignore[misc]


def glob(url: str) -> list[str]:
    """The local paths that fit a pattern."""
    return sorted(patterns.glob(local(url)))


def get_size(url: str, recursive: bool = False) -> int:
    """The bytes in a file or, if `recursive`, in all the files of a folder."""
    path = local(url)
    if not (recursive and os.path.isdir(path)):
        return os.path.getsize(path)
    return sum(map(os.path.getsize, filter(os.path.isfile, (os.path.join(path, name) for name in _below(path, set())))))


def stat(url: str) -> SimpleNamespace:
    """A file's `length`, `mtime_nsec` and `is_directory`."""
    facts = os.stat(local(url))
    return SimpleNamespace(
        length=facts.st_size, mtime_nsec=facts.st_mtime_ns, is_directory=modes.S_ISDIR(facts.st_mode)
    )


def remove(url: str, recursive: bool = False) -> None:
    """Delete a file or an empty folder or, if `recursive`, any folder."""
    path = local(url)
    if os.path.islink(link := path.rstrip("/" + os.sep)) or not os.path.isdir(path):
        os.remove(link)
    else:
        (shutil.rmtree if recursive else os.rmdir)(path)


def rename(src_url: str, dst_url: str) -> None:
    """Move a file or a folder."""
    shutil.move(local(src_url), _made_room_for(dst_url.rstrip("/")))


def set_auth(*keys: Any, **settings: Any) -> None:
    """A local folder needs no keys, so they are dropped."""


def shift(src: str, dst: str) -> None:
    """`shift("os", "mox")` lets `open` and the common functions of `os`, `glob` and `shutil` take URLs."""
    if (src, dst) != ("os", "mox"):
        raise ValueError(f"shift goes from 'os' to 'mox', but got {src!r} and {dst!r}")
    for module, names in _SHIFTED.items():
        for name in names.split():
            if not isinstance(function := getattr(module, name), _TakingURLs):
                setattr(module, name, _TakingURLs(function))


class _TakingURLs:
    """An object, since a function that a class stores would become a method, which `open` does not."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        functools.update_wrapper(self, function)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        arguments = tuple(local(value) if is_url(value) else value for value in arguments)
        return self.function(
            *arguments, **{k: local(value) if is_url(value) else value for k, value in keywords.items()}
        )


def _put(url: str, content: str | bytes, mode: str) -> None:
    data = content.encode() if isinstance(content, str) else memoryview(content)  # a wrong type must not empty the file
    with File(url, mode) as file:
        file.write(data)


def _made_room_for(url: str) -> str:
    path = local(url)
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    return path


def _below(folder: str, shunned: set[str]) -> Iterator[str]:
    """Links are followed, as data is often linked in, but not into a `shunned` folder or round in a circle."""
    shunned = shunned | {os.path.realpath(folder)}
    for name in sorted(os.listdir(folder)):
        if not os.path.isdir(path := os.path.join(folder, name)):
            yield name
        elif os.path.realpath(path) not in shunned:
            yield name
            yield from (f"{name}/{inner}" for inner in _below(path, shunned))
