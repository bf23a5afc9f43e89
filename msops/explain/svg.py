"""A scene as a still picture. The font is monospaced, so text can be measured without a browser."""

from __future__ import annotations

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

from .layout import Box
from .page import asset
from .scene import Scene
from .sketches import PALETTE, Sketch
from .text import shortened

LETTER, LINE, PADDING = 7.3, 16, 8  # pixels, for a font of 12
MOST_LETTERS = 36
ROW_GAP, BOX_GAP, LANE, MARGIN, ARROW = 24, 16, 10, 12, 6
THUMBNAIL = 32


class Figure:
    """A box with its size, and once it is drawn, its position."""

    def __init__(self, box: Box, is_root: bool = False) -> None:
        self.box = box
        self.inside = box.rows[0][0] if box.kind == "loop" else box  # a loop shows its first turn
        self.rows = [[Figure(child) for child in row] for row in self.inside.rows] if box.is_open else []
        title = f"{box.title}: the first" if box.kind == "loop" else box.title
        texts = [("title", title), *([] if box.is_open else [line[:2] for line in box.lines])]
        self.texts = [] if is_root or box.kind == "lane" else [(role, _fitted(text)) for role, text in texts]
        self.head = len(self.texts) * LINE + (PADDING if box.kind == "port" else 1.5 * PADDING)
        self.width = max([LANE, *(_letters(text) * LETTER + 2 * PADDING for _, text in self.texts)])
        self.height = self.head
        value = None if box.is_open else box.figure
        self.form = value.sketch.form if value else "text"
        self.sketches = [each for each in (value.sketch, value.gradient) if each and each.sheets] if value else []
        if self.form == "numbers":
            self.width = max(self.width, sum(_matrix_width(each) + PADDING for each in self.sketches) + PADDING)
            self.height += (len(self.sketches[0].numbers) + 1) * LINE
        elif self.form == "heat":
            self.width += len(self.sketches) * (THUMBNAIL + PADDING)
        if self.rows:
            self.width = max(self.width, *(_width(row) + 2 * MARGIN for row in self.rows))
            self.height += sum(_height(row) + ROW_GAP for row in self.rows) - ROW_GAP + MARGIN
        self.left = self.top = self.row_bottom = 0.0

    def draw(self) -> Iterator[str]:
        if self.texts:
            yield f'<g class="{self.box.kind}{" open" * self.box.is_open}{" backward" * self.box.is_backward}">'
            yield f'<rect x="{self.left:g}" y="{self.top:g}" width="{self.width:g}" height="{self.height:g}" rx="6"/>'
            for index, (role, text) in enumerate(self.texts, start=1):
                position = f'x="{self.left + PADDING:g}" y="{self.top + index * LINE + 1:g}"'
                yield f'<text class="{role}" {position} xml:space="preserve">{html.escape(text)}</text>'
            yield from self._draw_sketches()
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
        for edge in self.inside.edges if self.rows else ():
            yield from _edge(figures[edge.source], figures[edge.target], edge.entry)

    def _draw_sketches(self) -> Iterator[str]:
        """The value and then its gradient: as numbers below the text, or as heat maps beside it."""
        left, top = self.left + PADDING, self.top + self.head - PADDING
        for index, (role, label, sketch) in enumerate(zip(["value", "gradient"], ["value", "grad"], self.sketches)):
            if self.form == "numbers":
                yield f'<text class="{role}" x="{left:g}" y="{top + LINE - 4:g}">{label}</text>'
                yield from matrix(sketch, left, top + LINE, _matrix_width(sketch) / len(sketch.numbers[0]), LINE)
                left += _matrix_width(sketch) + PADDING
            elif self.form == "heat":
                left = self.left + self.width - (len(self.sketches) - index) * (THUMBNAIL + PADDING)
                yield from heat_map(sketch.sheets[0], left, self.top + 6, THUMBNAIL, THUMBNAIL, role)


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


def matrix(sketch: Sketch, left: float, top: float, column: float, line: float) -> Iterator[str]:
    """A small array's numbers, each on a tint of its shade."""
    width, height = column * len(sketch.numbers[0]), line * len(sketch.numbers)
    yield from ['<g opacity="0.4">', *heat_map(sketch.sheets[0], left, top, width, height), "</g>"]
    for row, numbers in enumerate(sketch.numbers):
        for index, number in enumerate(numbers):
            x, y = left + (index + 0.5) * column, top + (row + 0.5) * line + 4
            yield f'<text x="{x:g}" y="{y:g}" text-anchor="middle">{number}</text>'


def heat_map(
    sheet: list[str], left: float, top: float, width: float, height: float, role: str = "value"
) -> Iterator[str]:
    """One path for each shade, and a frame."""
    runs: dict[str, str] = defaultdict(str)
    for y, row in enumerate(sheet):
        for run in re.finditer(r"(.)\1*", row):
            runs[run[1]] += f"M{run.start()} {y}h{len(run[0])}v1H{run.start()}z"
    scale = f"scale({width / len(sheet[0]):g} {height / len(sheet):g})"
    yield f'<g transform="translate({left:g} {top:g}) {scale}" shape-rendering="crispEdges">'
    yield "".join(f'<path fill="{PALETTE[shade]}" d="{outline}"/>' for shade, outline in runs.items()) + "</g>"
    yield f'<path class="frame {role}" d="M{left:g} {top:g}h{width:g}v{height:g}h{-width:g}z"/>'


def _matrix_width(sketch: Sketch) -> float:
    longest = max(len(number) for row in sketch.numbers for number in row)
    return len(sketch.numbers[0]) * (max(longest, 2) * LETTER + PADDING)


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
