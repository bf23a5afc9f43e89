"""The manual's reference pages."""

from msops.cli import differences, ops


def pages() -> dict[str, str]:
    return {"operators.md": ops.reference(), "differences.md": differences.reference()}
