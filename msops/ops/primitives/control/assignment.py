"""Writing a whole parameter. No gradient passes through a write."""

from ....core.operands import Array, Numbers
from ....core.primitive import Primitive
from ....core.sampling import Call, Draw


class Assignment(Primitive, family=True):
    promotes = ("variable", "value")
    writes = ("variable",)
    blocks_gradient = True

    def fitted(self, value: Array, variable: Array) -> Array:
        """A single value serves a parameter of one element, whatever their ranks."""
        if value.shape != variable.shape and not value.size == variable.size == 1:
            raise ValueError(f"'value' must have shape {variable.shape}, but has {value.shape}")
        return value.reshape(variable.shape)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape()
        return Call(draw.numbers(shape), draw.numbers(shape))


class Assign(Assignment, functions=["assign"]):
    """variable ← value."""

    widens = False

    def kernel(self, variable: Array, value: Array) -> Array:
        variable[...] = self.fitted(value, variable)
        return variable


class InplaceAssign(Assignment):
    """variable ← value. It gives its third input, which a fused graph made wait for the write."""

    widens = False
    own_dtype = True
    mixes = ("result",)

    def kernel(self, variable: Array, value: Array, result: Array) -> Array:
        variable[...] = self.fitted(value, variable)
        return result

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(*super().sample(draw).inputs, draw.floats(draw.shape()))


class AssignAdd(Assignment, functions=["assign_add"]):
    """variable ← variable + value."""

    def kernel(self, variable: Numbers, value: Numbers) -> Array:
        variable += self.fitted(value, variable) if value.ndim else value
        return variable


class AssignSub(Assignment, functions=["assign_sub"]):
    """variable ← variable - value."""

    def kernel(self, variable: Numbers, value: Numbers) -> Array:
        variable -= self.fitted(value, variable) if value.ndim else value
        return variable
