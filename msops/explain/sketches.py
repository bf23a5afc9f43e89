"""An array as something to look at: its numbers if they are few, and otherwise a heat map."""

from __future__ import annotations

import math
import re

import numpy as np

from .text import Glimpse

MOST_NUMBERS = 8  # rows, and columns
MOST_PIXELS, MOST_SHEETS = 32, 4
SHADES = 8  # on each side of zero


def _colour(shade: int) -> str:
    full = (37, 99, 190) if shade < 0 else (214, 69, 38)
    return "#" + "".join(f"{round(250 + (channel - 250) * abs(shade) / SHADES):02x}" for channel in full)


#: A letter for each shade, from blue through white (zero) to red; and black for what is not finite.
PALETTE = {chr(ord("a") + SHADES + shade): _colour(shade) for shade in range(-SHADES, SHADES + 1)} | {"!": "#111111"}


class Sketch(Glimpse):
    """`numbers` are the rows of a small array. `sheets` are the first matrices of any, with a letter for each shade."""

    def __init__(self, array: np.ndarray) -> None:
        super().__init__(array)
        self.numbers: list[list[str]] = []
        self.sheets: list[list[str]] = []
        self.note = ""
        if not array.size or array.dtype.kind not in "biuf":
            return
        sides = [side for side in array.shape if side != 1] if array.ndim > 2 else array.shape
        height, width = (1, 1, *sides)[-2:]
        if width <= MOST_NUMBERS and array.size <= MOST_NUMBERS * width:
            self.numbers = [
                [number(x, 3 if width <= 4 else 2) for x in row] for row in array.reshape(-1, width).tolist()
            ]
            height = len(self.numbers)
        matrices = array.reshape(-1, height, width)
        self.sheets = [shades(_shrunk(matrix), self.largest) for matrix in matrices[:MOST_SHEETS]]
        notes = [f"the first {MOST_SHEETS} of {len(matrices)} matrices"] * (len(matrices) > MOST_SHEETS)
        self.note = ", ".join(notes + ["shrunk"] * (max(height, width) > MOST_PIXELS))

    @property
    def largest(self) -> float:
        """The largest finite magnitude."""
        return max(map(abs, self.range), default=0)

    @property
    def form(self) -> str:
        """How a box shows it: as "text", "numbers" or "heat"."""
        if not self.sheets or math.prod(self.shape) == 1:
            return "text"
        rows = self.numbers
        return "numbers" if rows and max(len(rows), len(rows[0])) <= (6 if len(rows) == 1 else 4) else "heat"


def number(x: float, digits: int = 3) -> str:
    """As short as it can be: 1e-5 for 1e-05, 250 for 2.5e+02, and 0 for -0."""
    if not isinstance(x, float) or 10**digits - 0.5 <= abs(x) < 1e5:
        return str(round(x))
    return re.sub(r"e\+?(-?)0?", r"e\1", f"{x + 0:.{digits}g}")


def shades(matrix: np.ndarray, largest: float) -> list[str]:
    """Only zero is white, so that one sees where a gradient does not reach."""
    with np.errstate(all="ignore"):
        scaled = matrix.astype(np.float64) / (largest or 1)
        codes = ord("a") + SHADES + np.sign(scaled) * np.ceil(np.abs(scaled) * SHADES)
    return [row.tobytes().decode() for row in np.where(np.isfinite(matrix), codes, ord("!")).astype(np.uint8)]


def _shrunk(matrix: np.ndarray) -> np.ndarray:
    """Each block of a large matrix is stood for by its value of the largest magnitude."""
    for axis, side in enumerate(matrix.shape):
        if side > MOST_PIXELS:
            starts = np.arange(MOST_PIXELS) * side // MOST_PIXELS
            low, high = (extreme.reduceat(matrix, starts, axis).astype(float) for extreme in (np.minimum, np.maximum))
            matrix = np.where(high >= -low, high, low)
    return matrix
