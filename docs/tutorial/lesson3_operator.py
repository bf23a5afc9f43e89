"""Lesson 3. Your own operator.

A wrong gradient raises no error: the network just learns a little worse. So a gradient is tested against finite
differences, (f(x + h) - f(x - h)) / 2h, on inputs that the author did not choose. Hypothesis chooses them.
"""

import numpy as np

from msops import Tensor, ops
from msops.core.operands import Floats
from msops.course import curves, show
from msops.testing import Call, check_op


class Cube(ops.Primitive):
    # The kernel computes on arrays. Its annotation makes the operator refuse anything but floats.
    def kernel(self, x: Floats):
        return x**3

    # The rule computes on tensors. `dout` is the result's gradient. Naming `x` makes the tape keep it.
    def grad(self, dout, x):
        return dout * 3 * x  # a mistake

    # How to draw a valid call: any shape, any floats.
    @classmethod
    def sample(cls, draw):
        return Call(draw.floats(draw.shape()))


# A test at the first number that comes to mind passes.
print("the slope at 1 is", ops.GradOperation()(Cube())(Tensor(1.0)))

# Finite differences need only the kernel, so they know nothing of the rule. The two meet at 0 and 1, and nowhere else.
x, h = np.linspace(-1, 2, 31), 1e-4
slopes = {"differences": ((x + h) ** 3 - (x - h) ** 3) / (2 * h), "the rule": ops.GradOperation()(Cube())(Tensor(x))}
show("lesson3", curves("The slope of x³, and what the wrong rule gives", "x", x, slopes))

# Hypothesis finds a call that fails, and then shrinks it to a simple one.
try:
    check_op(Cube, examples=20)
except AssertionError as failure:
    print(str(failure).splitlines()[0])


class MendedCube(Cube):
    def grad(self, dout, x):
        return dout * 3 * x * x


# This checks second derivatives as well. They work because the rule is made of primitives.
check_op(MendedCube, examples=10)
print("MendedCube passes")


# ## Exercise


class Hypotenuse(ops.Primitive):
    """Exercise: give sqrt(x² + y²) its two rules. A rule may name `out`, the result, to save computing it again.

    x and y broadcast. You need not undo that: each gradient is summed back to its input's shape for you.
    """

    def kernel(self, x: Floats, y: Floats):
        return np.hypot(x, y)

    def grad_x(self, dout, x, out):
        raise NotImplementedError

    def grad_y(self, dout, y, out):
        raise NotImplementedError

    @classmethod
    def sample(cls, draw):
        return Call(*[draw.floats(shape, 0.5, 4) for shape in draw.broadcastable()])
