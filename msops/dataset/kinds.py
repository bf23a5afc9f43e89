"""What a data set holds. MindSpore gave each kind its own methods; here `Dataset` has them all."""

from .base import Dataset

__all__ = ["AudioBaseDataset", "TextBaseDataset", "UnionBaseDataset", "VisionBaseDataset"]


class VisionBaseDataset(Dataset):
    """A data set of images."""


class TextBaseDataset(Dataset):
    """A data set of text."""


class AudioBaseDataset(Dataset):
    """A data set of sound."""


class UnionBaseDataset(VisionBaseDataset, TextBaseDataset, AudioBaseDataset):
    """A data set that may hold anything, as a step or a GeneratorDataset does."""
