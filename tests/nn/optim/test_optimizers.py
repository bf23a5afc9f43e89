import json
from pathlib import Path

import numpy as np
import pytest

import msops
from msops import RowTensor, nn, ops
from msops.compat.training import opt_init_args_register
from msops.core.settings import context
from msops.core.settings import target as targets
from tests.helpers import assert_close, randn, tensor, weight
from tests.nn.optim import record

RECORDED = json.loads(Path(__file__).with_name("recorded.json").read_text())
START, GRADIENTS = randn(3, 2), randn(4, 3, 2)


def trained(optimizer, gradients=GRADIENTS):
    for g in gradients:
        optimizer((tensor(g),) * len(optimizer.parameters))
    return optimizer.parameters[0]


@pytest.mark.parametrize("case", record.CASES)
def test_every_parameter_is_as_in_a_real_release(case):
    ours, theirs = record.run(case, msops, nn), RECORDED[case]
    assert list(ours) == list(theirs)
    for name, values in theirs.items():
        np.testing.assert_allclose(ours[name], values, rtol=2e-5, atol=1e-6, err_msg=name)


def lamb(rates, first_step=1, on_ascend=False, decay=0.1, decay_in_trust=0.1):
    w, m, v = START.astype(float), 0, 0
    for t, (rate, g) in enumerate(zip(rates, GRADIENTS), first_step):
        m, v = 0.9 * m + 0.1 * g, 0.99 * v + 0.01 * g * g
        first, second = m / (1 - 0.9**t), v / (1 - 0.99**t)
        direction = first / (second**0.5 + 0.1) + decay * w
        measured = direction if on_ascend else first / (second + 0.1) ** 0.5 + decay_in_trust * w
        w = w - rate * np.linalg.norm(w) / np.linalg.norm(measured) * direction
    return w


@pytest.mark.parametrize(
    ("release", "device", "name", "expected"),
    [
        (None, "GPU", "w", {}),
        (None, "Ascend", "w", {"on_ascend": True}),
        (None, "GPU", "beta", {"decay": 0, "decay_in_trust": 0}),
        ("1.7", "GPU", "beta", {"decay": 0}),
        ("1.5", "GPU", "w", {"first_step": 2}),
    ],
)
def test_lamb_by_release_and_device(release, device, name, expected):
    targets.choose_release(release)
    context.set_context(device_target=device)
    optimizer = nn.Lamb([weight(START, name)], [0.1] * 4, beta2=0.99, eps=0.1, weight_decay=0.1)
    assert_close(trained(optimizer), lamb([0.1] * 4, **expected), atol=1e-5)


def test_optimizers_of_0_5_have_a_schedule_built_in():
    rates, options = [0, 0.2, 0.2, 0.1], {"end_learning_rate": 0.1, "power": 1.0, "weight_decay": 0.1}
    optimizer = nn.Lamb([weight(START)], 3, 2, 0.4, beta2=0.99, eps=0.1, **options)
    assert_close(trained(optimizer), lamb(rates), atol=1e-5)
    old = nn.AdamWeightDecayDynamicLR([weight(START, "beta")], 3, 2, 0.4, decay_filter=lambda _: True, **options)
    assert_close(trained(old), trained(nn.AdamWeightDecay([weight(START)], rates, weight_decay=0.1)).asnumpy())


@pytest.mark.parametrize("form", ["new", "clipped", "old"])
def test_lars_scales_and_decays_only_what_passes_its_filter(form):
    w, bias, g = weight([3, 4]), weight([3, 4], "bias"), tensor([0, 4])
    if form == "old":
        lars = nn.LARS(nn.Momentum([w, bias], 0.1, 0.0), 0.0, hyperpara=0.5, weight_decay=0.1, loss_scale=2.0)
    else:
        lars = nn.LARS(
            nn.Momentum([w, bias], [0.1], 0.0, 0.1, 2.0), 0.0, *((0.05, True) if form == "clipped" else (0.5,))
        )
    lars((g, g))
    assert_close(w, [3 - 0.1 * 0.3, 4 - 0.1 * 2.4])  # the trust is 0.5 · 5 / (2 + 0.1 · 5) = 1
    assert_close(bias, [3, 3.8])


@pytest.mark.parametrize("make", [nn.Adam, nn.SGD, nn.RMSProp, nn.ProximalAdagrad, nn.LazyAdam, nn.FTRL])
def test_a_sparse_gradient_does_what_its_dense_form_does_on_its_rows(make):
    sparse, dense = (make([weight(START)], learning_rate=0.1, loss_scale=2.0) for _ in range(2))
    for g in GRADIENTS:
        sparse((RowTensor(tensor([2, 0, 2], np.int32), tensor(g), (3, 2)),))
    expected = trained(dense, [[g[1], [0, 0], g[0] + g[2]] for g in GRADIENTS]).asnumpy()
    expected[1] = START[1]
    assert_close(sparse.parameters[0], expected)


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_a_lazy_update_does_not_copy_the_table(dtype):
    table = weight(np.ones((50, 2)), dtype=dtype)
    optimizer, address = nn.LazyAdam([table], 0.5, weight_decay=0.1), table.array.ctypes.data
    optimizer((RowTensor(tensor([7], np.int32), tensor([[1, -1]], dtype), table.shape),))
    assert table.array.ctypes.data == address
    assert_close(table[6:8], [[1, 1], [0.5, 1.5]], dtype, rtol=1e-3)


