"""Lesson 12. Float16 and loss scaling.

Accelerators are quickest with 16-bit floats. Those have three digits, end at 65504, and hold nothing between 0 and
6e-8. Activations fit in that range. Gradients often do not, and what does not fit becomes zero without a word.
"""

import numpy as np

import msops
from msops import Tensor, ops
from msops.course import curves, earlier, show

Variable, gradients = earlier(7, "Variable", "gradients")

# A small update is lost when it is added to a float16. So the weights are kept in float32, and cast for each use.
print("1 + 0.0001 =", Tensor(1.0, msops.float16) + Tensor(0.0001, msops.float16))


# The gradient of a cast is a cast back. So where a value passes through float16, its gradient does too.
def through_half(x):
    return x.astype(msops.float16).astype(msops.float32)


# Gradients are linear in the loss. Multiply the loss by a scale, and every gradient is that much larger, and may
# survive. Divide them by it afterwards, in float32. Here `true` is the gradient that arrives from later layers.
true = Tensor((10 ** np.random.default_rng(0).normal(-7, 1.5, 1000)).astype(np.float32))
powers, lost, overflowed = range(0, 41, 2), [], []
for power in powers:
    found = ops.GradOperation(sens_param=True)(through_half)(true, true * 2.0**power).asnumpy()
    lost.append(100 * np.mean(found == 0))
    overflowed.append(100 * np.mean(np.isinf(found)))
fates = {"became zero": lost, "became infinite": overflowed}
show("lesson12", curves("Of 100 gradients, in float16", "the loss scale, as a power of 2", powers, fates))

# The best scale is the largest that does not overflow, and it drifts as training goes on. So it is found by trial.
# After an overflow, skip that step and halve the scale. After a run of good steps, double it.
manager = msops.DynamicLossScaleManager(init_loss_scale=1024, scale_factor=2, scale_window=2)
for overflow in True, False, False, False, True:
    manager.update_loss_scale(overflow)
    print("overflow" if overflow else "good step", "and the scale is", manager.get_loss_scale())

# ## Exercises


def half(x):
    """Exercise: `through_half` for a Variable. It rounds the value to float16, and its rule rounds the gradient."""
    raise NotImplementedError


class LossScaler:
    """Exercise: `unscaled` takes a list of the gradients of `self.scale` times the loss.

    If all are finite it gives the true ones, and doubles the scale after each `window` such steps in a row. Otherwise
    it gives None, and halves the scale, down to 1.
    """

    def __init__(self, scale, window):
        raise NotImplementedError

    def unscaled(self, arrays):
        raise NotImplementedError
