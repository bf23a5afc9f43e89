"""Write `msops/compat/survey/telltales.txt`: the names and keywords that only some releases had.

    python -m tests.conformance.telltales FOLDER

FOLDER holds each release's Python source, from its wheel or its tag, as `1.2.1/mindspore/`. The source is read, not
run. Wherever reading leaves a doubt, a name counts as present, so that it tells less rather than wrong.
"""

import ast
import functools
import gc
import re
import sys
import warnings
from collections import defaultdict
from pathlib import Path

from packaging.version import Version

from msops.compat.out_of_scope import is_later
from msops.compat.paths import SOURCES
from msops.compat.survey.clues import LATER, LINES, NEWEST, TELLTALES
from msops.compat.survey.names import missing
from msops.compat.survey.uses import Use

# In these modules every name is dated. In the others, only those that went away.
MAIN = re.compile(
    r"mindspore(\.(nn|ops|ops\.(operations|functional|composite)|numpy|context|common\.initializer|amp|mindrecord"
    r"|train|train\.(callback|serialization|model)|communication|dataset|dataset\.(text|config)"
    r"|dataset\.(vision|transforms)(\.(c|py)_transforms)?))?"
)
OWNERS = "mindspore.Parameter mindspore.nn.Cell mindspore.ops.Primitive mindspore.dataset.GeneratorDataset"
# A method's object is unknown, so only those are dated whose spelling, or that of a keyword, is MindSpore's alone.
METHODS = (
    "set_parameter_data default_input set_strategy set_dataset_size map create_dict_iterator create_tuple_iterator"
)
SETTERS = "set_context", "set_auto_parallel_context"  # they take **kwargs, and list them in a decorator
LEFTOVERS = {"Linear"}  # common in the dead code of ports to 1.x; where it runs, its own error names MindSpore 2


