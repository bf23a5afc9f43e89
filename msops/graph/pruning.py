"""Work that only an untaken branch would use was never part of a graph: it raised no error, and had no effect.

A compiler knew conditions such as `self.training` before anything ran. So a rewritten function first evaluates those
that it can foresee, and then skips each assignment whose value no remaining path reads.
"""

from __future__ import annotations

import ast
import copy
import functools
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from ..core.settings import differences
from ..core.state import changed
from ..core.tensor import Tensor
from .syntax import MUTATORS, assigned_items, bound_names, mutating_calls, read_names

Names = frozenset[str]
_HARMLESS_CALLS = {"bool", "hasattr", "isinstance", "len", "range", "type"}
_LONGEST_ABBREVIATION = 50  # nodes: one made of others could double at each step


class Pruning:
    """One function's assignments, and the conditions on which it depends whether they are needed."""

    def __init__(self, function: ast.FunctionDef) -> None:
        self.body = function.body
        inner = [n for s in self.body for n in ast.walk(s) if isinstance(n, (ast.FunctionDef, ast.Lambda))]
        declared = [n.names for n in ast.walk(function) if isinstance(n, (ast.Global, ast.Nonlocal))]
        self._shared = frozenset().union(*map(read_names, inner), *declared)  # read at a time that we cannot tell
        self._assigned = [name for statement in self.body for name in bound_names(statement)]
        self._assigned += [name for each in self.body for name, _ in (*mutating_calls(each), *assigned_items(each))]
        self._changed_members = _changed_members(function)
        self._arguments = {argument.arg for argument in ast.walk(function.args) if isinstance(argument, ast.arg)}
        self._assigned += self._arguments
        #: Assignments that make a name for something foreseeable, such as `wanted = self.training and self.has_head`.
        self.abbreviations: dict[str, ast.expr] = {}
        for statement in self.body:
            match statement:
                case ast.Assign([ast.Name(name)], value) if self._assigned.count(name) == 1 and self._is_known(value):
                    if len([*ast.walk(spelled := self.spelled_out(value))]) <= _LONGEST_ABBREVIATION:
                        self.abbreviations[name] = spelled
        self.conditions = [
            part
            for statement in self.body
            for node in ast.walk(statement)
            if isinstance(node, (ast.If, ast.IfExp, ast.While, ast.For))
            for part in _parts(node.iter if isinstance(node, ast.For) else node.test)
            if self._is_known(part)
        ]
        #: Assignments to a name that no path reads. The compiler kept those, in case they had an effect.
        as_written = _Liveness(self, {}, keeps=None)
        self.unused, self._joined = as_written.dead, as_written.joined
        self._dead = functools.cache(self._find_dead)

    def _is_known(self, node: ast.expr) -> bool:
        """Whether it has the same value at the start of the function as where it stands."""
        calls = {getattr(part.func, "id", "") for part in ast.walk(node) if isinstance(part, ast.Call)}
        is_fixed = all(
            name in self.abbreviations or self._assigned.count(name) == (name in self._arguments)
            for name in read_names(node)
        )
        is_fixed &= self._changed_members.isdisjoint(getattr(part, "attr", "") for part in ast.walk(node))
        return is_fixed and calls <= _HARMLESS_CALLS and not any(bound_names(node))

    def spelled_out(self, condition: ast.expr) -> ast.expr:
        """A copy that can stand at the start of the function."""
        substitute = ast.NodeTransformer()
        substitute.visit_Name = lambda node: copy.deepcopy(self.abbreviations.get(node.id, node))  # type: ignore[method-assign]
        return substitute.visit(copy.deepcopy(condition))

    def candidates(self) -> set[ast.stmt]:
        """The assignments that some outcome of the conditions might make needless."""
        return _Liveness(self, dict.fromkeys(self.conditions, ...), keeps=set()).dead

    def branch_bound(self) -> set[ast.stmt]:
        """The assignments that only one side of some `if` reads, whether or not that can be foreseen."""
        branches = [node for each in self.body for node in ast.walk(each) if isinstance(node, (ast.If, ast.IfExp))]
        verdicts = {part: ... for branch in branches for part in _parts(branch.test)}
        return _Liveness(self, verdicts, keeps=self.unused).dead

    def dead(self, *conditions: Callable[[], Any]) -> set[tuple[int, int]]:
        """The lines and columns of the assignments to skip in this call."""
        with changed(observers=(_not_foreseeable,), on_read=_not_foreseeable):
            return self._dead(tuple(map(_verdict, conditions)), bool(differences.UNUSED_WORK_IS_DROPPED))

    def _find_dead(self, verdicts: tuple[bool | None, ...], drops_unused: bool) -> set[tuple[int, int]]:
        keeps = set() if drops_unused else {each for each in self.unused if {*bound_names(each)} != {"_"}}
        return {
            (each.lineno, each.col_offset) for each in _Liveness(self, dict(zip(self.conditions, verdicts)), keeps).dead
        }


def _changed_members(function: ast.AST) -> set[str]:
    """The attributes that it sets, or whose items it changes."""
    changed = []
    for node in ast.walk(function):
        if isinstance(node, (ast.Attribute, ast.Subscript)) and not isinstance(node.ctx, ast.Load):
            changed.append(node if isinstance(node, ast.Attribute) else node.value)
        elif isinstance(node, ast.Attribute) and node.attr in MUTATORS:
            changed.append(node.value)
    return {part.attr for node in changed for part in ast.walk(node) if isinstance(part, ast.Attribute)}


