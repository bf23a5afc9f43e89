"""Write `msops/compat/private_names.txt` from the source of real releases.

python -m tests.conformance.clients.private 0.7.0 1.1.1 1.3.0 1.5.2 1.10.0
"""

import ast
import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

from msops.compat import stand_ins
from msops.compat.facade import from_sources
from msops.compat.paths import SOURCES
from msops.core.namespaces import ABSENT

from .. import reference

HEAD = """\
# The private functions and classes of MindSpore's modules that msops lacks. `stand_ins` reads this, and
# `tests/conformance/clients/private.py` writes it. With "?", a function did nothing but refuse bad arguments.
"""


def only_refuses(node: ast.stmt) -> bool:
    results = {ast.unparse(part) for part in ast.walk(node) if isinstance(part, ast.Return)}
    is_a_check = isinstance(node, ast.FunctionDef) and re.search("check|valid", node.name)
    return bool(is_a_check) and results <= {"return", "return True"}


def definitions(file: Path) -> Iterator[tuple[str, bool]]:
    """A function that another decorates is left out: it was a body of that one, such as a gradient."""
    for node in ast.parse(file.read_bytes()).body:
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            if not any(".register" in ast.unparse(decorator) for decorator in node.decorator_list):
                yield node.name, only_refuses(node)
        elif isinstance(node, ast.Assign) and "MultitypeFuncGraph(" in ast.unparse(node.value):
            yield ast.unparse(node.targets[0]), False


def main(releases: list[str]) -> None:
    roots = [next(reference.installed(release).glob("lib/*/site-packages")) for release in releases]
    lines = []
    for path in sorted(SOURCES):
        found: dict[str, bool] = {}
        for file in filter(Path.exists, (root / f"{path.replace('.', '/')}.py" for root in roots)):
            for name, is_a_check in definitions(file):
                if re.match("_[^_]", name) and from_sources(path, name) is ABSENT:
                    found[name] = found.get(name, True) and is_a_check
        names = " ".join(name + "?" * found[name] for name in sorted(found))
        prefix = f"{path.removeprefix('mindspore.')} "
        lines += textwrap.wrap(names, 120, initial_indent=prefix, subsequent_indent=prefix)
    stand_ins.LISTED.write_text(HEAD + "\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
