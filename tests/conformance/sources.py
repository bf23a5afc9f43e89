"""Unpack the tests and the model zoo of a MindSpore tag, and print the folder.

    MINDSPORE_GIT=path/to/clone python -m tests.conformance.sources v1.3.0

The files go to MSOPS_CACHE (default ~/.cache/msops-dev). They are other people's work, to be run and never committed.
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

from .cache import cached

REPOSITORIES = {"MINDSPORE_GIT": "MindSpore", "MODELS_GIT": "mindspore-ai/models"}


def unpacked(tag: str) -> Path:
    """The folder with the tag's `tests` and `model_zoo`. Other processes read it too: copy what you will run."""
    return cached(f"upstream-{tag}", lambda folder: unpack(tag, folder))


def copy_of_model(tag: str, folder: str, scratch: Path) -> Path:
    return shutil.copytree(unpacked(tag) / "model_zoo" / folder, scratch / Path(folder).name)


def copy_of_later_model(commit: str, folder: str, scratch: Path) -> Path:
    """From 1.5 the model zoo had a repository of its own."""
    unpack(commit, scratch, "MODELS_GIT", (folder,))
    return scratch / folder


def unpack(tag: str, folder: Path, variable: str = "MINDSPORE_GIT", parts: tuple = ("tests", "model_zoo")) -> None:
    """Read blob by blob, since `git archive` stops at the first large file that a partial clone lacks."""
    clone = os.environ.get(variable)
    if not clone:
        sys.exit(f"Set {variable} to a git clone of {REPOSITORIES[variable]} that has the tag {tag}.")
    git = ["git", "-C", clone]
    listing = subprocess.run([*git, "ls-tree", "-rz", tag, *parts], capture_output=True, text=True)
    if not listing.stdout:
        cause = listing.stderr.strip() or f"it has no {' and no '.join(parts)}"
        sys.exit(f"Cannot read the tag {tag} from {variable}={clone}: {cause}")
    with subprocess.Popen([*git, "cat-file", "--batch"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as blobs:
        for entry in listing.stdout.rstrip("\0").split("\0"):
            description, path = entry.split("\t", 1)
            _, _, digest = description.split()
            blobs.stdin.write(f"{digest}\n".encode())
            blobs.stdin.flush()
            *_, size = blobs.stdout.readline().split()
            if size != b"missing":
                target = folder / path
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(blobs.stdout.read(int(size)))
                blobs.stdout.readline()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tag")
    print(unpacked(parser.parse_args().tag))
