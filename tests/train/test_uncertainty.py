import numpy as np
import pytest

from msops import dataset as ds
from msops import nn
from msops.train.uncertainty import UncertaintyEvaluation
from tests.helpers import randn, tensor


def test_dropout_gives_the_variance_of_a_fair_coin():
    net = nn.SequentialCell(nn.Dense(1, 4000, weight_init="ones"))
    variance = UncertaintyEvaluation(net, None, "regression").eval_epistemic_uncertainty(tensor([[1]]))
    assert variance.mean() == pytest.approx(0.9, abs=0.02)  # of 0 or 2, estimated from ten draws
    assert isinstance(net[0], nn.Dense)


@pytest.mark.parametrize(("task", "labels"), [("regression", randn(4, 2)), ("classification", np.int32([0, 1, 1, 0]))])
def test_a_saved_model_gives_the_same_noise(task, labels, tmp_path):
    net, x = nn.SequentialCell(nn.Dense(3, 2)), randn(4, 3)
    data = ds.NumpySlicesDataset((x, labels)).batch(2)
    noise = UncertaintyEvaluation(net, data, task, 2, 1, tmp_path, tmp_path, True).eval_aleatoric_uncertainty(tensor(x))
    again = UncertaintyEvaluation(net, data, task, 2, ale_uncer_model_path=next(tmp_path.iterdir()))
    assert noise.shape == (4,) and noise.min() > 0
    np.testing.assert_array_equal(again.eval_aleatoric_uncertainty(tensor(x)), noise)
