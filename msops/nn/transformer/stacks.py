"""Encoders, decoders, and the two together. None has an embedding or a last normalisation."""

from collections.abc import Callable
from typing import Any

from ...core.checks import NonNegativeInt, PositiveInt, checked
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ..cell import Cell
from ..layers.containers import CellList
from ._parts import DropoutRate, passed_on
from .configs import MoEConfig, TransformerOpParallelConfig, default_moe_config, default_transformer_config
from .feed_forward import Activation
from .layers import TransformerDecoderLayer, TransformerEncoderLayer

__all__ = ["Transformer", "TransformerDecoder", "TransformerEncoder"]


class Stack(Cell):
    """Layers in a row. It gives the last one's output, each one's keys and values, and with experts their total loss.

    `lambda_func` is called with each new layer, which it used to place on a device.
    """

    def __init__(self, kind: type[Cell], arguments: dict[str, Any]) -> None:
        super().__init__()
        self.num_layers, self.use_moe = arguments["num_layers"], arguments["moe_config"].expert_num > 1
        config, place = arguments["parallel_config"], arguments["lambda_func"]
        split = config.moe_parallel_config if self.use_moe else config.dp_mp_config
        self.blocks = CellList()
        for index in range(self.num_layers):
            block = passed_on(arguments, kind, parallel_config=split)
            if place:
                place(block, layer_id=index, layers=self.num_layers, offset=arguments["offset"], parallel_config=config)
            self.blocks.append(block)

    def _through_layers(self, x: Tensor, *others: Any) -> tuple[Any, ...]:
        presents, losses = [], []
        for block in self.blocks:
            x, present, *loss = block(x, *others)
            presents.append(present)
            losses += loss
        return (x, tuple(presents), sum(losses)) if self.use_moe else (x, tuple(presents))


class TransformerEncoder(Stack):
    """`num_layers` of `TransformerEncoderLayer`, one after another."""

    @checked
    def __init__(
        self,
        batch_size: PositiveInt,
        num_layers: PositiveInt,
        hidden_size: PositiveInt,
        ffn_hidden_size: PositiveInt,
        seq_length: PositiveInt,
        num_heads: PositiveInt,
        attention_dropout_rate: DropoutRate = 0.1,
        hidden_dropout_rate: DropoutRate = 0.1,
        hidden_act: Activation = "gelu",
        post_layernorm_residual: bool = False,
        layernorm_compute_type: mstype.DType = mstype.float32,
        softmax_compute_type: mstype.DType = mstype.float32,
        param_init_type: mstype.DType = mstype.float32,
        lambda_func: Callable[..., Any] | None = None,
        offset: NonNegativeInt = 0,
        use_past: bool = False,
        moe_config: MoEConfig = default_moe_config,
        parallel_config: TransformerOpParallelConfig = default_transformer_config,
    ) -> None:
        super().__init__(TransformerEncoderLayer, locals())

    def construct(
        self,
        hidden_states: Tensor,
        attention_mask: Tensor,
        init_reset: Any = True,
        batch_valid_length: Tensor | None = None,
    ) -> tuple[Any, ...]:
        return self._through_layers(hidden_states, attention_mask, init_reset, batch_valid_length)


class TransformerDecoder(Stack):
    """`num_layers` of `TransformerDecoderLayer`, one after another."""

    @checked
    def __init__(
        self,
        num_layers: PositiveInt,
        batch_size: PositiveInt,
        hidden_size: PositiveInt,
        ffn_hidden_size: PositiveInt,
        src_seq_length: PositiveInt,
        tgt_seq_length: PositiveInt,
        num_heads: PositiveInt,
        attention_dropout_rate: DropoutRate = 0.1,
        hidden_dropout_rate: DropoutRate = 0.1,
        post_layernorm_residual: bool = False,
        layernorm_compute_type: mstype.DType = mstype.float32,
        softmax_compute_type: mstype.DType = mstype.float32,
        param_init_type: mstype.DType = mstype.float32,
        hidden_act: Activation = "gelu",
        lambda_func: Callable[..., Any] | None = None,
        use_past: bool = False,
        offset: NonNegativeInt = 0,
        moe_config: MoEConfig = default_moe_config,
        parallel_config: TransformerOpParallelConfig = default_transformer_config,
    ) -> None:
        super().__init__(TransformerDecoderLayer, locals())

    def construct(
        self,
        hidden_states: Tensor,
        attention_mask: Tensor,
        encoder_output: Tensor | None = None,
        memory_mask: Tensor | None = None,
        init_reset: Any = True,
        batch_valid_length: Tensor | None = None,
    ) -> tuple[Any, ...]:
        return self._through_layers(
            hidden_states, attention_mask, encoder_output, memory_mask, init_reset, batch_valid_length
        )


class Transformer(Cell):
    """An encoder, and a decoder unless `decoder_layers` is 0.

    It gives the last output, the keys and values of each half, and with experts their total loss.
    """

    @checked
    def __init__(
        self,
        hidden_size: PositiveInt,
        batch_size: PositiveInt,
        ffn_hidden_size: PositiveInt,
        src_seq_length: PositiveInt,
        tgt_seq_length: PositiveInt,
        encoder_layers: PositiveInt = 3,
        decoder_layers: NonNegativeInt = 3,
        num_heads: PositiveInt = 2,
        attention_dropout_rate: DropoutRate = 0.1,
        hidden_dropout_rate: DropoutRate = 0.1,
        hidden_act: Activation = "gelu",
        post_layernorm_residual: bool = False,
        layernorm_compute_type: mstype.DType = mstype.float32,
        softmax_compute_type: mstype.DType = mstype.float32,
        param_init_type: mstype.DType = mstype.float32,
        lambda_func: Callable[..., Any] | None = None,
        use_past: bool = False,
        moe_config: MoEConfig = default_moe_config,
        parallel_config: TransformerOpParallelConfig = default_transformer_config,
    ) -> None:
        super().__init__()
        self.batch_size, self.hidden_size, self.use_past = batch_size, hidden_size, use_past
        self.src_seq_length, self.tgt_seq_length = src_seq_length, tgt_seq_length
        self.use_moe = moe_config.expert_num > 1
        self.encoder = passed_on(locals(), TransformerEncoder, num_layers=encoder_layers, seq_length=src_seq_length)
        self.decoder = None
        if decoder_layers:
            self.decoder = passed_on(locals(), TransformerDecoder, num_layers=decoder_layers, offset=encoder_layers)

    def construct(
        self,
        encoder_inputs: Tensor,
        encoder_masks: Tensor,
        decoder_inputs: Tensor | None = None,
        decoder_masks: Tensor | None = None,
        memory_mask: Tensor | None = None,
        init_reset: Any = True,
        batch_valid_length: Tensor | None = None,
    ) -> tuple[Any, ...]:
        past, decoded = (init_reset, batch_valid_length), None
        output, encoded, *losses = self.encoder(encoder_inputs, encoder_masks, *past)
        if self.decoder is not None:
            output, decoded, *loss = self.decoder(decoder_inputs, decoder_masks, output, memory_mask, *past)
            losses += loss
        return (output, encoded, decoded, sum(losses)) if self.use_moe else (output, encoded, decoded)
