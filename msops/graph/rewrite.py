"""Compiles a function's source again, with the constructs whose meaning differs in graph mode spelled out:

    a / b               dialect.divide(a, b), and likewise % and **
    a < b               dialect.compared(a) < dialect.compared(b), for an export to see what a branch rests on
    f(x)                following.follow(f)(x)
    SIZE                dialect.global_value("SIZE", SIZE)
    owner.name          dialect.member(owner, "name")
    x += y              x = x + y
    a, b = t            a, b = dialect.leading(t, ...)
    x[i] = v            x = dialect.unshared(x, 1); x[i] = v
    self.w[i] = v       the same, on a local name that stands in for `self.w`, if that is a Parameter
    items.append(v)     items = dialect.unshared(items, 1); items.append(v)
    y = f(x)            skipped, if only an untaken branch reads y (see `pruning`)

The new code has the old one's file name, line numbers and variables, so tracebacks and debuggers see no difference.
"""

from __future__ import annotations

import ast
import builtins
import copy
import functools
import sys
import threading
from types import CodeType, FunctionType
from typing import Any

from ..core.forks import after_fork
from ..core.settings import log
from . import dialect, source
from .bytecode import REWRITTEN, may_differ_in_a_graph, with_inner
from .pruning import Pruning
from .syntax import (
    MUTATORS,
    assigned_items,
    bound_names,
    mutating_calls,
    own_nodes,
    read_names,
    root,
    unpacked,
)

_ARITHMETIC = {ast.Div: "divide", ast.Mod: "remainder", ast.Pow: "power"}
_STEPWISE = {"min", "max", "int", "round", "floor", "ceil"}  # each hides a comparison
_SHADOW, _MEMBER, _DEAD = "_in_graph", "_self_", "_needless"
#: The objects that rewritten code uses. Each stands in it as a string, which is exchanged once that is compiled.
_LINKED: dict[str, Any] = {}
_locks = [threading.RLock()]  # CPython 3.11 fails if two threads build syntax trees at once
after_fork(lambda: _locks.insert(0, threading.RLock()))


def rewritten(function: FunctionType) -> CodeType:
    """The dialect's version of a user's function."""
    old = function.__code__
    with _locks[0]:
        if definition := source.definition_of(old, function.__globals__):
            new = _linked(definition.compiled(functools.partial(_in_dialect, free=old.co_freevars)))
        else:
            new = _without_source(old)
    REWRITTEN.update({id(code): (code, code) for code in with_inner(new)} | {id(old): (old, new)})
    return new


def _in_dialect(function: source.Function, free: tuple[str, ...]) -> ast.AST:
    function = ast.fix_missing_locations(_OneAtATime().visit(function))
    return _Transformer(function, free).visit(function)


def _without_source(code: CodeType) -> CodeType:
    problem = f"graph mode needs the source of {code.co_name}, from line {code.co_firstlineno} of {code.co_filename}"
    if source.was_edited(code):
        raise OSError(f"{problem}, but that has changed since it was loaded. Start again, or reload the module")
    if may_differ_in_a_graph(code):
        raise OSError(f"{problem}. Define it in a file or a notebook, or use PyNative mode")
    log.warning(f"{problem}. Nothing in it seems to depend on the mode, so it and all it calls run as plain Python")
    return code


def _constant(value: Any) -> ast.expr:
    _LINKED[label := f"<{type(value).__name__} {id(value)}>"] = value
    return ast.Constant(label)


def _linked(code: CodeType) -> CodeType:
    def link(constant: Any) -> Any:
        if isinstance(constant, CodeType):
            return _linked(constant)
        return _LINKED.get(constant, constant) if isinstance(constant, str) else constant

    return code.replace(co_consts=tuple(map(link, code.co_consts)))


def _helper(name: str, *arguments: Any, at: ast.AST) -> Any:
    module = sys.modules[f"{__package__}.following"] if name == "follow" else dialect
    given = [each if isinstance(each, ast.AST) else ast.Constant(each) for each in arguments]
    return ast.copy_location(ast.Call(ast.Attribute(_constant(module), name, ast.Load()), given, []), at)  # type: ignore[arg-type]


def _name(name: str) -> ast.expr:
    return ast.Name(name, ast.Load())


