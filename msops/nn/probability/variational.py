"""Variational autoencoders, and their training."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

from ...core.checks import Positive, PositiveInt, checked
from ...core.registry import op
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...ops.functional.arrays import ones_at
from ..cell import Cell
from ..layers.basic import Dense
from ..optim.adam import Adam
from ..wrappers.steps import TrainOneStepCell, WithLossCell
from .distribution.location_scale import Normal

__all__ = ["ELBO", "SVI", "VAE", "ConditionalVAE", "VAEAnomalyDetection"]


class _Autoencoder(Cell):
    num_classes = 0

    @checked
    def __init__(self, encoder: Cell, decoder: Cell, hidden_size: PositiveInt, latent_size: PositiveInt) -> None:
        super().__init__()
        if hidden_size < latent_size:
            raise ValueError(f"'latent_size' {latent_size} must not be above 'hidden_size' {hidden_size}")
        self.encoder, self.decoder, self.hidden_size, self.latent_size = encoder, decoder, hidden_size, latent_size
        self.dense1, self.dense2 = Dense(hidden_size, latent_size), Dense(hidden_size, latent_size)
        self.dense3 = Dense(latent_size + self.num_classes, hidden_size)

    def construct(self, x: Tensor, *labels: Tensor) -> tuple[Tensor, ...]:
        hidden = self.encoder(x, *labels)
        mean, deviation = self.dense1(hidden), op.exp(self.dense2(hidden) / 2)
        return self._decode(Normal().sample((), mean, deviation), *labels), x, mean, deviation

    def _decode(self, z: Tensor, *labels: Tensor) -> Tensor:
        conditions = [ones_at(y, self.num_classes, z.dtype) for y in labels]
        return self.decoder(self.dense3(op.Concat(1)([z, *conditions])))

    def reconstruct_sample(self, x: Tensor, *labels: Tensor) -> Tensor:
        """Encode a sample, and decode it again."""
        return self(x, *labels)[0]

    def _generated(self, count: int, shape: tuple[int, ...], *labels: Tensor) -> Tensor:
        if not isinstance(shape, tuple) or len(shape) != 4 or shape[0] not in (-1, count):
            raise ValueError(f"'shape' must be ({count} or -1, C, H, W), but got {shape}")
        return op.reshape(self._decode(Normal(0.0, 1.0).sample((count, self.latent_size)), *labels), shape)


class VAE(_Autoencoder):
    """Encodes x as a normal distribution and decodes a draw from it. Gives (reconstruction, x, mean, deviation)."""

    def generate_sample(self, generate_nums: int, shape: tuple[int, ...]) -> Tensor:
        """Decode random codes into new samples."""
        return self._generated(generate_nums, shape)


class ConditionalVAE(_Autoencoder):
    """A VAE whose encoder and decoder also see a class label."""

    @checked
    def __init__(
        self, encoder: Cell, decoder: Cell, hidden_size: int, latent_size: int, num_classes: PositiveInt
    ) -> None:
        self.num_classes = num_classes
        super().__init__(encoder, decoder, hidden_size, latent_size)

    def generate_sample(self, sample_y: Tensor, generate_nums: int, shape: tuple[int, ...]) -> Tensor:
        """Decode random codes, with these labels, into new samples."""
        return self._generated(generate_nums, shape, sample_y)


class ELBO(Cell):
    """A VAE's loss: the squared error of its reconstruction, plus its code's divergence from a standard normal.

    It is given a label only because WithLossCell passes one.
    """

    @checked
    def __init__(self, latent_prior: Literal["Normal"] = "Normal", output_prior: Literal["Normal"] = "Normal") -> None:
        super().__init__()
        self.posterior = Normal()

    def construct(self, data: tuple[Tensor, ...], label: Any) -> Tensor:
        reconstruction, x, mean, deviation = data
        divergence = self.posterior.kl_loss("Normal", op.zeros_like(mean), op.ones_like(mean), mean, deviation)
        return op.reduce_sum(op.square(x - reconstruction)) + op.reduce_sum(divergence)


class SVI:
    """Trains a network with an ELBO on a data set with the columns "image" and "label"."""

    def __init__(self, net_with_loss: WithLossCell, optimizer: Any) -> None:
        if not isinstance(getattr(net_with_loss, "_loss_fn", None), ELBO):
            raise TypeError("For 'SVI', the network's loss must be an ELBO")
        self.net_with_loss, self.optimizer, self._loss = net_with_loss, optimizer, 0.0

    @checked
    def run(self, train_dataset: Any, epochs: PositiveInt = 10) -> Cell:
        """Train for so many epochs."""
        step = TrainOneStepCell(self.net_with_loss, self.optimizer).set_train()
        for _ in range(epochs):
            total, count = 0.0, 0
            for row in train_dataset.create_dict_iterator(num_epochs=1):
                total += float(step(Tensor(row["image"], mstype.float32), Tensor(row["label"], mstype.int32)))
                count += len(row["image"])
            self._loss = total / count
        return self.net_with_loss.backbone_network

    def get_train_loss(self) -> float:
        """For one example, over the last epoch."""
        return self._loss


class VAEAnomalyDetection:
    """Takes for an outlier what a VAE reconstructs badly."""

    def __init__(self, encoder: Cell, decoder: Cell, hidden_size: int = 400, latent_size: int = 20) -> None:
        self.vae = VAE(encoder, decoder, hidden_size, latent_size)

    def train(self, train_dataset: Any, epochs: int = 5) -> Cell:
        """Fit the autoencoder to ordinary samples."""
        return SVI(WithLossCell(self.vae, ELBO()), Adam(self.vae.trainable_params())).run(train_dataset, epochs)

    @checked
    def predict_outlier_score(self, sample_x: Tensor) -> float:
        """The distance from a sample to its reconstruction."""
        return float(np.linalg.norm((sample_x - self.vae.reconstruct_sample(sample_x)).asnumpy().ravel()))

    @checked
    def predict_outlier(self, sample_x: Tensor, threshold: Positive = 100.0) -> bool:
        """Whether that distance reaches the threshold."""
        return self.predict_outlier_score(sample_x) >= threshold
