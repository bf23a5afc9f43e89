"""onnxruntime's CPU kernels as a back end: msops compare --backend docs/examples/onnxruntime_backend.py"""

import functools

import numpy as np
import onnxruntime
import onnxruntime.capi.onnxruntime_pybind11_state as state
from onnx import helper

onnxruntime.set_default_logger_severity(4)


@functools.cache
def session(operator, dtypes, attributes):
    """A graph of one node, for inputs of any shape; or None, if there is no kernel for these dtypes."""
    names = [f"x{position}" for position in range(len(dtypes))]
    types = map(helper.np_dtype_to_tensor_dtype, dtypes)
    inputs = [helper.make_tensor_value_info(name, kind, None) for name, kind in zip(names, types)]
    node = helper.make_node(operator, names, ["y"], **dict(attributes))
    graph = helper.make_graph([node], operator, inputs, [helper.make_empty_tensor_value_info("y")])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    try:
        return onnxruntime.InferenceSession(model.SerializeToString(), options)
    except (state.NotImplemented, state.InvalidGraph, state.Fail):
        return None


def run(operator, *inputs, **attributes):
    graph = session(operator, tuple(x.dtype for x in inputs), tuple(attributes.items()))
    if graph is None:
        raise NotImplementedError
    return np.asarray(graph.run(None, {f"x{position}": x.copy() for position, x in enumerate(inputs)})[0])


def reduction(operator):
    return lambda x, axis, keep_dims: run(operator, x, np.ravel(axis).astype(np.int64), keepdims=int(keep_dims))


SAME = "Abs Add Ceil Cos Erf Exp Floor Greater Less Log Mul Neg Round Sigmoid Sign Sin Softplus Sqrt Sub Tanh"
RENAMED = {"ReLU": "Relu", "Maximum": "Max", "Minimum": "Min", "Select": "Where"}
for ours, theirs in {**{name: name for name in SAME.split()}, **RENAMED}.items():
    globals()[ours] = functools.partial(run, theirs)
ReduceSum, ReduceMean, ReduceMax = map(reduction, ["ReduceSum", "ReduceMean", "ReduceMax"])


def Softmax(x, axis):
    return run("Softmax", x, axis=axis)


def MatMul(a, b, transpose_a, transpose_b):
    return run("MatMul", a.T if transpose_a else a, b.T if transpose_b else b)


# onnxruntime does not differentiate, so these are made of its forward kernels.


def Exp_grad(dout, x):
    return run("Mul", dout, run("Exp", x))


def Sin_grad(dout, x):
    return run("Mul", dout, run("Cos", x))


def MatMul_grad(dout, a, b, transpose_a, transpose_b):
    da, db = MatMul(dout, b, False, not transpose_b), MatMul(a, dout, not transpose_a, False)
    return da.T if transpose_a else da, db.T if transpose_b else db
