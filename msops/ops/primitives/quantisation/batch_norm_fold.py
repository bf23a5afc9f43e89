"""Batch normalisation folded into a convolution's weights, so that training quantises the weights that inference uses.

BatchNormFold measures the plain convolution. CorrectionMul scales the weights by gamma / running_std. BatchNormFold2
corrects the second convolution to the batch's statistics, and adds the shift. From step `freeze_bn` on, the running
statistics stand in for the batch's. Names with a D are Ascend's forms, which have no step and never froze.

These ran only on Ascend or the GPU. They are derived from upstream's source, and were not compared with hardware.
"""

import numpy as np

from ....core.checks import NonNegativeInt, Positive, Probability
from ....core.operands import Array, Floats, FloatTensor, Ints, IntTensor, normal_axis, require_shape
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.settings import differences
from ....core.tensor import Tensor


@attributes
class Folding(Primitive, family=True):
    """An operator on one tensor and some vectors, each with a value for each of its channels."""

    channel_axis = 1
    is_training = True

    freeze_bn: NonNegativeInt | bool = 0

    def is_frozen(self, global_step: Array | Tensor) -> bool:
        require_shape("global_step", global_step, [1])
        return not self.is_training or int(global_step[0]) >= self.freeze_bn

    def require_channels(self, x: Array | Tensor, **vectors: Array | Tensor) -> None:
        for name, vector in vectors.items():
            require_shape(name, vector, [x.shape[normal_axis(self.channel_axis, x.ndim)]])

    def other_axes(self, x: Array | Tensor) -> tuple[int, ...]:
        return tuple(axis for axis in range(x.ndim) if axis != normal_axis(self.channel_axis, x.ndim))

    def spread(self, vector: Tensor, x: Tensor) -> Tensor:
        return op.reshape(vector, [-1 if axis == self.channel_axis else 1 for axis in range(x.ndim)])

    def summed(self, x: Tensor) -> Tensor:
        return op.reduce_sum(x, self.other_axes(x)) if x.ndim > 1 else x

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        """The inputs are told apart by their names. Every vector is positive, as a deviation must be."""
        shape = (draw.side(2, 3), *draw.shape(3, 3, min_side=1, max_side=2))
        inputs = [
            draw.floats(shape) if name in ("x", "dy", "mul_dx") else draw.floats([shape[cls.channel_axis]], 0.5, 2)
            for name in cls.signature().positions
        ]
        if "global_step" in cls.signature().positions:
            return Call(*inputs[:-1], draw.ints([1], 0, 3), freeze_bn=2)
        return Call(*inputs)


class Statistics(Folding, family=True):
    def __init__(
        self, momentum: Probability = 0.9, epsilon: Positive = 1e-5, is_training: bool = True, freeze_bn: int = 0
    ) -> None:
        super().__init__(freeze_bn)
        self.momentum, self.epsilon, self.is_training = momentum, epsilon, is_training

    def moved(self, x: Array, mean: Array, variance: Array, batch: tuple[Array, Array]) -> tuple[Array, Array]:
        """The running statistics after this batch. The variance that is kept is the unbiased one."""
        count, share = x.size // len(mean), 1 - self.momentum
        unbiased = batch[1] * (count / max(count - 1, 1))
        return mean + share * (batch[0] - mean), variance + share * (unbiased - variance)


class BatchNormFold(Statistics):
    """The mean and deviation of each channel in the batch, and the running ones as they were before it moved them.

    When frozen or not training, the batch's are given as 0 and 1.
    """

    outputs = ("batch_mean", "batch_std", "running_mean", "running_std")
    writes = constants = ("mean", "variance")

    def kernel(self, x: Floats, mean: Floats, variance: Floats, global_step: Ints) -> tuple[Array, ...]:
        self.require_channels(x, mean=mean, variance=variance)
        running = mean.copy(), np.sqrt(variance + self.epsilon)
        if self.is_frozen(global_step):
            return np.zeros_like(mean), np.ones_like(mean), *running
        batch = x.mean(self.other_axes(x)), x.var(self.other_axes(x))
        mean[:], variance[:] = self.moved(x, mean, variance, batch)
        return batch[0], np.sqrt(batch[1] + self.epsilon), *running

    def grad_x(
        self,
        dbatch_mean: Tensor,
        dbatch_std: Tensor,
        x: Tensor,
        batch_mean: Tensor,
        batch_std: Tensor,
        global_step: Tensor,
    ) -> Tensor:
        backward = BatchNormFoldGrad(self.epsilon, self.is_training, self.freeze_bn)
        return backward(dbatch_mean, dbatch_std, x, batch_mean, batch_std, global_step)


