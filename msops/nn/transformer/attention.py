"""Attention, dense and sparse. In a mask, 1 lets a query see a key."""

import math
from typing import Any, Literal

import numpy as np

from ...core.checks import PositiveInt, checked
from ...core.operands import require_rank
from ...core.registry import op
from ...core.settings import differences
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...ops.primitives.layers.sparse_attention import TILE, tiled, untiled
from ..cell import Cell
from ..layers.activations import Softmax
from ..layers.basic import Dropout
from ._parts import DropoutRate, Linear, require_float_types, require_input, require_multiples, require_tokens
from .configs import OpParallelConfig, default_dpmp_config

__all__ = ["AttentionMask", "FixedSparseAttention", "MultiHeadAttention"]

HIDDEN = -10000.0  # added to the score of a key that a query must not see


def _causal(present: Tensor) -> Tensor:
    """From (..., n) to (..., n, n): a token that is present sees itself, and the earlier ones that are."""
    earlier = Tensor(np.tri(present.shape[-1], dtype=np.float32))
    return op.expand_dims(present, -1) * op.expand_dims(present, -2) * earlier


class AttentionMask(Cell):
    """The causal mask for a batch of sequences, in which 0 marks padding."""

    @checked
    def __init__(self, seq_length: PositiveInt, parallel_config: OpParallelConfig = default_dpmp_config) -> None:
        super().__init__()
        self.seq_length = seq_length

    def construct(self, input_mask: Tensor) -> Tensor:
        require_input("input_mask", input_mask)
        require_rank("input_mask", input_mask, 2)
        require_input("input_mask", input_mask, (len(input_mask), self.seq_length))
        return _causal(op.cast(op.not_equal(input_mask, 0), mstype.float16))


class MultiHeadAttention(Cell):
    """softmax(q · kᵀ / √d) · v in each head. It also gives the keys and values, to be kept for `use_past`.

    With `use_past`, the first call takes the whole prompt. Once the flag `is_first_iteration` is off, a call takes one
    token, whose key and value go into the first free place of `key_past` and `value_past`.
    """

    is_first_iteration = True

    @checked
    def __init__(
        self,
        batch_size: PositiveInt,
        src_seq_length: PositiveInt,
        tgt_seq_length: PositiveInt,
        hidden_size: PositiveInt,
        num_heads: PositiveInt,
        hidden_dropout_rate: DropoutRate = 0.1,
        attention_dropout_rate: DropoutRate = 0.1,
        compute_dtype: mstype.DType = mstype.float16,
        softmax_compute_type: mstype.DType = mstype.float32,
        param_init_type: mstype.DType = mstype.float32,
        use_past: bool = False,
        parallel_config: OpParallelConfig = default_dpmp_config,
    ) -> None:
        super().__init__()
        require_float_types(softmax_compute_type=softmax_compute_type)
        require_multiples("num_heads", num_heads, hidden_size=hidden_size)
        require_multiples("model_parallel", parallel_config.model_parallel, num_heads=num_heads)
        self.batch_size, self.src_seq_length, self.tgt_seq_length = batch_size, src_seq_length, tgt_seq_length
        self.hidden_size, self.n_head, self.size_per_head = hidden_size, num_heads, hidden_size // num_heads
        self.dtype, self.softmax_dtype, self.use_past = compute_dtype, softmax_compute_type, use_past
        types: dict[str, Any] = {"compute_dtype": compute_dtype, "param_init_type": param_init_type}
        self.projection = Linear(hidden_size, hidden_size, transpose_b=False, **types)
        self.dense1, self.dense2, self.dense3 = (Linear(hidden_size, hidden_size, **types) for _ in range(3))
        self.dropout, self.prob_dropout = Dropout(1 - hidden_dropout_rate), Dropout(1 - attention_dropout_rate)
        self.batch_matmul, self.softmax = op.BatchMatMul(), Softmax().to_float(softmax_compute_type)

    def construct(
        self,
        query_tensor: Tensor,
        key_tensor: Tensor,
        value_tensor: Tensor,
        attention_mask: Tensor,
        key_past: Tensor | None = None,
        value_past: Tensor | None = None,
        batch_valid_length: Tensor | None = None,
    ) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        self._check_inputs(query_tensor, key_tensor, value_tensor, attention_mask)
        self._check_past(key_past, value_past, batch_valid_length)
        query = self._by_head(self.dense1, query_tensor, (0, 2, 1, 3))
        key = self._by_head(self.dense2, key_tensor, (0, 2, 3, 1))
        value = self._by_head(self.dense3, value_tensor, (0, 2, 1, 3))
        mask, present = op.expand_dims(attention_mask, 1), (key, value)
        if self._takes_one_token:
            new_key, new_value = self._only_at(op.equal(self._places(), self._filled(key_past)), key, value)
            key, value = present = (key_past + new_key, value_past + new_value)
            mask = op.less(self._places(), self._filled(key))
        elif self.use_past:
            present = self._only_at(op.less(self._places(), op.reshape(batch_valid_length, (-1, 1, 1, 1))), key, value)
        output = op.reshape(self.dropout(self.projection(self._attn(query, key, value, mask))), query_tensor.shape)
        return output if differences.ATTENTION_GIVES_COMPUTE_TYPE else op.cast(output, query_tensor.dtype), present

    def _by_head(self, dense: Cell, x: Tensor, order: tuple[int, ...]) -> Tensor:
        split = (self.batch_size, -1, self.n_head, self.size_per_head)
        return op.transpose(op.reshape(dense(op.cast(x, self.dtype)), split), order)

    def _attn(self, query: Tensor, key: Tensor, value: Tensor, attention_mask: Tensor) -> Tensor:
        half_scale = self.size_per_head**0.25  # before the product, which could overflow float16
        scores = op.cast(self.batch_matmul(query / half_scale, key / half_scale), self.softmax_dtype)
        shares = self.softmax(scores + (1 - op.cast(attention_mask, self.softmax_dtype)) * HIDDEN)
        mixed = self.batch_matmul(self.prob_dropout(op.cast(shares, query.dtype)), value)
        return op.reshape(op.transpose(mixed, (0, 2, 1, 3)), (-1, self.hidden_size))

    @property
    def _takes_one_token(self) -> bool:
        return self.use_past and not self.is_first_iteration

    def _places(self) -> Tensor:
        return Tensor(np.arange(self.tgt_seq_length, dtype=np.int32))

    @staticmethod
    def _filled(keys: Tensor | None) -> Tensor:
        """How many places each sequence has used. A free place is zero, and MindSpore looks at one number of each."""
        used = op.not_equal(keys, 0)[:, :1, :1]
        return op.ReduceSum(keep_dims=True)(op.cast(used, mstype.int32), -1)

    def _only_at(self, chosen: Tensor, key: Tensor, value: Tensor) -> tuple[Tensor, Tensor]:
        chosen = op.cast(chosen, self.dtype)
        return key * chosen, value * op.transpose(chosen, (0, 1, 3, 2))

    def _check_inputs(self, query: Tensor, key: Tensor, value: Tensor, mask: Tensor) -> None:
        queries, keys = (1, 1) if self._takes_one_token else (self.src_seq_length, self.tgt_seq_length)
        require_tokens("query_tensor", query, self.batch_size, queries, self.hidden_size)
        require_tokens("key_tensor", key, self.batch_size, keys, self.hidden_size)
        require_tokens("value_tensor", value, self.batch_size, keys, self.hidden_size)
        require_input("attention_mask", mask, (self.batch_size, queries, self.tgt_seq_length))

    def _check_past(self, keys: Tensor | None, values: Tensor | None, lengths: Tensor | None) -> None:
        batch, heads, width, length = self.batch_size, self.n_head, self.size_per_head, self.tgt_seq_length
        if self.use_past:
            require_input("key_past", keys, (batch, heads, width, length), dtypes=[mstype.float16])
            require_input("value_past", values, (batch, heads, length, width), dtypes=[mstype.float16])
            require_input("batch_valid_length", lengths, (batch,), dtypes=[mstype.int32])
        elif any(given is not None for given in (keys, values, lengths)):
            raise TypeError("'key_past', 'value_past' and 'batch_valid_length' need use_past=True")