def _assignment(name: str, value: ast.expr) -> ast.stmt:
    return ast.copy_location(ast.Assign([ast.Name(name, ast.Store())], value), value)


def _is_member(node: ast.AST) -> bool:
    """`self.name`, unless Python may mangle that name."""
    return isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self" and node.attr[:2] != "__"


def _member_under(target: Any) -> str:
    """`self.w[i][j]` gives "w"."""
    if isinstance(target, ast.Subscript):
        return _member_under(target.value)
    return target.attr if _is_member(target) else ""


class _StandIns(ast.NodeTransformer):
    """`self.w[i] = v` changed `self.w` only for the rest of the function. So a local name stands in for it."""

    def __init__(self, function: ast.FunctionDef) -> None:
        own = list(own_nodes(function))
        written = [n for n in own if isinstance(n, (ast.Subscript, ast.Attribute)) and isinstance(n.ctx, ast.Store)]
        self.members = {_member_under(n.value) for n in written if isinstance(n, ast.Subscript)} - {""}
        self.members -= {n.attr for n in written if isinstance(n, ast.Attribute)}

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if _is_member(node) and node.attr in self.members:
            return ast.copy_location(ast.Name(_MEMBER + node.attr, node.ctx), node)
        return self.generic_visit(node)


class _OneAtATime(ast.NodeTransformer):
    """`a, b = f(x), g(x)` as four assignments, since the compiler could drop either call and keep the other."""

    def visit_Assign(self, node: ast.Assign) -> Any:
        targets, values = unpacked(node), getattr(node.value, "elts", [])
        are_names = all(isinstance(target, ast.Name) for target in targets)
        if not (targets and are_names and len(targets) == len(values)) or ast.Starred in map(type, values):
            return node
        held = [_assignment(f"_item_{n}", value) for n, value in enumerate(values)]
        return held + [ast.copy_location(ast.Assign([to], _name(f"_item_{n}")), to) for n, to in enumerate(targets)]


