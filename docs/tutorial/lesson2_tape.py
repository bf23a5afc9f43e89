"""Lesson 2. The tape.

To differentiate a program, run it and write down each primitive call. That list is the tape. Then read it from its
end, and let each step turn the gradient of its result into gradients of its inputs. That is the chain rule.
"""

import inspect

import msops
from msops import Tensor, ops
from msops.core import tape
from msops.course import show

# This is no model of the real thing. It is the file that differentiates every network in msops. Read it first.
print(inspect.getsource(tape))


def formula(x, y):
    return x * y + ops.sin(x)


# While a recording is open, each call appends a step. A step refers to tensors by their nodes.
x, y = Tensor(2.0), Tensor(3.0)
with tape.recording() as steps:
    z = formula(x, y)
print(len(steps), "steps: Mul, Sin, Add")

# A step's pullback is its gradient rule. Tell Mul's that the gradient of x * y is 1, and ask for that of x.
for node, gradient in steps[0].pullback([Tensor(1.0)], {x.node}):
    print("through the product, x gets", gradient, node is x.node)

# `backward` does so for all the steps. x was used twice, so it gets two gradients, which add up to y + cos(x).
gradients = tape.backward(steps, seeds=[(z.node, Tensor(1.0))], leaves=[x.node, y.node])
print("dz/dx =", gradients[x.node], " dz/dy =", gradients[y.node])

# The same pass as a table and as a picture. Call `explained.save("tape.html")` to step through it in a browser.
explained = msops.explain(formula, x, y)
print(explained)
show("lesson2", explained)

# GradOperation wraps all this up. Rules call primitives, so a backward pass can be recorded and differentiated too.
grad = ops.GradOperation()
print("the second derivative is -sin(x) =", grad(grad(formula))(x, y))


# ## Exercise


def derivative(function, x):
    """Exercise: the derivative of `function` at the scalar `x`, without `tape.backward` or GradOperation.

    Record the call. Keep a dict from node to gradient, and walk the steps in reverse. Each step here has one output,
    and you may want the gradients of all its inputs. Mind values that are used twice, or never.
    """
    raise NotImplementedError
