"""The private names that libraries import, each used as they use it."""

import numpy as np
import pytest

import msops as ms
from msops import nn, ops
from msops.compat import compiler, data_helpers, initializers, layers, reinforcement, training
from msops.compat.checkparam import Rel, Validator, args_type_check
from msops.compat.paths import SOURCES
from tests.compat.hook import importing_mindspore
from tests.helpers import assert_close, tensor, weight


@pytest.fixture
def mindspore():
    with importing_mindspore() as module:
        yield module


def test_every_module_has_its_parent():
    assert {path.rpartition(".")[0] for path in SOURCES} - {""} <= SOURCES.keys()


def test_an_inner_module_has_what_it_had_imported_but_a_package_does_not(mindspore):
    from mindspore.nn.layer.conv import P, Parameter, Validator, mstype, np

    assert (P.Add, Parameter, mstype.int8, np.__name__) == (ops.Add, ms.Parameter, ms.int8, "numpy")
    assert Validator is mindspore.train.serialization.Validator and mindspore.ops.Tensor is ms.Tensor
    assert not hasattr(mindspore.nn, "Parameter") and "np" not in mindspore.nn.layer.conv.__all__


def test_a_name_for_a_device_imports_and_raises_when_used(mindspore):
    from mindspore._c_dataengine import InterpolationMode
    from mindspore.dataset.engine.offload import GetModelFromJson2Col, get_col_idxs
    from mindspore.ops.operations._rl_inner_ops import EnvStep
    from mindspore.train.summary.writer import BaseWriter

    assert callable(get_col_idxs) and callable(GetModelFromJson2Col)

    class Writer(BaseWriter):
        pass

    step = EnvStep(1, 2)
    push = mindspore.ops.Push("Adam", [0, 1, 2]).add_prim_attr("use_nesterov", False)
    for use in Writer, step, push, InterpolationMode.LINEAR, lambda: bool(InterpolationMode):
        with pytest.raises(NotImplementedError, match=r"^mindspore\..* which msops does not have"):
            use()
    assert not hasattr(mindspore.ops.operations._inner_ops, "SiLU")  # a probe for MindSpore 2 must fail


def test_the_classes_of_dtypes(mindspore):
    """As real 1.10.0 answers."""
    typing, dtypes = mindspore.dtype.typing, [ms.int32, ms.uint8, ms.float32, ms.bool_, ms.complex64]
    kinds = [typing.Int, typing.UInt, typing.Float, typing.Bool, typing.Complex]
    assert [[isinstance(dtype, kind) for dtype in dtypes] for kind in kinds] == np.eye(5).tolist()
    assert all(isinstance(dtype, typing.Number) for dtype in dtypes) and typing.Float(16) is ms.float16
    assert mindspore.Int is typing.Int and [isinstance(x, typing.Type) for x in (ms.int8, np.int8)] == [True, False]


def test_a_users_initializer_can_be_named(monkeypatch):
    monkeypatch.setitem(initializers._INITIALIZER_ALIAS, "counting", None)
    del initializers._INITIALIZER_ALIAS["counting"]

    @initializers._register()
    class Counting(ms.initializer.Initializer):
        def _initialize(self, arr):
            arr[:] = initializers._calculate_in_and_out(arr)[0]

    assert ms.initializer.initializer("counting", (1, 2, 3)).asnumpy().max() == 6


def test_random_normal_gives_the_values_recorded_from_1_5():
    filled = tensor(np.zeros((2, 2)))
    initializers.random_normal((2, 2), 11, 4, filled)
    assert_close(filled, [[0.4957745, -1.4048659], [0.1705783, 0.5400048]])


def test_the_gains_and_fans_of_kaiming_initializers(mindspore):
    from mindspore.common.initializer import _calculate_correct_fan, _calculate_gain

    gains = _calculate_gain("conv2d"), _calculate_gain("tanh"), _calculate_gain("leaky_relu", 7)
    assert gains == pytest.approx((1, 5 / 3, (2 / (1 + 7**2)) ** 0.5))
    assert (_calculate_correct_fan((5, 3, 2, 7), "fan_in"), _calculate_correct_fan((5, 3, 2, 7), "fan_out")) == (42, 70)


