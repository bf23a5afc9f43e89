"""Primitives and transforms answer `isinstance` and assignments as MindSpore's did."""

import copy

from msops import ops
from msops.dataset import vision
from msops.dataset.transforms.base import TensorOperation
from tests.helpers import tensor


def test_a_class_is_no_kind_of_the_sibling_whose_code_it_borrows():
    assert not isinstance(ops.MatMul(), ops.BatchMatMul)
    assert not isinstance(vision.RandomCrop(2), vision.Pad)
    assert isinstance(ops.MatMul(), ops.Primitive)
    assert isinstance(vision.RandomCrop(2), TensorOperation)


def test_a_users_subclass_is_a_kind_of_what_it_names():
    class Mine(vision.RandomCrop):
        pass

    class Ours(Mine):
        pass

    assert [isinstance(Ours(2), kind) for kind in (Mine, vision.RandomCrop, vision.Pad)] == [True, True, False]


def test_only_add_prim_attr_reaches_a_kernel_and_its_gradient():
    concat, x = ops.Concat(0), tensor([[1, 2]])
    concat.axis = 1
    assert (concat.axis, concat.attrs["axis"]) == (1, 0)
    assert concat((x, x)).shape == copy.deepcopy(concat)((x, x)).shape == (2, 2)
    assert ops.grad(lambda x: concat((x, 2 * x))[1])(x).asnumpy().tolist() == [[2, 2]]
    assert concat.add_prim_attr("axis", 1)((x, x)).shape == (1, 4)
