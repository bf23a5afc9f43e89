"""Confines other people's scripts, by way of bubblewrap."""

import shutil
import sys
from pathlib import Path


def confined(scratch: Path) -> list[str]:
    """The start of a command that has only a loopback of its own, and can write only in `scratch`."""
    if not shutil.which("bwrap"):
        sys.exit("The zoo's scripts are run under bubblewrap. Install it, so that there is a command `bwrap`.")
    mounts = ["--ro-bind", "/", "/", "--dev", "/dev", "--bind", str(scratch), str(scratch)]
    homes = [word for name in ("HOME", "TMPDIR") for word in ("--setenv", name, str(scratch))]
    return ["bwrap", *mounts, *homes, "--unshare-net", "--die-with-parent"]
