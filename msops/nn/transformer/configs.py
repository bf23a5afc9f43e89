"""How a transformer was spread over devices, and how many experts it has."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from ...core.checks import Must, PositiveInt, Probability, annotations_of, requirement
from ...core.settings import differences

__all__ = [
    "EmbeddingOpParallelConfig",
    "MoEConfig",
    "OpParallelConfig",
    "TransformerOpParallelConfig",
    "TransformerRecomputeConfig",
]


class Config:
    """Settings, which are checked against the class's annotations whenever they are assigned."""

    def __setattr__(self, name: str, value: Any) -> None:
        requirement(annotations_of(type(self)).get(name, Any)).enforce(name, value)
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({settings})"


class Split(Config):
    """Into how many parts the batch and the weights were cut. Only the routing to experts depends on it."""

    data_parallel: PositiveInt
    model_parallel: PositiveInt

    def __init__(self, data_parallel: int = 1, model_parallel: int = 1) -> None:
        self.data_parallel, self.model_parallel = data_parallel, model_parallel

    @property
    def dp_mp_config(self) -> OpParallelConfig:
        return OpParallelConfig(self.data_parallel, self.model_parallel)

    dpmp = dp_mp_config


class OpParallelConfig(Split):
    """For a single block."""


class EmbeddingOpParallelConfig(Split):
    """For an embedding, whose table was whole on each device if `vocab_emb_dp`."""

    vocab_emb_dp: bool

    def __init__(self, data_parallel: int = 1, model_parallel: int = 1, vocab_emb_dp: bool = True) -> None:
        super().__init__(data_parallel, model_parallel)
        self.vocab_emb_dp = vocab_emb_dp


class MoEParallelConfig(Split):
    """For a block with experts."""

    expert_parallel: PositiveInt

    def __init__(self, data_parallel: int = 1, model_parallel: int = 1, expert_parallel: int = 1) -> None:
        super().__init__(data_parallel, model_parallel)
        self.expert_parallel = expert_parallel


class TransformerRecomputeConfig(Config):
    """What was computed again in the backward pass, to save a device's memory."""

    recompute: bool
    parallel_optimizer_comm_recompute: bool
    mp_comm_recompute: bool
    recompute_slice_activation: bool

    def __init__(
        self,
        recompute: bool = False,
        parallel_optimizer_comm_recompute: bool = False,
        mp_comm_recompute: bool = True,
        recompute_slice_activation: bool = False,
    ) -> None:
        self.recompute, self.parallel_optimizer_comm_recompute = recompute, parallel_optimizer_comm_recompute
        self.mp_comm_recompute, self.recompute_slice_activation = mp_comm_recompute, recompute_slice_activation

    def __bool__(self) -> bool:
        return self.recompute  # it took the place of a bool


class TransformerOpParallelConfig(Split):
    """For a stack of layers."""

    expert_parallel: PositiveInt
    pipeline_stage: PositiveInt
    micro_batch_num: PositiveInt
    recompute: bool | TransformerRecomputeConfig
    optimizer_shard: bool
    gradient_aggregation_group: PositiveInt
    vocab_emb_dp: bool

    def __init__(self, data_parallel: int = 1, model_parallel: int = 1, *args: Any, **kwargs: Any) -> None:
        super().__init__(data_parallel, model_parallel)
        if args and differences.CONFIG_LACKS_EXPERT_PARALLEL:
            args = (1, *args)
        self._set_the_rest(*args, **kwargs)

    def _set_the_rest(
        self,
        expert_parallel: int = 1,
        pipeline_stage: int = 1,
        micro_batch_num: int = 1,
        recompute: bool | TransformerRecomputeConfig | None = None,
        optimizer_shard: bool = False,
        gradient_aggregation_group: int = 4,
        vocab_emb_dp: bool = True,
    ) -> None:
        self.expert_parallel, self.pipeline_stage = expert_parallel, pipeline_stage
        self.micro_batch_num, self.optimizer_shard = micro_batch_num, optimizer_shard
        self.recompute = TransformerRecomputeConfig() if recompute is None else recompute
        self.gradient_aggregation_group, self.vocab_emb_dp = gradient_aggregation_group, vocab_emb_dp

    @property
    def embedding_dp_mp_config(self) -> EmbeddingOpParallelConfig:
        return EmbeddingOpParallelConfig(self.data_parallel, self.model_parallel, self.vocab_emb_dp)

    @property
    def moe_parallel_config(self) -> MoEParallelConfig:
        return MoEParallelConfig(self.data_parallel, self.model_parallel, self.expert_parallel)


class MoEConfig(Config):
    """Each token goes to `num_experts_chosen` experts, which take up to `capacity_factor` times their fair share."""

    expert_num: PositiveInt
    capacity_factor: Annotated[float, Must("1 or more", lambda factor: factor >= 1)]
    aux_loss_factor: Annotated[float, Must("from 0 to below 1", lambda factor: 0 <= factor < 1)]
    num_experts_chosen: PositiveInt
    expert_group_size: PositiveInt | None
    noisy_policy: Literal["jitter"] | None
    noisy_epsilon: Probability

    def __init__(
        self,
        expert_num: int = 1,
        capacity_factor: float = 1.1,
        aux_loss_factor: float = 0.05,
        num_experts_chosen: int = 1,
        expert_group_size: Any = None,
        noisy_epsilon: float = 0.01,
        noisy_policy: Any = None,
    ) -> None:
        if isinstance(expert_group_size, str):  # in 1.5 the fifth argument is the policy
            expert_group_size, noisy_policy = None, expert_group_size
        self.expert_num, self.num_experts_chosen = expert_num, num_experts_chosen
        self.capacity_factor, self.aux_loss_factor = capacity_factor, aux_loss_factor
        self.expert_group_size, self.noisy_policy, self.noisy_epsilon = expert_group_size, noisy_policy, noisy_epsilon
        if num_experts_chosen > expert_num:
            raise ValueError(f"'num_experts_chosen' is {num_experts_chosen}, but there are only {expert_num} experts")


default_dpmp_config = OpParallelConfig()
default_embedding_parallel_config = EmbeddingOpParallelConfig()
default_moeparallel_config = MoEParallelConfig()
default_transformer_config = TransformerOpParallelConfig()
default_moe_config = MoEConfig()
