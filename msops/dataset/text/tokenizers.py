"""Transforms from a string to its tokens."""

from __future__ import annotations

import functools
import itertools
import re
import string
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Annotated, Any

import numpy as np

from ...core.checks import Must, checked, describe
from ...core.namespaces import optional
from ..transforms.base import PyTensorOperation
from .base import Token, Tokenizer, byte_length, to_str
from .normalization import NormalizeForm, folded, icu_pattern, normalized
from .vocabulary import Vocab

__all__ = [
    "BasicTokenizer",
    "BertTokenizer",
    "PythonTokenizer",
    "RegexTokenizer",
    "UnicodeCharTokenizer",
    "UnicodeScriptTokenizer",
    "WhitespaceTokenizer",
    "WordpieceTokenizer",
]

ByteCount = Annotated[int, Must("from 0 to 2**32 - 1", lambda n: 0 <= n < 2**32)]

_MARKERS = r"\[(?:CLS|SEP|UNK|PAD|MASK)\]"
_IDEOGRAPHS = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002a6df\U0002a700-\U0002ceaf\U0002f800-\U0002fa1f"


def _runs(text: str, kind_of: Callable[[str], Any]) -> Iterator[tuple[str, Any]]:
    """Each longest stretch of characters of one kind, and that kind."""
    return (("".join(run), kind) for kind, run in itertools.groupby(text, kind_of))


def _is_space(character: str) -> bool:
    return character.isspace() and not "\x1c" <= character <= "\x1f"  # Unicode does not count these four


class UnicodeCharTokenizer(Tokenizer):
    """A token for each character."""

    def pieces(self, text: str) -> Iterable[tuple[str, bool]]:
        return ((character, True) for character in text)


class WhitespaceTokenizer(Tokenizer):
    """A token for each run of characters between spaces."""

    def pieces(self, text: str) -> Iterable[tuple[str, bool]]:
        return ((run, not is_space) for run, is_space in _runs(text, _is_space))


@functools.cache
def _scripts() -> Any:
    """A pattern with a group for each script. `regex` lists them only in its private table."""
    _, names = optional("regex._regex", "text").get_properties()["SCRIPT"]
    one_name_each = {number: name for name, number in names.items()}
    return icu_pattern("|".join(rf"(\p{{Script={name}}})" for name in one_name_each.values()))


@functools.cache
def _script_of(character: str) -> int | None:
    return None if _is_space(character) else _scripts().match(character).lastindex


class UnicodeScriptTokenizer(Tokenizer):
    """Cuts at white space, and where the script changes, as from Latin to Han or to punctuation."""

    @checked
    def __init__(self, keep_whitespace: bool = False, with_offsets: bool = False) -> None:
        super().__init__(with_offsets)
        self.keep_whitespace = keep_whitespace

    def pieces(self, text: str) -> Iterable[tuple[str, bool]]:
        return ((run, self.keep_whitespace or script is not None) for run, script in _runs(text, _script_of))


class RegexTokenizer(Tokenizer):
    """Cuts at each match of `delim_pattern`. A delimiter that matches `keep_delim_pattern` is a token too."""

    @checked
    def __init__(self, delim_pattern: str, keep_delim_pattern: str = "", with_offsets: bool = False) -> None:
        super().__init__(with_offsets)
        self.delimiters, self.kept = icu_pattern(delim_pattern), icu_pattern(keep_delim_pattern)

    def pieces(self, text: str) -> Iterable[tuple[str, bool]]:
        start = 0
        for delimiter in self.delimiters.finditer(text):
            yield text[start : delimiter.start()], True
            yield delimiter[0], bool(self.kept.fullmatch(delimiter[0]))
            start = delimiter.end()
        yield text[start:], True


@functools.cache
def _bert_kind(character: str) -> str:
    is_punctuation = character in string.punctuation or unicodedata.category(character).startswith("P")
    if is_punctuation or re.match(f"[{_IDEOGRAPHS}]", character):
        return "alone"
    return "space" if _is_space(character) else "word"


