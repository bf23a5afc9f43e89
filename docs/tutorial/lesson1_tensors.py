"""Lesson 1. Tensors and primitives.

A framework has two kinds of thing. A tensor holds numbers. A primitive is one operation on them, for which somebody
has written a kernel and a gradient. Layers, losses and optimizers are all ordinary code that calls primitives.
"""

import inspect

import numpy as np

from msops import Tensor, nn, ops
from msops.core.state import observing
from msops.course import grids, show

# A tensor is an array with a shape and a dtype.
x = Tensor(np.array([[1, 2, 3], [4, 5, 6]], np.float32))
print(x.shape, x.dtype)

# A primitive is used in two steps. Its attributes are fixed when it is made, and its inputs arrive when it is called.
row_sums = ops.ReduceSum(keep_dims=True)
print(row_sums(x, 1))

# Python's operators are primitives too. Shapes broadcast as in NumPy: (2, 3) with (2, 1) gives (2, 3).
shares = x / row_sums(x, 1)
show("lesson1", grids("Two primitives: a sum, then a division", {"x": x, "row sums": row_sums(x, 1), "shares": shares}))

# Here is all there is to `*`. The kernel sees NumPy arrays; lesson 2 is about the other two methods.
print(inspect.getsource(ops.Mul))


# Every call of every primitive takes one path, `Primitive.__call__`. So one function can watch them all.
def announce(primitive, inputs, proceed):
    output = proceed()
    print(f"{primitive.name} of {[x.shape for x in inputs]} gave {output.shape}")
    return output


layer = nn.Dense(3, 4, activation="relu")
with observing(announce):
    layer(x)

# A float32 ends near 3.4e38, which exp(89) is past. No error is raised: the infinity just travels on.
print(ops.exp(Tensor(np.array([88, 89], np.float32))))


# ## Exercise


def softmax(x):
    """Exercise: exp(x) / sum(exp(x)) along the last axis, from ops.exp, ops.ReduceSum and ops.ReduceMax.

    It must work for x = [1000, 1001]. What can you subtract from a row without changing its result?
    """
    raise NotImplementedError
