from msops import int32
from msops.ops.primitives.control.steering import pending_summaries

from . import judge, witness

witness("AllReduce", "AllGather", "ReduceScatter", "Broadcast", "AlltoAll")(lambda x, **_: x)  # in a group of one
witness("HostAllGather", "HostReduceScatter", "AllSwap")(lambda x, *_, **__: x)
witness("NeighborExchange")(lambda xs, **_: xs)
witness("Load", "SameTypeShape", "CheckBprop")(lambda x, y: x)
witness("ControlDepend")(lambda *_: True)
witness("Print")(lambda *_: None)
witness("GetNext")(lambda **_: ([3, 4],))  # the row in the queue of its sample
witness("Assert")(lambda *_: [1])
witness("IsSubClass")(lambda dtype, kind: dtype is int32)
witness("IsInstance")(lambda value, kind: type(value) is int)
witness("Merge")(lambda branches: (branches[-1], [len(branches) - 1]))


@judge("GeSwitch")
def switch(result, data, predicate):
    assert result[not predicate] is None and (result[predicate] == data).all()


@judge("Partial")
def partial(result, function, first):
    assert result(5) == function(first, 5)


@judge("ScalarSummary", "ImageSummary", "TensorSummary", "HistogramSummary")
def summary(result, tag, value):
    (_, noted_tag), noted = pending_summaries.popitem()
    pending_summaries.clear()
    assert noted_tag == tag
    assert (noted.asnumpy() == value).all()


witness("VirtualDataset")(lambda *inputs: inputs)
