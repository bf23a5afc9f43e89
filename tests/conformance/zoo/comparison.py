"""Judges what a case computed. Each function returns what is wrong, or None."""

import numpy as np

OUTPUT_TOLERANCE = {"float16": 2e-2, "float32": 1e-3, "float64": 1e-3}
# Rounding can tip one ReLU or max-pool the other way, which moves a few gradients by up to a tenth of their norm.
WORST_GRADIENT_TOLERANCE = (0.1, 0.3)  # of the norm, of the projection
MEDIAN_GRADIENT_TOLERANCE = 3e-2


def first_difference(result: dict, expected: dict, half: bool) -> str | None:
    if result["parameters"] != expected["parameters"]:
        names = result["parameters"].keys() | expected["parameters"].keys()
        differing = [name for name in names if result["parameters"].get(name) != expected["parameters"].get(name)]
        return f"parameter {min(differing)} differs"
    if len(result["outputs"]) != len(expected["outputs"]):
        return f"{len(result['outputs'])} outputs, expected {len(expected['outputs'])}"
    for index, (ours, theirs) in enumerate(zip(result["outputs"], expected["outputs"])):
        if (ours["shape"], ours["dtype"]) != (theirs["shape"], theirs["dtype"]):
            return f"output {index} is {ours['dtype']}{ours['shape']}, expected {theirs['dtype']}{theirs['shape']}"
        tolerance = OUTPUT_TOLERANCE.get("float16" if half and theirs["dtype"] == "float32" else theirs["dtype"], 0)
        for key in ("samples", "norm"):
            error = np.linalg.norm(np.subtract(ours[key], theirs[key]))
            if not error <= tolerance * np.linalg.norm(theirs[key]) + 1e-12:
                return f"output {index}: {key} off by {error:.3g} of {np.linalg.norm(theirs[key]):.3g}"
    return (
        gradient_difference(result.get("gradients", {}), expected["gradients"]) if expected.get("gradients") else None
    )


def gradient_difference(result: dict, expected: dict) -> str | None:
    noise_floor = 1e-4 * max(norm for norm, _ in expected.values())
    errors = []
    for name, theirs in expected.items():
        ours = result.get(name, [np.nan] * 2)
        error = np.abs(np.subtract(ours, theirs)) / (theirs[0] + noise_floor)
        if not np.all(error <= WORST_GRADIENT_TOLERANCE):
            return f"gradient of {name}: (norm, projection) is {ours}, expected {theirs}"
        if theirs[0] > noise_floor:
            errors.append(error.max())
    if np.median(errors) > MEDIAN_GRADIENT_TOLERANCE:
        return f"half of the gradients are off by {np.median(errors):.1%} or more"
    return None


def implausibility(result: dict) -> str | None:
    if not result["outputs"] or not np.isfinite([output["norm"] for output in result["outputs"]]).all():
        return "outputs are missing or not finite"
    norms = [norm for norm, _ in result.get("gradients", {}).values()]
    if "gradients" in result and not (np.isfinite(norms).all() and np.any(norms)):
        return "gradients are not finite, or all zero"
    return None
