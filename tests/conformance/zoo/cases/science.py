"""Speech, differential equations and reinforcement learning."""

from types import SimpleNamespace

import numpy as np

from .common import case, floats, ints


@case("v1.3.0", "research/audio/deepspeech2")
def deepspeech2():
    from src.deepspeech2 import DeepSpeechModel, NetWithLossClass

    audio = SimpleNamespace(sample_rate=1600, window_size=0.02)
    net = DeepSpeechModel(2, "abcd_", rnn_hidden_size=8, nb_layers=2, audio_conf=audio, device_target="CPU")
    positions = np.int64([[0, 0], [0, 1], [0, 2], [1, 0], [1, 1]])
    return NetWithLossClass(net), [floats(2, 1, 17, 20), np.float32([20, 14]), positions, np.int32([1, 1, 3, 0, 2])]


@case("v1.3.0", "research/hpc/pinns")
def pinns_schrodinger():
    """The outputs hold second derivatives, so the weight gradients are of third order."""
    from src.Schrodinger.net import PINNs

    return PINNs([2, 8, 8, 8, 8, 2], np.float32([-2, -2]), np.float32([2, 2])), [floats(5, 2)]


@case("v1.3.0", "official/rl/dqn")
def dqn():
    from mindspore import nn
    from src.dqn import DQN, WithLossCell

    return WithLossCell(DQN(4, 16, 3), nn.MSELoss()), [floats(6, 4), ints(3, 6, 1), floats(6, 1)]
