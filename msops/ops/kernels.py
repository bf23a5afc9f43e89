"""Users' kernels, and the descriptions with which they were registered.

A description told the compiler which dtypes and layouts a device's kernel took, so here it changes nothing.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
import math
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar

import numpy as np

from ..core.checks import checked

__all__ = """
    AiCPURegOp AkgAscendRegOp AkgCpuRegOp AkgGpuRegOp AkgRegOp CpuRegOp CustomRegOp DataType RegOp TBERegOp
    custom_info_register ms_hybrid ms_kernel op_info_register
""".split()  # noqa: SIM905

Self = TypeVar("Self", bound="RegOp")
Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


class DataType:
    """Pairs of a dtype and a layout: `F32_Default` is ("float32", "DefaultFormat")."""


_DTYPES = {"None": "", "BOOL": "bool", "C64": "complex64", "C128": "complex128"}
_DTYPES |= {f"F{bits}": f"float{bits}" for bits in (16, 32, 64)}
_DTYPES |= {f"{kind[0].upper()}{bits}": f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)}
_LAYOUTS = {
    "None": "",
    "Default": "DefaultFormat",
    "5HD": "NC1HWC0",
    "FracZ": "FRACTAL_Z",
    "FracNZ": "FRACTAL_NZ",
    "FracZNLSTM": "FRACTAL_ZN_LSTM",
    "FracZNRNN": "FRACTAL_ZN_RNN",
    "ND_RNNBIAS": "ND_RNN_BIAS",
    **{name: name for name in ("NCHW", "NHWC", "HWCN", "NCDHW", "NDHWC", "DHWCN", "NDC1HWC0")},
    **{name: name for name in ("C1HWNCoC0", "ChannelLast", "FRACTAL_Z_3D")},
}
for _dtype, _layout in itertools.product(_DTYPES, _LAYOUTS):
    setattr(DataType, f"{_dtype}_{_layout}", (_DTYPES[_dtype], _LAYOUTS[_layout]))


class RegOp:
    """Builds the description of a kernel. Each method but `get_op_info` adds to it, and returns the builder."""

    imply_type = ""
    #: What the arguments of `input`, `output` and `attr` are called, in their order.
    input_keys = output_keys = "index name param_type"
    attr_keys = "name param_type type"
    #: Methods that set one entry, which has their name.
    settings = "fusion_type"

    @checked
    def __init__(self, op_name: str = "") -> None:
        if not op_name.strip():
            raise ValueError(f"For '{type(self).__name__}', 'op_name' must not be empty")
        self._info: dict[str, Any] = {"op_name": op_name, "inputs": [], "outputs": [], "attr": [], "dtype_format": []}
        if self.imply_type:
            self._info["imply_type"] = self.imply_type

    def __getattr__(self, name: str) -> Callable[..., RegOp]:
        if name not in self.settings.split():
            raise AttributeError(f"{type(self).__name__} has no {name}", name=name, obj=self)

        def setting(value: Any = True, **named: Any) -> RegOp:
            self._info[name] = next(iter(named.values()), value)
            return self

        return setting

    def _listed(self: Self, kind: str, keys: str, values: tuple[Any, ...], named: dict[str, Any]) -> Self:
        entry = dict(zip(keys.split(), values)) | named
        self._info[kind].append({key: value for key, value in entry.items() if value is not None})
        return self

    def input(self: Self, *values: Any, **named: Any) -> Self:
        """Describe the next input."""
        return self._listed("inputs", self.input_keys, values, named)

    def output(self: Self, *values: Any, **named: Any) -> Self:
        """Describe the next output."""
        return self._listed("outputs", self.output_keys, values, named)

    def attr(self: Self, *values: Any, **named: Any) -> Self:
        """Describe the next attribute."""
        return self._listed("attr", self.attr_keys, values, named)

    @checked
    def dtype_format(self, *args: tuple[str, str]) -> Any:
        """Allow one combination: a `DataType` for each input, and then for each output."""
        if len(args) != (count := len(self._info["inputs"]) + len(self._info["outputs"])):
            raise ValueError(f"there are {count} inputs and outputs, but 'dtype_format' got {len(args)} pairs")
        self._info["dtype_format"].append(args)
        return self

    def get_op_info(self) -> dict[str, Any]:
        """The description."""
        return dict(self._info)


class CustomRegOp(RegOp):
    """Describes the function of a `Custom`."""

    attr_keys = "name param_type type default_value"
    settings = "fusion_type target"

    def __init__(self, op_name: str = "Custom") -> None:
        super().__init__(op_name)


class CpuRegOp(RegOp):
    """Describes a kernel for the CPU."""

    imply_type, attr_keys = "CPU", "name type value"


class AiCPURegOp(CpuRegOp):
    """Describes a kernel for Ascend's general cores."""

    imply_type = "AiCPU"


