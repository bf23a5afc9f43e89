"""The local folders that stand for buckets. Nothing here opens a connection."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from typing import Any

VARIABLE = "MSOPS_BUCKETS"
_URL = re.compile(r"([a-z][a-z\d]+)://(.*)", re.I | re.S)
_SCHEMES = "obs", "s3"  # two spellings for the same store


class UnmappedBucket(RuntimeError):
    """It is no OSError, which `exists` and many scripts would take for an absent file."""


def is_url(path: Any) -> bool:
    """Whether something that a script gives as a path names a bucket."""
    return isinstance(path, str) and path.partition("://")[0].lower() in _SCHEMES and "://" in path


def mapped(entries: Iterable[str]) -> dict[tuple[str, ...], str]:
    """Read entries such as `obs://bucket/data=./data`: the parts of each URL, and its absolute folder."""
    table = {}
    for entry in filter(None, map(str.strip, entries)):
        url, _, folder = map(str.strip, entry.partition("="))
        if not (is_url(url) and _parts(url) and folder) or ";" in entry:
            raise ValueError(f"a bucket is mapped as obs://BUCKET/PATH=FOLDER, with no semicolon, but got {entry!r}")
        table[_parts(url)] = os.path.abspath(os.path.expanduser(folder))
    return table


def variable_with(entries: Iterable[str]) -> str:
    """The value of `VARIABLE` with some more entries. It holds wherever the program then goes."""
    table = mapped([*os.environ.get(VARIABLE, "").split(";"), *entries])
    return ";".join(f"obs://{'/'.join(parts)}={folder}" for parts, folder in table.items())


def local(url: str | os.PathLike[str]) -> str:
    """The path that a URL stands for, by the longest entry that fits. A local path stands for itself."""
    url = os.fspath(url)
    if not is_url(url):
        if _URL.fullmatch(url):
            raise ValueError(f"moxing works on local paths and mapped buckets here, and cannot reach {url}")
        return url
    table, parts = mapped(os.environ.get(VARIABLE, "").split(";")), _parts(url)
    if ".." in parts or any("\\" in part or os.path.splitdrive(part)[0] for part in parts):
        raise ValueError(f"{url} could lead out of its bucket")
    for end in range(len(parts), 0, -1):
        if parts[:end] in table:
            return os.path.join(table[parts[:end]], *parts[end:], *[""] * url.endswith("/"))
    entry = f"{url.partition('://')[0]}://{''.join(parts[:1])}=FOLDER"
    raise UnmappedBucket(
        f"{url} is on Huawei's cloud, to which msops never connects. Let a local folder stand for the bucket, "
        f"with `msops run --bucket {entry} ...` or {VARIABLE}={entry}"
    )


def _parts(url: str) -> tuple[str, ...]:
    return tuple(part for part in url.partition("://")[2].split("/") if part not in ("", "."))
