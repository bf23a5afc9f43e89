"""Lesson 13. A model that does not learn.

Most mistakes in a model raise no error. The program runs, and the loss stays high. Trying other learning rates seldom
helps. Ask three questions instead: is the loss what I think, is every weight trained, and does a gradient reach it?
"""

import numpy as np

import msops
from msops import Tensor, nn, ops
from msops.course import curves, grids, show
from msops.explain import summary

# Start with a task so small that any sound model can learn it by heart: sixteen points on a parabola.
msops.set_seed(0)
inputs = Tensor(np.linspace(-1, 1, 16, dtype=np.float32).reshape(16, 1))
targets = inputs[:, 0] ** 2


def fit(network, loss):
    with_loss = nn.WithLossCell(network, loss)
    step = nn.TrainOneStepCell(with_loss, nn.Adam(network.trainable_params(), 0.05))
    return [float(step(inputs, targets)) for _ in range(60)]


def column_error(predictions, targets):
    return nn.MSELoss()(predictions, targets.reshape(-1, 1))


def network_with(bias):
    hidden = nn.Dense(1, 16, weight_init="XavierUniform", bias_init=bias, activation="relu")
    return nn.SequentialCell([hidden, nn.Dense(16, 1, weight_init="XavierUniform")])


sick, sound = network_with(bias=-1), network_with(bias=0)
losses = {"sick": fit(sick, column_error), "sound": fit(sound, column_error)}
show("lesson13", curves("The loss of two models that look alike", "step", range(60), losses, log=True))

# **Is the loss what I think?** Work out a case by hand. Always guessing the mean scores the targets' variance, and that
# is just where the sick model stops. So it ignores its input.
print(f"it stops at {losses['sick'][-1]:.3f}, and the variance is {targets.asnumpy().var():.3f}")

# **Is every weight trained?** Count them, and read the shapes. Here nothing is missing.
print(summary(sick, inputs))

# **Does a gradient reach it?** Read the column of gradients from the loss upwards, and find where it turns to zero.
print(msops.explain(lambda x: column_error(sick(x), targets), inputs))

# It ends at the ReLU. Every input of that is below zero, where the slope is 0, so the bias can never rise again.
activity = {"sick": sick[0](inputs), "sound": sound[0](inputs)}
show("lesson13_units", grids("Each hidden unit (across) on each input (down)", activity))

# ## Exercises
#
# These two run without an error, and `fit(Regressor(), squared_error)` learns nothing. There are three mistakes, one
# for each question. Mend them, and keep the layers' sizes.


def squared_error(predictions, targets):
    """Exercise: the mean squared error of `predictions`, of (rows, 1), against `targets`, of (rows,)."""
    return ((predictions - targets) ** 2).mean()


class Regressor(nn.Cell):
    """Exercise: two hidden layers of 16 units, and one output."""

    def __init__(self):
        super().__init__()
        self.hidden = [nn.Dense(1, 16, weight_init="zeros"), nn.Dense(16, 16, weight_init="zeros")]
        self.head = nn.Dense(16, 1, weight_init="XavierUniform")

    def construct(self, x):
        for layer in self.hidden:
            x = ops.ReLU()(layer(x))
        return self.head(x)
