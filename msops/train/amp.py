"""Mixed precision: which cells compute in float16, and the training step that goes with that.

Level O0 changes nothing. O1 makes dense and convolution layers float16, O2 all but normalisation, and O3 all.
"""

from __future__ import annotations

from typing import Any, Literal

from .. import boost, nn
from ..core.checks import checked, requirement
from ..core.registry import op
from ..core.settings import context, differences, target
from ..core.tensor import Tensor, tensors_in
from ..core.tensor import dtype as mstype
from ..nn.cell import Cell
from ..nn.layers.containers import replace_child
from ..nn.wrappers.steps import TrainOneStepCell, WithLossCell
from ..ops.functional.language import mixed_precision_cast
from .loss_scale_manager import DynamicLossScaleManager, LossScaleManager

__all__ = ["build_train_network"]

_CONVOLUTIONS = nn.Conv1d, nn.Conv2d, nn.Conv3d, nn.Conv1dTranspose, nn.Conv2dTranspose, nn.Conv3dTranspose
AMP_WHITE_LIST = nn.Dense, *_CONVOLUTIONS  # float16 at level O1
AMP_BLACK_LIST = nn.BatchNorm1d, nn.BatchNorm2d, nn.BatchNorm3d, nn.LayerNorm  # float32 at level O2
_SETTINGS = {
    "cast_model_type": Any,
    "keep_batchnorm_fp32": bool | None,
    "loss_scale_manager": LossScaleManager | None,
}
_config_level: dict[str, dict[str, Any]] = {
    level: {
        "cast_model_type": mstype.float16 if level in ("O2", "O3") else mstype.float32,
        "keep_batchnorm_fp32": level == "O2",
        "loss_scale_manager": DynamicLossScaleManager() if level == "O2" else None,
    }
    for level in ("O0", "O1", "O2", "O3")
}


class OutputTo16(Cell):
    """A cell, with its float outputs cast to float16."""

    def __init__(self, op: Cell) -> None:
        super().__init__(auto_prefix=False)
        self._op = op

    def construct(self, *inputs: Any) -> Any:
        return mixed_precision_cast(mstype.float16, self._op(*inputs))


class OutputTo32(Cell):
    """A cell, with its float outputs cast to float32."""

    def __init__(self, backbone: Cell) -> None:
        super().__init__(auto_prefix=False)
        self._backbone = backbone

    def construct(self, *inputs: Any) -> Any:
        return mixed_precision_cast(mstype.float32, self._backbone(*inputs))


class WithFloat32Loss(WithLossCell):
    def construct(self, data: Tensor, label: Tensor) -> Tensor:
        return self._loss_fn(*mixed_precision_cast(mstype.float32, (self._backbone(data), label)))


def _add_loss_network(network: Cell, loss_fn: Cell, cast_model_type: mstype.DType) -> Cell:
    return (WithFloat32Loss if cast_model_type is mstype.float16 else WithLossCell)(network, loss_fn)


def _make_exceptions(network: Cell, layers: tuple[type, ...], dtype: mstype.DType) -> None:
    """Layers of these classes compute in `dtype`, and hand their results on in the precision around them."""
    cast_back = OutputTo32 if dtype is mstype.float16 else OutputTo16
    for name, cell in network.name_cells().items():
        if isinstance(cell, layers):
            replace_child(network, name, cast_back(cell.to_float(dtype)))  # type: ignore[attr-defined]
        elif cell is not network:
            _make_exceptions(cell, layers, dtype)


def _do_keep_batchnorm_fp32(network: Cell) -> None:
    layers = (nn.BatchNorm1d, nn.BatchNorm2d) if differences.O2_KEEPS_ONLY_BATCH_NORM else AMP_BLACK_LIST
    _make_exceptions(network, layers, mstype.float32)


def _auto_white_list(network: Cell, white_list: tuple[type, ...] | None = None) -> None:
    _make_exceptions(network, AMP_WHITE_LIST if white_list is None else white_list, mstype.float16)


def _auto_black_list(network: Cell, black_list: tuple[type, ...] | None = None) -> None:
    network.to_float(mstype.float16)
    _make_exceptions(network, AMP_BLACK_LIST if black_list is None else black_list, mstype.float32)


