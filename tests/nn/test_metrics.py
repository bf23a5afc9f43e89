"""The expected values are worked out by hand."""

import numpy as np
import pytest

from msops import nn
from msops.nn.metrics import get_metrics
from tests.helpers import tensor

SCORES = [[0.7, 0.2, 0.1], [0.1, 0.6, 0.3], [0.5, 0.1, 0.4], [0.2, 0.7, 0.1]]  # predicts 0, 1, 0, 1
LABELS = [0, 1, 2, 2]
FLAGS = [[1, 0], [1, 1]], [[1, 0], [0, 1]]
MASKS = [[[1, 1, 1, 0, 0, 0, 0]]], [[[1, 1, 0, 1, 1, 0, 0]]]  # tp 2, fp 1, fn 2, tn 2
POINTS = [[1, 0, 0, 0, 0]], [[0, 0, 1, 0, 1]], 1  # 2 one way; 2 and 4 the other


@pytest.mark.parametrize(
    ("metric", "inputs", "expected"),
    [
        (nn.Accuracy(), (SCORES, LABELS), 0.5),
        (nn.Accuracy(), (SCORES, np.eye(3)[LABELS]), 0.5),
        (nn.Accuracy().set_indexes([2, 0]), (LABELS, None, SCORES), 0.5),
        (nn.Accuracy("multilabel"), FLAGS, 0.5),
        (nn.Precision(), (SCORES, LABELS), [0.5, 0.5, 0]),
        (nn.Precision("multilabel"), FLAGS, [1, 0.5]),
        (nn.Recall(), (SCORES, LABELS), [1, 1, 0]),
        (nn.F1(), (SCORES, np.array(LABELS)[:, None]), [2 / 3, 2 / 3, 0]),
        (nn.Fbeta(2), (SCORES, LABELS), [5 / 6, 5 / 6, 0]),
        (nn.TopKCategoricalAccuracy(2), (SCORES, LABELS), 0.75),
        (nn.Top5CategoricalAccuracy(), (SCORES, LABELS), 1),
        (nn.Loss(), (tensor([1, 2]),), 1.5),
        (nn.MAE(), ([[1, 2], [3, 4]], [[0, 0], [0, 0]]), 5),
        (nn.MSE(), ([[1], [3]], [0, 1]), 2.5),
        (nn.Dice(1e-12), FLAGS, 2 * 2 / 5 / 2),
        (nn.Perplexity(ignore_label=2), (SCORES, LABELS), (0.7 * 0.6) ** -0.5),
        (nn.BleuScore(2), (["abc"], [["abdc", "zzzzzz"]]), 0.5**0.5 * np.exp(-1 / 3)),
        (nn.BleuScore(2, smooth=True), (["abc"], [["abd"]]), (3 / 4 * 2 / 3) ** 0.5),
        (nn.ConfusionMatrix(3, "target"), (SCORES, LABELS), [[1, 0, 0], [0, 1, 0], [0.5, 0.5, 0]]),
        (nn.ConfusionMatrix(2), ([0.5, 0.1, 0.9], [1, 1, 1]), [[0, 0], [1, 2]]),
        (nn.ConfusionMatrixMetric(), MASKS, [0.5]),
        (nn.ConfusionMatrixMetric(metric_name="F1 score", calculation_method=True), MASKS, 4 / 7),
        (nn.ConfusionMatrixMetric(True, "mcc", True, "mean_batch"), MASKS, 1 / 6),
        (nn.ConfusionMatrixMetric(metric_name="pt"), MASKS, [(1 / 3) ** 0.5 / (0.5**0.5 + (1 / 3) ** 0.5)]),
        (nn.ROC(), ([1, 2, 2, 4], [0, 1, 0, 1]), [[0, 0, 0.5, 1], [0, 0.5, 1, 1], [5, 4, 2, 1]]),
        (nn.CosineSimilarity(reduction="sum"), ([[3.0, 4], [1, 0], [0, 2]],), [1.4, 0.6, 0.8]),
        (nn.HausdorffDistance(), POINTS, 4),
        (nn.HausdorffDistance("taxicab", directed=True, crop=False), POINTS, 2),
        (nn.MeanSurfaceDistance(symmetric=True), POINTS, 2.5),
        (nn.MeanSurfaceDistance(), ([[0, 0]], [[0, 1]], 1), np.inf),
        (nn.RootMeanSquareDistance(), POINTS, 4),
        (nn.RootMeanSquareDistance(symmetric=True), POINTS, 7**0.5),
        (
            nn.OcclusionSensitivity(margin=1, n_batch=2, b_box=[1, -1]),
            (nn.Dense(4, 1, weight_init="ones"), tensor([[1, 2, 4, 8]]), [0]),
            [3, 6, 12],
        ),
    ],
)
def test_values(metric, inputs, expected):
    np.testing.assert_allclose(metric(*inputs), expected, rtol=1e-6)


def test_batches_add_up():
    recall, matrix = nn.Recall(), nn.ConfusionMatrix(3)
    for part in slice(1), slice(1, None):
        recall.update(SCORES[part], LABELS[part])
        matrix.update(SCORES[part], LABELS[part])
    assert recall.eval(average=True) == pytest.approx(2 / 3)
    assert matrix.eval().tolist() == [[1, 0, 0], [0, 1, 0], [1, 1, 0]]


def test_the_area_under_each_curve():
    false, true, _ = nn.ROC(class_num=3)(SCORES, LABELS)
    assert [nn.auc(x, y) for x, y in zip(false, true)] == pytest.approx([1, 2 / 3, 0.625])
    assert nn.auc(np.array([2, 0, 1]), np.array([2, 0, 1]), reorder=True) == 2


def test_every_name_has_a_class():
    needs_arguments = {"auc", "topk", "confusion_matrix"}
    assert all(isinstance(each, nn.Metric) for each in get_metrics(set(nn.names()) - needs_arguments).values())


@pytest.mark.parametrize(
    ("error", "words", "misuse"),
    [
        (RuntimeError, "no data", lambda: nn.Accuracy().eval()),
        (ValueError, "1 inputs", lambda: nn.Accuracy()(SCORES)),
        (ValueError, "labels of shape", lambda: nn.Accuracy()(SCORES, LABELS[1:])),
        (ValueError, "from 0 to 2", lambda: nn.Recall()(SCORES, [0, 1, 2, 3])),
        (ValueError, "from 0 to 1", lambda: nn.ConfusionMatrix(2)(SCORES, LABELS)),
        (ValueError, "0 or 1", lambda: nn.Accuracy("multilabel")(SCORES, SCORES)),
        (ValueError, "negative samples", lambda: nn.ROC()([1, 2], [1, 1])),
        (ValueError, "class 7", lambda: nn.HausdorffDistance()(*POINTS[:2], 7)),
        (KeyError, "no metric", lambda: nn.get_metric_fn("luck")),
        (TypeError, "Metrics", lambda: get_metrics({"acc": "acc"})),
    ],
)
def test_refusals(error, words, misuse):
    with pytest.raises(error, match=words):
        misuse()
