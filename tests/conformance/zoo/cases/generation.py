"""Image generation, translation and restoration."""

from types import SimpleNamespace

import numpy as np

from .common import case, floats, ints


@case("v1.3.0", "research/cv/wgan")
def wgan_generator_and_critic():
    from mindspore import nn
    from src.dcgan_model import DcganD, DcganG

    net = nn.SequentialCell([DcganG(32, 16, 3, 8, n_extra_layers=1), DcganD(32, 16, 3, 8, n_extra_layers=1)])
    return net.set_train(), [floats(8, 16, 1, 1)]


@case("v1.3.0", "research/cv/CycleGAN")
def cyclegan_generator():
    from src.models.resnet import ResNetGenerator

    net = ResNetGenerator(ngf=8, n_layers=3, norm_mode="instance", pad_mode="REFLECT")
    return net.set_train(), [floats(1, 3, 32, 32)]


@case("v1.3.0", "research/cv/StarGAN")
def stargan_generator_loss():
    from src.loss import GeneratorLoss
    from src.model import Discriminator, Generator

    weights = SimpleNamespace(lambda_rec=10.0, lambda_cls=1.0)
    net = GeneratorLoss(weights, Generator(4, 5, repeat_num=1), Discriminator(32, 4, 5, repeat_num=3))
    return net, [floats(2, 3, 32, 32), *(ints(2, 2, 5, key=key, dtype=np.float32) for key in (0, 1))]


@case("v1.3.0", "research/cv/StarGAN")
def stargan_gradient_penalty():
    """A gradient of a gradient. The two images are the same, so their random mixture is too."""
    from src.loss import WGANGPGradientPenalty
    from src.model import Discriminator

    return WGANGPGradientPenalty(Discriminator(16, 4, 5, repeat_num=2)), [floats(2, 3, 16, 16)] * 2


@case("v1.3.0", "research/cv/IPT")
def ipt_super_resolution():
    from src.ipt_model import IPT

    sizes = {
        "n_colors": 3,
        "n_feats": 4,
        "patch_size": 12,
        "patch_dim": 3,
        "num_heads": 2,
        "num_layers": 2,
        "num_queries": 6,
    }
    options = {"con_loss": True, "dropout_rate": 0, "no_mlp": False, "pos_every": False, "no_pos": False}
    task = np.ones(1, np.int32)  # its length picks the task: 1 enlarges three times
    return IPT(SimpleNamespace(**sizes, **options)), [floats(2, 3, 12, 12), task]
