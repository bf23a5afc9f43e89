"""The text from which a loaded function was compiled.

A file may be edited while the program runs. So a project's files are read when they are imported, and a text counts
only if it compiles to the very instructions that Python loaded.
"""

from __future__ import annotations
import __future__

import ast
import bisect
import copy
import dis
import functools
import linecache
import os
import sys
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any, NamedTuple

Function = ast.FunctionDef | ast.Lambda

_NOT_THE_PROJECT = (sys.prefix + os.sep, sys.base_prefix + os.sep, os.path.dirname(os.path.dirname(__file__)) + os.sep)
_texts: dict[str, list[str]] = {}  # every version that was seen of each file
_modules_seen: set[str] = set()


class Definition(NamedTuple):
    """The tree of a loaded function, and the class around it, which gives private names and `super()` their meaning."""

    node: Function
    class_name: str
    code: CodeType

    def compiled(self, change: Callable[[Any], Any] = lambda node: node) -> CodeType:
        """A changed copy, with the file name, the line numbers and the free variables of the loaded function."""
        code, function = self.code, change(copy.deepcopy(self.node))
        own_name = self.class_name or getattr(function, "name", "_")
        outline = f"def scope({', '.join(code.co_freevars)}):\n"
        outline += f" global {own_name}\n" * (own_name not in code.co_freevars)
        module: Any = ast.parse(outline + (f" class {own_name}: pass" if self.class_name else " pass"))
        body = module.body[0].body[-1].body if self.class_name else module.body[0].body
        body[-1] = ast.copy_location(ast.Expr(function), function) if isinstance(function, ast.Lambda) else function
        flags = code.co_flags & __future__.annotations.compiler_flag
        found = compile(ast.fix_missing_locations(module), code.co_filename, "exec", flags, dont_inherit=True)
        for name in filter(None, ["scope", self.class_name, code.co_name]):
            found = [inner for inner in found.co_consts if getattr(inner, "co_name", "") == name][-1]
        return found.replace(co_qualname=code.co_qualname) if sys.version_info >= (3, 11) else found


def keep(filename: str, namespace: dict[str, Any] | None = None) -> None:
    """Note what a file, or a notebook's cell, says now."""
    linecache.checkcache(filename)
    text, versions = "".join(linecache.getlines(filename, namespace)), _texts.setdefault(filename, [])
    if text and text not in versions:
        versions.append(text)


def keep_imported(*functions: Any) -> None:
    """Note the project's files that were imported since the last call, and those that define these functions."""
    for filename in {function.__code__.co_filename for function in functions if hasattr(function, "__code__")}:
        keep(filename)
    if len(_modules_seen) != len(sys.modules):
        modules = sys.modules.copy()
        for name in modules.keys() - _modules_seen:
            filename = getattr(modules[name], "__dict__", {}).get("__file__") or ""
            is_installed = filename.startswith(_NOT_THE_PROJECT) or "site-packages" in filename
            if filename.endswith(".py") and not is_installed:
                keep(filename)
        _modules_seen.clear()
        _modules_seen.update(modules)


def definition_of(code: CodeType, namespace: dict[str, Any]) -> Definition | None:
    keep(code.co_filename, namespace)
    texts = _texts[code.co_filename]
    if code.co_filename == "<string>":  # `python -c` has its text on the command line
        texts = [text for option, text in zip(sys.orig_argv, sys.orig_argv[1:]) if option == "-c"]
    place, loaded = (code.co_name, code.co_firstlineno), _instructions(code)
    found = [Definition(*each, code) for text in texts for each in _functions_in(text).get(place, ())]
    if len(found) == 1 and "@pytest_ar" in repr(loaded):  # pytest rewrote its assertions
        return found[0]
    return next((each for each in found if _instructions(each.compiled()) == loaded), None)


def was_edited(code: CodeType) -> bool:
    """Why there is no definition: the file says something else now. Otherwise there is no file."""
    return bool(_texts.get(code.co_filename))


@functools.cache
def _functions_in(text: str) -> dict[tuple[str, int], list[tuple[Function, str]]]:
    """By name and first line."""
    found: dict[tuple[str, int], list[tuple[Function, str]]] = {}
    try:
        tree = ast.parse(text)
    except SyntaxError:  # saved in the middle of an edit
        return found
    for node, class_name in _with_classes(tree, ""):
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
        found.setdefault((getattr(node, "name", "<lambda>"), first), []).append((node, class_name))
    return found


def _with_classes(node: ast.AST, class_name: str) -> Iterator[tuple[Function, str]]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, Function):
            yield child, class_name
        yield from _with_classes(child, child.name if isinstance(child, ast.ClassDef) else class_name)


def _instructions(code: CodeType) -> list[Any]:
    """What the code does, less the details that depend on the rest of its file."""
    steps = [step for step in dis.get_instructions(code) if step.opname not in ("PUSH_NULL", "EXTENDED_ARG", "NOP")]
    offsets = [step.offset for step in steps]

    def argument(step: dis.Instruction) -> Any:
        if step.opcode in dis.hasjrel or step.opcode in dis.hasjabs:
            return bisect.bisect_left(offsets, step.argval)
        if isinstance(step.argval, CodeType):
            return _instructions(step.argval)
        if isinstance(step.argval, str) and "<locals>" in step.argval:  # an inner definition's qualified name
            return None
        return step.argval if isinstance(step.argval, frozenset) else repr(step.argval)

    return [(step.opname.replace("LOAD_METHOD", "LOAD_ATTR"), argument(step)) for step in steps]
