"""The layers and checks that the blocks share."""

import inspect
from collections.abc import Sequence
from typing import Annotated, Any

from ...core.checks import Must, PositiveInt, checked, describe
from ...core.registry import op
from ...core.settings import differences
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...core.weights.initializer import initializer
from ...core.weights.parameter import Parameter
from ..cell import Cell
from ..layers.activations import as_activation

DropoutRate = Annotated[float, Must("from 0 to below 1", lambda rate: 0 <= rate < 1)]
FLOATS = (mstype.float32, mstype.float16)


def require_float_types(**dtypes: Any) -> None:
    for name, dtype in dtypes.items():
        if dtype not in FLOATS:
            raise TypeError(f"'{name}' must be mindspore.float32 or mindspore.float16, but got {dtype!r}")


def require_multiples(of: str, divisor: int, **sizes: int) -> None:
    for name, size in sizes.items():
        if size % divisor:
            raise ValueError(f"'{name}' must be a multiple of '{of}', which is {divisor}, but is {size}")


def require_input(name: str, x: Any, *shapes: tuple[int, ...], dtypes: Sequence[mstype.DType] = FLOATS) -> None:
    """A tensor of one of these types, and of one of these shapes if any are given."""
    if not isinstance(x, Tensor) or x.dtype not in dtypes:
        raise TypeError(f"'{name}' must be a tensor of {' or '.join(map(str, dtypes))}, but got {describe(x)}")
    if shapes and x.shape not in shapes:
        raise ValueError(f"'{name}' must have shape {' or '.join(map(str, shapes))}, but has {x.shape}")


def require_tokens(name: str, x: Any, batch: int, length: int, width: int) -> None:
    """The first two axes may be merged."""
    require_input(name, x, (batch, length, width), (batch * length, width))


def passed_on(arguments: dict[str, Any], kind: type[Cell], **changes: Any) -> Any:
    """Make a `kind` from those of a constructor's arguments that it takes too."""
    names = list(inspect.signature(kind.__init__).parameters)[1:]
    return kind(**{name: arguments[name] for name in names if name in arguments} | changes)


class LayerNorm(Cell):
    """Standardises the last axis. `is_self_defined` chose between two kernels of the same formula."""

    def __init__(
        self,
        normalized_shape: Sequence[int],
        eps: float = 1e-5,
        param_init_type: mstype.DType = mstype.float32,
        is_self_defined: bool = False,
    ) -> None:
        super().__init__()
        require_float_types(param_init_type=param_init_type)
        self.gamma = Parameter(initializer("ones", normalized_shape, param_init_type), name="gamma")
        self.beta = Parameter(initializer("zeros", normalized_shape, param_init_type), name="beta")
        self.eps, self.layer_norm = eps, op.LayerNorm(-1, -1, eps)

    def construct(self, x: Tensor) -> Tensor:
        return self.layer_norm(x, self.gamma, self.beta)[0]


class Linear(Cell):
    """A dense layer that computes in `compute_dtype`. Experts take equal runs of the rows, each with its own weight."""

    @checked
    def __init__(
        self,
        in_channels: PositiveInt,
        out_channels: PositiveInt,
        weight_init: Any = "normal",
        bias_init: Any = "zeros",
        has_bias: bool = True,
        activation: str | None = None,
        transpose_b: bool = True,
        expert_num: PositiveInt = 1,
        param_init_type: mstype.DType = mstype.float32,
        compute_dtype: mstype.DType = mstype.float16,
    ) -> None:
        super().__init__()
        require_float_types(param_init_type=param_init_type, compute_dtype=compute_dtype)
        self.in_channels, self.out_channels, self.has_bias = in_channels, out_channels, has_bias
        self.expert_num, self.dtype = expert_num, compute_dtype
        weight_shape = [out_channels, in_channels] if transpose_b else [in_channels, out_channels]
        bias_shape = [out_channels]
        if expert_num > 1:
            weight_shape = [expert_num, *weight_shape]
            bias_shape = bias_shape if differences.EXPERTS_SHARE_A_BIAS else [1, expert_num, 1, out_channels]
        self.weight = Parameter(initializer(weight_init, weight_shape, param_init_type), name="weight")
        self.bias = Parameter(initializer(bias_init, bias_shape, param_init_type), name="bias") if has_bias else None
        self.matmul = (op.BatchMatMul if expert_num > 1 else op.MatMul)(transpose_b=transpose_b)
        self.activation = as_activation(activation)

    def construct(self, x: Tensor) -> Tensor:
        rows = (self.expert_num, -1) if self.expert_num > 1 else (-1,)
        y = self.matmul(op.reshape(op.cast(x, self.dtype), (*rows, x.shape[-1])), op.cast(self.weight, self.dtype))
        if self.has_bias:
            y = y + op.cast(self.bias, self.dtype)
        if self.activation is not None:
            y = self.activation(y)
        return op.reshape(op.cast(y, x.dtype), (*x.shape[:-1], self.out_channels))

    def shard(self, strategy_matmul: Any = None, strategy_bias: Any = None, strategy_activation: Any = None) -> Any:
        """Say how the product would be cut among devices. Like the other two strategies, that changes no number."""
        self.matmul.shard(strategy_matmul)
        return self
