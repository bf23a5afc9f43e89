"""The projects, each with its data and its flags. All set their own seed, and none drops anything out.

Small batches through many normalised layers magnify rounding, so the deep networks get low learning rates.
JPEG files keep their colours at full resolution, or `RandomCropDecodeResize` would differ at a crop's edge.
"""

from typing import NamedTuple

import numpy as np

from msops.dataset.mindrecord import FileWriter

from ..projects import synthetic
from ..projects.project import Project
from ..sources import copy_of_later_model

MODELS_1_10 = "885fe379d64e24da0db3296f548dce798ca73114"  # the branch r1.10
CASES = {}


class Training(NamedTuple):
    project: Project
    flags: dict
    cores: int = 1


def recorded_on(release):
    def register(function):
        CASES[function.__name__] = release, function
        return function

    return register


def later_project(work, folder):
    return Project(copy_of_later_model(MODELS_1_10, folder, work.folder), work.options)


@recorded_on("1.0.0")
def lenet(work):
    """Default weights, and a shuffle buffer."""
    synthetic.write_mnist(work / "mnist", train=800)
    flags = {"device_target": "CPU", "data_path": work / "mnist", "dataset_sink_mode": False}
    return Training(work.project("v1.0.0", "official/cv/lenet"), flags)


@recorded_on("1.3.0")
def deepfm(work):
    """Weights from `np.random`, a shuffled MindRecord file, and Adam."""
    project = work.project("v1.3.0", "official/recommend/deepfm")
    synthetic.write_criteo(work / "criteo/origin_data/train.txt", 30000)
    layers = [[32, 16, 8, 8], "relu"]
    project.configure("default_config.yaml", data_vocab_size=200, data_emb_dim=4, deep_layer_args=layers)
    project.run("-m", "src.preprocess_data", data_path=f"{work.folder}/criteo/", train_line_count=30000)
    flags = {"device_target": "CPU", "dataset_path": work / "criteo/mindrecord", "batch_size": 2000, "do_eval": False}
    return Training(project, {**flags, "ckpt_path": "ckpt", "train_epochs": 20, "learning_rate": 0.01})


@recorded_on("1.3.0")
def warpctc(work):
    """An LSTM under the CTC loss, from a shuffled and sharded generator."""
    synthetic.write_captchas(work / "captchas", 48)
    flags = {"device_target": "CPU", "train_data_dir": work / "captchas", "batch_size": 8, "hidden_size": 16}
    return Training(work.project("v1.3.0", "official/cv/warpctc"), {**flags, "captcha_width": 32})


@recorded_on("1.3.0")
def resnet18_of_1_3(work):
    """One worker crops and flips CIFAR-10. The weights are Xavier's and truncated, both from `np.random`."""
    synthetic.write_cifar10(work / "cifar/data_batch_1.bin", 10000, seed=1)
    flags = {"device_target": "CPU", "config_path": "resnet18_cifar10_config.yaml", "data_path": work / "cifar"}
    schedule = {"loss_scale": 1, "lr_init": 1e-5, "lr_max": 1e-5, "batch_size": 4, "output_path": "out"}
    return Training(work.project("v1.3.0", "official/cv/resnet"), {**flags, **schedule})


@recorded_on("1.10.0")
def resnet18(work):
    """Two workers crop and flip CIFAR-10. Every weight is initialised twice."""
    synthetic.write_cifar10(work / "cifar/data_batch_1.bin", 10000, seed=1)
    flags = {"device_target": "CPU", "config_path": "config/resnet18_cifar10_config.yaml", "data_path": work / "cifar"}
    schedule = {"loss_scale": 1, "lr_init": 1e-5, "lr_max": 1e-5}
    sizes = {"batch_size": 16, "train_image_size": 64, "output_path": "out"}
    return Training(later_project(work, "official/cv/resnet"), {**flags, **schedule, **sizes}, cores=2)


@recorded_on("1.10.0")
def lstm(work):
    """Two layers in both directions, from shuffled MindRecord rows. A review's words tell its label."""
    random, project = np.random.default_rng(1), later_project(work, "official/nlp/lstm")
    (project.root / "gensim.py").touch()  # it is imported, but only preprocessing uses it
    np.savetxt(work / "weight.txt", random.normal(size=(20, 8)))
    writer = FileWriter(str(work / "aclImdb_train.mindrecord"), 4)
    writer.add_schema({"label": {"type": "int32"}, "feature": {"type": "int32", "shape": [-1]}})
    reviews = [{"label": n % 2, "feature": random.integers(12, size=500, dtype="i4") + n % 2 * 8} for n in range(64)]
    writer.write_raw_data(reviews)
    writer.commit()
    return Training(project, {"preprocess_path": work.folder, "batch_size": 8, "embed_size": 8, "num_hiddens": 8})


@recorded_on("1.10.0")
def tinydarknet(work):
    """Two workers decode, crop, flip and jitter JPEG files, over several epochs."""
    synthetic.write_image_folder(work / "images", 48, 1, subsampling=0)
    flags = {"device_target": "CPU", "config_path": "config/imagenet_config.yaml", "train_data_dir": work / "images"}
    sizes = {"batch_size": 8, "lr_init": 2e-6, "ckpt_save_dir": "out"}
    return Training(later_project(work, "official/cv/tinydarknet"), {**flags, **sizes}, cores=2)
