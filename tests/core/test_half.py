import numpy as np
import pytest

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
