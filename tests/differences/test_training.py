import contextlib
import io
import re

import numpy as np

import msops as ms
from msops import dataset as ds
from msops import nn, ops
from msops.core.settings import context
from msops.core.settings import differences as rows
from msops.train import amp, second_order
from tests.differences.sides import sides
from tests.helpers import tensor, weight

CHIPS = ["GPU", "Ascend"]


@sides(rows.ADAM_LACKS_VHAT, then=False, otherwise=True)
def test_the_keys_of_adam():
    return "vhat.w" in nn.Adam([weight([1])]).parameters_dict()


def lamb_step(name="w", rate=1.0, **settings):
    """The move of a weight of 1 whose gradient is 3, in the first step."""
    w = weight([1], name)
    nn.Lamb([w], rate, 0.5, 0.5, **settings)((tensor([3]),))
    return 1 - w


@sides(rows.LAMB_TRUST_IS_EXACT, then=[1], otherwise=[(3 / 19) / (3 / 5)])
def test_the_trust_ratio():
    return lamb_step(eps=16.0)


@sides(rows.LAMB_COUNTS_AHEAD, then=[(6 + 4) ** 0.5 / (6**0.5 + 4)], otherwise=[13**0.5 / 7], on=["CPU", "GPU"])
def test_the_first_step_under_a_schedule():
    return lamb_step(rate=[1.0], eps=4.0)


@sides(rows.LAMB_TRUST_IGNORES_FILTER, then=[0.5], otherwise=[1], on=["CPU", "GPU"])
def test_the_trust_in_an_undecayed_weight():
    return lamb_step("beta", weight_decay=1.0)


@sides(rows.THOR_IS_ASCENDS, then=[[1]], otherwise=[[0]])
def test_the_second_moments_of_opposite_samples():
    layer = nn.Conv2dThor(1, 1, 1)
    layer(tensor([[[[1]]], [[[-1]]]]))
    return layer.matrix_a_cov


def dtype_in(layer, make_model):
    class Spy(layer):
        def construct(self, x):
            seen.append(x.dtype)
            return x

    seen = []
    net = nn.SequentialCell(nn.Dense(1, 1), Spy((1,) if layer is nn.LayerNorm else 1))
    make_model(net, nn.MSELoss(), nn.SGD(net.trainable_params())).predict(tensor([[1]]))
    return seen[0]


@sides(rows.O2_KEEPS_ONLY_BATCH_NORM, then=ms.float16, otherwise=ms.float32)
def test_layer_norm_at_level_2():
    return dtype_in(nn.LayerNorm, lambda *parts: ms.Model(*parts, amp_level="O2"))


@sides(rows.AUTO_LEVEL_KEEPS_BATCH_NORM, then=ms.float32, otherwise=ms.float16, on=["Ascend"])
def test_batch_norm_at_the_automatic_level():
    return dtype_in(nn.BatchNorm1d, lambda *parts: ms.Model(*parts, amp_level="auto"))


@sides(rows.AUTO_LEVEL_IS_O3, then=ms.float16, otherwise=ms.float32, on=CHIPS)
def test_the_automatic_level():
    return dtype_in(nn.BatchNorm1d, lambda *parts: ms.Model(*parts, amp_level="auto"))


@sides(rows.OVERFLOW_IS_A_FLAG, then=False, otherwise=True)
def test_an_overflow_that_reaches_no_input():
    status = amp.init_status()
    ops.exp(tensor([1000]))
    return bool(amp.all_finite([tensor([1])], status))


class Wasteful(nn.Cell):
    def construct(self, x):
        return x

    def bprop(self, x, out, dout):
        return (ops.minimum(ops.exp(dout * 1000), 1),)


@sides(rows.SCALED_STEPS_READ_GRADIENTS, then=False, otherwise=True)
def test_an_overflow_that_reaches_no_gradient():
    net = nn.SequentialCell(nn.Dense(1, 1), Wasteful())
    return bool(nn.TrainOneStepWithLossScaleCell(net, nn.SGD(net.trainable_params()), tensor(1))(tensor([[1]]))[1])


@sides(rows.REDUCER_AVERAGES, then=[2], otherwise=[8])
def test_the_default_of_the_reducer():
    return nn.DistributedGradReducer([weight([0])], degree=4)((tensor([8]),))[0]


def data(value=0.1):
    return ds.NumpySlicesDataset((np.full((4, 1, 1), value, np.float32), np.zeros((4, 1, 1), np.float32)))


def train(callback, value=0.1, **settings):
    net = nn.Dense(1, 1, weight_init="ones", has_bias=False)
    ms.Model(net, nn.L1Loss(), nn.SGD(net.trainable_params(), 0.0)).train(1, data(value), callback, **settings)


def steps_called(mode):
    context.set_context(mode=mode)
    steps = []
    note = ms.LambdaCallback(on_train_step_end=lambda run: steps.append(run.original_args().cur_step_num))
    train(note, dataset_sink_mode=True, sink_size=2)
    return steps


@sides(rows.CPU_CANNOT_SINK, then=[1, 2, 3, 4], otherwise=[2])
def test_sinking():
    return steps_called(ms.GRAPH_MODE)


@sides(rows.GPU_SINKS_SINGLE_STEPS, then=[1, 2], otherwise=[2], on=CHIPS)
def test_callbacks_in_sink_mode():
    return steps_called(ms.GRAPH_MODE)


@sides(rows.PYNATIVE_CANNOT_SINK, then=[1, 2, 3, 4], otherwise=[1, 2], on=CHIPS)
def test_sinking_in_pynative_mode():
    return steps_called(ms.PYNATIVE_MODE)


@sides(rows.THOR_SINKS_SINGLE_STEPS, then=[2] * 4, otherwise=[0], on=CHIPS)
def test_what_the_helper_of_thor_yields():
    return [len(row) for row in second_order.DatasetHelper(data())]


def printed(callback, **settings):
    with contextlib.redirect_stdout(io.StringIO()) as text:
        train(callback, dataset_sink_mode=False, **settings)
    return re.sub(r"\d+\.\d{3}\b", "T", text.getvalue())


@sides(rows.LOSS_MONITOR_SUMS_UP, then=("epoch: 1 step 4", True), otherwise=("epoch: 1 step: 4", False))
def test_the_lines_of_the_loss_monitor():
    text = printed(ms.LossMonitor(4))
    return text.partition(",")[0], "avg loss" in text


@sides(rows.LOSS_MONITOR_IS_LENIENT, then="0.1", otherwise="0.10000000149011612")
def test_the_digits_of_a_loss():
    return re.search(r"loss is (\S+)", printed(ms.LossMonitor(4)))[1]


@sides(rows.TIMES_LACK_UNITS, then="T", otherwise="T ms")
def test_the_unit_of_time():
    return printed(ms.TimeMonitor(4)).strip().rpartition(": ")[2]


@sides(rows.TIMES_LACK_MODE, then="epoch time", otherwise="train epoch time")
def test_the_title_of_a_time():
    return printed(ms.TimeMonitor(4)).partition(":")[0].lower()
