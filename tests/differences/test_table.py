"""What holds for every row."""

import importlib
import inspect
import re
from pathlib import Path

from msops.compat.facade import Facade, from_sources
from msops.compat.paths import SOURCES
from msops.core.namespaces import ABSENT
from msops.core.settings import differences
from tests.differences.sides import PROBED

MARK = re.compile(r"(?P<name>\.?\w+(\.\w+)*)(!|\(float\)|\((?P<keyword>\w+)=\))?")


def test_each_row_has_a_test_of_both_sides():
    for file in Path(__file__).parent.glob("test_*.py"):
        importlib.import_module(f"{__package__}.{file.stem}")
    assert [name for name, row in differences.ALL.items() if row not in PROBED] == []


def test_no_row_hides_another_of_its_name():
    source = "".join(file.read_text("utf-8") for file in Path(differences.__file__).parent.glob("*.py"))
    assert sorted(re.findall(r"(\w+) = Difference\(", source)) == sorted(differences.ALL)


def meanings(name):
    """Whatever legacy MindSpore calls so."""
    if f"mindspore.{name}" in SOURCES:
        yield Facade(f"mindspore.{name}")
    yield from (value for path in SOURCES if (value := from_sources(path, name)) is not ABSENT)


def takes(value, keyword):
    parameters = inspect.signature(value).parameters
    return keyword in parameters or any(each.kind is each.VAR_KEYWORD for each in parameters.values())


def is_true(trigger):
    mark = MARK.fullmatch(trigger)
    if not mark or trigger.startswith("."):  # a method, whose owner the survey does not know
        return bool(mark)
    return any(not mark["keyword"] or takes(value, mark["keyword"]) for value in meanings(mark["name"]))


def test_triggers_are_legacy_names():
    assert not is_true("plus")
    faults = {name: [each for each in row.names if not is_true(each)] for name, row in differences.ALL.items()}
    assert {name: found for name, found in faults.items() if found or not differences.ALL[name].names} == {}
