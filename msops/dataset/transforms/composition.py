"""Transforms that are made of others."""

from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any

from ...core.checks import Must, Probability, checked
from .base import Transform, any_is_random, run_in_turn

__all__ = ["Compose", "RandomApply", "RandomChoice", "RandomOrder"]

Operations = Annotated[Sequence[Any], Must("not empty, and all callable", lambda ops: ops and all(map(callable, ops)))]


class Composition(Transform):
    """Runs some of `transforms` in turn; `choose` says which."""

    is_random = True
    follows_parts = True  # from 1.8, the parts decided whether it ran in Python

    @checked
    def __init__(self, transforms: Operations) -> None:
        self.transforms = list(transforms)
        if self.follows_parts:
            kinds = {getattr(transform, "in_python", False) for transform in transforms}
            self.in_python = None if kinds == {None} else False not in kinds

    def parts(self) -> Sequence[Callable[..., Any]]:
        return self.transforms

    def replace_parts(self, parts: list[Callable[..., Any]]) -> None:
        self.transforms = parts

    def choose(self, draws: Any) -> Iterable[Callable[..., Any]]:
        return self.transforms

    def apply(self, *columns: Any) -> Any:
        if not columns:
            raise TypeError(f"{type(self).__name__} was called without data; give `map` the object itself")
        own = self.running() if not self.in_python and any_is_random([self]) else self
        results = run_in_turn(own.choose(own.draws(columns[0]) if self.is_random else None), columns)
        return results[0] if len(results) == 1 else results


class Compose(Composition):
    """Each transform in turn."""

    is_random = follows_parts = False

    @staticmethod
    def reduce(operations: Operations) -> list[Callable[..., Any]]:
        """The transforms as a list. MindSpore merged neighbours that ran in Python, which changed no result."""
        return list(operations)


class RandomApply(Composition):
    """All the transforms with probability `prob`, and otherwise none."""

    @checked
    def __init__(self, transforms: Operations, prob: Probability = 0.5) -> None:
        super().__init__(transforms)
        self.prob = prob

    def choose(self, draws: Any) -> Iterable[Callable[..., Any]]:
        return self.transforms if draws.random() < self.prob else []


class RandomChoice(Composition):
    """One of the transforms."""

    def choose(self, draws: Any) -> Iterable[Callable[..., Any]]:
        return [self.transforms[draws.randint(0, len(self.transforms) - 1)]]


class RandomOrder(Composition):
    """Each transform, in a random order."""

    in_python, follows_parts = True, False

    def choose(self, draws: Any) -> Iterable[Callable[..., Any]]:
        draws.shuffle(self.transforms)  # in place, so each order is made of the last
        return list(self.transforms)


class InPython(Composition):
    """A composition of `py_transforms`. It calls its parts directly, and draws from `random`."""

    in_python, follows_parts = True, False