def test_a_recurrent_step_and_a_layer_with_lengths():
    w_ih, w_hh = tensor([[1]]), tensor([[2]])
    assert layers._rnn_relu_cell(tensor([[3]]), tensor([[1]]), w_ih, w_hh, None, None).asnumpy() == 5
    layer = layers._DynamicRNNBase("RNN_RELU")
    y, last = layer(tensor(np.ones((2, 2, 1))), tensor([[0], [0]]), ms.Tensor([2, 1]), w_ih, w_hh, None, None)
    assert y.asnumpy()[..., 0].tolist() == [[1, 1], [3, 0]] and last.asnumpy().tolist() == [[3], [1]]


def test_cudnn_gru_reads_matrices_and_then_biases():
    gru, x, h = nn.GRU(2, 3, bidirectional=True), tensor(np.arange(8).reshape(4, 1, 2) / 8), tensor(np.ones((2, 1, 3)))
    pairs = [*zip(gru.w_ih_list, gru.w_hh_list), *zip(gru.b_ih_list, gru.b_hh_list)]
    flat = tensor(np.concatenate([part.asnumpy().ravel() for pair in pairs for part in pair]))
    for found, expected in zip(reinforcement.CudnnGRU(2, 3, 1, True, True, 0.0)(x, h, flat), gru(x, h)):
        np.testing.assert_allclose(found.asnumpy(), expected.asnumpy(), atol=1e-6)


def test_a_return_starts_afresh_where_an_episode_ends(mindspore):
    from mindspore.ops.operations._rl_inner_ops import DiscountedReturn

    returns = DiscountedReturn(0.5)(tensor([2, 4, 6]), ms.Tensor([True, False, False]), tensor([8]))
    assert returns.asnumpy().tolist() == [2, 9, 10] and issubclass(DiscountedReturn, ops.Primitive)


def test_a_checkpoint_as_a_message(mindspore, tmp_path):
    from mindspore.train.checkpoint_pb2 import Checkpoint

    path = tmp_path / "w.ckpt"
    ms.save_checkpoint([{"name": "w", "data": tensor([[1, 2]])}], str(path))
    message = Checkpoint()
    message.ParseFromString(path.read_bytes())
    stored = message.value[0].tensor
    assert (stored.dims, stored.tensor_type, stored.tensor_content) == ([1, 2], "Float32", np.float32([1, 2]).tobytes())
    message.value[0].tag = "renamed"
    path.write_bytes(message.SerializeToString())
    assert ms.load_checkpoint(str(path))["renamed"].asnumpy().tolist() == [[1, 2]]


def test_the_update_rules_that_users_map_over_weights():
    w, m, v, half = weight([2]), weight([0]), weight([0]), tensor(0.5)
    training._adam_opt(half, half, tensor(0), tensor(1), 0.25, w, m, v, tensor([8]), True, True)
    np.testing.assert_allclose(w.asnumpy(), [2 - (4 / 32**0.5 + 0.25 * 2)], rtol=1e-6)
    w, m = weight([2]), weight([2])
    training._momentum_opt(ops.ApplyMomentum(), half, tensor(0.25), tensor([3]), w, m, False, False)
    assert (w.asnumpy(), m.asnumpy()) == (1, 4)


def test_small_sums_on_shapes():
    assert compiler.generate_shape_index((2, 5, 6, 3), (5, 6), -2) == (1, 2, 0, 3)
    modes = np.eye(3, dtype=bool)
    assert [layers._deconv_output_length(*mode, 5, 3, 2, 1, 2) for mode in modes] == [11, 10, 9]


def test_checks_by_keyword_and_by_decorator():
    assert Validator.check_float_range(arg_value=0.5, lower_limit=0.0, upper_limit=1.0, rel=Rel.INC_LEFT) == 0.5
    with pytest.raises(TypeError, match="'n'"):
        args_type_check(n=int)(lambda n: n)("3")
    with pytest.raises(ValueError, match="size"):
        data_helpers.check_value(1, (0, 1), "size", right_open_interval=True)
    assert data_helpers.parse_user_args(lambda self, a, b=2: None, 1)[0] == [1, 2]


def test_any_private_name_of_an_inner_module_imports(mindspore):
    from mindspore.nn.layer.image import _check_input_4d, _create_window

    assert _check_input_4d((1, 1, 2, 2), "x", "Net") and not hasattr(mindspore.nn.layer.image, "_never_there")
    with pytest.raises(NotImplementedError, match="_create_window was a private step"):
        _create_window(3, 1.5)