class AkgRegOp(RegOp):
    """Describes a kernel that the AKG compiler made."""

    imply_type = "AKG"


class AkgAscendRegOp(AkgRegOp):
    """Describes an AKG kernel for Ascend."""


class AkgCpuRegOp(AkgRegOp):
    """Describes an AKG kernel for the CPU."""


class AkgGpuRegOp(AkgRegOp):
    """Describes an AKG kernel for the GPU."""


class TBERegOp(RegOp):
    """Describes a kernel for Ascend's matrix cores."""

    imply_type, attr_keys = "TBE", "name param_type type value default_value"
    input_keys = output_keys = "index name need_compile param_type shape value_depend"
    settings = """
        async_flag binfile_name compute_cost dynamic_compile_static dynamic_format dynamic_rank_support dynamic_shape
        fusion_type input_to_attr_index is_dynamic_format kernel_name need_check_supported op_pattern partial_flag
        real_input_index reshape_type unknown_shape_formats
    """


def custom_info_register(*reg_info: Any) -> Decorator:
    """A decorator that notes the descriptions on a `Custom`'s function."""

    def noted(function: Callable[..., Any]) -> Callable[..., Any]:
        vars(function)["reg_info"] = reg_info
        return function

    return noted


@checked
def op_info_register(op_info: dict | str) -> Decorator:
    """A decorator that notes the description on a device's kernel. To run its primitive, give that a `vm_impl`."""
    return custom_info_register(op_info)


def _allocated(shape: Any, dtype: Any = "float32", *_scope: str, **_named: str) -> np.ndarray:
    return np.zeros(shape, dtype)


_AS_IN_NUMPY = """
    abs ceil cos cosh exp expm1 float16 float32 float64 floor int8 int16 int32 int64 isfinite isinf isnan log power
    round sign sin sinh sqrt tan tanh trunc uint8 uint16 uint32 uint64
"""
#: The words of the kernel language, which a kernel uses without importing them.
_INTRINSICS = {
    **{name: getattr(np, name) for name in _AS_IN_NUMPY.split()},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")},
    **dict.fromkeys(["parallel", "reduce", "serial", "unroll", "vectorize"], range),
    **dict.fromkeys(["allocate", "output_tensor"], _allocated),
    **dict.fromkeys(["attr", "block_realize"], lambda *_: contextlib.nullcontext()),
    "grid": np.ndindex,
    "ceil_div": lambda a, b: -(-a // b),
    "erf": np.vectorize(math.erf),
    "popcount": lambda x: bin(x).count("1"),
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
}


def ms_kernel(fn: Any = None, reg_info: Any = None, compile_attrs: dict[str, Any] | None = None) -> Any:
    """Makes a function in MindSpore's kernel language callable on arrays, and by `Custom`. Its loops run as Python."""
    if fn is None:
        return functools.partial(ms_kernel, reg_info=reg_info, compile_attrs=compile_attrs)

    @functools.wraps(fn)
    def kernel(*args: Any) -> Any:
        return FunctionType(fn.__code__, fn.__globals__ | _INTRINSICS, None, fn.__defaults__, fn.__closure__)(*args)

    vars(kernel).update(ms_kernel_flag=True, reg_info=reg_info, compile_attrs=compile_attrs)
    return kernel


ms_hybrid = ms_kernel