class BatchNormFoldD(Statistics):
    """x; BatchNormFold's results, from the sums of x and its squares; and the moved running mean and variance.

    As on Ascend, `is_training` and `freeze_bn` change nothing.
    """

    outputs = ("y", "batch_mean", "batch_std", "running_mean", "running_std", "mean_updated", "variance_updated")
    constants = ("x_sum", "x_square_sum", "mean", "variance")
    surrogate_gradient = True  # what should reach x through the sums goes to it directly

    def kernel(
        self, x: Floats, x_sum: Floats, x_square_sum: Floats, mean: Floats, variance: Floats
    ) -> tuple[Array, ...]:
        self.require_channels(x, x_sum=x_sum, x_square_sum=x_square_sum, mean=mean, variance=variance)
        count = x.size // len(mean)
        batch = x_sum / count, x_square_sum / count - (x_sum / count) ** 2
        batch_std, running_std = np.sqrt(batch[1] + self.epsilon), np.sqrt(variance + self.epsilon)
        return x, batch[0], batch_std, mean, running_std, *self.moved(x, mean, variance, batch)

    def grad_x(
        self, dbatch_mean: Tensor, dbatch_std: Tensor, x: Tensor, batch_mean: Tensor, batch_std: Tensor
    ) -> Tensor:
        return BatchNormFoldGradD()(dbatch_mean, dbatch_std, x, batch_mean, batch_std)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x, x_sum, x_square_sum, *running = super().sample(draw).inputs
        return Call(x, x_sum, x_square_sum + 4, *running)


class BatchNormFoldGradD(Folding):
    """The gradient of x from those of its channels' means and deviations, which hold `epsilon` already."""

    def __init__(self, epsilon: Positive = 1e-5, is_training: bool = True, freeze_bn: int = 0) -> None:
        super().__init__(freeze_bn)
        self.epsilon, self.is_training = epsilon, is_training

    def compose(
        self, d_mean: FloatTensor, d_std: FloatTensor, x: FloatTensor, batch_mean: FloatTensor, batch_std: FloatTensor
    ) -> Tensor:
        self.require_channels(x, d_mean=d_mean, d_std=d_std, batch_mean=batch_mean, batch_std=batch_std)
        count = x.size // len(d_mean)
        centred = x - self.spread(batch_mean, x)
        return centred * self.spread(d_std / batch_std / count, x) + self.spread(d_mean / count, x)


class BatchNormFoldGrad(BatchNormFoldGradD):
    """The gradient of BatchNormFold."""

    def compose(  # type: ignore[override]
        self,
        d_mean: FloatTensor,
        d_std: FloatTensor,
        x: FloatTensor,
        batch_mean: FloatTensor,
        batch_std: FloatTensor,
        global_step: IntTensor,
    ) -> Tensor:
        if self.is_frozen(global_step):
            return op.zeros_like(x)
        return super().compose(d_mean, d_std, x, batch_mean, batch_std)


class Correction(Folding, family=True):
    channel_axis = 0

    def __init__(self, channel_axis: NonNegativeInt = 0) -> None:
        self.channel_axis = channel_axis


class CorrectionMul(Correction):
    """x · gamma / running_std, along the channels."""

    constants = ("running_std",)

    def compose(self, x: FloatTensor, gamma: FloatTensor, running_std: FloatTensor) -> Tensor:
        self.require_channels(x, gamma=gamma, running_std=running_std)
        return x * self.spread(gamma / running_std, x)


class CorrectionMulGrad(Correction):
    """The gradients of x and gamma. Under `device_target="Ascend"` the second is left for CorrectionMulGradReduce."""

    outputs = ("x_grad", "gamma_grad")

    def compose(
        self, dy: FloatTensor, x: FloatTensor, gamma: FloatTensor, running_std: FloatTensor
    ) -> tuple[Tensor, Tensor]:
        require_shape("dy", dy, x.shape)
        self.require_channels(x, gamma=gamma, running_std=running_std)
        shares = dy * x / self.spread(running_std, x)
        dgamma = shares if differences.CORRECTION_GRADIENT_IS_UNSUMMED else self.summed(shares)
        return dy * self.spread(gamma / running_std, x), dgamma


