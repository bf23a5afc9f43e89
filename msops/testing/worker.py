"""The far end of `msops compare`: it runs calls on whatever `mindspore` is, a line of JSON in and a line out.

This file runs as a script, in an interpreter that may be Python 3.7 and has no msops. Keep it that plain. What
both ends need, such as the encoding of values, therefore lives here.
"""

from __future__ import annotations

import contextlib
import importlib
import json
import os
import pkgutil
import signal
import sys
import tempfile
from collections.abc import Callable, Sequence
from typing import Any, TextIO

import numpy as np

PREFIX = "msops: "  # marks an answer among whatever else the command prints
FIRST_PLACES = ("_grad_ops", "_inner_ops", "_quant_ops")


def encode(value: Any) -> Any:
    """A value as JSON. A tuple is a list; anything else that JSON lacks is an object, whose first key says what."""
    if hasattr(value, "asnumpy"):
        value = value.asnumpy()
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufc":
        flat = value.ravel().view(value.real.dtype)
        values = [float(str(x)) for x in flat] if flat.dtype.kind == "f" else [int(x) for x in flat]
        return {value.dtype.name: list(value.shape), "values": values}
    if isinstance(value, np.generic):
        return encode(value.item())
    if isinstance(value, (tuple, list)):
        items = [encode(item) for item in value]
        return items if isinstance(value, tuple) else {"list": items}
    if isinstance(value, slice):
        return {"slice": encode((value.start, value.stop, value.step))}
    if value is Ellipsis:
        return {"ellipsis": None}
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    if type(value).__module__.endswith((".typing", ".dtype")):
        return {"type": str(value).lower()}
    raise TypeError(f"a value of type {type(value).__name__} cannot be sent to another process")


def decode(value: Any, types: Any) -> Any:
    """The reverse of `encode`, with arrays for tensors. `types` is the module that has `float32` and the rest."""
    if isinstance(value, list):
        return tuple(decode(item, types) for item in value)
    if not isinstance(value, dict):
        return value
    kind, content = next(iter(value.items()))
    if "values" in value:
        return np.array(value["values"], np.zeros(0, kind).real.dtype).view(kind).reshape(content)
    if kind == "type":
        return getattr(types, "bool_" if content == "bool" else content, content)
    if kind == "ellipsis":
        return Ellipsis
    return slice(*content) if kind == "slice" else list(decode(content, types))


def map_arrays(function: Callable[[np.ndarray], Any], value: Any) -> Any:
    if isinstance(value, (tuple, list)):
        return type(value)(map_arrays(function, item) for item in value)
    return function(np.asarray(value)) if isinstance(value, (np.ndarray, np.generic)) else value


def flattened(value: Any) -> list[Any]:
    return [leaf for item in value for leaf in flattened(item)] if isinstance(value, (tuple, list)) else [value]


def incoming_gradient(y: np.ndarray, position: int, signed: bool = True) -> np.ndarray:
    """Unequal weights for the elements of an output, which both ends can work out."""
    steps = (np.arange(y.size).reshape(y.shape) * 3 + position) % 7
    return np.asarray(steps / 2 - 1.25 if signed else steps / 4 + 0.25, y.dtype)


def find_class(names: Sequence[str]) -> Any:
    operations = importlib.import_module("mindspore.ops.operations")
    submodules = [found.name for found in pkgutil.iter_modules(getattr(operations, "__path__", []))]
    for place in ["", *(f".{name}" for name in (*FIRST_PLACES, *submodules))]:
        with contextlib.suppress(ImportError):
            module = importlib.import_module(operations.__name__ + place)
            for name in names:
                if isinstance(getattr(module, name, None), type):
                    return getattr(module, name)
    return None


def answer(request: dict[str, Any]) -> dict[str, Any]:
    """The output and the written inputs; or, if the request names `outputs` to start from, the gradients."""
    import mindspore as ms

    cls = find_class(request["names"])
    if cls is None:
        return {"absent": True}
    attributes = {name: decode(value, ms) for name, value in request["attributes"].items()}
    primitive = cls(**{name: map_arrays(ms.Tensor, value) for name, value in attributes.items()})
    inputs = decode(request["inputs"], ms)
    if "outputs" in request:
        return {"gradients": encode(gradients(primitive, inputs, request["outputs"]))}
    tensors = list(map_arrays(ms.Tensor, inputs))
    for position in request["writes"]:
        name = f"input{position}"
        tensors[position] = map_arrays(lambda x, name=name: ms.Parameter(ms.Tensor(x), name), inputs[position])  # type: ignore[misc]
    try:
        output = encode(primitive(*tensors))
    except NotImplementedError:  # a few have a kernel, but a `__call__` that keeps Python from it
        output = encode(importlib.import_module("mindspore.ops.primitive").Primitive.__call__(primitive, *tensors))
    return {"output": output, "written": [encode(tensors[position]) for position in request["writes"]]}


