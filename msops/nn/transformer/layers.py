"""One layer of an encoder, and one of a decoder. Each step normalises, transforms, and adds what it began with."""

from typing import Any

import numpy as np

from ...core.checks import PositiveInt, checked
from ...core.registry import op
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...core.weights.parameter import Parameter
from ..cell import Cell
from ._parts import DropoutRate, LayerNorm, passed_on, require_float_types, require_input, require_tokens
from .attention import MultiHeadAttention
from .configs import MoEConfig, default_dpmp_config, default_moe_config
from .feed_forward import Activation, BlockConfig, FeedForward, MoE

__all__ = ["TransformerDecoderLayer", "TransformerEncoderLayer"]


class Layer(Cell):
    """It gives its output, its attention's keys and values, and with experts their loss."""

    dtype = mstype.float16
    key_past: Any = None
    value_past: Any = None

    def __init__(self, arguments: dict[str, Any], length: int, memory_length: int | None = None) -> None:
        super().__init__()
        require_float_types(layernorm_compute_type=arguments["layernorm_compute_type"])
        self.batch_size, self.hidden_size, self.seq_length = arguments["batch_size"], arguments["hidden_size"], length
        self.use_past, self.post_layernorm_residual = arguments["use_past"], arguments["post_layernorm_residual"]
        self.use_moe = arguments["moe_config"].expert_num > 1
        self.add, self.mul, self.assign = op.Add(), op.Mul(), op.Assign()

        def layer_norm() -> Cell:
            return LayerNorm([self.hidden_size]).to_float(arguments["layernorm_compute_type"])

        def attention(keys: int) -> Cell:
            split = arguments["parallel_config"].dp_mp_config
            return passed_on(
                arguments, MultiHeadAttention, src_seq_length=length, tgt_seq_length=keys, parallel_config=split
            )

        self.layernorm1, self.layernorm2, self.attention = layer_norm(), layer_norm(), attention(length)
        if memory_length:
            self.cross_attention, self.cross_attention_layernorm = attention(memory_length), layer_norm()
        self.output = passed_on(
            arguments, MoE if self.use_moe else FeedForward, dropout_rate=arguments["hidden_dropout_rate"]
        )

    def _normalised(self, layer_norm: Cell, x: Tensor) -> tuple[Tensor, Tensor]:
        """The input of a step, and what its result is added to."""
        normal = op.cast(layer_norm(x), self.dtype)
        return normal, normal if self.post_layernorm_residual else x

    def _attend_to_self(self, x: Tensor, mask: Tensor, init_reset: Any, lengths: Tensor | None) -> tuple[Tensor, Any]:
        tokens = self.seq_length if self.attention.is_first_iteration or not self.use_past else 1
        require_tokens("x", x, self.batch_size, tokens, self.hidden_size)
        past = (self.key_past, self.value_past)
        if self.use_past:
            require_input("init_reset", init_reset, (1,), dtypes=[mstype.bool_])
            past = (self.key_past * init_reset, self.value_past * init_reset)  # despite its name, False resets
        elif init_reset is not True:
            raise TypeError("'init_reset' needs use_past=True")
        normal, residual = self._normalised(self.layernorm1, x)
        attended, present = self.attention(normal, normal, normal, mask, *past, lengths)
        if self.use_past:
            self.assign(self.key_past, present[0])
            self.assign(self.value_past, present[1])
        return self.add(residual, attended), present

    def _feed_forward(self, x: Tensor, present: tuple[Tensor, ...]) -> tuple[Any, ...]:
        normal, residual = self._normalised(self.layernorm2, x)
        change, *loss = self.output(normal) if self.use_moe else [self.output(normal)]
        return self.add(residual, change), present, *loss


class TransformerEncoderLayer(Layer):
    """Self-attention, then a feed-forward step. With `use_past` it keeps the keys and values between calls."""

    @checked
    def __init__(
        self,
        batch_size: PositiveInt,
        hidden_size: PositiveInt,
        ffn_hidden_size: PositiveInt,
        num_heads: PositiveInt,
        seq_length: PositiveInt,
        attention_dropout_rate: DropoutRate = 0.1,
        hidden_dropout_rate: DropoutRate = 0.1,
        post_layernorm_residual: bool = False,
        layernorm_compute_type: mstype.DType = mstype.float32,
        softmax_compute_type: mstype.DType = mstype.float32,
        param_init_type: mstype.DType = mstype.float32,
        hidden_act: Activation = "gelu",
        use_past: bool = False,
        moe_config: MoEConfig = default_moe_config,
        parallel_config: BlockConfig = default_dpmp_config,
    ) -> None:
        super().__init__(locals(), seq_length)
        if use_past:
            keys = np.zeros((batch_size, num_heads, hidden_size // num_heads, seq_length), np.float16)
            self.key_past = Parameter(Tensor(keys), name="key_past")
            self.value_past = Parameter(Tensor(keys.swapaxes(2, 3)), name="value_past")

    def construct(
        self, x: Tensor, input_mask: Tensor, init_reset: Any = True, batch_valid_length: Tensor | None = None
    ) -> tuple[Any, ...]:
        return self._feed_forward(*self._attend_to_self(x, input_mask, init_reset, batch_valid_length))


class TransformerDecoderLayer(Layer):
    """Self-attention, attention to the encoder's output if there is one, then a feed-forward step."""

    @checked
    def __init__(
        self,
        hidden_size: PositiveInt,
        ffn_hidden_size: PositiveInt,
        num_heads: PositiveInt,
        batch_size: PositiveInt,
        src_seq_length: PositiveInt,
        tgt_seq_length: PositiveInt,
        attention_dropout_rate: DropoutRate = 0.1,
        hidden_dropout_rate: DropoutRate = 0.1,
        post_layernorm_residual: bool = False,
        use_past: bool = False,
        layernorm_compute_type: mstype.DType = mstype.float32,
        softmax_compute_type: mstype.DType = mstype.float32,
        param_init_type: mstype.DType = mstype.float32,
        hidden_act: Activation = "gelu",
        moe_config: MoEConfig = default_moe_config,
        parallel_config: BlockConfig = default_dpmp_config,
    ) -> None:
        if use_past:
            raise ValueError("a decoder layer cannot have use_past=True; only an encoder layer keeps its past")
        super().__init__(locals(), tgt_seq_length, src_seq_length)
        self.src_seq_length, self.tgt_seq_length = src_seq_length, tgt_seq_length

    def construct(
        self,
        hidden_stats: Tensor,
        decoder_mask: Tensor,
        encoder_output: Tensor | None = None,
        memory_mask: Tensor | None = None,
        init_reset: Any = True,
        batch_valid_length: Tensor | None = None,
    ) -> tuple[Any, ...]:
        x, present = self._attend_to_self(hidden_stats, decoder_mask, init_reset, batch_valid_length)
        if encoder_output is not None:
            normal, residual = self._normalised(self.cross_attention_layernorm, x)
            attended, of_memory = self.cross_attention(normal, encoder_output, encoder_output, memory_mask)
            x, present = self.add(residual, attended), present + of_memory
        return self._feed_forward(x, present)
