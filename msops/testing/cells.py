"""A cell as an operator, so that it gets generated inputs and the checks of a primitive."""

from __future__ import annotations

import contextlib
import copy
import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.primitive import Primitive
from ..core.random import seed
from ..core.state import changed
from ..core.tensor import Tensor, tensors_in
from .cases import Case
from .gradients import check_grad, widening
from .worker import is_float, map_arrays


class CellCase(Case):
    """Every run starts from the same weights, moving statistics and random numbers."""

    def tensors(self) -> list[Any]:
        return list(map_arrays(Tensor, self.inputs))

    @functools.cached_property
    def cell(self) -> Any:
        seed.set_seed(1)
        return self.cls.cell(**self.attributes) if isinstance(self.cls.cell, type) else copy.deepcopy(self.cls.cell)

    def primitive(self) -> Primitive:
        return Primitive()

    def with_inputs(self, inputs: Sequence[Any]) -> Case:
        case = super().with_inputs(inputs)
        vars(case)["cell"] = self.cell
        return case

    def is_differentiable(self) -> bool:
        return True

    def run(self, tensors: Sequence[Any] | None = None) -> Any:
        parameters, is_wide = list(self.cell.get_parameters()), any(x.dtype == np.float64 for x in self.arrays)
        before = [parameter.frozen() for parameter in parameters]
        seed.set_seed(1)
        try:
            with widening(parameters) if is_wide else contextlib.nullcontext(), changed(remembers=False):
                return self.cell(*(self.tensors() if tensors is None else tensors))
        finally:
            for parameter, array in zip(parameters, before):
                Tensor.rebind(parameter, array)

    def has_true_derivatives(self, order: int) -> bool:
        """By the weights too. Says whether there were any to check."""
        floats = [y.array for y in tensors_in(self.widened().run()) if is_float(y.array)]
        has_variables = any(map(is_float, self.arrays)) or self.cell.trainable_params()
        if not (has_variables and floats and all(np.isfinite(y).all() for y in floats)):
            return False
        check_grad(self.cell, *self.inputs, order=order)
        return True

    def __repr__(self) -> str:
        return super().__repr__().removeprefix("ops.")


def as_operator(cell: Any) -> type[Primitive]:
    """Of a class, which a call's attributes build, or of an instance."""
    cls: Any = cell if isinstance(cell, type) else type(cell)
    members = {"cell": cell, "case": CellCase, "construct": cls.construct, "__module__": "cells"}
    sample: Any = getattr(cls, "sample", None)
    return type(cls.__name__, (Primitive,), {**members, "sample": staticmethod(sample)})
