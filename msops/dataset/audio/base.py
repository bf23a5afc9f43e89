"""What audio transforms share: the dtype in which they work, and the checks of their input."""

from typing import Annotated, Any

import numpy as np

from ...core.checks import Must, between
from ...core.random.engines import Twister
from ..transforms.base import TensorOperation

__all__ = ["AudioTensorOperation"]

Rate = Annotated[int, Must("other than 0", lambda n: n != 0)]
Percentage = Annotated[float, between(0, 100)]


class AudioTensorOperation(TensorOperation):
    """A subclass defines `process`. It gets float64 if the column is that, and otherwise float32."""

    axes: tuple[str, ...] = ("time",)  # the last axes of the input; "complex" is a real and an imaginary part
    floats_only = False  # whether integers are refused, and float16 stays float16

    def process(self, x: np.ndarray) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define process")

    def apply(self, x: np.ndarray) -> Any:
        self.require(x.dtype.kind in ("f" if self.floats_only else "biuf"), f"cannot take the dtype {x.dtype}")
        fits = x.ndim >= len(self.axes) and x.size > 0 and (self.axes[-1] != "complex" or x.shape[-1] == 2)
        self.require(fits, f"needs samples of the shape (..., {', '.join(self.axes)}), but got {x.shape}")
        wide = np.float64 if x.dtype == np.float64 else np.float32
        with np.errstate(all="ignore"):
            results = self.process(x.astype(wide, copy=False))
            dtype = x.dtype if self.floats_only else wide
            if isinstance(results, tuple):
                return tuple(result.astype(dtype) for result in results)
            return results.astype(dtype) if results.dtype.kind == "f" else results

    def draws(self, column: Any = None) -> Twister:
        """MindSpore's kernels drew from a copy of their generator, so all the rows of an iterator draw alike."""
        own = self.running()
        if own._seed is None:
            own._seed = super().draws().word()
        return Twister(own._seed)

    def require(self, condition: Any, problem: str) -> None:
        if not condition:
            raise RuntimeError(f"{type(self).__name__} {problem}")
