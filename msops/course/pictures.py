"""The two kinds of picture that the lessons draw. They are SVG, so the course needs no plotting library."""

from __future__ import annotations

import builtins
import html
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..core.tensor import Tensor
from ..explain import svg
from ..explain.sketches import Sketch, number, shades
from ..formats import atomic
from .workbook import is_borrowed

COLOURS = ["#2563be", "#d64526", "#2a8c62", "#8a56c9"]
DASHES = ["none", "7 4", "2 3", "10 3 2 3"]  # so that lines which coincide, or are printed in grey, stay apart
LEFT, TOP, WIDTH, HEIGHT = 60, 64, 520, 220  # of the area in which curves lie
STYLE = """.msops-lesson text { font: 12px system-ui, sans-serif; fill: #1f2933; }
.msops-lesson .title { font-size: 15px; font-weight: bold; }
.msops-lesson .frame { fill: none; stroke: #9aa5b1; }"""


class Picture(NamedTuple):
    source: str

    def _repr_svg_(self) -> str:
        return self.source

    def __repr__(self) -> str:
        return "<a picture, which a notebook or `show` can display>"


def show(name: str, picture: Any) -> None:
    """Display a picture or an explanation in a notebook. A script saves it as pictures/NAME.svg."""
    if is_borrowed.get():
        return
    if hasattr(builtins, "__IPYTHON__"):
        from IPython.display import display

        display(picture)
    else:
        Path("pictures").mkdir(exist_ok=True)
        atomic.write_text(path := Path("pictures", f"{name}.svg"), picture._repr_svg_())
        print(f"The picture is in {path}")


def grids(title: str, matrices: Mapping[str, Any]) -> Picture:
    """Labelled matrices side by side: small ones as numbers, and others as heat maps, where red is above zero."""
    parts, left, bottom = [], 16.0, 0.0
    for label, matrix in matrices.items():
        array = np.atleast_2d(_array(matrix))
        sketch, (rows, columns) = Sketch(array), array.shape
        parts.append(_text(left, 52, label))
        if sketch.numbers:
            column = 14 + 7 * max(len(entry) for row in sketch.numbers for entry in row)
            width, height = columns * column, rows * 24.0
            parts += svg.matrix(sketch, left, 60, column, 24)
        else:
            width, height = 180, min(180, max(40, 180 * rows / columns))
            parts += svg.heat_map(shades(array, sketch.largest), left, 60, width, height)
            height += 18
            parts.append(_text(left, 60 + height, sketch.values))
        left, bottom = left + max(width, 7 * len(label)) + 24, max(bottom, 60 + height)
    return _picture(title, left, bottom + 16, parts)


def curves(title: str, label: str, x: Any, lines: Mapping[str, Any], log: bool = False) -> Picture:
    """A line for each name, over `x`, which is called `label`. What is not finite leaves a gap."""
    across = _array(x)
    with np.errstate(all="ignore"):
        heights = {name: np.log10(_array(y)) if log else _array(y) for name, y in lines.items()}
    finite = np.concatenate([y[np.isfinite(y)] for y in heights.values()])
    low, high = (finite.min(), finite.max()) if finite.size else (0, 0)
    margin = (high - low) / 20 or 1

    def column(value: Any) -> Any:
        return np.interp(value, [across.min(), across.max()], [LEFT, LEFT + WIDTH])

    def row(value: Any) -> Any:
        return np.interp(value, [low - margin, high + margin], [TOP + HEIGHT, TOP])

    parts = [_text(LEFT + WIDTH / 2, TOP + HEIGHT + 36, label, "middle")]
    for tick in _ticks(across.min(), across.max()):
        parts.append(_text(column(tick), TOP + HEIGHT + 17, number(tick), "middle"))
    for tick in _ticks(low - margin, high + margin, whole=log):
        parts.append(f'<path d="M{LEFT} {row(tick):.1f}h{WIDTH}" stroke="#e4e8ec"/>')
        parts.append(_text(LEFT - 6, row(tick) + 4, number(10**tick if log else tick), "end"))
    parts.append(f'<path class="frame" d="M{LEFT} {TOP}v{HEIGHT}h{WIDTH}"/>')
    left = LEFT
    for index, (name, y) in enumerate(heights.items()):
        known = np.isfinite(y)
        moves = np.where([False, *known[:-1]], "L", "M")
        outline = "".join(f"{m}{a:.1f} {b:.1f}" for m, a, b in zip(moves[known], column(across[known]), row(y[known])))
        pen = f'fill="none" stroke-width="2" stroke="{COLOURS[index % 4]}" stroke-dasharray="{DASHES[index % 4]}"'
        parts += [f'<path d="M{left} 46h24{outline}" {pen}/>', _text(left + 30, 50, name)]
        left += 48 + 7 * len(name)
    return _picture(title, max(left, LEFT + WIDTH + 24), TOP + HEIGHT + 48, parts)


def _ticks(low: float, high: float, whole: bool = False) -> Iterator[float]:
    """About five round numbers in a range."""
    rough = (high - low) / 6 or 1
    step = next(step for digit in (1, 2, 5, 10) if (step := digit * 10.0 ** math.floor(math.log10(rough))) >= rough)
    step = max(step, 1.0) if whole and high - low > 1 else step
    return (multiple * step for multiple in range(math.ceil(low / step), math.floor(high / step) + 1))


def _array(values: Any) -> np.ndarray:
    return np.asarray(values.asnumpy() if isinstance(values, Tensor) else values, float)


def _text(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{html.escape(text)}</text>'


def _picture(title: str, width: float, height: float, parts: list[str]) -> Picture:
    width = max(width, 32 + 9 * len(title))
    size = f'width="{width:g}" height="{height:g}" viewBox="0 0 {width:g} {height:g}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" class="msops-lesson" {size}><style>{STYLE}</style>'
    paper = (
        f'<rect width="100%" height="100%" fill="#fff"/><text class="title" x="16" y="26">{html.escape(title)}</text>'
    )
    return Picture("\n".join([head, paper, *parts, "</svg>\n"]))
