"""Small programs, each made from a seed: two or three cells, and a script that calls, edits and trains them."""

import random
import re

OPENING = """\
import numpy as np
from mindspore import Parameter, ParameterTuple, Tensor, context, nn, ops

context.set_context(mode=context.{mode}, device_target="CPU")
GAIN = 0.7
add_to, tanh, total = ops.AssignAdd(), ops.Tanh(), ops.ReduceSum()


def tensor(*values):
    return Tensor(np.array(values, np.float32))


class Base(nn.Cell):
    def __init__(self, child=None, shared=None):
        super().__init__()
        self.k, self.n, self.ks, self.on, self.off = 0.6, 2, [0.3, 1.1], True, False
        self.table = tensor(0.4, -0.9)
        # With equal arguments, the compiler would give both layers the `training` of one.
        self.norm = nn.BatchNorm1d(2, eps=0.1 if child is None else 0.11, momentum=0.5)
        self.w = Parameter(tensor(0.8, -0.5), "w") if shared is None else shared
        self.count = Parameter(tensor(0.2, 0.1), "count", requires_grad=False)
        self.child = child
"""
SCRIPT = """
inner = Inner()
net = Outer(inner, {shared})
rows = [tensor([0.9, -0.3], [0.2, 0.6]), tensor([-0.7, 0.5], [0.1, -0.8]), tensor([0.3, 0.8], [-0.6, 0.4], [0.5, -0.2])]
weights = ParameterTuple(net.trainable_params())
of_input, of_weights = ops.GradOperation(), ops.GradOperation(get_by_list=True)
step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.Momentum(weights, 0.1, 0.5))
"""
NUMBERS = ["self.k", "self.ks[1]", "GAIN", "0.4", "(self.n / 2 + 1)", "(3 / self.n)", "len(self.ks)"]
TENSORS = ["self.w", "self.w", "self.count", "self.table"]
CONDITIONS = ["self.on", "self.off", "self.training", "not self.training", "self.k > 1", "self.n == 2", "GAIN < 1"]
CONDITIONS += ["x.shape[0] == 2", "self.on and self.training", "self.off or self.n > 2"]
EDITS = [
    "{cell}.k = 1.3",
    "{cell}.n = 3",
    "{cell}.n = 1",
    "{cell}.on = False",
    "{cell}.off = True",
    "{cell}.ks[1] = -0.4",
    "{cell}.ks.append(2.0)",
    "{cell}.table = tensor(-0.2, 0.7)",
    "{cell}.w.set_data(tensor(-0.3, 0.9))",
    "GAIN = 1.2",
    *["{cell}.set_train()", "{cell}.set_train(False)"] * 3,
    "step.set_train()",
]
CALLS = [
    *["net({x})"] * 3,
    "inner({x})",
    "of_input(net)({x})",
    "of_weights(net, weights)({x})",
    *["step({x}, {x})"] * 2,
]


class Body:
    """The lines of one `construct`. Every variable has the shape of the input."""

    def __init__(self, draw: random.Random, has_child: bool) -> None:
        self.draw, self.has_child, self.made = draw, has_child, 0

    def value(self, names: list[str]) -> str:
        pick = self.draw.choice
        a, b = pick(names), pick(names[-2:])
        choices = [f"{b} * {pick(NUMBERS)}", f"{b} * {pick(TENSORS)}", f"tanh({a} + {b})", f"{b} + {pick(TENSORS)}"]
        choices += [f"self.norm({b})", f"{a} - {b} * 0.5", f"{a} if {pick(CONDITIONS)} else {b} * 0.9"]
        return pick(choices + [f"self.child({b})"] * 2 * self.has_child)

    def block(self, names: list[str], length: int, depth: int) -> list[str]:
        return [line for _ in range(length) for line in self.statement(names, depth)]

    def nested(self, head: str, names: list[str], depth: int, may_return: bool = False) -> list[str]:
        lines = self.block(names := [*names], self.draw.randint(1, 2), depth + 1)
        if may_return and self.draw.random() < 0.3:
            lines.append(f"return {self.value(names)}")
        return [head, *(f"    {line}" for line in lines)]

    def statement(self, names: list[str], depth: int) -> list[str]:
        pick, value = self.draw.choice, self.value(names)
        old, self.made = pick(names), self.made + 1
        kinds = ["new"] * 4 + ["again", "again", "augment", "item", "write", "pair"]
        match pick(kinds + (["if"] * 3 + ["for", "data"] if depth < 2 else [])):
            case "new":
                names.append(f"v{self.made}")
                return [f"{names[-1]} = {value}"]
            case "again":
                return [f"{old} = {value}"]
            case "augment":
                return [f"{old} {pick('+-*')}= {value}"]
            case "item":
                names.append(f"v{self.made}")
                return [f"{names[-1]} = {old} * 1.5", f"{names[-1]}[{pick('01')}] = {pick(['0.25', f'{old}[0]'])}"]
            case "write":
                writes = ["add_to(self.count, self.table)", "self.count = self.count * 0.5", "self.count += 0.3"]
                return [pick([*writes, f"self.count = total({old}, 0) * 0.2"])]
            case "pair":
                names.append(f"v{self.made}")
                return [f"{names[-1]}, {pick(['_', old])} = {value}, {self.value(names[:-1])}"]
            case "if":
                lines = self.nested(f"if {pick(CONDITIONS)}:", names, depth, may_return=depth == 0)
                return lines + (self.nested("else:", names, depth) if self.draw.random() < 0.4 else [])
            case "for":
                return self.nested(f"for _i in range({pick(['self.n', '2', 'self.n - 1'])}):", names, depth)
            case _:
                return self.nested(f"if total({old}) > 0.137:", names, depth)

    def cell(self, name: str) -> str:
        lines = self.block(names := ["x"], self.draw.randint(2, 5), 0)
        lines.append(f"return {names[-1]} + {self.draw.choice(names)} * self.w")
        return f"\n\nclass {name}(Base):\n    def construct(self, x):\n" + "".join(f"        {n}\n" for n in lines)


def program(seed: int) -> str:
    """It calls `report(result, net)` after each call of a cell."""
    draw = random.Random(seed)
    text = OPENING.format(mode="PYNATIVE_MODE" if seed % 4 == 3 else "GRAPH_MODE")
    text += Body(draw, False).cell("Inner") + Body(draw, True).cell("Outer")
    text += "\n" + SCRIPT.format(shared=draw.choice(["None", "None", "inner.w"]))
    text += draw.choice(["", "step.set_train()\n", "step.set_train()\n"])
    calls = [draw.choice(CALLS) for _ in range(2)]  # few, so that they come back
    for _ in range(draw.randint(3, 5)):
        text += f"report({draw.choice(calls).format(x=f'rows[{draw.choice([0, 0, 1, 1, 2])}]')}, net)\n"
        for _ in range(draw.randint(0, 2)):
            text += draw.choice(EDITS).format(cell=draw.choice(["net", "inner"])) + "\n"
    if "if total" in text:  # beside a branch on data, 1.10's CPU went on with a weight's old values
        text = re.sub(r".*set_data.*\n", "", text)
    return text
