import numpy as np
import pytest

import msops as ms
from msops import ops
from tests.helpers import assert_close, tensor, weight

LAYOUT = [(1,)], [ms.float32]


def empty_buffer():
    return [weight([[0], [0], [0]])], weight(0, "count", np.int32), weight(0, "head", np.int32)


def test_a_batch_wraps_round_and_earlier_reads_keep_their_values():
    data, count, head = empty_buffer()
    append, get = ops.BufferAppend(3, *LAYOUT), ops.BufferGetItem(3, *LAYOUT)
    append(data, [tensor([[1], [2]])], count, head)
    (first,) = get(data, count, head, 0)
    append(data, [tensor([[3], [4]])], count, head)
    assert_close(first, [1])
    assert [float(get(data, count, head, index)[0]) for index in (0, 1, -1)] == [2, 3, 4]


def test_only_what_was_appended_can_be_read():
    with pytest.raises(RuntimeError, match="holds 0"):
        ops.BufferGetItem(3, *LAYOUT)(*empty_buffer(), 0)
    with pytest.raises(RuntimeError, match="holds 0"):
        ops.BufferSample(3, 1, *LAYOUT)(*empty_buffer())


@pytest.mark.parametrize(
    ("exp", "error"),
    [([tensor([1], np.int32)], TypeError), ([tensor([1, 2])], ValueError), ([], ValueError), (tensor([1]), TypeError)],
)
def test_a_bad_experience_changes_nothing(exp, error):
    data, count, head = empty_buffer()
    with pytest.raises(error, match="exp"):
        ops.BufferAppend(3, *LAYOUT)(data, exp, count, head)
    assert int(count) == 0 and not data[0].asnumpy().any()
