"""Private helpers of MindSpore's optimizers and wrappers, which users' own subclasses import."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from ..nn.layers.arrays import TimeDistributed
from ..nn.optim.optimizer import on_values
from ..nn.wrappers.loss_scale import TrainOneStepWithLossScaleCell
from ..nn.wrappers.steps import TrainOneStepCell

__all__ = [
    "TimeDistributed",
    "_TrainPipelineAccuStepCell",
    "_TrainPipelineWithLossScaleCell",
    "_grad_scale",
    "opt_init_args_register",
]

# All stages of a pipeline run in one process, where the tape adds up the gradients of the micro-batches.
_TrainPipelineAccuStepCell, _TrainPipelineWithLossScaleCell = TrainOneStepCell, TrainOneStepWithLossScaleCell


def _grad_scale(scale: Any, gradient: Any) -> Any:
    """The optimizers' one multiplies. That of `nn.wrap.loss_scale` divides."""
    return on_values(gradient, lambda g: g * float(scale))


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
