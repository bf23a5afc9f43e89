import numpy as np

from msops import dataset as ds
from msops import nn, ops
from msops.core.random.seed import set_seed
from msops.core.settings import context, differences
from msops.core.tensor import Tensor
from msops.core.weights import initializer as init
from msops.dataset import vision
from tests.differences.sides import sides

RAMP = np.arange(1, 201, dtype=np.uint8).reshape(10, 20, 1).repeat(3, 2)


def weights(how, size=6):
    return init.initializer(how, (size,)).asnumpy()


def repeats(function, *inputs):
    return np.array_equal(*(np.asarray(function(*inputs)) for _ in range(2)))


@sides(differences.NORMAL_DRAWS_FROM_NUMPY, then=True, otherwise=False, on=["CPU"])
def test_normal_weights():
    return np.allclose(weights(init.Normal(2)), np.random.RandomState(0).normal(0, 2, 6))


@sides(differences.NORMAL_WEIGHTS_START_ALIKE, then=True, otherwise=False, on=["CPU"])
def test_two_normal_weights():
    return repeats(weights, "normal")


@sides(differences.INITIALIZERS_DRAW_FROM_NUMPY, then=True, otherwise=False, on=["CPU"])
def test_uniform_weights():
    return np.allclose(weights(init.Uniform(2)), np.random.RandomState(0).uniform(-2, 2, 6))


@sides(differences.TRUNCATED_AT_TWO_SIGMA, then=True, otherwise=False, on=["CPU"])
def test_truncated_weights():
    return np.abs(weights(init.TruncatedNormal(0.1), 1000)).max() <= 0.2


@sides(differences.SEEDED_NOISE_REPEATS, then=True, otherwise=False)
def test_later_noise():
    return repeats(ops.UniformReal(seed=3), (4,))


@sides(differences.SEEDED_MULTINOMIAL_REPEATS, then=True, otherwise=False)
def test_later_classes():
    return repeats(ops.Multinomial(seed=3), Tensor(np.ones(9, np.float32)), 20)


@sides(differences.SEEDED_SAMPLERS_REPEAT, then=True, otherwise=False)
def test_later_samples():
    return repeats(ops.StandardLaplace(seed=3), (4,))


@sides(differences.NORMAL_SEED_IS_ONE_MORE, then=0.5984, otherwise=-0.7504, on=["CPU"])
def test_first_normal_value():
    """The values are those of 1.5.2 and 1.10.0."""
    return round(float(ops.StandardNormal(seed=3)((1,))), 4)


@sides(differences.ONE_SEED_FOR_A_GRAPH, then=True, otherwise=False, on=["CPU"])
def test_two_draws_in_a_graph():
    class Twice(nn.Cell):
        def construct(self, x):
            return ops.normal((3,), x, x), ops.normal((3,), x, x)

    context.set_context(mode=context.GRAPH_MODE)
    return np.array_equal(*map(np.asarray, Twice()(Tensor(np.float32(1)))))


@sides(differences.WORKERS_SHARE_A_GENERATOR, then=False, otherwise=True, on=["CPU"])
def test_two_workers():
    data = ds.NumpySlicesDataset({"image": np.stack([RAMP] * 2)})
    cropped = data.map(operations=vision.RandomCrop(2), input_columns="image", num_parallel_workers=2)
    return np.array_equal(*(np.asarray(image) for (image,) in cropped))


@sides(differences.DIRECT_CALLS_START_AGAIN, then=True, otherwise=False, on=["CPU"])
def test_direct_calls():
    return repeats(vision.RandomCrop(2), RAMP)


@sides(differences.SHIFTS_BLANK_THE_IMAGE, then=True, otherwise=False, on=["CPU"])
def test_automatic_shifts():
    set_seed(5)  # which begins with a change of contrast and a shift
    return not vision.RandAugment()(RAMP).any()
