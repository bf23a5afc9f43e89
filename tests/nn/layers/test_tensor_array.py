import pytest

import msops as ms
from msops import nn
from tests.helpers import assert_close, tensor


def test_a_skipped_place_is_zero():
    array = nn.TensorArray(ms.float32, (2,))
    array.write(1, tensor([1, 2]))
    assert_close(array.stack(), [[0, 0], [1, 2]])
    assert_close(array.read(1), [1, 2])
    assert array.size() == 2
    array.clear()
    assert array.stack().shape == (0, 2)


def test_a_fixed_size_is_filled_up_and_never_passed():
    array = nn.TensorArray(ms.float32, (), dynamic_size=False, size=2)
    array.write(0, tensor(5))
    assert_close(array.stack(), [5, 0])
    with pytest.raises(RuntimeError, match="no place 2"):
        array.write(2, tensor(1))
    with pytest.raises(RuntimeError, match="none at 1"):
        array.read(1)


def test_a_python_number_takes_the_dtype_of_the_array():
    array = nn.TensorArray(ms.int32, ())
    for place, number in enumerate([9, -2]):
        array.write(place, number)
    assert_close(array.stack(), [9, -2], "int32")
