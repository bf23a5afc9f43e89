"""Chinese words, by the `jieba` library's two searches on the user's own dictionary and model."""

from __future__ import annotations

import enum
import io
import itertools
import os
import re
import statistics
from collections.abc import Iterable, Iterator

from ...core.checks import NonNegativeInt, checked
from ...core.namespaces import optional
from ...formats.streams import BadFile
from ..files import blaming, existing_file, lines
from .base import Tokenizer

__all__ = ["JiebaMode", "JiebaTokenizer"]

_STATES = "BEMS"  # a character begins a word, ends it, is in its middle, or is single
_SEPARATORS = "([ \t\n，。])"
_ASCII_WORDS = r"([A-Za-z][A-Za-z0-9]*|[0-9][0-9.]*|[\x00-\x7f])"


class JiebaMode(enum.IntEnum):
    """MP takes the likeliest words of the dictionary, HMM guesses words, and MIX guesses where MP finds none."""

    MIX, MP, HMM = range(3)


def _hidden_markov_model(path: os.PathLike) -> tuple[dict, dict, dict]:
    """The log-probabilities of the first state, of each next state, and of each character in a state."""
    rows = [text for _, text in lines(path) if not text.startswith("#")]
    with blaming(path):
        first, *following = (dict(zip(_STATES, map(float, row.split()), strict=True)) for row in rows[:5])
        emitted = [{entry[0]: float(entry[2:]) for entry in row.split(",")} for row in rows[5:]]
        return first, dict(zip(_STATES, following, strict=True)), dict(zip(_STATES, emitted, strict=True))


def _dictionary(path: os.PathLike) -> list[tuple[str, int]]:
    entries = []
    for place, line in lines(path):
        word, count, *_ = *line.split(), ""
        if not count.isdecimal():
            raise BadFile(f"{place}: it must be a word and its count")
        entries.append((word, int(count)))
    if not any(count for _, count in entries):
        raise BadFile(f"{path} holds no words")
    return entries


class JiebaTokenizer(Tokenizer):
    """`mp_path` is a dictionary, with a word and its count on each line. `hmm_path` is cppjieba's model."""

    @checked
    def __init__(
        self,
        hmm_path: str | os.PathLike,
        mp_path: str | os.PathLike,
        mode: JiebaMode = JiebaMode.MIX,
        with_offsets: bool = False,
    ) -> None:
        super().__init__(with_offsets)
        self.mode, self.model = mode, _hidden_markov_model(existing_file("hmm_path", hmm_path))
        self.words = optional("jieba", "text").Tokenizer()
        entries = "".join(f"{word} {count}\n" for word, count in _dictionary(existing_file("mp_path", mp_path)))
        # `initialize` would write a cache file
        self.words.FREQ, self.words.total = self.words.gen_pfdict(io.BytesIO(entries.encode()))
        self.words.initialized = True
        self.usual_count = statistics.median_high(filter(None, self.words.FREQ.values()))

    @checked
    def add_word(self, word: str, freq: NonNegativeInt | None = None) -> None:
        """Enter a word. The higher its count `freq`, the likelier it stays in one piece."""
        self.words.add_word(word, freq or self.usual_count)

    @checked
    def add_dict(self, user_dict: dict | str | os.PathLike) -> None:
        """Add words with their counts, or a file with a word, and perhaps a count, on each line."""
        if not isinstance(user_dict, dict):
            entries = (text.split() for _, text in lines(existing_file("user_dict", user_dict)))
            user_dict = {word: int(rest[0]) if rest and rest[0].isdigit() else None for word, *rest in entries}
        for word, count in user_dict.items():
            self.add_word(word, count)

    def _known(self, text: str) -> Iterator[str]:
        best: dict[int, tuple[float, int]] = {}  # for each start, the score and the word's last character
        self.words.calc(text, self.words.get_DAG(text), best)
        start = 0
        while start < len(text):
            yield text[start : best[start][1] + 1]
            start = best[start][1] + 1

    def _guessed(self, text: str) -> Iterator[str]:
        for part in filter(None, re.split(_ASCII_WORDS, text)):
            if part.isascii():
                yield part
            else:
                _, states = optional("jieba.finalseg", "text").viterbi(part, _STATES, *self.model)
                yield from (part[word.start() : word.end()] for word in re.finditer("[BM]*[ES]", "".join(states)))

    def _cut(self, text: str) -> Iterator[str]:
        if self.mode != JiebaMode.MIX:
            yield from self._known(text) if self.mode == JiebaMode.MP else self._guessed(text)
            return
        for are_single, group in itertools.groupby(self._known(text), lambda word: len(word) == 1):
            words = list(group)
            yield from self._guessed("".join(words)) if are_single else words

    def pieces(self, text: str) -> Iterable[tuple[str, bool]]:
        return ((word, True) for part in re.split(_SEPARATORS, text) for word in self._cut(part))
