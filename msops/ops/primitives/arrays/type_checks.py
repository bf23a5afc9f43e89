"""Operators that ask about a type, or insist on one."""

from typing import Any

from ....core.checks import describe
from ....core.primitive import attributes
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor
from ....core.tensor import dtype as mstype
from ..control.steering import Statement


class IsSubClass(Statement, functions=["issubclass_"]):
    """Whether one type is another, or of that kind."""

    def run(self, sub_type: mstype.Type, type_: mstype.Type) -> bool:
        if not isinstance(type_, mstype.Type):
            raise TypeError(f"For '{self.name}', the second input must be a MindSpore type, but got {describe(type_)}")
        return mstype.issubclass_(sub_type, type_)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.choice(mstype.int32, mstype.float32), mstype.int_)


class IsInstance(IsSubClass, functions=["isinstance_", "hastype"]):
    """Whether a value has a type, or one of that kind."""

    def run(self, inst: Any, type_: mstype.Type) -> bool:
        return super().run(mstype.get_py_obj_dtype(inst), type_)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.choice(1, 0.5), mstype.int_)


class SameTypeShape(Statement, functions=["same_type_shape"]):
    """x, which must have the dtype and the shape of y."""

    def run(self, x: Tensor, y: Tensor) -> Tensor:
        if not (isinstance(x, Tensor) and isinstance(y, Tensor) and x.dtype is y.dtype):
            raise TypeError(f"For '{self.name}', {describe(x)} and {describe(y)} must be tensors of one dtype")
        if x.shape != y.shape:
            raise ValueError(f"For '{self.name}', {describe(x)} and {describe(y)} must have one shape")
        return x


@attributes
class CheckBprop(SameTypeShape, functions=["check_bprop"]):
    """The gradients `xs`, which must have the dtypes and shapes of the inputs `ys`."""

    prim_to_check: str = ""

    def run(self, xs: Any, ys: Any) -> Any:
        if len(xs) < len(ys):
            raise ValueError(f"the bprop of {self.prim_to_check} gives {len(xs)} gradients for {len(ys)} inputs")
        for x, y in zip(xs, ys):
            if isinstance(y, Tensor):
                super().run(x, y)
        return xs

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        xs = (draw.array(draw.shape()),)
        return Call(xs, xs)
