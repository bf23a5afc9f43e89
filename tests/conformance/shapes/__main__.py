"""Compare every public class with that of 1.10.0: parents, attributes, children, parameters, and the effect of an edit.

    python -m tests.conformance.shapes
    python -m tests.conformance.shapes nn.Conv nn.Dense
    python -m tests.conformance.shapes --under 1.10.0 --record

Objects are probed in PyNative mode. `cases.py` says how each is used, and `allowed.py` what is known to differ.
"""

import json
import math
import subprocess
import sys
from pathlib import Path

from ..scoreboard import KnownFailure, Scoreboard
from ..subject import suite_parser
from .allowed import reason

HERE = Path(__file__).parent
RECORDING = HERE / "recorded.jsonl"


def probed(subject, *arguments):
    command = [*subject.command, str(HERE / "probe.py"), *map(str, arguments)]
    output = subprocess.run(command, env=subject.environment, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [line.removeprefix("SHAPE ") for line in output.splitlines() if line.startswith("SHAPE ")]


def is_close(real, ours):
    return "=" not in (real, ours) and ours != "raises" and math.isclose(float(real), float(ours), rel_tol=1e-3)


def same_effect(real, ours, are_comparable):
    """Where MindSpore raised, msops may go on. Where it went on, msops may not give another number.

    Outcomes that differ before the edit, as random ones do, show only whether it acts.
    """
    if real in ("raises", ours):
        return True
    return is_close(real, ours) if are_comparable else "=" not in (real, ours) and ours != "raises"


def differences(real, ours, known):
    """Tuples of the part that differs, the name within it, MindSpore's answer and ours."""
    (_, real_parents, real_cases), (_, parents, cases) = real, ours
    for parent in sorted(({*real_parents} ^ {*parents}) & known):
        yield "parent", parent, parent in real_parents, parent in parents
    for arguments, expected in real_cases.items():
        if (found := cases.get(arguments)) is None:
            yield "constructor", arguments, "works", "raises"
            continue
        for part in "children", "parameters":
            if expected.get(part) != found.get(part):
                yield part, arguments, expected.get(part), found.get(part)
        real_values, values = expected.get("attributes", {}), found.get("attributes", {})
        for name, value in real_values.items():
            if values.get(name) != value:
                yield "attribute", name, value, values.get(name, "absent")
        if real_effects := expected.get("effects"):
            yield from differing_effects(real_effects, found.get("effects", {}), real_values)


def differing_effects(real_effects, effects, real_values):
    if not (are_comparable := is_close(real_effects[""], effects.get("", "raises"))):
        yield "result", "", real_effects[""], effects.get("", "raises")
    for name in sorted({*real_effects, *effects} - {""}):
        real, ours = real_effects.get(name, "="), effects.get(name, "=")
        is_ours_alone = name.split()[0] not in real_values  # setting it would have made a new, idle attribute
        if (name in real_effects or is_ours_alone) and not same_effect(real, ours, are_comparable):
            yield "operator" if real_values.get(name, "").startswith("ops.") else "effect", name, real, ours


def main() -> int:
    parser = suite_parser("shapes", __doc__)
    parser.add_argument("prefixes", nargs="*", default=[""], help="only the classes whose paths start so")
    parser.add_argument("--record", action="store_true", help="make the answers of --under the recording")
    options = parser.parse_args()
    recorded = {line[0]: line for line in map(json.loads, RECORDING.read_text().splitlines())}
    if options.record:
        recorded.update((line[0], line) for line in map(json.loads, probed(options.under, "--new", *options.prefixes)))
        RECORDING.write_text("".join(json.dumps(line, separators=(",", ":")) + "\n" for line in recorded.values()))
        return 0
    board = Scoreboard({})
    classes = {line[0]: line for line in map(json.loads, probed(options.under, RECORDING))}
    for path, ours in classes.items():
        if path.startswith(tuple(options.prefixes)):
            found = list(differences(recorded[path], ours, classes.keys()))
            reasons = [reason(path, *each) for each in found]
            if found and all(reasons):
                board.known[path] = KnownFailure(reasons[0], error="")
            shown = [each for each, why in zip(found, reasons) if not why] or found
            error = "; ".join("{} {}: {} in 1.10.0, but {}".format(*each) for each in shown)
            verdict = board.add(path.partition(".")[0], path, error or None)
            if options.verbose or not all(reasons):
                print(path, verdict, error if all(reasons) else "")
    print(f"{len(recorded) - len(classes)} recorded classes are absent, and not counted")
    return board.finish()


if __name__ == "__main__":
    sys.exit(main())
