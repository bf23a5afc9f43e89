"""MindSpore's types, and their NumPy counterparts."""

from __future__ import annotations

from typing import Any

import numpy as np


class Type:
    """A type or a kind of types. Each exists once, so `is` and `==` agree."""

    def __init__(self, name: str, spelling: str, kind: Type | None = None) -> None:
        self.name, self.spelling, self.kind = name, spelling, kind

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"mindspore.{self.spelling}"

    def __reduce__(self) -> Any:
        return self.spelling

    def __call__(self, *values: Any) -> Type:
        """`x.dtype()`: it was a method in the earliest releases."""
        if values:
            raise TypeError(f"{self} is a type; make a tensor with Tensor(...)")
        return self


class DType(Type):
    """The type of a tensor's elements."""

    def __init__(self, name: str, spelling: str, kind: Type) -> None:
        super().__init__(name, spelling, kind)
        self.numpy: np.dtype = np.dtype(spelling)
        FROM_NUMPY[self.numpy] = self


class TensorType(Type):
    """The type of a whole tensor, as `typeof` and a user's `infer_dtype` see it."""

    def __init__(self, element: Type) -> None:
        super().__init__(f"Tensor[{element}]", f"tensor[{element.spelling}]", tensor)
        self.element = element

    def element_type(self) -> Type:
        """The dtype of the elements."""
        return self.element

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TensorType) and other.element is self.element

    def __hash__(self) -> int:
        return hash(self.name)

    def __reduce__(self) -> Any:
        return TensorType, (self.element,)


FROM_NUMPY: dict[np.dtype, DType] = {}

number = Type("Number", "number")
int_ = Type("Int", "int_", number)
uint = Type("UInt", "uint", number)
float_ = Type("Float", "float_", number)

bool_ = DType("Bool", "bool_", number)
int8 = byte = DType("Int8", "int8", int_)
int16 = short = DType("Int16", "int16", int_)
int32 = intc = DType("Int32", "int32", int_)
int64 = intp = DType("Int64", "int64", int_)
uint8 = ubyte = DType("UInt8", "uint8", uint)
uint16 = ushort = DType("UInt16", "uint16", uint)
uint32 = uintc = DType("UInt32", "uint32", uint)
uint64 = uintp = DType("UInt64", "uint64", uint)
float16 = half = DType("Float16", "float16", float_)
float32 = single = DType("Float32", "float32", float_)
float64 = double = DType("Float64", "float64", float_)
complex64 = DType("Complex64", "complex64", number)
complex128 = DType("Complex128", "complex128", number)

string = Type("String", "string")
list_ = Type("List", "list_")
tuple_ = Type("Tuple", "tuple_")
function = Type("Func", "function")
type_none = Type("None", "type_none")
type_type = Type("TypeType", "type_type")
tensor = Type("Tensor", "tensor")
index_slices = Type("RowTensor", "index_slices")
sparse_tensor = coo_tensor = Type("SparseTensor", "sparse_tensor")
csr_tensor = Type("CSRTensor", "csr_tensor")
tensor_type = TensorType

int_type = (int8, int16, int32, int64)
uint_type = (uint8, uint16, uint32, uint64)
float_type = (float16, float32, float64)
number_type = (*int_type, *uint_type, *float_type, complex64, complex128)
all_types = (bool_, *number_type)

_RANKED = (bool_, int8, uint8, int16, int32, int64, float16, float32, float64, complex64, complex128)
implicit_conversion_seq = {dtype: rank for rank, dtype in enumerate(_RANKED)}

_FROM_PYTHON: dict[type, Type] = {
    bool: bool_,
    int: int64,
    float: float64,
    complex: complex128,
    str: string,
    list: list_,
    tuple: tuple_,
    type(None): type_none,
}


def pytype_to_dtype(obj: Any) -> Any:
    """The type that stands for a Python type, a NumPy scalar type or a NumPy dtype."""
    if isinstance(obj, Type):
        return obj
    if not isinstance(obj, (type, np.dtype)):
        raise TypeError(f"pytype_to_dtype needs a Python or NumPy type, but got {obj!r}")
    if isinstance(obj, type) and obj in _FROM_PYTHON:
        return _FROM_PYTHON[obj]
    found = np.dtype(obj)
    if found.kind in "SU":
        return string
    if found not in FROM_NUMPY:
        raise NotImplementedError(f"MindSpore has no type for {obj}")
    return FROM_NUMPY[found]


def get_py_obj_dtype(obj: Any) -> Type:
    """The type of a value, or that which a Python class stands for."""
    if isinstance(obj, Type):
        return type_type
    if hasattr(obj, "asnumpy"):
        return TensorType(obj.dtype)
    if isinstance(obj, type):
        return pytype_to_dtype(obj)
    return function if callable(obj) else pytype_to_dtype(type(obj))


def dtype_to_nptype(type_: DType) -> Any:
    """NumPy's scalar type for a dtype."""
    return type_.numpy.type


def dtype_to_pytype(type_: Type) -> type:
    """The Python type that holds one value of this type."""
    if isinstance(type_, DType):
        return type(type_.numpy.type(0).item())
    return {ours: python for python, ours in _FROM_PYTHON.items()}[type_]


def type_size_in_bytes(dtype: DType) -> int:
    """The bytes in one value."""
    return dtype.numpy.itemsize


def issubclass_(type_: Any, dtype: Type) -> bool:
    """Whether `type_` is `dtype`, or of that kind: float16 is a `float_`, and a `number`."""
    return isinstance(type_, Type) and (type_ == dtype or issubclass_(type_.kind, dtype))


__all__ = [
    *(name for name, value in list(globals().items()) if isinstance(value, Type)),
    "Type",
    "dtype_to_nptype",
    "dtype_to_pytype",
    "get_py_obj_dtype",
    "issubclass_",
    "pytype_to_dtype",
    "tensor_type",
]
