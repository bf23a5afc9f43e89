"""Stages that export the network, and run each file at other inputs than the traced ones: `--stages other,mindir,onnx`.

A small MindIR file is kept with those inputs and its outputs, for `reloading.py` to give to a real release.
That imports this module, so it stays Python 3.7.
"""

import shutil
import tempfile
from pathlib import Path

import mindspore
import numpy as np
from mindspore import Tensor, nn
from seeding import noise
from stages import leaves, stage

TOLERANCE, HALF_TOLERANCE = 1e-3, 2e-2  # of an output's norm
MOST_KEPT = 60 << 20


def varied(value, name="other"):
    """Images and features change, and so do matrices of ids and masks. Sizes and lengths stay."""
    if isinstance(value, (tuple, list)):
        return type(value)(varied(item, f"{name} {index}") for index, item in enumerate(value))
    if not isinstance(value, Tensor):
        return value
    array, draws = value.asnumpy(), noise(name, value.shape)
    if array.dtype.kind == "f":
        return Tensor(np.abs(np.tanh(draws)), value.dtype) if np.unique(array.ravel()[:99]).size > 2 else value
    return Tensor(draws > -0.8, value.dtype) if array.ndim > 1 else value


def distance(found, expected):
    """The largest share of an output's norm by which it is off."""
    layouts = [[(y.shape, str(y.dtype)) for y in side] for side in (found, expected)]
    if layouts[0] != layouts[1]:
        raise ValueError("the outputs are {}, expected {}".format(*layouts))
    shares = []
    for y, wanted in zip(found, expected):
        y, wanted = (np.nan_to_num(side.astype(np.float64), nan=-1, posinf=1, neginf=-1) for side in (y, wanted))
        shares.append(float(np.linalg.norm(y - wanted) / (np.linalg.norm(wanted) or 1)))
    return max(shares)


def judged(found, expected, in_half):
    share = distance(found, expected)
    if share > (HALF_TOLERANCE if in_half else TOLERANCE):
        raise ValueError(f"an output is off by {share:.3g} of its norm")
    return share


@stage
def other(call):
    """The network's own outputs at the other inputs."""
    call.others = varied(call.inputs)
    np.random.seed(0)  # a network may draw constants as it is compiled
    try:
        call.expected = leaves(call.net(*call.others))
    except (ValueError, IndexError, RuntimeError):  # the ids had a meaning
        call.others = [
            new if "Float" in str(getattr(old, "dtype", "")) else old for old, new in zip(call.inputs, call.others)
        ]
        call.expected = leaves(call.net(*call.others))
    return len(call.expected)


def exported(call, folder, file_format):
    options = {**call.options, "file_name": f"{folder}/net", "file_format": file_format}
    np.random.seed(0)
    call.export(call.net, *call.inputs, **options)
    return next(Path(folder).glob(f"net*.{file_format.lower()}"))


@stage
def mindir(call):
    expected = call.expected
    with tempfile.TemporaryDirectory() as folder:
        file = exported(call, folder, "MINDIR")
        found = leaves(nn.GraphCell(mindspore.load(str(file)))(*map(Tensor, leaves(call.others))))
        share = judged(found, expected, any(y.dtype == np.float16 for y in expected))
        if file.name == "net.mindir" and file.stat().st_size + sum(y.nbytes for y in expected) < MOST_KEPT:
            kept = Path.home() / "kept"
            kept.mkdir(exist_ok=True)
            shutil.move(file, kept / file.name)
            np.savez(kept / "inputs.npz", *leaves(call.others))
            np.savez(kept / "outputs.npz", *expected)
    return share


@stage
def onnx(call):
    import onnxruntime

    expected = leaves(call.net.set_train(False)(*call.others)) if call.net.training else call.expected
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    with tempfile.TemporaryDirectory() as folder:
        file = exported(call, folder, "ONNX")
        session = onnxruntime.InferenceSession(file, options)
        found = session.run(None, {f"input{index}": x for index, x in enumerate(leaves(call.others))})
        with open(file, "rb") as content:
            in_half = b"\x0a\x02to\x18\x0a" in content.read(1 << 22)  # a Cast to float16
    return judged(found, expected, in_half)
