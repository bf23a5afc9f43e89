"""Primitives as a file spells them. Their attributes are those that MindSpore held, and not the constructor's."""

from __future__ import annotations

import functools
import inspect
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ...core import registry
from ...core.checks import describe
from ...core.operands import as_axes
from ...core.primitive import Primitive
from ...core.registry import op
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from .messages import Message
from .program import Bound, Senseless
from .values import decoded


class Unknown(Exception):
    """The file asks for an operator that it cannot have."""


def _replaced(items: Any, index: int, value: Any) -> tuple[Any, ...]:
    return (*items[:index], value, *items[index:][1:])


#: What the compiler made of Python itself, and of the order of effects. The steps of a file are in that order already.
_LANGUAGE: dict[str, Callable[..., Any]] = {
    "MakeTuple make_tuple MakeList make_list": lambda *items: items,
    "TupleGetItem tuple_getitem ListGetItem list_getitem": lambda items, index: items[int(index)],
    "tuple_setitem list_setitem": _replaced,
    "Depend Return identity mixed_precision_identity": lambda value, *_: value,
    "Load TensorMove": lambda weight, *_: weight.snapshot() if isinstance(weight, Tensor) else weight,
    "UpdateState": lambda *_: None,
    "Partial": lambda function, *arguments: Bound(function, arguments),
    "Switch switch": lambda condition, first, second: first if condition else second,
    "switch_layer SwitchLayer": lambda index, functions: functions[int(index)],
    "stop_gradient": lambda x: op.stop_gradient(x),
    "zeros_like": lambda x: op.zeros_like(x),
    "ScalarAdd scalar_add": operator.add,
    "ScalarSub scalar_sub": operator.sub,
    "ScalarMul scalar_mul": operator.mul,
    "scalar_lt": operator.lt,
    "scalar_le": operator.le,
    "scalar_gt": operator.gt,
    "scalar_ge": operator.ge,
    "scalar_eq bool_eq": operator.eq,
    "scalar_ne": operator.ne,
    "bool_not": operator.not_,
}
_STEPS = {name: function for names, function in _LANGUAGE.items() for name in names.split()}
_OUTSIDE = ("collectives", "queues")  # families that reach beyond the process

#: The primitives that 1.10 takes as they are written here. No result's shape depends on an input's values.
WRITTEN = """
ACos Abs Acosh Add Angle ApproximateEqual ArgMaxWithValue ArgMinWithValue Argmax Argmin Asin Asinh Atan Atan2 Atanh
AvgPool AvgPool3D BatchMatMul BatchToSpaceND BesselI0 BesselI0e BesselI1 BesselI1e BesselJ0 BesselJ1 BesselK0 BesselK0e
BesselK1 BesselK1e BesselY0 BesselY1 Betainc BiasAdd BitwiseAnd BitwiseOr BitwiseXor BoundingBoxDecode BoundingBoxEncode
Bucketize CeLU Ceil CheckValid CompareAndBitpack Complex ComplexAbs Concat Conj Conv2D Conv3D Conv3DBackpropInput Cos
Cosh CropAndResize Cross CumProd CumSum Cummax Cummin DataFormatDimMap DataFormatVecPermute DepthToSpace Div DivNoNan
Dropout Dropout2D Dropout3D Elu EmbeddingLookup Equal EqualCount Erf Erfc Erfinv Exp ExpandDims Expm1
FakeQuantPerChannel FakeQuantPerLayer FastGeLU FillDiagonal Flatten Floor FloorDiv FloorMod Gather GatherD GatherNd Gcd
GeLU Greater GreaterEqual GridSampler2D GridSampler3D HSVToRGB HShrink HSigmoid HSwish Heaviside Histogram Hypot IOU
Igamma Igammac Imag InTopK IndexFill Inv Invert IsClose IsFinite IsInf IsNan L2Loss L2Normalize LRN LayerNorm Lcm
LeftShift Less LessEqual LinSpace Log Log1p LogMatrixDeterminant LogSoftmax LogSpace LogicalAnd LogicalNot LogicalOr
LogicalXor LowerBound MaskedFill MatMul MatrixBandPart MatrixDeterminant MatrixExp MatrixSolve MaxPool MaxPool3D Maximum
Minimum MirrorPad Mish Mod Mul MulNoNan Multinomial Mvlgamma NMSWithMask Neg NoRepeatNGram NotEqual NthElement OneHot
Pad Pow ROIAlign RandomCategorical RandomChoiceWithMask RandomShuffle ReLU ReLU6 Real RealDiv Reciprocal ReduceAll
ReduceAny ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum Reshape ResizeBilinear ResizeNearestNeighbor
ReverseSequence RightShift Round Rsqrt STFT ScatterNd SeLU Sigmoid SigmoidCrossEntropyWithLogits Sign Sin Sinc Sinh
SoftShrink Softmax SoftmaxCrossEntropyWithLogits Softplus Softsign Sort SpaceToBatchND SpaceToDepth
SparseSoftmaxCrossEntropyWithLogits Split Sqrt Square SquaredDifference Squeeze Stack StandardLaplace StandardNormal Sub
Tan Tanh TensorScatterAdd TensorScatterDiv TensorScatterElements TensorScatterMax TensorScatterMin TensorScatterMul
TensorScatterSub TensorScatterUpdate Tile TopK Trace Transpose Trunc TruncateDiv TruncateMod UniformInt UniformReal
UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd UnsortedSegmentSum Unstack UpperBound Xdivy Xlogy
"""

