import pytest

from msops.compat.out_of_scope import why_lacking


@pytest.mark.parametrize(
    ("name", "field"),
    [
        ("ops.operations.BondForceWithAtomEnergy", "molecular dynamics"),
        ("ops.PQC", "quantum circuits"),
        ("context.set_fl_context", "federated learning"),
        ("ops.operations.UpdateCache", "the parameter server"),
        ("ops.functional.shard", "model parallelism"),
    ],
)
def test_a_name_that_is_left_out_says_what_it_served(name, field):
    assert field in why_lacking(f"mindspore.{name}")


def test_a_misspelling_is_not_taken_for_one():
    assert why_lacking("mindspore.ops.Angel") is None
