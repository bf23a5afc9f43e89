"""Run one case, from its model's folder, on fixed weights, and write down what it computed: `measure.py CASE REPORT`.

The real releases run this file too, so it stays Python 3.7.
"""

import json
import os
import sys

import mindspore
import numpy as np
from cases import CASES
from cases.common import rng
from mindspore import ParameterTuple, Tensor, context, nn
from mindspore.ops import composite

SAMPLES = 64


class WeightGradients(nn.Cell):
    def __init__(self, network):
        super().__init__(auto_prefix=False)
        self.network = network
        self.weights = ParameterTuple(network.trainable_params())
        name = () if hasattr(self.weights[0], "set_data") else ("gradients",)  # required up to 0.7
        self.grad = composite.GradOperation(*name, get_by_list=True, sens_param=True)

    def construct(self, *inputs_and_sens):
        return self.grad(self.network, self.weights)(*inputs_and_sens)


def fixed_values(name, shape):
    """Values that depend on the parameter's name alone and keep activations near 1."""
    noise = rng(name).standard_normal(shape)
    if name.endswith(("gamma", "variance")):
        return 1 + 0.1 * np.tanh(noise)
    return noise / np.sqrt(np.prod(shape[1:])) if len(shape) > 1 else 0.1 * noise


def fix_weights(net):
    """Return the shape of each parameter."""
    net.init_parameters_data()
    shapes = {}
    for weight in net.get_parameters():
        current = weight.data.asnumpy()
        shapes[weight.name] = current.shape
        if current.dtype.kind == "f" and (weight.requires_grad or "moving_" in weight.name):
            assign = getattr(weight, "set_data", None) or weight.set_parameter_data
            assign(Tensor(np.asarray(fixed_values(weight.name, current.shape), current.dtype)))
    return shapes


def leaves(result):
    if isinstance(result, (tuple, list)):
        return [leaf for item in result for leaf in leaves(item)]
    return [result.asnumpy()] if hasattr(result, "asnumpy") else []


def unflatten(like, values):
    if isinstance(like, (tuple, list)):
        return tuple(unflatten(item, values) for item in like)
    return Tensor(next(values)) if hasattr(like, "asnumpy") else like


def rounded(number):
    return float(f"{number:.7g}")


def summarise_output(values):
    flat = values.astype(np.float64).ravel()
    picks = rng("picks").randint(0, flat.size, SAMPLES) if flat.size > SAMPLES else slice(None)
    samples = [rounded(value) for value in flat[picks]]
    return {"shape": values.shape, "dtype": str(values.dtype), "norm": float(np.linalg.norm(flat)), "samples": samples}


def summarise_gradient(values):
    """The norm, and the projection on a fixed direction."""
    flat = values.astype(np.float64).ravel()
    return [rounded(np.linalg.norm(flat)), rounded(flat @ rng("direction").standard_normal(flat.size))]


def gradients_of(net, inputs, result):
    noise = (
        np.asarray(rng("sens", index).standard_normal(leaf.shape), leaf.dtype)
        for index, leaf in enumerate(leaves(result))
    )
    backward = WeightGradients(net)
    gradients = backward(*inputs, unflatten(result, noise))
    return {weight.name: summarise_gradient(each.asnumpy()) for weight, each in zip(backward.weights, gradients)}


def measure(case):
    context.set_context(mode=context.GRAPH_MODE, device_target=case.device)
    np.random.seed(0)
    net, inputs = case.build()
    inputs = [Tensor(x) if isinstance(x, np.ndarray) else x for x in inputs]
    subject = "msops" if "msops" in sys.modules else f"MindSpore {mindspore.__version__}, CPU"
    report = {"recorded_with": subject, "parameters": fix_weights(net)}
    result = net(*inputs)
    report["outputs"] = [summarise_output(leaf) for leaf in leaves(result)]
    if case.gradients:
        report["gradients"] = gradients_of(net, inputs, result)
    return report


def main(name, report_path):
    sys.path.insert(0, os.getcwd())
    del sys.argv[1:]  # a model's configuration parses the command line
    report = measure(CASES[name])
    with open(report_path, "w") as file:
        json.dump(report, file)


if __name__ == "__main__":
    main(*sys.argv[1:])
