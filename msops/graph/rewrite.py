"""Compiles a function's source again, with the constructs whose meaning differs in graph mode spelled out:

    a / b               dialect.divide(a, b), and likewise % and **
    f(x)                dialect.follow(f)(x)
    self.name           dialect.member(self, "name"), unless it is called, indexed or has an attribute read
    x += y              x = x + y
    a, b = t            a, b = dialect.leading(t, 2, 2)
    x[i] = v            x = dialect.unshared(x, 1); x[i] = v
    self.w[i] = v       the same, on a local name that stands in for `self.w`, if that is a Parameter
    items.append(v)     items = dialect.unshared(items, 1); items.append(v)

The whole file is compiled, under its own name. So line numbers, closures, `super()` and private names come out as
they did the first time, and tracebacks and debuggers see no difference.
"""

from __future__ import annotations

import ast
import copy
import linecache
from collections.abc import Iterator
from types import CodeType, ModuleType
from typing import Any

from ..core.settings import log

_DIALECT = "<the dialect module>"  # a constant in the new code, exchanged for the module once that is compiled
_MUTATORS = {"append", "extend", "insert", "pop", "reverse", "clear", "update"}
_ARITHMETIC = {ast.Div: "divide", ast.Mod: "remainder", ast.Pow: "power"}
_SHADOW, _MEMBER = "_in_graph", "_self_"


class Rewriter:
    def __init__(self, dialect: ModuleType) -> None:
        self.dialect = dialect
        # Keyed by id, since equal code may come from different files. Each value keeps its key's object alive.
        self.codes: dict[int, tuple[CodeType, CodeType]] = {}
        self.files: dict[str, tuple[list[str], list[CodeType]]] = {}

    def rewritten(self, code: CodeType, namespace: dict[str, Any]) -> CodeType:
        """The dialect's version of `code`; or `code` itself, if its source cannot be found."""
        if id(code) not in self.codes:
            self.codes[id(code)] = code, self._counterpart(code, linecache.getlines(code.co_filename, namespace))
        return self.codes[id(code)][1]

    def _counterpart(self, code: CodeType, lines: list[str]) -> CodeType:
        if self.files.get(code.co_filename, [None])[0] != lines:
            self.files[code.co_filename] = lines, self._compile_dialect(lines, code.co_filename)
        found = [new for new in self.files[code.co_filename][1] if _identity(new) == _identity(code)]
        if len(found) > 1:  # lambdas on one line: their order is the same without the rewrite
            plain = _nested(_compile(ast.parse("".join(lines)), code.co_filename))
            twins = [old for old in plain if _identity(old) == _identity(code)]
            found = [new for old, new in zip(twins, found) if _body(old) == _body(code)]
        return found[0] if found else code

    def _compile_dialect(self, lines: list[str], filename: str) -> list[CodeType]:
        try:
            tree = ast.parse("".join(lines))
        except SyntaxError:  # the text is not what was run, as with a notebook's magics
            log.warning(f"{filename} cannot be parsed, so its functions run as plain Python, where 7 / 2 is not 3")
            return []
        module = self._linked(_compile(ast.fix_missing_locations(_Transformer().visit(tree)), filename))
        codes = list(_nested(module))
        self.codes.update({id(code): (code, code) for code in codes})  # inner functions are already rewritten
        return codes

    def _linked(self, code: CodeType) -> CodeType:
        def link(constant: Any) -> Any:
            if isinstance(constant, CodeType):
                return self._linked(constant)
            return self.dialect if isinstance(constant, str) and constant == _DIALECT else constant

        return code.replace(co_consts=tuple(map(link, code.co_consts)))


def _compile(tree: ast.Module, filename: str) -> CodeType:
    return compile(tree, filename, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)


