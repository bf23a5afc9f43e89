"""XML as labelling tools write it, and as MindSpore's parser took it.

A strict parser refuses a bare `&`, a path in a local encoding, or a blank first line. The parser for HTML takes them.
"""

from __future__ import annotations

import json
from html.parser import HTMLParser
from typing import Any
from xml.etree.ElementTree import Element, SubElement

from ..files import blaming, whole

MOST_BYTES = 2**24
MOST_DEPTH = 100


class _Tree(HTMLParser):
    """Tags come in lower case and without a prefix. Each must be closed, so that a cut file loses nothing unseen."""

    CDATA_CONTENT_ELEMENTS = RCDATA_CONTENT_ELEMENTS = ()  # type: ignore[assignment, misc]  # <title> is not special

    def __init__(self) -> None:
        super().__init__()
        self.open: list[tuple[Element, list[str]]] = [(Element("document"), [])]  # each with its text so far

    def handle_starttag(self, tag: str, attrs: Any) -> None:
        if len(self.open) > MOST_DEPTH:
            raise ValueError(f"its elements are nested past the limit of {MOST_DEPTH} levels")
        self.open.append((SubElement(self.open[-1][0], tag.rpartition(":")[2]), []))

    def handle_endtag(self, tag: str) -> None:
        element, text = self.open.pop()
        if not self.open or element.tag != tag.rpartition(":")[2]:
            raise ValueError(f"</{tag}> in line {self.getpos()[0]} does not close the last element that was opened")
        element.text = "".join(text)

    def handle_data(self, data: str) -> None:
        self.open[-1][1].append(data)

    def unknown_decl(self, data: str) -> None:
        self.handle_data(data.removeprefix("CDATA["))


def read_xml(path: Any) -> Element:
    """An element that holds the file's root. Bytes that are not UTF-8 come as surrogates."""
    content, tree = whole(path, MOST_BYTES), _Tree()
    with blaming(path):
        try:
            tree.feed(content.decode(json.detect_encoding(content), "surrogateescape"))
        except AssertionError as error:  # the parser's way to refuse a `<![` that it does not know
            raise ValueError(error) from None
        if len(tree.open) > 1:
            raise ValueError(f"it ends before <{tree.open[-1][0].tag}> is closed")
    return tree.open[0][0]
