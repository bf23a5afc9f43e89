"""Lesson 8. Parameters and layers.

A parameter is a value that training may change. A layer is an object that holds some, and computes with them. The
engine knows of neither. All that a framework adds is a way to find the parameters, and sensible values to start from.
"""

import numpy as np

from msops import Tensor, nn, ops
from msops.course import curves, earlier, show

Variable, gradients = earlier(7, "Variable", "gradients")


# A Cell notices each Parameter and each Cell that is assigned to it. So a network is a tree, and the parameters are
# its leaves. Using one layer twice shares its weights: they are listed once, and their gradients add up.
class Twice(nn.Cell):
    def __init__(self):
        super().__init__()
        self.inner, self.head = nn.Dense(4, 4), nn.Dense(4, 2)

    def construct(self, x):
        return self.head(ops.tanh(self.inner(ops.tanh(self.inner(x)))))


for parameter in Twice().trainable_params():
    print(parameter.name, parameter.shape)

# Each output of a dense layer is a sum of n products. If the weights have the spread s, the outputs have s √n times
# the spread of the inputs. That factor compounds with depth, unless s is about 1 / √n.
random, n = np.random.default_rng(0), 64


def spreads(s):
    x, found = Tensor(random.normal(size=(32, n)).astype(np.float32)), []
    for _ in range(10):
        x = ops.matmul(x, Tensor(random.normal(0, s, (n, n)).astype(np.float32)))
        found.append(x.asnumpy().std())
    return found


starts = {"s = 1": spreads(1), "s = 1 / √n": spreads(n**-0.5), "s = 0.01": spreads(0.01)}
show("lesson8", curves("The spread of each layer's output", "layer", range(1, 11), starts, log=True))

# ## Exercises


def matmul(a, b):
    """Exercise: the product of two matrices, as a Variable with a rule for each. `Variable.__mul__` shows how.

    Shapes are a good guide: each rule is one product of `dout` and the other matrix, and only one way fits.
    """
    raise NotImplementedError


def tanh(x):
    """Exercise: tanh of a Variable. Its slope is 1 - tanh²."""
    raise NotImplementedError


class Dense:
    """Exercise: x @ weight + bias. `weight` is (inputs, outputs), drawn from the NumPy generator `random` with the
    spread 1 / √inputs. `bias` is (outputs,), and starts at zero. Both are Variables.
    """

    def __init__(self, inputs, outputs, random):
        raise NotImplementedError

    def __call__(self, x):
        raise NotImplementedError


def parameters(layer):
    """Exercise: a list of the Variables in an object's attributes, in those of its layers, and so on down.

    `vars(layer)` gives the attributes. A layer is any of them that can be called. List a shared parameter once.
    """
    raise NotImplementedError
