"""Describes the public classes of whatever `import mindspore` gives, a line of JSON for each. It runs on Python 3.7.

probe.py --new PREFIX...    the classes that the modules have, each in a process of its own, since kernels can crash
probe.py RECORDING          the classes that a recording names
"""

import enum
import functools
import importlib
import json
import os
import signal
import sys
import tempfile
import warnings

import mindspore as ms
import numpy as np
from cases import MODULES, cases_of
from mindspore import Parameter, Tensor, nn, ops
from mindspore.common.initializer import Initializer, initializer
from PIL import Image

OTHER_WORDS = {"mean": "sum", "sum": "mean", "none": "sum", "same": "valid", "valid": "same", "pad": "valid"}
OTHER_WORDS.update(VALID="SAME", CONSTANT="REFLECT", REFLECT="SYMMETRIC", SUM="MEAN", tanh="relu", fan_in="fan_out")
SKIPPED = object()
BRITTLE = "ops.", "nn.Adam"  # an edit can crash these, so each use gets a process
IS_RECORDING = sys.argv[1] == "--new"


def wave(*shape):
    return np.sin(1.0 + 2 * np.arange(np.prod(shape))).reshape(shape).astype(np.float32)


def dense():
    return nn.Dense(16, 2, Tensor(wave(2, 16)), Tensor(wave(2)))


def groups():
    weight, bias = dense().trainable_params()
    return [{"params": [weight], "weight_decay": 0.25, "grad_centralization": True}, {"params": [bias], "lr": 0.25}]


def trainer():
    network = nn.WithLossCell(dense(), nn.MSELoss())
    return network, nn.Momentum(network.trainable_params(), 0.5, 0.5)


def rows():
    return [(np.array(n),) for n in range(6)]


WORDS = {
    **globals(),
    "x": lambda *shape: Tensor(wave(*shape)),
    "p": lambda *shape: Tensor(0.5 + 0.4 * wave(*shape)),
    "ids": lambda *shape: Tensor(np.arange(np.prod(shape)).reshape(shape) % 4, ms.int32),
    "weights": lambda: dense().trainable_params(),
    "source": lambda: ms.dataset.GeneratorDataset(rows(), ["a"], shuffle=False),
    "picture": lambda: (127 + 120 * wave(6, 8, 3)).astype(np.uint8),
    "Parameter": Parameter,
}


def resolved(path):
    module, _, name = path.rpartition(".")
    try:
        owner = importlib.import_module("mindspore." + module)
        return getattr(owner, name) if name in dir(owner) else None  # a stand-in is not listed
    except (ImportError, AttributeError):
        return None


def public_classes():
    """Each under the first path that leads to it."""
    paths = {}
    for module in MODULES:
        for name in dir(importlib.import_module("mindspore." + module)):
            cls = resolved(module + "." + name)
            if isinstance(cls, type) and name[0] != "_" and cls.__module__.startswith("mindspore") and name[-1] != "_":
                paths.setdefault(cls, module + "." + name)
    return list(paths.values())


def summary(value):
    """A value as a short text, in which equal things of two implementations are equal."""
    if isinstance(value, Parameter):
        return "Parameter"
    if isinstance(value, Tensor):
        return "Tensor({})".format(summary(value.asnumpy().tolist()) if value.size <= 4 else "...")
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, (float, np.floating)):
        return f"{value:.5g}"
    if isinstance(value, (tuple, list)):
        return ("[{}]" if isinstance(value, list) else "({})").format(",".join(map(summary, value[:12])))
    if value is None or isinstance(value, (int, str, type(ms.int32), type(ms.float32))):
        return str(value)
    if isinstance(value, ops.Primitive):
        return "ops." + value.name
    return "Cell" if isinstance(value, nn.Cell) else "function" if callable(value) else "object"


