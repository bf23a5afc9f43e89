"""Writes `recorded.json`: run it with a real MindSpore 1.10. Each case is three steps on two weights."""

import json
import os

import numpy as np

CASES = [
    "nn.Momentum(both, [0.1, 0.01], 0.9, 0.1, 4.0)",
    "nn.Momentum([{'params': [b]}, {'params': [a], 'lr': 0.3, 'weight_decay': 0.2}, {'order_params': both}], 0.1, 0.5)",
    "nn.Momentum([{'params': [a], 'lr': nn.WarmUpLR(0.2, 2)}, {'params': [b]}], 0.1, 0.5)",
    "nn.Momentum(both, 0.1, 0.5, nn.InverseDecayLR(0.5, 1.0, 1), 2.0)",
    "nn.SGD(both, 0.1, 0.9, 0.5, 0.1, False, 2.0)",
    "nn.SGD([{'params': [a], 'weight_decay': 0.5}, {'params': [b]}], 0.1, 0.9, nesterov=True)",
    "nn.Adam(both, 0.1, eps=0.01, weight_decay=0.1, loss_scale=2.0)",
    "nn.Adam(both, nn.ExponentialDecayLR(0.1, 0.5, 2, True), use_nesterov=True)",
    "nn.Adam(both, 0.1, beta2=0.5, use_amsgrad=True)",
    "nn.LazyAdam(both, nn.NaturalExpDecayLR(0.1, 0.5, 2))",
    "nn.AdamOffload(both, 0.1, weight_decay=0.1)",
    "nn.AdaMax(both, nn.CosineDecayLR(0.01, 0.1, 2))",
    "nn.AdamWeightDecay(both, nn.PolynomialDecayLR(0.1, 0.01, 1, 2.0, True), weight_decay=0.1)",
    "nn.Adagrad(both, 0.2, 0.1, weight_decay=0.1)",
    "nn.ProximalAdagrad(both, 0.2, 0.1, 0.1, 0.2)",
    "nn.FTRL(both, learning_rate=0.1, l2=0.2, weight_decay=0.1)",
    "nn.RMSProp(both, 0.1, 0.8, 0.5, 0.01)",
    "nn.RMSProp(both, 0.1, 0.8, 0.5, 0.01, centered=True)",
    "nn.Adadelta(both, 0.5, 0.8, 0.01)",
    "nn.ASGD(both, 0.1, 0.1, t0=0.5, weight_decay=0.1)",
    "nn.Rprop(both, 0.1, step_sizes=(0.06, 0.13))",
    "nn.AdaFactor(both, weight_decay=0.1)",
    "nn.AdaFactor(both, 0.1, relative_step=False, scale_parameter=False, clip_threshold=0.5)",
]


def run(case, ms, nn):
    """Each parameter's name and final values, in the optimizer's order."""
    rng = np.random.RandomState(0)
    a = ms.Parameter(ms.Tensor(rng.randn(2, 2), ms.float32), "a")
    b = ms.Parameter(ms.Tensor(rng.randn(2), ms.float32), "gamma")
    optimizer = eval(case, {"nn": nn, "a": a, "b": b, "both": [a, b]})
    for _ in range(3):
        optimizer(tuple(ms.Tensor(rng.randn(*weight.shape), ms.float32) for weight in (a, b)))
    return {p.name: [float(f"{x:.7g}") for x in p.asnumpy().ravel()] for p in optimizer.get_parameters()}


if __name__ == "__main__":
    import mindspore
    import mindspore.nn

    mindspore.set_context(device_target="CPU")

    lines = [f"{json.dumps(case)}: {json.dumps(run(case, mindspore, mindspore.nn))}" for case in CASES]
    with open(os.path.join(os.path.dirname(__file__), "recorded.json"), "w") as file:
        file.write("{\n" + ",\n".join(lines) + "\n}\n")
