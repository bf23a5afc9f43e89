"""What is done with each project, and what it must reach.

Unless its docstring says otherwise, a case passes with `--device CPU` under the real release of its tag, given 8 cores:
real releases refuse more num_parallel_workers than cores.
"""

import numpy as np
from scipy import ndimage

from . import synthetic, tfrecord
from .project import metric, numbers_after, require_falling_loss, require_score

CASES = {}


def case(function):
    CASES[function.__name__] = function
    return function


def onnx_predictions(file, images):
    import onnxruntime

    session = onnxruntime.InferenceSession(str(file))
    return session.run(None, {session.get_inputs()[0].name: images.astype(np.float32)})[0].argmax(1)


@case
def lenet_v1_3(work):
    lenet = work.project("v1.3.0", "official/cv/lenet")
    synthetic.write_mnist(work / "mnist")
    flags = {"device_target": work.device, "data_path": work / "mnist"}

    require_falling_loss(lenet.run("train.py", ckpt_path="ckpt", **flags))
    require_score(metric("Accuracy", lenet.run("eval.py", ckpt_path=lenet.checkpoint(), **flags)), above=0.9)

    lenet.run("export.py", ckpt_file=lenet.checkpoint(), file_format="ONNX", **flags)
    images, labels = synthetic.digits(32, seed=3)
    normalised = (ndimage.zoom(images / 255, (1, 32 / 28, 32 / 28), order=1) - 0.1307) / 0.3081
    require_score(np.mean(onnx_predictions(lenet.root / "lenet.onnx", normalised[:, None]) == labels), above=0.8)


@case
def lenet_v0_7(work):
    lenet = work.project("v0.7.0-beta", "official/cv/lenet")
    synthetic.write_mnist(work / "mnist")
    flags = {"device_target": work.device, "data_path": work / "mnist"}

    require_falling_loss(lenet.run("train.py", **flags))
    require_score(metric("Accuracy", lenet.run("eval.py", ckpt_path=lenet.checkpoint(), **flags)), above=0.9)


@case
def resnet18_on_cifar10(work):
    """Real releases read only files of 10000 records; 1.3.0 passes, in float32, on these 32 padded to that."""
    resnet = work.project("v1.3.0", "official/cv/resnet")
    synthetic.write_cifar10(work / "train/data_batch_1.bin", 32, seed=1)
    synthetic.write_cifar10(work / "test/test_batch.bin", 32, seed=2)
    flags = {"device_target": work.device, "config_path": "resnet18_cifar10_config.yaml", "batch_size": 8}

    schedule = {"epoch_size": 8, "warmup_epochs": 1, "lr_init": 0.001, "lr_max": 0.01, "save_checkpoint_epochs": 8}
    if work.device == "CPU":
        schedule["loss_scale"] = 1  # this branch divides the gradients by a scale that it never applied
    require_falling_loss(resnet.run("train.py", data_path=work / "train", output_path="out", **schedule, **flags))
    log = resnet.run("eval.py", data_path=work / "test", checkpoint_file_path=resnet.checkpoint(), **flags)
    require_score(metric("top_1_accuracy", log), above=0.6)


@case
def resnet18_with_thor(work):
    """No real release runs THOR on a CPU: the thresholds rest on a separate K-FAC run with these settings."""
    resnet = work.project("v1.3.0", "official/cv/resnet")
    resnet.run(synthetic.__file__, "image_folder", work / "train", 32, 1)
    resnet.run(synthetic.__file__, "image_folder", work / "test", 32, 2)
    flags = {
        "device_target": work.device,
        "config_path": "resnet50_imagenet2012_Thor_config.yaml",
        "net_name": "resnet18",
        "batch_size": 8,
    }

    schedule = {
        "epoch_size": 8,
        "frequency": 4,
        "lr_init": 0.015,
        "damping_init": 1.0,
        "damping_decay": 1.0,
        "save_checkpoint_epochs": 8,
    }
    require_falling_loss(resnet.run("train.py", data_path=work / "train", output_path="out", **schedule, **flags))
    log = resnet.run("eval.py", data_path=work / "test", checkpoint_file_path=resnet.checkpoint(), **flags)
    require_score(metric("top_1_accuracy", log), above=0.6)


