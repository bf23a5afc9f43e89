"""Second-order training as it was written for Ascend, in plain MindSpore 1.x.

    msops run docs/examples/second_order.py

The features of the data differ in scale by a factor of 100, which stalls plain gradient descent. A layer that knows the
second moments of its input (A) and of its result's gradient (G) steps along inv(G) @ gradient @ inv(A) instead.
"""

import mindspore as ms
import numpy as np
from mindspore import Parameter, ParameterTuple, Tensor, context, nn, ops

context.set_context(mode=context.GRAPH_MODE, device_target="Ascend")

WIDTH, BATCH, STEPS = 64, 256, 40  # CusCholeskyTrsm took a side of 64, or a multiple of 128


class CurvatureDense(nn.Cell):
    """x @ weight.T, which also keeps the damped inverses of A and G."""

    def __init__(self, random, damping=0.03):
        super().__init__()
        identity = np.eye(WIDTH, dtype=np.float32)
        self.weight = Parameter(Tensor(random.normal(0, 0.1, (WIDTH, WIDTH)), ms.float32), name="weight")
        self.a_inverse = Parameter(Tensor(identity), name="a_inverse", requires_grad=False)
        self.g_inverse = Parameter(Tensor(identity), name="g_inverse", requires_grad=False)
        self.damping = Tensor(damping * identity)
        self.matmul = ops.MatMul(transpose_b=True)
        self.gram = ops.CusMatMulCube(transpose_a=True)
        self.inverse_factor = ops.CusCholeskyTrsm()
        self.times_transpose = ops.CusBatchMatMul()
        self.combine = ops.CusMatrixCombine()
        self.watch = ops.InsertGradientOf(self.save_gradient)

    def inverse_moments(self, rows):
        rows = ops.cast(rows, ms.float16)
        factor = self.inverse_factor(self.gram(rows, rows) / BATCH + self.damping)
        return self.combine(self.times_transpose(factor, factor))

    def save_gradient(self, dout):
        self.g_inverse = self.inverse_moments(dout * BATCH)  # the loss is a mean over the batch
        return dout

    def construct(self, x):
        self.a_inverse = self.inverse_moments(x)
        return self.watch(self.matmul(x, self.weight))


class Classifier(nn.Cell):
    """Two layers and their loss."""

    def __init__(self):
        super().__init__()
        random = np.random.RandomState(1)
        self.hidden, self.output = CurvatureDense(random), CurvatureDense(random)
        self.tanh = nn.Tanh()
        self.loss = nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")

    def construct(self, x, labels):
        return self.loss(self.output(self.tanh(self.hidden(x))), labels)


class Step(nn.Cell):
    def __init__(self, network, second_order):
        super().__init__(auto_prefix=False)
        self.network, self.second_order = network, second_order
        self.weights = ParameterTuple(network.trainable_params())
        self.optimizer = nn.SGD(self.weights, learning_rate=0.05)
        self.grad = ops.GradOperation(get_by_list=True)
        self.matmul = ops.MatMul()

    def precondition(self, layer, gradient):
        return self.matmul(self.matmul(layer.g_inverse, gradient), layer.a_inverse)

    def construct(self, x, labels):
        loss = self.network(x, labels)
        hidden, output = self.grad(self.network, self.weights)(x, labels)
        if self.second_order:
            hidden = self.precondition(self.network.hidden, hidden)
            output = self.precondition(self.network.output, output)
        return ops.depend(loss, self.optimizer((hidden, output)))


def batches():
    """Each of the 64 classes is a cloud around its own centre."""
    random = np.random.RandomState(0)
    centres, scales = random.normal(size=(WIDTH, WIDTH)), np.geomspace(0.05, 5, WIDTH)
    for _ in range(STEPS):
        labels = random.randint(WIDTH, size=BATCH)
        x = (centres[labels] + random.normal(size=(BATCH, WIDTH))) * scales
        yield Tensor(x, ms.float32), Tensor(labels, ms.int32)


for name, second_order in ("first order", False), ("second order", True):
    step = Step(Classifier(), second_order)
    losses = [float(step(x, labels).asnumpy()) for x, labels in batches()]
    print(f"{name}: the loss fell from {losses[0]:.3f} to {losses[-1]:.3f} in {STEPS} steps")
