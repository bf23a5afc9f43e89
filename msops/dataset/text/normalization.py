"""Transforms from a string to a string."""

from __future__ import annotations

import enum
import re
import unicodedata
from typing import Any

from ...core.checks import checked
from ...core.namespaces import optional
from .base import Rewriter

__all__ = ["CaseFold", "FilterWikipediaXML", "NormalizeForm", "NormalizeUTF8", "RegexReplace"]

# Unicode's "default ignorable" characters: soft hyphens, joiners, direction marks and variation selectors.
_IGNORABLE = (
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164"
    "\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufff8\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)


class NormalizeForm(enum.IntEnum):
    """Unicode's normal forms: composed (C) or decomposed (D), and with K, plain letters for their variants."""

    NONE, NFC, NFKC, NFD, NFKD = range(5)


def normalized(text: str, form: NormalizeForm) -> str:
    return text if form == NormalizeForm.NONE else unicodedata.normalize(form.name, text)  # type: ignore[arg-type]


def folded(text: str) -> str:
    """Unicode's NFKC_Casefold."""
    lower_case = unicodedata.normalize("NFKC", text).casefold()
    return unicodedata.normalize("NFKC", re.sub(_IGNORABLE, "", lower_case))


def icu_pattern(pattern: str) -> Any:
    r"""Compile a pattern in ICU's dialect, which has \p{Han}, \x{4E00} and operations on sets."""
    regex = optional("regex", "text")
    spelled = re.sub(r"\\\\|\\x\{(\w+)\}", lambda found: rf"\U{found[1]:0>8}" if found[1] else found[0], pattern)
    try:
        return regex.compile(spelled, regex.VERSION1)
    except regex.error as error:
        raise RuntimeError(f"{pattern!r} is not a regular expression: {error}") from None


class CaseFold(Rewriter):
    """Lower case, in the form NFKC."""

    def rewrite(self, text: str) -> str:
        return folded(text)


class NormalizeUTF8(Rewriter):
    """Brings each string into one of Unicode's normal forms."""

    @checked
    def __init__(self, normalize_form: NormalizeForm = NormalizeForm.NFKC) -> None:
        self.normalize_form = normalize_form

    def rewrite(self, text: str) -> str:
        return normalized(text, self.normalize_form)


class RegexReplace(Rewriter):
    """In `replace`, $1 or ${name} is a group, and a backslash makes the next character plain."""

    @checked
    def __init__(self, pattern: str, replace: str, replace_all: bool = True) -> None:
        self.pattern, self.replace, self.replace_all = icu_pattern(pattern), replace, replace_all

    def _replacement(self, match: Any) -> str:
        def expanded(reference: re.Match[str]) -> str:
            plain, number, name = reference.groups()
            return plain or match[name or int(number)] or ""

        return re.sub(r"\\(.)|\$(\d+)|\$\{(\w+)\}", expanded, self.replace)

    def rewrite(self, text: str) -> str:
        try:
            return self.pattern.sub(self._replacement, text, count=0 if self.replace_all else 1)
        except IndexError:
            raise RuntimeError(f"{self.replace!r} names a group that {self.pattern.pattern!r} lacks") from None


_DIGITS = "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"
# The steps of Matt Mahoney's wikifil.pl, which made the corpus text8. MindSpore ran them in the order of the patterns'
# spelling, in which the marks that some of them seek are gone by their turn. These are the ones that had an effect.
_WIKI_STEPS: list[tuple[str, Any]] = [
    ("&[^;]*;", " "),
    *((str(n), f" {word} ") for n, word in enumerate(_DIGITS)),
    ("<.*>|R", ""),
    ("<[^>]*>", ""),
    ("[A-Z]", lambda letter: letter[0].lower()),
    ("[^a-z\n]+", " "),
    ("\n ", ""),
    (r"\s+", " "),
]


class FilterWikipediaXML(Rewriter):
    """Wikipedia's markup as lower-case words, with digits spelled out. As in MindSpore, a capital R is dropped."""

    def rewrite(self, text: str) -> str:
        if "#redirect" in text or "#REDIRECT" in text:
            return ""
        for pattern, replacement in _WIKI_STEPS:
            text = re.sub(pattern, replacement, text).strip()
        return text