@case
def mobilenetv2_on_image_folder(work):
    mobilenet = work.project("v1.3.0", "official/cv/mobilenetv2")
    mobilenet.run(synthetic.__file__, "image_folder", work / "images/train", 96, 1)
    mobilenet.run(synthetic.__file__, "image_folder", work / "images/validation_preprocess", 48, 2)
    flags = {
        "platform": work.device,
        "dataset_path": work / "images",
        "num_classes": 4,
        "image_height": 32,
        "image_width": 32,
        "batch_size": 16,
    }

    log = mobilenet.run(
        "train.py", pretrain_ckpt="", epoch_size=16, warmup_epochs=1, lr_max=0.005, save_checkpoint_epochs=16, **flags
    )
    require_falling_loss(log, "avg loss: ", to=0.8)
    require_score(metric("acc", mobilenet.run("eval.py", pretrain_ckpt=mobilenet.checkpoint(), **flags)), above=0.6)


@case
def deepfm_on_mindrecord(work):
    deepfm = work.project("v1.3.0", "official/recommend/deepfm")
    synthetic.write_criteo(work / "criteo/origin_data/train.txt", 30000)
    deepfm.configure(
        "default_config.yaml", data_vocab_size=200, data_emb_dim=4, deep_layer_args=[[32, 16, 8, 8], "relu"]
    )
    deepfm.run("-m", "src.preprocess_data", data_path=f"{work.folder}/criteo/", train_line_count=30000)
    flags = {"device_target": work.device, "dataset_path": work / "criteo/mindrecord", "batch_size": 1000}

    require_falling_loss(deepfm.run("train.py", ckpt_path="ckpt", train_epochs=8, learning_rate=0.001, **flags))
    log = deepfm.run("eval.py", checkpoint_path=deepfm.checkpoint(), **flags)
    require_score(numbers_after("AUC: ", log)[-1], above=0.9)


@case
def bert_pretraining_on_tfrecord(work):
    """Refuses the CPU. 1.10.0 passes once Ascend is mapped to it and the overflow flag is emulated."""
    bert = work.project("v1.3.0", "official/nlp/bert")
    tfrecord.write_tfrecord(work / "train/wiki.tfrecord", synthetic.masked_sentences(320, seed=1))
    tfrecord.write_tfrecord(work / "test/wiki.tfrecord", synthetic.masked_sentences(64, seed=2))
    schema = work / "schema.json"
    tfrecord.write_schema(schema, next(synthetic.masked_sentences(1, seed=0)))
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    bert.configure(
        "pretrain_config.yaml",
        base_batch_size=16,
        base_net_cfg=dict(seq_length=8, max_position_embeddings=8, vocab_size=10, **sizes),
        optimizer="AdamWeightDecay",
        AdamWeightDecay={"learning_rate": 0.005, "warmup_steps": 10, "power": 1.0},
    )

    log = bert.run("run_pretrain.py", data_dir=work / "train", epoch_size=10, data_sink_steps=5)
    require_falling_loss(log, r"outputs are \(Tensor\(shape=\[1?\], dtype=Float32, value=\s*\[?\s*", to=0.5)
    log = bert.run(
        "pretrain_eval.py", data_file=work / "test/wiki.tfrecord", schema_file=schema, finetune_ckpt=bert.checkpoint()
    )
    require_score(numbers_after(r"Accuracy is: \s*\[?", log)[-1], above=0.6)


@case
def gat_on_graph_mindrecord(work):
    """train.py hard-codes Ascend. 1.10.0 passes once Ascend is mapped to the CPU."""
    converter = work.project("v1.3.0", "utils/graph_to_mindrecord")
    converter.run(synthetic.__file__, "cora", work / "cora", 120, 40)
    converter.run(
        "writer.py",
        mindrecord_script="cora",
        graph_api_args=work / "cora",
        mindrecord_file=work / "cora_mr",
        mindrecord_header_size_by_bit=18,
        mindrecord_page_size_by_bit=20,
    )
    gat = work.project("v1.3.0", "official/gnn/gat")
    gat.configure("default_config.yaml", n_heads=[2, 1], lr=0.02, num_epochs=100, attn_dropout=0.2, feature_dropout=0.2)

    log = gat.run("train.py", data_dir=work / "cora_mr", train_nodes_num=40, eval_nodes_num=40, test_nodes_num=40)
    require_falling_loss(log, "train loss=")
    gat.checkpoint("gat.ckpt")  # fails if there is none
    require_score(numbers_after("test acc=", log)[-1], above=0.7)