class Release:
    def __init__(self, folder):
        self.folder, self.modules, self.lists = folder, {}, defaultdict(set)

    @functools.cache  # noqa: B019
    def file_of(self, module):
        path = self.folder.joinpath(*module.split("."))
        return next((file for file in (path / "__init__.py", path.with_suffix(".py")) if file.is_file()), None)

    def names(self, module):
        """What a module binds: a definition with its module, a module's path, or None for any other value."""
        if "." in module:
            self.names(module.rpartition(".")[0])  # in Python's order, for the sake of circular imports
        if module not in self.modules:
            self.modules[module] = {}
            if file := self.file_of(module):
                self.bind(ast.parse(file.read_bytes()).body, module, file)
        return self.modules[module]

    def bind(self, statements, module, file):
        names = self.modules[module]
        for node in statements:
            if isinstance(node, (ast.ClassDef, ast.FunctionDef)):
                names[node.name] = node, module
            elif isinstance(node, ast.ImportFrom):
                package = module.split(".") + ["__init__"] * (file.stem == "__init__")
                source = ".".join(filter(None, [*package[: -node.level], node.module]))
                for alias in node.names if source.startswith("mindspore") else ():
                    if alias.name == "*":
                        names.update({name: self.member(source, name) for name in self.exported(source)})
                    else:
                        names[alias.asname or alias.name] = self.member(source, alias.name)
            elif isinstance(node, ast.Import):
                names.update({a.asname: a.name for a in node.names if a.asname and a.name.startswith("mindspore")})
            elif isinstance(node, (ast.Assign, ast.AugAssign, ast.Expr)):
                mentioned = [name for name in ast.walk(node) if isinstance(name, ast.Name)]
                bound = [name.id for name in mentioned if isinstance(name.ctx, ast.Store)]
                names.update({name: self.value(node.value, module) for name in bound})
                for name in sorted(mentioned, key=lambda name: (name.lineno, name.col_offset))[:1]:
                    self.lists[module, name.id].update(self.strings_in(node, module))
            elif isinstance(node, (ast.If, ast.Try, ast.ExceptHandler)):
                self.bind(ast.iter_child_nodes(node), module, file)

    def strings_in(self, statement, module):
        """The names that a statement may add to a list such as `__all__`."""
        found = set()
        for node in ast.walk(statement):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                found.add(node.value)
            elif isinstance(node, ast.Name):
                found |= self.lists[module, node.id]
            elif isinstance(node, ast.Attribute) and node.attr == "__all__":
                owner = self.value(node.value, module)
                found |= self.exported(owner) if isinstance(owner, str) else set()
            elif isinstance(node, ast.ListComp):
                found |= set(self.names(module))
        return found

    def exported(self, module):
        public = {name for name in self.names(module) if not name.startswith("_")}
        return self.lists[module, "__all__"] or public

    def member(self, module, name):
        return self.names(module).get(name) or (f"{module}.{name}" if self.file_of(f"{module}.{name}") else None)

    def value(self, node, module):
        if isinstance(node, ast.Attribute) and isinstance(owner := self.value(node.value, module), str):
            return self.member(owner, node.attr)
        return self.member(module, node.id) if isinstance(node, ast.Name) else None

    def find(self, path):
        value = "mindspore"
        for part in path.split(".")[1:]:
            value = self.member(value, part) if isinstance(value, str) else None
        return value

    def contents(self, path):
        """The names under a module's path, be it imported or reached as an attribute; None if there is no module."""
        modules = [found for found in (path, self.find(path)) if isinstance(found, str) and self.file_of(found)]
        names = {}
        for module in modules:
            if (file := self.file_of(module)).stem == "__init__":
                names |= {child.stem: "a module" for child in file.parent.iterdir() if child.stem.isidentifier()}
            names |= self.names(module)
        return names if modules or self.has_module(path) else None

    def has_module(self, path):
        return self.file_of(path) or self.folder.joinpath(*path.split(".")).is_dir()

    def methods(self, value):
        if not (isinstance(value, tuple) and isinstance(value[0], ast.ClassDef)):
            return {}
        node, module = value
        bases = [found for base in node.bases if (found := self.value(base, module)) != value]
        inherited = {name: method for base in bases[::-1] for name, method in self.methods(base).items()}
        return inherited | {child.name: (child, module) for child in node.body if isinstance(child, ast.FunctionDef)}

    def keywords(self, value):
        """The keywords that a call is known to take, and whether it may take others."""
        methods = self.methods(value)
        if "__new__" in methods and methods["__new__"][0].args.kwarg is None:
            value = methods["__new__"]
        elif methods:
            value = methods.get("__init__")
        if not (isinstance(value, tuple) and isinstance(value[0], ast.FunctionDef)):
            return set(), True
        node, module = value
        if node.name in SETTERS:
            listed = {word.arg for call in node.decorator_list for word in getattr(call, "keywords", ())}
            return listed, set(re.findall(r"\w+", self.file_of(module).read_text("utf-8")))
        return {argument.arg for argument in node.args.args + node.args.kwonlyargs}, bool(node.args.kwarg)

    @functools.cached_property
    def members(self):
        found = {}
        for owner in OWNERS.split():
            found |= self.methods(self.find(owner))
        if "self.default_input =" in self.file_of("mindspore.common.parameter").read_text("utf-8"):
            found.setdefault("default_input")  # it was a plain attribute before it became a property
        return found


def span(releases):
    """The first and last of some releases. What left before 1.10 and came back in MindSpore 2 counts as gone."""
    lines = {LATER if (name := release.folder.name)[0] == "2" else name.rpartition(".")[0] for release in releases}
    lines = sorted(lines if NEWEST in lines else lines - {LATER} or lines, key=LINES.index)
    return lines[0], lines[-1]


def is_soon(releases):
    """After 2.0, most new names were PyTorch's, which half-ported code for 1.x has too."""
    return any(Version(release.folder.name).release[:2] <= (2, 0) for release in releases)