class BasicTokenizer(Tokenizer):
    """BERT's first pass: words, and each punctuation mark and ideograph alone. Offsets are in the cleaned text.

    `lower_case` also strips accents, and stands in for `normalization_form`. `preserve_unused_token` keeps [CLS],
    [unused1] and the like whole.
    """

    @checked
    def __init__(
        self,
        lower_case: bool = False,
        keep_whitespace: bool = False,
        normalization_form: NormalizeForm = NormalizeForm.NONE,
        preserve_unused_token: bool = True,
        with_offsets: bool = False,
    ) -> None:
        super().__init__(with_offsets)
        self.lower_case, self.keep_whitespace = lower_case, keep_whitespace
        self.normalization_form, self.preserve_unused_token = normalization_form, preserve_unused_token

    def _around(self, pattern: str, text: str) -> Iterable[tuple[str, bool]]:
        """The text in parts, and whether each is a marker to preserve."""
        parts = re.split(f"({pattern})", text) if self.preserve_unused_token else [text]
        return zip(parts, itertools.cycle([False, True]))

    def _cleaned(self, text: str) -> str:
        if self.lower_case:
            text = "".join(part if is_marker else folded(part) for part, is_marker in self._around(_MARKERS, text))
            text = "".join(one for one in normalized(text, NormalizeForm.NFD) if unicodedata.category(one) != "Mn")
        else:
            text = normalized(text, self.normalization_form)
        return "".join(" " if unicodedata.category(one) in ("Cc", "Cf") else one for one in text)

    def pieces(self, text: str) -> Iterable[tuple[str, bool]]:
        for part, is_marker in self._around(_MARKERS + r"|\[unused\d+\]", self._cleaned(text)):
            for run, kind in [(part, "word")] if is_marker else _runs(part, _bert_kind):
                for piece in run if kind == "alone" else [run]:
                    yield piece, self.keep_whitespace or kind != "space"


class WordpieceTokenizer(Tokenizer):
    """Cuts each word into the longest pieces that `vocab` has, from the left.

    A word that is too long or cannot be cut becomes `unknown_token`, or stays whole if that is empty.
    """

    @checked
    def __init__(
        self,
        vocab: Vocab,
        suffix_indicator: str = "##",
        max_bytes_per_token: ByteCount = 100,
        unknown_token: str = "[UNK]",
        with_offsets: bool = False,
    ) -> None:
        super().__init__(with_offsets)
        self.vocab, self.suffix_indicator = vocab, suffix_indicator
        self.max_bytes_per_token, self.unknown_token = max_bytes_per_token, unknown_token

    def subwords(self, word: str, offset: int) -> list[Token]:
        unknown = self.unknown_token or word
        if byte_length(word) > self.max_bytes_per_token:
            return [(unknown, offset, offset + byte_length(unknown))]
        found: list[Token] = []
        rest, start = word, offset
        while rest:
            prefix = self.suffix_indicator if found else ""
            length = next((n for n in range(len(rest), 0, -1) if prefix + rest[:n] in self.vocab.ids), 0)
            if not length:
                return [(unknown, offset, offset + byte_length(word))]
            end = start + byte_length(rest[:length])
            found.append((prefix + rest[:length], start, end))
            rest, start = rest[length:], end
        return found

    def apply(self, words: np.ndarray, starts: Any = None, ends: Any = None) -> Any:
        """The offsets, if given, are those of the words; only their starts matter."""
        offsets = itertools.repeat(0) if starts is None else starts.tolist()
        return self.columns(itertools.chain(*map(self.subwords, self.strings(words, 0, 1), offsets)))


class BertTokenizer(Tokenizer):
    """`BasicTokenizer`, then `WordpieceTokenizer`."""

    def __init__(
        self,
        vocab: Vocab,
        suffix_indicator: str = "##",
        max_bytes_per_token: ByteCount = 100,
        unknown_token: str = "[UNK]",
        lower_case: bool = False,
        keep_whitespace: bool = False,
        normalization_form: NormalizeForm = NormalizeForm.NONE,
        preserve_unused_token: bool = True,
        with_offsets: bool = False,
    ) -> None:
        super().__init__(with_offsets)
        self.basic = BasicTokenizer(lower_case, keep_whitespace, normalization_form, preserve_unused_token)
        self.wordpiece = WordpieceTokenizer(vocab, suffix_indicator, max_bytes_per_token, unknown_token)

    def tokens(self, text: str) -> Iterable[Token]:
        return (token for word, start, _ in self.basic.tokens(text) for token in self.wordpiece.subwords(word, start))


class PythonTokenizer(PyTensorOperation):
    """Calls a function from a `str` to a list of them, on each string of a column."""

    @checked
    def __init__(self, tokenizer: Callable[[str], Any]) -> None:
        self.tokenizer = tokenizer

    def parts(self) -> Sequence[Callable[..., Any]]:
        return [self.tokenizer]

    def apply(self, column: np.ndarray) -> np.ndarray:
        if not isinstance(column, np.ndarray) or column.dtype.kind not in "SU":
            raise TypeError(f"PythonTokenizer takes a NumPy array of strings, but got {describe(column)}")
        rows = [list(self.tokenizer(text)) for text in to_str(column).ravel().tolist()]
        if len({len(row) for row in rows}) > 1:
            raise RuntimeError("the strings of one column must give equally many tokens; tokenize before batching")
        return np.array(rows, str).reshape(*column.shape, len(rows[0]) if rows else 0)
