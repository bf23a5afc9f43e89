"""Private names that only made sense for a device, a server or the compiler, or that no known project uses.

Libraries import them at the top of a module, for a branch that never runs here. So each imports, and raises when used.
"""

from __future__ import annotations

import functools
from pathlib import Path
from typing import Any, NoReturn

from ..core.namespaces import ABSENT
from .patterns import expanded

LISTED = Path(__file__).with_name("private_names.txt")
_ANY = "*"

# For each reason: modules, spelled as in `paths`, and their names.
_TABLE = {
    "was part of the graph compiler": {
        "_c_expression": """
            Cell_ Executor_ FuncGraph GradOperation_ GraphExecutor_ HyperMap_ Map_ MetaFuncGraph_ MixedPrecisionType
            MSContext MultitypeFuncGraph_ ParamInfo Primitive_ PynativeExecutor_ ms_ctx_param real_run_op security
        """,
        "_extends.{parse,parse.parser,parse.standard_method,parse.resources,builtin_operations,utils}": _ANY,
        "common.{_monad,monad,_register_for_tensor,graph_pattern,python_pass_register}": _ANY,
        "common.dtype": "Dict Ellipsis_ Slice anything_type env_type ref_type symbolic_key type_refkey undetermined",
        "nn._graph_kernels": _ANY,
        "ops.{_constants,_register_for_op,op_selector,_selected_grad_ops,_utils,_utils.utils,_vmap}": _ANY,
        "ops._grad.grad_{array,clip,comm,debug,inner,math,nn,other,quant}_ops": _ANY,
        "ops._grad.{grad_implementations,grad_base}": _ANY,
        "ops.composite.multitype_ops.{_compile_utils,_constexpr_utils}": _ANY,
        "rewrite": """
            Node NodeType PatternEngine PatternNode Replacement ScopedValue SymbolTree TreeNodeHelper ValueType VarNode
        """,
        "train.{anf_ir,mind_ir,node_strategy,print,lineage}_pb2": _ANY,
    },
    "served a device's own kernels or queues": {
        "ops._op_impl{,.aicpu,.akg,.cpu,.tbe,._custom_op}": _ANY,
        "ops.operations.{_rl_inner_ops,_tensor_array,_cache_ops,_embedding_cache_ops,_ocr_ops}": _ANY,
        "ops.operations._inner_ops": """
            CellBackwardHook DecodeImage FlattenConcat Format KMeansCentroids MixedPrecisionCast NonZeroWithValue
            NonZeroWithValueShape ParallelResizeBilinear PartitionedCall PsROIPooling SliceGetItem TopTypeof
        """,
        "nn.reinforcement.{_batch_read_write,_tensors_queue}": _ANY,
        "communication._hccl_management": _ANY,
        "dataset.engine.{offload,queue}": _ANY,
        "common.initializer": "_random_uniform _truncated_normal",
    },
    "was part of the data pipeline in C++": {
        "_c_{dataengine,mindrecord}": _ANY,
        "dataset.transforms{,.c_transforms}": "Plugin",
        "dataset.core.{datatypes,py_util_helpers,validator_helpers}": _ANY,
        "dataset.text.transforms": "DE_C_INTER_JIEBA_MODE DE_C_INTER_NORMALIZE_FORM",
        "dataset.{vision,transforms.vision}.c_transforms": "DE_C_BORDER_TYPE DE_C_IMAGE_BATCH_FORMAT DE_C_INTER_MODE",
    },
    "served model parallelism or the parameter server": {
        "parallel.{_tensor,_ps_context,_ps_utils,_recovery_context,_dp_allreduce_fusion,_parallel_serialization}": _ANY,
        "ops{,.operations}": "Pull Push",
        "parallel.{_cell_wrapper,_cost_model_context,mpi,mpi._mpi_config}": _ANY,
        "{,train,train.serialization}": "restore_group_info_list",
    },
    "was a boost method for clusters of Ascend servers": {"boost": "AdaSum DimReduce GroupLossScaleManager"},
    "read from Huawei's object storage": {"dataset": "OBSMindDataset sync_wait_for_dataset"},
    "wrote MindInsight's own records": {
        "train.summary.{writer,_writer_pool,_summary_adapter,_summary_writer,_explain_adapter,_lineage_adapter}": _ANY,
        "train.summary.{enum,enums}": _ANY,
        "train.callback": "SummaryLandscape",
        "train.summary_pb2": "Explain LossLandscape",
    },
}
_ROWS = [
    (path, names.split(), reason)
    for reason, rows in _TABLE.items()
    for pattern, names in rows.items()
    for path in expanded(pattern)
]
#: The modules that have stand-ins.
MODULES = {path for path, _, _ in _ROWS}


class _Operator(functools.partial[NoReturn]):
    """Networks and optimizers make their operators, and adjust them, before they choose which to call."""

    def add_prim_attr(self, *_: Any) -> _Operator:
        return self

    shard = add_prim_attr


class StandIn(type):
    """A class, so that a library can name it as a base or in an annotation."""

    complaint: str

    def _refuse(cls, *_args: Any, **_named: Any) -> NoReturn:
        raise NotImplementedError(cls.complaint)

    __bool__ = __iter__ = __getitem__ = _refuse

    def __call__(cls, *args: Any, **named: Any) -> Any:
        if cls.__name__[0].isupper() and cls.complaint.startswith(("mindspore.ops.operations.", "mindspore.ops.Pu")):
            return _Operator(cls._refuse)
        cls._refuse()

    def __getattr__(cls, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return StandIn(name, (), {"complaint": cls.complaint})


@functools.cache
def _listed() -> set[str]:
    rows = (line.split() for line in LISTED.read_text("utf-8").splitlines() if not line.startswith("#"))
    return {f"mindspore.{module}.{name}" for module, *names in rows for name in names}


def reason_for(path: str, name: str) -> str | None:
    """The rest of a sentence that starts with the name, if that has a stand-in."""
    for module, names, reason in _ROWS:
        if module == path and (name in names or _ANY in names):
            return f"{reason}, which msops does not have"
    is_listed = name.startswith("_") and f"{path}.{name}" in _listed()
    return "was a private step of MindSpore's own, which msops does not have" if is_listed else None


def lenient(path: str, name: str) -> Any:
    """A program that MindSpore accepted runs the same without a function that only checked its arguments."""
    if path.endswith(".validators") and name.startswith("check_"):  # a decorator
        return lambda method, *_args, **_named: method
    is_a_check = name.startswith("_") and f"{path}.{name}?" in _listed()
    return (lambda *_args, **_named: True) if is_a_check else ABSENT


@functools.cache
def stand_in(path: str, name: str) -> Any:
    """What an import of the name gives, or `ABSENT`."""
    if (check := lenient(path, name)) is not ABSENT:
        return check
    reason = reason_for(path, name)
    return StandIn(name, (), {"complaint": f"{path}.{name} {reason}"}) if reason else ABSENT
