"""Transforms that choose among others."""

from __future__ import annotations

import itertools
import random
from collections.abc import Callable, Iterator
from typing import Annotated, Any

import numpy as np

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

    def choose(self, draws: Any) -> Iterator[Callable[..., Any]]:
        if draws is not random:
            yield from (one for one in draws.sample(self.transforms, self.num_ops) if not draws.below(2))
            return
        for index in np.random.choice(len(self.transforms), self.num_ops, replace=False):
            if random.random() > random.random():
                yield self.transforms[index]


class RandomSelectSubpolicy(Composition):
    """Picks one list of (transform, probability), and runs each of its transforms with that probability."""

    follows_parts = False

    @checked
    def __init__(self, policy: Policy) -> None:
        steps = [step for subpolicy in policy for step in subpolicy]
        for transform, prob in steps:
            requirement(Transform).enforce("policy's transform", transform)
            requirement(Probability).enforce("policy's probability", prob)
        super().__init__([transform for transform, _ in steps])
        self.policy = policy

    def choose(self, draws: Any) -> Iterator[Callable[..., Any]]:
        number = draws.below(len(self.policy))
        transforms = itertools.islice(self.transforms, sum(map(len, self.policy[:number])), None)
        return (one for one, (_, prob) in zip(transforms, self.policy[number]) if draws.random() < prob)
