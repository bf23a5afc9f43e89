"""Transforms that choose among others."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Annotated, Any

from ...core.checks import Must, PositiveInt, Probability, checked, requirement
from ..transforms.base import Transform
from ..transforms.composition import Composition, Operations

__all__ = ["RandomSelectSubpolicy", "UniformAugment"]

Policy = Annotated[
    list[list[Any]],
    Must("not empty, nor any list in it", lambda policy: policy and all(policy)),
    Must("of pairs", lambda policy: all(isinstance(one, tuple) and len(one) == 2 for sub in policy for one in sub)),
]


class UniformAugment(Composition):
    """Picks `num_ops` of the transforms, and runs each with probability 1/2."""

    @checked
    def __init__(self, transforms: Operations, num_ops: PositiveInt = 2) -> None:
        if num_ops > len(transforms):
            raise ValueError(f"'num_ops' is {num_ops}, but there are only {len(transforms)} transforms")
        super().__init__(transforms)
        self.num_ops = num_ops

    def order(self, picked: list[int]) -> list[int]:
        return picked

    def choose(self) -> Sequence[Callable[..., Any]]:
        picked = self.order(self.rng.permutation(len(self.transforms))[: self.num_ops].tolist())
        return [self.transforms[index] for index in picked if self.rng.random() < 0.5]


class RandomSelectSubpolicy(Composition):
    """Picks one list of (transform, probability), and runs each of its transforms with that probability."""

    @checked
    def __init__(self, policy: Policy) -> None:
        steps = [step for subpolicy in policy for step in subpolicy]
        for transform, prob in steps:
            requirement(Transform).enforce("policy's transform", transform)
            requirement(Probability).enforce("policy's probability", prob)
        super().__init__([transform for transform, _ in steps])
        self.policy = policy

    def choose(self) -> Sequence[Callable[..., Any]]:
        subpolicy = self.policy[self.rng.integers(len(self.policy))]
        return [transform for transform, prob in subpolicy if self.rng.random() < prob]
