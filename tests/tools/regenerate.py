"""Write every generated file: the index of each package, and the reference pages.

    python tests/tools/regenerate.py            # after changing a public name or its docstring
    python tests/tools/regenerate.py --check    # change nothing, and fail if a file is stale

The present files may be stale, or full of merge conflicts: only the source counts.
"""

import argparse
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[0] = str(ROOT)

from tests.tools import indexes  # noqa: E402


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()

    stubs = indexes.stubs()
    from tests.tools import pages  # only now can names be trusted

    files = {**stubs, **{ROOT / "docs" / name: text for name, text in pages.pages().items()}}
    stale = [path for path, text in files.items() if not path.exists() or path.read_text("utf-8") != text]
    for path in stale:
        print("stale:" if options.check else "wrote", path.relative_to(ROOT))
        if not options.check:
            path.parent.mkdir(exist_ok=True)
            path.write_text(files[path], "utf-8", newline="\n")
    if options.check and stale:
        print("run: python tests/tools/regenerate.py")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
