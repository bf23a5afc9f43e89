"""Differences in random numbers."""

from ..target import Difference, When

# Initializers

NORMAL_DRAWS_FROM_NUMPY = Difference(
    "The `Normal` initializer", When(until="0.6"), then="Draws from `np.random`", otherwise="Does not", names="Normal"
)
NORMAL_WEIGHTS_START_ALIKE = Difference(
    "Two `Normal` weights of one size",
    When("0.7", "1.0"),
    then="Equal, unless `np.random` has moved far",
    otherwise="Differ",
    names="Normal",
)
INITIALIZERS_DRAW_FROM_NUMPY = Difference(
    "Other random initializers",
    When(until="1.8"),
    then="Draw from `np.random`",
    otherwise="Take a seed from it, as `Normal` does",
    names="common.initializer",
)
TRUNCATED_AT_TWO_SIGMA = Difference(
    "The `TruncatedNormal` initializer",
    When(until="1.8"),
    then="Cut at two sigma",
    otherwise="Cut at -2 and 2",
    names="TruncatedNormal",
)

# Operators

SEEDED_NOISE_REPEATS = Difference(
    "Later calls of a seeded `StandardNormal`, `UniformReal`, `UniformInt` or `RandomChoiceWithMask`",
    When(since="1.1", on="CPU"),
    then="Repeat the first",
    otherwise="Give fresh values",
    names="StandardNormal UniformReal UniformInt RandomChoiceWithMask",
)
SEEDED_MULTINOMIAL_REPEATS = Difference(
    "Later calls of a seeded `Multinomial`",
    When("1.3", "1.5", on="CPU"),
    then="Repeat the first",
    otherwise="Give fresh values",
    names="Multinomial",
)
SEEDED_SAMPLERS_REPEAT = Difference(
    "Later calls of a seeded `StandardLaplace`, `RandomCategorical` or other sampler with a CPU kernel",
    When(since="1.8", on="CPU"),
    then="Repeat the first",
    otherwise="Give fresh values",
    names="StandardLaplace RandomCategorical UniformCandidateSampler",
)
NORMAL_SEED_IS_ONE_MORE = Difference(
    "`StandardNormal(seed=s)`",
    When(until="1.5"),
    then="Starts from s + 1",
    otherwise="From s",
    names="StandardNormal",
)
ONE_SEED_FOR_A_GRAPH = Difference(
    "Two calls of `ops.normal` or its like in one graph, under a seed",
    When(until="1.7"),
    then="Get the same seeds",
    otherwise="Each get their own",
    names="normal uniform laplace multinomial",
)

# Transforms

WORKERS_SHARE_A_GENERATOR = Difference(
    "The workers of a `map`, under a seed",
    When(until="1.8"),
    then="Draw different numbers",
    otherwise="All draw the same",
    names=".map",
)
DIRECT_CALLS_START_AGAIN = Difference(
    "A second direct call of a seeded transform, other than those of `vision.c_transforms`",
    When(until="1.7"),
    then="Repeats the first",
    otherwise="Draws on",
    names="RandomApply RandomChoice",
)
SHIFTS_BLANK_THE_IMAGE = Difference(
    "A shift by n pixels in `AutoAugment`, `RandAugment` or `TrivialAugmentWide`",
    When(since="1.9"),
    then="Moves by n whole images, and leaves only the fill",
    otherwise="Moves by n pixels",
    names="AutoAugment RandAugment TrivialAugmentWide",
)
