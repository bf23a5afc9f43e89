"""Weights and inputs that are the same under every subject. Python 3.7, as the real releases run it too."""

import zlib

import numpy as np
from mindspore import Tensor

# Drawing a hundred million numbers would take longer than the network does. The length is prime, so rows do not repeat.
NOISE = np.random.RandomState(0).standard_normal(1_000_003).astype(np.float32)
LEARNED = ("weight", "bias", "gamma", "beta", "embedding_table", "moving_mean", "moving_variance")


def noise(name, shape):
    size, start = int(np.prod(shape)), zlib.crc32(name.encode()) % NOISE.size
    head = NOISE[start : start + size]
    turns, rest = divmod(size - head.size, NOISE.size)
    return np.concatenate([head, *[NOISE] * turns, NOISE[:rest]]).reshape(shape)


def weight_values(name, shape):
    """Values that depend on the name alone and keep activations near 1."""
    values = noise(name, shape)
    if name.endswith(("gamma", "variance")):
        return 1 + 0.1 * np.tanh(values)
    values *= np.float32(np.prod(shape[1:]) ** -0.5 if len(shape) > 1 else 0.1)
    return values


def is_float(value):
    return isinstance(value, Tensor) and "float" in str(value.dtype).lower()


def seed_weights(net):
    """Frozen weights are set too, but not a parameter that holds a constant or a state."""
    for weight in net.get_parameters():
        if is_float(weight) and (weight.requires_grad or weight.name.endswith(LEARNED)):
            weight.set_data(Tensor(np.asarray(weight_values(weight.name, weight.shape)), weight.dtype))
    net.init_parameters_data()


def seeded_inputs(inputs):
    """Most scripts pass a blank image, which would hide many faults. Lengths, masks and ids stay as they are."""

    def seeded(index, value):
        if isinstance(value, (tuple, list)):
            return type(value)(seeded_inputs(value))
        if not is_float(value) or (value.ndim < 3 and np.unique(value.asnumpy()).size < 3):
            return value
        return Tensor(np.abs(np.tanh(noise(f"input {index}", value.shape))), value.dtype)

    return [seeded(index, value) for index, value in enumerate(inputs)]
