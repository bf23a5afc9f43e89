"""The packages that a project imports and this Python does not have."""

from __future__ import annotations

import functools
import importlib.util
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..old_libraries import REMOVED_MODULES
from .uses import Use

# Where pip's name is not the module's.
_PIP_NAMES = {
    "Bio": "biopython",
    "Crypto": "pycryptodome",
    "OpenSSL": "pyOpenSSL",
    "PIL": "pillow",
    "Polygon": "Polygon3",
    "absl": "absl-py",
    "attr": "attrs",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python-headless",
    "dateutil": "python-dateutil",
    "dotenv": "python-dotenv",
    "faiss": "faiss-cpu",
    "google": "protobuf",
    "mpl_toolkits": "matplotlib",
    "osgeo": "GDAL",
    "paddle": "paddlepaddle",
    "pkg_resources": "setuptools",
    "pylab": "matplotlib",
    "pywt": "PyWavelets",
    "ruamel": "ruamel.yaml",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}
# They exist only on Huawei's cloud and devices, and projects import them only when they run there.
_HUAWEI = {"moxing", "te", "topi", "tbe", "akg", "acl", "hccl", "StreamManagerApi", "MxpiDataType_pb2"}
# What msops itself needs, for a name that contains the key.
_BEHIND_MINDSPORE = {
    ".vision": ["cv2", "PIL"],
    ".ImageFolderDataset": ["cv2"],
    ".mindrecord": ["msgpack"],
    ".MindDataset": ["msgpack"],
    ".GraphData": ["msgpack"],
    ".JiebaTokenizer": ["jieba"],
    ".SentencePiece": ["sentencepiece"],
}


def own_modules(root: Path, files: Iterable[Path]) -> set[str]:
    """Scripts extend `sys.path` at will, so any module or package in the project, or around it, may be imported."""
    root = root.absolute()
    code = [file.absolute() for file in files if file.suffix in (".py", ".pyx", ".so", ".pyd")]
    code += [*root.glob("*.py"), *root.glob("*/*.py")]
    return {part.partition(".")[0] for file in code for part in file.parts[len(root.parts) - 1 :]}


def needed(uses: Iterable[Use], own: set[str]) -> list[dict[str, Any]]:
    """Each package once, with the first place that cannot do without it."""
    found: dict[str, dict[str, Any]] = {}
    for use in sorted(uses, key=lambda use: use.is_optional):
        for module in _modules_behind(use, own):
            if not _is_installed(module):
                name = _PIP_NAMES.get(module, module)
                is_optional = use.is_optional or module in _HUAWEI
                found.setdefault(name, {"name": name, "module": module, **use.place(), "optional": is_optional})
    return [found[name] for name in sorted(found, key=str.lower)]


def _modules_behind(use: Use, own: set[str]) -> Iterator[str]:
    top = use.name.partition(".")[0]
    if top == "mindspore":
        yield from (module for key, modules in _BEHIND_MINDSPORE.items() if key in use.name for module in modules)
    elif use.module and top not in own:
        yield top


@functools.cache
def _is_installed(module: str) -> bool:
    if module in sys.stdlib_module_names or module in REMOVED_MODULES or module in sys.modules:
        return True
    return importlib.util.find_spec(module) is not None
