"""An image file's bytes as RGB pixels, whatever its colours."""

from __future__ import annotations

import io

import numpy as np

from ...core.checks import describe
from ...core.settings import log
from .opencv import cv
from .pillow import pil

JPEG = b"\xff\xd8\xff"
_SIGNATURES = {JPEG: "JPEG", b"\x89PNG": "PNG", b"BM": "BMP", b"GIF8": "GIF", b"II*\0": "TIFF", b"RIFF": "WebP"}
_FRAME_MARKERS = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_BASELINE, _END_MARK = (0xC0, 0xC1), b"\xff\xd9"


def decode(content: np.ndarray, name: str = "the image") -> np.ndarray:
    """uint8[H, W, 3]. Alpha is dropped and EXIF's orientation is not applied, as in MindSpore."""
    data = content.tobytes()  # of any dtype, since `np.fromfile` makes float64 of them unless told otherwise
    if content.ndim != 1 or not (content.dtype == np.uint8 or data.startswith(tuple(_SIGNATURES))):
        found = f"{content.dtype}{list(content.shape)}"
        raise RuntimeError(f"decoding takes the bytes of an image file, but got {found}; is it decoded already?")
    if not data:
        raise RuntimeError(f"cannot decode {name}: it is empty")
    frame, components = _jpeg_frame(data)
    pixels = _from_inks(data) if components == 4 else _by_opencv(data, name)
    if pixels is None and frame in _BASELINE and components != 4:
        pixels = _by_opencv(data + _END_MARK, name)  # MindSpore took a JPEG that was cut short
        if pixels is not None:
            log.warning(f"{name} is a JPEG file that is cut short; any rows that are missing are grey")
    if pixels is None:
        raise RuntimeError(f"cannot decode {name}: {_fault(data)}")
    return pixels


def _by_opencv(data: bytes, name: str) -> np.ndarray | None:
    cv2, content = cv(), np.frombuffer(data, np.uint8)
    try:
        if hasattr(cv2, "IMREAD_COLOR_RGB"):
            return cv2.imdecode(content, cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION)
        pixels = cv2.imdecode(content, cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
        return None if pixels is None else cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)
    except cv2.error as error:
        cause = "it is past the limit of 2**30 pixels or 2**20 on a side, or too large for the memory that is left"
        raise RuntimeError(f"cannot decode {name}: {cause} ({error.err})") from None


def _jpeg_frame(data: bytes) -> tuple[int | None, int | None]:
    """The marker of the frame's header, and its number of components. It skips from segment to segment."""
    at = 2
    while data.startswith(JPEG) and at + 9 < len(data) and data[at] == 0xFF:
        if data[at + 1] in _FRAME_MARKERS:
            return data[at + 1], data[at + 9]
        is_filler = data[at + 1] == 0xFF
        at += 1 if is_filler else 2 + int.from_bytes(data[at + 2 : at + 4], "big")
    return None, None


def _from_inks(data: bytes) -> np.ndarray | None:
    """A CMYK JPEG. OpenCV rounds these differently, and takes each for one of Adobe's, whose inks are inverted."""
    try:
        with pil().open(io.BytesIO(data)) as picture:
            inks = np.asarray(picture).astype(np.uint16)
            light = 255 - inks if "adobe" in picture.info else inks
    except (OSError, pil().DecompressionBombError):
        return None
    return (light[..., :3] * light[..., 3:] // 255).astype(np.uint8)


def _fault(data: bytes) -> str:
    for signature, kind in _SIGNATURES.items():
        if data.startswith(signature):
            return f"it is a {kind} file of {len(data)} bytes that is damaged or cut short"
    return f"it is not an image file; it starts with {describe(data[:12])}"
