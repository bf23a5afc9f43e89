"""The short spelling of legacy module paths that the tables use."""

import re
from collections.abc import Iterator


def expanded(pattern: str) -> Iterator[str]:
    """Each path of a pattern such as "nn.{loss,optim}", in which braces list choices."""
    if choices := re.search(r"\{(.*?)\}", pattern):
        for choice in choices[1].split(","):
            yield from expanded(pattern[: choices.start()] + choice + pattern[choices.end() :])
    else:
        yield f"mindspore.{pattern}".rstrip(".")
