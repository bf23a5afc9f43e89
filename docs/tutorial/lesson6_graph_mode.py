"""Lesson 6. Graph mode against PyNative.

In PyNative mode, `construct` is Python. In graph mode, MindSpore read its source and compiled that to a graph, so the
code meant whatever the compiler took it to mean. Most old models were written in that dialect. msops has no compiler:
it rewrites the few constructs that differ (msops/graph/rewrite.py), and then runs the function as usual.
"""

from msops import Tensor, context, nn, ops
from msops.course import grids, show
from msops.explain import profile


def in_both_modes(title, run):
    results = {}
    for name, mode in ("PyNative", context.PYNATIVE_MODE), ("graph", context.GRAPH_MODE):
        context.set_context(mode=mode)
        results[name] = run()
        print(f"{title}, {name}: {results[name]}")
    return results


# In a graph, one int divided by another is an int.
class Scale(nn.Cell):
    def construct(self, x):
        return x * (7 / 2)


in_both_modes("7 / 2", lambda: Scale()(Tensor(1.0)))


# A graph has values, and no objects to share. Assigning to an item makes a new tensor, for that one name.
class Overwrite(nn.Cell):
    def construct(self, x):
        alias = x
        x[0] = 9
        return alias


aliases = in_both_modes("an alias", lambda: Overwrite()(Tensor([1.0, 2.0])))
show("lesson6", grids("What an alias sees after x[0] = 9", {"x before": [1, 2], **aliases}))


# A train step seems to run its network twice: once for the loss, and once inside the gradient. A compiler sees the
# whole step, and merges the two. PyNative mode cannot look ahead, unless `set_grad()` tells it to record the first.
class Step(nn.Cell):
    def __init__(self, network):
        super().__init__()
        self.network, self.grad = network, ops.GradOperation()

    def construct(self, x):
        return self.network(x), self.grad(self.network)(x)


def forward_passes(network):
    with profile() as costs:
        Step(network)(Tensor([1.0]))
    return costs.operators["Tanh"].calls


in_both_modes("forward passes", lambda: forward_passes(nn.Tanh()))
in_both_modes("with set_grad", lambda: forward_passes(nn.Tanh().set_grad()))


# ## Exercise


class Blend(nn.Cell):
    """Exercise: this should give x with its first item zeroed, plus 1/parts of the original x.

    It is wrong in each mode, for a different reason. Make it right in both, and leave the caller's tensor alone.
    """

    def construct(self, x, parts):
        original = x
        x[0] = 0
        return x + original * (1 / parts)