def test_private_bases_take_their_own_arguments_and_know_our_layers():
    class Own(layers._BatchNorm):
        def __init__(self):
            super().__init__(2, use_batch_statistics=True, eps=1e-12, input_dims="1d")

    assert Own()(tensor([[1, 5], [3, 1]])).asnumpy().tolist() == [[-1, 1], [1, -1]]
    assert isinstance(nn.BatchNorm2d(1), layers._BatchNorm) and not isinstance(nn.BatchNorm2d(1), Own)
    assert layers.RNNCellBase(2, 3, False, num_chunks=5).weight_hh.shape == (15, 3)


def test_a_user_adds_a_body_to_one_of_the_update_rules():
    rule = training._Extensible(lambda *args: "usual")
    rule.register("Tensor", "Bool")(lambda x, flag: "added")
    assert (rule(tensor(1), True), rule(tensor(1))) == ("added", "usual")


def test_a_transform_that_defines_only_execute_py(mindspore):
    from mindspore.dataset.text.transforms import Implementation, TextTensorOperation

    assert Implementation is mindspore.dataset.Implementation

    class Doubled(TextTensorOperation):
        implementation = Implementation.PY

        def _execute_py(self, column):
            return column * 2

    rows = ms.dataset.NumpySlicesDataset([1, 2], shuffle=False).map(Doubled())
    assert [row[0].asnumpy() for row in rows] == [2, 4]


def test_the_cache_of_primitives_keeps_their_attributes_apart(mindspore, both_modes):
    from mindspore.ops._primitive_cache import _get_cache_prim

    class Joined(nn.Cell):
        def construct(self, x):
            return _get_cache_prim(ops.Concat)(0)((x, x)), _get_cache_prim(ops.Concat)(axis=1)((x, -x))

    assert [y.asnumpy().tolist() for y in Joined()(tensor([[3]]))] == [[[3], [3]], [[3, -3]]]


def test_what_a_summary_operator_saw_is_taken_once(mindspore):
    from mindspore.train.summary.summary_record import _get_summary_tensor_data

    _get_summary_tensor_data()
    ms.ms_function(lambda x: (ops.TensorSummary()("squares", x * x), x)[1])(tensor([3, 4]))
    ((tag, value),) = _get_summary_tensor_data().items()
    assert (tag, value.asnumpy().tolist(), _get_summary_tensor_data()) == ("squares[:Tensor]", [9, 16], {})


def test_the_levels_and_the_loss_wrapper_of_mixed_precision(mindspore):
    from mindspore.train.amp import _add_loss_network, _config_level

    keys = "cast_model_type", "keep_batchnorm_fp32", "loss_scale_manager"
    plain, kept, half = ([_config_level[level][key] for key in keys] for level in ("O0", "O2", "O3"))
    assert (plain, kept[:2], half) == ([ms.float32, False, None], [ms.float16, True], [ms.float16, False, None])
    for dtype in ms.float32, ms.float16:
        assert_close(_add_loss_network(nn.ReLU().to_float(dtype), nn.MSELoss(), dtype)(tensor([3]), tensor([1])), 4)


@pytest.mark.parametrize(
    "maximize, expected", [(False, [[[0, 2, 3, -1]], [[2, 1, 0, -1]]]), (True, [[[0, 1, 3, -1]], [[1, 0, 2, -1]]])]
)
def test_an_assignment_among_the_first_columns_is_that_of_1_10(mindspore, maximize, expected):
    from mindspore.scipy.optimize.linear_sum_assignment import _linear_sum_assignment

    costs = tensor([[4, 9, 1, 0], [8, 3, 7, 0], [6, 2, 5, 0], [1, 8, 8, 0]])
    assert [x.asnumpy().tolist() for x in _linear_sum_assignment(costs, ms.Tensor(maximize), ms.Tensor(3))] == expected


def test_single_names_without_which_a_library_does_not_import(mindspore):
    from mindspore.dataset.vision.py_transforms_util import is_numpy
    from mindspore.default_config import __device_target__, __package_name__
    from mindspore.nn.layer.activation import _activation
    from mindspore.train._utils import check_value_type

    assert is_numpy(np.ones(1)) and not is_numpy(tensor([1]))
    assert (__package_name__, __device_target__) == ("mindspore", "cpu")
    assert (_activation["hswish"], _activation["logsoftmax"]) == (nn.HSwish, nn.LogSoftmax)
    check_value_type("rate", None, [float, type(None)])
    with pytest.raises(TypeError, match="count"):
        check_value_type("count", False, int)