#: For a constructor's argument, the other names under which a file may hold it.
_HELD_AS = {"data_format": ["format"], "kernel_size": ["ksize"], "pad_mode": ["padding"]}
_HELD_AS |= {"stride": ["strides"], "dilation": ["dilations"]}
_POOLS = ("AvgPool", "MaxPool", "AvgPoolV1", "MaxPoolV1")


@functools.cache
def arguments_of(cls: Any) -> list[str]:
    return [name for name in inspect.signature(cls.__init__).parameters if name not in ("self", "name")]


def held(p: Any, inputs: Sequence[Any], out: Any) -> dict[str, Any]:
    """What 1.10's primitive of this name held after such a call. Its kernels assume no defaults."""
    fields = {name: getattr(p, name, None) for name in arguments_of(p.__class__)}
    if "data_format" in fields:
        fields["format"] = fields.pop("data_format")
    match p.name:
        case "Conv2D" | "Conv3D" | "Conv2DBackpropInput" | "Conv3DBackpropInput":
            image, filters = (inputs[0], inputs[1]) if "Backprop" not in p.name else (out, inputs[p.rank == 2])
            pads = tuple(side for pair in p.windows(image.shape, filters.shape).pads for side in pair)
            fields |= {"groups": p.group, "pad_list": pads}
            if not isinstance(p.padding, str) and any(pads):
                fields |= {"pad_mode": "pad", "pad": pads}
            if p.rank == 3:
                fields |= {
                    "strides": p.stride,
                    "dilations": p.dilation,
                    "stride": p.stride[2:],
                    "dilation": p.dilation[2:],
                }
        case "AvgPool3D" | "MaxPool3D":
            fields["pad_list"] = tuple(side for pair in p.windows(inputs[0].shape).pads for side in pair)
        case "MatMul" | "BatchMatMul":
            fields |= {"transpose_x1": p.transpose_a, "transpose_x2": p.transpose_b}
        case "Cast":
            fields |= {"SrcT": inputs[0].dtype, "DstT": out.dtype, "dst_type": out.dtype}
        case "Concat" | "Stack":
            fields |= dict.fromkeys(["N", "num", "inputNums"], len(inputs[0]))
        case "Unstack":
            fields["num"] = len(out)
        case "Split":
            fields |= {"num_split": len(out), "size_splits": tuple(int(y.shape[p.axis]) for y in out)}
        case "ArgMaxWithValue" | "ArgMinWithValue":
            fields["dimension"] = p.axis
        case "Exp" | "Log":
            fields |= {"base": -1.0, "scale": 1.0, "shift": 0.0}
        case "Softmax":
            fields["axis"] = as_axes(p.axis)
        case "L2Normalize":
            fields["axis"] = list(as_axes(p.axis))
        case "DepthToSpace" | "SpaceToDepth":
            fields |= {"format": "NCHW", "data_format": "NCHW"}
        case "UnsortedSegmentMax" | "UnsortedSegmentMin":
            fields["num_segments"] = inputs[2]
        case "StandardNormal":
            fields["dtype"] = out.dtype
    fields |= {name: float(value) for name, value in fields.items() if name in _FLOATS and type(value) is int}
    return fields | ({"side_effect_hidden": True} if p.random else {})


