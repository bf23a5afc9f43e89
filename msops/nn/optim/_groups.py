"""Reading an optimizer's first argument: parameters, or groups of them with settings of their own."""

from collections.abc import Iterable
from typing import Any

from ...core.checks import describe, requirement
from ...core.tensor import Tensor
from ...core.weights.parameter import Parameter, ParameterTuple

Group = dict[str, Any]
_KEYS = {"params", "lr", "weight_decay", "order_params", "grad_centralization"}


def listed(parameters: Any) -> list[Any]:
    if parameters is not None and (isinstance(parameters, Tensor) or not isinstance(parameters, Iterable)):
        raise TypeError(f"an optimizer needs a list of parameters, but got {describe(parameters)}")
    if not (items := list(parameters or ())):
        raise ValueError("an optimizer needs at least one parameter")
    if not any(all(isinstance(item, kind) for item in items) for kind in (Parameter, dict)):
        raise TypeError(f"an optimizer needs all Parameters or all groups, but got {describe(items)}")
    return items


def membership(groups: list[Group]) -> dict[Parameter, int]:
    """The position of each parameter's group, in the order in which gradients will come."""
    positions: dict[Parameter, int] = {}
    order = None
    for position, group in enumerate(groups):
        if unknown := group.keys() - _KEYS:
            raise KeyError(f"a parameter group takes {sorted(_KEYS)}, but has {sorted(unknown)}")
        if "order_params" in group:
            if len(group) > 1:
                raise ValueError("'order_params' must be alone in its group")
            order = listed(group["order_params"])
            continue
        requirement(bool).enforce("grad_centralization", group.get("grad_centralization", False))
        for parameter in ParameterTuple(listed(group["params"])):
            if parameter in positions:
                raise RuntimeError(f"{parameter.name} is in more than one group")
            positions[parameter] = position
    if not positions:
        raise ValueError("an optimizer needs at least one group with 'params'")
    if order is not None and (len(order) != len(positions) or {*order} != {*positions}):
        raise ValueError("'order_params' must list exactly the parameters of the groups")
    return {parameter: positions[parameter] for parameter in order or positions}
