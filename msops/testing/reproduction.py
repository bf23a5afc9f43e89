"""Python source for values, classes and functions, from which a failure's reproduction is put together."""

from __future__ import annotations

import ast
import contextlib
import dis
import functools
import inspect
import symtable
import sys
import textwrap
from collections.abc import Iterator
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from ..core import operands
from ..core.extremes import LAYOUTS
from ..core.primitive import Primitive
from ..core.tensor import dtype as mstype


def literal(value: Any, around_arrays: str = "{}") -> str:
    """An expression for the value, given `np` and `msops`."""
    if isinstance(value, np.ndarray):
        return around_arrays.format(_array(value))
    if isinstance(value, (tuple, list)):
        items = ", ".join(literal(item, around_arrays) for item in value)
        return f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"
    if isinstance(value, (float, np.floating)):
        return str(value) if np.isfinite(value) else str(value).replace("inf", "np.inf").replace("nan", "np.nan")
    if isinstance(value, (complex, np.complexfloating)):
        return f"complex({literal(value.real)}, {literal(value.imag)})"
    if isinstance(value, mstype.Type):
        return f"msops.{value.spelling}"
    if isinstance(value, Primitive):
        return f"msops.ops.{value.name}()"
    if hasattr(value, "asnumpy"):
        return f"msops.Tensor({_array(value.asnumpy())})"
    return repr(value.item() if isinstance(value, np.generic) else value)


def _array(x: np.ndarray) -> str:
    def nested(part: Any) -> Any:
        return [nested(row) for row in part] if part.ndim else part[()]

    dtype = "bool" if x.dtype == bool else f"np.{x.dtype}"
    if not x.size:
        return f"np.zeros({x.shape}, {dtype})"
    return layout_of(x).format(f"np.array({literal(nested(x))}, {dtype})")  # a fault may lie in the strides


def layout_of(x: np.ndarray) -> str:
    """The key in `LAYOUTS` that gives these strides, or else some odd ones; "{}" for the usual order."""
    if x.flags.c_contiguous:
        return "{}"
    plain = x.copy()
    return next((text for text, lay in LAYOUTS.items() if lay(plain).strides == x.strides), next(iter(LAYOUTS)))


class Program:
    """Imports and definitions. What cannot be imported, as from a script or a function's body, is copied in."""

    def __init__(self, *imports: str) -> None:
        self.imports, self.definitions = set(imports), list[str]()
        self._bound: set[str] = set()

    def bind(self, name: str, value: Any) -> None:
        """Make `name` mean `value` in the program."""
        if name in self._bound:
            return
        self._bound.add(name)
        if isinstance(value, ModuleType):
            self.imports.add(f"import {value.__name__}" + f" as {name}" * (name != value.__name__))
        elif home := _home(name, value):
            self.imports.add(f"from {home[0]} import {home[1]}" + f" as {name}" * (name != home[1]))
        elif isinstance(value, functools.partial):
            self.imports.add("import functools")
            self.bind(inner := f"plain_{name}", value.func)
            given = [*map(literal, value.args), *(f"{key}={literal(x)}" for key, x in value.keywords.items())]
            self.definitions.append(f"{name} = functools.partial({', '.join([inner, *given])})")
        elif callable(value):
            self._copy(name, value)
        else:
            self.definitions.append(f"{name} = {literal(value)}")

    def _copy(self, name: str, value: Any) -> None:
        try:
            text = _definition(value)
        except (OSError, TypeError, SyntaxError, IndexError):
            self.definitions.append(f"# Define {name} here: its source could not be found.")
            return
        visible = _visible_from(value)
        for outer in _outer_names(symtable.symtable(text, "<definition>", "exec")):
            if outer in visible:
                self.bind(outer, visible[outer])
        if value.__name__ == "<lambda>":
            self.definitions.append(f"{name} = {text}")
        else:
            self.definitions.append(text + f"\n{name} = {value.__name__}" * (name != value.__name__))

    def ending_in(self, statement: str) -> str:
        if any("msops." in text for text in [*self.definitions, statement]):
            self.imports.add("import msops")
        imports = sorted(self.imports, key=lambda line: (line.startswith("from"), line))
        return "\n\n".join(["\n".join(imports), *self.definitions, statement]) + "\n"


def _home(name: str, value: Any) -> tuple[str, str] | None:
    """The module from which the value can be imported, and its name there."""
    own_name = getattr(value, "__name__", name)
    places = [(getattr(value, "__module__", ""), own_name), ("numpy", own_name), (operands.__name__, name)]
    for module, attribute in [*places, ("msops.core.registry", name), ("msops.core.checks", name)]:
        if module != "__main__" and module in sys.modules and vars(sys.modules[module]).get(attribute, ...) is value:
            return module, attribute
    return None


def _definition(value: Any) -> str:
    if getattr(value, "__name__", "") != "<lambda>":
        return textwrap.dedent(inspect.getsource(value)).strip()
    nodes = ast.walk(ast.parse("".join(inspect.findsource(value)[0])))
    code = value.__code__
    texts = [ast.unparse(node) for node in nodes if isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno]
    return next((text for text in texts if _compiles_to(text, code)), texts[0])


def _compiles_to(text: str, code: CodeType) -> bool:
    """Tells apart the lambdas of one line. A call of a module's function may be compiled in either of two ways."""

    def inner(outer: CodeType) -> CodeType:
        return next(constant for constant in outer.co_consts if isinstance(constant, CodeType))

    def gist(code: CodeType) -> list[Any]:
        steps = [step for step in dis.get_instructions(code) if not step.opname.startswith(("PUSH_NULL", "EXTENDED"))]
        return [
            gist(step.argval) if isinstance(step.argval, CodeType) else repr(step.argval or step.opname)
            for step in steps
            if "JUMP" not in step.opname
        ]

    return gist(inner(inner(compile(f"lambda {', '.join(code.co_freevars)}: {text}", "", "eval")))) == gist(code)


def _outer_names(scope: symtable.SymbolTable) -> Iterator[str]:
    """The names that code reads from around it: not its parameters or its own variables."""
    yield from (symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global() and symbol.is_referenced())
    for inner in scope.get_children():
        yield from _outer_names(inner)


def _visible_from(value: Any) -> dict[str, Any]:
    """The globals of a class or a function, its bases, and what it closes over."""
    visible = dict(getattr(value, "__globals__", None) or getattr(sys.modules.get(value.__module__), "__dict__", {}))
    visible.update({base.__name__: base for base in getattr(value, "__bases__", ())})
    for member in vars(value).values() if isinstance(value, type) else [value]:
        with contextlib.suppress(TypeError, ValueError):
            visible.update(inspect.getclosurevars(inspect.unwrap(getattr(member, "__func__", member))).nonlocals)
    return visible
