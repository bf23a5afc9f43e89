"""How many faults `check_op` finds: python -m tests.benchmarks.mutants [--false-alarms]

A mutant is a kernel or a gradient rule of ours with one small edit. It counts if it runs, and changes a result on one
of the *probes*: calls of another seed than the check's, half of them with floats that owe nothing to `Draw`.
"""

import argparse
import ast
import contextlib
import copy
import inspect
import random
import textwrap
import time
import warnings
from collections import Counter
from unittest import mock

import numpy as np

from msops.core import registry
from msops.core.sampling import Call
from msops.testing import Case, check_op, operators
from msops.testing.results import backward, forward, gradient_sources
from msops.testing.search import Source
from msops.testing.worker import flattened, is_float, map_arrays

FAMILIES = ("elementwise", "reductions", "layers", "losses", "arrays", "indexing", "optimizers")  # the quick ones
PROBES, MOST_MUTANTS, FEWEST_SITES = 200, 30, 24  # for each operator
ROUNDING = {"float16": 2e-2, "float32": 1e-3, "float64": 1e-8}
SWAPS = [
    *[(ast.Add, ast.Sub), (ast.Mult, ast.Div), (ast.Lt, ast.LtE), (ast.Gt, ast.GtE), (ast.Eq, ast.NotEq)],
    *[("maximum", "minimum"), ("max", "min"), ("sum", "mean"), ("exp", "expm1"), ("log", "log1p"), ("sin", "cos")],
]
OPPOSITE = {**dict(SWAPS), **{second: first for first, second in SWAPS}}
#: Faults that show only on some inputs. `_` is the array that a kernel was given, or the tensor that a rule was.
SLIPS = {
    "kernel": [
        "np.asarray(np.clip(_, -30, 30), _.dtype)",
        "np.asarray(_.astype(np.float32), _.dtype)",
        "np.where(abs(_) < 1e-6, 0, _).astype(_.dtype)",
        "np.where(_ != _, 0, _).astype(_.dtype)",
        "_.ravel('K').reshape(_.shape)",
        "np.where(np.arange(_.size).reshape(_.shape) < 64, _, 0).astype(_.dtype)",
    ],
    "grad": ["op.maximum(_, -20.0)", "op.minimum(_, 20.0)", "op.abs(_)"],
}


def edits(node):
    """Each node that may stand in the place of this one."""

    def changed(**fields):
        return type(node)(**{**dict(ast.iter_fields(node)), **fields})

    if isinstance(node, (ast.BinOp, ast.AugAssign)) and type(node.op) in OPPOSITE:
        yield changed(op=OPPOSITE[type(node.op)]())
    if isinstance(node, ast.BinOp):
        yield from (node.left, node.right)
    if isinstance(node, ast.Compare) and type(node.ops[0]) in OPPOSITE:
        yield changed(ops=[OPPOSITE[type(node.ops[0])](), *node.ops[1:]])
    if isinstance(node, ast.UnaryOp):
        yield node.operand
    if isinstance(node, ast.Attribute) and node.attr in OPPOSITE:
        yield changed(attr=OPPOSITE[node.attr])
    if isinstance(node, ast.Constant) and isinstance(node.value, (int, float)):
        yield ast.Constant(not node.value if isinstance(node.value, bool) else node.value + 1)
    if isinstance(node, ast.IfExp):
        yield from (node.body, node.orelse)
    if isinstance(node, ast.Call) and len(node.args) > 1:
        yield changed(args=[*node.args[:-2], node.args[-1], node.args[-2]])


class Replacing(ast.NodeTransformer):
    def __init__(self, old, new):
        self.old, self.new = old, new

    def visit(self, node):
        return self.new if node is self.old else self.generic_visit(node)


def variants(function):
    """Definitions of the function with one edit each, and the edit in words."""
    tree = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    tree.decorator_list = []
    for node in (node for statement in tree.body for node in ast.walk(statement)):
        for new in edits(node):
            whole, old, replacement = copy.deepcopy((tree, node, new))
            yield Replacing(old, replacement).visit(whole), f"{ast.unparse(node)} -> {ast.unparse(new)}"
    for argument in tree.args.args[1:3]:
        for slip in SLIPS["kernel" if tree.name == "kernel" else "grad"]:
            text = f"{argument.arg} = {slip.replace('_', argument.arg)}"
            whole = copy.deepcopy(tree)
            whole.body.insert(0, ast.parse(text).body[0])
            yield whole, text


def methods(cls):
    for name in dir(cls):
        if name == "kernel" or (name.split("_")[0] == "grad" and not cls.surrogate_gradient):
            owner = next(base for base in cls.__mro__ if name in vars(base))
            yield name, owner, inspect.unwrap(vars(owner)[name])