class FixedSparseAttention(Cell):
    """softmax(q · kᵀ / d) · v, where a query sees its own block up to itself, and a quarter of each earlier block.

    Only the mask's last row is read: it says which tokens are present, and applies within a block.
    """

    @checked
    def __init__(
        self,
        batch_size: PositiveInt,
        num_heads: PositiveInt,
        size_per_head: Literal[64, 128],
        block_size: Literal[64],
        seq_length: Literal[1024] = 1024,
        num_different_global_patterns: Literal[4] = 4,
        parallel_config: OpParallelConfig = default_dpmp_config,
    ) -> None:
        super().__init__()
        require_multiples("model_parallel", parallel_config.model_parallel, num_heads=num_heads)
        require_multiples("data_parallel", parallel_config.data_parallel, batch_size=batch_size)
        self.batch_size, self.seq_length, self.block_size = batch_size, seq_length, block_size
        self.num_heads, self.size_per_head, self.hidden_size = num_heads, size_per_head, num_heads * size_per_head
        self.matmul_dds, self.matmul_dsd = op.MatmulDDS(batch_size, num_heads), op.DSDMatmul()
        query, key = np.indices((seq_length, seq_length // 4))
        too_late = (key // TILE >= query // block_size).astype(np.float32)
        self.global_mask = tiled(Tensor(np.tile(too_late * HIDDEN, batch_size)))

    def construct(self, q: Tensor, k: Tensor, v: Tensor, attention_mask: Tensor) -> Tensor:
        shape = (self.batch_size, self.seq_length, self.hidden_size)
        for name, x in {"q": q, "k": k, "v": v}.items():
            require_input(name, x, shape, dtypes=[mstype.float16])
        require_input("attention_mask", attention_mask, (self.batch_size, self.seq_length, self.seq_length))
        q, k, v = (tiled(op.reshape(x, (-1, self.hidden_size))) for x in (q, k, v))
        scale = math.sqrt(self.size_per_head)
        shares = self.matmul_dds(q / scale, k / scale, self._local_mask(attention_mask[:, -1]), self.global_mask)
        by_head = untiled(self.matmul_dsd(*shares, op.transpose(v, (1, 0, 3, 2))))
        return op.reshape(op.transpose(by_head, (0, 2, 1, 3)), shape)

    def _local_mask(self, present: Tensor) -> Tensor:
        seen = _causal(op.reshape(present, (self.batch_size, -1, self.block_size)))
        return tiled(op.reshape(op.transpose((1 - seen) * HIDDEN, (0, 2, 1, 3)), (-1, self.seq_length)))
