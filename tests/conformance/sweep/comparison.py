"""Judges one subject's outputs by another's."""

import numpy as np

TOLERANCE = {"float16": 2e-2, "float32": 1e-3, "float64": 1e-3}  # of the norm


def first_difference(result: dict, expected: dict) -> str | None:
    for stage, title in ("inputs", "input"), ("run", "output"):
        ours, theirs = ([each for call in side["exports"] for each in call[stage]] for side in (result, expected))
        if len(ours) != len(theirs):
            return f"{len(ours)} {title}s, expected {len(theirs)}"
        for index, pair in enumerate(zip(ours, theirs)):
            if fault := difference(*pair):
                return f"{title} {index}: {fault}"
    return None


def difference(ours: dict, theirs: dict) -> str | None:
    for key in "shape", "dtype", "not_finite":
        if ours[key] != theirs[key]:
            return f"{key} is {ours[key]}, expected {theirs[key]}"
    for key in "samples", "norm":
        error, size = np.linalg.norm(np.subtract(ours[key], theirs[key])), np.linalg.norm(theirs[key])
        if not error <= TOLERANCE.get(theirs["dtype"], 1e-12) * size:
            return f"{key} off by {error:.3g} of {size:.3g}"
    return None
