import json
import zlib
from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax

import msops as ms
from msops import nn, ops
from msops.core.settings import target
from msops.core.tensor import tensors_in
from tests.helpers import assert_close, randn, tensor

# What MindSpore 1.5.2 and 1.10.0 gave on a CPU: the parameters, and each output's type, shape and a dozen values.
RECORDED = json.loads(Path(__file__).with_name("transformer_recorded.json").read_text())


def named(name, *shape):
    return np.random.RandomState(zlib.crc32(name.encode())).standard_normal(shape).astype(np.float32)


def fixed(net):
    for weight in net.trainable_params():
        if "past" not in weight.name:
            weight.set_data(tensor(0.4 * named(weight.name, *weight.shape)))
    return net


def causal(queries, keys):
    return tensor([np.tri(queries, keys)] * 2)


X, Y = tensor(named("x", 2, 4, 8)), tensor(named("y", 2, 3, 8))


def whole(**options):
    net = fixed(nn.Transformer(8, 2, 6, 4, 3, 1, 1, **options))
    return net, net(X, causal(4, 4), Y, causal(3, 3), causal(3, 4))


def with_experts(chosen):
    net = fixed(nn.TransformerEncoder(2, 1, 8, 6, 4, 2, moe_config=nn.MoEConfig(3, 1.0, 0.05, chosen)))
    return net, net(X, causal(4, 4))


def attention():
    net = fixed(nn.MultiHeadAttention(2, 3, 4, 8, 2))
    return net, net(Y, X, X, causal(3, 4))


def past():
    net, lengths = fixed(nn.TransformerEncoderLayer(2, 8, 6, 2, 4, use_past=True)), tensor([2, 3], np.int32)
    prompt = net(X, causal(4, 4), tensor([False], bool), lengths)
    net.add_flags_recursive(is_first_iteration=False)
    return net, (prompt, net(tensor(named("z", 2, 1, 8)), causal(1, 4), tensor([True], bool), lengths))


def loss():
    net = nn.transformer.CrossEntropyLoss()
    inputs = tensor(named("l", 3, 4) * 40), tensor([0, 1, 3], np.int32), tensor([1, 1, 0])
    return net, (net(*inputs), ops.GradOperation()(net)(*inputs))


CASES = {
    "plain": whole,
    "post": lambda: whole(post_layernorm_residual=True, hidden_act="relu"),
    "one_expert": lambda: with_experts(1),
    "two_experts": lambda: with_experts(2),
    "attention": attention,
    "past": past,
    "loss": loss,
    "mask": lambda: (net := nn.AttentionMask(3), net(tensor([[2, 1, 0]]))),
}


@pytest.mark.parametrize("title", RECORDED)
def test_blocks_match_real_releases(title):
    release, case = title.split()
    target.choose_release(release)
    net, result = CASES[case]()
    assert {p.name: list(p.shape) for p in net.get_parameters()} == RECORDED[title]["parameters"]
    for output, (dtype, shape, samples) in zip(tensors_in(result), RECORDED[title]["outputs"], strict=True):
        values = output.asnumpy()
        assert (values.dtype, list(values.shape)) == (dtype, shape)
        np.testing.assert_allclose(values.ravel()[:: max(1, values.size // 12)], samples, atol=5e-3, rtol=1e-3)


def test_every_weight_of_a_mixture_gets_a_gradient():
    net, _ = with_experts(2)
    weights = ms.ParameterTuple(net.trainable_params())
    gradients = ops.GradOperation(get_by_list=True)(lambda x: net(x, causal(4, 4))[::2], weights)(X)
    assert [w.name for w, g in zip(weights, gradients) if not g.asnumpy().any() and "dense2.bias" not in w.name] == []


def test_groups_of_tokens_are_routed_apart():
    def encoded(x, groups):
        options = {"moe_config": nn.MoEConfig(2), "parallel_config": nn.TransformerOpParallelConfig(groups)}
        return fixed(nn.TransformerEncoder(len(x), 1, 8, 6, 4, 2, **options))(x, causal(4, 4)[: len(x)])[0]

    assert_close(encoded(X, 2)[1:], encoded(X[1:], 1).asnumpy(), atol=2e-3)


def test_sparse_attention_is_dense_attention_under_its_pattern():
    q, k, v = (randn(2, 1024, 128, seed=seed, dtype=np.float16) * 2 for seed in range(3))
    result = nn.FixedSparseAttention(2, 2, 64, 64)(*map(ms.Tensor, (q, k, v)), tensor(np.ones((2, 1024, 1024))))
    row, column = np.indices((1024, 1024))
    for head in range(2):
        part = np.s_[1, :, 64 * head : 64 * head + 64]
        seen = (column <= row) & ((row // 64 == column // 64) | (column % 64 // 16 == 3 - head))
        scores = q[part].astype(float) @ k[part].astype(float).T / 64
        assert_close(result[part], softmax(np.where(seen, scores, -np.inf), 1) @ v[part], np.float16, atol=1e-2)


def test_an_embedding_gives_its_table_too():
    table = randn(5, 2)
    rows, shared = nn.VocabEmbedding(5, 2, param_init=tensor(table))(tensor([[4, 0]], np.int32))
    assert_close(rows, table[None, [4, 0]])
    assert_close(shared, table)


def test_the_placing_function_sees_every_layer():
    seen = []
    nn.Transformer(8, 2, 6, 4, 3, 2, 1, lambda_func=lambda block, layer_id, offset, **_: seen.append(layer_id + offset))
    assert seen == [0, 1, 2]


def test_arguments_in_their_earlier_places():
    assert nn.FeedForward(2, 2, 0.0, "relu", 1, ms.float16).mapping.weight.dtype == ms.float16
    assert nn.MoEConfig(2, 1.1, 0.05, 1, "jitter").noisy_policy == "jitter"
    target.choose_release("1.5")
    assert nn.TransformerOpParallelConfig(1, 1, 2).pipeline_stage == 2


@pytest.mark.parametrize(
    ("misuse", "error", "cause"),
    [
        (lambda: nn.MultiHeadAttention(2, 3, 3, 8, 3), ValueError, "multiple of 'num_heads'"),
        (lambda: nn.MultiHeadAttention(1, 4, 4, 8, 2)(X, X, X, causal(4, 4)), ValueError, "query_tensor"),
        (lambda: nn.MultiHeadAttention(2, 4, 4, 8, 2)(X, X, X, causal(4, 4), X), TypeError, "use_past"),
        (lambda: nn.TransformerEncoderLayer(2, 8, 6, 2, 4)(X, causal(4, 4), False), TypeError, "use_past"),
        (lambda: nn.FeedForward(8, 2, 0.1)(X.astype("int32")), TypeError, "'x' must be a tensor of"),
        (lambda: nn.Transformer(8, 2, 6, 4, 3, use_past=True), ValueError, "decoder"),
        (lambda: nn.Transformer(8, 2, 6, 4, 3, param_init_type=ms.int64), TypeError, "param_init_type"),
        (lambda: setattr(nn.OpParallelConfig(), "data_parallel", 0), ValueError, "data_parallel"),
        (lambda: nn.EmbeddingOpParallelConfig(vocab_emb_dp=0), TypeError, "vocab_emb_dp"),
        (lambda: nn.MoEConfig(2, num_experts_chosen=3), ValueError, "only 2 experts"),
    ],
)
def test_misuse_names_its_cause(misuse, error, cause):
    with pytest.raises(error, match=cause):
        misuse()
