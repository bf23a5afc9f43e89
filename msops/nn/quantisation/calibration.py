"""From trained floats to ranges and integers."""

from collections import defaultdict, deque
from typing import Any

import numpy as np

from ...core.checks import checked
from ...core.weights.parameter import Parameter
from ..cell import Cell
from .dtypes import QuantDtype
from .layers import DenseQuant, Folded, QuantisedConvolution
from .observers import LEARNED, FakeQuantWithMinMaxObserver

__all__ = ["load_nonquant_param_into_quant_net", "query_quant_layers"]

Pair = tuple[np.ndarray, np.ndarray]
_SMALLEST_RANGE = 1e-5


def get_quant_min_max(data_type: Any, num_bits: int = 8, narrow_range: bool = False) -> tuple[int, int]:
    """The lowest and the highest integer level."""
    if data_type not in (np.int8, np.uint8):
        raise ValueError(f"'data_type' must be np.int8 or np.uint8, but got {data_type!r}")
    lowest = -(2 ** (num_bits - 1)) if data_type == np.int8 else 0
    return lowest + narrow_range, lowest + 2**num_bits - 1


@checked
def cal_quantization_params(
    input_min: Any,
    input_max: Any,
    quant_min: float,
    quant_max: float,
    data_type: Any = np.int8,
    symmetric: bool | int = False,
) -> Pair:
    """The scale and the zero point that map a range, widened to include zero, onto the levels."""
    if isinstance(data_type, bool):  # 1.2 had no `data_type`
        data_type, symmetric = np.int8, data_type
    low, high = np.minimum(input_min, 0.0), np.maximum(input_max, 0.0)
    if low.shape != high.shape or low.ndim > 1:
        raise ValueError(f"the bounds must be vectors of one length, but have shapes {low.shape} and {high.shape}")
    if (low == high).all():
        return np.ones(low.shape), np.zeros(low.shape)
    if symmetric:
        low, high = np.minimum(low, -high), np.maximum(-low, high)
    scale = (high - low) / (quant_max - quant_min)
    if symmetric and data_type == np.int8:
        return scale, np.zeros(low.shape)
    return scale, np.floor(quant_min - low / scale + 0.5)


def scale_zp_max_min_from_fake_quant_cell(cell: FakeQuantWithMinMaxObserver, data_type: Any) -> tuple[np.ndarray, ...]:
    """The scale, zero point, maximum and minimum of the range that a cell has learnt."""
    low, high = cell.minq.frozen(), cell.maxq.frozen()
    if cell.mode == LEARNED:
        low, high = -abs(low), abs(high)
    levels = get_quant_min_max(data_type, cell.num_bits, cell.narrow_range)
    return *cal_quantization_params(low, high, *levels, data_type, cell.symmetric and not cell.neg_trunc), high, low


