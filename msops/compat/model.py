"""Private names of MindSpore's training loop, which projects import to write a Model or a callback of their own."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from ..ops.primitives.control.queues import Queue
from ..train import checkpoints, sinking
from ..train.callbacks import base, checkpointing

__all__ = """
    CallbackManager CheckpointManager InternalCallbackParam _CallbackManager _InternalCallbackParam
    _check_file_name_prefix _chg_ckpt_file_name_if_same_exist _cur_dir _exec_datagraph _exec_save_checkpoint
    _get_types_and_shapes _make_directory _save_graph _send_data has_dynamic_shape init_exec_dataset set_cur_net
""".split()  # noqa: SIM905

_InternalCallbackParam = InternalCallbackParam = base.RunState
_CallbackManager = CallbackManager = base.CallbackList
CheckpointManager = checkpointing.CheckpointManager
_check_file_name_prefix = checkpointing.is_prefix
_chg_ckpt_file_name_if_same_exist = checkpointing.unused_prefix
_make_directory = checkpointing.make_directory
_exec_save_checkpoint = checkpoints.save_checkpoint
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


def _save_graph(network: Any, file_name: str) -> None:
    """It wrote the compiled graph for MindInsight, if there was one. There never is, as in PyNative mode."""
