"""An answer to each exercise. To use one, copy it over its exercise."""

import numpy as np

from msops import Tensor, nn, ops
from msops.core import tape
from msops.core.operands import Floats
from msops.course import earlier
from msops.testing import Call

Variable = earlier(7, "Variable")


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


def unbroadcast(gradient, shape):
    gradient = gradient.sum(tuple(range(gradient.ndim - len(shape))))
    return gradient.sum(tuple(axis for axis, side in enumerate(shape) if side == 1), keepdims=True)


def gradients(result, leaves):
    used, pending = set(), [result]
    while pending:
        if (variable := pending.pop()) not in used:
            used.add(variable)
            pending += [source for source, _ in variable.sources]
    found = {result: np.ones_like(result.value)}
    for variable in sorted(used, key=lambda variable: -variable.birth):
        for source, rule in variable.sources:
            found[source] = found.get(source, 0) + unbroadcast(rule(found[variable]), source.value.shape)
    return [found.get(leaf, np.zeros_like(leaf.value)) for leaf in leaves]


def matmul(a, b):
    x, y = a.value, b.value
    return Variable(x @ y, (a, lambda dout: dout @ y.T), (b, lambda dout: x.T @ dout))


def tanh(x):
    out = np.tanh(x.value)
    return Variable(out, (x, lambda dout: dout * (1 - out**2)))


class Dense:
    def __init__(self, inputs, outputs, random):
        self.weight = Variable(random.normal(0, inputs**-0.5, (inputs, outputs)))
        self.bias = Variable(np.zeros(outputs))

    def __call__(self, x):
        return matmul(x, self.weight) + self.bias


def parameters(layer):
    found = []
    for member in vars(layer).values():
        if isinstance(member, Variable):
            found.append(member)
        elif callable(member):
            found += parameters(member)
    return list(dict.fromkeys(found))


def log_softmax(z):
    shifted = z - z.max(1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(1, keepdims=True))


def cross_entropy(logits, labels):
    logs, rows = log_softmax(logits.value), len(labels)
    onehot = np.eye(logs.shape[1])[labels]
    return Variable(-(logs * onehot).sum() / rows, (logits, lambda dout: dout * (np.exp(logs) - onehot) / rows))


class Momentum:
    def __init__(self, parameters, rate, momentum):
        self.parameters, self.rate, self.momentum = parameters, rate, momentum
        self.velocity = [0] * len(parameters)

    def step(self, gradients):
        for i, (w, gradient) in enumerate(zip(self.parameters, gradients)):
            self.velocity[i] = self.momentum * self.velocity[i] + gradient
            w.value = w.value - self.rate * self.velocity[i]


class Adam:
    def __init__(self, parameters, rate):
        self.parameters, self.rate, self.t = parameters, rate, 0
        self.m, self.v = [0] * len(parameters), [0] * len(parameters)

    def step(self, gradients):
        self.t += 1
        size = self.rate * np.sqrt(1 - 0.999**self.t) / (1 - 0.9**self.t)
        for i, (w, gradient) in enumerate(zip(self.parameters, gradients)):
            self.m[i] = 0.9 * self.m[i] + 0.1 * gradient
            self.v[i] = 0.999 * self.v[i] + 0.001 * gradient**2
            w.value = w.value - size * self.m[i] / (np.sqrt(self.v[i]) + 1e-8)


def unroll(xs, h, w_input, w_state):
    states = []
    for x in xs:
        h = tanh(matmul(x, w_input) + matmul(h, w_state))
        states.append(h)
    return states


def clipped(arrays, limit):
    length = np.sqrt(sum((array**2).sum() for array in arrays))
    return [array * limit / max(length, limit) for array in arrays]


def half(x):
    return Variable(x.value.astype(np.float16), (x, lambda dout: dout.astype(np.float16).astype(np.float64)))


class LossScaler:
    def __init__(self, scale, window):
        self.scale, self.window, self.good_steps = scale, window, 0

    def unscaled(self, arrays):
        if not all(np.isfinite(array).all() for array in arrays):
            self.scale, self.good_steps = max(self.scale / 2, 1), 0
            return None
        true = [array / self.scale for array in arrays]
        self.good_steps += 1
        if self.good_steps % self.window == 0:
            self.scale *= 2
        return true


def squared_error(predictions, targets):
    return ((predictions[:, 0] - targets) ** 2).mean()


class Regressor(nn.Cell):
    def __init__(self):
        super().__init__()
        self.hidden = nn.CellList([nn.Dense(inputs, 16, weight_init="XavierUniform") for inputs in (1, 16)])
        self.head = nn.Dense(16, 1, weight_init="XavierUniform")

    def construct(self, x):
        for layer in self.hidden:
            x = ops.ReLU()(layer(x))
        return self.head(x)


def batches(points, labels, size, random):
    order = random.permutation(len(points))
    for start in range(0, len(order), size):
        rows = order[start : start + size]
        yield points[rows], labels[rows]


def train(network, optimizer, batches):
    losses = []
    for points, labels in batches:
        loss = cross_entropy(network(Variable(points)), labels)
        optimizer.step(gradients(loss, parameters(network)))
        losses.append(float(loss.value))
    return losses
