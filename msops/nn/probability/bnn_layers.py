"""Bayesian layers: each call draws its weights from a posterior, which training keeps near a prior."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from ...core.checks import NonNegative, PositiveInt, checked
from ...core.registry import op
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...core.weights.parameter import Parameter
from ..cell import Cell
from ..layers.activations import as_activation
from ..layers.basic import Dense
from ..layers.containers import replace_child
from ..layers.convolution import Conv2d, _Forward
from ..wrappers.steps import TrainOneStepCell, _WithLoss
from .distribution.location_scale import Normal

__all__ = [
    "ConvReparam",
    "DenseLocalReparam",
    "DenseReparam",
    "NormalPosterior",
    "NormalPrior",
    "TransformToBNN",
    "WithBNNLossCell",
]


class NormalPrior(Cell):
    """A fixed normal distribution, called like one."""

    def __init__(self, dtype: mstype.DType = mstype.float32, mean: float = 0, std: float = 0.1) -> None:
        super().__init__()
        self.normal = Normal(mean, std, dtype=dtype)

    def construct(self, *inputs: Any) -> Any:
        return self.normal(*inputs)


class NormalPosterior(Cell):
    """A normal distribution for each weight, with a trained mean and a trained softplus(untransformed_std)."""

    @checked
    def __init__(
        self,
        name: str,
        shape: tuple[PositiveInt, ...] | list[PositiveInt],
        dtype: mstype.DType = mstype.float32,
        loc_mean: float = 0,
        loc_std: float = 0.1,
        untransformed_scale_mean: float = -5,
        untransformed_scale_std: float = 0.1,
    ) -> None:
        super().__init__()
        self.mean = Parameter(Tensor(np.random.normal(loc_mean, loc_std, shape), dtype), f"{name}_mean")
        spread = np.random.normal(untransformed_scale_mean, untransformed_scale_std, shape)
        self.untransformed_std = Parameter(Tensor(spread, dtype), f"{name}_untransformed_std")
        self.normal = Normal()

    def construct(self, *inputs: Any) -> Any:
        if inputs == ("get_dist_type",):
            return self.normal(*inputs)
        return self.normal(*inputs, mean=self.mean, sd=op.Softplus()(self.untransformed_std) + 1e-6)


class Bayesian(Cell):
    """Has a `weight_prior` and a `weight_posterior`, and with a bias the same for that."""

    def _add_beliefs(self, part: str, shape: tuple[int, ...], prior: Any, posterior: Callable[..., Cell]) -> None:
        beliefs = {"prior": prior if isinstance(prior, Cell) else prior()}
        beliefs["posterior"] = posterior(name=f"bnn_{part}", shape=list(shape))
        for role, belief in beliefs.items():
            if not isinstance(belief, Cell) or not any(isinstance(child, Normal) for child in belief.cells()):
                raise TypeError(f"'{part}_{role}_fn' must give a cell that holds a Normal distribution")
            setattr(self, f"{part}_{role}", belief)

    def _biased(self, y: Tensor) -> Tensor:
        return op.bias_add(y, self.bias_posterior("sample")) if self.has_bias else y

    def compute_kl_loss(self) -> Any:
        """As in MindSpore, the divergence of the prior from the posterior, and not the other way round."""
        total = 0
        for part in ("weight", "bias") if self.has_bias else ("weight",):
            prior, posterior = getattr(self, f"{part}_prior"), getattr(self, f"{part}_posterior")
            total += op.reduce_sum(prior("kl_loss", posterior("get_dist_type"), *posterior("get_dist_args")))
        return total


class _BayesianDense(Bayesian):
    @checked
    def __init__(
        self,
        in_channels: PositiveInt,
        out_channels: PositiveInt,
        activation: Any = None,
        has_bias: bool = True,
        weight_prior_fn: Any = NormalPrior,
        weight_posterior_fn: Callable[..., Cell] = NormalPosterior,
        bias_prior_fn: Any = NormalPrior,
        bias_posterior_fn: Callable[..., Cell] = NormalPosterior,
    ) -> None:
        super().__init__()
        self.in_channels, self.out_channels, self.has_bias = in_channels, out_channels, has_bias
        self._add_beliefs("weight", (out_channels, in_channels), weight_prior_fn, weight_posterior_fn)
        if has_bias:
            self._add_beliefs("bias", (out_channels,), bias_prior_fn, bias_posterior_fn)
        self.activation, self.matmul = as_activation(activation), op.MatMul(transpose_b=True)

    def construct(self, x: Tensor) -> Tensor:
        y = self._biased(self.apply_variational_weight(x))
        return y if self.activation is None else self.activation(y)


class DenseReparam(_BayesianDense):
    """A dense layer whose weights are drawn once for each call."""

    def apply_variational_weight(self, x: Tensor) -> Tensor:
        return self.matmul(x, self.weight_posterior("sample"))


class DenseLocalReparam(_BayesianDense):
    """Draws the products instead of the weights, so that each example has noise of its own."""

    def apply_variational_weight(self, x: Tensor) -> Tensor:
        variance = self.matmul(op.square(x), self.weight_posterior("var"))
        return Normal().sample((), self.matmul(x, self.weight_posterior("mean")), op.sqrt(variance))


class ConvReparam(Bayesian, _Forward):
    """A convolution whose filters are drawn once for each call. The plain weights stay, unused, as checkpoint keys."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        pad_mode: str = "same",
        padding: Any = 0,
        dilation: Any = 1,
        group: int = 1,
        has_bias: bool = False,
        weight_prior_fn: Any = NormalPrior,
        weight_posterior_fn: Callable[..., Cell] = NormalPosterior,
        bias_prior_fn: Any = NormalPrior,
        bias_posterior_fn: Callable[..., Cell] = NormalPosterior,
    ) -> None:
        super().__init__(in_channels, out_channels, kernel_size, stride, pad_mode, padding, dilation, group, has_bias)
        self.shape = list(self.weight.shape)
        for unused in self.trainable_params():
            unused.requires_grad = False
        self._add_beliefs("weight", self.weight.shape, weight_prior_fn, weight_posterior_fn)
        if has_bias:
            self._add_beliefs("bias", (out_channels,), bias_prior_fn, bias_posterior_fn)

    def construct(self, x: Tensor) -> Tensor:
        return self._biased(self.conv2d(x, self.weight_posterior("sample")))


