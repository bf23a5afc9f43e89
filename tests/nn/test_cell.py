import copy
from collections import OrderedDict

import numpy as np
import pytest

import msops as ms
from msops import ParameterTuple, nn, ops
from msops.core.settings import target
from tests.helpers import assert_close, tensor, weight


class Holder(nn.Cell):
    def __init__(self, auto_prefix=True, **attributes):
        super().__init__(auto_prefix)
        for name, value in attributes.items():
            setattr(self, name, value)


class Scale(nn.Cell):
    def __init__(self, value=2.0):
        super().__init__()
        self.w, self.offset = weight([value], "given"), tensor([0])

    def construct(self, x):
        return x * self.w + self.offset


def names(net):
    return [parameter.name for parameter in net.get_parameters()]


def test_attaching_a_cell_renames_its_parameters():
    assert names(Scale()) == ["given"]
    assert names(Holder(a=Holder(b=Scale()), unnamed=ms.Parameter(1.0))) == ["unnamed", "a.b.w"]
    assert names(Holder(auto_prefix=False, a=Scale())) == ["given"]
    assert names(Holder(hidden=[Scale()])) == []


def test_containers_keep_names_in_step_with_positions():
    net = Holder(layers=nn.CellList([Scale(1), Scale(2)]), chain=nn.SequentialCell(OrderedDict(head=Scale())))
    net.layers.insert(0, Scale(3))
    del net.layers[1]
    net.chain.append(Scale())
    assert names(net) == ["layers.0.w", "layers.1.w", "chain.head.w", "chain.1.w"]
    assert [float(cell.w) for cell in net.layers] == [3, 2]
    assert_close(net.chain[:](tensor([1])), [4])


def test_early_containers_did_not_number_their_children():
    target.choose_release("1.1")
    assert names(nn.SequentialCell([Scale()])) == ["given"]
    assert names(Holder(a=nn.SequentialCell([Scale()]))) == ["a.0.w"]


def test_forgetting_the_base_constructor_is_explained():
    class Hasty(nn.Cell):
        def __init__(self):
            self.plain = 1
            self.layer = nn.ReLU()

    with pytest.raises(AttributeError, match=r"super\(\).__init__\(\)"):
        Hasty()


def test_a_deep_copy_has_weights_of_its_own():
    net = Scale()
    twin = copy.deepcopy(net)
    twin.trainable_params()[0].set_data(tensor([5]))
    assert (float(net(tensor([1]))), float(twin(tensor([1])))) == (2, 5)


def test_to_float_casts_on_use_and_keeps_float32_weights_and_gradients(both_modes):
    net = Scale(1.0004).to_float(ms.float16)
    assert_close(net(tensor([1])), [1], np.float16, rtol=0)
    assert_close(net.w, [1.0004])
    assert_close(ops.GradOperation(get_by_list=True)(net, [net.w])(tensor([3]))[0], [3])


def test_a_float16_graph_casts_a_weight_that_it_only_returns():
    class Plain(Scale):
        def construct(self):
            return self.w

    assert_close(Plain().to_float(ms.float16)(), [2], np.float16)


def test_a_childs_later_precision_wins():
    net = nn.SequentialCell(Scale(), Scale()).to_float(ms.float16)
    net[1].to_float(ms.float32)
    assert net(tensor([1])).dtype is ms.float32


class WrongRule(Scale):
    def bprop(self, x, out, dout):
        return (ops.Concat()((dout, out)),)


def test_bprop_replaces_the_gradient_and_gives_weights_none(both_modes):
    net = WrongRule()
    assert_close(ops.GradOperation()(net)(tensor([3])), [1, 6])
    with pytest.raises(RuntimeError, match="no gradient to its cell's parameters"):
        ops.GradOperation(get_by_list=True)(net, [net.w])(tensor([3]))
    ms.set_context(check_bprop=True)
    with pytest.raises(ValueError, match=r"WrongRule.bprop gave Float32\[2\]"):
        ops.GradOperation()(net)(tensor([3]))


def test_hooks_see_and_replace_values_and_gradients(pynative):
    net, seen = Scale(), []
    handle = net.register_forward_pre_hook(lambda _, inputs: inputs[0] + 1)
    net.register_forward_hook(lambda _, inputs, output: output + inputs[0])
    assert_close(net(tensor([1])), [6])
    handle.remove()
    net.register_backward_hook(lambda _, arriving, leaving: seen.extend(arriving + leaving) or leaving[0] * 10)
    assert_close(ops.GradOperation()(net)(tensor([1])), [21])
    assert [float(gradient) for gradient in seen] == [1, 2]


def test_repr_is_that_of_1_10():
    text = (
        "Dense<\n  input_channels=2, output_channels=3, has_bias=True, activation=ReLU<>\n  (activation): ReLU<>\n  >"
    )
    assert repr(nn.Dense(2, 3, activation="relu")) == text


def test_a_new_parameter_tuple_replaces_its_namesakes():
    cell, new = nn.Cell(), weight([2])
    cell.weights = ParameterTuple([weight([1])])
    cell.weights = ParameterTuple([new])
    assert [id(parameter) for parameter in cell.get_parameters()] == [id(new)]


def test_the_phase_starts_as_train_and_is_not_passed_down():
    net = Holder(child=nn.ReLU())
    assert (net._phase, net.training) == ("train", False)
    net.set_train(False)
    assert (net.phase, net._phase, net.child.phase) == ("predict", "predict", "train")


def test_compiling_refuses_two_parameters_of_one_name():
    with pytest.raises(ValueError, match="second to be named 'w'"):
        Holder(first=weight([1]), second=weight([2])).compile()


def test_a_layer_has_the_operators_that_models_shard():
    embedding, dropout = nn.Embedding(3, 2), nn.Dropout()
    assert embedding.expand.shard(((1, 1),)) is embedding.expand is not nn.Embedding(3, 2).expand
    assert isinstance(dropout.dropout_do_mask, ops.DropoutDoMask)
