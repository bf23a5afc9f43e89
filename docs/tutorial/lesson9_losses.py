"""Lesson 9. Losses and numerical stability.

A loss is one number that says how wrong a network is. For a classifier it is the cross-entropy: minus the logarithm
of the probability that was given to the right class. On paper that is a softmax and then a log. In floats it is not.
"""

import numpy as np

from msops import Tensor, nn, ops
from msops.course import curves, earlier, show

Variable, gradients = earlier(7, "Variable", "gradients")

# A network gives a score for each class, called a logit. Here class 0 is right, and class 1 leads it by more and more.
leads = np.linspace(-20, 160, 46, dtype=np.float32)
logits = Tensor(np.stack([0 * leads, leads], axis=1))
labels = Tensor(np.zeros(len(leads), np.int32))


# Lesson 1 kept the softmax from overflowing. But its result can still round to 0, and the log of 0 is minus infinity.
def in_two_steps(logits):
    return -ops.log(ops.Softmax()(logits)[:, 0])


# On paper, the log undoes the exp: the loss is log Σ exp(z) - z[label]. With the largest logit subtracted from every z,
# that sum is at least 1, and its log is safe. This is why frameworks have one operator for both steps.
def in_one_step(logits):
    return nn.CrossEntropyLoss(reduction="none")(logits, labels)


losses = {"one operator": in_one_step(logits), "log of softmax, infinite past 104": in_two_steps(logits)}
show("lesson9", curves("The loss of a wrong answer, in float32", "the wrong class's lead", leads, losses))

# The gradient is simpler too: softmax(z) - onehot(label), which is always between -1 and 1. In two steps it is an
# infinity times zero, just where the network has most to learn. One such NaN spreads to every weight.
for loss in in_two_steps, in_one_step:
    print(loss.__name__, "has the gradient", ops.GradOperation()(loss)(logits)[-1])

# ## Exercises


def log_softmax(z):
    """Exercise: z - log Σ exp(z) for each row of a NumPy matrix. It must be finite for [[0, 1000], [-1000, -1000]]."""
    raise NotImplementedError


def cross_entropy(logits, labels):
    """Exercise: the mean loss of a batch, as one Variable with one rule.

    `logits` is a Variable of (rows, classes), and `labels` is a NumPy array with the right class of each row.
    """
    raise NotImplementedError
