"""Hypothesis strategies for MindSpore's values and for calls of its primitives."""

from __future__ import annotations

from typing import Any

from ..core.namespaces import optional
from ..core.primitive import Primitive
from ..core.registry import op
from ..core.sampling import Draw
from .cases import Case

__all__ = ["calls"]

st = optional("hypothesis.strategies", "testing")


def calls(primitive: str | type[Primitive], **options: Any) -> Any:
    """Valid attributes and inputs for a primitive. `options` are `dtypes` and `non_finite`, as for `Draw`."""
    cls = getattr(op, primitive) if isinstance(primitive, str) else primitive

    @st.composite
    def cases(draw: Any) -> Case:
        return Case(cls, cls.sample(Draw(lambda low, high: draw(st.integers(low, high)), **options)))

    return cases()
