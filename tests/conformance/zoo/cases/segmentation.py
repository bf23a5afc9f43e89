"""Dense prediction: segmentation and pose."""

from types import SimpleNamespace

import numpy as np

from .common import case, floats, ints


@case("v1.3.0", "official/cv/unet")
def nested_unet():
    from src.unet_nested.unet_model import NestedUNet

    return NestedUNet(3, n_class=2, feature_scale=16).set_train(), [floats(4, 3, 48, 48)]


@case("v1.3.0", "official/cv/unet3d", half=True)
def unet3d_float16():
    from src.unet3d_model import UNet3d

    return UNet3d(), [floats(1, 1, 16, 16, 16)]


@case("v1.3.0", "official/cv/deeplabv3")
def deeplabv3_loss():
    from mindspore import nn
    from src.loss.loss import SoftmaxCrossEntropyLoss
    from src.nets.deeplab_v3.deeplab_v3 import DeepLabV3

    net = nn.WithLossCell(DeepLabV3("eval", 5, output_stride=8, freeze_bn=True), SoftmaxCrossEntropyLoss(5, 255))
    labels = ints(6, 1, 65, 65)
    return net, [floats(1, 3, 65, 65), np.where(labels == 5, 255, labels).astype(np.uint8)]


@case("v0.5.0-beta", "deeplabv3", device="Ascend")
def deeplabv3_space_to_batch():
    """No 1.x release has SpaceToBatch on CPU, and 2.10 lacks ResizeBilinear."""
    from src.deeplabv3 import deeplabv3_resnet50

    shape = [1, 3, 65, 65]
    net = deeplabv3_resnet50(5, shape, image_pyramid=None, infer_scale_sizes=[1.0], decoder_output_stride=4)
    return net, [ints(256, *shape, dtype=np.float32)]


@case("v1.3.0", "official/cv/psenet")
def psenet():
    from src.ETSNET.etsnet import ETSNet

    config = SimpleNamespace(KERNEL_NUM=7, INFERENCE=False, TRAIN_LONG_SIZE=96, NECK_OUT_CHANNEL=16)
    config.BACKBONE_LAYER_NUMS = [1, 1, 1, 1]
    config.BACKBONE_IN_CHANNELS, config.BACKBONE_OUT_CHANNELS = [64, 32, 48, 64], [32, 48, 64, 96]
    return ETSNet(config).set_train(), [floats(4, 3, 96, 96)]


@case("v1.3.0", "official/cv/openpose")
def openpose_loss():
    from src.loss import BuildTrainNetwork, openpose_loss
    from src.openposenet import OpenPoseNet

    targets = [0.1 * floats(1, 38, 4, 4), 0.1 * floats(1, 19, 4, 4), ints(2, 1, 4, 4, dtype=np.float32)]
    return BuildTrainNetwork(OpenPoseNet(), openpose_loss()), [floats(1, 3, 32, 32), *targets]
