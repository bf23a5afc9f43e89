from pathlib import Path

from msops.cli import main
from msops.core import releases

DOCS = Path(__file__).parents[2] / "docs"


def test_the_operator_reference_is_current(capsys):
    assert main(["ops", "--markdown"]) == 0
    is_current = capsys.readouterr().out == (DOCS / "operators.md").read_text(encoding="utf-8")
    assert is_current, "run: msops ops --markdown > docs/operators.md"


def test_the_documented_conflicts_are_those_of_the_table():
    assert releases.table() in (DOCS / "compatibility.md").read_text(encoding="utf-8")


def test_an_operator_is_described_under_any_of_its_names(capsys):
    assert [main(["ops", name]) for name in ("GatherV2", "Gahter")] == [0, 2]
    shown = capsys.readouterr()
    assert shown.out.startswith("Gather()(params, indices, axis)\n") and "indices: an integer tensor" in shown.out
    assert "Did you mean" in shown.err


def test_the_list_has_a_line_for_each_operator(capsys):
    main(["ops"])
    assert ["Add", "x + y."] in [line.split(maxsplit=1) for line in capsys.readouterr().out.splitlines()]