def auto_mixed_precision(network: Cell, amp_level: str = "O0") -> Cell:
    """Set the network's precision, in place. The cell that is returned gives float32."""
    requirement(Cell).enforce("network", network)
    if amp_level not in ("O0", "O1", "O2", "O3"):
        raise ValueError(f"'amp_level' must be 'O0', 'O1', 'O2' or 'O3', but got {amp_level!r}")
    if amp_level == "O1":
        _auto_white_list(network)
    if amp_level in ("O0", "O1"):
        return network
    network.to_float(mstype.float16)
    if amp_level == "O2":
        _do_keep_batchnorm_fp32(network)
    return OutputTo32(network)


@checked
def build_train_network(
    network: Cell,
    optimizer: Any,
    loss_fn: Cell | None = None,
    level: Literal["O0", "O1", "O2", "O3", "auto"] = "O0",
    boost_level: Literal["O0", "O1", "O2"] = "O0",
    **kwargs: Any,
) -> Cell:
    """A training step at this level, in training mode. O2 scales the loss dynamically, and "auto" suits the device.

    `cast_model_type`, `keep_batchnorm_fp32` and `loss_scale_manager` overrule what the level would choose.
    """
    if not getattr(optimizer, "updates_weights", False):
        raise TypeError(f"'optimizer' must be an Optimizer, but got {type(optimizer).__name__}")
    if boost_level != "O0" and context.get_auto_parallel_context("grad_accumulation_step") > 1:
        raise NotImplementedError("give 'grad_accumulation_step' in 'boost_config_dict', and not in the context")
    level = _level_for_the_device() if level == "auto" else level
    dtype, keeps_norms, manager = _settings(level, kwargs)
    if dtype is mstype.float16 or (level == "O2" and not keeps_norms):
        network.to_float(mstype.float16)
        if keeps_norms:
            _do_keep_batchnorm_fp32(network)
    elif level == "O1":
        auto_mixed_precision(network, level)
    if loss_fn is not None:
        network = _add_loss_network(network, loss_fn, dtype)
    if manager is not None and (update_cell := manager.get_update_cell()) is not None:
        scaled = nn.TrainOneStepWithLossScaleCell if boost_level == "O0" else boost.BoostTrainOneStepWithLossScaleCell
        return scaled(network, optimizer, update_cell).set_train()
    step = TrainOneStepCell if boost_level == "O0" else boost.BoostTrainOneStepCell
    return step(network, optimizer, 1.0 if manager is None else manager.get_loss_scale()).set_train()


def _level_for_the_device() -> Literal["O2", "O3"]:
    if target.device() == "CPU":
        raise ValueError("the level 'auto' is for the targets GPU and Ascend; on the CPU, name a level")
    return "O3" if differences.AUTO_LEVEL_IS_O3 else "O2"


def _check_kwargs(key_words: dict[str, Any]) -> None:
    for name, value in key_words.items():
        if name not in _SETTINGS:
            raise ValueError(f"mixed precision has the settings {list(_SETTINGS)}, but got {name!r}")
        requirement(_SETTINGS[name]).enforce(name, value)
        if name == "cast_model_type" and value not in (mstype.float16, mstype.float32):
            raise TypeError(f"'cast_model_type' must be mindspore.float16 or mindspore.float32, but got {value!r}")


def _settings(level: str, given: dict[str, Any]) -> tuple[mstype.DType, bool, LossScaleManager | None]:
    _check_kwargs(given)
    dtype, keeps_norms, manager = (given.get(name, _config_level[level][name]) for name in _SETTINGS)
    return dtype, _config_level[level]["keep_batchnorm_fp32"] if keeps_norms is None else keeps_norms, manager


def init_status() -> Tensor:
    """The status for `all_finite`. On Ascend this lowers the overflow flag."""
    if not differences.OVERFLOW_IS_A_FLAG:
        return Tensor([0] * 8, mstype.float32)
    return op.NPUClearFloatStatus()(op.NPUAllocFloatStatus()())


def all_finite(inputs: Any, status: Tensor | None = None) -> Tensor:
    """Whether every element of `inputs` is finite; on Ascend, whether nothing has overflowed since `init_status`."""
    if not differences.OVERFLOW_IS_A_FLAG:
        return Tensor(not any(op.FloatStatus()(x) for x in tensors_in(inputs)))
    if status is None:
        raise ValueError("on Ascend, 'all_finite' needs the status that 'init_status' gave")
    op.NPUGetFloatStatus()(status)
    op.NPUClearFloatStatus()(status)
    return op.ReduceSum()(status) == 0
