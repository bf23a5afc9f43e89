"""Print where releases and devices contradict each other."""

from __future__ import annotations

import argparse

from ..core.settings import differences
from ..core.settings.target import When

_PREFACE = """# Where releases and devices differ

msops takes the side of the program's [release](projects.md) and of its `device_target`. `msops differences` writes this
page from `core/settings/differences/`.

| Subject | Under | It is | Otherwise |
| --- | --- | --- | --- |"""


def configure(parser: argparse.ArgumentParser) -> None:
    """There are no options."""


def main(options: argparse.Namespace) -> int:  # noqa: ARG001
    print(reference(), end="")
    return 0


def reference() -> str:
    rows = [
        f"| {row.subject} | {'; '.join(map(_in_words, row.when))} | {row.then} | {row.otherwise} |"
        for row in differences.ALL.values()
    ]
    return "\n".join([_PREFACE, *rows, ""])


def _in_words(when: When) -> str:
    phrases = {"on": when.on.replace(" ", " or "), "since": f"from {when.since}", "until": f"up to {when.until}"}
    return " ".join(text for field, text in phrases.items() if getattr(when, field) != getattr(When(), field))