class _Transformer(ast.NodeTransformer):
    def __init__(self, function: source.Function, free: tuple[str, ...]) -> None:
        self.not_global = {*bound_names(function), *free, *vars(builtins)}
        self.read = read_names(function)
        self.locals: set[str] = set()
        self.skippable: set[tuple[int, int]] = set()
        self.droppable: set[tuple[int, int]] = set()
        self.required: set[ast.AST] = set()  # expressions that would fail anyway if they were None

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        outer, start = (self.locals, self.skippable, self.droppable), node.body[0]
        pruning = Pruning(copy.deepcopy(node))
        self.skippable = {(each.lineno, each.col_offset) for each in pruning.candidates()}
        self.droppable = {(each.lineno, each.col_offset) for each in pruning.branch_bound()}

        stand_ins = _StandIns(node)
        node.body = [*map(stand_ins.visit, node.body)]
        opening = [
            _assignment(_MEMBER + name, _helper("stand_in", _name("self"), name, at=start))
            for name in sorted(stand_ins.members)
        ]
        own = list(own_nodes(node))
        declared = {name for n in own if isinstance(n, (ast.Global, ast.Nonlocal)) for name in n.names}
        names = {n.arg for n in own if isinstance(n, ast.arg)} | {_MEMBER + name for name in stand_ins.members}
        names |= {n.id for n in own if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        # Assigning to an item of an outer name rebinds it too, so the function works on a local stand-in.
        borrowed = {name for name, _ in assigned_items(node) if name} - names - declared
        for inner in (inner for statement in node.body for inner in ast.walk(statement)):
            if isinstance(inner, ast.Name) and inner.id in borrowed:
                inner.id += _SHADOW
        opening += [_assignment(name + _SHADOW, self.visit(ast.copy_location(_name(name), start))) for name in borrowed]
        self.locals = (names - declared) | {name + _SHADOW for name in borrowed}
        self.not_global |= self.locals
        if declared:  # no compiler took `global` or `nonlocal`
            opening.append(ast.copy_location(ast.Expr(_helper("forget", at=start)), start))
        if self.skippable:
            opening.append(self._foresight(pruning, start))

        body = self.generic_visit(ast.Module(node.body, [])).body  # type: ignore[attr-defined]
        node.body = opening + body
        self.locals, self.skippable, self.droppable = outer
        return node

    def _foresight(self, pruning: Pruning, start: ast.stmt) -> ast.stmt:
        conditions = [self.visit(pruning.spelled_out(condition)) for condition in pruning.conditions]
        thunks = [ast.Lambda(ast.arguments([], [], None, [], [], None, []), condition) for condition in conditions]
        return _assignment(_DEAD, _helper("dead", _constant(pruning), *thunks, at=start))

    def visit_match_case(self, node: ast.match_case) -> ast.AST:
        pattern, node.pattern = node.pattern, ast.MatchAs()  # its dotted names are no expressions
        self.generic_visit(node)
        node.pattern = pattern
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return node if node.id in self.not_global else _helper("global_value", node.id, node, at=node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        may_be_unset = _is_member(node) and node not in self.required
        self.required.add(node.value)
        self.generic_visit(node)
        if not isinstance(node.ctx, ast.Load):
            node.value = _helper("assigning", node.value, at=node)
        elif not node.attr.startswith("__"):
            return _helper("own_member" if may_be_unset else "member", node.value, node.attr, at=node)
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.required.add(node.value)
        if not isinstance(node.ctx, ast.Load) and not root(node)[0]:
            node.value = self._receiver(node.value, "__setitem__")
            node.slice = self.visit(node.slice)
            return node
        self.generic_visit(node)
        picks_one = isinstance(node.ctx, ast.Load) and isinstance(node.slice, (ast.Constant, ast.UnaryOp))
        return _helper("item", node.value, node.slice, at=node) if picks_one else node

    def _receiver(self, container: ast.expr, method: str) -> ast.expr:
        owner = getattr(container, "value", None) if isinstance(container, ast.Attribute) else None
        owner = copy.deepcopy(owner) if isinstance(owner, ast.Name) else None
        return _helper("mutated", self.visit(container), owner, method, at=container)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        called = node.func
        is_stepwise = getattr(called, "id", getattr(called, "attr", "")) in _STEPWISE
        self.required.add(called)
        if isinstance(called, ast.Attribute) and called.attr in MUTATORS and root(called.value)[0] not in self.locals:
            self.required.add(called.value)
            called.value, node.func = self._receiver(called.value, called.attr), ast.Constant(None)
            self.generic_visit(node)
        else:
            called = self.generic_visit(node).func  # type: ignore[attr-defined]
        if is_stepwise:
            node.args = [x if isinstance(x, ast.Starred) else _helper("compared", x, at=x) for x in node.args]
        node.func = _helper("follow", called, at=called)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        name = _ARITHMETIC.get(type(node.op))
        return _helper(name, node.left, node.right, at=node) if name else node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        sides = [self.visit(side) for side in (node.left, *node.comparators)]
        node.left, *node.comparators = [_helper("compared", side, at=node) for side in sides]
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.stmt]:
        current = copy.deepcopy(node.target)
        current.ctx = ast.Load()
        value = ast.copy_location(ast.BinOp(current, node.op, node.value), node)
        return self.visit_Assign(ast.copy_location(ast.Assign([node.target], value), node))

    def visit_Assign(self, node: Any) -> list[ast.stmt]:
        place = node.lineno, node.col_offset
        copies = [
            _assignment(
                name,
                _helper("unshared_weight" if name.startswith(_MEMBER) else "unshared", _name(name), depth, at=node),
            )
            for name, depth in (*assigned_items(node), *mutating_calls(node))
            if name in self.locals
        ]
        self.generic_visit(node)
        if isinstance(node, ast.Assign) and (targets := unpacked(node)):
            used = [n for n, item in enumerate(targets, 1) if not isinstance(item, ast.Name) or item.id in self.read]
            ignored = tuple(n for n, item in enumerate(targets) if getattr(item, "id", "") == "_")
            node.value = _helper("leading", node.value, len(targets), max(used, default=0), ignored, at=node.value)
        if place in self.droppable:
            node.value = _helper("droppable", node.value, at=node.value)
        if place in self.skippable:
            is_needed = ast.Compare(ast.Constant(place), [ast.NotIn()], [_name(_DEAD)])  # type: ignore[arg-type]
            return [ast.copy_location(ast.If(is_needed, [node], []), node)]
        return [*copies, node]

    visit_Expr = visit_Delete = visit_Return = visit_AnnAssign = visit_Assign
