"""Private names of MindSpore's training loop, which projects import to write a Model or a callback of their own."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.tensor import Tensor
from ..core.tensor import dtype as mstype
from ..nn.wrappers.feeding import DataWrapper
from ..ops.primitives.control.queues import Queue
from ..ops.primitives.control.steering import pending_summaries
from ..train import amp, sinking
from ..train.callbacks import base, checkpointing
from .checkparam import Validator
from .serialization import _exec_save_checkpoint, _save_graph  # noqa: F401

__all__ = """
    CallbackManager CheckpointManager InternalCallbackParam _CallbackManager _CheckpointManager _DataWrapper
    _InternalCallbackParam _OutputTo16 _OutputTo32 _StepSync _check_file_name_prefix _chg_ckpt_file_name_if_same_exist
    _construct_tensor_list _convert_type _cur_dir _exec_datagraph _exec_save_checkpoint _get_summary_tensor_data
    _get_types_and_shapes _handle_loss _has_dynamic_shape _make_directory _save_final_ckpt _save_graph _send_data
    _send_data_no_flag _set_cur_net _to_tensor _transfer_tensor_to_tuple check_value_type has_dynamic_shape
    init_exec_dataset set_cur_net
""".split()  # noqa: SIM905

_InternalCallbackParam = InternalCallbackParam = base.RunState
_CallbackManager = CallbackManager = base.CallbackList
_CheckpointManager = CheckpointManager = checkpointing.CheckpointManager
_DataWrapper, _OutputTo16, _OutputTo32 = DataWrapper, amp.OutputTo16, amp.OutputTo32
check_value_type, _handle_loss = Validator.check_value_type, base.mean_loss
_check_file_name_prefix = checkpointing.is_prefix
_chg_ckpt_file_name_if_same_exist = checkpointing.unused_prefix
_make_directory = checkpointing.make_directory
_get_types_and_shapes = sinking.types_and_shapes
_cur_dir = os.getcwd()


def _exec_datagraph(exec_dataset: Any, dataset_size: int, *_advice: Any, **_named_advice: Any) -> Queue:
    """Open a queue, of which one call of a graph takes `dataset_size` rows; with -1, an epoch."""
    loop_size = dataset_size if dataset_size > 0 else exec_dataset.get_dataset_size()
    return Queue(sinking.endless_rows(exec_dataset), loop_size)


def init_exec_dataset(queue_name: str, size: int, *_advice: Any, **_named_advice: Any) -> bool:
    """Set the number of steps in a call, for the phases that have not run yet."""
    Queue.named(queue_name).loop_size = size
    return True


def _send_data(dataset: Any, epoch_num: int = -1) -> None:
    """A queue makes its rows when they are taken, so there is no sender to start."""


def has_dynamic_shape(dataset_shapes: Sequence[Sequence[int]]) -> bool:
    """Whether any side is unknown, which −1 marks."""
    return any(-1 in shape for shape in dataset_shapes)


def set_cur_net(net: Any) -> None:
    """It named the network that should receive a device's weights. They are always in the network here."""


_send_data_no_flag, _has_dynamic_shape, _set_cur_net = _send_data, has_dynamic_shape, set_cur_net


class _StepSync(base.Callback):
    """It waited for the device after each step."""


def _save_final_ckpt(train: Any) -> Any:
    """ModelCheckpoint saves after an exception by itself."""
    return train


def _transfer_tensor_to_tuple(inputs: Any) -> Any:
    return (inputs,) if isinstance(inputs, Tensor) else inputs


def _convert_type(types: Sequence[Any]) -> list[mstype.DType]:
    return list(map(mstype.pytype_to_dtype, types))


def _to_tensor(elem: Any, scaling_sens: float | None = None) -> Any:
    columns = elem if isinstance(elem, (tuple, list)) else [elem]
    row = (*sinking._as_row(columns), *([Tensor(scaling_sens, mstype.float32)] if scaling_sens else []))
    return row[0] if len(row) == 1 and isinstance(columns[0], np.ndarray) else row


def _construct_tensor_list(types: Sequence[Any], shapes: Sequence[Any], batch_expand_num: int = 1) -> list[Tensor]:
    widened = [[side * batch_expand_num for side in shape[:1]] + list(shape[1:]) for shape in shapes]
    return [Tensor(np.zeros(shape), dtype) for dtype, shape in zip(types, widened, strict=True)]


def _get_summary_tensor_data() -> dict[str, Tensor]:
    """Take what the summary operators have seen since it was last taken."""
    seen = {f"{tag}[:{kind.capitalize()}]": value for (kind, tag), value in pending_summaries.items()}
    pending_summaries.clear()
    return seen
