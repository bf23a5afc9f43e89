"""Batch normalisation, in the forms that the releases and devices had."""

from typing import Any, Literal

import numpy as np

from ....communication import groups
from ....core.checks import NonNegative, PositiveInt, Probability
from ....core.operands import Array, Floats, FloatTensor, require_min_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import POSITIVE, Call, Draw
from ....core.settings import differences
from ....core.tensor import Tensor
from .._derived import pulled_back
from ..windows._geometry import Format2D, channels_last, in_format, shape_in_format
from ._standardizing import Channels, Epsilon, standardized, standardizing_gradient


class OverBatch(Primitive, family=True):
    """The values for each channel may be float32 beside float16 images, and a `to_float` cell leaves them so."""

    mixes = ("scale", "bias", "mean", "variance", "reserve", "sum", "square_sum", "dscale", "dbias")
    follows_precision = False
    is_training, data_format = True, "NCHW"
    epsilon: float

    def channels(self, x: Array, **vectors: Array | None) -> Channels:
        require_min_rank("x", x, 2)
        x = channels_last(x, self.data_format)
        for name, vector in vectors.items():
            if vector is not None:
                require_shape(name, vector, x.shape[-1:])
        return self.by_channel(x)

    def by_channel(self, x: Array) -> Channels:
        return Channels(x)

    def other_axes(self, rank: int) -> tuple[int, ...]:
        return tuple(range(rank - 1)) if self.data_format == "NHWC" else (0, *range(2, rank))

    def along(self, vector: Tensor, x: Tensor) -> Tensor:
        """A value for each channel, ready to broadcast against `x`."""
        return op.reshape(op.cast(vector, x.dtype), shape_in_format([1] * (x.ndim - 1) + [-1], self.data_format))

    @classmethod
    def sample_attributes(cls, draw: Draw) -> dict[str, Any]:
        return {"epsilon": draw.choice(0.1, 0.5)}

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        attributes = cls.sample_attributes(draw)
        self, shape = cls(**attributes), [draw.side(1, usual=3) for _ in range(draw.integer(2, 4))]
        x, axes = draw.floats(shape_in_format(shape, self.data_format)), self.other_axes(len(shape))
        inputs = {name: draw.floats(shape[-1:]) for name in ("scale", "bias", "mean", "dscale", "dbias")}
        inputs.update(
            x=x, dy=draw.floats(x.shape), variance=draw.floats(shape[-1:], 0.5, 2, POSITIVE), reserve=inputs["bias"]
        )
        exact = x.astype(np.promote_types(x.dtype, np.float32))
        inputs.update(sum=exact.sum(axes), square_sum=np.square(exact).sum(axes))
        if self.is_training and "dy" in cls.signature().positions:
            inputs.update(mean=exact.mean(axes), variance=exact.var(axes))
        return Call(*[inputs[name] for name in cls.signature().positions], **attributes)


def move_towards(moving: Array | None, batch: Array, momentum: float) -> None:
    if moving is not None:
        moving += momentum * (batch - moving)


def _unbiased(variance: Array, count: int) -> Array:
    return variance * (count / max(count - 1, 1))