def _by_channel(vector: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Output channels come first, except in a depthwise weight of shape (1, channels, ...)."""
    if vector.size != 1 and vector.size not in weight.shape[:2]:
        raise ValueError(f"{vector.size} values do not match the channels of a weight of shape {weight.shape}")
    axis = 0 if vector.size in (1, len(weight)) else 1
    return vector.reshape(-1, *[1] * (weight.ndim - 1 - axis))


def weight2int(
    data: np.ndarray, scale: np.ndarray, zero_point: np.ndarray, quant_min: int, quant_max: int
) -> np.ndarray:
    """round(data / scale + zero_point), clipped to the range of the integers."""
    return np.round(data / _by_channel(scale, data) + _by_channel(zero_point, data)).clip(quant_min, quant_max)


def fold_batchnorm(weight: np.ndarray, cell_quant: Cell) -> Pair:
    """The weight and the bias of one convolution that equals a convolution and a normalisation."""
    scale = cell_quant.gamma.frozen() / np.sqrt(cell_quant.moving_variance.frozen() + cell_quant.eps)
    return weight * _by_channel(scale, weight), cell_quant.beta.frozen() - scale * cell_quant.moving_mean.frozen()


def without_fold_batchnorm(weight: np.ndarray, cell_quant: Cell) -> Pair:
    """`fold_batchnorm`, for a cell that keeps its batch norm as a layer of its own."""
    return fold_batchnorm(weight, cell_quant.batchnorm)


def _resampled(curve: np.ndarray, count: int) -> np.ndarray:
    return np.interp(np.linspace(0, 1, count), np.linspace(0, 1, len(curve)), curve)


def compute_kl_threshold(data: np.ndarray, bitwidth: QuantDtype) -> float:
    """The bound on |data| at which clipping and rounding change its cumulative distribution least."""
    sizes, levels = np.abs(data), 2 ** (bitwidth.num_bits - 1)
    top = float(sizes.max())
    bins = len(np.histogram_bin_edges(sizes, "sqrt", (0, top))) - 1
    bins = 10 if bins > 1024 else bins  # MindSpore's fallback for a very large weight
    if top < _SMALLEST_RANGE or bins <= levels:
        return max(top, _SMALLEST_RANGE)
    exact = np.histogram(sizes, bins, (0, top))[0].cumsum() / sizes.size

    def divergence(kept: int) -> float:
        coarse = np.ones(bins)
        coarse[:kept] = _resampled(_resampled(np.append(exact[: kept - 1], 1), levels), kept)
        with np.errstate(all="ignore"):
            return float(np.sum((exact - coarse) * np.log2(exact / coarse)))

    best = min(range(levels + 1, bins + 1), key=divergence)
    return max((best + 0.5) * top / bins, _SMALLEST_RANGE)


compute_KL_threshold = compute_kl_threshold


def calibrate(layer: Cell, dtype: QuantDtype | None = None) -> None:
    """Start the learned range of a layer's weight from the weight itself."""
    observer, weight = layer.fake_quant_weight, layer.weight.frozen()
    dtype = dtype or observer.quant_dtype
    if isinstance(layer, Folded):
        weight, _ = fold_batchnorm(weight, layer)
    bounds = [compute_kl_threshold(part, dtype) for part in (weight if observer.per_channel else [weight])]
    observer.reset(dtype, [-bound for bound in bounds], bounds)


@checked
def load_nonquant_param_into_quant_net(
    quant_model: Cell, params_dict: dict[str, Parameter], quant_new_params: list[str] | None = None
) -> None:
    """Load a float network's checkpoint. Conversion changed the paths, so only a name's last part and its order count.

    `quant_new_params` are the last parts that the checkpoint may lack, besides those that quantisation adds.
    """
    saved: dict[str, deque[Parameter]] = defaultdict(deque)
    for name, value in params_dict.items():
        saved[name.rpartition(".")[2]].append(value)
    known = {*saved, "minq", "maxq", "quant_max", "step", *(quant_new_params or ())}
    matches = []
    for path, parameter in quant_model.parameters_and_names():
        kind = path.rpartition(".")[2]
        if kind not in known:
            raise ValueError(f"the checkpoint has no {kind!r} for {path}; if it is new, list it in 'quant_new_params'")
        if saved[kind]:
            matches.append((parameter, saved[kind].popleft()))
    for parameter, value in matches:
        if parameter.shape != value.shape:
            raise ValueError(
                f"{parameter.name} has shape {parameter.shape}, but its match {value.name} has {value.shape}"
            )
    for parameter, value in matches:
        parameter.set_data(value)
    for _, cell in quant_model.cells_and_names():
        if isinstance(cell, (QuantisedConvolution, DenseQuant)) and cell.fake_quant_weight.mode == LEARNED:
            calibrate(cell)


@checked
def query_quant_layers(network: Cell) -> None:
    """Print each observer's path and type."""
    for path, cell in network.cells_and_names():
        if isinstance(cell, FakeQuantWithMinMaxObserver):
            print(f"{path:60}\t{cell.quant_dtype}")
