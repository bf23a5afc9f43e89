"""What an operator's seeds mean. Its first call gives the CPU kernel's values; later calls depend on the device."""

from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from ....core.checks import Must, NonNegativeInt
from ....core.operands import Converted, as_ints
from ....core.primitive import Primitive
from ....core.random.engines import Engine, Unmatched
from ....core.random.seed import ancestry, counted, stream
from ....core.sampling import Call, Draw
from ....core.settings import context
from ....core.state import state
from ....core.tensor.dtype import DType
from ..windows._geometry import in_either_form

if TYPE_CHECKING:
    from typing_extensions import Self


def _as_sample_shape(value: Any) -> tuple[int, ...]:
    shape = as_ints(value)
    if any(side < 1 for side in shape):
        raise ValueError(f"every side of 'shape' must be above 0, but got {shape}")
    return shape


SampleShape = Annotated[tuple[int, ...], Converted(_as_sample_shape)]
IntType = Annotated[DType, Must("an integer type", lambda dtype: dtype.numpy.kind in "iu")]


class Random(Primitive, family=True):
    """A kernel reads `generator` or calls `engine`, once for each call."""

    random = blocks_gradient = own_dtype = True
    seed = seed2 = 0
    #: The row of the table of differences under which every call starts from the seed again.
    repeats: Any = False
    #: It is made anew for each call, so it shares a stream with its equals, lest it repeat itself.
    is_temporary: bool

    def __init__(self, seed: NonNegativeInt = 0, seed2: NonNegativeInt = 0) -> None:
        self.seed, self.seed2 = seed, seed2

    def __new__(cls, *args: Any, **kwargs: Any) -> "Self":
        self = super().__new__(cls)
        self.is_temporary = state.running
        return self

    @property
    def kernel_seed(self) -> int:
        """Kernels used the last seed that is not 0. With none, they were never repeatable."""
        return abs(self.seed2 or self.seed)

    @property
    def starts_again(self) -> bool:
        """A script that names no device may have run on any, and frozen noise would quietly spoil its training."""
        return bool(self.repeats) and "device_target" in context.general.given

    def progress(self, seed: int, step: int = 1) -> int:
        """How far earlier calls have moved this operator's stream, which moves on by `step`."""
        return 0 if self.starts_again else counted((self.name, seed), None if self.is_temporary else self, step)

    def _generator(self, seed: int, progress: int) -> np.random.Generator:
        return np.random.default_rng([seed, progress, *ancestry()]) if seed else stream(self.name)

    @property
    def generator(self) -> np.random.Generator:
        """For an operator that had no kernel on the CPU, and so has no values to match."""
        return self._generator(self.kernel_seed, self.kernel_seed and self.progress(self.kernel_seed))

    def engine(self, kind: Any, seed: int | None = None) -> Engine:
        """`kind(seed)` where that gives MindSpore's values, and elsewhere NumPy's generator, which is faster."""
        seed = self.kernel_seed if seed is None else seed
        progress = seed and self.progress(seed)
        return kind(seed) if seed and not progress else Unmatched(self._generator(seed, progress))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = (draw.integer(300, 400), *draw.shape(max_rank=1, min_side=1))
        return Call(in_either_form(draw, shape), *cls.sample_parameters(draw))

    @staticmethod
    def sample_parameters(draw: Draw) -> list[Any]:
        return []
