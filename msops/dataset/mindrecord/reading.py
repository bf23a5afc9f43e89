"""FileReader and MindPage."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from ...formats.mindrecord.reader import Reader
from ...formats.streams import BadFile
from . import errors
from .errors import SUCCESS, MSRStatus

__all__ = ["FileReader", "MindPage"]


def open_reader(file_name: Any, num_consumer: int = 1) -> Reader:
    errors.int_within("num_consumer", num_consumer, 1, 128)
    is_list = isinstance(file_name, list) and file_name
    try:
        return Reader(list(map(errors.file_path, file_name)) if is_list else errors.file_path(file_name))
    except BadFile as error:
        raise errors.MRMOpenError(str(error)) from None


class FileReader:
    """Reads rows as dicts, in order."""

    def __init__(
        self, file_name: Any, num_consumer: int = 4, columns: list[str] | None = None, operator: Any = None
    ) -> None:
        if (columns and not isinstance(columns, list)) or operator:
            raise errors.ParamTypeError("'columns' must be a list of names, and 'operator' must be None")
        reader = open_reader(file_name, num_consumer)
        names = reader.chosen(columns)
        self._rows = (reader.read(row, names) for row in range(len(reader)))

    def get_next(self) -> Iterator[dict[str, Any]]:
        """The rows that have not been read yet."""
        while (row := next(self._rows, None)) is not None:
            yield row

    def close(self) -> None:
        """Stop reading, and release the files."""
        self._rows.close()

    finish = close


class MindPage:
    """Groups rows by the value of an index field, and reads a group page by page."""

    def __init__(self, file_name: Any, num_consumer: int = 4) -> None:
        self._reader = open_reader(file_name, num_consumer)
        self._field: str | None = None
        self._groups: dict[str, list[int]] = {}
        self._names: list[str] = []

    def get_category_fields(self) -> list[str]:
        """The indexed fields, by any of which rows can be grouped."""
        return list(self._reader.index_fields)

    candidate_fields = property(get_category_fields)

    def set_category_field(self, category_field: str) -> MSRStatus:
        """Group the rows by their value in this field."""
        if not category_field or not isinstance(category_field, str):
            raise errors.ParamTypeError(f"'category_field' must be a field's name, but got {category_field!r}")
        if category_field not in self.candidate_fields:
            raise errors.MRMDefineCategoryError(f"{category_field!r} is not one of {self.candidate_fields}")
        groups: dict[str, list[int]] = {}
        for row, value in enumerate(self._reader.column(category_field)):
            is_whole = isinstance(value, float) and value.is_integer()
            groups.setdefault(str(int(value) if is_whole else value), []).append(row)
        self._field, self._groups = category_field, dict(sorted(groups.items()))
        self._names = list(self._groups)
        return SUCCESS

    category_field = property(lambda self: self._field, set_category_field)  # type: ignore[arg-type]

    def _categories(self) -> dict[str, list[int]]:
        if self._field is None:
            raise errors.MRMDefineCategoryError("set 'category_field' first")
        return self._groups

    def read_category_info(self) -> str:
        """JSON: each category's id, name and count."""
        named = enumerate(self._categories().items())
        categories = [{"count": len(rows), "id": number, "name": name} for number, (name, rows) in named]
        return json.dumps({"categories": categories, "key": f"{self._field}_0"}, separators=(",", ":"))

    def read_at_page_by_id(self, category_id: int, page: int, num_row: int) -> list[dict[str, Any]]:
        """One page of `num_row` rows, from the group with this number."""
        if errors.int_within("category_id", category_id, 0) >= len(self._categories()):
            raise errors.MRMFetchDataError(f"there are {len(self._groups)} categories, so none has id {category_id}")
        return self.read_at_page_by_name(self._names[category_id], page, num_row)

    def read_at_page_by_name(self, category_name: str, page: int, num_row: int) -> list[dict[str, Any]]:
        """One page of `num_row` rows, from the group with this value."""
        if not isinstance(category_name, str):
            raise errors.ParamValueError(f"'category_name' must be a str, but got {category_name!r}")
        start = errors.int_within("page", page, 0) * errors.int_within("num_row", num_row, 1)
        rows = self._categories().get(category_name, [])[start : start + num_row]
        if not rows:
            raise errors.MRMFetchDataError(f"there is no page {page} of a category {category_name!r}")
        return [self._reader.read(row, self._reader.chosen(None)) for row in rows]