class BatchNorm(OverBatch):
    """scale · (x - mean) / √(variance + ε) + bias, for each channel; then that mean and variance, twice.

    Training uses the batch's mean and biased variance, and moves the given ones towards them by `momentum`. The GPU and
    Ascend moved the variance towards the unbiased one, which is then also the first variance among the results.
    """

    outputs: tuple[str, ...] = ("out", "batch_mean", "batch_variance", "used_mean", "used_variance")
    own_dtype = outputs[1:]
    constants = ("mean", "variance")

    def __init__(
        self,
        is_training: bool = False,
        epsilon: Epsilon = 1e-5,
        momentum: Probability = 0.1,
        data_format: Format2D = "NCHW",
    ) -> None:
        self.is_training, self.epsilon, self.momentum = is_training, epsilon, momentum
        self.data_format = data_format.upper()

    @property
    def writes(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("mean", "variance") if self.is_training and not differences.STATELESS_BATCH_NORM else ()

    def moments(self, channels: Channels) -> tuple[Array, Array]:
        return channels.moments()

    def kernel(
        self, x: Floats, scale: Floats, bias: Floats, mean: Floats | None, variance: Floats | None
    ) -> tuple[Array, ...]:
        if self.is_training and not self.writes:
            mean = variance = None
        channels = self.channels(x, scale=scale, bias=bias, mean=mean, variance=variance)
        if self.is_training:
            used = self.moments(channels)
            estimate = _unbiased(used[1], channels.count) if differences.BATCH_VARIANCE_IS_UNBIASED else used[1]
            move_towards(mean, used[0], self.momentum)
            move_towards(variance, estimate, self.momentum)
        elif mean is None or variance is None:
            raise TypeError("'mean' and 'variance' must be tensors, except in training")
        else:
            used, estimate = (mean, variance), variance
        centre, spread = (statistic.astype(x.dtype) for statistic in used)
        y = channels.affine(centre, spread, scale / np.sqrt(spread + self.epsilon), bias)
        results = in_format(y, self.data_format), centre, estimate.astype(x.dtype), centre, spread, centre
        return results[: len(self.outputs)]

    def grad(self, dout: Tensor, x: Tensor, scale: Tensor, used_mean: Tensor, used_variance: Tensor) -> Any:
        backward = BatchNormGrad(self.is_training, self.epsilon, self.data_format)
        return backward(dout, x, scale, used_mean, used_variance, used_mean)

    @classmethod
    def sample_attributes(cls, draw: Draw) -> dict[str, Any]:
        choices = {"is_training": draw.boolean(), "data_format": draw.choice("NCHW", "NHWC")}
        return {**super().sample_attributes(draw), **(choices if cls is BatchNorm else {}), "momentum": 0.25}


@attributes
class FusedBatchNorm(BatchNorm):
    """BatchNorm in training. It moves the statistics in every release."""

    writes = ("mean", "variance")

    mode: Literal[0, 1] = 0
    epsilon: Epsilon = 1e-5
    momentum: Probability = 0.1


class FusedBatchNormEx(FusedBatchNorm):
    """FusedBatchNorm, with one more result that only its gradient took."""

    outputs = (*BatchNorm.outputs, "reserve")
    own_dtype = outputs[1:]

    def __init__(
        self,
        mode: Literal[0, 1] = 0,
        epsilon: Epsilon = 1e-5,
        momentum: Probability = 0.1,
        data_format: Format2D = "NCHW",
    ) -> None:
        super().__init__(mode, epsilon, momentum)
        self.data_format = data_format.upper()


def _peers(group: str) -> groups.Group:
    """A process that runs alone needs no group to have been made."""
    return groups.find(group) if groups.place().size > 1 else groups.Group()


class SyncBatchNorm(FusedBatchNorm):
    """FusedBatchNorm over the batches of all ranks of a group, which may differ in size."""

    def __init__(
        self,
        epsilon: Epsilon = 1e-5,
        momentum: Probability = 0.1,
        group: str = "sync_bn_group0",
        device_num: PositiveInt = 2,
    ) -> None:
        self.epsilon, self.momentum, self.group, self.device_num = epsilon, momentum, group, device_num

    def moments(self, channels: Channels) -> tuple[Array, Array]:
        own = np.stack([*channels.moments(), np.full(channels.channels, channels.count)])
        means, variances, counts = np.stack(_peers(self.group).all_gather(own), axis=1)
        mean = np.average(means, 0, counts)
        return mean, np.average(variances + (means - mean) ** 2, 0, counts)

    def grad(self, dout: Tensor, x: Tensor, scale: Tensor, used_mean: Tensor, used_variance: Tensor) -> Any:
        return SyncBatchNormGrad(self.epsilon, self.group, self.device_num)(dout, x, scale, used_mean, used_variance)


class BatchGradient(OverBatch, family=True):
    outputs = ("dx", "dscale", "dbias")
    own_dtype = outputs[1:]
    constants = ("mean", "variance", "reserve")
    surrogate_gradient = True  # in training, the given statistics are differentiated as the functions of x they are

    def pooled(self, sums: Array) -> Array:
        """Sums over the batch, as they are after any exchange with other ranks."""
        return sums

    def gradients(self, dy: Array, x: Array, scale: Array, mean: Array, variance: Array) -> tuple[Array, Array, Array]:
        channels = self.channels(x, scale=scale, mean=mean, variance=variance)
        require_shape("dy", dy, x.shape)
        rows, inverse = channels.matrix(channels_last(dy, self.data_format)), 1 / np.sqrt(variance + self.epsilon)
        sums = np.array([*channels.sums(mean, variance, rows), np.full(channels.channels, channels.count)])
        dbias, weighted, count = self.pooled(sums)
        dscale = weighted * inverse
        if self.is_training:
            slope, offset = dscale * inverse / count, dbias / count
            dx = channels.input_gradient(rows, mean, variance, slope, offset, scale * inverse)
        else:
            dx = (rows * channels.row(scale * inverse)).reshape(channels.shape)
        return in_format(dx, self.data_format), dscale.astype(scale.dtype), dbias.astype(scale.dtype)

    def spelled_out(self, dy: Tensor, x: Tensor, scale: Tensor, mean: Tensor, variance: Tensor) -> tuple[Tensor, ...]:
        axes, scaled = self.other_axes(x.ndim), dy * self.along(scale, x)
        if self.is_training:
            standard, deviation = standardized(x, axes, self.epsilon)
            dx = standardizing_gradient(scaled, standard, deviation, axes)
        else:
            deviation = op.sqrt(self.along(variance, x) + self.epsilon)
            standard, dx = (x - self.along(mean, x)) / deviation, scaled / deviation
        return dx, op.reduce_sum(dy * standard, axes), op.reduce_sum(dy, axes)


class BatchNormGrad(BatchGradient):
    """The gradients of BatchNorm's x, scale and bias, from the mean and the variance that it used."""

    def __init__(self, is_training: bool = False, epsilon: NonNegative = 1e-5, data_format: Format2D = "NCHW") -> None:
        self.is_training, self.epsilon, self.data_format = is_training, epsilon, data_format.upper()

    def kernel(
        self, dy: Floats, x: Floats, scale: Floats, mean: Floats, variance: Floats, reserve: Floats | None = None
    ) -> tuple[Array, Array, Array]:
        return self.gradients(dy, x, scale, mean, variance)

    def compose(
        self,
        dy: FloatTensor,
        x: FloatTensor,
        scale: FloatTensor,
        mean: FloatTensor,
        variance: FloatTensor,
        reserve: Any,
    ) -> tuple[Tensor, ...]:
        return self.spelled_out(dy, x, scale, mean, variance)

    @classmethod
    def sample_attributes(cls, draw: Draw) -> dict[str, Any]:
        choices = {"is_training": draw.boolean(), "data_format": draw.choice("NCHW", "NHWC")}
        return {**super().sample_attributes(draw), **(choices if cls is BatchNormGrad else {})}


class FusedBatchNormGrad(BatchNormGrad, aliases=["FusedBatchNormGradEx"]):
    """BatchNormGrad in training."""

    def __init__(self, epsilon: NonNegative = 0.0, momentum: Probability = 0.1, data_format: Format2D = "NCHW") -> None:
        super().__init__(True, epsilon, data_format)
        self.momentum = momentum


@attributes
class SyncBatchNormGrad(BatchNormGrad):
    """The gradients of SyncBatchNorm's x, scale and bias. The last two are averaged over the ranks, as on Ascend."""

    epsilon: NonNegative = 1e-5
    group: str = "group0"
    device_num: PositiveInt = 2

    def pooled(self, sums: Array) -> Array:
        return _peers(self.group).all_reduce(sums, "sum") / _peers(self.group).size

    def spelled_out(self, dy: Tensor, x: Tensor, scale: Tensor, mean: Tensor, variance: Tensor) -> tuple[Tensor, ...]:
        ranks = _peers(self.group).size

        def pooled_sum(values: Tensor) -> Tensor:
            own = op.reduce_sum(values, self.other_axes(x.ndim))
            return op.AllReduce("sum", self.group)(own) / ranks if ranks > 1 else own

        count = pooled_sum(op.ones_like(x))
        centred = x - self.along(pooled_sum(x) / count, x)
        deviation = self.along(op.sqrt(pooled_sum(op.square(centred)) / count + self.epsilon), x)
        standard = centred / deviation
        dscale, dbias = pooled_sum(dy * standard), pooled_sum(dy)
        remainder = dy - self.along(dbias / count, x) - standard * self.along(dscale / count, x)
        return remainder * self.along(scale, x) / deviation, dscale, dbias


@attributes
class FusedBatchNormGradCPU(BatchGradient):
    """FusedBatchNormGrad, which also takes the bias."""

    epsilon: NonNegative = 0.0
    momentum: Probability = 0.1

    def kernel(
        self, dy: Floats, x: Floats, scale: Floats, bias: Floats, mean: Floats, variance: Floats
    ) -> tuple[Array, Array, Array]:
        require_shape("bias", bias, scale.shape)
        return self.gradients(dy, x, scale, mean, variance)


class BNTrainingReduce(OverBatch):
    """Σ x and Σ x², for each channel: the first half of batch normalisation on Ascend."""

    outputs = ("sum", "square_sum")
    own_dtype = True
    blocks_gradient = True  # BNTrainingUpdate's gradient covers both halves

    def __init__(self, data_format: Format2D = "NCHW") -> None:
        self.data_format = data_format.upper()

    def kernel(self, x: Floats) -> tuple[Array, ...]:
        channels = self.channels(x)
        return tuple(total.astype(x.dtype) for total in channels.sums(*np.zeros((2, channels.channels))))

    @classmethod
    def sample_attributes(cls, draw: Draw) -> dict[str, Any]:
        return {"data_format": draw.choice("NCHW", "NHWC")}


class BNTrainingUpdate(OverBatch):
    """BatchNorm in training, from BNTrainingReduce's sums. The moving variance follows the unbiased one."""

    outputs = ("out", "moved_mean", "moved_variance", "used_mean", "used_variance")
    own_dtype = outputs[1:]
    writes = ("mean", "variance")
    surrogate_gradient = True  # the sums are differentiated as the functions of x they are

    def __init__(
        self, isRef: bool = True, epsilon: Epsilon = 1e-5, factor: Probability = 0.1, data_format: Format2D = "NCHW"
    ) -> None:
        self.isRef, self.epsilon, self.factor, self.data_format = isRef, epsilon, factor, data_format.upper()

    def kernel(
        self, x: Floats, sum: Floats, square_sum: Floats, scale: Floats, bias: Floats, mean: Floats, variance: Floats
    ) -> tuple[Array, ...]:
        channels = self.channels(
            x, sum=sum, square_sum=square_sum, scale=scale, bias=bias, mean=mean, variance=variance
        )
        centre = sum / channels.count
        spread = square_sum / channels.count - centre**2
        move_towards(mean, centre, self.factor)
        move_towards(variance, _unbiased(spread, channels.count), self.factor)
        y = channels.affine(centre, spread, scale / np.sqrt(spread + self.epsilon), bias)
        return in_format(y, self.data_format), mean.copy(), variance.copy(), centre, spread

    def grad(self, dout: Tensor, x: Tensor, scale: Tensor, used_mean: Tensor, used_variance: Tensor) -> Any:
        dx, dscale, dbias = BatchNormGrad(True, self.epsilon, self.data_format)(
            dout, x, scale, used_mean, used_variance
        )
        return dx, None, None, dscale, dbias


class HalfGradient(OverBatch, family=True):
    def __init__(self, epsilon: NonNegative = 1e-4, data_format: Format2D = "NCHW") -> None:
        self.epsilon, self.data_format = epsilon, data_format.upper()


class BNTrainingUpdateGrad(HalfGradient):
    """The gradients of batch normalisation's scale and bias."""

    outputs = ("dscale", "dbias")
    own_dtype = True

    def kernel(self, dy: Floats, x: Floats, mean: Floats, variance: Floats) -> tuple[Array, Array]:
        return BatchNormGrad(False, self.epsilon, self.data_format).gradients(
            dy, x, np.ones_like(mean), mean, variance
        )[1:]


class BNTrainingReduceGrad(HalfGradient):
    """The gradient of batch normalisation's x, from those of its scale and bias."""

    def kernel(
        self, dy: Floats, x: Floats, dscale: Floats, dbias: Floats, scale: Floats, mean: Floats, variance: Floats
    ) -> Array:
        channels = self.channels(x, dscale=dscale, dbias=dbias, scale=scale, mean=mean, variance=variance)
        require_shape("dy", dy, x.shape)
        rows, inverse = channels.matrix(channels_last(dy, self.data_format)), 1 / np.sqrt(variance + self.epsilon)
        slope, offset = dscale * inverse / channels.count, dbias / channels.count
        dx = channels.input_gradient(rows, mean, variance, slope, offset, scale * inverse)
        return in_format(dx, self.data_format)


@attributes
class BatchNormGradGrad(Primitive):
    """The gradients of BatchNormGrad's x, dy and scale, from those of its three results."""

    outputs = ("dx", "ddy", "dscale")
    own_dtype = ("dscale",)
    surrogate_gradient = True
    mixes = ("scale", "mean", "variance", "ddscale", "ddbias")

    is_training: bool = False
    epsilon: NonNegative = 1e-5
    data_format: Format2D = "NCHW"

    def compose(
        self,
        x: FloatTensor,
        dy: FloatTensor,
        scale: FloatTensor,
        mean: FloatTensor,
        variance: FloatTensor,
        ddx: FloatTensor,
        ddscale: FloatTensor,
        ddbias: FloatTensor,
    ) -> tuple[Tensor, ...]:
        first = BatchNormGrad(self.is_training, self.epsilon, self.data_format)
        inputs, incoming = (x, dy, scale), (ddx, ddscale, ddbias)
        return pulled_back(lambda x, dy, scale: first(dy, x, scale, mean, variance), inputs, incoming)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x, dy, ddx = (draw.floats((2, 2, 1, 2)) for _ in range(3))
        scale, mean, variance, ddscale, ddbias = (draw.floats([2], 0.5, 2) for _ in range(5))
        return Call(x, dy, scale, mean, variance, ddx, ddscale, ddbias)
