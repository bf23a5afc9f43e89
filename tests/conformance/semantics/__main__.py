"""Run the tests of behaviour that was pinned on real releases: graph mode, dtypes, names, layers, optimizers.

    python -m tests.conformance.semantics
    python -m tests.conformance.semantics --under 1.10.0 -k batch_norm

Other options go to pytest. Under a real release, a test that is marked with another release is skipped.
"""

import subprocess
import sys
from pathlib import Path

from ..subject import suite_parser


def main() -> int:
    options, for_pytest = suite_parser("semantics", __doc__).parse_known_args()
    command = [*options.under.command, "-m", "pytest", "-sv" if options.verbose else "-q", *for_pytest]
    variables = {**options.under.environment, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return subprocess.call(command, cwd=Path(__file__).parent, env=variables)


if __name__ == "__main__":
    sys.exit(main())
