"""SentencePiece, through its own library."""

from __future__ import annotations

import enum
import io
import os
from typing import Any

import numpy as np

from ...core.checks import PositiveInt, Probability, checked
from ...core.namespaces import optional
from ...formats.atomic import replacing
from ...formats.streams import BadFile
from ..base import Dataset
from ..files import existing_file, lines, whole
from .base import TextTensorOperation
from .vocabulary import strings_of

__all__ = [
    "SPieceTokenizerLoadType",
    "SPieceTokenizerOutType",
    "SentencePieceModel",
    "SentencePieceTokenizer",
    "SentencePieceVocab",
]


class SentencePieceModel(enum.IntEnum):
    """How SentencePiece chooses its pieces."""

    UNIGRAM, BPE, CHAR, WORD = range(4)


class SPieceTokenizerOutType(enum.IntEnum):
    """Whether a SentencePiece tokenizer gives pieces or their numbers."""

    STRING, INT = range(2)


class SPieceTokenizerLoadType(enum.IntEnum):
    """Whether a SentencePiece tokenizer is given a file or a vocabulary."""

    FILE, MODEL = range(2)


class SentencePieceVocab:
    """A trained model. `params` are further options of the library's trainer."""

    model_proto = b""

    @classmethod
    @checked
    def _trained(
        cls,
        sentences: list,
        vocab_size: PositiveInt,
        coverage: Probability,
        model_type: SentencePieceModel,
        params: dict,
    ) -> SentencePieceVocab:
        options = {name: value for name, value in params.items() if name not in ("input", "model_prefix")}
        options.update(vocab_size=vocab_size, character_coverage=coverage, model_type=model_type.name, minloglevel=1)
        model, vocab = io.BytesIO(), cls()
        trainer = optional("sentencepiece", "text").SentencePieceTrainer
        trainer.train(sentence_iterator=iter(sentences), model_writer=model, **options)
        vocab.model_proto = model.getvalue()
        return vocab

    @classmethod
    @checked
    def from_file(
        cls, file_path: list[Any], vocab_size: int, character_coverage: float, model_type: Any, params: dict
    ) -> SentencePieceVocab:
        """Train on the lines of text files."""
        sentences = [text for path in file_path for _, text in lines(path)]
        return cls._trained(sentences, vocab_size, character_coverage, model_type, params)

    @classmethod
    @checked
    def from_dataset(
        cls,
        dataset: Dataset,
        col_names: list[str],
        vocab_size: int,
        character_coverage: float,
        model_type: Any,
        params: dict,
    ) -> SentencePieceVocab:
        """Train on the strings in these columns."""
        return cls._trained(list(strings_of(dataset, col_names)), vocab_size, character_coverage, model_type, params)

    @classmethod
    @checked
    def save_model(cls, vocab: SentencePieceVocab, path: str | os.PathLike, filename: str) -> None:
        """Write the model as `filename` in the folder `path`."""
        with replacing(os.path.join(path, filename)) as file:
            file.write(vocab.model_proto)


class SentencePieceTokenizer(TextTensorOperation):
    """A string's pieces, or their ids. `mode` is a model, or the path of a saved one."""

    @checked
    def __init__(self, mode: SentencePieceVocab | str | os.PathLike, out_type: SPieceTokenizerOutType) -> None:
        model = mode.model_proto if isinstance(mode, SentencePieceVocab) else whole(existing_file("mode", mode))
        self.processor = optional("sentencepiece", "text").SentencePieceProcessor()
        try:
            self.processor.LoadFromSerializedProto(model)
        except RuntimeError as error:
            raise BadFile(f"{mode} is not a SentencePiece model: {error}") from None
        self.out_type = out_type

    def apply(self, column: np.ndarray) -> np.ndarray:
        [text] = self.strings(column, 0)
        if self.out_type == SPieceTokenizerOutType.INT:
            return np.array(self.processor.encode(text), np.int32)
        return np.array(self.processor.encode_as_pieces(text), str)
