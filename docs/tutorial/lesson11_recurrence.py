"""Lesson 11. Recurrence.

A recurrent network reads a sequence with one small layer, again and again, and carries a state from step to step. An
engine needs nothing new for that: the loop just leaves a long chain. But along a long chain, gradients multiply.
"""

import numpy as np

import msops
from msops import Tensor, ops
from msops.course import curves, earlier, show

Variable, gradients = earlier(7, "Variable", "gradients")
matmul, tanh = earlier(8, "matmul", "tanh")


# The same `w` is used at every step, so its gradient is a sum over all of them. This is called backpropagation through
# time, and it is the backward pass of lesson 2.
def last_state(xs, h, w):
    for t in range(len(xs)):
        h = ops.tanh(xs[t] + ops.matmul(h, w))
    return h


random = np.random.default_rng(0)
xs, h = Tensor(random.normal(0, 0.1, (50, 1, 32)).astype(np.float32)), Tensor(np.zeros((1, 32), np.float32))
rotation = Tensor(np.linalg.qr(random.normal(size=(32, 32)))[0].astype(np.float32))

# The picture folds the loop. On the page that `.save("rnn.html")` writes, you can leaf through its turns.
show("lesson11_tape", msops.explain(last_state, xs[:6], h, rotation))

# Each step back multiplies the gradient by the slope of tanh and by w.T. This `w` turns a vector and stretches it by
# `gain`. If the product of the two is below 1, the gradient **vanishes**, and early inputs teach nothing: gates, as in
# an LSTM, are the cure. If it is above 1, the gradient **explodes**, and one step can wreck the weights.
sizes = {}
for gain in 0.5, 1.1, 4:
    dxs = ops.GradOperation()(last_state)(xs, h, rotation * gain).asnumpy()
    sizes[f"gain {gain}"] = np.linalg.norm(dxs, axis=(1, 2))
show("lesson11", curves("The gradient that reaches each input", "the input's step", range(1, 51), sizes, log=True))

# The cure for that is blunt. If all the gradients, taken as one vector, are longer than a limit, shorten that vector.
print("3 and 4, clipped to a length of 1:", *ops.clip_by_global_norm((Tensor([3.0]), Tensor([4.0])), 1.0))

# ## Exercises


def unroll(xs, h, w_input, w_state):
    """Exercise: a list of the state after each Variable in `xs`, where h = tanh(x @ w_input + h @ w_state)."""
    raise NotImplementedError


def clipped(arrays, limit):
    """Exercise: a list of the arrays, all scaled by one factor so that their joint length is at most `limit`."""
    raise NotImplementedError
