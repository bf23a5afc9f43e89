"""A scene as a still picture. The font is monospaced, so text can be measured without a browser."""

from __future__ import annotations

import html
import re
import unicodedata
from collections.abc import Iterator

from .layout import Box
from .page import asset
from .scene import Scene
from .text import shortened

LETTER, LINE, PADDING = 7.3, 16, 8  # pixels, for a font of 12
MOST_LETTERS = 36
ROW_GAP, BOX_GAP, LANE, MARGIN, ARROW = 30, 16, 10, 12, 6


class Figure:
    """A box with its size, and once it is drawn, its position."""

    def __init__(self, box: Box, is_root: bool = False) -> None:
        self.box = box
        self.rows = [[Figure(child) for child in row] for row in box.rows] if box.is_open else []
        texts = [("title", box.title), *([] if box.is_open else [line[:2] for line in box.lines])]
        self.texts = [] if is_root or box.kind == "lane" else [(role, _fitted(text)) for role, text in texts]
        self.head = len(self.texts) * LINE + (PADDING if box.kind == "port" else 1.5 * PADDING)
        self.width = max([LANE, *(_letters(text) * LETTER + 2 * PADDING for _, text in self.texts)])
        self.height = self.head
        if self.rows:
            self.width = max(self.width, *(_width(row) + 2 * MARGIN for row in self.rows))
            self.height += sum(_height(row) + ROW_GAP for row in self.rows) - ROW_GAP + MARGIN
        self.left = self.top = self.row_bottom = 0.0

    def draw(self) -> Iterator[str]:
        if self.texts:
            yield f'<g class="{self.box.kind}{" open" * self.box.is_open}">'
            yield f'<rect x="{self.left:g}" y="{self.top:g}" width="{self.width:g}" height="{self.height:g}" rx="6"/>'
            for index, (role, text) in enumerate(self.texts, start=1):
                position = f'x="{self.left + PADDING:g}" y="{self.top + index * LINE + 1:g}"'
                yield f'<text class="{role}" {position} xml:space="preserve">{html.escape(text)}</text>'
            yield "</g>"
        top = self.top + self.head
        for row in self.rows:
            left, bottom = self.left + (self.width - _width(row)) / 2, top + _height(row)
            for figure in row:
                figure.left, figure.top, figure.row_bottom = left, top, bottom
                left += figure.width + BOX_GAP
                yield from figure.draw()
            top = bottom + ROW_GAP
        figures = {figure.box: figure for row in self.rows for figure in row}
        for edge in self.box.edges if self.rows else ():
            yield from _edge(figures[edge.source], figures[edge.target], edge.entry)


def render(scene: Scene) -> str:
    root = Figure(scene.root, is_root=True)
    size = f'width="{root.width:g}" height="{root.height:g}" viewBox="0 0 {root.width:g} {root.height:g}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" class="msops-tape" {size}>',
        f"<title>{html.escape(_fitted(scene.title))}</title>",
        f"<style>\n{asset('picture.css')}</style>",
        '<rect class="paper" width="100%" height="100%" rx="6"/>',
        *root.draw(),
        "</svg>\n",
    ]
    return "\n".join(parts)


def _edge(source: Figure, target: Figure, entry: float) -> Iterator[str]:
    """Straight down to the end of the source's row, then a curve through the gap."""
    start = source.top if source.box.kind == "lane" else source.top + source.height
    x0, y0 = source.left + source.width / 2, source.row_bottom
    x1, y1 = target.left + target.width * entry, target.top - ARROW
    middle = (y0 + y1) / 2
    yield f'<path class="edge" d="M{x0:g} {start:g}V{y0:g}C{x0:g} {middle:g} {x1:g} {middle:g} {x1:g} {y1:g}v{ARROW}"/>'
    if target.box.kind != "lane":
        yield f'<path class="arrow" d="M{x1 - ARROW / 2:g} {y1:g}h{ARROW}l{-ARROW / 2:g} {ARROW}z"/>'


def _width(row: list[Figure]) -> float:
    return sum(figure.width + BOX_GAP for figure in row) - BOX_GAP


def _height(row: list[Figure]) -> float:
    return max(figure.height for figure in row)


def _letters(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def _fitted(text: str) -> str:
    """Short enough for a box, and without the control characters that XML forbids."""
    return shortened(re.sub(r"[\x00-\x1f]", " ", text), MOST_LETTERS)
