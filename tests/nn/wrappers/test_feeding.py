import pytest

import msops as ms
from msops import nn
from msops.ops.primitives.control.queues import Queue
from tests.helpers import assert_close, tensor


def counting(loop_size=1):
    return Queue(((tensor([n]),) for n in range(1, 10)), loop_size)


def test_each_call_takes_the_next_row():
    queue = counting()
    take = nn.GetNextSingleOp([ms.float32], [(1,)], queue.queue_name)
    assert [float(take()[0]) for _ in range(2)] == [1, 2]


@pytest.mark.parametrize(("mode", "last_row"), [(ms.GRAPH_MODE, 3), (ms.PYNATIVE_MODE, 1)])
def test_only_a_graph_loops_over_the_queue(mode, last_row):
    ms.set_context(mode=mode)
    queue = counting(loop_size=3)
    assert_close(nn.DataWrapper(nn.ReLU(), [ms.float32], [(1,)], queue.queue_name)(), [last_row])
