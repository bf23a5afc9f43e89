import numpy as np
import pytest
from scipy import special

from msops import nn, ops
from msops.core.settings import context, target
from tests.helpers import assert_close, tensor


def wave(*shape, k=0):
    return tensor(np.sin(1.7 * np.arange(np.prod(shape)) + k).reshape(shape))


def ints(values):
    return tensor(values, np.int32)


A, B, LABELS, WEIGHT = wave(2, 3), wave(2, 3, k=1), ints([2, 0]), tensor([1, 2, 3])
SHARES = tensor([[0.2, 0.3, 0.5], [1, 0, 0]])
SAMPLED = ints([1, 3]), tensor([[0.5], [0.4]]), tensor([0.3, 0.2])
LOG_P = special.log_softmax(A.asnumpy(), 1)
ROWS = -LOG_P[[0, 1], [2, 0]]


@pytest.mark.parametrize(
    ("loss", "inputs", "expected"),
    [
        (nn.RMSELoss(), (A, B), 0.71667),
        (nn.MAELoss(), (A, B), 0.70392),
        (nn.HuberLoss(delta=0.5), (A, B), 0.22696),
        (nn.SmoothL1Loss(sigma=0.5, reduction="mean"), (A, B), [0.45392]),
        (nn.CosineEmbeddingLoss(0.1), (A, B, ints([1, -1])), 0.4313),
        (nn.BCELoss(SHARES, "mean"), (SHARES / 2 + 0.1, SHARES), 0.19437),
        (nn.BCEWithLogitsLoss("sum", WEIGHT, WEIGHT), (A, SHARES), 14.203),
        (nn.NLLLoss(WEIGHT), (A, LABELS), 0.42311),
        (nn.NLLLoss(WEIGHT, 0, "none"), (A, LABELS), [0.76662, 0]),
        (nn.CrossEntropyLoss(WEIGHT, label_smoothing=0.2), (A, LABELS), 1.7845),
        (nn.CrossEntropyLoss(WEIGHT, label_smoothing=0.2), (A, SHARES), 2.7095),
        (nn.CrossEntropyLoss(ignore_index=1), (wave(1, 3, 2), ints([[1, 2]])), 0.87188),
        (nn.FocalLoss(WEIGHT), (A, ints([[2], [0]])), 2.7738),
        (nn.FocalLoss(WEIGHT), (A, SHARES), 0.66311),
        (nn.DiceLoss(), (A, SHARES), 1.3628),
        (nn.MultiClassDiceLoss(tensor([[1], [2], [3]]), 1), (A, SHARES), [0.93611]),
        (nn.SampledSoftmaxLoss(2, 4, sampled_values=SAMPLED), (wave(4, 3), wave(4), LABELS, A), [2.9922, 2.8091]),
    ],
)
def test_values_that_release_1_10_printed(loss, inputs, expected):
    assert_close(loss(*inputs), expected, rtol=5e-5)


def test_the_mean_ctc_loss_that_release_1_10_printed():
    loss, _ = ops.ctc_loss(ops.log_softmax(wave(4, 2, 3)), ints([[1, 2], [2, 2]]), (4, 3), ints([2, 1]))
    assert_close(loss, 1.3403, rtol=5e-5)


def test_margins():
    assert_close(nn.SoftMarginLoss()(tensor([0, 1]), tensor([1, -1])), np.log(2 * (1 + np.e)) / 2)
    assert_close(nn.MultiMarginLoss(2)(tensor([[0, 1, -5]]), ints([0])), 4 / 3)


@pytest.mark.parametrize(
    ("args", "kwargs", "expected"),
    [
        ((True,), {}, ROWS),
        ((True, "sum"), {}, ROWS.sum()),
        ((), {"sparse": True, "reduction": "mean"}, ROWS.mean()),
        ((), {"is_grad": False, "sparse": True}, ROWS.mean()),
        ((False, True, "sum"), {}, ROWS.mean()),
    ],
)
def test_softmax_cross_entropy_in_each_form(args, kwargs, expected):
    assert_close(nn.SoftmaxCrossEntropyWithLogits(*args, **kwargs)(A, LABELS), expected)


def test_old_cross_entropies():
    assert_close(nn.SoftmaxCrossEntropyExpand(sparse=True)(A, LABELS), ROWS.mean())
    context.set_context(device_target="Ascend")
    smoothed = nn.SoftmaxCrossEntropyWithLogits(sparse=True, smooth_factor=0.2, num_classes=3)
    assert_close(smoothed(A, LABELS), -(LOG_P * [[0.1, 0.1, 0.8], [0.8, 0.1, 0.1]]).sum(1))
    target.choose_release("0.7")
    assert_close(nn.SoftmaxCrossEntropyWithLogits(True)(A, SHARES), -(LOG_P * SHARES.asnumpy()).sum(1))


def test_the_labels_of_kl_divergence_had_a_gradient():
    gradients, inputs = ops.GradOperation(get_all=True), (tensor([-2, -2]), tensor([1, 0]))
    assert_close(gradients(lambda x, y: ops.kl_div(x, y, "sum"))(*inputs)[1], [0, 0])
    target.choose_release("1.5")
    assert_close(gradients(lambda x, y: ops.kl_div(x, y, "sum"))(*inputs)[1], [3, 0])


def test_labels_that_no_path_can_spell():
    inputs = wave(2, 1, 3), tensor([[0, 0], [0, 1]], np.int64), ints([1, 1])
    loss, gradient = ops.CTCLoss()(*inputs, ints([2]))
    assert_close(loss, [np.inf])
    assert not gradient.asnumpy().any()
    with pytest.raises(RuntimeError, match="more labels than steps"):
        ops.CTCLoss()(*inputs, ints([1]))


def test_in_early_releases_a_target_may_be_a_number():
    target.choose_release("1.1")
    assert_close(nn.MSELoss()(tensor([0, 5]), 2), (4 + 9) / 2)


def test_samplers_follow_their_distributions():
    sampled, _, _ = ops.LogUniformCandidateSampler(1, 9000, False, 3)(ints([[0]]))
    np.testing.assert_allclose(np.bincount(sampled.asnumpy()) / 9000, np.diff(np.log2([1, 2, 3, 4])) / 2, atol=0.02)
    sampled, _, _ = ops.uniform_candidate_sampler(ints([[1]]), 1, 3, True, 4, remove_accidental_hits=True)
    assert sorted(sampled.asnumpy()) == [0, 2, 3]


@pytest.mark.parametrize(
    ("misuse", "error"),
    [
        (lambda: nn.MSELoss("average"), ValueError),
        (lambda: nn.MSELoss()(A, [1, 2, 3]), TypeError),
        (lambda: nn.NLLLoss()(A, ints([0, 3])), ValueError),
        (lambda: nn.SoftmaxCrossEntropyWithLogits(True)(A, tensor([0, 1])), TypeError),
        (lambda: nn.BCEWithLogitsLoss(weight=tensor([1, 2]))(A, SHARES), ValueError),
        (lambda: nn.FocalLoss()(A, wave(2, 2)), ValueError),
        (lambda: nn.SampledSoftmaxLoss(5, 4), ValueError),
    ],
)
def test_misuse(misuse, error):
    with pytest.raises(error):
        misuse()


def test_samplers_with_equal_seeds_draw_alike():
    first, again, other = (ops.UniformCandidateSampler(1, 5, True, 999, seed)(ints([[0]]))[0] for seed in (5, 5, 6))
    assert first.asnumpy().tolist() == again.asnumpy().tolist() != other.asnumpy().tolist()
