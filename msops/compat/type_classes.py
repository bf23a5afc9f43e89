"""`dtype.typing`: the classes of MindSpore's types, by which libraries sort dtypes with `isinstance`."""

from __future__ import annotations

from typing import Any

from ..core.tensor import dtype as mstype
from ..core.tensor.dtype import TensorType, Type, issubclass_, type_size_in_bytes


class _TypeClass(type):
    """Stands for one of our types, or for a kind of them."""

    members: tuple[Type, ...]

    def __instancecheck__(cls, value: object) -> bool:
        return any(issubclass_(value, member) for member in cls.members)

    def __setattr__(cls, name: str, value: Any) -> None:
        """Adapters give dtypes more attributes by assigning to a class."""
        setattr(Type, name, value)

    def __call__(cls, bits: int | None = None) -> Type:
        if bits is None:
            return cls.members[0]
        for dtype in mstype.number_type:
            if isinstance(dtype, cls) and dtype.numpy.itemsize * 8 == bits:
                return dtype
        raise ValueError(f"there is no {cls.__name__} of {bits} bits")


_MEMBERS = {
    "Number": "number",
    "Bool bool_type": "bool_",
    "Int": "int_",
    "UInt": "uint",
    "Float": "float_",
    "Complex": "complex64 complex128",
    "String": "string",
    "List list_type": "list_",
    "Tuple tuple_type": "tuple_",
    "Function function_type": "function",
    "TypeNone none_type": "type_none",
    "TypeType": "type_type",
    "RowTensorType": "index_slices",
    "SparseTensorType COOTensorType": "coo_tensor",
    "CSRTensorType csr_tensor_type": "csr_tensor",
}
_classes: dict[str, Any] = {}
for _names, _members in _MEMBERS.items():
    _fields = {"members": tuple(getattr(mstype, name) for name in _members.split()), "__doc__": "A class of types."}
    _classes.update(dict.fromkeys(_names.split(), _TypeClass(_names.split()[0], (), _fields)))
globals().update(_classes)

is_subclass = _issubclass_ = issubclass_

__all__ = [*_classes, "TensorType", "Type", "_issubclass_", "is_subclass", "type_size_in_bytes"]
