"""Recommenders and graph networks."""

from types import SimpleNamespace

import numpy as np

from .common import case, floats, ints, stand_in_for

BATCH, FIELDS, VOCABULARY, NODES = 6, 5, 20, 12


def clicks():
    return [ints(VOCABULARY, BATCH, FIELDS), floats(BATCH, FIELDS), ints(2, BATCH, 1, dtype=np.float32)]


def adjacency():
    links = ints(5, NODES, NODES) == 0
    return (links | links.T | np.eye(NODES, dtype=bool)).astype(np.float32)


def node_labels():
    return np.eye(3, dtype=np.float32)[ints(3, NODES)], np.float32(np.arange(NODES) < 8)


@case("v1.3.0", "official/recommend/wide_and_deep")
def wide_and_deep():
    from src.model_utils.config import config
    from src.wide_and_deep import NetWithLossClass, WideDeepModel

    vars(config).update(batch_size=BATCH, field_size=FIELDS, vocab_size=VOCABULARY, emb_dim=4)
    vars(config).update(deep_layer_dim=[16, 12, 8, 8], dropout_flag=False)
    return NetWithLossClass(WideDeepModel(config), config), clicks()


@case("v1.3.0", "official/recommend/deepfm")
def deepfm():
    stand_in_for("sklearn.metrics")
    from src.deepfm import DeepFMModel, NetWithLossClass

    config = SimpleNamespace(batch_size=BATCH, data_field_size=FIELDS, data_vocab_size=VOCABULARY, data_emb_dim=4)
    vars(config).update(deep_layer_args=[[16, 12, 8, 8], "relu"], keep_prob=1.0, convert_dtype=False)
    vars(config).update(init_args=[-0.01, 0.01], weight_bias_init=["normal", "normal"])
    return NetWithLossClass(DeepFMModel(config), l2_coef=1e-2), clicks()


@case("v1.1.1", "official/recommend/ncf")
def ncf():
    from src.ncf import NCFModel, NetWithLossClass

    net = NetWithLossClass(NCFModel(9, 11, 8, [32, 16, 8], 0, [0, 0, 0], 8))
    valid = np.float32(np.arange(BATCH) < 5)[:, None]
    return net, [ints(9, BATCH, 1), ints(11, BATCH, 1), ints(2, BATCH, 1), valid]


@case("v1.3.0", "official/gnn/gcn")
def gcn():
    from src.gcn import GCN
    from src.metrics import LossWrapper

    net = GCN(SimpleNamespace(hidden1=8, dropout=0.0), input_dim=7, output_dim=3)
    links = adjacency()
    return LossWrapper(net, *node_labels(), 5e-2), [links / links.sum(1, keepdims=True), floats(NODES, 7)]


@case("v0.5.0-beta", "gat")
def gat_v0_5():
    """Up to 1.0.0 the CPU has no Maximum, and later releases dropped _checkparam.check_int_positive."""
    from src.gat import GAT

    return GAT(floats(1, NODES, 7), -1e9 * (1 - adjacency()[None]), 7, 3, NODES, [4], [2, 1]), []
