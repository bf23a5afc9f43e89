"""What is done with a network where its script calls `export`. Python 3.7, as the real releases run it too.

A stage takes the `Call`, and returns something that JSON can hold or else raises.
"""

import numpy as np

SAMPLES = 256
STAGES = {}


class Call:
    """`export(net, *inputs, **options)`, with the weights and inputs seeded. `export` is the subject's own."""

    def __init__(self, net, inputs, options, export):
        self.net, self.inputs, self.options, self.export = net, inputs, options, export
        self.outputs = None  # arrays, once `run` has passed


def stage(function):
    STAGES[function.__name__] = function
    return function


@stage
def run(call):
    """Call the network once, in the mode that the script left it in."""
    result = call.net(*call.inputs)
    call.outputs = leaves(result)
    if not call.outputs:
        raise ValueError(f"the network returned no tensor, but {result!r}")
    return digest(result)


def leaves(result):
    if isinstance(result, dict):
        return leaves(list(result.values()))
    if isinstance(result, (tuple, list)):
        return [leaf for item in result for leaf in leaves(item)]
    return [result.asnumpy()] if hasattr(result, "asnumpy") else []


def digest(result):
    """Of each tensor, the shape, the dtype, how many values are not finite, the others' norm, and a fixed sample."""
    return [summarise(leaf) for leaf in leaves(result)]


def summarise(values):
    flat = values.astype(np.float64).ravel()
    finite = np.isfinite(flat)
    flat[~finite] = 0
    picks = np.random.RandomState(0).randint(0, flat.size, SAMPLES) if flat.size > SAMPLES else slice(None)
    return {
        "shape": values.shape,
        "dtype": str(values.dtype),
        "not_finite": int(flat.size - finite.sum()),
        "norm": float(np.linalg.norm(flat)),
        "samples": [float(f"{value:.7g}") for value in flat[picks]],
    }
