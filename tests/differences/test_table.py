"""What holds for every row."""

import importlib
import inspect
import re
from pathlib import Path

import pytest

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


@pytest.mark.parametrize(
    "name, inside, outside",
    [
        ("BATCH_VARIANCE_IS_UNBIASED", "1.10/GPU 1.10/Ascend", "1.10/CPU"),
        ("CONSTANT_FILLS_A_TENSOR", "1.5/CPU", "1.10/CPU"),
        ("CONSTANT_RATES_COUNT_NO_STEPS", "1.3/CPU", "1.10/CPU"),
        ("DEFAULT_INPUT_SETS_THE_WEIGHT", "0.7/CPU", "1.3/CPU 1.10/CPU"),
        ("DEPTHWISE_FILTERS_IN_ONE_ROW", "1.0/Ascend", "1.0/CPU 1.10/Ascend"),
        ("EMPTY_REGIONS_ARE_SKIPPED", "1.10/CPU", "1.10/Ascend"),
        ("FLOAT64_LITERALS", "1.3/CPU", "1.10/CPU"),
        ("GROUP_NORM_IS_UNBIASED", "0.7/CPU 1.0.0/CPU", "1.0.1/CPU"),
        ("INITIALIZERS_DRAW_FROM_NUMPY", "1.8/CPU", "1.9/CPU"),
        ("MAXIMUM_TIES_TO_SECOND", "1.3/CPU 1.10/GPU", "1.10/CPU"),
        ("NEGATIVE_GATHER_IS_ZERO", "1.10/GPU", "1.10/CPU"),
        ("PYNATIVE_BY_DEFAULT", "1.1/CPU 1.2/CPU", "1.3/CPU"),
        ("REPEATS_ARE_EPOCHS", "0.5/CPU", "0.7/CPU"),
        ("RESIZE_ROUNDS", "1.2/CPU", "1.10/CPU"),
        ("SUPPRESSION_IGNORES_SCORES", "1.10/Ascend", "1.10/CPU 1.10/GPU"),
        ("UNIQUE_SORTS", "1.10/GPU", "1.10/CPU"),
    ],
)
def test_a_row_holds_where_it_was_seen(name, inside, outside):
    """`sides` takes the range from the row itself. These targets come from real releases, or from their source."""
    targets = f"{inside} {outside}".split()
    assert [each for each in targets if differences.ALL[name].holds_for(*each.split("/"))] == inside.split()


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
