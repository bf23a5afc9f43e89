"""A tensor's name on the tape."""

import numpy as np


class Node:
    """Stands for a tensor on the tape, without keeping its values alive."""

    __slots__ = ("dtype", "shape")

    def __init__(self, shape: tuple[int, ...], dtype: np.dtype) -> None:
        self.shape, self.dtype = shape, dtype
