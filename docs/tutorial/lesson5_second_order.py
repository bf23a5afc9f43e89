"""Lesson 5. Gradient hooks and second-order optimisation.

Gradient descent crawls where the loss is steep in one direction and flat in another. Dividing the gradient by the
curvature cures that. For a dense layer the curvature is near to a product of two small matrices: A, the second moments
of its input, and G, those of its result's gradient. MindSpore's THOR optimizer is built on this.
"""

import numpy as np

from msops import Tensor, ops
from msops.course import curves, show

grad = ops.GradOperation()


# G is made of something that exists only in the middle of the backward pass. InsertGradientOf reaches it: it passes
# a value on unchanged, and on the way back calls your function, whose result replaces the gradient.
def clip(dout):
    print("the hook sees", dout)
    return ops.minimum(dout, 1.0)


print("and x gets", grad(lambda x: ops.InsertGradientOf(clip)(x) ** 2)(Tensor([0.25, 3.0])))


def inverse(matrix):
    """Second moments are symmetric and positive, so they are L @ L.T. CholeskyTrsm gives the inverse of that L."""
    factor = ops.CholeskyTrsm()(matrix)
    return ops.matmul(factor.T, factor)


# A linear regression, with one feature a hundred times the size of another.
random = np.random.default_rng(0)
features = Tensor((random.normal(size=(64, 3)) * [0.1, 1, 10]).astype(np.float32))
targets = ops.matmul(features, Tensor([[1.0], [2.0], [3.0]]))


def loss(weights):
    return ((ops.matmul(features, weights) - targets) ** 2).mean() / 2


# The large feature forbids a larger rate, so the weight of the small one hardly moves.
weights = start = Tensor(np.zeros((3, 1), np.float32))
history = []
for _ in range(100):
    history.append(weights.asnumpy().ravel())
    weights = weights - 0.01 * grad(loss)(weights)
print("100 plain steps:", weights.T)
progress = dict(zip(["feature of size 0.1", "of size 1", "of size 10"], np.transpose(history) / [[1], [2], [3]]))
show("lesson5", curves("How much of the way each weight has come", "step", range(100), progress))

# For this loss the curvature is exactly A, so one step lands on the answer.
moments = ops.matmul(features.T, features) / 64
print("1 second-order step:", (start - ops.matmul(inverse(moments), grad(loss)(start))).T)

# In msops's source, docs/examples/second_order.py trains two layers with both A and G.


# ## Exercise


def whiten(dout):
    """Exercise: a hook that gives dout @ inverse(G + 0.1 * I), where G = dout.T @ dout / rows.

    `dout` is (rows, outputs). The added 0.1, called damping, keeps G invertible where a gradient is zero.
    """
    raise NotImplementedError
