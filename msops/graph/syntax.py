"""Questions about a piece of Python's syntax tree."""

from __future__ import annotations

import ast
from collections.abc import Iterator

MUTATORS = {"append", "extend", "insert", "pop", "reverse", "clear", "update"}


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Everything inside a node that belongs to its scope."""
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, (ast.FunctionDef, ast.ClassDef, ast.Lambda, ast.comprehension)):
            yield from own_nodes(child)


def read_names(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Load)}


def bound_names(node: ast.AST) -> Iterator[str]:
    """Each name that is given a value, in inner scopes too, once for each place."""
    for part in ast.walk(node):
        if isinstance(part, ast.Name) and not isinstance(part.ctx, ast.Load):
            yield part.id
        elif isinstance(part, ast.arg):
            yield part.arg
        elif name := getattr(part, "asname", None) or getattr(part, "name", None) or getattr(part, "rest", None):
            yield name.partition(".")[0]  # a definition, an import, a handler or a pattern


def root(target: ast.AST) -> tuple[str, int]:
    """`x[i][j]` gives ("x", 2). The name is empty if the subscripts do not start from one."""
    depth = 0
    while isinstance(target, ast.Subscript):
        target, depth = target.value, depth + 1
    return (target.id if isinstance(target, ast.Name) else ""), depth


def assigned_items(node: ast.AST) -> Iterator[tuple[str, int]]:
    for inner in own_nodes(node):
        if isinstance(inner, ast.Subscript) and not isinstance(inner.ctx, ast.Load):
            yield root(inner)


def mutating_calls(node: ast.AST) -> Iterator[tuple[str, int]]:
    for inner in own_nodes(node):
        if isinstance(inner, ast.Call) and isinstance(inner.func, ast.Attribute) and inner.func.attr in MUTATORS:
            name, depth = root(inner.func.value)
            yield name, depth + 1


def unpacked(node: ast.Assign) -> list[ast.expr]:
    """a and b for `a, b = t`; nothing for any other kind of assignment, or with a starred name."""
    target, *others = node.targets
    if others or not isinstance(target, (ast.Tuple, ast.List)):
        return []
    return [] if any(isinstance(item, ast.Starred) for item in target.elts) else target.elts
