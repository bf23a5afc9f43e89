"""What each `boost_level` switches on."""

from __future__ import annotations

from typing import Any, ClassVar

from ..core.checks import checked
from ..nn.cell import Cell
from .freezing import GradientFreeze
from .less_bn import LessBN
from .optimizers import OptimizerProcess, ParameterProcess

__all__ = ["AutoBoost"]

_METHODS = "less_bn", "grad_freeze", "adasum", "grad_accumulation", "dim_reduce", "loss_scale_group"
_LEVELS = {"O0": (), "O1": _METHODS[:2], "O2": _METHODS[:3]}
_DEFAULTS = {
    **{"fn_flag": True, "gc_flag": True, "gradient_split_groups": None, "grad_accumulation_step": 1},
    **{"param_groups": 10, "freeze_type": 1, "freeze_p": 0.7, "total_steps": 65536},
}


class AutoBoost:
    """The methods of a level, and their settings. Without arguments it has those that were last given.

    `boost_config_dict["boost"]` has a "mode": "auto", "enable_all", "disable_all", or "manual" with a switch for any
    method. The entry "common", and that of each method that is on, hold settings.
    """

    _latest: ClassVar[tuple[str, dict[str, Any]]] = "O0", {}

    @checked
    def __init__(self, level: str | None = None, boost_config_dict: dict | str | None = "") -> None:
        given = AutoBoost._latest if level is None else (level, dict[str, Any](boost_config_dict or {}))  # type: ignore[arg-type]
        self.level, self.boost_config_dict = given
        switches = self.boost_config_dict.get("boost", {})
        on = {method: method in _LEVELS.get(self.level, ()) for method in _METHODS}
        modes = {
            "auto": on,
            "manual": {method: switches.get(method, on[method]) for method in on},
            "enable_all": dict.fromkeys(on, True),
            "disable_all": dict.fromkeys(on, False),
        }
        if (mode := switches.get("mode", "auto")) not in modes:
            raise ValueError(f"the boost mode must be one of {list(modes)}, but got {mode!r}")
        self.boost_config, self.settings = modes[mode], dict[str, Any](_DEFAULTS)
        for entry, settings in self.boost_config_dict.items():
            if entry == "common" or self.boost_config.get(entry):
                self.settings |= settings
        self.grad_accumulation_step = self.settings["grad_accumulation_step"]
        AutoBoost._latest = given

    def require_supported(self) -> None:
        """Refuse the methods that msops lacks."""
        for method in filter(self.boost_config.get, ("dim_reduce", "loss_scale_group")):
            raise NotImplementedError(f"msops lacks the boost method {method!r}; switch it off in 'boost_config_dict'")

    def network_auto_process_train(self, network: Cell, optimizer: Any) -> tuple[Cell, Any]:
        """The network and the optimizer to train with."""
        self.require_supported()
        settings = self.settings
        if self.boost_config["less_bn"]:
            network, process = LessBN(network, settings["fn_flag"]), OptimizerProcess(optimizer)
            weights = network.trainable_params()
            ParameterProcess().assign_parameter_group(weights, settings["gradient_split_groups"])
            process.origin_params = ParameterProcess.generate_group_params(weights, process.origin_params)
            if settings["gc_flag"]:
                process.add_grad_centralization(network)
            optimizer = process.generate_new_optimizer()
        if self.boost_config["grad_freeze"]:
            freezer = GradientFreeze(
                *(settings[name] for name in ("param_groups", "freeze_type", "freeze_p", "total_steps"))
            )
            network, optimizer = freezer.freeze_generate(network, optimizer)
        optimizer.adasum = self.boost_config["adasum"]
        return network, optimizer

    def network_auto_process_eval(self, network: Cell) -> Cell:
        """The network to evaluate with."""
        return LessBN(network) if self.boost_config["less_bn"] else network
