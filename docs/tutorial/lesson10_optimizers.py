"""Lesson 10. Optimizers.

An optimizer turns gradients into changes of the parameters. Lesson 5 showed where plain descent crawls: in a valley
that is steep across and flat along. The usual cures keep a little state for each parameter, and need no matrix.
"""

import numpy as np

from msops import Parameter, Tensor, nn, ops
from msops.course import curves, earlier, show

Variable = earlier(7, "Variable")


# This valley is a hundred times as steep one way as the other. At a rate above 0.02, plain descent climbs out of it.
def valley(w):
    return (Tensor([1.0, 100.0]) * w * w).sum() / 2


# An optimizer is made once, with the parameters that it may change. Each call takes their gradients, in that order.
def descend(make_optimizer):
    w = Parameter(Tensor([3.0, 1.0]), "w")
    optimizer, losses = make_optimizer([w]), []
    for _ in range(80):
        losses.append(float(valley(w)))
        optimizer((ops.GradOperation()(valley)(w),))
    return losses


# **Momentum** keeps a velocity, a fading sum of the gradients. Those across the valley alternate and cancel, and those
# along it add up:
#
#     velocity = momentum * velocity + gradient
#     w = w - rate * velocity
#
# **Adam** keeps running means of the gradient and of its square, and divides one by the root of the other. So every
# element moves by about `rate`, however steep its slope. Both means start at zero, which makes them too small at
# first. The third line makes up for that at step t = 1, 2, ...
#
#     m = 0.9 * m + 0.1 * gradient
#     v = 0.999 * v + 0.001 * gradient ** 2
#     size = rate * sqrt(1 - 0.999 ** t) / (1 - 0.9 ** t)
#     w = w - size * m / (sqrt(v) + 1e-8)
runs = {
    "plain": descend(lambda weights: nn.SGD(weights, 0.015)),
    "Momentum": descend(lambda weights: nn.Momentum(weights, 0.015, 0.8)),
    "Adam": descend(lambda weights: nn.Adam(weights, 0.3)),
}
show("lesson10", curves("The loss in a narrow valley", "step", range(80), runs, log=True))
print({name: np.format_float_scientific(losses[-1], 1) for name, losses in runs.items()})

# ## Exercises


class Momentum:
    """Exercise: `step` takes a list of arrays, one for each Variable in `parameters`, and sets each one's `value`."""

    def __init__(self, parameters, rate, momentum):
        raise NotImplementedError

    def step(self, gradients):
        raise NotImplementedError


class Adam:
    """Exercise: the same for Adam. `t` counts the calls of `step`."""

    def __init__(self, parameters, rate):
        raise NotImplementedError

    def step(self, gradients):
        raise NotImplementedError
