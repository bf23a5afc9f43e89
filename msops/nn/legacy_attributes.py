"""Attributes that MindSpore's layers held and ours compute without.

Models reach for them to shard an operator, and subclasses compute with them. Each is made on first use, so that the
layers themselves say only what their formulas need.
"""

import functools
from typing import Any

from ..core.registry import op
from ..core.settings import context
from ..core.tensor import Tensor

_POOL_1D = "shape expand reduce_mean:keep"
_MOVING = "sub_mean:Sub sub_var:Sub mul_mean:Mul mul_var:Mul assign_sub_mean:AssignSub assign_sub_var:AssignSub"

# attribute, attribute:Primitive, or attribute:keep for a reduction that keeps its axes
_OPERATORS = {
    "Cell": "cast",
    "_Dense": "reshape shape_op:Shape",
    "Dropout": "dropout_gen_mask dropout_do_mask",
    "_Conv": "shape",
    "_OnSequences": "expand_dims",
    "_BatchNorm": f"shape reshape square sqrt dtype:DType reduce_mean:keep {_MOVING}",
    "_InstanceNorm": "shape",
    "GroupNorm": "shape reshape square sqrt reduce_mean:keep reduce_sum:keep",
    "MaxPool1d": _POOL_1D,
    "AvgPool1d": f"{_POOL_1D} slice",
    "_Embedding": "expand one_hot array_mul:MatMul reshape reshape_flat:Reshape get_shp:Shape",
    "_EmbeddingLookup": "shape reshape reshape_first:Reshape unique gather_revert:Gather",
    "PReLU": "prelu:PReLU relu:ReLU assign",
    "LeakyReLU": "greater_equal mul select_op:Maximum",
    "LogSigmoid": "mul exp add log rec:Reciprocal",
    "Identity": "identity",
    "Norm": "sqrt reduce_sum:keep",
    "_Absolute": "abs",
    "SoftmaxCrossEntropyWithLogits": "one_hot",
    "BCELoss": "ones:OnesLike",
    "BCEWithLogitsLoss": "ones:OnesLike",
    "DiceLoss": "reshape",
    "MultiClassDiceLoss": "reshape",
    "FocalLoss": "expand_dims gather_d tile dtype:DType",
    "CosineEmbeddingLoss": "maximum",
    "ExponentialDecayLR": "pow",
    "NaturalExpDecayLR": "pow",
    "CosineDecayLR": "cos min:Minimum",
    "PolynomialDecayLR": "pow ceil min:Minimum max:Maximum",
    "WarmUpLR": "min:Minimum",
    "DynamicLossScaleUpdateCell": "select max:Maximum reciprocal less_equal"
    " logic_and:LogicalAnd logic_not:LogicalNot logic_or:LogicalOr",
}

_VALUES: dict[str, dict[str, Any]] = {
    "Cell": {
        **dict.fromkeys(["_tensor_list", "_params_list", "_jit_config_dict"], lambda _: {}),
        "jit_config_dict": lambda cell: cell._jit_config_dict,
        "compile_cache": lambda _: set(),
    },
    "_BatchNorm": {
        "is_global": lambda _: False,
        "is_ge_backend": lambda _: False,
        "is_graph_mode": lambda _: context.in_graph_mode(),
        "group_device_num": lambda _: 1,
        "process_groups": lambda _: 0,
        "parallel_mode": lambda _: context.get_auto_parallel_context("parallel_mode"),
        "input_dims": lambda layer: {(2,): "1d", (4,): "2d"}.get(layer._ranks, "both"),
    },
    "_InstanceNorm": {"input_dims": lambda layer: f"{layer._rank - 2}d"},
    "_Embedding": {
        "shp_flat": lambda _: (-1,),
        "on_value": lambda layer: Tensor(1.0, layer.dtype),
        "off_value": lambda layer: Tensor(0.0, layer.dtype),
    },
    "SoftmaxCrossEntropyWithLogits": {"is_cpugpu": lambda _: context.get_context("device_target") != "Ascend"},
    "Optimizer": {"param_rank": lambda _: None, "_use_flattened_params": lambda _: False},
    "AdamWeightDecay": {"use_fused_opt": lambda _: context.get_context("device_target") == "CPU"},
    "DynamicLossScaleUpdateCell": {"const_true": lambda _: Tensor(True)},
}


def _operator(entry: str, _layer: Any) -> Any:
    name, _, kind = entry.partition(":")
    usual = "ExpandDims" if name == "expand" else name.title().replace("_", "")
    return getattr(op, usual)(keep_dims=True) if kind == "keep" else getattr(op, kind or usual)()


def add_legacy_attributes(cls: type) -> None:
    entries = _OPERATORS.get(cls.__name__, "").split()
    makers = {entry.partition(":")[0]: functools.partial(_operator, entry) for entry in entries}
    for name, make in {**makers, **_VALUES.get(cls.__name__, {})}.items():
        attribute = functools.cached_property(make)
        attribute.__set_name__(cls, name)
        setattr(cls, name, attribute)
