"""Tables from tokens to ids or vectors, and the transforms that look tokens up in them."""

from __future__ import annotations

import collections
import functools
import itertools
import math
import os
import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import numpy as np

from ...core.checks import Must, NonNegativeInt, PositiveInt, checked, renamed, requirement
from ...core.tensor import dtype as mstype
from ...formats.streams import BadFile
from ..base import Dataset
from ..files import blaming, existing_file, lines, tell, tell_of_marks, text_lines
from ..rows import is_text, listed, positions
from ..schema import numpy_type
from .base import TextTensorOperation, to_str

__all__ = ["CharNGram", "FastText", "GloVe", "Lookup", "ToVectors", "Vectors", "Vocab"]

Frequencies = Annotated[
    tuple[NonNegativeInt | None, NonNegativeInt | None],
    Must("in the order (low, high)", lambda ends: None in ends or ends[0] <= ends[1]),
]


def strings_of(dataset: Dataset, columns: Any) -> Iterator[str]:
    """Every string in these columns, or in all."""
    names = dataset.get_col_names()
    chosen = positions(listed(columns) or names, names)
    for row in dataset.one_pass():
        for position in chosen:
            if not is_text(row[position]):
                raise RuntimeError(f"the column {names[position]!r} must hold strings, but is {row[position].dtype}")
            yield from to_str(row[position]).ravel().tolist()


def _as_strings(tokens: Any) -> list[str]:
    if not isinstance(tokens, np.ndarray):
        return listed(tokens)
    return (to_str(tokens) if is_text(tokens) else tokens).ravel().tolist()


def _words_in(path: Any, count: int | None) -> list[str]:
    """A file's first lines without their ends. A CR that stands alone is a word, unless all lines end in CRLF."""
    found = list(itertools.islice(text_lines(path), count))
    is_unix = any(line.endswith("\n") and not line.endswith("\r\n") for line in found)
    is_old_mac = not any(line.endswith("\n") for line in found)
    words = [line.removesuffix("\n" if is_unix else "\r" if is_old_mac else "\r\n") for line in found]
    for number, word in enumerate(words, start=1):
        if "\r" in word.strip():
            raise BadFile(f"{path}, line {number}: a CR stands between two words; give all lines the same end")
    if words[-2:] == ["", ""]:  # MindSpore took one blank line for a word, and refused more
        while words and not words[-1]:
            words.pop()
    return [word.rstrip("\r") or word for word in words]


class Vocab:
    """An id for each token. `special_tokens` get the first ids, or without `special_first` the last."""

    def __init__(self) -> None:
        self.ids: dict[str, int] = {}

    @classmethod
    @checked
    def from_dict(cls, word_dict: dict) -> Vocab:
        """A vocabulary with these words and numbers."""
        vocab = cls()
        for word, number in word_dict.items():
            vocab.ids[requirement(str).enforce("word", word)] = requirement(NonNegativeInt).enforce("id", number)
        return vocab

    @classmethod
    def _numbered(cls, words: list[str], special: list[str] | None, special_first: bool, error: type) -> Vocab:
        tokens = [*listed(special), *words] if special_first else [*words, *listed(special)]
        if repeated := [token for token, count in collections.Counter(tokens).items() if count > 1]:
            token = repr(repeated[0]) if repeated[0] else "the empty word, which a blank line stands for,"
            raise error(f"{token} occurs twice among the words and the special tokens")
        vocab = cls()
        vocab.ids = {token: number for number, token in enumerate(tokens)}
        return vocab

    @classmethod
    @checked
    def from_list(
        cls, word_list: list[str], special_tokens: list[str] | None = None, special_first: bool = True
    ) -> Vocab:
        """Number the words in order, with the special tokens first or last."""
        return cls._numbered(word_list, special_tokens, special_first, ValueError)

    @classmethod
    @checked
    def from_file(
        cls,
        file_path: str | os.PathLike,
        delimiter: str | None = "",
        vocab_size: PositiveInt | None = None,
        special_tokens: list[str] | None = None,
        special_first: bool = True,
    ) -> Vocab:
        """A word to a line: what comes before any character of `delimiter`."""
        tell_of_marks([file_path])
        with blaming(file_path):
            words = _words_in(file_path, vocab_size)
            if delimiter:
                end = re.compile(f"[{re.escape(delimiter)}]")
                words = [end.split(word, maxsplit=1)[0] for word in words]
            spaced = [repr(word) for word in words if not word or word != word.strip(" \t") != ""]
            tell(f"words of {file_path} that are empty or have spaces around them are kept, as in MindSpore", spaced)
            return cls._numbered(words, special_tokens, special_first, ValueError)

    @classmethod
    @checked
    def from_dataset(
        cls,
        dataset: Dataset,
        columns: str | Sequence[str] | None = None,
        freq_range: Frequencies | None = None,
        top_k: PositiveInt | None = None,
        special_tokens: list[str] | None = None,
        special_first: bool = True,
    ) -> Vocab:
        """The `top_k` commonest words whose counts are in `freq_range`. Ties are in alphabetical order."""
        least, most = freq_range or (None, None)
        low, high = least or 0, math.inf if most is None else most
        counts = collections.Counter(strings_of(dataset, columns))
        words = sorted((word for word in counts if low <= counts[word] <= high), key=lambda word: (-counts[word], word))
        return cls._numbered(words[:top_k], special_tokens, special_first, RuntimeError)

    @functools.cached_property
    def _tokens(self) -> dict[int, str]:
        return {number: token for token, number in self.ids.items()}

    def vocab(self) -> dict[str, int]:
        """The number of each word."""
        return dict(self.ids)

    @checked
    def tokens_to_ids(self, tokens: str | list[str] | np.ndarray) -> int | list[int]:
        """-1 for an unknown token. One token gives one id, and not a list."""
        ids = [self.ids.get(token, -1) for token in _as_strings(tokens)]
        return ids[0] if len(ids) == 1 else ids

    @checked
    def ids_to_tokens(self, ids: NonNegativeInt | list[NonNegativeInt] | np.ndarray) -> str | list[str]:
        """An empty string for an unknown id. One id gives one token, and not a list."""
        tokens = [self._tokens.get(number, "") for number in np.ravel(ids).tolist()]
        return tokens[0] if len(tokens) == 1 else tokens