def _not_foreseeable(*_: Any) -> NoReturn:
    raise ValueError("the condition depends on a tensor")


def _verdict(condition: Callable[[], Any]) -> bool | None:
    try:
        value = condition()
        return None if isinstance(value, Tensor) else bool(value)
    except Exception:  # noqa: BLE001 (if it matters, it is raised again where the condition stands)
        return None


def _parts(test: ast.expr) -> list[ast.expr]:
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        return _parts(test.operand)
    return [part for value in test.values for part in _parts(value)] if isinstance(test, ast.BoolOp) else [test]


class _Liveness:
    """Walks a function from its end, carrying the names that are yet to be read.

    A verdict is True, False, None if it is not known, or `...` for whichever needs the least. Assignments in `keeps`
    run in any case; if that is None, all do.
    """

    def __init__(self, pruning: Pruning, verdicts: dict[ast.expr, Any], keeps: set[ast.stmt] | None) -> None:
        self.shared, self.verdicts, self.keeps = pruning._shared, verdicts, keeps
        self.dead: set[ast.stmt] = set()
        #: Where paths meet, they handed on each name that one of them sets and that the text mentions later.
        self.joined: dict[ast.stmt, Names] = {} if keeps is None else pruning._joined
        self.after_a_jump: Names = frozenset()  # what `break` and `continue` may lead to
        self.block(pruning.body, frozenset())

    def block(self, statements: Sequence[ast.stmt], live: Names) -> Names:
        for statement in reversed(statements):
            live = self.statement(statement, live)
        return live

    def statement(self, node: ast.stmt, live: Names) -> Names:
        match node:
            case ast.Return() | ast.Raise():
                return self.reads(node)
            case ast.Break() | ast.Continue():
                return self.after_a_jump
            case ast.If(test, body, orelse):
                if not any(isinstance(side[-1], (ast.Return, ast.Raise)) for side in (body, orelse) if side):
                    live |= self.handed_on(node, live)
                return self.either(test, self.block(body, live), self.block(orelse, live))
            case ast.For(iter=test) | ast.While(test=test):
                return self.loop(node, test, live)
            case ast.Assign() | ast.AugAssign() if _is_skippable(node):
                written = frozenset(bound_names(node))
                self.dead.discard(node)
                if written.isdisjoint(live | self.shared) and node not in (self.keeps or ()):
                    self.dead.add(node)
                    if self.keeps is not None:
                        return live
                return (live - written) | self.reads(node) | (written if isinstance(node, ast.AugAssign) else set())
        return live | self.reads(node) | self.after_a_jump

    def handed_on(self, node: ast.stmt, live: Names) -> Names:
        if self.keeps is None:
            self.joined[node] = live.intersection(bound_names(node))
        return self.joined[node]

    def loop(self, node: Any, test: ast.expr, after: Names) -> Names:
        outer, without = self.after_a_jump, self.block(node.orelse, after)
        at_start: Names = frozenset()
        while True:
            self.after_a_jump = at_start | without | after | self.reads(test)
            self.after_a_jump |= self.handed_on(node, self.after_a_jump)
            found = self.block(node.body, self.after_a_jump)
            found -= {*bound_names(node.target)} if isinstance(node, ast.For) else set()
            if found <= at_start:
                self.after_a_jump = outer
                return self.either(test, at_start | without, without)
            at_start |= found

    def reads(self, node: ast.AST) -> Names:
        if isinstance(node, ast.IfExp):
            return self.either(node.test, self.reads(node.body), self.reads(node.orelse))
        if isinstance(node, ast.AugAssign):
            return frozenset(bound_names(node.target)) | self.reads(node.target) | self.reads(node.value)
        if isinstance(node, ast.Name):
            return frozenset() if isinstance(node.ctx, ast.Store) else frozenset([node.id])
        return frozenset().union(*map(self.reads, ast.iter_child_nodes(node)))

    def either(self, test: ast.expr, if_true: Names, if_false: Names) -> Names:
        outcomes = {True: if_true, False: if_false, None: if_true | if_false, ...: if_true & if_false}
        return outcomes[self.verdict(test)] | self.reads(test)

    def verdict(self, test: ast.expr) -> Any:
        if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            verdict = self.verdict(test.operand)
            return not verdict if isinstance(verdict, bool) else verdict
        if isinstance(test, ast.BoolOp):
            found, decisive = {*map(self.verdict, test.values)}, isinstance(test.op, ast.Or)
            return next((verdict for verdict in (decisive, ..., None) if verdict in found), not decisive)
        return self.verdicts.get(test)


def _is_skippable(node: ast.Assign | ast.AugAssign) -> bool:
    """It binds names, and does nothing else that Python could see."""
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    if any(isinstance(part, (ast.Attribute, ast.Subscript)) for target in targets for part in ast.walk(target)):
        return False
    has_more = any(isinstance(part, (ast.NamedExpr, ast.Yield, ast.YieldFrom)) for part in ast.walk(node))
    return not has_more and not any(mutating_calls(node))
