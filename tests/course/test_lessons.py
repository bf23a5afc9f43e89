"""The lessons run, and their checks accept our solutions and nothing less."""

import ast
import json
import linecache
import runpy
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import Phase, settings

from msops.cli import main
from msops.course import curves, grids, workbook
from tests.course.mistakes import MISTAKES

COURSE = Path(__file__).parents[2] / "docs/tutorial"
LESSONS = {int(path.stem.partition("_")[0].removeprefix("lesson")): path for path in COURSE.glob("lesson*.py")}
# Something that each lesson's prose relies on.
PRINTED = {
    1: "BiasAdd of [(2, 4), (4,)] gave (2, 4)",
    2: (COURSE.parents[1] / "msops/core/tape/__init__.py").read_text(encoding="utf-8"),
    3: "but differences give",
    4: "it agrees with Conv2D: True",
    5: "the hook sees [0.5 6. ]",
    6: "forward passes, PyNative: 2\nforward passes, graph: 1",
    7: "def fitted(",
    8: "inner.weight (4, 4)\ninner.bias (4,)\nhead.weight",
    9: "[nan nan]\nin_one_step has the gradient [-1.  1.]",
    10: "'Momentum': ",
    11: "[0.6] [0.8]",
    12: "1 + 0.0001 = 1.0\n",
    13: "it stops at 0.113, and the variance is 0.113",
    14: "your framework trains here",
}


def definitions(path):
    text = path.read_text("utf-8")
    lines = text.splitlines(keepends=True)
    found = [node for node in ast.parse(text).body if isinstance(node, (ast.FunctionDef, ast.ClassDef))]
    return {node.name: "".join(lines[node.lineno - 1 : node.end_lineno]) for node in found}


SOLUTIONS = definitions(COURSE / "solutions.py")
STUBS = {
    number: {name: text for name, text in definitions(path).items() if '"""Exercise' in text}
    for number, path in LESSONS.items()
}


@pytest.fixture(scope="module")
def checks():
    """Without shrinking, which takes long and changes no verdict."""
    profile = settings.get_current_profile_name()
    settings.register_profile("unshrunk", settings.default, phases=[Phase.explicit, Phase.generate])
    settings.load_profile("unshrunk")
    try:
        found = workbook.checks(COURSE)
    finally:
        settings.load_profile(profile)
    return {n: [test for name, test in found.items() if name.startswith(f"test_{LESSONS[n].stem}")] for n in LESSONS}


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("solved")
    for number, path in LESSONS.items():
        text = path.read_text("utf-8")
        for name, stub in STUBS[number].items():
            text = text.replace(stub, SOLUTIONS[name])
        (folder / path.name).write_text(text, "utf-8")
    return folder


def is_rejected(lesson, checks, name, answer):
    """Whether a check fails, with this answer in the solved lesson."""
    right, file = vars(lesson)[name], f"<answer {hash(answer)}>"
    linecache.cache[file] = len(answer), None, answer.splitlines(keepends=True), file  # graph mode reads it
    exec(compile(answer, file, "exec"), vars(lesson))
    try:
        for check in sorted(checks, key=lambda check: name.lower() not in check.__name__):
            check(lesson)
    except (AssertionError, NotImplementedError):
        return True
    finally:
        vars(lesson)[name] = right
    return False


def test_each_exercise_has_a_solution_and_several_mistakes():
    assert {name for stubs in STUBS.values() for name in stubs} == SOLUTIONS.keys() == MISTAKES.keys()
    assert all(len(mistakes) >= 3 for mistakes in MISTAKES.values())
    assert all(right in SOLUTIONS[name] for name, mistakes in MISTAKES.items() for right, _ in mistakes)


@pytest.mark.parametrize("number", sorted(LESSONS))
def test_an_unsolved_lesson_runs_and_draws(number, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(LESSONS[number]))
    assert PRINTED[number] in capsys.readouterr().out
    assert len(ElementTree.parse(f"pictures/lesson{number}.svg").getroot()) > 5


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # the wrong answers overflow
@pytest.mark.parametrize("number", sorted(LESSONS))
def test_the_checks_accept_our_solutions_and_reject_mistakes(number, solved, checks):
    lesson = workbook.load(solved, number)
    for check in checks[number]:
        check(lesson)
    for name, stub in STUBS[number].items():
        for answer in stub, *(SOLUTIONS[name].replace(*mistake) for mistake in MISTAKES[name]):
            assert is_rejected(lesson, checks[number], name, answer), answer


def test_the_command_copies_the_course_and_keeps_answers(tmp_path, capsys):
    assert main(["course", str(tmp_path)]) == 0
    assert {"README.md", "conftest.py", LESSONS[14].name} < {path.name for path in tmp_path.iterdir()}
    assert not (tmp_path / "solutions.py").exists()
    (tmp_path / LESSONS[1].name).write_text("mine")
    assert main(["course", str(tmp_path), "--notebooks", "--solutions"]) == 0
    assert "Wrote 1 files, and kept 19" in capsys.readouterr().out
    assert (tmp_path / LESSONS[1].name).read_text() == "mine"
    assert main(["course", str(tmp_path / "README.md")]) == 2


def test_a_notebook_has_the_scripts_code_and_builds_on_earlier_notebooks(tmp_path, monkeypatch, capsys):
    def code(path):
        cells = json.loads(path.read_text("utf-8"))["cells"]
        return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]

    main(["course", str(tmp_path), "--notebooks"])
    for path in LESSONS.values():
        statements = [node for cell in code(tmp_path / f"{path.stem}.ipynb")[:-1] for node in ast.parse(cell).body]
        assert list(map(ast.dump, statements)) == list(map(ast.dump, ast.parse(path.read_text("utf-8")).body[1:]))

    engine = tmp_path / f"{LESSONS[7].stem}.ipynb"
    notebook = json.loads(engine.read_text("utf-8"))
    answers = ["%time 1\n", SOLUTIONS["unbroadcast"], SOLUTIONS["gradients"]]
    notebook["cells"].append({"cell_type": "code", "source": answers})
    engine.write_text(json.dumps(notebook))
    monkeypatch.chdir(tmp_path)
    *cells, checking = code(tmp_path / f"{LESSONS[8].stem}.ipynb")
    exec("\n".join([*cells, SOLUTIONS["tanh"], SOLUTIONS["parameters"].replace("+=", "="), checking]), {})
    printed = capsys.readouterr().out
    assert "tanh: passed" in printed and "`matmul` is not" in printed and "`Dense` is not written yet" in printed
    assert "parameters: FAILED\nyou found 1 of 3 parameters" in printed


def test_a_lesson_in_two_forms_is_ambiguous(tmp_path):
    for name in "lesson7_a.py", "lesson7_a.ipynb":
        (tmp_path / name).touch()
    with pytest.raises(FileNotFoundError, match="lesson7_a.py and lesson7_a.ipynb"):
        workbook.load(tmp_path, 7)


def test_labels_stay_text():
    for picture in grids("<b>", {"<b>": [1]}), curves("<b>", "<b>", [1], {"<b>": [float("nan")]}):
        assert list(ElementTree.fromstring(picture.source).itertext()).count("<b>") >= 2
