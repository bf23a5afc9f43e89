"""Fourier transforms, and the windows that go with them."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ....core.checks import Must, NonNegativeInt, PositiveInt
from ....core.operands import Array, Inexact, Ints, require_min_rank, require_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.sampling import Call, Draw
from ....core.tensor import dtype as mstype
from ....core.tensor.dtype import DType

FloatType = Annotated[DType, Must("a float type", lambda dtype: dtype.numpy.kind == "f")]


class Window(Primitive, family=True):
    """A `periodic` window is a symmetric one that is longer by one, without its last value."""

    blocks_gradient = True
    numpy_name: str

    def __init__(self, periodic: bool = True, dtype: FloatType = mstype.float32) -> None:
        self.periodic, self.dtype = periodic, dtype

    def kernel(self, window_length: Ints) -> Array:
        require_rank("window_length", window_length, 0)
        length = int(window_length)
        if length < 0:
            raise ValueError(f"'window_length' must be 0 or more, but is {length}")
        symmetric = getattr(np, self.numpy_name)(length + 1 if self.periodic and length > 1 else length)
        return symmetric[:length].astype(self.dtype.numpy)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.ints((), 2, 9), periodic=draw.boolean())


class BartlettWindow(Window):
    """The triangle 1 - |2t - 1|, for t from 0 to 1."""

    numpy_name = "bartlett"


class BlackmanWindow(Window):
    """0.42 - 0.5 cos(2πt) + 0.08 cos(4πt), for t from 0 to 1."""

    numpy_name = "blackman"


@attributes
class HammingWindow(Primitive):
    """alpha - beta · cos(2πn / (N - 1)) for n below `length`. N is `length`, or one more if the window is periodic."""

    blocks_gradient = own_dtype = True

    periodic: bool = True
    alpha: float = 0.54
    beta: float = 0.46
    dtype: DType = mstype.float32

    def kernel(self, length: NonNegativeInt) -> Array:
        if length <= 1:
            return np.ones(length, self.dtype.numpy)
        angles = np.linspace(0, 2 * np.pi, length, endpoint=not self.periodic)
        return (self.alpha - self.beta * np.cos(angles)).astype(self.dtype.numpy)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(np.array([draw.integer(2, 6)], np.int32), periodic=draw.boolean())


@attributes
class FFTWithSize(Primitive):
    """The discrete Fourier transform over the last axes, or its inverse. `onesided` halves a `real` spectrum."""

    signal_ndim: Literal[1, 2, 3]
    inverse: bool
    real: bool
    norm: Literal["backward", "forward", "ortho"] = "backward"
    onesided: bool = True
    signal_sizes: Sequence[PositiveInt] = ()

    def kernel(self, x: Inexact) -> Array:
        import scipy.fft

        require_min_rank("x", x, self.signal_ndim)
        if self.real and self.onesided:
            transform = scipy.fft.irfftn if self.inverse else scipy.fft.rfftn
        else:
            transform = scipy.fft.ifftn if self.inverse else scipy.fft.fftn
        gives_real = self.real and self.inverse
        sizes = self.signal_sizes if gives_real and self.signal_sizes else None
        out = transform(x, sizes, range(-self.signal_ndim, 0), self.norm)
        return out.real if gives_real else out

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.floats(draw.shape(1, 2, min_side=1)), signal_ndim=1, inverse=False, real=True)


@attributes
class STFT(Primitive):
    """The Fourier transform of each windowed frame: frequencies by frames, then real and imaginary part if wanted."""

    mixes = ("window",)

    n_fft: PositiveInt
    hop_length: PositiveInt
    win_length: PositiveInt
    normalized: bool
    onesided: bool
    return_complex: bool

    def kernel(self, x: Inexact, window: Inexact) -> Array:
        import scipy.fft

        require_rank("x", x, 1, 2)
        require_shape("window", window, (self.win_length,))
        if not self.win_length <= self.n_fft <= x.shape[-1]:
            raise ValueError(f"'n_fft' must be from 'win_length' to the signal's length, but is {self.n_fft}")
        spare = self.n_fft - self.win_length
        frames = sliding_window_view(x, self.n_fft, -1)[..., :: self.hop_length, :]
        frames = frames * np.pad(window, (spare // 2, spare - spare // 2))
        spectra = scipy.fft.fft(frames, norm="ortho" if self.normalized else None).swapaxes(-1, -2)
        spectra = spectra[..., : self.n_fft // 2 + 1, :] if self.onesided else spectra
        return spectra if self.return_complex else np.stack([spectra.real, spectra.imag], -1)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        flags = {name: draw.boolean() for name in ("normalized", "onesided", "return_complex")}
        return Call(draw.floats((9,)), draw.floats((4,)), n_fft=4, hop_length=draw.integer(1, 3), win_length=4, **flags)
