"""Object detectors, most of them with their loss."""

import sys
from types import ModuleType, SimpleNamespace

import numpy as np

from .common import case, floats, ints, rng


def fractions(*shape, key=0):
    return rng("fractions", shape, key).uniform(0.1, 0.9, shape).astype(np.float32)


def flags(*shape, key=0):
    return ints(2, *shape, key=key, dtype=np.float32)


def skip_package_init():
    """CenterNet's src/__init__.py imports its data set, and with it pycocotools."""
    sys.modules["src"] = ModuleType("src")
    sys.modules["src"].__path__ = ["src"]


def yolo_targets(batch, grids, classes):
    """For each grid, (box, has an object, classes) of every anchor; then for each grid, the true boxes."""
    cells = [(batch, grid, grid, 3) for grid in grids]
    truth = [flags(*c, 1) * np.concatenate([fractions(*c, 4), flags(*c, 1), flags(*c, classes)], -1) for c in cells]
    return truth + [fractions(batch, 5, 4, key=grid) for grid in grids]


@case("v1.3.0", "official/cv/ssd")
def ssd_loss():
    from src.model_utils.config import config
    from src.ssd import SSD300, SSDWithLossCell, ssd_mobilenet_v2

    config.num_classes, config.num_ssd_boxes = 4, 96
    config.extras_in_channels, config.extras_out_channels = [0, 144, 1280, 32, 32, 32], [144, 1280, 32, 32, 32, 16]
    net = SSDWithLossCell(SSD300(ssd_mobilenet_v2(width_mult=0.25), config), config)
    labels = ints(4, 2, 96)
    return net, [floats(2, 3, 64, 64), floats(2, 96, 4), labels, (labels > 0).sum(1, keepdims=True).astype(np.int32)]


@case("v1.3.0", "official/cv/retinanet")
def retinanet_decoder():
    from mindspore import Tensor
    from src.retinanet import ResidualBlock, resnet, retinanet50, retinanetInferWithDecoder

    config = SimpleNamespace(feature_size=[8, 4, 2, 1, 1], num_default=[1] * 5, extras_out_channels=[256] * 5)
    config.num_retinanet_boxes, config.prior_scaling = 86, [0.1, 0.2]
    backbone = resnet(ResidualBlock, [1] * 4, [64, 256, 512, 1024], [256, 512, 1024, 2048], [1, 2, 2, 2], 81)
    net = retinanetInferWithDecoder(retinanet50(backbone, config, is_training=False), Tensor(fractions(86, 4)), config)
    return net, [floats(1, 3, 64, 64)]


@case("v1.3.0", "official/cv/yolov3_darknet53")
def yolov3_loss():
    from model_utils.config import config
    from src.yolo import YOLOV3DarkNet53, YoloWithLossCell

    config.backbone_layers, config.num_classes, config.out_channel = [1] * 5, 2, 21
    config.backbone_input_shape, config.backbone_shape = [8, 16, 32, 64, 128], [16, 32, 64, 128, 256]
    net = YoloWithLossCell(YOLOV3DarkNet53(is_training=True))
    return net, [floats(2, 3, 64, 64), *yolo_targets(2, (2, 4, 8), classes=2)]


@case("v0.5.0-beta", "yolov3_resnet18")
def yolov3_resnet18_boxes():
    from src.config import ConfigYOLOV3ResNet18
    from src.yolov3 import YoloWithEval, yolov3_resnet18

    config = ConfigYOLOV3ResNet18()
    config.img_shape, config.feature_shape, config.backbone_layers = [64, 96], [1, 3, 64, 96], [1] * 4
    return YoloWithEval(yolov3_resnet18(config), config), [floats(1, 3, 64, 96), np.array([[480, 640]], np.float32)]


@case("v1.3.0", "official/cv/faster_rcnn", device="GPU")
def faster_rcnn_loss():
    """1.10 cannot slice its uint8 labels on CPU, nor can 1.5, and 2.10 has no Tensor.to_tensor."""
    from mindspore.ops import ResizeNearestNeighbor
    from src.FasterRcnn.faster_rcnn_resnet import Faster_Rcnn_Resnet
    from src.model_utils.config import config

    sides = [32, 16, 8, 4, 2]
    vars(config).update(img_height=128, img_width=128, feature_shapes=[[side, side] for side in sides])
    vars(config).update(num_bboxes=3 * sum(side**2 for side in sides), num_gts=4, num_classes=4, resnet_block=[1] * 4)
    vars(config).update(rpn_feat_channels=16, rcnn_fc_out_channels=32, num_expected_pos=64, num_expected_neg=128)
    vars(config).update(rpn_proposal_nms_pre=8, rpn_proposal_max_num=8, num_bboxes_stage2=8, roi_sample_num=36)
    vars(config).update(num_expected_pos_stage2=12, num_expected_neg_stage2=24, num_expected_total_stage2=24)
    net = Faster_Rcnn_Resnet(config)
    for level, side in enumerate((8, 16, 32), 1):  # the neck's own sizes fit only 768 x 1280 images
        setattr(net.fpn_ncek, f"interpolate{level}", ResizeNearestNeighbor((side, side)))
    corners = 60 * fractions(2, 4, 2)
    boxes = np.concatenate([corners, corners + 16 + 50 * fractions(2, 4, 2, key=1)], -1)
    sizes_and_scales = np.array([[128, 128, 1]] * 2, np.float32)
    valid = np.array([[True, True, True, False]] * 2)
    return net.set_train(), [floats(2, 3, 128, 128), sizes_and_scales, boxes, 1 + ints(3, 2, 4), valid]


@case("v1.3.0", "research/cv/centernet")
def centernet_pose_loss():
    skip_package_init()
    from src.centernet_pose import CenterNetMultiPoseLossCell
    from src.model_utils.config import net_config

    vars(net_config).update(stage_channels=[4, 4, 8, 8, 16, 16], stage_levels=[1] * 6, head_conv=8, dense_hp=False)
    heat, joint_heat = (np.minimum(1.2 * fractions(2, channels, 16, 16), 1) for channels in (1, 17))
    objects = [heat, ints(2, 2, 3), ints(256, 2, 3), floats(2, 3, 2)]
    objects += [floats(2, 3, 34), ints(2, 2, 3, 34), fractions(2, 3, 2)]
    joints = [joint_heat, fractions(2, 51, 2), ints(256, 2, 51), ints(2, 2, 51)]
    return CenterNetMultiPoseLossCell(net_config), [floats(2, 3, 64, 64), *objects, *joints]


@case("v1.3.0", "research/cv/centernet")
def deformable_upsampling():
    skip_package_init()
    from src.backbone_dla import IDAUp

    return IDAUp(8, 4, enable_dcn=True).set_train(), [floats(2, 8, 6, 6), floats(2, 4, 12, 12)]
