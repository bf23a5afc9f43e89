"""The base of the sources that read an image file for each row."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ...core.checks import describe, requirement
from ...formats.streams import BadFile
from ..files import read_bytes
from .base import MappableDataset


class ImageFiles(MappableDataset):
    """A source whose images are files. They come as the file's bytes, or with `decode` as RGB pixels."""

    def read_with(self, decode: bool | None, decrypt: Callable[[str], bytes] | None = None) -> None:
        self.decode = requirement(bool | None).enforce("decode", decode)
        if decrypt is not None and not callable(decrypt):
            raise TypeError(f"'decrypt' must be a function from a path to bytes, but got {describe(decrypt)}")
        self.decrypt = decrypt

    def image(self, path: Any) -> np.ndarray:
        content = np.frombuffer(self.decrypt(str(path)), np.uint8) if self.decrypt else read_bytes(path)
        if not self.decode:
            return content
        from ..vision.decoding import decode

        try:
            return decode(content, str(path))
        except RuntimeError as error:
            raise BadFile(str(error)) from None