def attributes(instance):
    """The public ones that are no methods, apart from those of every cell or primitive."""
    plain = (
        nn.Cell() if isinstance(instance, nn.Cell) else ops.Primitive("A") if isinstance(instance, ops.Primitive) else 0
    )
    held = [*dir(instance), *getattr(instance, "_params", ()), *getattr(instance, "_cells", ())]
    held += [*getattr(instance, "_params_list", ()), *getattr(instance, "_tensor_list", ())]
    found = {}
    for name in sorted(set(held) - set(dir(plain))):
        if name[0].isalpha() and (name in vars(instance) or not callable(getattr(type(instance), name, None))):
            found[name] = attempt(lambda name=name: getattr(instance, name), SKIPPED)
    listed = [item for value in found.values() if isinstance(value, ms.ParameterTuple) for item in value]
    members = {item.name for item in listed} - {"global_step", "learning_rate"}  # reached through their tuples
    return {name: value for name, value in found.items() if value is not SKIPPED and name not in members}


class Doubled(nn.Cell):
    def __init__(self, inner):
        super().__init__(auto_prefix=False)
        self.inner = inner

    def construct(self, *inputs):
        output = self.inner(*inputs)
        return (output[0] * 2, *output[1:]) if isinstance(output, tuple) else output * 2


def other_value(name, value):
    if isinstance(value, (bool, np.bool_)):
        return not value
    if isinstance(value, Tensor):
        return Tensor(np.asarray(value.asnumpy() * 2 + 1), value.dtype) if value.dtype != ms.bool_ else SKIPPED
    if isinstance(value, (int, float)) and not isinstance(value, enum.Enum):
        return value + 1 if isinstance(value, int) else value / 2 + 0.125
    if isinstance(value, (tuple, list)) and value and not isinstance(value[0], (Parameter, nn.Cell)):
        items = [other_value(name, item) for item in value]
        return SKIPPED if any(item is SKIPPED for item in items) else type(value)(items)
    if isinstance(value, (nn.Cell, ops.Primitive)):
        return SKIPPED if isinstance(value, (nn.Optimizer, nn.CellList)) else Doubled(value)
    if value is None and name == "activation":
        return nn.Sigmoid()
    return OTHER_WORDS.get(value, SKIPPED) if isinstance(value, str) else SKIPPED


def numbers(value):
    if isinstance(value, (tuple, list)):
        return np.concatenate([[], *map(numbers, value)])
    return np.ravel(value.asnumpy() if isinstance(value, Tensor) else value).astype(float)


def used(instance, inputs):
    """All the numbers that come of using an object in the way of its kind."""
    if isinstance(instance, nn.Metric):
        instance.clear()
        instance.update(*inputs)
        return instance.eval()
    if isinstance(instance, Initializer):
        return initializer(instance, (4, 6)).init_data()
    if isinstance(instance, ms.dataset.Dataset):
        return [[len(numbers(row)), row] for row in instance.create_tuple_iterator(num_epochs=1, output_numpy=True)]
    if isinstance(instance, nn.Optimizer):
        instance(*inputs)
        instance(*inputs)
        return list(instance.parameters)
    output = instance(*inputs)
    if "Dropout" in type(instance).__name__:
        return numbers(output[0] if isinstance(output, tuple) else output).max()
    state = list(instance.get_parameters()) if isinstance(instance, nn.Cell) else []
    return [output, state, [given for given in inputs if isinstance(given, Parameter)]]


def outcome(path, arguments, inputs, edit=None):
    """One number that stands for the results, after an edit of the fresh object."""
    ms.set_seed(1)
    instance, inputs = made(path, arguments), eval(f"[{inputs}]", WORDS)
    if isinstance(instance, nn.Cell):
        instance.set_train()
        for weight in [] if isinstance(instance, nn.Optimizer) else instance.trainable_params():
            if weight.ndim:
                weight.set_data(Tensor(wave(*weight.shape), weight.dtype))
    if "py_transforms" in path and inputs[0].ndim == 3:
        inputs = [inputs[0].T / 255.0 if "Normalize" in path else Image.fromarray(inputs[0])]
    if edit:
        edit(instance)
    found = numbers(used(instance, inputs))
    return float(np.abs(found) @ (2 + np.cos(np.arange(len(found)))))


