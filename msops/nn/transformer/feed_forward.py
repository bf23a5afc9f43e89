"""What a layer does to each token alone: one network, or a mixture of experts."""

import math
from typing import Annotated, Any

import numpy as np

from ...core.checks import Must, PositiveInt, checked
from ...core.operands import require_rank
from ...core.registry import op
from ...core.settings import differences
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...ops.functional.arrays import ones_at
from ..cell import Cell
from ..layers.basic import Dense, Dropout
from ._parts import DropoutRate, Linear, passed_on, require_input, require_multiples
from .configs import MoEConfig, MoEParallelConfig, OpParallelConfig, default_dpmp_config, default_moe_config

__all__ = ["FeedForward"]

Activation = Annotated[str, Must("not 'logsoftmax'", lambda name: name.lower() != "logsoftmax")]
BlockConfig = OpParallelConfig | MoEParallelConfig


class FeedForward(Cell):
    """dropout(activation(x · W₁ + b₁) · W₂ + b₂), in float16."""

    @checked
    def __init__(
        self,
        hidden_size: PositiveInt,
        ffn_hidden_size: PositiveInt,
        dropout_rate: DropoutRate,
        hidden_act: Activation = "gelu",
        expert_num: PositiveInt = 1,
        expert_group_size: Any = None,
        param_init_type: Any = mstype.float32,
        parallel_config: BlockConfig = default_dpmp_config,
    ) -> None:
        super().__init__()
        if isinstance(expert_group_size, mstype.DType):  # earlier releases lack that argument
            parallel_config = param_init_type if isinstance(param_init_type, BlockConfig) else parallel_config
            param_init_type = expert_group_size
        sizes = {"hidden_size": hidden_size, "ffn_hidden_size": ffn_hidden_size}
        require_multiples("model_parallel", parallel_config.model_parallel, **sizes)
        shared = {"transpose_b": False, "expert_num": expert_num, "param_init_type": param_init_type}
        self.mapping = Linear(hidden_size, ffn_hidden_size, activation=hidden_act, **shared)
        self.projection = Linear(ffn_hidden_size, hidden_size, **shared)
        self.dropout = Dropout(1 - dropout_rate)

    def construct(self, x: Tensor) -> Tensor:
        require_input("x", x)
        require_rank("x", x, 2, 3)
        return self.dropout(self.projection(self.mapping(op.cast(x, mstype.float16))))


class Router(Cell):
    """Seats each token with its likeliest experts, first come first served. One that finds no seat is dropped.

    From (groups, tokens, width) it gives the weight of each token in each seat, as (groups, tokens, experts, seats),
    and a loss that is least when the experts are equally busy.
    """

    def __init__(self, d_model: int, moe_config: MoEConfig) -> None:
        super().__init__()
        self.config, self.training = moe_config, True
        self.noise = Tensor(1 + moe_config.noisy_epsilon * np.random.uniform(-1, 1, d_model), mstype.float32)
        self.dense = Dense(d_model, moe_config.expert_num, has_bias=False)

    def construct(self, x: Tensor) -> tuple[Tensor, Tensor]:
        experts, choices = self.config.expert_num, self.config.num_experts_chosen
        seats = math.ceil(choices * x.shape[1] * self.config.capacity_factor / experts)
        x = op.cast(x, mstype.float32)
        odds = op.Softmax()(self.dense(x * self.noise if self.config.noisy_policy and self.training else x))
        weights: Any = 0
        loss: Any = 0
        taken: Any = 0
        for _ in range(choices):
            best, gate = op.ArgMaxWithValue(-1)(odds)
            wanted = ones_at(best, experts)
            loss = loss + self._imbalance(wanted, odds / (odds.sum(-1, keepdims=True) + 1e-9))
            seat = op.CumSum(exclusive=True)(wanted, 1) + taken
            seated = wanted * op.cast(seat < seats, mstype.float32)
            share = op.expand_dims(gate, -1) * seated
            weights = weights + op.expand_dims(share, -1) * ones_at(op.cast(seat, mstype.int32), seats)
            taken, odds = taken + seated.sum(1, keepdims=True), odds * (1 - seated)
        if not differences.GATES_ARE_NOT_NORMALISED:
            weights = weights / (weights.sum((2, 3), keepdims=True) + 1e-9)
        return weights, loss

    def _imbalance(self, wanted: Tensor, odds: Tensor) -> Tensor:
        return (wanted.mean(1) * odds.mean(1)).mean() * self.config.expert_num**2


class MoE(Cell):
    """The weighted sum of what a token's experts make of it, and the router's loss.

    Each of the `data_parallel` groups of tokens is routed by itself.
    """

    @checked
    def __init__(
        self,
        hidden_size: PositiveInt,
        ffn_hidden_size: PositiveInt,
        dropout_rate: DropoutRate,
        hidden_act: Activation = "gelu",
        param_init_type: mstype.DType = mstype.float32,
        moe_config: MoEConfig = default_moe_config,
        parallel_config: BlockConfig = default_dpmp_config,
    ) -> None:
        super().__init__()
        self.hidden_size, self.dp_group = hidden_size, parallel_config.data_parallel
        self.expert_dim, self.aux_loss_factor = moe_config.expert_num, moe_config.aux_loss_factor
        self.ffn = passed_on(locals(), FeedForward, expert_num=moe_config.expert_num)
        self.router = Router(hidden_size, moe_config)

    def construct(self, input_tensor: Tensor) -> tuple[Tensor, Tensor]:
        groups, width = self.dp_group, self.hidden_size
        require_multiples("data_parallel", groups, tokens=math.prod(input_tensor.shape[:-1]))
        tokens = op.reshape(input_tensor, (groups, -1, width))
        weights, loss = self.router(tokens)
        weights = op.reshape(weights, (*tokens.shape[:2], -1))
        seated = op.BatchMatMul(transpose_a=True)(op.cast(op.not_equal(weights, 0), tokens.dtype), tokens)
        answers = self.ffn(op.reshape(self._swapped(seated, groups, self.expert_dim), (-1, width)))
        answers = op.reshape(self._swapped(answers, self.expert_dim, groups), (groups, -1, width))
        mixed = op.BatchMatMul()(op.cast(weights, answers.dtype), answers)
        return op.reshape(mixed, input_tensor.shape), self.aux_loss_factor * loss

    @staticmethod
    def _swapped(x: Tensor, outer: int, inner: int) -> Tensor:
        return op.transpose(op.reshape(x, (outer, inner, -1)), (1, 0, 2))