def gradients(primitive: Any, inputs: tuple[Any, ...], outputs: list[int]) -> tuple[Any, ...]:
    """For each float array among the inputs."""
    import mindspore as ms
    from mindspore import nn
    from mindspore.ops import composite

    def selected(*variables: Any) -> Any:
        rest = iter(variables)
        results = flattened(primitive(*map_arrays(lambda x: next(rest) if is_float(x) else ms.Tensor(x), inputs)))
        return tuple(results[position] for position in outputs) if len(outputs) > 1 else results[outputs[0]]

    class Net(nn.Cell):
        def construct(self, *variables: Any) -> Any:
            return selected(*variables)

    variables = [ms.Tensor(x) for x in flattened(inputs) if is_float(x)]
    sens = [ms.Tensor(incoming_gradient(y.asnumpy(), n)) for n, y in enumerate(flattened(selected(*variables)))]
    named = ["grad"] * ("name" in composite.GradOperation.__init__.__code__.co_varnames)
    grad = composite.GradOperation(*named, get_all=True, sens_param=True)
    return tuple(map(dense, grad(Net())(*variables, tuple(sens) if len(sens) > 1 else sens[0])))


def dense(gradient: Any) -> Any:
    """A look-up's gradient comes as its rows: (indices, values, shape)."""
    if not (isinstance(gradient, tuple) and len(gradient) == 3):
        return gradient
    indices, values, shape = gradient[0].asnumpy(), gradient[1].asnumpy(), gradient[2]
    whole, inside = np.zeros(shape, values.dtype), (indices >= 0) & (indices < shape[0])
    np.add.at(whole, indices[inside], values[inside])
    return whole


def is_float(x: Any) -> bool:
    return isinstance(x, np.ndarray) and x.dtype.kind == "f"


def send(channel: TextIO, message: dict[str, Any]) -> None:
    print(f"\n{PREFIX}{json.dumps(message)}", file=channel, flush=True)


def serve(channel: TextIO, patience: int = 0) -> None:
    """Answer until the input ends. Only a supervised copy has a limit to its `patience`."""
    for line in sys.stdin:
        request = json.loads(line)
        if patience:
            signal.alarm(patience)
        try:
            reply = answer(request)
        except Exception as error:  # noqa: BLE001
            reply = {"refused": f"{type(error).__name__}: {error}"}
        if patience:
            signal.alarm(0)
        send(channel, reply)
        if patience and "outputs" in request and "refused" in reply:  # a failed gradient spoils the later ones
            os._exit(os.EX_TEMPFAIL)


def supervise(channel: TextIO, patience: int) -> None:
    """The import takes seconds, so copies of this process serve, and a crash costs only a copy."""
    while True:
        if os.fork() == 0:
            try:
                serve(channel, patience)
            finally:
                os._exit(0)
        status = os.wait()[1]
        if status == 0:
            return
        if os.WEXITSTATUS(status) != os.EX_TEMPFAIL:
            send(channel, {"crashed": "it hung" if os.WTERMSIG(status) == signal.SIGALRM else "it crashed"})


def main() -> None:
    del sys.path[0]  # this folder, whose modules must not hide others
    channel = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    import mindspore as ms
    from mindspore import context

    context.set_context(mode=context.PYNATIVE_MODE, device_target="CPU")
    with contextlib.suppress(ValueError):  # early releases have no such setting, and no need of it
        context.set_context(pynative_synchronize=True)
    send(channel, {"release": ms.__version__})
    with tempfile.TemporaryDirectory() as scratch:  # MindSpore leaves a folder of logs after an error
        os.chdir(scratch)
        if hasattr(os, "fork"):
            supervise(channel, patience=int(sys.argv[1]))
        else:
            serve(channel)
        os.chdir(os.pardir)


if __name__ == "__main__":
    main()
