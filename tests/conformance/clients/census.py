"""Count the MindSpore names that the projects of repositories.tsv use, and list those that msops lacks.

    python -m tests.conformance.clients.census 1.10.0 1.5.2 1.1.1

Public code also has typing mistakes, leftovers of PyTorch and names of MindSpore 2. So a name counts only if one of
the real releases that are named has it. A private method that a subclass calls or overrides counts as its base's.
CLIENTS_GIT names a folder with a clone of each repository, as OWNER+NAME/repo.
"""

import argparse
import ast
import subprocess
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from msops.compat.survey.uses import read

from ..subject import Subject
from . import clones, lookup

ZOO = "mindspore-ai/models"  # each of its models is a project


def names_in(source: bytes) -> Iterator[str]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return
    uses = [use for use in read([("", tree)]).uses if use.name.startswith("mindspore.")]
    yield from (use.name for use in uses)
    by_line = {use.line: use.name for use in uses}
    for node in tree.body:
        if isinstance(node, ast.ClassDef) and node.bases and (base := by_line.get(node.bases[0].lineno)):
            own = {part.name for part in node.body if isinstance(part, ast.FunctionDef)}
            touched = {part.attr for part in ast.walk(node) if isinstance(part, ast.Attribute)}
            yield from (f"{base}.{name}" for name in own | touched if name.startswith("_") and not name.endswith("__"))


def users_of_names(repositories: list[dict[str, str]]) -> dict[str, set[str]]:
    """A file that several projects carry counts for the first."""
    users, seen = defaultdict(set), set()
    for row in repositories:
        for path, source in clones.files(row["repository"], row["revision"], ".py"):
            if b"mindspore" in source and hash(source) not in seen:
                seen.add(hash(source))
                project = "/".join(path.split("/")[:3]) if row["repository"] == ZOO else row["repository"]
                for name in names_in(source):
                    users[name].add(project)
    return users


def states(subject: Subject, names: list[str]) -> dict[str, str]:
    command = [*subject.command, lookup.__file__]
    done = subprocess.run(command, input="\n".join(names), env=subject.environment, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return dict(line.split()[1:] for line in done.stdout.splitlines() if line.startswith("@ "))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("releases", nargs="+", type=Subject, help="real releases, such as 1.10.0")
    parser.add_argument("--under", type=Subject, default="msops", help="a command that stands in for `python`")
    parser.add_argument("--list", type=Path, default=Path(__file__).with_name("repositories.tsv"))
    options = parser.parse_args()

    users = users_of_names(clones.table(options.list))
    answers = [states(release, list(users)) for release in options.releases]
    found = states(options.under, [name for name in users if any(each[name] == "present" for each in answers)])
    for name in sorted(found, key=lambda name: (-len(users[name]), name)):
        if found[name] != "present":
            print(f"{len(users[name]):4}  {found[name]:9} {name}")
    figures = ", ".join(f"{count} {state}" for state, count in Counter(found.values()).most_common())
    print(f"{len(set().union(*users.values()))} projects use {len(found)} names: {figures}")


if __name__ == "__main__":
    main()
