"""Values picked by a condition or an index, and indices themselves."""

import math
from collections.abc import Sequence
from typing import Any, Literal

from ..core.checks import checked
from ..core.operands import require_min_rank, require_rank
from ..core.registry import op
from ..core.tensor import Tensor
from ..core.tensor import dtype as mstype
from ..ops.methods.picking import Mode
from ..ops.methods.shaping import with_axis
from ._arguments import as_shape, as_tensor, cast, common_shape, integers, promoted
from .shapes import broadcast_arrays, broadcast_to

__all__ = """
    choose digitize piecewise ravel_multi_index searchsorted select take take_along_axis unique unravel_index where
""".split()  # noqa: SIM905

Order = Literal["C", "F"]


def where(condition: Any, x: Any = None, y: Any = None) -> Tensor:
    """x where the condition is not zero, and y elsewhere."""
    if x is None or y is None:
        raise TypeError("For 'where', give both 'x' and 'y'; for the places where a condition holds, use ops.nonzero")
    return op.select(as_tensor(condition, mstype.bool_), *promoted(x, y))


def _cases(name: str, cases: Any) -> list[Any]:
    if not isinstance(cases, (tuple, list)):
        require_min_rank(name, as_tensor(cases), 1)
    if not len(cases):
        raise ValueError(f"'{name}' must not be empty")
    return list(cases)


def select(condlist: Any, choicelist: Any, default: Any = 0) -> Tensor:
    """In each place, the choice of the first condition that holds."""
    conditions, choices = _cases("condlist", condlist), promoted(*_cases("choicelist", choicelist))
    if len(conditions) != len(choices):
        raise ValueError(f"For 'select', there are {len(conditions)} conditions for {len(choices)} choices")
    out = as_tensor(default, choices[0].dtype)
    for condition, choice in zip(reversed(conditions), reversed(choices)):
        out = where(condition, choice, out)
    return out


def piecewise(x: Any, condlist: Any, funclist: Any, *args: Any, **kw: Any) -> Tensor:
    """`select` among values, or functions of the whole of x. One more of those than conditions is the default."""
    x = as_tensor(x)
    conditions = condlist if isinstance(condlist, (tuple, list)) or as_tensor(condlist).ndim else [condlist]
    choices = promoted(*(f(x, *args, **kw) if callable(f) else f for f in _cases("funclist", funclist)))
    default = choices.pop() if len(choices) == len(conditions) + 1 else 0
    return select(conditions, choices, default)


def choose(a: Any, choices: Any, mode: Mode = "clip") -> Tensor:
    """In each place, the choice that `a` names there."""
    return integers("a", a, ValueError).choose(promoted(*_cases("choices", choices)), mode)


def take(a: Any, indices: Any, axis: int | None = None, mode: Mode = "clip") -> Tensor:
    """The slices at `indices` along an axis; with none, the elements of the flattened tensor."""
    return as_tensor(a).take(as_tensor(indices), axis, mode)


@checked
def take_along_axis(arr: Tensor, indices: Tensor, axis: int | None) -> Tensor:
    """From each vector along `axis`, the elements that the matching vector of indices names."""
    arr, axis = with_axis(arr, axis)
    require_rank("indices", indices, arr.ndim)
    others = common_shape(*(x.shape[:axis] + x.shape[axis + 1 :] for x in (arr, indices)))
    arr, indices = (broadcast_to(x, (*others[:axis], x.shape[axis], *others[axis:])) for x in (arr, indices))
    return op.gather_d(arr, axis, indices)


@checked
def unique(x: Tensor, return_inverse: Any = False) -> Any:
    """The distinct values in the order of their first appearance, and if asked where each element is among them."""
    values, inverse = op.Unique()(x.ravel())
    return (values, inverse) if return_inverse else values


@checked
def searchsorted(a: Any, v: Any, side: Literal["left", "right"] = "left", sorter: Any = None) -> Tensor:
    """The places at which the values v would keep the vector `a` sorted. `sorter` is the order that sorts it."""
    a, v = promoted(a, v)
    require_rank("a", a, 1)
    return a.searchsorted(v, side, None if sorter is None else integers("sorter", sorter))


def digitize(x: Any, bins: Any, right: bool = False) -> Tensor:
    """The number of the bin of each value, for edges that rise or fall."""
    bins = as_tensor(bins)
    require_rank("bins", bins, 1)
    side: Any = "left" if right else "right"
    rising = searchsorted(bins, x, side)
    if not bins.size:
        return rising
    return where(bins[0] <= bins[-1], rising, len(bins) - searchsorted(bins[::-1], x, side))


def _strides(shape: Sequence[int], order: Order) -> list[int]:
    return [math.prod(shape[axis + 1 :] if order == "C" else shape[:axis]) for axis in range(len(shape))]


@checked
def unravel_index(indices: Any, shape: Any, order: Order = "C") -> Any:
    """Places in a flattened tensor as coordinates. A place outside it is clipped."""
    shape = as_shape(shape)
    places = as_tensor(indices).clip(-math.prod(shape), math.prod(shape) - 1)
    coordinates = tuple(places // stride % side for stride, side in zip(_strides(shape, order), shape))
    return coordinates[0].ravel() if len(shape) == 1 and not places.ndim else coordinates


@checked
def ravel_multi_index(multi_index: Any, dims: Any, mode: Mode = "clip", order: Order = "C") -> Tensor:
    """Coordinates as places in a flattened tensor. They are float32, as in MindSpore."""
    shape = as_shape(dims)
    coordinates = broadcast_arrays(*(integers("multi_index", x) for x in _cases("multi_index", multi_index)))
    if len(coordinates) != len(shape):
        raise ValueError(f"For 'ravel_multi_index', the shape {shape} needs {len(shape)} coordinates")
    places = as_tensor(0, mstype.int64)
    for x, side, stride in zip(coordinates, shape, _strides(shape, order)):
        x = cast(x, mstype.int64)
        inside = x % side if mode == "wrap" else x.clip(0, side - 1)
        if mode == "raise" and (inside != x).any():
            raise ValueError(f"For 'ravel_multi_index', a coordinate lies outside the shape {shape}")
        places = places + inside * stride
    return cast(places, mstype.float32)
