import pytest

import msops as ms
from msops.compat import parallel
from msops.compat.checkparam import Rel, Validator, check_input_data, twice
from msops.core.tensor.dtype import TensorType

FLOATS = TensorType(ms.float32)


@pytest.mark.parametrize(
    "check, arguments, outcome",
    [
        ("check_positive_int", (3, "n"), 3),
        ("check_positive_int", (0, "n"), ValueError),
        ("check_positive_int", (True, "n"), TypeError),
        ("check_is_float", (float("nan"), "n"), ValueError),
        ("check_float_range", (0.5, 0, 1, Rel.INC_NEITHER, "n", "Op"), 0.5),
        ("check_float_range", (1.0, 0, 1, Rel.INC_LEFT, "n"), ValueError),
        ("check_number_range", ("n", 1, 0, 1, Rel.INC_BOTH, "Op"), 1),
        ("check_integer", ("n", 1, 1, Rel.GT, "Op"), ValueError),
        ("check_value_type", ("n", 1.0, [int, float], "Op"), 1.0),
        ("check_value_type", ("n", True, int), TypeError),
        ("check_string", ("n", "c", ["a", "b"], "Op"), ValueError),
        ("check_string", ("a", ["a", "b"], "n"), "a"),
        ("check_type_name", ("n", FLOATS, [ms.float32], "Op"), ms.float32),
        ("check_subclass", ("n", ms.int32, ms.float_, "Op"), TypeError),
        ("check_tensor_dtype_valid", ("n", ms.float32, [ms.float32], "Op"), TypeError),
        ("check_scalar_or_tensor_types_same", ({"m": FLOATS, "n": ms.float32}, [ms.float32], "Op"), TypeError),
        ("check_scalar_or_tensor_types_same", ({"m": FLOATS, "n": ms.float32}, [ms.float32], "Op", True), None),
        ("check", ("n", 2, "limit", 1, Rel.LE), ValueError),
    ],
)
def test_validator_in_old_and_new_orders(check, arguments, outcome):
    if isinstance(outcome, type):
        with pytest.raises(outcome, match="'n' must be"):
            getattr(Validator, check)(*arguments)
    else:
        assert getattr(Validator, check)(*arguments) == outcome


def test_small_helpers():
    assert (twice(3), twice((1, 2))) == ((3, 3), (1, 2))
    with pytest.raises(ValueError, match="got 1"):
        check_input_data([ms.Tensor(1), {"a": 1}], data_class=ms.Tensor)


def test_private_parallel_helpers_read_the_context():
    ms.set_auto_parallel_context(parallel_mode="data_parallel", device_num=4, mirror_mean=True)
    parallel.auto_parallel_context().set_all_reduce_fusion_split_indices([3], "group")
    assert (parallel._get_device_num(), parallel._get_gradients_mean()) == (4, True)
    assert ms.get_auto_parallel_context("all_reduce_fusion_config") == [3]
    assert parallel._to_full_tensor(ms.Tensor([1]), 3, 1)[0].asnumpy().tolist() == [0, 1, 0]
