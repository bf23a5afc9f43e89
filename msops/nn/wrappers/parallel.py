"""Wrappers for training on several devices: joining the ranks' gradients, and cutting a batch into parts."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ...communication.management import DEFAULT_WORLD_COMM_GROUP, get_group_size
from ...core.checks import PositiveInt, checked, describe
from ...core.registry import op
from ...core.settings import context, differences, log
from ...core.sparse.rows import RowTensor
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...core.weights.parameter import Parameter
from ..cell import Cell

__all__ = ["DistributedGradReducer", "MicroBatchInterleaved", "PipelineCell", "VirtualDatasetCellTriple"]

_MESSAGE_SIZE = 2**20  # values: enough to hide the cost of a message, few enough to stay in cache


def _in_messages(gradients: dict[int, Tensor]) -> Iterator[dict[int, Tensor]]:
    """Runs of neighbours that fit in one message. A larger gradient travels alone."""
    message: dict[int, Tensor] = {}
    size = 0
    for position, gradient in gradients.items():
        if message and size + gradient.array.size > _MESSAGE_SIZE:
            yield message
            message, size = {}, 0
        message[position] = gradient
        size += gradient.array.size
    if message:
        yield message


class DistributedGradReducer(Cell):
    """Adds up each gradient over the ranks, in float32, and with `mean` divides it by `degree`.

    A weight that is `layerwise_parallel` differs from rank to rank, so its gradient is left alone.
    """

    def __init__(
        self,
        parameters: Sequence[Parameter],
        mean: bool | None = None,
        degree: int | None = None,
        fusion_type: int = 1,
        group: str = DEFAULT_WORLD_COMM_GROUP,
    ) -> None:
        super().__init__(auto_prefix=False)
        if degree is not None and not (isinstance(degree, int) and degree > 0):
            raise ValueError(f"For 'DistributedGradReducer', 'degree' must be an int above 0, but got {degree!r}")
        if mean is None:
            mean = bool(differences.REDUCER_AVERAGES) or context.get_auto_parallel_context("gradients_mean")
        self.mean, self.degree = mean, degree or get_group_size()
        if mean and self.degree != (ranks := get_group_size(group)):
            log.warning(f"the gradients of {ranks} ranks are divided by {self.degree}; is 'device_num' right?")
        self.allreduce_filter = tuple(not weight.layerwise_parallel for weight in parameters)
        self.allreduce = op.AllReduce("sum", group).add_prim_attr("fusion", fusion_type)
        self.allgather = op.AllGather(group)

    def construct(self, grads: Sequence[Any]) -> tuple[Any, ...]:
        if len(grads) != len(self.allreduce_filter):
            raise ValueError(f"the reducer needs {len(self.allreduce_filter)} gradients, but got {len(grads)}")
        shared = {position: grads[position] for position, is_shared in enumerate(self.allreduce_filter) if is_shared}
        reduced: dict[int, Any] = {i: self._joined(g) for i, g in shared.items() if isinstance(g, RowTensor)}
        for message in _in_messages({i: g for i, g in shared.items() if i not in reduced}):
            reduced.update(zip(message, self._summed(list(message.values()))))
        return tuple(reduced.get(position, gradient) for position, gradient in enumerate(grads))

    def _summed(self, gradients: list[Tensor]) -> Iterator[Tensor]:
        vectors = [op.reshape(op.cast(gradient, mstype.float32), (gradient.array.size,)) for gradient in gradients]
        total = self._averaged(self.allreduce(op.Concat()(vectors) if len(vectors) > 1 else vectors[0]))
        start = 0
        for gradient in gradients:
            end = start + gradient.array.size
            yield op.cast(op.reshape(total[start:end], gradient.shape), gradient.dtype)
            start = end

    def _joined(self, gradient: RowTensor) -> RowTensor:
        """Every rank's rows, of which each may have a different number."""
        indices, values = (
            Tensor(np.concatenate(self.allgather.peers().all_gather(part.frozen(), ragged=True)))
            for part in (gradient.indices, gradient.values)
        )
        return RowTensor(indices, self._averaged(values), gradient.dense_shape)

    def _averaged(self, total: Tensor) -> Tensor:
        return total * (1 / self.degree) if self.mean and self.degree > 1 else total


class _VirtualDatasetCell(Cell):
    """It marked where a batch would be shared out among devices. The backbone gets the whole of it."""

    def __init__(self, backbone: Cell) -> None:
        super().__init__(auto_prefix=False)
        self._backbone = backbone

    def construct(self, *inputs: Any) -> Any:
        return self._backbone(*inputs)


class VirtualDatasetCellTriple(_VirtualDatasetCell):
    """The same mark, under the name it had for three inputs."""


def _summed_over_parts(network: Cell, count: int, inputs: tuple[Tensor, ...]) -> Tensor:
    for x in inputs:
        if not x.ndim or len(x) % count:
            raise ValueError(f"the batch {describe(x)} cannot be cut into {count} equal parts")
    parts = [[x[i * len(x) // count : (i + 1) * len(x) // count] for x in inputs] for i in range(count)]
    return functools.reduce(op.add, [network(*part) for part in parts])


class PipelineCell(Cell):
    """The sum of the network's outputs on `micro_size` equal parts of the batch."""

    @checked
    def __init__(self, network: Cell, micro_size: PositiveInt) -> None:
        super().__init__(auto_prefix=False)
        self.network, self.micro_size = network, micro_size

    def construct(self, *inputs: Tensor) -> Tensor:
        return _summed_over_parts(self.network, self.micro_size, inputs)


class MicroBatchInterleaved(Cell):
    """The sum of the network's outputs on `interleave_num` equal parts of the batch."""

    @checked
    def __init__(self, network: Cell, interleave_num: PositiveInt = 2) -> None:
        super().__init__(auto_prefix=False)
        self.network, self.interleave_num = network, interleave_num

    def construct(self, *inputs: Tensor) -> Tensor:
        return _summed_over_parts(self.network, self.interleave_num, inputs)
