"""Bijector: a function, its inverse, and the logarithms of their slopes."""

from __future__ import annotations

from typing import Any

import numpy as np

from ....core.checks import checked, describe
from ....core.registry import op
from ....core.tensor import Tensor
from ....core.tensor import dtype as mstype
from ....graph.following import in_dialect
from ...cell import Cell
from .. import parameters
from ..distribution.base import Distribution, query
from ..distribution.transformed import TransformedDistribution

__all__ = ["Bijector"]


class Bijector(Cell):
    """A subclass defines `_forward`, `_inverse`, `_forward_log_jacobian` and `_inverse_log_jacobian`.

    Called with a distribution, it gives the transformed one. `param` is the subclass's `dict(locals())`.
    """

    @checked
    def __init__(
        self,
        is_constant_jacobian: bool = False,
        is_injective: bool = True,
        name: Any = None,
        dtype: mstype.DType | None = None,
        param: dict | None = None,
    ) -> None:
        super().__init__()
        if not isinstance(name, str):
            raise TypeError(f"For '{self.cls_name}', 'name' must be a str, but got {describe(name)}")
        parameters.check_type(dtype, [None, *mstype.float_type], self.cls_name)
        self.is_constant_jacobian, self.is_injective = is_constant_jacobian, is_injective
        self.name, self.dtype = name, dtype
        self.parameters, self.checktensor = parameters.public_arguments(param), parameters.CheckTensor()
        values = self.parameters.get("param_dict")
        self._batch_shape = None if values is None else parameters.batch_shape_of(values.values())
        self._is_scalar_batch = values is not None and parameters.are_scalars(values.values())
        self.default_parameters: list[Tensor] = []
        self.parameter_names: list[str] = []

    batch_shape = property(lambda self: self._batch_shape)
    is_scalar_batch = property(lambda self: self._is_scalar_batch)
    forward = query("forward", "y = g(x).")
    inverse = query("inverse", "x = g⁻¹(y).")
    forward_log_jacobian = query("forward_log_jacobian", "log |dy/dx| at x.")
    inverse_log_jacobian = query("inverse_log_jacobian", "log |dx/dy| at y.")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if args and isinstance(args[0], Distribution):
            return TransformedDistribution(self, args[0])
        return super().__call__(*args, **kwargs)

    def construct(self, name: str, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        if not hasattr(self, f"_{name}"):
            raise NotImplementedError(f"{self.name} does not define {name}")
        return in_dialect(getattr(self, f"_{name}"))(value, *args, **kwargs)

    def _add_parameter(self, value: Any, name: str) -> Tensor:
        """Parameters are floats, all of the bijector's dtype if it has one, and otherwise of the first one's."""
        tensor = Tensor(value)
        common = self.dtype or (self.default_parameters or [tensor])[0].dtype
        if tensor.dtype is not common or common not in mstype.float_type:
            raise TypeError(
                f"For '{self.name}', the parameters must be floats of one dtype, but '{name}' is {tensor.dtype}"
            )
        self.default_parameters = [*self.default_parameters, tensor]
        self.parameter_names = [*self.parameter_names, name]
        return tensor

    def _check_value(self, value: Any, name: str) -> Tensor:
        return self.checktensor(value, name)

    def _check_value_dtype(self, value: Any) -> Tensor:
        allowed = [self.dtype] if self.dtype else mstype.float_type
        parameters.check_type(self.checktensor(value, "value").dtype, allowed, self.name)
        return value

    def cast_param_by_value(self, value: Tensor, para: Any) -> Tensor:
        return op.cast(para, value.dtype)

    def shape_mapping(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        return np.broadcast_shapes(shape, self.batch_shape)

    def extend_repr(self) -> str:
        if not self.is_scalar_batch:
            return f"batch_shape = {self.batch_shape}"
        return ", ".join(f"{name} = {value}" for name, value in zip(self.parameter_names, self.default_parameters))
