import numpy as np
import pytest

import msops as ms
from msops.core.tensor.half import HALF, SINGLE, converted, rounded_wide

EVERY_HALF = np.arange(1 << 16, dtype=np.uint16).view(HALF)


def test_every_float16_widens_as_in_numpy():
    assert converted(EVERY_HALF, SINGLE).tobytes() == EVERY_HALF.astype(SINGLE).tobytes()


@pytest.mark.parametrize("largest", [30000, 65000, np.inf])
def test_float32_rounds_as_in_numpy_at_and_beside_every_tie(largest):
    exact = np.sort(EVERY_HALF[abs(EVERY_HALF) <= largest]).astype(SINGLE)
    ties = exact[:-1] / 2 + exact[1:] / 2
    beside = [np.nextafter(ties, np.float32(direction)) for direction in (-np.inf, np.inf)]
    values = np.concatenate(
        [exact, ties, *beside, np.float32([1e-40, -1e-9, np.nan, 65519, 65520][: 2 if largest < np.inf else 5])]
    )
    with np.errstate(over="ignore"):
        assert converted(values, HALF).tobytes() == values.astype(HALF).tobytes()
        assert rounded_wide(values).tobytes() == values.astype(HALF).astype(SINGLE).tobytes()


def test_the_memory_order_is_kept():
    x = np.random.default_rng(0).standard_normal((8, 9, 10, 11), SINGLE).transpose(0, 3, 1, 2)
    assert converted(x, HALF).strides == x.astype(HALF).strides
    np.testing.assert_array_equal(converted(x[::-1, ::2], HALF), x[::-1, ::2].astype(HALF), strict=True)


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("as_on_arm", [False, True])
@pytest.mark.parametrize(
    ("dtype", "floats", "expected"),
    [
        (ms.uint8, [-1.5, -300, 300, np.inf], [255, 212, 44, 0]),
        (ms.uint32, [-1.5, 3e9], [2**32 - 1, 3 * 10**9]),
        (ms.uint64, [-1.5, 1.5 * 2**63], [2**64 - 1, 3 * 2**62]),
        (ms.int32, [-1.5, 3e9, np.inf, np.nan], [-1, *[-(2**31)] * 3]),
        (ms.int64, [3e9, np.inf], [3 * 10**9, -(2**63)]),
    ],
)
def test_floats_that_an_integer_cannot_hold_become_what_x86_makes(dtype, floats, expected, as_on_arm, monkeypatch):
    if as_on_arm:
        monkeypatch.setattr("msops.core.tensor.half._SATURATES", True)
    for x in np.float32(floats), np.float64(floats):
        for result in ms.Tensor(x).astype(dtype), ms.Tensor(x, dtype):
            assert result.asnumpy().tolist() == expected
