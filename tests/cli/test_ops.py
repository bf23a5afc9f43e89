import io
import os
import sys

from msops.cli import main


def test_an_operator_is_described_under_any_of_its_names(capsys):
    assert [main(["ops", name]) for name in ("GatherV2", "Gahter")] == [0, 2]
    shown = capsys.readouterr()
    assert shown.out.startswith("Gather()(params, indices, axis)\n") and "indices: an integer tensor" in shown.out
    assert "Did you mean" in shown.err


def test_the_list_has_a_line_for_each_operator(capsys):
    main(["ops"])
    assert ["Add", "x + y."] in [line.split(maxsplit=1) for line in capsys.readouterr().out.splitlines()]


def test_a_console_without_greek_gets_escapes_and_the_page_stays_utf8(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii"))
    assert main(["ops", "ACos"]) == 0 and rb"\u03c0" in sys.stdout.buffer.getvalue()
    assert main(["ops", "--markdown"]) == 0 and "π".encode() in sys.stdout.buffer.getvalue()


def test_a_reader_that_has_left_is_no_error(monkeypatch):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "w", encoding="utf-8") as pipe:
        monkeypatch.setattr(sys, "stdout", pipe)
        assert main(["ops"]) == 0
