"""Writing a network out for other runtimes, and reading a MindIR file."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.checks import checked
from ..nn.cell import Cell

if TYPE_CHECKING:
    from ..formats.mindir import Program

__all__ = ["export", "load"]


@checked
def export(net: Cell, *inputs: Any, file_name: str | os.PathLike, file_format: str = "AIR", **options: Any) -> None:
    """Write `net`, at the shapes of `inputs`, as a MINDIR file, or in inference mode as an ONNX file.

    If the file could not compute what the network does, an error lists every cause, and nothing is written.
    """
    if file_format in ("AIR", "GEIR", "BINARY"):
        raise NotImplementedError(f'only Ascend\'s compiler writes {file_format}; pass file_format="MINDIR" or "ONNX"')
    if file_format not in ("MINDIR", "ONNX"):
        raise ValueError(f"For 'export', 'file_format' must be 'MINDIR' or 'ONNX', but got {file_format!r}")
    if options and (options.get("quant_mode") != "NONQUANT" or options.keys() - {"quant_mode", "mean", "std_dev"}):
        raise NotImplementedError(f"For 'export', msops neither quantises nor encrypts: drop {', '.join(options)}")
    if any(hasattr(x, "create_dict_iterator") for x in inputs):
        raise NotImplementedError("For 'export', msops stores no pipeline in a file; pass a batch of tensors instead")
    suffix = f".{file_format.lower()}"
    path = Path(os.fspath(file_name).removesuffix(suffix) + suffix)
    if file_format == "MINDIR":
        from ..formats import mindir

        return mindir.write(path, net, inputs, net.get_parameters(), net.cls_name)
    from ..formats import onnx

    modes = {cell: (cell.training, cell.phase) for _, cell in net.cells_and_names()}
    try:
        if net.training:  # this also names the phase, which otherwise stays: models keep their own modes in it
            net.set_train(False)
        onnx.write(path, net.add_flags_recursive(training=False), inputs, net.get_parameters(), net.cls_name)
    finally:
        for cell, (training, phase) in modes.items():
            cell.add_flags(training=training).phase = phase


def load(file_name: str | os.PathLike, **options: Any) -> Program:
    """The graph and the weights of a MindIR file, for `nn.GraphCell` to run."""
    from ..formats import mindir

    if options:
        raise NotImplementedError(f"For 'load', msops does not decrypt: drop {', '.join(options)}")
    if not isinstance(file_name, (str, os.PathLike)) or Path(file_name).suffix.lower() != ".mindir":
        raise ValueError(f"For 'load', 'file_name' must end in .mindir, but is {file_name!r}")
    if not os.path.isfile(file_name):
        raise ValueError(f"For 'load', there is no file {file_name}")
    return mindir.read(Path(file_name))
