"""The imported names that a file uses, by their full paths."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from typing import NamedTuple

Scope = ast.Module | ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_CATCHES_IMPORTS = {"ImportError", "ModuleNotFoundError", "AttributeError", "Exception", "BaseException"}


class Use(NamedTuple):
    """`name` is a path such as `mindspore.nn.Dense`, or `.name` for a method or function of unknown origin."""

    name: str
    file: str
    line: int
    module: str = ""  # in an import statement, the part that must be a module
    call: ast.Call | None = None
    is_optional: bool = False  # the code has another way if this fails

    def keywords(self) -> list[str]:
        return [keyword.arg for keyword in self.call.keywords if keyword.arg] if self.call else []

    def place(self) -> dict[str, str | int]:
        return {"file": self.file, "line": self.line}


def uses_in(tree: ast.Module, file: str) -> list[Use]:
    return sorted(_Reader(file, {}).read(tree), key=lambda use: use.line)


class _Reader(ast.NodeVisitor):
    """Reads one scope from top to bottom, then the functions in it, which run later."""

    def __init__(self, file: str, aliases: dict[str, str]) -> None:
        self.file, self.aliases = file, aliases
        self.is_optional = False
        self.uses: list[Use] = []
        self.functions: list[Scope] = []

    def read(self, scope: Scope) -> Iterator[Use]:
        self.visit_all(scope.body if isinstance(scope.body, list) else [scope.body])
        yield from self.uses
        for function in self.functions:
            assert not isinstance(function, ast.Module)
            parameters = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
            visible = {name: path for name, path in self.aliases.items() if name not in parameters}
            yield from _Reader(self.file, visible).read(function)

    def visit_all(self, nodes: Iterable[ast.AST | None]) -> None:
        for node in filter(None, nodes):
            self.visit(node)

    def note(self, name: str, line: int, module: str = "", call: ast.Call | None = None) -> None:
        self.uses.append(Use(name, self.file, line, module, call, self.is_optional))

    def path_of(self, node: ast.AST) -> str | None:
        if isinstance(node, ast.Attribute) and (owner := self.path_of(node.value)):
            return f"{owner}.{node.attr}"
        return self.aliases.get(node.id) if isinstance(node, ast.Name) else None

    def visit_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            self.note(alias.name, alias.lineno, module=alias.name)
            top = alias.name.partition(".")[0]
            self.aliases[alias.asname or top] = alias.name if alias.asname else top

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        for alias in node.names:
            if node.level or not node.module:
                self.aliases.pop(alias.asname or alias.name, None)
            elif alias.name == "*":
                self.note(node.module, node.lineno, module=node.module)
            else:
                self.note(f"{node.module}.{alias.name}", alias.lineno, module=node.module)
                self.aliases[alias.asname or alias.name] = f"{node.module}.{alias.name}"

    def visit_Call(self, node: ast.Call) -> None:
        if isinstance(node.func, (ast.Name, ast.Attribute)):
            self.visit_reference(node.func, node)
        else:
            self.visit(node.func)
        self.visit_all([*node.args, *node.keywords])

    def visit_reference(self, node: ast.Name | ast.Attribute, call: ast.Call | None = None) -> None:
        is_read = isinstance(node.ctx, ast.Load)
        if is_read and (path := self.path_of(node)):
            self.note(path, node.lineno, call=call)
        elif isinstance(node, ast.Attribute):
            self.note(f".{node.attr}", node.lineno, call=call)
            self.visit(node.value)
        elif not is_read:
            self.aliases.pop(node.id, None)
        elif call:
            self.note(f".{node.id}", node.lineno, call=call)

    visit_Name = visit_Attribute = visit_reference

    def visit_Assign(self, node: ast.Assign) -> None:
        path = self.path_of(node.value)
        self.visit_all([node.value, *node.targets])
        if path:
            self.aliases |= {target.id: path for target in node.targets if isinstance(target, ast.Name)}

    def visit_Try(self, node: ast.Try) -> None:
        was_optional = self.is_optional
        self.is_optional |= any(map(_has_another_way, node.handlers))
        self.visit_all(node.body)
        self.visit_all(node.handlers)
        self.is_optional = was_optional
        self.visit_all([*node.orelse, *node.finalbody])

    def visit_function(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> None:
        self.visit_all([*getattr(node, "decorator_list", []), node.args, getattr(node, "returns", None)])
        self.aliases.pop(getattr(node, "name", ""), None)
        self.functions.append(node)

    visit_FunctionDef = visit_AsyncFunctionDef = visit_Lambda = visit_function

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        outside = dict(self.aliases)
        self.generic_visit(node)
        outside.pop(node.name, None)
        self.aliases = outside

    def visit_comprehension_scope(self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp) -> None:
        outside = dict(self.aliases)
        for loop in node.generators:
            self.visit_all([loop.iter, loop.target, *loop.ifs])
        self.visit_all([node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt])
        self.aliases = outside

    visit_ListComp = visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_comprehension_scope


def _has_another_way(handler: ast.ExceptHandler) -> bool:
    caught = {node.id for node in ast.walk(handler.type) if isinstance(node, ast.Name)} if handler.type else None
    return (caught is None or bool(caught & _CATCHES_IMPORTS)) and not isinstance(handler.body[-1], ast.Raise)
