"""Joining the checkpoints of a model-parallel run, in which each device saved its own slice of a parameter."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..core.checks import checked
from ..core.settings import context
from ..core.tensor import Tensor
from ..core.weights.parameter import Parameter
from ..formats.strategy import Layout, layouts
from ..nn.cell import Cell
from .checkpoints import load_checkpoint, load_param_into_net

__all__ = ["build_searched_strategy", "load_distributed_checkpoint", "merge_sliced_parameter"]


@checked
def build_searched_strategy(strategy_filename: str | os.PathLike) -> dict[str, Layout]:
    """Each parameter's layout, from the file that `strategy_ckpt_save_file` named in training."""
    try:
        found = layouts(Path(strategy_filename).read_bytes())
    except (OSError, ValueError, TypeError) as error:
        raise ValueError(f"cannot read the strategy file {strategy_filename}: {error}") from None
    if not found:
        raise ValueError(f"the strategy file {strategy_filename} has no parameter's layout")
    return found


@checked
def merge_sliced_parameter(sliced_parameters: list, strategy: dict | None = None) -> Parameter:
    """The whole parameter, from its slices in order of rank. Without a strategy they are joined by rows."""
    if not sliced_parameters:
        raise ValueError("'sliced_parameters' is empty")
    if not all(isinstance(part, Parameter) for part in sliced_parameters):
        raise TypeError("each of 'sliced_parameters' must be a Parameter")
    first = sliced_parameters[0]
    if len({(part.name, part.ndim, part.shape[1:]) for part in sliced_parameters}) > 1:
        raise ValueError(f"the slices of {first.name} must share one name, and one shape after the first axis")
    if strategy and first.name not in strategy:
        raise KeyError(f"the strategy has no layout for {first.name}")
    slices = [part.asnumpy() for part in sliced_parameters]
    whole = _assembled(first.name, slices, strategy[first.name]) if strategy else np.concatenate(slices)
    return Parameter(Tensor(whole), first.name, first.requires_grad, first.layerwise_parallel)


def _assembled(name: str, slices: list[np.ndarray], layout: Layout) -> np.ndarray:
    grid = layout.dev_matrix
    if len(slices) != math.prod(grid):
        raise ValueError(f"{name} was cut among {math.prod(grid)} devices, but there are {len(slices)} slices")
    if layout.opt_weight_shard_step > 0:
        raise NotImplementedError(f"{name} was cut again by the parallel optimizer, which msops cannot undo")
    if layout.field > 0:
        by_field = [part.reshape(layout.field, -1, *part.shape[1:]) for part in slices]
        return np.concatenate(by_field, axis=1).reshape(-1, *slices[0].shape[1:])

    blocks = np.empty([1 if cut == -1 else grid[-1 - cut] for cut in layout.tensor_map], object)
    for device, part in zip(np.ndindex(*grid), slices):
        blocks[tuple(0 if cut == -1 else device[-1 - cut] for cut in layout.tensor_map)] = part
    return np.block(blocks.tolist())


@checked
def load_distributed_checkpoint(
    network: Cell,
    checkpoint_filenames: Sequence[str | os.PathLike],
    predict_strategy: dict | None = None,  # noqa: ARG001
    train_strategy_filename: str | os.PathLike | None = None,
    strict_load: bool = False,
    **decryption: Any,
) -> None:
    """Load the parameters that have a layout, from a file for each rank.

    They stay whole, so `predict_strategy` changes nothing.
    """
    strategy = build_searched_strategy(
        train_strategy_filename or context.get_auto_parallel_context("strategy_ckpt_load_file")
    )
    if not checkpoint_filenames:
        raise ValueError("'checkpoint_filenames' is empty")
    ranks = [load_checkpoint(file, **decryption) for file in checkpoint_filenames]
    names = [name for name in strategy if any(name in rank for rank in ranks)]
    merged = {name: merge_sliced_parameter([rank[name] for rank in ranks if name in rank], strategy) for name in names}
    load_param_into_net(network, merged, strict_load)
