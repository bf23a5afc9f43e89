"""Normalisation layers."""

from collections.abc import Sequence
from typing import Annotated, Any

from ...communication.management import create_group, get_group_size, get_rank
from ...core.checks import Must, NonNegative, NonNegativeInt, PositiveInt, Probability, checked
from ...core.operands import require_rank
from ...core.registry import op
from ...core.settings import differences
from ...core.tensor import Tensor
from ...core.weights.initializer import initializer
from ...core.weights.parameter import Parameter
from ...ops.primitives.layers._standardizing import standardized
from ...ops.primitives.windows._geometry import Format2D, Format3D
from ..cell import Cell

__all__ = [
    "LRN",
    "BatchNorm1d",
    "BatchNorm2d",
    "BatchNorm3d",
    "GlobalBatchNorm",
    "GroupNorm",
    "InstanceNorm1d",
    "InstanceNorm2d",
    "InstanceNorm3d",
    "LayerNorm",
    "SyncBatchNorm",
]


def _parameter(name: str, init: Any, shape: Any, requires_grad: bool = True) -> Parameter:
    return Parameter(initializer(init, shape), name, requires_grad)


class _BatchNorm(Cell):
    """Standardises each channel: in training by the batch's statistics, and otherwise by their moving averages.

    `momentum` is the weight of the old average. `use_batch_statistics`, unless None, overrides `training`.
    """

    _ranks: tuple[int, ...] = (2, 4)

    @checked
    def __init__(
        self,
        num_features: PositiveInt,
        eps: float = 1e-5,
        momentum: Probability = 0.9,
        affine: bool = True,
        gamma_init: Any = "ones",
        beta_init: Any = "zeros",
        moving_mean_init: Any = "zeros",
        moving_var_init: Any = "ones",
        use_batch_statistics: Annotated[Any, Must("a bool or None", lambda x: x in (None, True, False))] = None,
        data_format: Format2D = "NCHW",
    ) -> None:
        super().__init__()
        self.num_features, self.eps, self.momentum = num_features, eps, 1.0 - momentum
        self.use_batch_statistics, self.format = use_batch_statistics, data_format.upper()
        self.gamma_init, self.beta_init = gamma_init, beta_init
        self.moving_mean_init, self.moving_var_init = moving_mean_init, moving_var_init
        self.moving_mean = _parameter("mean", moving_mean_init, num_features, False)
        self.moving_variance = _parameter("variance", moving_var_init, num_features, False)
        self.gamma = _parameter("gamma", gamma_init, num_features, affine)
        self.beta = _parameter("beta", beta_init, num_features, affine)
        if differences.STATELESS_BATCH_NORM:
            self.bn_train = op.FusedBatchNormEx(1, eps, self.momentum, data_format)
        else:
            self.bn_train = op.BatchNorm(True, eps, self.momentum, data_format)
        self.bn_infer = op.BatchNorm(False, eps, data_format=data_format)

    def construct(self, x: Tensor) -> Tensor:
        if len(op.shape(x)) not in self._ranks:
            ranks = " or ".join(map(str, self._ranks))
            raise ValueError(f"For '{self.cls_name}', 'x' must have rank {ranks}, but has shape {x.shape}")
        from_batch = self.training if self.use_batch_statistics is None else self.use_batch_statistics
        if differences.BATCH_STATISTICS_NEED_TRAINING:
            from_batch = from_batch and self.training
        normalize = self.bn_train if from_batch else self.bn_infer
        return normalize(x, self.gamma, self.beta, self.moving_mean, self.moving_variance)[0]

    def extend_repr(self) -> str:
        names = "gamma", "beta", "moving_mean", "moving_variance"
        parameters = ", ".join(f"{name}={getattr(self, name)!r}" for name in names)
        return f"num_features={self.num_features}, eps={self.eps}, momentum={1.0 - self.momentum}, {parameters}"


class BatchNorm1d(_BatchNorm):
    """gamma · (x - mean) / √(variance + eps) + beta, for each channel of (batch, channels)."""

    _ranks = (2,)


class BatchNorm2d(_BatchNorm):
    """gamma · (x - mean) / √(variance + eps) + beta, for each channel of a batch of images."""

    _ranks = (4,)


