"""Writing a network out for other runtimes."""

from __future__ import annotations

import os
from typing import Any

from ..core.checks import checked
from ..formats.atomic import replacing
from ..nn.cell import Cell

__all__ = ["export", "load"]


@checked
def export(net: Cell, *inputs: Any, file_name: str | os.PathLike, file_format: str = "AIR", **options: Any) -> None:
    """Write `net`, in inference mode and at the shapes of `inputs`, as an ONNX file.

    If the file could not compute what the network does, an error lists every cause, and nothing is written.
    """
    if file_format in ("AIR", "GEIR", "MINDIR", "BINARY"):
        raise NotImplementedError(f'only MindSpore can compile a network to {file_format}; pass file_format="ONNX"')
    if file_format != "ONNX":
        raise ValueError(f"For 'export', 'file_format' must be 'ONNX', but got {file_format!r}")
    if options:
        raise NotImplementedError(f"For 'export', {', '.join(options)} cannot apply to ONNX")
    from ..formats.onnx import model_of

    modes = {cell: cell.training for _, cell in net.cells_and_names()}
    try:
        model = model_of(net.set_train(False), inputs, net.get_parameters(), net.cls_name)
    finally:
        for cell, training in modes.items():
            cell.add_flags(training=training)
    with replacing(os.fspath(file_name).removesuffix(".onnx") + ".onnx") as file:
        file.write(model.SerializeToString())


def load(file_name: str, **_: Any) -> Any:
    """It read a MindIR file. msops cannot, and says what to do instead."""
    raise NotImplementedError(f"{file_name} is MindIR; build the network from its source, and load its checkpoint")
