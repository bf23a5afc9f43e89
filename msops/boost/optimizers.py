"""Building an optimizer again, for other parameters or other groups."""

from __future__ import annotations

import inspect
from collections.abc import Sequence
from typing import Any

from .. import nn
from ..core.settings import log
from ..core.weights.parameter import Parameter
from ..nn.cell import Cell
from ..nn.optim.optimizer import Optimizer, constructor_arguments
from .less_bn import CommonHeadLastFN

__all__ = ["OptimizerProcess", "ParameterProcess"]

Group = dict[str, Any]


def _arguments(optimizer: Optimizer) -> dict[str, Any]:
    args, kwargs = constructor_arguments[optimizer]
    given = inspect.signature(type(optimizer).__init__).bind_partial(None, *args, **kwargs).arguments
    if ("optimizer" if isinstance(optimizer, nn.LARS) else "params") not in given:
        raise TypeError(f"boosting builds the optimizer again, so {optimizer.cls_name} must have been given 'params'")
    return {name: value for name, value in given.items() if name != "self"}


class OptimizerProcess:
    """Makes optimizers like `opt`, for `origin_params`."""

    def __init__(self, opt: Optimizer) -> None:
        self.is_lars = isinstance(opt, nn.LARS)
        self.single_opt = opt.opt if isinstance(opt, nn.LARS) else opt
        self.lars_init_args, self.opt_init_args = _arguments(opt), _arguments(self.single_opt)
        self.learning_rate = self.opt_init_args.get("learning_rate")
        given = self.opt_init_args["params"] if self.single_opt.is_group else self.single_opt.parameters
        self.origin_params: list[Any] = list(given)

    @staticmethod
    def build_params_dict(network: Cell) -> dict[int, Cell]:
        """The cell that holds each parameter, by the parameter's `id`."""
        cells = (cell for _, cell in network.cells_and_names())
        return {id(parameter): cell for cell in cells for parameter in cell.get_parameters(expand=False)}

    @staticmethod
    def build_gc_params_group(params_dict: dict[int, Cell], parameters: list[Group]) -> list[Group]:
        """Each group cut in two: the weights whose gradients are centred, and the others."""

        def is_centred(weight: Parameter) -> bool:
            if any(word in weight.name for word in ("beta", "gamma", "bias")):
                return False
            cell = params_dict[id(weight)]
            return not (isinstance(cell, CommonHeadLastFN) or (isinstance(cell, nn.Conv2d) and cell.group > 1))

        groups = []
        for group in parameters:
            if "order_params" in group:
                groups.append(group)
                continue
            centred = {"params": list(filter(is_centred, group["params"])), "grad_centralization": True}
            others = {"params": [weight for weight in group["params"] if not is_centred(weight)]}
            groups += [group | part for part in (centred, others) if part["params"]]
        return groups

    def add_grad_centralization(self, network: Cell) -> None:
        """Centre the gradients of the network's dense and convolution weights. That needs groups."""
        if isinstance(self.origin_params[0], Parameter):
            log.warning("gradients are centred only where the optimizer's parameters are in groups")
        else:
            self.origin_params = self.build_gc_params_group(self.build_params_dict(network), self.origin_params)

    def generate_new_optimizer(self) -> Optimizer:
        """A fresh optimizer, with the settings of the first."""
        arguments: dict[str, Any] = {**self.opt_init_args, "params": self.origin_params}
        if self.learning_rate is not None:
            arguments["learning_rate"] = self.learning_rate
        made = type(self.single_opt)(**arguments)
        arguments = {**self.lars_init_args, "optimizer": made}
        return nn.LARS(**arguments) if self.is_lars else made


class ParameterProcess:
    """Sorts parameters into an optimizer's groups, and into the bundles in which their gradients travel."""

    def __init__(self) -> None:
        self._parameter_indices = 1

    @staticmethod
    def generate_group_params(parameters: Sequence[Parameter], origin_params: Sequence[Any]) -> list[Group]:
        """`parameters` in the groups that hold their names. Those in none get the settings of the fullest group."""
        if not (origin := list(origin_params)):
            raise ValueError("the optimizer has no parameters")
        if isinstance(origin[0], Parameter):
            return [{"params": parameters}]
        left, groups = {weight.name: weight for weight in parameters}, []
        for group in origin:
            if "order_params" in group:
                groups.append({"order_params": parameters})
            elif not isinstance(group["params"], Sequence):
                raise TypeError("boosting reads the optimizer's groups again, so their 'params' must be lists")
            elif members := [left.pop(weight.name) for weight in group["params"] if weight.name in left]:
                groups.append(group | {"params": members})
        fullest = max((group for group in origin if "params" in group), key=len)
        return [*groups, fullest | {"params": list(left.values())}] if left else groups

    def assign_parameter_group(self, parameters: Any, split_point: Sequence[int] | None = None) -> Any:
        """Start a new bundle at each of these positions, or else in the middle. That changes no number."""
        for position, weight in enumerate(parameters):
            self._parameter_indices += position in (split_point or [len(parameters) // 2])
            weight.comm_fusion = self._parameter_indices
        return parameters