class _AmongProcesses(_BatchNorm):
    @checked
    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float = 0.9,
        affine: bool = True,
        gamma_init: Any = "ones",
        beta_init: Any = "zeros",
        moving_mean_init: Any = "zeros",
        moving_var_init: Any = "ones",
        use_batch_statistics: Any = None,
        process_groups: list[list[NonNegativeInt]] | None = None,
    ) -> None:
        inits = gamma_init, beta_init, moving_mean_init, moving_var_init
        super().__init__(num_features, eps, momentum, affine, *inits, use_batch_statistics)
        everyone = list(range(get_group_size()))
        ranks = [rank for group in process_groups or () for rank in group]
        if len(set(ranks)) < len(ranks) or not set(ranks) <= set(everyone):
            raise ValueError(
                f"For '{self.cls_name}', the groups need distinct ranks below {len(everyone)}, not {process_groups}"
            )
        self.process_groups = process_groups
        for group in process_groups or [everyone]:
            if get_rank() in group and len(group) > 1:
                name = f"sync_bn_group{group}"
                create_group(name, group)
                self.bn_train = op.SyncBatchNorm(eps, self.momentum, name, len(group))
                self.is_global, self.group_device_num = True, len(group)


class SyncBatchNorm(_AmongProcesses):
    """Batch normalisation over the batches of all processes, or of this one's group among `process_groups`."""


class GlobalBatchNorm(_AmongProcesses):
    """SyncBatchNorm in groups of `device_num_each_group` consecutive ranks."""

    @checked
    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float = 0.9,
        affine: bool = True,
        gamma_init: Any = "ones",
        beta_init: Any = "zeros",
        moving_mean_init: Any = "zeros",
        moving_var_init: Any = "ones",
        use_batch_statistics: Any = None,
        device_num_each_group: PositiveInt = 2,
    ) -> None:
        size, processes = device_num_each_group, get_group_size()
        if processes % size:
            raise ValueError(f"For 'GlobalBatchNorm', groups of {size} do not divide {processes} processes")
        groups = [list(range(first, first + size)) for first in range(0, processes, size)]
        inits = gamma_init, beta_init, moving_mean_init, moving_var_init
        super().__init__(num_features, eps, momentum, affine, *inits, use_batch_statistics, groups)


class BatchNorm3d(Cell):
    """Batch normalisation of volumes. The parameters are those of its child `bn2d`."""

    @checked
    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float = 0.9,
        affine: bool = True,
        gamma_init: Any = "ones",
        beta_init: Any = "zeros",
        moving_mean_init: Any = "zeros",
        moving_var_init: Any = "ones",
        use_batch_statistics: Any = None,
        data_format: Format3D = "NCDHW",
    ) -> None:
        super().__init__()
        self.format, self.reshape = data_format.upper(), op.Reshape()
        inits = gamma_init, beta_init, moving_mean_init, moving_var_init
        self.bn2d = BatchNorm2d(num_features, eps, momentum, affine, *inits, use_batch_statistics)

    def construct(self, x: Tensor) -> Tensor:
        require_rank("x", x, 5)
        return self.reshape(self.bn2d(self.reshape(x, (*x.shape[:2], -1, x.shape[4]))), x.shape)


class LayerNorm(Cell):
    """gamma · (x - mean) / √(variance + epsilon) + beta, with each sample's statistics from `begin_norm_axis` on."""

    @checked
    def __init__(
        self,
        normalized_shape: Sequence[PositiveInt],
        begin_norm_axis: int = -1,
        begin_params_axis: int = -1,
        gamma_init: Any = "ones",
        beta_init: Any = "zeros",
        epsilon: NonNegative = 1e-7,
    ) -> None:
        super().__init__()
        self.normalized_shape, self.epsilon = normalized_shape, epsilon
        self.begin_norm_axis, self.begin_params_axis = begin_norm_axis, begin_params_axis
        self.gamma = _parameter("gamma", gamma_init, normalized_shape)
        self.beta = _parameter("beta", beta_init, normalized_shape)
        epsilon = 1e-7 if differences.LAYER_NORM_IGNORES_EPSILON else epsilon
        self.layer_norm = op.LayerNorm(begin_norm_axis, begin_params_axis, epsilon)

    def construct(self, input_x: Tensor) -> Tensor:
        return self.layer_norm(input_x, self.gamma, self.beta)[0]

    def extend_repr(self) -> str:
        names = "normalized_shape", "begin_norm_axis", "begin_params_axis", "gamma", "beta"
        return ", ".join(f"{name}={getattr(self, name)!r}" for name in names)


