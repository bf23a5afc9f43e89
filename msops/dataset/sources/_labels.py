"""From the names of classes to labels, and from a file's numbers to columns."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Annotated, Any

import numpy as np

from ...core.checks import Must
from ...formats.streams import BadFile
from ..files import is_utf8, tell


def _are_labels(classes: dict) -> bool:
    return all(isinstance(label, int) and -(2**31) <= label < 2**31 for label in classes.values())


ClassIndexing = Annotated[dict, Must("from names to ints within int32", _are_labels)] | None


def numbered(names: Iterable[str], class_indexing: ClassIndexing, place: Any) -> dict[str, int]:
    """The label of each class that is read: as `class_indexing` says, or else by the order of the names' bytes."""
    found = sorted(set(names), key=lambda name: name.encode("utf-8", "surrogateescape"))
    if not class_indexing:
        return dict(zip(found, range(len(found))))
    absent = sorted(class_indexing.keys() - set(found), key=str)
    spellings = {str(name).strip().casefold() for name in absent}
    for name in found:
        if absent and name not in class_indexing and (name.casefold() in spellings or not is_utf8(name)):
            raise BadFile(f"{place} has the class {name!r}, which 'class_indexing' spells otherwise: {absent[:5]}")
    tell(f"'class_indexing' names classes that {place} does not have", absent)
    return dict(class_indexing)


def unsigned(name: str, numbers: Any) -> np.ndarray:
    """A uint32 column, with a row for each number. A fraction is cut, as in MindSpore, but nothing wraps."""
    values = np.array(numbers, float)
    if values.ndim != 1:
        raise ValueError(f"{name!r} must be a number")
    if not (fits := (values >= 0) & (values < 2**32)).all():
        raise ValueError(f"{name!r} must be from 0 to {2**32 - 1}, but is {numbers[fits.argmin()]!r}")
    return values.astype(np.uint32).reshape(-1, 1)
