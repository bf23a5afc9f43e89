"""What scripts do to a network that is already built. `tests/conformance/shapes` holds each class to 1.10.0."""

import copy
import pickle

import numpy as np
import pytest

import msops as ms
from msops import nn
from msops.core.settings import target
from msops.train.amp import auto_mixed_precision
from tests.helpers import tensor


def times(factor):
    return nn.Dense(1, 1, weight_init=tensor([[factor]]))


def test_a_sequence_runs_its_cell_list_and_no_other_child():
    net = nn.SequentialCell([times(2), times(3)])
    net.extra = times(5)
    net.insert_child_to_cell("0", times(7))
    net.cell_list.append(times(11))
    assert net(tensor([[1]])).asnumpy().item() == 2 * 3 * 11
    assert len(net) == 3


@pytest.mark.parametrize(
    ("edit", "product"),
    [
        (lambda net: net.append(times(5)), 30),
        (lambda net: net.__setitem__(0, times(5)), 15),
        (lambda net: net.__delitem__(0), 3),
        (lambda net: net.cell_list.__setitem__(1, times(7)), 14),
        (lambda net: (net.insert_child_to_cell("0", times(7)), setattr(net, "cell_list", [*net.cells()])), 21),
    ],
)
def test_editing_an_item_changes_what_runs(edit, product):
    net = nn.SequentialCell([times(2), times(3)])
    edit(net)
    assert net(tensor([[1]])).asnumpy().item() == product


def test_a_child_exchanged_in_cells_is_the_one_that_runs_in_a_copy_too():
    net = nn.DenseBnAct(1, 1, weight_init="ones")
    twins = copy.deepcopy(net), pickle.loads(pickle.dumps(net))
    for factor, each in enumerate([net, *twins], 2):
        each._cells["dense"] = times(factor)
    assert [each(tensor([[1]])).asnumpy().item() for each in (net, *twins)] == [2, 3, 4]


def test_mixed_precision_reaches_the_steps_of_a_sequence():
    net = nn.SequentialCell([nn.BatchNorm1d(1)])
    auto_mixed_precision(net, "O2")
    assert net(tensor([[1]])).dtype == ms.float16


LAYOUTS = [("1.10", "CPU"), ("1.5", "GPU"), ("1.5", "Ascend"), ("0.7", "CPU")]


def encoder(release, device):
    target.choose_release(release)
    ms.set_context(device_target=device)
    net = nn.Cell()
    net.lstm, net.head = nn.LSTM(1, 1), nn.Dense(1, 1)
    return net


@pytest.mark.parametrize("saved", LAYOUTS)
@pytest.mark.parametrize("loading", LAYOUTS)
def test_an_lstm_is_loaded_or_refused(saved, loading):
    weights = {f"net.{name}": weight for name, weight in encoder(*saved).parameters_dict().items()}
    net = encoder(*loading)
    if saved == loading:
        assert ms.load_param_into_net(net, weights) == []
        np.testing.assert_array_equal(next(net.get_parameters()).asnumpy(), next(iter(weights.values())).asnumpy())
    else:
        with pytest.raises(RuntimeError, match=f"checkpoint has {next(iter(weights))}; try --release"):
            ms.load_param_into_net(net, weights)


def test_a_checkpoint_without_the_lstm_still_loads_the_rest():
    net = encoder("1.10", "CPU")
    assert len(ms.load_param_into_net(net, nn.Dense(1, 1).parameters_dict() | net.head.parameters_dict())) == 4
