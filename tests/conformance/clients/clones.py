"""Other people's repositories, read from the git directories `$CLIENTS_GIT/OWNER+NAME/repo`."""

import csv
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path


def table(path: Path) -> list[dict[str, str]]:
    lines = [line for line in path.read_text(encoding="utf-8").splitlines() if not line.startswith("#")]
    return list(csv.DictReader(lines, delimiter="\t", restval=""))


def files(repository: str, revision: str, ending: str = "") -> Iterator[tuple[str, bytes]]:
    """Each file's path and content. Unlike `git archive`, this passes over large ones that a partial clone lacks."""
    clone = Path(os.environ.get("CLIENTS_GIT", ""), repository.replace("/", "+"), "repo")
    git = ["git", "-C", str(clone)]
    listing = subprocess.run([*git, "ls-tree", "-rz", revision], capture_output=True, text=True).stdout
    if not listing:
        sys.exit(f"Set CLIENTS_GIT to a folder in which {clone} is a clone of {repository} that has {revision}.")
    with subprocess.Popen([*git, "cat-file", "--batch"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as blobs:
        for digest, path in re.findall(r"100\d+ blob (\w+)\t([^\0]*)\0", listing):
            if path.endswith(ending):
                os.write(blobs.stdin.fileno(), f"{digest}\n".encode())
                *_, size = blobs.stdout.readline().split()
                if size != b"missing":
                    yield path, blobs.stdout.read(int(size) + 1)[:-1]
