import pytest

from msops import nn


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