class WithBNNLossCell(_WithLoss):
    """dnn_factor · loss + bnn_factor · the divergences of the Bayesian layers."""

    @checked
    def __init__(self, backbone: Cell, loss_fn: Any, dnn_factor: NonNegative = 1, bnn_factor: NonNegative = 1) -> None:
        super().__init__(backbone, loss_fn)
        self.dnn_factor, self.bnn_factor = dnn_factor, bnn_factor

    def construct(self, data: Tensor, label: Tensor) -> Tensor:
        layers = [cell for _, cell in self._backbone.cells_and_names() if isinstance(cell, Bayesian)]
        divergence = sum(layer.compute_kl_loss() for layer in layers)
        return super().construct(data, label) * self.dnn_factor + divergence * self.bnn_factor


def _arguments_of(layer: Cell) -> dict[str, Any]:
    geometry = "kernel_size", "stride", "pad_mode", "padding", "dilation", "group"
    own = ("activation",) if isinstance(layer, Dense) else geometry
    return {name: getattr(layer, name) for name in ("in_channels", "out_channels", "has_bias", *own)}


class TransformToBNN:
    """Turns the layers in a train step into Bayesian ones, and gives a new train step."""

    @checked
    def __init__(self, trainable_dnn: Cell, dnn_factor: NonNegative = 1, bnn_factor: NonNegative = 1) -> None:
        self.backbone, self.loss_fn = trainable_dnn.network.backbone_network, trainable_dnn.network._loss_fn
        self.optimizer, self.dnn_factor, self.bnn_factor = trainable_dnn.optimizer, dnn_factor, bnn_factor

    def transform_to_bnn_model(
        self,
        get_dense_args: Any = None,
        get_conv_args: Any = None,
        add_dense_args: Any = None,
        add_conv_args: Any = None,
    ) -> Cell:
        self._replace(Dense, DenseReparam, get_dense_args, add_dense_args)
        return self.transform_to_bnn_layer(Conv2d, ConvReparam, get_conv_args, add_conv_args)

    def transform_to_bnn_layer(
        self, dnn_layer_type: type, bnn_layer_type: type, get_args: Any = None, add_args: Any = None
    ) -> Cell:
        """As in MindSpore, the new optimizer keeps only those settings that the old one held as parameters."""
        if dnn_layer_type not in (Dense, Conv2d) or bnn_layer_type not in (DenseReparam, ConvReparam):
            raise ValueError("only Dense or Conv2d can be replaced, and only by DenseReparam or ConvReparam")
        self._replace(dnn_layer_type, bnn_layer_type, get_args, add_args)
        self.backbone.update_parameters_name()
        arguments = inspect.signature(type(self.optimizer)).parameters
        kept = {name: float(value) for name, value in self.optimizer._params.items() if name in arguments}
        loss = WithBNNLossCell(self.backbone, self.loss_fn, self.dnn_factor, self.bnn_factor)
        return TrainOneStepCell(loss, type(self.optimizer)(self.backbone.trainable_params(), **kept))

    def _replace(self, plain: type[Cell], bayesian: type, get_args: Any, add_args: Any) -> None:
        for _, parent in list(self.backbone.cells_and_names()):
            for name, layer in parent.name_cells().items():
                if isinstance(layer, plain):
                    arguments = get_args(layer) if get_args else _arguments_of(layer)
                    replace_child(parent, name, bayesian(**arguments, **(add_args or {})))
