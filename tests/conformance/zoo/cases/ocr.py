"""Text recognition, with the CTC loss."""

from types import SimpleNamespace

import numpy as np

from .common import case, floats, ints


@case("v1.3.0", "official/cv/crnn")
def crnn_loss():
    """nn.LSTM has the parameters of 1.10 here (weight_ih_l0...), not the one flat `weight` of 1.3."""
    from mindspore import nn
    from src.crnn import crnn
    from src.loss import CTCLoss

    config = SimpleNamespace(batch_size=2, input_size=512, hidden_size=16, class_num=11)
    net = nn.WithLossCell(crnn(config, full_precision=True), CTCLoss(9, 3, batch_size=2))
    return net, [floats(2, 3, 32, 40), ints(10, 2, 3)]


@case("v1.3.0", "official/cv/warpctc", device="Ascend")
def warpctc_dynamic_rnn():
    """DynamicRNN ran only on Ascend."""
    from mindspore import nn
    from src.loss import CTCLoss
    from src.warpctc import StackedRNN

    net = nn.WithLossCell(StackedRNN(48, batch_size=16, hidden_size=32), CTCLoss(10, 4, batch_size=16))
    return net, [floats(16, 10, 16, 3, dtype=np.float16), ints(10, 16, 4)]


@case("v1.3.0", "official/cv/cnnctc")
def cnnctc_loss():
    from src.cnn_ctc import CNNCTC_Model, WithLossCell, ctc_loss

    net = WithLossCell(CNNCTC_Model(num_class=11, hidden_size=512, final_feature_width=7), ctc_loss())
    positions = np.array([[0, 0], [0, 1], [0, 2], [1, 0], [1, 1]], np.int64)
    return net, [floats(2, 3, 32, 24), positions, np.array([4, 4, 1, 9, 0], np.int32), np.array([7, 6], np.int32)]
