import runpy
from pathlib import Path

import pytest

COURSE = Path(__file__).parents[1] / "docs/tutorial"
# Something that each lesson's prose relies on.
PRINTED = {
    "lesson1_tensors": "BiasAdd of [(2, 4), (4,)] gave (2, 4)",
    "lesson2_tape": (COURSE.parents[1] / "msops/core/tape/__init__.py").read_text(encoding="utf-8"),
    "lesson3_operator": "but differences give",
    "lesson4_convolution": "it agrees with Conv2D: True",
    "lesson5_second_order": "the hook sees [0.5 6. ]",
    "lesson6_graph_mode": "forward passes, PyNative: 2\nforward passes, graph: 1",
}


@pytest.mark.parametrize("name", sorted(path.stem for path in COURSE.glob("lesson*.py")))
def test_a_lesson_runs_and_its_check_passes_only_once_it_is_solved(name, capsys):
    lesson = runpy.run_path(str(COURSE / f"{name}.py"))
    assert PRINTED[name] in capsys.readouterr().out
    check = runpy.run_path(str(COURSE / "test_exercises.py"))[f"test_{name}"]
    with pytest.raises((NotImplementedError, AssertionError)):
        check(lesson)
    check(runpy.run_path(str(COURSE / "solutions.py")))
