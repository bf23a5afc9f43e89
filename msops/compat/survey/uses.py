"""The imported names that a file uses, by their full paths, and what stands guard over each."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_CATCHES_IMPORTS = {"ImportError", "ModuleNotFoundError", "AttributeError", "Exception", "BaseException"}
_ABOUT_A_VERSION = re.compile(r"(?<!con)version|(\b|_)(ms|mindspore)_?(v|ver|v?\d\w*)$|^TYPE_CHECKING$", re.I)


class Guard(NamedTuple):
    """What must be so for a piece of code to run."""

    is_optional: bool = False  # the code has another way if this fails, or has asked what is installed
    is_tried: bool = False  # it has another way if a keyword is refused
    conditions: frozenset[str] = frozenset()  # the names in the tests around it
    holder: str = ""  # the top-level function or class that it lies in

    @property
    def is_conditional(self) -> bool:
        return bool(self.conditions - {"__name__"})


class Use(NamedTuple):
    """`name` is a path such as `mindspore.nn.Dense`, or `.name` for a method or function of unknown origin."""

    name: str
    file: str
    line: int
    module: str = ""  # in an import statement, the part that must be a module; a relative one has its dots
    call: ast.Call | None = None
    guard: Guard = Guard()

    @property
    def is_optional(self) -> bool:
        return self.guard.is_optional

    def keywords(self) -> list[str]:
        words = self.call.keywords if self.call and not self.guard.is_tried else []
        return [keyword.arg for keyword in words if keyword.arg]

    def place(self) -> dict[str, str | int]:
        return {"file": self.file, "line": self.line}


@dataclass
class Reading:
    """All that is learnt from one file."""

    uses: list[Use] = field(default_factory=list)
    imports: list[Use] = field(default_factory=list)  # relative ones too
    mentions: set[tuple[str, Guard]] = field(default_factory=set)  # every name and attribute that it reads
    defined: set[str] = field(default_factory=set)  # its functions and parameters, and what it sets or probes for
    parameters: dict[str, list[str]] = field(default_factory=dict)  # those of each top-level function
    switches: set[str] = field(default_factory=set)  # its names for the answer to a version test

    @property
    def everything(self) -> list[Use]:
        return [*self.uses, *(use for use in self.imports if use.module.startswith("."))]


def read(pieces: Iterable[tuple[str, ast.Module]]) -> Reading:
    """Read a file, or the cells of a notebook, each with its label."""
    reader = _Reader(Reading(), "", {}, Guard())
    for reader.file, tree in pieces:
        reader.visit_block(tree.body)
    reader.read_functions()
    reader.found.uses.sort(key=lambda use: (len(use.file), use.file, use.line))
    return reader.found


class _Reader(ast.NodeVisitor):
    """Reads one scope from top to bottom, then the functions in it, which run later."""

    def __init__(self, found: Reading, file: str, aliases: dict[str, str], guard: Guard) -> None:
        self.found, self.file, self.aliases, self.guard = found, file, aliases, guard
        self.functions: list[tuple[Function, str, Guard]] = []

    def read_functions(self) -> None:
        for function, file, guard in self.functions:
            parameters = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
            self.found.defined |= parameters
            visible = {name: path for name, path in self.aliases.items() if name not in parameters}
            inner = _Reader(self.found, file, visible, guard)
            inner.visit_block(function.body if isinstance(function.body, list) else [function.body])
            inner.read_functions()

    def visit_block(self, nodes: Iterable[ast.AST | None], guard: Guard | None = None) -> None:
        outside = self.guard
        self.guard = guard or outside
        for node in filter(None, nodes):
            self.visit(node)
            if isinstance(node, ast.If) and isinstance(node.body[-1], (ast.Return, ast.Continue)):
                self.guard = self.behind(node.test)  # the rest is its `else`
        self.guard = outside

    def note(self, name: str, line: int, module: str = "", call: ast.Call | None = None) -> None:
        use = Use(name, self.file, line, module, call, self.guard)
        if module:
            self.found.imports.append(use)
        if not module.startswith("."):
            self.found.uses.append(use)

    def path_of(self, node: ast.AST) -> str | None:
        if isinstance(node, ast.Attribute) and (owner := self.path_of(node.value)):
            return f"{owner}.{node.attr}"
        return self.aliases.get(node.id) if isinstance(node, ast.Name) else None

    # Names

    def visit_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            self.note(alias.name, alias.lineno, module=alias.name)
            top = alias.name.partition(".")[0]
            self.aliases[alias.asname or top] = alias.name if alias.asname else top

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        module = "." * node.level + (node.module or "")
        for alias in node.names:
            path = module if alias.name == "*" else f"{module}{'.' * bool(node.module)}{alias.name}"
            self.note(path, alias.lineno, module=module)
            if node.level:
                self.aliases.pop(alias.asname or alias.name, None)
            else:
                self.aliases[alias.asname or alias.name] = path
            if alias.asname:
                self.found.mentions.add((alias.name, self.guard._replace(holder=alias.asname)))

    def visit_Call(self, node: ast.Call) -> None:
        if isinstance(node.func, (ast.Name, ast.Attribute)):
            self.visit_reference(node.func, node)
        else:
            self.visit(node.func)
        if _is_probe(node):
            self.found.defined.add(str(getattr(node.args[1], "value", "")))
        self.visit_block([*node.args, *node.keywords])

    def visit_reference(self, node: ast.Name | ast.Attribute, call: ast.Call | None = None) -> None:
        name = _last_name(node)
        if not isinstance(node.ctx, ast.Load):
            self.found.defined.add(name)
        elif path := self.path_of(node):
            self.found.mentions.update((part, self.guard) for part in path.split("."))
            return self.note(path, node.lineno, call=call)
        else:
            self.found.mentions.add((name, self.guard))
        if isinstance(node, ast.Attribute):
            self.note(f".{name}", node.lineno, call=call)
            self.visit(node.value)
        elif call:
            self.note(f".{name}", node.lineno, call=call)
        elif not isinstance(node.ctx, ast.Load) and not self.guard.is_optional:
            self.aliases.pop(name, None)

    visit_Name = visit_Attribute = visit_reference

    def visit_Constant(self, node: ast.Constant) -> None:
        """There is nothing in it, and the inherited method is slow to find that out."""

    def visit_Assign(self, node: ast.Assign) -> None:
        path = self.path_of(node.value)
        self.visit(node.value)
        self.visit_block(node.targets)
        if path:
            self.aliases |= {target.id: path for target in node.targets if isinstance(target, ast.Name)}
        is_flag = not self.guard.holder or isinstance(node.value, (ast.Compare, ast.BoolOp)) or _is_probe(node.value)
        is_verdict = self.guard.is_optional and isinstance(getattr(node.value, "value", None), bool)
        if is_verdict or (is_flag and self.is_version_test(node.value)):
            names = (part for target in node.targets for part in getattr(target, "elts", [target]))
            self.found.switches.update(filter(None, map(_last_name, names)))

    # Guards

    def is_version_test(self, test: ast.AST) -> bool:
        """Whether an expression tells which release is installed. One that builds something is not searched."""
        if isinstance(test, (ast.Name, ast.Attribute)):
            name = _last_name(test)
            return bool(_ABOUT_A_VERSION.search(name)) or self.is_version_test(getattr(test, "value", ast.Pass()))
        if isinstance(test, ast.Call):
            asks = _is_probe(test) or _last_name(test.func) in ("dir", "signature", "getfullargspec")
            if asks and test.args and (self.path_of(test.args[0]) or "").startswith("mindspore"):
                return True
            if _last_name(test.func)[:1].isupper() and not self.is_version_test(test.func):
                return False
        return any(map(self.is_version_test, ast.iter_child_nodes(test)))

    def behind(self, test: ast.expr) -> Guard:
        names = {_last_name(node) for node in ast.walk(test)} - {""}
        is_optional = self.guard.is_optional or self.is_version_test(test)
        return self.guard._replace(is_optional=is_optional, conditions=self.guard.conditions | names)

    def visit_choice(self, node: ast.If | ast.IfExp) -> None:
        guard = self.behind(node.test)
        self.visit_block([node.test], guard)
        for branch in node.body, node.orelse:
            self.visit_block(branch if isinstance(branch, list) else [branch], guard)

    visit_If = visit_IfExp = visit_choice

    def visit_Dict(self, node: ast.Dict) -> None:
        """Each lambda of a table is a branch, which its key chooses."""
        chosen = self.guard._replace(conditions=self.guard.conditions | {"lambda"})
        for key, value in zip(node.keys, node.values):
            self.visit_block([key, value], chosen if isinstance(value, ast.Lambda) else None)

    def visit_BoolOp(self, node: ast.BoolOp) -> None:
        self.visit_block(node.values, self.behind(node) if self.is_version_test(node) else None)

    def visit_Return(self, node: ast.Return) -> None:
        if node.value and self.is_version_test(node.value):
            self.found.switches.add(self.guard.holder)
        self.generic_visit(node)

    def visit_Try(self, node: ast.Try) -> None:
        caught = set().union(*map(_survived, node.handlers))
        guard = self.guard._replace(
            is_optional=self.guard.is_optional or bool(caught & _CATCHES_IMPORTS),
            is_tried=self.guard.is_tried or "TypeError" in caught,
        )
        self.visit_block([*node.body, *node.handlers, *node.orelse], guard)
        self.visit_block(node.finalbody)

    def visit_With(self, node: ast.With) -> None:
        managers = {_last_name(getattr(item.context_expr, "func", node)) for item in node.items}
        is_expected = bool(managers & {"suppress", "raises", "assertRaises"})
        self.visit_block(node.items)
        self.visit_block(node.body, self.guard._replace(is_optional=True) if is_expected else None)

    # Scopes

    def inside(self, node: Function | ast.ClassDef) -> Guard:
        """A decorator may register what it is given, so such a definition counts as running with its module."""
        is_plain = not isinstance(node, ast.Lambda) and not node.decorator_list
        return self.guard._replace(holder=self.guard.holder or (node.name if is_plain else ""))  # type: ignore[union-attr]

    def visit_function(self, node: Function) -> None:
        self.visit_block([*getattr(node, "decorator_list", []), node.args, getattr(node, "returns", None)])
        self.aliases.pop(name := getattr(node, "name", ""), None)
        self.found.defined.add(name)
        if name and not self.guard.holder:
            self.found.parameters[name] = [parameter.arg for parameter in node.args.args]
        self.functions.append((node, self.file, self.inside(node)))

    visit_FunctionDef = visit_AsyncFunctionDef = visit_Lambda = visit_function

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        outside = dict(self.aliases)
        self.visit_block([*node.decorator_list, *node.bases, *node.keywords])
        self.visit_block(node.body, self.inside(node))
        outside.pop(node.name, None)
        self.aliases = outside

    def visit_comprehension_scope(self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp) -> None:
        outside = dict(self.aliases)
        for loop in node.generators:
            self.visit_block([loop.iter, loop.target, *loop.ifs])
        self.visit_block([node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt])
        self.aliases = outside

    visit_ListComp = visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_comprehension_scope


def _last_name(node: ast.AST) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def _is_probe(call: ast.AST) -> bool:
    return isinstance(call, ast.Call) and (_last_name(call.func), len(call.args)) in (("hasattr", 2), ("getattr", 3))


def _survived(handler: ast.ExceptHandler) -> set[str]:
    """The kinds of error after which the program goes on."""
    last = handler.body[-1]
    if isinstance(last, ast.Raise) or _last_name(getattr(getattr(last, "value", last), "func", last)) == "exit":
        return set()
    return {_last_name(node) for node in ast.walk(handler.type)} if handler.type else {"BaseException"}