def dated(name, values):
    """The spans of a name and, where they tell more, of its keywords. `values` has the releases that had it."""
    yield name, (whole := span(values))
    taken = {release: release.keywords(value) for release, value in values.items()}
    for keyword in set().union(*(known for known, _ in taken.values())) - {"self", "cls"}:
        having = [r for r, (known, more) in taken.items() if more is True or keyword in known | (more or set())]
        first, last = span(having)
        tells_more = last not in (whole[1], NEWEST) or (first != whole[0] and last in (NEWEST, LATER))
        if (
            tells_more and is_soon(having) and (name != "set_context" or first == LATER)
        ):  # its C++ side took more than its source shows
            yield f"{name}({keyword}=)", (first, last)


def marks(releases):
    """Each module, mark and span."""
    paths = {path for path in SOURCES if path.partition(".")[0] == "mindspore"}
    for path in sorted(path for path in paths if not path.endswith((".version", "_pb2"))):  # a build makes those
        contents = {release: names for release in releases if (names := release.contents(path)) is not None}
        if contents and span(contents) != (LINES[0], LATER):
            yield *path.rpartition(".")[::2], span(contents)
        importable = [release for release in contents if release.has_module(path)]
        if importable and span(importable) != span(contents):
            yield *f"{path}/".rpartition(".")[::2], span(importable)
        for name in set().union(*contents.values()):
            values = {release: names[name] for release, names in contents.items() if name in names}
            if f"{path}.{name}" in paths or is_incidental(path, name, values.values()):
                continue
            if not is_soon(values) and (name in LEFTOVERS or not is_later(f"{path}.{name}")):
                continue
            for mark, (first, last) in dated(name, values):
                is_wanted = last not in (NEWEST, LATER) or (MAIN.fullmatch(path) and name[0] != "_")
                if is_wanted and (first, last) != span(contents) and (first == LATER or is_offered(path, mark)):
                    yield path, mark, (first, last)
    for name in METHODS.split():
        values = {release: release.members[name] for release in releases if name in release.members}
        for mark, found in dated(name, values):
            if "_" in mark and found != (LINES[0], LATER) and found[0] != LATER:
                yield "*", mark, found


def is_incidental(path, name, values):
    """Whether a name is a module's only because that imported it for its own use."""
    if path == "mindspore":
        return name.startswith("_") or name == "version"
    homes = [value[1] for value in values if isinstance(value, tuple)]
    is_module = all(isinstance(value, str) for value in values)
    family = "mindspore.train" if path == "mindspore.amp" else ".".join(path.split(".")[:2])
    is_foreign = homes and not any(home.startswith((path, family)) for home in homes)
    return (
        is_module
        or name.startswith(("__", "check_") if MAIN.fullmatch(path) else "__")
        or (is_foreign and path.count(".") > 1)
    )


def is_offered(path, mark):
    """A name that msops lacks stops a program by itself."""
    name, _, keyword = mark.removesuffix("=)").partition("(")
    call = ast.Call(keywords=[ast.keyword(keyword)]) if keyword else None
    return not missing([Use(f"{path}.{name}", "", 0, call=call)])


def main(folder):
    gc.disable()  # it would go through every tree again and again
    releases = [Release(child) for child in sorted(folder.iterdir(), key=lambda child: Version(child.name))]
    modules = defaultdict(set)
    for module, mark, found in marks(releases):
        modules[found, mark].add(module.removeprefix("mindspore") or ".")
    rows = defaultdict(list)
    for ((first, last), mark), where in modules.items():
        rows[LINES.index(last), LINES.index(first), " ".join(sorted(where))].append(mark)
    lines = [f"# Written by tests/conformance/telltales.py from {' '.join(r.folder.name for r in releases)}"]
    lines += [f"{LINES[a]} {LINES[z]} {where}: {' '.join(sorted(rows[z, a, where]))}" for z, a, where in sorted(rows)]
    TELLTALES.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(Path(sys.argv[1]))
