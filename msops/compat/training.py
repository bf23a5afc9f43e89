"""Private helpers of MindSpore's optimizers and wrappers, which users' own subclasses import."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from ..core.registry import op
from ..core.sparse.rows import RowTensor
from ..core.tensor import Tensor
from ..core.tensor import dtype as mstype
from ..core.weights.parameter import Parameter
from ..nn.layers.arrays import TimeDistributed  # noqa: F401
from ..nn.optim._settings import StoredRate
from ..nn.optim.optimizer import on_values
from ..nn.wrappers import loss_scale
from ..nn.wrappers.loss_scale import TrainOneStepWithLossScaleCell
from ..nn.wrappers.steps import TrainOneStepCell
from ..ops.composite.maps import MultitypeFuncGraph, _is_named
from .checkparam import Rel, Validator

__all__ = """
    TimeDistributed _ConvertToCell _IteratorLearningRate _TrainPipelineAccuStepCell _TrainPipelineWithLossScaleCell
    _adam_opt _apply_decay _cast_datatype _check_param_value _get_datatype _grad_scale _momentum_opt _sgd_opt
    _update_run_op opt_init_args_register
""".split()  # noqa: SIM905

_ConvertToCell = StoredRate


class _Extensible(MultitypeFuncGraph):
    """A function of ours, to which a user may add bodies for other arguments."""

    def __init__(self, usual: Callable[..., Any]) -> None:
        super().__init__(usual.__name__)
        self.usual = usual

    def _choose(self, args: tuple[Any, ...]) -> Callable[..., Any]:
        fitting = (body for names, body in self.entries if len(names) == len(args) and all(map(_is_named, args, names)))
        return next(fitting, self.usual)


# All stages of a pipeline run in one process, where the tape adds up the gradients of the micro-batches.
_TrainPipelineAccuStepCell, _TrainPipelineWithLossScaleCell = TrainOneStepCell, TrainOneStepWithLossScaleCell


@_Extensible
def _grad_scale(scale: Any, gradient: Any) -> Any:
    """The optimizers' one multiplies. That of `nn.wrap.loss_scale` divides."""
    return on_values(gradient, lambda g: g * float(scale))


def grad_scale(scale: Tensor, gradient: Any, _accumulated: Any = None) -> Any:
    """gradient / scale. In a pipeline the gradient is the sum already, so nothing is accumulated beside it."""
    return loss_scale._grad_scale(scale, gradient)


shard_grad_scale, reciprocal, grad_overflow = grad_scale, op.Reciprocal(), op.FloatStatus()


def _get_datatype(gradient: Any) -> mstype.DType:
    return (gradient.values if isinstance(gradient, RowTensor) else gradient).dtype


def _cast_datatype(dtype: mstype.DType, gradient: Any) -> Any:
    return on_values(gradient, lambda g: op.cast(g, dtype))


class _IteratorLearningRate(StoredRate):
    def __init__(self, learning_rate: Tensor, name: str) -> None:
        super().__init__(Parameter(learning_rate, name))


@_Extensible
def _apply_decay(decay: Any, applies: bool, weight: Parameter, gradient: Any) -> Any:
    rows = op.gather(weight, gradient.indices, 0) if isinstance(gradient, RowTensor) else weight
    return on_values(gradient, lambda g: g + rows * float(decay)) if applies else gradient


@_Extensible
def _momentum_opt(
    apply: Any, momentum: Any, rate: Any, gradient: Any, weight: Any, moment: Any, *_server: bool
) -> bool:
    apply(weight, moment, rate, gradient, momentum)
    return True


@_Extensible
def _sgd_opt(apply: Any, momentum: Any, rate: Any, gradient: Any, weight: Any, moment: Any, is_first: Any) -> bool:
    apply(weight, gradient, rate, moment, momentum, is_first)
    return True


@_Extensible
def _adam_opt(*args: Any) -> Any:
    """One weight's update, by Adam's primitive if that comes first, and otherwise by AdamWeightDecay's rule."""
    if isinstance(args[0], Tensor):
        return _update_run_op(*args)
    tensors = [x for x in args if isinstance(x, (Tensor, RowTensor))]
    beta1_power, beta2_power, beta1, beta2, eps, rate, gradient, weight, m, v, *vhat = tensors
    if vhat and args[6]:
        raise NotImplementedError("msops's `_adam_opt` has no AMSGrad; use nn.Adam(use_amsgrad=True)")
    gradient = gradient.to_dense() if isinstance(gradient, RowTensor) else gradient
    args[0](weight, m, v, beta1_power, beta2_power, rate, beta1, beta2, eps, gradient)
    return True


def _update_run_op(
    beta1: Any, beta2: Any, eps: Any, rate: Any, decay: Any, weight: Any, m: Any, v: Any, gradient: Any, *flags: bool
) -> Tensor:
    decays, is_ours = flags
    if not is_ours:
        return op.cast(gradient, weight.dtype)
    op.AdamWeightDecay()(weight, m, v, rate, beta1, beta2, eps, decay if decays else 0.0, gradient)
    return weight.snapshot()


def _check_param_value(beta1: float, beta2: float, eps: float, *others: Any) -> None:
    """Adam's. The last argument names the optimizer."""
    Validator.check_float_range(beta1, 0, 1, Rel.INC_NEITHER, "beta1", others[-1])
    Validator.check_float_range(beta2, 0, 1, Rel.INC_NEITHER, "beta2", others[-1])
    Validator.check_positive_float(eps, "eps", others[-1])


def opt_init_args_register(init: Callable[..., None]) -> Callable[..., None]:
    """Make an optimizer's constructor keep its arguments, so that another like it can be built."""

    @functools.wraps(init)
    def keeping(self: Any, *args: Any, **kwargs: Any) -> None:
        bound = inspect.signature(init).bind(self, *args, **kwargs)
        bound.apply_defaults()
        given = dict(list(bound.arguments.items())[1:])
        params, rate = given.pop("params", None), given.pop("learning_rate", None)
        vars(self).update(init_params={"params": params}, init_learning_rate=rate, init_args=given)
        init(self, *args, **kwargs)

    return keeping
