"""How sure a trained network is: of its own weights (epistemic), and given the noise in the data (aleatoric)."""

from __future__ import annotations

import copy
import functools
from typing import Any, Literal

import numpy as np

from .. import nn
from ..core.checks import PositiveInt, checked, requirement
from ..core.registry import op
from ..core.tensor import Tensor
from ..nn.cell import Cell
from ..nn.layers.containers import replace_child
from .callbacks.checkpointing import CheckpointConfig, ModelCheckpoint
from .callbacks.monitors import LossMonitor
from .checkpoints import load_checkpoint
from .model import Model

__all__: list[str] = []  # it belongs to `nn.probability.toolbox`

_DRAWS = 10


class _WithDropout(Cell):
    """The network, with dropout after its first dense or convolution layer, unless a dropout comes before that."""

    def __init__(self, network: Cell) -> None:
        super().__init__()
        cells = dict(network.cells_and_names())
        kinds = nn.Conv2d, nn.Dense, nn.Dropout
        path = next((path for path, cell in cells.items() if path and isinstance(cell, kinds)), None)
        if path is None:
            raise ValueError("epistemic uncertainty needs a network with a Dense, Conv2d or Dropout layer")
        self.is_changed = not isinstance(cells[path], nn.Dropout)
        if self.is_changed:
            parent, _, name = path.rpartition(".")
            replace_child(cells[parent], name, nn.SequentialCell([cells[path], nn.Dropout(0.5)]))
        self.epi_model = network

    def construct(self, x: Tensor) -> Tensor:
        return self.epi_model(x)


class _WithVariance(Cell):
    """Gives a prediction and its noise. That is read from the logits, or in regression from the last layer's input."""

    def __init__(self, network: Cell, num_classes: int | None) -> None:
        super().__init__()
        if num_classes:
            self.ale_model, self.var_layer, self.pred_layer = network, nn.Dense(num_classes, num_classes), None
            return
        layers = [(name, cell) for name, cell in network.name_cells().items() if isinstance(cell, nn.Dense)]
        if not layers:
            raise ValueError("aleatoric uncertainty in regression needs a network that ends in a Dense layer")
        name, last = layers[-1]
        replace_child(network, name, nn.Flatten())
        self.ale_model, self.var_layer, self.pred_layer = network, nn.Dense(last.in_channels, last.out_channels), last

    def construct(self, x: Tensor) -> tuple[Tensor, Tensor]:
        features = self.ale_model(x)
        return features if self.pred_layer is None else self.pred_layer(features), self.var_layer(features)


class _NoisyLoss(Cell):
    """Cross-entropy of logits with sampled noise. In regression, the noise is the log-variance of a normal."""

    def __init__(self, cross_entropy: Cell | None) -> None:
        super().__init__()
        self.cross_entropy = cross_entropy

    def construct(self, outputs: tuple[Tensor, Tensor], label: Tensor) -> Tensor:
        prediction, noise = outputs
        if self.cross_entropy is None:
            return op.ReduceMean()(op.exp(-noise) * op.square(label - prediction) + noise) / 2
        draws = op.StandardNormal()((_DRAWS,))
        return op.AddN()([self.cross_entropy(prediction + draw * noise, label) for draw in draws]) / _DRAWS


class UncertaintyEvaluation:
    """Each kind of uncertainty has a copy of `model`, which is trained when first needed, or read from its path.

    With `save_model`, the paths are instead the folders to which the trained copies are saved.
    """

    @checked
    def __init__(
        self,
        model: Cell,
        train_dataset: Any,
        task_type: Literal["classification", "regression"],
        num_classes: Any = None,
        epochs: PositiveInt = 1,
        epi_uncer_model_path: Any = None,
        ale_uncer_model_path: Any = None,
        save_model: bool = False,
    ) -> None:
        if save_model and None in (epi_uncer_model_path, ale_uncer_model_path):
            raise ValueError("'save_model' needs both 'epi_uncer_model_path' and 'ale_uncer_model_path'")
        classifies = task_type == "classification"
        self.num_classes = requirement(PositiveInt).enforce("num_classes", num_classes) if classifies else None
        self._cross_entropy = nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean") if classifies else None
        self._model, self._dataset = copy.deepcopy(model), train_dataset
        self.task_type, self.epochs, self.save_model = task_type, epochs, save_model
        self._paths = {"epi": epi_uncer_model_path, "ale": ale_uncer_model_path}

    def _fit(self, network: Cell, loss_fn: Cell, kind: str) -> None:
        path, callbacks = self._paths[kind], list[Any]([LossMonitor()])
        if path is not None and not self.save_model:
            load_checkpoint(path, network)
            return
        if self.save_model:
            config = CheckpointConfig(keep_checkpoint_max=self.epochs)
            callbacks.append(ModelCheckpoint(f"checkpoint_{kind}_uncer_model", path, config))
        Model(network, loss_fn, nn.Adam(network.trainable_params())).train(self.epochs, self._dataset, callbacks, False)

    @functools.cached_property
    def epi_uncer_model(self) -> Cell:
        network = _WithDropout(copy.deepcopy(self._model))
        if network.is_changed and self._dataset is not None:
            self._fit(network, self._cross_entropy or nn.MSELoss(), "epi")
        return network.set_train()

    @functools.cached_property
    def ale_uncer_model(self) -> Cell:
        if self._dataset is None:
            raise ValueError("aleatoric uncertainty needs a 'train_dataset'")
        network = _WithVariance(copy.deepcopy(self._model), self.num_classes)
        self._fit(network, _NoisyLoss(self._cross_entropy), "ale")
        return network

    def eval_epistemic_uncertainty(self, eval_data: Tensor) -> np.ndarray:
        """The variance of each output over ten masks of dropout."""
        return np.var([self.epi_uncer_model(eval_data).asnumpy() for _ in range(_DRAWS)], axis=0)

    def eval_aleatoric_uncertainty(self, eval_data: Tensor) -> np.ndarray:
        """The sum of squares of each sample's predicted noise."""
        _, noise = self.ale_uncer_model(eval_data)
        return np.square(noise.asnumpy()).sum(axis=1)
