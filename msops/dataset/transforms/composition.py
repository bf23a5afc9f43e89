"""Transforms that are made of others."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

from ...core.checks import Must, Probability, checked
from .base import Transform, run_in_turn

__all__ = ["Compose", "RandomApply", "RandomChoice", "RandomOrder"]

Operations = Annotated[Sequence[Any], Must("not empty, and all callable", lambda ops: ops and all(map(callable, ops)))]


class Composition(Transform):
    """Runs some of `transforms` in turn; `choose` says which."""

    @checked
    def __init__(self, transforms: Operations) -> None:
        self.transforms = list(transforms)

    def parts(self) -> Sequence[Callable[..., Any]]:
        return self.transforms

    def choose(self) -> Sequence[Callable[..., Any]]:
        return self.transforms

    def apply(self, *columns: Any) -> Any:
        if not columns:
            raise TypeError(f"{type(self).__name__} was called without data; give `map` the object itself")
        results = run_in_turn(self.choose(), columns)
        return results[0] if len(results) == 1 else results


class Compose(Composition):
    """Each transform in turn."""


class RandomApply(Composition):
    """All the transforms with probability `prob`, and otherwise none."""

    @checked
    def __init__(self, transforms: Operations, prob: Probability = 0.5) -> None:
        super().__init__(transforms)
        self.prob = prob

    def choose(self) -> Sequence[Callable[..., Any]]:
        return self.transforms if self.rng.random() < self.prob else []


class RandomChoice(Composition):
    """One of the transforms."""

    def choose(self) -> Sequence[Callable[..., Any]]:
        return [self.transforms[self.rng.integers(len(self.transforms))]]


class RandomOrder(Composition):
    """Each transform, in a random order."""

    def choose(self) -> Sequence[Callable[..., Any]]:
        return [self.transforms[index] for index in self.rng.permutation(len(self.transforms))]
