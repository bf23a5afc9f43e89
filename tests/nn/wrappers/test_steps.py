import numpy as np
import pytest

from msops import RowTensor, nn, ops
from msops.core.settings import context
from msops.core.state import state
from tests.helpers import assert_close, tensor, weight

pytestmark = pytest.mark.usefixtures("both_modes")


class Scale(nn.Cell):
    def __init__(self):
        super().__init__()
        self.w = weight([2])

    def construct(self, x):
        return (self.w * x).sum()


def test_wrappers_give_losses_and_gradients():
    net, x, label = Scale(), tensor([1, 2]), tensor(5)
    assert [float(part) for part in nn.WithEvalCell(net, nn.MSELoss(), True)(x, label)] == [1, 6, 5]
    assert_close(nn.WithGradCell(net, nn.MSELoss(), tensor(10))(x, label)[0], [60])
    value, (of_inputs, of_weights) = nn.ForwardValueAndGrad(net, (net.w,), True, True, True)(x, tensor(10))
    assert_close(value, 6)
    assert_close(of_inputs[0], [20, 20])
    assert_close(of_weights[0], [30])
    nn.ParameterUpdate(net.w)(tensor([7]))
    assert_close(net.w, [7])


@pytest.mark.parametrize("wrapper", [nn.PipelineCell, nn.MicroBatchInterleaved])
def test_micro_batches_add_up(wrapper):
    net = Scale()
    step = nn.TrainOneStepCell(wrapper(net, 2), nn.SGD([net.w], 0.1))
    assert_close(step(tensor([1, 2, 3, 4])), 20)
    assert_close(net.w, [1])
    with pytest.raises(ValueError, match="2 equal parts"):
        step(tensor([1, 2, 3]))


def test_data_parallel_steps_average_over_the_devices():
    context.set_auto_parallel_context(parallel_mode="data_parallel", gradients_mean=True, device_num=4)
    net = Scale()
    step = nn.TrainOneStepCell(net, nn.SGD([net.w], 1.0))
    step(tensor([2]))
    assert_close(net.w, [1.5])
    (rows,) = step.grad_reducer((RowTensor(tensor([0], np.int32), tensor([8]), (1,)),))
    assert_close(rows.values, [2])


@pytest.mark.parametrize("device", ["Ascend", "GPU", "CPU"])
def test_an_overflow_skips_the_step_and_shrinks_the_scale(device):
    context.set_context(device_target=device)
    net = Scale().to_float(ops.dtype(tensor(0, np.float16)))
    step = nn.TrainOneStepWithLossScaleCell(net, nn.SGD([net.w], 0.125), nn.DynamicLossScaleUpdateCell(2**16, 2, 2))
    history = [(*map(float, step(tensor([2]))[1:]), float(net.w)) for _ in range(5)]
    assert history == [(1, 2**15, 2), (1, 2**14, 2), (0, 2**14, 1.75), (0, 2**15, 1.5), (1, 2**14, 1.5)]
    assert bool(state.observers) == (device != "GPU")


def test_a_scale_may_be_fixed_or_the_last_input():
    net = Scale()
    step = nn.TrainOneStepWithLossScaleCell(net, nn.SGD([net.w], 0.25), tensor([8]))
    step.set_sense_scale(tensor([np.inf]))
    assert step(tensor([2]))[1]
    assert not nn.TrainOneStepWithLossScaleCell(net, step.optimizer, scale_update_cell=None)(tensor([2]), tensor(8))[1]
    assert_close(net.w, [1.5])
    with pytest.raises(ValueError, match="shape"):
        nn.TrainOneStepWithLossScaleCell(net, step.optimizer, tensor([1, 2]))


@pytest.mark.parametrize(
    ("work", "raised"),
    [
        (lambda: tensor(655, np.float16) * 2, 0),
        (lambda: (tensor(65504, np.float16) * 2, tensor(1) + 1), 1),
        (lambda: tensor(1e6).astype("float16"), 1),
        (lambda: tensor([-np.inf]).astype("float16").reshape(1, 1).transpose()[0], 0),
        (lambda: ops.Concat()((ops.fill(ops.dtype(tensor(0)), (1,), -np.inf), tensor([1]))), 0),
    ],
)
def test_the_flag_is_raised_by_arithmetic_and_stays_until_cleared(work, raised):
    status = ops.NPUAllocFloatStatus()()
    work()
    for _ in range(2):
        ops.NPUGetFloatStatus()(status)
        assert_close(status, [raised] * 8)
    ops.NPUClearFloatStatus()(status)
    ops.NPUGetFloatStatus()(status)
    assert_close(status, [0] * 8)