def mutated(cls, name, owner, original, definition):
    """A subclass. The factory gives `super()` its class."""
    factory = ast.parse(f"def factory(__class__):\n    return {definition.name}")
    factory.body[0].body.insert(0, definition)
    names = {"np": np, "op": registry.op, **original.__globals__}
    exec(compile(ast.unparse(factory), "<mutant>", "exec"), names)
    function = names["factory"](owner)
    function.__annotations__ = original.__annotations__
    return type(cls.name, (cls,), {name: function, "__module__": __name__})


def as_function(cls, prepare=lambda case: case):
    """A class as a back end would offer it."""

    def implementation(*inputs, **attributes):
        case = Case(cls, Call(*inputs, **attributes))
        results = forward(prepare(case))
        for position, value in zip(case.written_positions(), results["written"]):
            inputs[position][...] = value
        return results["output"]

    return implementation


def probes(cls, compute):
    """Calls, with what the unchanged operator gives."""
    generator = np.random.default_rng(0)

    def redrawn(x):
        values = generator.normal(size=x.shape) * 10 ** generator.uniform(-3, 3)
        return np.asarray(values, x.dtype) if is_float(x) else x

    for number, case in enumerate(Source(cls).cases(PROBES, "probes")):
        case = case.with_inputs(map_arrays(redrawn, case.inputs)) if number % 2 else case
        with contextlib.suppress(Exception):
            if compute is forward or gradient_sources(case):
                yield case, flattened([*compute(case.copied()).values()])


def changes_a_result(mutant, compute, known):
    """By more than rounding does. One that raises first is left out, as too easy."""
    for case, expected in known:
        try:
            found = flattened([*compute(Case(mutant, Call(*case.copied().inputs, **case.attributes))).values()])
        except Exception:  # noqa: BLE001
            return False
        for a, b in zip(map(np.asarray, found), map(np.asarray, expected)):
            tolerance = ROUNDING.get(b.dtype.name, 0)
            if (a.shape, a.dtype) != (b.shape, b.dtype) or not np.allclose(a, b, tolerance, tolerance, True):
                return True
    return False


def is_caught(*arguments, **options):
    try:
        check_op(*arguments, **options)
    except AssertionError:
        return True
    return False


def chosen_operators(seed):
    """One family after another, in a seeded order, with the edits of each. No method is mutated twice."""
    generator, seen = random.Random(seed), set()
    families = [[cls for cls in registry.primitives() if f".{name}." in cls.__module__] for name in FAMILIES]
    for classes in zip(*(generator.sample(family, len(family)) for family in families)):
        for cls in classes:
            fresh = [method for method in methods(cls) if method[2] not in seen and not cls.random]
            sites = [(*method, *variant) for method in fresh for variant in variants(method[2])]
            if len(sites) >= FEWEST_SITES and "Grad" not in cls.name:
                seen.update(method[2] for method in fresh)
                yield cls, generator.sample(sites, len(sites))


def verdicts(cls, sites):
    known = {compute: [*probes(cls, compute)] for compute in (forward, backward)}
    for name, owner, original, definition, edit in sites:
        compute, mutant = forward if name == "kernel" else backward, mutated(cls, name, owner, original, definition)
        if changes_a_result(mutant, compute, known[compute]):
            caught = is_caught(cls, as_function(mutant)) if name == "kernel" else is_caught(mutant)
            if not caught:
                print(f"    missed in {name}: {edit}")
            yield name.split("_")[0], caught


def in_float64(cls):
    """A right kernel that rounds otherwise than ours."""
    narrow, wide = as_function(cls), as_function(cls, Case.widened)

    def implementation(*inputs, **attributes):
        like = narrow(*map_arrays(np.copy, inputs), **attributes)
        dtypes = (y.dtype for y in flattened(like) if isinstance(y, np.ndarray))
        return map_arrays(lambda y: y.astype(next(dtypes)), wide(*inputs, **attributes))

    return implementation


def false_alarms(names, seeds):
    for seed in seeds:
        for name in names:
            cls = registry.classes()[name]
            alarms = [is_caught(cls, seed=seed), is_caught(cls, in_float64(cls), seed=seed)]
            print(f"seed {seed}, {name}: {'ALARM ' + str(alarms) if any(alarms) else 'passes'}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--mutants", type=int, default=500)
    parser.add_argument("--false-alarms", action="store_true", help="then check the unchanged operators, five times")
    options, counts, names = parser.parse_args(), Counter(), []
    for cls, sites in chosen_operators(options.seed):
        found = Counter(verdict for _, verdict in zip(range(MOST_MUTANTS), verdicts(cls, sites)))
        counts += found
        names.append(cls.name)
        print(f"{cls.name}: {found.total()} mutants; {counts.total()} in {time.process_time():.0f} s", flush=True)
        if counts.total() >= options.mutants:
            break
    for kind in "kernel", "grad":
        print(f"{kind}: caught {counts[kind, True]} of {counts[kind, True] + counts[kind, False]}")
    print("operators:", *names, flush=True)
    if options.false_alarms:
        false_alarms(names, range(5))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with mock.patch.object(operators, "MOST_SHRINKS", 0):  # it changes no verdict
        main()
