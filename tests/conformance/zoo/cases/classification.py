"""Image classifiers."""

import numpy as np

from .common import case, floats


@case("v1.3.0", "official/cv/lenet")
def lenet():
    from src.lenet import LeNet5

    return LeNet5(), [floats(2, 1, 32, 32)]


@case("v1.3.0", "official/cv/resnet")
def resnet50():
    from src.resnet import resnet50

    return resnet50(class_num=10), [floats(2, 3, 64, 64)]


@case("v0.5.0-beta", "alexnet")
def alexnet():
    from src.alexnet import AlexNet

    return AlexNet(), [floats(1, 3, 227, 227)]


@case("v0.5.0-beta", "googlenet", device="Ascend")
def googlenet():
    """Old releases have no MaxPoolWithArgmax on CPU, and newer ones refuse its `ksize` argument."""
    from src.googlenet import GoogleNet

    return GoogleNet(num_classes=10), [floats(2, 3, 48, 48)]


@case("v0.5.0-beta", "mobilenetv2", device="Ascend")
def mobilenetv2_depthwise_native():
    """0.7 has no DepthwiseConv2dNative on CPU, and 1.0 removed Parameter.set_parameter_data."""
    from src.mobilenetV2 import mobilenet_v2

    return mobilenet_v2(platform="Ascend", num_classes=10, width_mult=0.25), [floats(2, 3, 64, 64)]


@case("v0.5.0-beta", "mobilenetv3")
def mobilenetv3():
    """0.7 has no HSwish on CPU, and 1.0 removed Parameter.set_parameter_data."""
    from src.mobilenetV3 import mobilenet_v3

    return mobilenet_v3("small", num_classes=10).set_train(), [floats(4, 3, 96, 96)]


@case("v1.3.0", "official/cv/shufflenetv2")
def shufflenetv2():
    from src.shufflenetv2 import ShuffleNetV2

    return ShuffleNetV2(n_class=10, model_size="0.5x"), [floats(1, 3, 224, 224)]


@case("v1.3.0", "official/cv/inceptionv3")
def inceptionv3():
    from src.inception_v3 import InceptionV3

    return InceptionV3(is_training=False, include_top=False), [floats(1, 3, 107, 107)]


@case("v1.3.0", "official/cv/efficientnet")
def efficientnet_b0():
    from src.efficientnet import efficientnet_b0

    return efficientnet_b0(num_classes=10).set_train(), [floats(4, 3, 96, 96)]


@case("v1.3.0", "research/cv/TNT")
def transformer_in_transformer():
    """In 1.x, a deep copy of a frozen Parameter is trainable, as the `fake` tokens here show."""
    from src.tnt import TNT

    net = TNT(32, 16, 3, embedding_dim=128, num_heads=4, num_layers=2, hidden_dim=256, num_class=10)
    return net, [floats(2, 3, 32, 32)]


@case("v1.3.0", "research/cv/ProtoNet")
def protonet_loss():
    from src.protonet import ProtoNet, WithLossCell
    from src.PrototypicalLoss import PrototypicalLoss

    net = WithLossCell(ProtoNet(1, 8, 8), PrototypicalLoss(n_support=2, n_query=3, n_class=3, is_train=False))
    classes = np.array([7, 2, 5], np.int32)
    return net.set_train(), [floats(15, 1, 28, 28), np.tile(classes, 5), classes]


@case("v1.3.0", "official/cv/lenet_quant", device="GPU")
def lenet_quant():
    """No 1.x release has the FakeQuant operators on CPU, and 2.10 has no mindspore.compression."""
    from src.lenet_quant import LeNet5

    return LeNet5(), [floats(2, 1, 32, 32)]


@case("v1.3.0", "official/cv/mobilenetv2_quant", device="GPU")
def mobilenetv2_quant():
    """No 1.x release has MinMaxUpdate or BatchNormFold on CPU, and 2.10 has no mindspore.compression."""
    from mindspore.compression.quant import QuantizationAwareTraining
    from src.mobilenetV2 import mobilenetV2

    net = mobilenetV2(10, width_mult=0.5, inverted_residual_setting=[[1, 16, 1, 1], [6, 24, 2, 2]])
    quantizer = QuantizationAwareTraining(bn_fold=True, per_channel=[True, False], symmetric=[True, False])
    return quantizer.quantize(net).set_train(), [floats(4, 3, 32, 32)]


@case("v0.7.0-beta", "official/cv/resnet_thor", device="GPU")
def resnet_thor():
    """Im2Col and Cholesky(split_dim) ran only on GPU, and later releases lack the checks that it imports."""
    from src.resnet_thor import ResidualBlock, ResNet

    sizes = {
        "layer_nums": [1] * 4,
        "in_channels": [64, 32, 32, 64],
        "out_channels": [32, 32, 64, 128],
        "strides": [1, 2, 2, 2],
    }
    thor = {"damping": np.full(100, 0.03, np.float32), "loss_scale": 1, "frequency": 10, "batch_size": 4}
    return ResNet(ResidualBlock, num_classes=10, **sizes, **thor).set_train(), [floats(4, 3, 64, 64)]
