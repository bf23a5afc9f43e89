"""Parameter names, which are checkpoint keys and decide weight decay, and the text of tensors."""

from collections import OrderedDict

import numpy as np
from common import parameter, plain_descent, tensor
from mindspore import Parameter, nn
from mindspore.train.serialization import load_checkpoint, load_param_into_net, save_checkpoint


class Block(nn.Cell):
    def __init__(self, auto_prefix=True):
        super().__init__(auto_prefix=auto_prefix)
        self.fc = nn.Dense(1, 1, has_bias=False, weight_init="zeros")
        self.scale = parameter([0], "given")


class Holder(nn.Cell):
    def __init__(self, auto_prefix=True, **children):
        super().__init__(auto_prefix=auto_prefix)
        for name, child in children.items():
            setattr(self, name, child)


def names(net):
    return [p.name for p in net.get_parameters()]


def load(net, keys, **options):
    """Offer the value 7 under each key. Returns the names of the parameters that took it."""
    offered = {key: parameter([[7]] if key.endswith("weight") else [7], key) for key in keys}
    load_param_into_net(net, offered, **options)
    return [p.name for p in net.get_parameters() if p.asnumpy().item() == 7]


def test_a_parameter_keeps_its_given_name_until_its_cell_is_nested_and_own_parameters_come_first():
    assert names(Block()) == ["given", "fc.weight"]
    assert names(Holder(a=Block())) == ["a.scale", "a.fc.weight"]


def test_auto_prefix_false_only_stops_a_cell_from_renaming_its_children():
    assert names(Block(auto_prefix=False)) == ["given", "weight"]
    assert names(Holder(auto_prefix=False, a=Block())) == ["given", "fc.weight"]
    assert names(Holder(a=Block(auto_prefix=False))) == ["a.scale", "a.fc.weight"]


def test_wrapping_a_network_renames_its_parameters_in_place_but_the_library_wrappers_do_not():
    net = Block()
    nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), plain_descent(net))
    assert names(net) == ["given", "fc.weight"]
    Holder(backbone=net)
    assert names(net) == ["backbone.scale", "backbone.fc.weight"]


def test_containers_name_children_by_position_or_key_and_plain_lists_hide_them():
    net = Holder(
        chain=nn.SequentialCell([nn.ReLU(), nn.Dense(1, 1, has_bias=False)]),
        keyed=nn.SequentialCell(OrderedDict(head=nn.Dense(1, 1, has_bias=False))),
        listed=nn.CellList([nn.Dense(1, 1, has_bias=False)]),
        plain=[nn.Dense(1, 1)],
    )
    assert names(net) == ["chain.1.weight", "keyed.head.weight", "listed.0.weight"]


def test_a_cell_appended_to_an_attached_cell_list_lacks_the_lists_prefix_until_nested_again():
    net = Holder(layers=nn.CellList())
    net.layers.append(nn.Dense(1, 1, has_bias=False))
    assert names(net) == ["0.weight"]
    assert names(Holder(body=net)) == ["body.layers.0.weight"]


def test_an_unnamed_parameter_takes_its_attribute_name():
    assert names(Holder(offset=Parameter(tensor([1])))) == ["offset"]


def test_a_shared_cell_is_listed_once_under_its_last_name():
    shared = nn.Dense(1, 1, has_bias=False)
    assert names(Holder(a=shared, b=shared)) == ["b.weight"]


def test_batch_norm_statistics_are_renamed_when_nested():
    assert names(nn.BatchNorm2d(1)) == ["mean", "variance", "gamma", "beta"]
    assert names(Holder(bn=nn.BatchNorm2d(1))) == ["bn.moving_mean", "bn.moving_variance", "bn.gamma", "bn.beta"]


def state_names(optimizer_class, *arguments):
    net = nn.Dense(1, 1, has_bias=False)
    return set(names(nn.TrainOneStepCell(net, optimizer_class(net.trainable_params(), *arguments))))


def test_momentum_and_adam_state_is_named_after_the_weight():
    assert state_names(nn.Momentum, 0.1, 0.9) >= {"weight", "learning_rate", "momentum", "moments.weight"}
    assert state_names(nn.Adam) >= {"beta1_power", "beta2_power", "moment1.weight", "moment2.weight"}


def test_checkpoint_keys_are_parameter_names_not_attribute_paths(tmp_path):
    path = str(tmp_path / "net.ckpt")
    save_checkpoint(Holder(auto_prefix=False, body=Block()), path)
    assert set(load_checkpoint(path)) == {"given", "fc.weight"}


def test_loading_returns_the_missing_names_and_ignores_extra_keys():
    offered = {"fc.weight": parameter([[7]], "fc.weight"), "extra": parameter([7], "extra")}
    assert load_param_into_net(Block(), offered) == ["given"]


def test_loading_strips_a_prefix_from_the_keys_but_not_from_the_network():
    assert load(Block(), ["net.given", "net.fc.weight"]) == ["given", "fc.weight"]
    assert load(Block(), ["weight"]) == []
    assert load(Block(), ["net.given", "net.fc.weight"], strict_load=True) == []


def test_str_and_format_of_a_tensor_are_those_of_its_array():
    for x in (tensor(0.1), tensor([1.5, 2]), tensor([[1, 2], [3, 4]], np.int32)):
        assert str(x) == f"{x}" == str(x.asnumpy())


def test_repr_of_a_tensor_shows_shape_type_and_value():
    assert repr(tensor(1.5)) == "Tensor(shape=[], dtype=Float32, value= 1.5)"
    assert repr(tensor([1.5, 2])) == "Tensor(shape=[2], dtype=Float32, value= [ 1.50000000e+00,  2.00000000e+00])"
