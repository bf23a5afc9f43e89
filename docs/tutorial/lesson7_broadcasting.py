"""Lesson 7. Broadcasting, and an engine of your own.

From here on you build a framework on NumPy alone, and msops is what you test it against. This lesson makes its
engine. Each later one takes your answers from the earlier ones, and by lesson 14 they train a classifier.
"""

import inspect
import itertools

import numpy as np

import msops
from msops import Tensor
from msops.core.tape.gradients import fitted
from msops.course import show


# To combine two shapes, NumPy lines them up at the right. It adds missing axes at the left, and stretches each axis of
# length 1. So `b` below is used twice, once for each row of `x`. In lesson 2, a value that was used twice got the sum
# of two gradients. The same holds here: **what is broadcast on the way forward is summed on the way back.**
def weigh(x, b):
    return x * b


x, b = Tensor([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]), Tensor([10.0, 20.0, 30.0])
show("lesson7", msops.explain(weigh, x, b))

# Dozens of operators broadcast. Rather than have every rule undo that, msops does it once, on whatever a rule gives.
print(inspect.getsource(fitted))

# Your engine needs no separate tape. Each value remembers its `sources`: the values that it was made from, each with
# the rule that turns this value's gradient into that one's. `birth` counts up, so a value is always younger than its
# sources. Sorting by it gives the order that a tape would have had.
births = itertools.count()


class Variable:
    def __init__(self, value, *sources):
        self.value, self.sources, self.birth = np.asarray(value, np.float64), sources, next(births)

    def __add__(self, other):
        return Variable(self.value + other.value, (self, lambda dout: dout), (other, lambda dout: dout))

    def __mul__(self, other):
        x, y = self.value, other.value
        return Variable(x * y, (self, lambda dout: dout * y), (other, lambda dout: dout * x))


# Running the forward pass builds the graph. Here is one rule at work. Its result has the product's shape, not `v`'s.
u, v = Variable(x.asnumpy()), Variable(b.asnumpy())
source, rule = (u * v).sources[1]
print("the rule for v gives", rule(np.ones((2, 3))), "but v has the shape", source.value.shape)

# ## Exercises


def unbroadcast(gradient, shape):
    """Exercise: sum an array back to `shape`, which was broadcast to the array's shape.

    From (2, 3, 4), the shape (3, 1) needs a sum over the added axis 0, and one over the stretched axis 2.
    """
    raise NotImplementedError


def gradients(result, leaves):
    """Exercise: a list of arrays, the gradient of the sum of `result` for each Variable in `leaves`.

    Gather all that `result` was made from, and visit it from the youngest to the oldest. Pass what each rule gives
    through `unbroadcast`. A leaf that was not used gets zeros. Do not recurse: a chain may be thousands long.
    """
    raise NotImplementedError