def _nested(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _nested(constant)


def _identity(code: CodeType) -> tuple[Any, ...]:
    return code.co_name, code.co_firstlineno, code.co_varnames[: code.co_argcount], code.co_freevars


def _body(code: CodeType) -> tuple[Any, ...]:
    return code.co_code, code.co_consts, code.co_names


def _helper(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(ast.Constant(_DIALECT), name, ast.Load()), list(arguments), [])


def _assignment(name: str, value: ast.expr, at: ast.AST) -> ast.stmt:
    return ast.copy_location(ast.Assign([ast.Name(name, ast.Store())], value), at)


def _root(target: ast.AST) -> tuple[str, int]:
    """`x[i][j]` gives ("x", 2). The name is empty if the subscripts do not start from one."""
    depth = 0
    while isinstance(target, ast.Subscript):
        target, depth = target.value, depth + 1
    return (target.id if isinstance(target, ast.Name) else ""), depth


def _is_member(node: ast.Attribute) -> bool:
    """`self.name`, unless Python may mangle that name."""
    return isinstance(node.value, ast.Name) and node.value.id == "self" and not node.attr.startswith("__")


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Everything inside a node that belongs to its scope."""
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, (ast.FunctionDef, ast.ClassDef, ast.Lambda, ast.comprehension)):
            yield from _own_nodes(child)


def _assigned_items(node: ast.AST) -> Iterator[tuple[str, int]]:
    for inner in _own_nodes(node):
        if isinstance(inner, ast.Subscript) and not isinstance(inner.ctx, ast.Load):
            yield _root(inner)


def _mutated_by_calls(node: ast.AST) -> Iterator[tuple[str, int]]:
    for inner in _own_nodes(node):
        if isinstance(inner, ast.Call) and isinstance(inner.func, ast.Attribute) and inner.func.attr in _MUTATORS:
            name, depth = _root(inner.func.value)
            yield name, depth + 1


def _copier(name: str) -> str:
    return "unshared_weight" if name.startswith(_MEMBER) else "unshared"


def _unpacked(node: ast.Assign) -> list[ast.expr]:
    """a and b for `a, b = t`; nothing for any other kind of assignment, or with a starred name."""
    target, *others = node.targets
    if others or not isinstance(target, (ast.Tuple, ast.List)):
        return []
    return [] if any(isinstance(item, ast.Starred) for item in target.elts) else target.elts


class _StandIns(ast.NodeTransformer):
    """`self.w[i] = v` changed `self.w` only for the rest of the function. So a local name stands in for it."""

    def __init__(self, function: ast.FunctionDef) -> None:
        own = list(_own_nodes(function))
        written = [n for n in own if isinstance(n, (ast.Subscript, ast.Attribute)) and isinstance(n.ctx, ast.Store)]
        self.members = {_member_under(n.value) for n in written if isinstance(n, ast.Subscript)} - {""}
        self.members -= {n.attr for n in written if isinstance(n, ast.Attribute)}
        self.function = function

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        if self.members:
            self.generic_visit(node)
        for name in sorted(self.members) if node is self.function else ():
            value = _helper("member_or_none", ast.Name("self", ast.Load()), ast.Constant(name))
            node.body.insert(0, _assignment(_MEMBER + name, value, node.body[0]))
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if _is_member(node) and node.attr in self.members:
            return ast.copy_location(ast.Name(_MEMBER + node.attr, node.ctx), node)
        return self.generic_visit(node)


def _member_under(target: ast.AST) -> str:
    """`self.w[i][j]` gives "w"."""
    if isinstance(target, ast.Subscript):
        return _member_under(target.value)
    return target.attr if isinstance(target, ast.Attribute) and _is_member(target) else ""


class _Transformer(ast.NodeTransformer):
    def __init__(self) -> None:
        self.locals: set[str] = set()
        self.read: set[str] = set()
        self.required: set[ast.AST] = set()  # expressions that would fail anyway if they were None

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        _StandIns(node).visit(node)
        own = list(_own_nodes(node))
        names = {n.arg for n in own if isinstance(n, ast.arg)}
        names |= {n.id for n in own if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        declared = {name for n in own if isinstance(n, (ast.Global, ast.Nonlocal)) for name in n.names}
        # Assigning to an item of an outer name rebinds it too, so the function works on a local stand-in.
        borrowed = {name for name, _ in _assigned_items(node) if name} - names - declared
        for inner in (inner for statement in node.body for inner in ast.walk(statement)):
            if isinstance(inner, ast.Name) and inner.id in borrowed:
                inner.id += _SHADOW
        node.body[:0] = [_assignment(name + _SHADOW, ast.Name(name, ast.Load()), node.body[0]) for name in borrowed]
        self.read |= {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
        outer, self.locals = self.locals, (names - declared) | {name + _SHADOW for name in borrowed}
        self.generic_visit(node)
        self.locals = outer
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if _is_member(node) and isinstance(node.ctx, ast.Load) and node not in self.required:
            return ast.copy_location(_helper("member", node.value, ast.Constant(node.attr)), node)
        self.required.add(node.value)
        return self.generic_visit(node)

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.required.add(node.value)
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.required.add(node.func)
        self.generic_visit(node)
        node.func = ast.copy_location(_helper("follow", node.func), node.func)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        name = _ARITHMETIC.get(type(node.op))
        return ast.copy_location(_helper(name, node.left, node.right), node) if name else node

    def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.AST]:
        current = copy.deepcopy(node.target)
        current.ctx = ast.Load()
        value = ast.copy_location(ast.BinOp(current, node.op, node.value), node)
        return self.visit_Assign(ast.copy_location(ast.Assign([node.target], value), node))

    def visit_Assign(self, node: ast.stmt) -> list[ast.AST]:
        changed = [*_assigned_items(node), *_mutated_by_calls(node)]
        copies = [
            _assignment(name, _helper(_copier(name), ast.Name(name, ast.Load()), ast.Constant(depth)), node)
            for name, depth in changed
            if name in self.locals
        ]
        self.generic_visit(node)
        if isinstance(node, ast.Assign) and (targets := _unpacked(node)):
            used = [n for n, item in enumerate(targets, 1) if not isinstance(item, ast.Name) or item.id in self.read]
            counts = ast.Constant(len(targets)), ast.Constant(max(used, default=0))
            node.value = ast.copy_location(_helper("leading", node.value, *counts), node.value)
        return [*copies, node]

    visit_Expr = visit_Delete = visit_Return = visit_AnnAssign = visit_Assign
