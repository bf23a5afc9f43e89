"""Choosing among the words of a large vocabulary: sampling a few for a loss, and ruling some out of a beam search."""

import math
from typing import Any

import numpy as np

from ....core.checks import NonNegativeInt, PositiveInt
from ....core.operands import Array, Floats, Ints, require_columns, require_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.random.engines import Engine, Twister
from ....core.sampling import Call, Draw
from ....core.settings import differences
from ._base import Random


class CandidateSampler(Random, family=True):
    """Draws classes below `range_max`. Also gives how often each true class, and each drawn one, was to be expected."""

    outputs = ("sampled_candidates", "true_expected_count", "sampled_expected_count")
    own_dtype = False
    remove_accidental_hits = False

    def __init__(
        self,
        num_true: PositiveInt = 1,
        num_sampled: PositiveInt = 5,
        unique: bool = True,
        range_max: PositiveInt = 5,
        seed: NonNegativeInt = 0,
    ) -> None:
        if unique and num_sampled > range_max:
            raise ValueError(f"For '{self.name}', {num_sampled} unique classes cannot be drawn from {range_max}")
        self.num_true, self.num_sampled, self.unique = num_true, num_sampled, unique
        self.range_max, self.seed = range_max, seed

    def classes(self, engine: Engine, count: int) -> Array:
        raise NotImplementedError

    def probability(self, classes: Array) -> Array:
        raise NotImplementedError

    def kernel(self, true_classes: Ints) -> tuple[Array, ...]:
        require_columns("true_classes", true_classes, self.num_true)
        can_avoid = self.remove_accidental_hits and self.num_sampled + true_classes.size <= self.range_max
        sampled, tries = self._drawn(true_classes if can_avoid else true_classes[:0])
        chances = [self.probability(classes) for classes in (true_classes, sampled)]
        # After redraws, the count is the chance of having come up at least once.
        counts = [p * tries if tries == self.num_sampled else -np.expm1(tries * np.log1p(-p)) for p in chances]
        return sampled.astype(true_classes.dtype), *[count.astype(np.float32) for count in counts]

    def _drawn(self, avoided: Array) -> tuple[Array, int]:
        """The classes, and the number of tries that it took to find them."""
        engine, draws = self.engine(Twister), np.zeros(0, np.int64)
        while True:
            draws = np.append(draws, self.classes(engine, len(draws) + self.num_sampled))
            if not self.unique:
                return draws, self.num_sampled
            classes, first_tries = np.unique(draws, return_index=True)
            accepted = np.sort(first_tries[~np.isin(classes, avoided)])[: self.num_sampled]
            if len(accepted) == self.num_sampled:
                return draws[accepted], int(accepted[-1]) + 1

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        num_true, sizes = draw.side(1, 2), {"num_sampled": draw.side(1, 4), "range_max": draw.integer(4, 9)}
        true_classes = draw.ints((draw.side(1), num_true), 0, 3, np.int64)
        return Call(true_classes, num_true=num_true, unique=draw.boolean(), **sizes)


class UniformCandidateSampler(CandidateSampler):
    """Draws each class equally often. Unique draws can avoid the true classes, if that surely leaves enough."""

    repeats: Any = differences.SEEDED_SAMPLERS_REPEAT

    def __init__(
        self,
        num_true: int,
        num_sampled: int,
        unique: bool,
        range_max: int,
        seed: int = 0,
        remove_accidental_hits: bool = False,
    ) -> None:
        super().__init__(num_true, num_sampled, unique, range_max, seed)
        self.remove_accidental_hits = remove_accidental_hits

    def classes(self, engine: Engine, count: int) -> Array:
        return engine.integers(self.range_max, count)

    def probability(self, classes: Array) -> Array:
        return np.full(classes.shape, 1 / self.range_max)


class UniformSampler(UniformCandidateSampler):
    """UniformCandidateSampler under its first name. That ran only on a GPU, so every call gives fresh classes."""

    repeats = False


class LogUniformCandidateSampler(CandidateSampler):
    """Draws class k with probability log((k + 2) / (k + 1)) / log(range_max + 1), as words by rank roughly are."""

    def classes(self, engine: Engine, count: int) -> Array:
        spread = np.expm1(engine.doubles(count) * math.log1p(self.range_max))
        return np.minimum(spread.astype(np.int64), self.range_max - 1)

    def probability(self, classes: Array) -> Array:
        return np.log1p(1 / (classes + 1.0)) / math.log1p(self.range_max)


@attributes
class ComputeAccidentalHits(Primitive):
    """Where a sampled candidate is a true class: the rows, the candidates' positions, and a logit to rule each out."""

    outputs = ("indices", "ids", "weights")
    blocks_gradient = True

    num_true: PositiveInt = 1

    def kernel(self, true_classes: Ints, sampled_candidates: Ints) -> tuple[Array, Array, Array]:
        require_columns("true_classes", true_classes, self.num_true)
        require_rank("sampled_candidates", sampled_candidates, 1)
        rows, _, positions = np.array(np.nonzero(true_classes[..., None] == sampled_candidates), true_classes.dtype)
        return rows, positions, np.full(len(rows), np.finfo(np.float32).min, np.float32)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        true_classes = draw.ints(draw.shape(2, 2, min_side=1), 0, 4)
        return Call(true_classes, draw.indices(5, unique=True), num_true=true_classes.shape[1])


@attributes
class NoRepeatNGram(Primitive):
    """Gives the lowest float to each next word with which a beam's sequence would repeat an n-gram."""

    blocks_gradient = True
    widens = False

    ngram_size: PositiveInt = 1

    def kernel(self, state_seq: Ints, log_probs: Floats) -> Array:
        require_rank("state_seq", state_seq, 3)
        require_rank("log_probs", log_probs, 3)
        require_shape("log_probs", log_probs, (*state_seq.shape[:2], log_probs.shape[2]))
        length, size = state_seq.shape[2], self.ngram_size
        if size > length + 1:
            raise ValueError(f"'ngram_size' must be at most {length + 1}, one more than the sequences, but is {size}")
        if size > length:
            return log_probs
        ngrams = np.lib.stride_tricks.sliding_window_view(state_seq, size, 2)
        repeats = (ngrams[..., :-1] == state_seq[:, :, None, length - size + 1 :]).all(3)
        words = ngrams[..., -1]
        repeats &= (words >= 0) & (words < log_probs.shape[2])
        out = log_probs.copy()
        out[(*np.nonzero(repeats)[:2], words[repeats])] = np.finfo(out.dtype).min
        return out

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        beams = draw.shape(2, 2, 1, 2)
        return Call(draw.ints((*beams, draw.side(2, 6)), 0, 2), draw.floats((*beams, 3)), ngram_size=draw.side(1, 3))