def effects(path, arguments, inputs, values):
    """For each attribute that can be changed: "=" if that changes no result, and otherwise the new outcome.

    Under "" stands the outcome without any change.
    """
    before = apart(lambda: outcome(path, arguments, inputs), path.startswith(BRITTLE))
    found = {} if before is None else {"": summary(before)}
    for name, value in {} if before is None else values.items():
        setters = {name: setattr}
        if path.startswith("ops."):
            setters[name + " by add_prim_attr"] = lambda primitive, *pair: primitive.add_prim_attr(*pair)
        for label, setter in {} if other_value(name, value) is SKIPPED else setters.items():

            def edit(instance, name=name, setter=setter):
                setter(instance, name, other_value(name, getattr(instance, name)))

            after = apart(lambda: outcome(path, arguments, inputs, edit), path.startswith(BRITTLE))
            is_same = after is not None and np.isclose(after, before, rtol=1e-6, atol=0, equal_nan=True)
            found[label] = "=" if is_same else "raises" if after is None else summary(after)
    return found


def made(path, arguments):
    return eval(f"cls({arguments})", {**WORDS, "cls": resolved(path)})


def described(path, arguments, inputs):
    if path.startswith("common.initializer"):  # its `seed` follows the global one, which `outcome` cannot unset
        ms.set_seed(1)
    instance = attempt(lambda: made(path, arguments))
    if instance is None:
        return None
    values = attributes(instance)
    if path.startswith("ops.") and isinstance(instance, ops.Primitive) and IS_RECORDING:
        values = {name: value for name, value in values.items() if name in instance.init_attrs}  # the rest was for C++
    found = {"attributes": {name: summary(value) for name, value in values.items()}}
    if isinstance(instance, nn.Cell):
        found["children"] = [name for name, _ in instance.cells_and_names()][1:]
        found["parameters"] = [
            "{}{}{}".format(weight.name, list(weight.shape), "" if weight.requires_grad else " frozen")
            for weight in instance.get_parameters()
        ]
        operators = [name for name, value in values.items() if isinstance(value, ops.Primitive)]
        for name in operators if len(operators) > 1 else ():  # only a layer's main operators are worth replacing
            if isinstance(instance, nn.Optimizer) or not getattr(values[name], "init_attrs", True):
                del values[name]
    found["effects"] = {} if inputs is None else effects(path, arguments, inputs, values)
    return {part: facts for part, facts in found.items() if facts}


def attempt(function, otherwise=None):
    try:
        return function()
    except Exception:  # noqa: BLE001 (that it raises is the finding)
        return otherwise


def apart(function, may_crash=True):
    """The function's result, or None if it raises or crashes."""
    if not (IS_RECORDING and may_crash):
        return attempt(function)
    reading, writing = os.pipe()
    if not os.fork():
        signal.alarm(900)
        os.write(writing, json.dumps(attempt(function)).encode())
        os._exit(0)
    os.close(writing)
    with open(reading) as pipe:
        text = pipe.read()
    os.wait()
    return json.loads(text or "null")


def main():
    warnings.simplefilter("ignore")
    os.chdir(tempfile.gettempdir())  # a real release leaves files of its own about
    ms.context.set_context(mode=ms.context.PYNATIVE_MODE, device_target="CPU")
    paths = public_classes() if IS_RECORDING else [json.loads(line)[0] for line in open(sys.argv[1])]  # noqa: SIM115
    classes = {path: resolved(path) for path in paths if isinstance(resolved(path), type)}
    for path, cls in classes.items():
        if IS_RECORDING and not path.startswith(tuple(sys.argv[2:])):
            continue
        parents = [other for other, parent in classes.items() if parent is not cls and issubclass(cls, parent)]
        cases = {
            arguments: apart(functools.partial(described, path, arguments, inputs), not path.startswith(BRITTLE))
            for arguments, inputs in cases_of(path)
        }
        line = [path, parents, {arguments: found for arguments, found in cases.items() if found is not None}]
        print("SHAPE", json.dumps(line, separators=(",", ":")), flush=True)


if __name__ == "__main__":
    main()
