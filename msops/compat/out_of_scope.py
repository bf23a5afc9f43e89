"""MindSpore's names that msops lacks by design, so that an error can say why, and what to write instead."""

from __future__ import annotations

import re

from .stand_ins import reason_for

# The commonest names of MindSpore 2, each with its forerunner if it had one.
_LATER = {
    "jit": "ms_function",
    "jit_class": "ms_class",
    "set_device": "set_context(device_target=...)",
    "manual_seed": "set_seed",
    "from_numpy": "Tensor.from_numpy",
    "mint": "ops",
    "experimental": "",
    "nn.Linear": "nn.Dense",
    "nn.MultiheadAttention": "nn.MultiHeadAttention",
    "ops.cat": "ops.concat",
    "ops.clamp": "ops.clip_by_value",
    "ops.permute": "ops.transpose",
    "ops.randn": "ops.standard_normal",
    "ops.sum": "ops.reduce_sum",
    "ops.topk": "ops.top_k",
    "ops.unsqueeze": "ops.expand_dims",
    **{name: f"ops.{name}" for name in ("grad", "value_and_grad", "jvp", "vjp", "vmap")},
    **{f"train.{name}": f"nn.{name}" for name in ("Accuracy", "F1", "Loss", "MAE", "MSE", "Metric", "Recall")},
    **dict.fromkeys(["bfloat16", "device_context", "hal", "jacfwd", "jacrev", "lazy_inline", "runtime"], ""),
    **dict.fromkeys(
        ["nn.CellDict", "nn.PixelShuffle", "nn.Upsample", "ops.einsum", "ops.rand", "set_deterministic"], ""
    ),
}
_LATER_PREFIXES = tuple(f"mindspore.{name}." for name in _LATER)
_LEFT_OUT = {"offline_debug"}
# Whole fields that are left out, and a pattern for the last part of their names.
_FIELDS = {
    "molecular dynamics (SPONGE)": r"""
        sponge\w* (Angle|Bond|Dihedral|LJ|PME)\w*(Energy|Force)\w* MD(Iteration\w+|Temperature) Constrain(Force\w*)?
        NeighborList\w+ (Get|Map)CenterOf\w+ Refresh(BoxmapTimes|CrdVel|UintCrd) CrdToUintCrd\w* CalculateNowrapCrd
        LastCrdToDr TransferCrd Totalc6get I?FFT3D
    """,
    "quantum circuits": "quantum_ops PQC Evolution",
    "federated learning": """
        [gs]et_fl_context set_param_fl StartFLJob (Get|Update)Model (Pull|Push)Weight PushMetrics
        FederatedLearningManager
    """,
    "the parameter server and its cache": """
        CacheSwap(Hashmap|Table) (Map|Search)CacheIdx UpdateCache MapUniform PadAndShift SubAndFilter
        DynamicAssign
    """,
    "model parallelism": r"""
        shard(_fn)? Shard NeighborExchangeV2(Grad)? ParallelResizeBilinear(Grad)? EmbeddingLookupCommGrad
        AdaSumBy\w+WrapCell restore_group_info_list
    """,
}


def is_later(path: str) -> bool:
    """Whether the path is one of those names, or leads through one."""
    return f"{path}.".startswith(_LATER_PREFIXES)


def why_lacking(path: str) -> str | None:
    """The rest of a sentence that starts with the path, such as `mindspore.jit`; None if no reason is known."""
    name = path.removeprefix("mindspore.")
    if name in _LATER:
        forerunner = f"; before that there was mindspore.{_LATER[name]}" if _LATER[name] else ""
        return f"came with MindSpore 2, and msops covers 0.5 to 1.10{forerunner}"
    for field, patterns in _FIELDS.items():
        if re.fullmatch("|".join(patterns.split()), name.rpartition(".")[2]):
            return f"served {field}, which msops leaves out"
    return "is among the parts that msops leaves out" if name in _LEFT_OUT else reason_for(*path.rpartition(".")[::2])
