"""Language models, translators and text classifiers."""

from types import SimpleNamespace

import numpy as np

from .common import case, floats, ints, stand_in_for

BATCH, LENGTH, VOCABULARY = 2, 8, 40
ENCODER = {
    "seq_length": LENGTH,
    "vocab_size": VOCABULARY,
    "hidden_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 24,
    "hidden_dropout_prob": 0.0,
    "attention_probs_dropout_prob": 0.0,
    "max_position_embeddings": 16,
}


def tokens(key=0, length=LENGTH):
    return ints(VOCABULARY, BATCH, length, key=key)


def padding_mask():
    return (np.arange(LENGTH) < np.array([[LENGTH], [5]])).astype(np.int32)


def pretraining_batch():
    sentences = [tokens(), padding_mask(), ints(2, BATCH, LENGTH), ints(2, BATCH, 1)]
    return sentences + [ints(5, BATCH, 3), tokens(length=3), np.float32([[1, 1, 1], [1, 1, 0]])]


@case("v1.3.0", "official/nlp/bert")
def bert_pretraining():
    from src import BertConfig, BertNetworkWithLoss

    return BertNetworkWithLoss(BertConfig(**ENCODER), True), pretraining_batch()


@case("v0.5.0-beta", "bert")
def bert_pretraining_v0_5():
    """0.7.0 has no Cast on the CPU, and later releases dropped mindspore.train.parallel_utils."""
    from src import BertConfig, BertNetworkWithLoss

    return BertNetworkWithLoss(BertConfig(BATCH, **ENCODER), True, use_one_hot_embeddings=True), pretraining_batch()


@case("v1.0.1", "official/nlp/bert_thor", device="Ascend")
def bert_thor():
    """The Cus* operators import Ascend's kernel compiler as soon as they are constructed."""
    from mindspore import float16
    from src import BertConfig, BertNetworkWithLoss

    sizes = dict(ENCODER, hidden_size=128, intermediate_size=256, num_hidden_layers=1)
    return BertNetworkWithLoss(BertConfig(BATCH, compute_type=float16, **sizes), True), pretraining_batch()


@case("v1.1.1", "official/nlp/tinybert")
def tinybert():
    from src.tinybert_model import BertConfig, TinyBertModel

    return TinyBertModel(BertConfig(**ENCODER), True), [tokens(), ints(2, BATCH, LENGTH), padding_mask()]


@case("v1.3.0", "official/nlp/transformer")
def transformer_loss():
    from src.transformer_for_train import TransformerNetworkWithLoss
    from src.transformer_model import TransformerConfig

    net = TransformerNetworkWithLoss(TransformerConfig(BATCH, **ENCODER), True)
    return net, [tokens(0), padding_mask(), tokens(1), padding_mask(), tokens(2), padding_mask()]


@case("v1.3.0", "official/nlp/transformer", gradients=False)
def transformer_beam_search():
    from src.transformer_model import TransformerConfig, TransformerModel

    config = TransformerConfig(BATCH, beam_width=3, max_decode_length=4, **dict(ENCODER, num_hidden_layers=1))
    return TransformerModel(config, False), [tokens(), padding_mask()]


@case("v1.3.0", "official/nlp/gpt")
def gpt():
    from mindspore import float32
    from src.gpt import GPT, CrossEntropyLoss, GPTWithLoss
    from src.utils import GPTConfig

    config = GPTConfig(
        BATCH, LENGTH, VOCABULARY, 16, num_layers=2, num_heads=2, dropout_rate=0.0, compute_dtype=float32
    )
    return GPTWithLoss(GPT(config), CrossEntropyLoss(config), eos_token=0), [tokens(length=LENGTH + 1)]


def sentiment_net():
    stand_in_for("gensim")
    from mindspore import Tensor
    from src.lstm import SentimentNet

    net = SentimentNet(VOCABULARY, 4, 3, 2, True, 2, Tensor(floats(VOCABULARY, 4)), BATCH)
    return net, [tokens(length=500)]


@case("v1.3.0", "official/nlp/lstm")
def lstm():
    return sentiment_net()


@case("v0.5.0-beta", "lstm", device="GPU")
def lstm_gpu_v0_5():
    """Takes the GPU branch, where nn.LSTM holds one flat weight; real releases refuse that device without a GPU."""
    return sentiment_net()


@case("v1.3.0", "official/nlp/gru", device="Ascend")
def gru():
    """No real release has a CPU kernel for DynamicGRUV2."""
    from src.seq2seq import Seq2Seq

    sizes = {
        "hidden_size": 16,
        "encoder_embedding_size": 16,
        "decoder_embedding_size": 16,
        "max_length": 4,
        "batch_size": BATCH,
    }
    config = SimpleNamespace(src_vocab_size=VOCABULARY, trg_vocab_size=VOCABULARY, **sizes)
    return Seq2Seq(config), [tokens(0, 4), tokens(1, 4), np.ones((BATCH, 1), bool)]


@case("v1.3.0", "official/nlp/gnmt_v2", device="Ascend")
def gnmt():
    """No real release has a CPU kernel for DynamicRNN."""
    stand_in_for("sacremoses", "subword_nmt", "subword_nmt.apply_bpe")
    from mindspore import float16, float32
    from src.gnmt_model import GNMTNetworkWithLoss

    config = SimpleNamespace(**dict(ENCODER, num_hidden_layers=4), batch_size=BATCH, attention_dropout_prob=0.0)
    vars(config).update(dtype=float32, compute_type=float16, initializer_range=0.1, label_smoothing=0.1)
    vars(config).update(
        input_mask_from_dataset=False, beam_width=2, length_penalty_weight=0.6, max_decode_length=LENGTH
    )
    return GNMTNetworkWithLoss(config, True), [tokens(0), padding_mask(), tokens(1), tokens(2), padding_mask()]


@case("v1.3.0", "official/nlp/textcnn")
def textcnn():
    from src.textcnn import TextCNN

    return TextCNN(VOCABULARY, LENGTH, num_classes=3, vec_length=6), [tokens()]


@case("v1.3.0", "official/nlp/fasttext")
def fasttext():
    from src.fasttext_train import FastTextNetWithLoss

    lengths = padding_mask().sum(1, keepdims=True, dtype=np.int32)
    return FastTextNetWithLoss(VOCABULARY, 16, 4), [tokens() * padding_mask(), lengths, ints(4, BATCH, 1)]