class GroupNorm(Cell):
    """gamma · (x - mean) / √(variance + eps) + beta, with the statistics of each sample's groups of channels."""

    @checked
    def __init__(
        self,
        num_groups: PositiveInt,
        num_channels: PositiveInt,
        eps: NonNegative = 1e-5,
        affine: bool = True,
        gamma_init: Any = "ones",
        beta_init: Any = "zeros",
    ) -> None:
        super().__init__()
        if num_channels % num_groups:
            raise ValueError(f"For 'GroupNorm', {num_groups} groups must divide {num_channels} channels")
        self.num_groups, self.num_channels, self.eps, self.affine = num_groups, num_channels, eps, affine
        shape = (num_channels, 1, 1) if differences.GROUP_NORM_WEIGHTS_HAVE_RANK_3 else num_channels
        if not affine and differences.GROUP_NORM_HAS_CONSTANTS:
            self.gamma, self.beta = initializer(gamma_init, shape), initializer(beta_init, shape)
        else:
            self.gamma = _parameter("gamma", gamma_init, shape, affine)
            self.beta = _parameter("beta", beta_init, shape, affine)

    def construct(self, x: Tensor) -> Tensor:
        require_rank("x", x, 4)
        if x.shape[1] != self.num_channels:
            raise ValueError(f"For 'GroupNorm', 'x' must have {self.num_channels} channels, but has shape {x.shape}")
        return self._cal_output(x)

    def _cal_output(self, x: Tensor) -> Tensor:
        groups = op.reshape(x, (x.shape[0], self.num_groups, -1))
        if differences.GROUP_NORM_IS_UNBIASED:  # the variance was larger by 1 / share
            share = 1 - 1 / groups.shape[2]
            standard = standardized(groups, (2,), self.eps * share)[0] * share**0.5
        else:
            standard, _ = standardized(groups, (2,), self.eps)
        return op.reshape(standard, x.shape) * op.reshape(self.gamma, (-1, 1, 1)) + op.reshape(self.beta, (-1, 1, 1))

    def extend_repr(self) -> str:
        return f"num_groups={self.num_groups}, num_channels={self.num_channels}"


class _InstanceNorm(Cell):
    """Standardises each channel of each sample. Its moving statistics are checkpoint keys, but never move."""

    _rank: int

    @checked
    def __init__(
        self,
        num_features: PositiveInt,
        eps: float = 1e-5,
        momentum: Probability = 0.1,
        affine: bool = True,
        gamma_init: Any = "ones",
        beta_init: Any = "zeros",
        moving_mean_init: Any = "zeros",
        moving_var_init: Any = "ones",
        use_batch_statistics: bool | None = True,
    ) -> None:
        super().__init__()
        self.num_features, self.eps, self.momentum = num_features, eps, momentum
        self.use_batch_statistics = use_batch_statistics
        self.moving_mean = _parameter("mean", moving_mean_init, num_features, False)
        self.moving_variance = _parameter("variance", moving_var_init, num_features, False)
        self.gamma = _parameter("gamma", gamma_init, num_features, affine)
        self.beta = _parameter("beta", beta_init, num_features, affine)
        self.instance_bn = op.InstanceNorm(epsilon=eps, momentum=momentum)
        self.instance_infer = op.InstanceNorm(epsilon=eps, is_training=False)

    def construct(self, x: Tensor) -> Tensor:
        require_rank("x", x, self._rank)
        from_sample = self.training if self.use_batch_statistics is None else self.use_batch_statistics
        normalize = self.instance_bn if from_sample else self.instance_infer
        return normalize(x, self.gamma, self.beta, self.moving_mean, self.moving_variance)[0]

    def extend_repr(self) -> str:
        return f"num_features={self.num_features}, eps={self.eps}, momentum={self.momentum}"


class InstanceNorm1d(_InstanceNorm):
    """Instance normalisation of sequences."""

    _rank = 3


class InstanceNorm2d(_InstanceNorm):
    """Instance normalisation of images."""

    _rank = 4


class InstanceNorm3d(_InstanceNorm):
    """Instance normalisation of volumes."""

    _rank = 5


class LRN(Cell):
    """x / (bias + alpha · Σ x²) ^ beta, with the sum over the channels within `depth_radius`."""

    def __init__(
        self,
        depth_radius: int = 5,
        bias: float = 1.0,
        alpha: float = 1.0,
        beta: float = 0.5,
        norm_region: str = "ACROSS_CHANNELS",
    ) -> None:
        super().__init__()
        self.lrn_op = op.LRN(depth_radius, bias, alpha, beta, norm_region)

    def construct(self, x: Tensor) -> Tensor:
        return self.lrn_op(x)