def numeric_type(data_type: Any) -> np.dtype:
    kind = numpy_type(requirement(mstype.Type).enforce("data_type", data_type))
    if kind.kind not in "biuf":
        raise TypeError(f"'data_type' must be a type of numbers, but got {data_type}")
    return kind


class Lookup(TextTensorOperation):
    """Each token's id. One that `vocab` lacks gets that of `unknown_token`, which in 0.5 was the id itself."""

    @renamed(unknown="unknown_token")
    @checked
    def __init__(
        self, vocab: Vocab, unknown_token: str | NonNegativeInt | None = None, data_type: Any = mstype.int32
    ) -> None:
        if isinstance(unknown_token, str) and unknown_token not in vocab.ids:
            raise RuntimeError(f"the 'unknown_token' {unknown_token!r} is not in the vocabulary")
        self.vocab, self.data_type = vocab, numeric_type(data_type)
        self.unknown_id = vocab.ids[unknown_token] if isinstance(unknown_token, str) else unknown_token

    def apply(self, column: np.ndarray) -> np.ndarray:
        tokens = self.strings(column)
        ids = [self.vocab.ids.get(token, self.unknown_id) for token in tokens]
        if None in ids:
            raise RuntimeError(f"{tokens[ids.index(None)]!r} is not in the vocabulary, and there is no 'unknown_token'")
        wide = np.array(ids, np.int64)
        narrow = wide.astype(self.data_type)
        if self.data_type.kind != "b" and (narrow != wide).any():
            raise RuntimeError(f"the id {wide[narrow != wide][0]} does not fit the 'data_type' {self.data_type}")
        return narrow.reshape(column.shape)


class _Vectors:
    def __init__(self) -> None:
        self.vectors: dict[str, np.ndarray] = {}
        self.width = 0

    @classmethod
    @checked
    def from_file(cls, file_path: str | os.PathLike, max_vectors: NonNegativeInt | None = None) -> _Vectors:
        """Read a text file in which each line is a word and its vector."""
        table = cls()
        found = lines(existing_file("file_path", file_path))
        without_header = itertools.dropwhile(lambda line: len(line[1].split(None, 2)) == 2, found)  # "count width"
        for place, line in itertools.islice(without_header, max_vectors or None):
            with blaming(place):
                token, _, rest = line.partition(" ")
                if not (numbers := rest.split()):
                    raise ValueError("it must be a token and its numbers, with spaces between them")
                table.width = table.width or len(numbers)
                if len(numbers) != table.width:
                    raise ValueError(f"there are {len(numbers)} numbers, but the first vector has {table.width}")
                table.vectors.setdefault(token, np.array(numbers, np.float32))
        if not table.width:
            raise RuntimeError(f"{file_path} holds no vectors")
        return table

    def lookup(self, token: str, unknown: np.ndarray, lower_case_backup: bool) -> np.ndarray:
        is_lowered = lower_case_backup and token not in self.vectors
        return self.vectors.get(token.lower() if is_lowered else token, unknown)


class Vectors(_Vectors):
    """Word vectors, from a file whose lines are a token and its numbers."""


class GloVe(_Vectors):
    """The vectors of a file such as glove.6B.50d.txt."""


class FastText(_Vectors):
    """The vectors of a .vec file."""


class CharNGram(_Vectors):
    """Vectors of runs of two to four characters, such as 3gram-#BEGIN#th. A word's is the mean over its runs."""

    def lookup(self, token: str, unknown: np.ndarray, lower_case_backup: bool) -> np.ndarray:
        letters = ["#BEGIN#", *(token.lower() if lower_case_backup else token), "#END#"]
        runs = (f"{n}gram-{''.join(letters[i : i + n])}" for n in (2, 3, 4) for i in range(len(letters) - n + 1))
        known = [vector for run in runs if ((vector := self.vectors.get(run, unknown)) != unknown).any()]
        return np.mean(known, 0) if known else unknown


class ToVectors(TextTensorOperation):
    """Each token's vector, or else that of its lower case if `lower_case_backup`, or else `unk_init` or zeros."""

    @checked
    def __init__(
        self, vectors: _Vectors, unk_init: Sequence[float] | None = None, lower_case_backup: bool = False
    ) -> None:
        if unk_init and len(unk_init) != vectors.width:
            raise RuntimeError(f"'unk_init' must hold {vectors.width} numbers, but has {len(unk_init)}")
        self.table, self.lower_case_backup = vectors, lower_case_backup
        self.unknown = np.array(unk_init or [0] * vectors.width, np.float32)

    def _vector(self, token: str) -> np.ndarray:
        return self.table.lookup(token, self.unknown, self.lower_case_backup)

    def apply(self, column: np.ndarray) -> np.ndarray:
        vectors = np.array([self._vector(token) for token in self.strings(column)], np.float32)
        return vectors[0] if column.size == 1 else vectors.reshape(column.size, len(self.unknown))
