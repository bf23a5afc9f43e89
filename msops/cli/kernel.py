"""Register a Jupyter kernel in which `import mindspore` gives msops.

Choose it in Jupyter or VS Code, and a notebook needs no edit. `jupyter kernelspec remove msops` takes it away.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from pathlib import Path

from ..core.namespaces import optional
from ..core.settings import target
from . import UsageError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--release", help="add a kernel that always follows this release, whatever a notebook shows")
    parser.add_argument("--sys-prefix", action="store_true", help="register it in this environment, not for this user")


def main(options: argparse.Namespace) -> int:
    try:
        release = ".".join(map(str, target.numbers_of(options.release))) if options.release else ""
        specs = optional("ipykernel.kernelspec", "notebooks")
        name, title = (
            (f"msops-{release}", f"MindSpore {release} (msops)") if release else ("msops", "MindSpore (msops)")
        )
        settings = {"display_name": title, "env": {target.VARIABLE: release} if release else {}}
        with tempfile.TemporaryDirectory() as scratch:
            draft = specs.write_kernel_spec(Path(scratch, name), settings, ["--ext=msops"])
            place = {"prefix": sys.prefix} if options.sys_prefix else {"user": True}
            folder = specs.KernelSpecManager().install_kernel_spec(str(draft), name, **place)
    except (ValueError, OSError, ModuleNotFoundError) as error:
        raise UsageError(error) from None
    print(f'The kernel "{title}" is registered as {name}, in {folder}')
    return 0