_FLOATS = [
    "alpha",
    "beta",
    "bias",
    "epsilon",
    "extrapolation_value",
    "iou_threshold",
    "keep_prob",
    "lambd",
    "momentum",
    "spatial_scale",
]


def _as_given(name: str, fields: dict[str, Any]) -> dict[str, Any]:
    """The constructor's arguments, where a primitive held them in another form."""
    for key in {"kernel_size", "strides"} & fields.keys():
        if name.startswith(_POOLS) and "Grad" not in name and np.shape(fields[key]) == (4,):
            fields[key] = fields[key][1:3] if "Argmax" in name else fields[key][2:]
    if fields.get("pad_mode") == "CALCULATED":
        fields["pad_mode"] = "pad"
    if name in ("MaxPool3D", "AvgPool3D") and fields["pad_mode"].lower() != "pad":
        fields = {key: value for key, value in fields.items() if key not in ("pad_list", "ceil_mode")}  # worked out
    if name.startswith("Adaptive") and np.ndim(fields.get("output_size", 0)):
        fields["output_size"] = tuple(None if side == -1 else side for side in fields["output_size"])
    return fields | _DECODED.get(name, lambda fields: {})(fields)


_DECODED: dict[str, Callable[[dict[str, Any]], dict[str, Any]]] = {
    "Renorm": lambda fields: {"p": int(fields["p"])},
    "HistogramFixedWidth": lambda fields: {"dtype": "int32"},
    "MaxPool3DWithArgmax": lambda fields: {"argmax_type": getattr(mstype, str(fields["argmax_type"]).lower())},
}


def built(name: str, attributes: Mapping[str, Message]) -> Callable[..., Any]:
    if name in _STEPS:
        return functools.partial(_step, name)
    cls = registry.find(name)
    cls = type(cls) if isinstance(cls, Primitive) else cls
    home = getattr(cls, "__module__", "")
    if not home.startswith(registry.families_package) or home.endswith(_OUTSIDE):
        raise Unknown(f"{name!r} is not among the operators that a file may name")
    given = {}
    for argument in arguments_of(cls):
        for key in [*_HELD_AS.get(argument, ()), argument]:
            if key in attributes:
                given[argument] = decoded(attributes[key])
    try:
        return _without_monads(cls(**_as_given(cls.name, given)))
    except (TypeError, ValueError, LookupError, RuntimeError, AttributeError) as error:
        raise Unknown(f"{name} cannot have these attributes ({error})") from None


def _step(name: str, *inputs: Any) -> Any:
    try:
        return _STEPS[name](*inputs)
    except (TypeError, ValueError, IndexError) as error:
        raise Senseless(f"its {name} cannot take {describe(inputs)} ({error})") from None


def _without_monads(primitive: Primitive) -> Callable[..., Any]:
    """An operator with an effect has a last input that only orders it, and which is None here."""
    count = len(primitive.signature().inputs) if hasattr(primitive, "kernel") or hasattr(primitive, "compose") else 0

    def call(*inputs: Any) -> Any:
        while len(inputs) > count and inputs[-1] is None:
            inputs = inputs[:-1]
        return primitive(*inputs)

    return call
