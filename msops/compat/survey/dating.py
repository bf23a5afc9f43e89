"""The release that a project seems written for, and whether that changes what it computes."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ...core.settings import differences
from ..out_of_scope import is_later
from .uses import Use

RELEASES = ["0.5", "0.6", "0.7", *(f"1.{minor}" for minor in range(11))]
LATER = "2"  # stands for every release after those

# The first and last release that may have had each mark. `_marks` says how marks are spelled.
_TELLTALES = {
    ("0.5", "0.6"): "AdamWeightDecayDynamicLR AdamWeightDecay(decay_filter=) Lamb(decay_steps=) "
    "MindDataset(block_reader=)",
    ("0.5", "0.7"): "dataset.transforms.vision train.parallel_utils ImageFolderDatasetV2 ComposeOp DataWrapper "
    "_get_mirror_mean _exec_save_checkpoint SoftmaxCrossEntropyWithLogits(is_grad=) SmoothL1Loss(sigma=) "
    "TrainOneStepWithLossScaleCell(scale_update_cell=) set_auto_parallel_context(mirror_mean=) "
    ".set_parameter_data .default_input .set_strategy .set_dataset_size .map(columns_order=)",
    ("0.5", "1.0"): "train.quant FakeQuantWithMinMax check_int_positive MaxPool(ksize=) AvgPool(ksize=) "
    "MaxPoolWithArgmax(ksize=)",
    ("0.5", "1.1"): "ControlDepend control_depend",
    ("0.5", "1.2"): "_selected_ops",
    ("0.6", "1.10"): "nn.learning_rate_schedule Conv1d HeNormal .train(sink_size=)",
    ("1.0", "1.10"): "dataset.vision context.ParallelMode set_seed ImageFolderDataset _get_gradients_mean "
    "set_auto_parallel_context(gradients_mean=) .map(column_order=) .create_dict_iterator(output_numpy=) "
    ".create_tuple_iterator(output_numpy=)",
    ("1.1", "1.10"): "compression load_checkpoint! load_param_into_net! save_checkpoint! export! Add Gather Stack "
    "GatherD DynamicRNN clip_by_global_norm repeat_elements Adagrad MaxPool(kernel_size=) Conv2d(data_format=)",
    ("1.2", "1.10"): "thor train.train_thor Conv3d Conv3dTranspose Parameter(parallel_optimizer=) .set_comm_fusion",
    ("1.3", "1.4"): "Model(acc_level=)",
    ("1.3", "1.10"): "LossBase CheckpointConfig(append_info=) save_checkpoint(append_dict=) "
    "GeneratorDataset(max_rowsize=)",
    ("1.4", "1.10"): "boost Model(boost_level=) GRU GRUCell RNN RNNCell AdaFactor Jvp Vjp .map(max_rowsize=)",
    ("1.6", "1.10"): "set_context! value_and_grad FileWriter(overwrite=) ResizeBilinear(half_pixel_centers=) "
    "Adam(use_amsgrad=) .train(initial_epoch=)",
}


class Clue(NamedTuple):
    what: str
    file: str
    line: int
    first: str
    last: str

    def allows(self, release: str) -> bool:
        return RELEASES.index(self.first) <= RELEASES.index(release) <= RELEASES.index(self.last)


def pins(root: Path, files: Iterable[Path]) -> Iterator[Clue]:
    """The exact releases that requirements files ask for."""
    for file in files:
        if re.fullmatch(r"requirements.*\.txt|environment\.ya?ml", file.name) and file.is_file():
            for number, line in enumerate(file.read_text("utf-8-sig", errors="replace").splitlines(), 1):
                found = re.match(r"[\s-]*(mindspore(?:[-_](?:gpu|ascend|cpu))?\s*[=~]=?\s*(\d+\.\d+))", line, re.I)
                if found and (release := LATER if found[2].startswith("2.") else found[2]) in (*RELEASES, LATER):
                    yield Clue(found[1], file.relative_to(root).as_posix(), number, release, release)


def estimate(uses: list[Use], pinned: Iterable[Clue]) -> dict[str, Any]:
    """The releases that fit the most clues, and the conflicts in which one of those differs from the newest."""
    marks: dict[str, Use] = {}
    for use in uses:
        for mark in _marks(use):
            marks.setdefault(mark, use)
    found = [*pinned, *_telltales(marks), *_later_names(uses)]
    clues = [clue for clue in found if clue.first != LATER]
    scores = {release: sum(clue.allows(release) for clue in clues) for release in RELEASES}
    fitting = [release for release in RELEASES if scores[release] == max(scores.values())]
    first, last = fitting[0], fitting[-1]

    touched = list(_conflicts(marks))
    certain = [conflict for conflict in touched if _holds(conflict["up_to"], last)]
    possible = [conflict for conflict in touched if _holds(conflict["up_to"], first) and conflict not in certain]
    return {
        "first": first,
        "last": last,
        "pass": last if certain else None,
        "clues": [clue._asdict() for clue in clues],
        "later_clues": [clue._asdict() for clue in found if clue.first == LATER],
        "conflicts": certain,
        "possible_conflicts": sorted(possible, key=lambda conflict: -RELEASES.index(conflict["up_to"])),
    }


def _marks(use: Use) -> Iterator[str]:
    """`Name`, `package.module`, `Name(keyword=)` and `.method`; `name!` if it came straight from `mindspore`."""
    top, *parts = use.name.split(".")
    if top not in ("mindspore", "") or not parts or use.is_optional:
        return
    name = parts[-1] if top else use.name
    yield name
    yield from (f"{name}({keyword}=)" for keyword in use.keywords())
    if top:
        yield from (".".join(parts[:end]) for end in range(1, len(parts) + 1))
        if len(parts) == 1:
            yield f"{name}!"
    if use.call and len(use.call.args) == 1 and not use.call.keywords and _is_float_literal(use.call.args[0]):
        yield f"{name}(float)"


def _is_float_literal(node: ast.expr) -> bool:
    if isinstance(node, (ast.List, ast.Tuple)):
        return any(map(_is_float_literal, node.elts))
    if isinstance(node, ast.UnaryOp):
        return _is_float_literal(node.operand)
    return isinstance(node, ast.Constant) and isinstance(node.value, float)


def _telltales(marks: dict[str, Use]) -> Iterator[Clue]:
    for (first, last), telltales in _TELLTALES.items():
        for mark in telltales.split():
            if use := marks.get(mark):
                what = f"mindspore.{mark[:-1]}" if mark.endswith("!") else mark
                yield Clue(what, use.file, use.line, first, last)


def _later_names(uses: Iterable[Use]) -> Iterator[Clue]:
    for use in uses:
        if not use.is_optional and is_later(use.name):
            yield Clue(use.name, use.file, use.line, LATER, LATER)


def _conflicts(marks: dict[str, Use]) -> Iterator[dict[str, Any]]:
    for row in differences.ALL.values():
        if row is differences.PYNATIVE_BY_DEFAULT and "set_context(mode=)" in marks:
            continue
        use = next((marks[name] for name in row.names if name in marks), None)
        if use and row.when[0].until in RELEASES:
            sides = {"up_to": row.when[0].until, "earlier": row.then, "later": row.otherwise}
            yield {"subject": row.subject, **sides, **use.place()}


def _holds(up_to: str, release: str) -> bool:
    return RELEASES.index(release) <= RELEASES.index(up_to)