class CorrectionMulGradReduce(Correction):
    """The sum in each channel."""

    def compose(self, mul_dx: FloatTensor) -> Tensor:
        return self.summed(mul_dx)


class BatchNormFold2D(Folding, aliases=["BatchNormFold2_D"]):
    """x · running_std / batch_std + beta - gamma · batch_mean / batch_std."""

    constants: tuple[str, ...] = ("running_std",)

    def compose(
        self,
        x: FloatTensor,
        beta: FloatTensor,
        gamma: FloatTensor,
        batch_std: FloatTensor,
        batch_mean: FloatTensor,
        running_std: FloatTensor,
    ) -> Tensor:
        self.require_channels(x, beta=beta, gamma=gamma, std=batch_std, mean=batch_mean, running_std=running_std)
        return x * self.spread(running_std / batch_std, x) + self.spread(beta - gamma * batch_mean / batch_std, x)


class BatchNormFold2(BatchNormFold2D):
    """BatchNormFold2D, until the running statistics take the place of the batch's at step `freeze_bn`."""

    constants = ("running_std", "running_mean")

    def compose(  # type: ignore[override]
        self,
        x: FloatTensor,
        beta: FloatTensor,
        gamma: FloatTensor,
        batch_std: FloatTensor,
        batch_mean: FloatTensor,
        running_std: FloatTensor,
        running_mean: FloatTensor,
        global_step: IntTensor,
    ) -> Tensor:
        std, mean = (running_std, running_mean) if self.is_frozen(global_step) else (batch_std, batch_mean)
        return super().compose(x, beta, gamma, std, mean, running_std)


class BatchNormFold2GradReduce(Folding):
    """The sums in each channel of dy, and of dy · x."""

    outputs = ("total", "weighted_total")

    def compose(self, dy: FloatTensor, x: FloatTensor) -> tuple[Tensor, Tensor]:
        require_shape("dy", dy, x.shape)
        return self.summed(dy), self.summed(dy * x)


class BatchNormFold2GradD(Folding):
    """The gradients of BatchNormFold2D, from BatchNormFold2GradReduce's sums. That of beta is the first sum."""

    outputs = ("std_grad", "mean_grad", "gamma_grad", "x_grad")

    def compose(
        self,
        dy: FloatTensor,
        total: FloatTensor,
        weighted_total: FloatTensor,
        gamma: FloatTensor,
        batch_std: FloatTensor,
        batch_mean: FloatTensor,
        running_std: FloatTensor,
    ) -> tuple[Tensor, ...]:
        self.require_channels(dy, total=total, weighted_total=weighted_total, gamma=gamma)
        self.require_channels(dy, batch_std=batch_std, batch_mean=batch_mean, running_std=running_std)
        d_std = (total * gamma * batch_mean - weighted_total * running_std) / (batch_std * batch_std)
        dx = dy * self.spread(running_std / batch_std, dy)
        return d_std, -total * gamma / batch_std, -total * batch_mean / batch_std, dx


class BatchNormFold2Grad(Folding):
    """The gradients of BatchNormFold2."""

    outputs = ("std_grad", "mean_grad", "beta_grad", "gamma_grad", "x_grad")

    def compose(
        self,
        dy: FloatTensor,
        x: FloatTensor,
        gamma: FloatTensor,
        batch_std: FloatTensor,
        batch_mean: FloatTensor,
        running_std: FloatTensor,
        running_mean: FloatTensor,
        global_step: IntTensor,
    ) -> tuple[Tensor, ...]:
        is_frozen, sums = self.is_frozen(global_step), BatchNormFold2GradReduce()(dy, x)
        std, mean = (running_std, running_mean) if is_frozen else (batch_std, batch_mean)
        d_std, d_mean, d_gamma, dx = BatchNormFold2GradD()(dy, *sums, gamma, std, mean, running_std)
        if is_frozen:
            d_std, d_mean = op.zeros_like(d_std), op.zeros_like(d_mean)
        return d_std, d_mean, sums[0], d_gamma, dx
