"""MindSpore's Profiler, on top of `profiling`."""

from __future__ import annotations

import csv
import enum
import io
import json
import os
import sys
from pathlib import Path
from typing import Any

from ..communication import launcher
from ..core.checks import checked, describe
from ..core.settings import log
from ..core.state import attach, detach, state
from ..formats import atomic
from ..nn.cell import Cell
from .profiling import Cost, Profile

__all__ = ["Profiler"]

_DEVICE_OPTIONS = {"aicore_metrics", "ascend_job_id", "l2_cache", "profile_communication", "profile_memory"}


class ProfileOption(enum.Enum):
    """What `Profiler.profile` can count."""

    trainable_parameters = 0


class Profiler:
    """Measures from its creation, or from `start`, until `stop` or `analyse`.

    The options other than `output_path` and `start_profile` chose among a device's counters. All is measured here.
    """

    @checked
    def __init__(
        self,
        subgraph: str = "all",
        is_detail: bool = True,
        is_show_op_path: bool = False,
        output_path: Any = None,
        optypes_to_deal: str = "",
        optypes_not_deal: str = "Variable",
        job_id: str = "",
        *,
        start_profile: bool = True,
        **device_options: Any,
    ) -> None:
        if not isinstance(output_path, (str, os.PathLike, type(None))):
            raise TypeError(f"For 'Profiler', 'output_path' must be a path, but got {describe(output_path)}")
        for name in sorted(device_options.keys() - _DEVICE_OPTIONS):
            log.warning(f"Profiler has no option {name!r}, and ignores it")
        self._folder = Path(output_path or os.environ.get("MS_DIAGNOSTIC_DATA_PATH") or "data", "profiler").absolute()
        self._folder.mkdir(parents=True, exist_ok=True)
        self._costs = Profile()
        if start_profile:
            self.start()

    def start(self) -> None:
        """Start timing operators."""
        if self._costs in state.observers:
            raise RuntimeError("the profiler has already started; pass start_profile=False to start it later")
        attach(self._costs)

    def stop(self) -> None:
        """Stop timing operators."""
        if self._costs not in state.observers:
            raise RuntimeError("the profiler is not running, so it cannot be stopped")
        detach(self._costs)

    def analyse(self) -> None:
        """Stop, print the tables, and write them in full to `output_path`/profiler, under this process's rank."""
        detach(self._costs)
        rank = here.rank if (here := launcher.place()) else os.environ.get("RANK_ID", "0")
        for kind, costs in ("operator", self._costs.operators), ("cell", self._costs.cells):
            writer = csv.DictWriter(table := io.StringIO(), [kind, *_figures(Cost())])
            writer.writeheader()
            writer.writerows({kind: name, **_figures(cost)} for name, cost in costs.items())
            atomic.write_text(self._folder / f"{kind}s_{rank}.csv", table.getvalue())
        print(self._costs, file=sys.stderr)

    @checked
    def op_analyse(self, op_name: str | list[str], device_id: int | None = None) -> str:
        """The figures of the named operators, as JSON. A process has one device, whatever `device_id` says."""
        if not op_name:
            raise TypeError("For 'op_analyse', 'op_name' must name an operator")
        names, costs = [op_name] if isinstance(op_name, str) else op_name, self._costs.operators
        return json.dumps({name: _figures(costs.get(name, Cost())) for name in names})

    @staticmethod
    def trainable_parameters(network: Cell) -> int:
        """The number of parameter tensors. Despite its name, MindSpore counted the frozen ones too."""
        if not isinstance(network, Cell):
            raise ValueError(f"'network' must be a Cell, but got {describe(network)}")
        return len(network.parameters_dict())

    @staticmethod
    def profile(network: Any = None, profile_option: ProfileOption | None = None) -> dict[str, int]:
        """Count a network's trainable parameters."""
        if profile_option is not ProfileOption.trainable_parameters:
            raise ValueError(f"'profile_option' must be a ProfileOption, but got {describe(profile_option)}")
        return {"trainable_parameters": Profiler.trainable_parameters(network)}


def _figures(cost: Cost) -> dict[str, float]:
    return {
        "calls": cost.calls,
        "forward_seconds": cost.forward,
        "backward_seconds": cost.backward,
        "allocated_bytes": cost.allocated,
        "largest_bytes": cost.largest,
    }
