import copy

import numpy as np
import pytest

import msops as ms
from msops import nn, ops
from msops.core.tensor.dynamic import mutable
from tests.helpers import tensor


def test_a_tensor_with_an_unknown_side_has_a_layout_and_no_values():
    x = copy.deepcopy(ms.Tensor(shape=[None, 3], dtype=ms.int32))
    assert (x.shape, x.ndim, x.dtype, isinstance(x, ms.Tensor)) == ((-1, 3), 2, ms.int32, True)
    with pytest.raises(AttributeError, match="has no values"):
        x.asnumpy()
    with pytest.raises(ValueError, match="needs a 'dtype'"):
        ms.Tensor(shape=[None])


def test_a_graph_takes_only_the_declared_inputs():
    ms.set_context(mode=ms.GRAPH_MODE)
    net = nn.ReLU()
    net.set_inputs(ms.Tensor(shape=[None, 2], dtype=ms.float32))
    assert net.get_inputs()[0].shape == (-1, 2)
    assert [net(tensor(np.ones((rows, 2)))).shape for rows in (1, 4)] == [(1, 2), (4, 2)]
    for other in tensor([[1, 2, 3]]), tensor([1, 2]), tensor([[1, 2]], np.float16):
        with pytest.raises(ValueError, match="declared input 0"):
            net(other)


def test_a_mutable_container_gets_gradients():
    ms.set_context(mode=ms.GRAPH_MODE)
    gradients = ops.GradOperation(get_all=True)(lambda a, pair: a * pair[0] * pair[1])
    pair = tensor(2), tensor(3)
    assert len(gradients(tensor(5), pair)) == 1
    assert [float(x) for x in gradients(tensor(5), mutable(pair))[1]] == [15, 10]
    by_name = ops.GradOperation()(lambda given: given["a"] * given["b"])(mutable(dict(zip("ab", pair))))
    assert [float(x) for x in by_name] == [3, 2]
    with pytest.raises(TypeError, match="takes tensors"):
        mutable((1, 2))
