import pytest

from msops import nn, ops
from tests.helpers import assert_close, tensor


def test_advice_is_noted():
    net = nn.SequentialCell(nn.Dense(2, 2), nn.SequentialCell(nn.ReLU()))
    assert net.set_comm_fusion(3).set_auto_parallel() is net
    assert [weight.comm_fusion for weight in net.infer_param_pipeline_stage()] == [3, 3]
    net.update_cell_prefix()
    assert net[1][0].param_prefix == "1.0"
    net[0].bias.layerwise_parallel = True
    assert list(net.parameters_broadcast_dict()) == ["0.weight"]


def test_recompute_is_asked_for_once():
    net = nn.ReLU()
    net.recompute()
    assert net.get_scope() == "recompute_"
    with pytest.raises(RuntimeError, match="already"):
        net.recompute()


def test_advice_to_a_primitive_leaves_its_result():
    add = ops.Add()
    add.set_const_prim(False)
    add.set_const_input_indexes([1])
    add.set_instance_name("total")
    assert add.instance_name == "total"
    assert_close(add(tensor([1]), tensor([2])), [3])


def test_run_construct_skips_the_hooks():
    net = nn.ReLU()
    net.register_forward_hook(lambda *_: pytest.fail("the hook ran"))
    assert_close(net.run_construct((tensor([-1, 2]),), {}), [0, 2])
