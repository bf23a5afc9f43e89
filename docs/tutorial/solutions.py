"""An answer to each exercise."""

import numpy as np

from msops import Tensor, nn, ops
from msops.core import tape
from msops.core.operands import Floats
from msops.testing import Call


def softmax(x):
    powers = ops.exp(x - ops.ReduceMax(keep_dims=True)(x, -1))
    return powers / ops.ReduceSum(keep_dims=True)(powers, -1)


def derivative(function, x):
    with tape.recording() as steps:
        result = function(x)
    gradients = {result.node: Tensor(1.0)}
    for step in reversed(steps):
        (output,) = step.outputs
        if output in gradients:
            for node, gradient in step.pullback([gradients[output]], set(step.inputs)):
                gradients[node] = gradients.get(node, 0) + gradient
    return gradients.get(x.node, Tensor(0.0))


class Hypotenuse(ops.Primitive):
    def kernel(self, x: Floats, y: Floats):
        return np.hypot(x, y)

    def grad_x(self, dout, x, out):
        return dout * x / out

    def grad_y(self, dout, y, out):
        return dout * y / out

    @classmethod
    def sample(cls, draw):
        return Call(*[draw.floats(shape, 0.5, 4) for shape in draw.broadcastable()])


def filter_gradient(windows, dout):
    return dout.transpose(1, 0, 2, 3).reshape(dout.shape[1], -1) @ windows


def whiten(dout):
    rows, outputs = dout.shape
    moments = ops.matmul(dout.T, dout) / rows
    factor = ops.CholeskyTrsm()(moments + 0.1 * ops.eye(outputs, outputs, dout.dtype))
    return ops.matmul(dout, ops.matmul(factor.T, factor))


class Blend(nn.Cell):
    def construct(self, x, parts):
        zeroed = x.copy()
        zeroed[0] = 0
        return zeroed + x / parts
