"""The integer types that training can imitate."""

from __future__ import annotations

import enum

__all__ = ["QuantDtype"]


class QuantDtype(enum.Enum):
    """Training reads only `num_bits`. The sign matters once the weights are stored as integers."""

    INT2, INT3, INT4, INT5, INT6, INT7, INT8 = "INT2", "INT3", "INT4", "INT5", "INT6", "INT7", "INT8"
    UINT2, UINT3, UINT4, UINT5, UINT6, UINT7, UINT8 = "UINT2", "UINT3", "UINT4", "UINT5", "UINT6", "UINT7", "UINT8"

    def __str__(self) -> str:
        return self.name

    @property
    def num_bits(self) -> int:
        return int(self.name[-1])

    @staticmethod
    def is_signed(dtype: QuantDtype) -> bool:
        return dtype.name.startswith("INT")

    @staticmethod
    def switch_signed(dtype: QuantDtype) -> QuantDtype:
        return QuantDtype(f"U{dtype}" if QuantDtype.is_signed(dtype) else dtype.name[1:])


def with_bits(num_bits: int) -> QuantDtype:
    if num_bits not in range(2, 9):
        raise ValueError(f"'num_bits' must be from 2 to 8, but got {num_bits!r}")
    return QuantDtype(f"INT{num_bits}")