@pytest.mark.parametrize("order", ["C", "F"])
def test_a_large_weight_is_updated_block_by_block(order):
    start, g = randn(301, 300), randn(301, 300, seed=1)
    w = weight(start)
    nn.Momentum([w], 0.1, 0.9)((tensor(g) if order == "C" else ops.transpose(tensor(g.T), (1, 0)),))
    assert_close(w, start - 0.1 * g)


@pytest.mark.parametrize(("width", "mean"), [(16, 7.5), (15, 0)])
def test_centralization_needs_a_multiple_of_16_columns(width, mean):
    optimizer = nn.SGD([{"params": [weight(np.zeros((1, width)))], "grad_centralization": True}], 1.0)
    assert_close(trained(optimizer, [[np.arange(width)]]), [mean - np.arange(width)])


def test_a_subclass_may_count_its_own_steps_and_take_decay_as_a_number_or_a_tensor():
    optimizer = nn.Optimizer(0.1, [weight(START)], 0.25, 2.0)
    assert_close(optimizer.get_lr(), 0.1)
    assert_close(optimizer.global_step, [0], np.int32)
    for kind in "Number", "Tensor":
        function = ops.MultitypeFuncGraph("decay")
        function.register("Bool")(lambda _: None)
        function.register(kind)(float)
        assert function(optimizer.weight_decay) == 0.5


def test_a_subclass_may_keep_its_arguments():
    class Plain(nn.Optimizer):
        @opt_init_args_register
        def __init__(self, params, learning_rate, beta=0.5):
            super().__init__(learning_rate, params)

    optimizer = Plain([weight(START)], 0.1)
    assert (optimizer.init_learning_rate, optimizer.init_args) == (0.1, {"beta": 0.5})
    with pytest.raises(NotImplementedError, match="no update rule"):
        trained(optimizer)


def test_a_group_has_one_rate_parameter():
    a, b, c = (weight(START, name) for name in "abc")
    optimizer = nn.SGD([{"params": [a]}, {"params": [b, c], "lr": [0.1, 0.2]}])
    names = [rate.name for rate in optimizer.get_lr_parameter([a, b, c])]
    assert names == ["learning_rate", "learning_rate_group_1", "learning_rate_group_1"]
    with pytest.raises(ValueError, match="not among"):
        optimizer.get_lr_parameter(weight(START))


@pytest.mark.parametrize(
    ("error", "words", "misuse"),
    [
        (ValueError, "at least one", lambda w: nn.SGD([])),
        (TypeError, "list of parameters", lambda w: nn.SGD(w)),
        (TypeError, "all Parameters", lambda w: nn.SGD([w, {"params": [w]}])),
        (KeyError, "momentum", lambda w: nn.SGD([{"params": [w], "momentum": 0.9}])),
        (RuntimeError, "more than one group", lambda w: nn.SGD([{"params": [w]}] * 2)),
        (ValueError, "exactly", lambda w: nn.SGD([{"params": [w]}, {"order_params": [w, w]}])),
        (ValueError, "one length", lambda w: nn.SGD([{"params": [w], "lr": [0.1]}], [0.1, 0.2])),
        (ValueError, "learning_rate", lambda w: nn.SGD([w], -0.1)),
        (TypeError, "learning_rate", lambda w: nn.SGD([w], "0.1")),
        (ValueError, "rank 0 or 1", lambda w: nn.SGD([w], tensor([[0.1]]))),
        (ValueError, "nesterov", lambda w: nn.SGD([w], nesterov=True)),
        (TypeError, "must be a float", lambda w: nn.RMSProp([w], momentum=1)),
        (ValueError, "beta1", lambda w: nn.Adam([w], beta1=1.0)),
        (ValueError, "one number", lambda w: nn.FTRL([w], learning_rate=[0.1])),
        (ValueError, "relative_step", lambda w: nn.AdaFactor([w], 0.1)),
        (TypeError, "cannot wrap", lambda w: nn.LARS(nn.Adam([w]))),
        (ValueError, "needs 1 gradients", lambda w: nn.SGD([w])((w, w))),
        (ValueError, "must have shape", lambda w: nn.SGD([w])((tensor([1]),))),
        (ValueError, "from 0 to 2", lambda w: nn.Adam([w])((RowTensor(tensor([3], int), w[:1], w.shape),))),
        (ValueError, "target", lambda w: setattr(nn.Adam([w]), "target", "TPU")),
    ],
)
def test_misuse(error, words, misuse):
    w = weight(START)
    with pytest.raises(error, match=words):
        misuse(w)
    assert_close(w, START)
