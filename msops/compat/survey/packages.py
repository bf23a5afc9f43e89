"""Which package supplies a module. A stranger may own any name at the index, so no name is guessed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from .pins import lines_of

# Those that MindSpore projects commonly import, as `module` or `module:package`.
_KNOWN = """
    Bio:biopython Crypto:pycryptodome Cython IPython:ipython Levenshtein OpenSSL:pyOpenSSL PIL:pillow Polygon:Polygon3
    SimpleITK absl:absl-py addict albumentations attr:attrs bs4:beautifulsoup4 click cloudpickle colorama colorlog
    cv2:opencv-python-headless cvxopt cvxpy dask dateutil:python-dateutil decorator decord dill docx:python-docx
    dotenv:python-dotenv easydict editdistance einops faiss:faiss-cpu fire flask ftfy future fvcore gdown gensim
    gin:gin-config git:GitPython google:protobuf gym gymnasium h5py hyperpyyaml:HyperPyYAML imageio imagesize
    imblearn:imbalanced-learn imgaug inflect iopath ipywidgets jieba jiwer joblib kaldi_io librosa lightgbm lmdb loguru
    lxml lz4 matplotlib medpy:MedPy mir_eval ml_collections mmcv motmetrics mpi4py mpl_toolkits:matplotlib msgpack munch
    munkres mxnet natsort netCDF4 networkx nibabel nltk numba omegaconf onnx onnxruntime open3d openpyxl
    ordered_set:ordered-set osgeo:GDAL paddle:paddlepaddle pandas pathlib2 pesq pkg_resources:setuptools plotly plyfile
    prettytable psutil pyarrow pyclipper pycocotools pydicom pygame pylab:matplotlib pyod pypinyin pystoi pytest
    python_speech_features pytz pywt:PyWavelets rawpy rdflib rdkit regex requests rich rouge ruamel:ruamel.yaml
    sacrebleu sacremoses safetensors seaborn sentencepiece seqeval setuptools shapely simplejson six
    skimage:scikit-image sklearn:scikit-learn soundfile spacy statsmodels subword_nmt:subword-nmt sympy tabulate
    tensorboard tensorboardX tensorflow termcolor terminaltables texttable tifffile timm tokenizers toolz torch
    torchaudio torchvision tqdm transformers trimesh typing_extensions ujson unidecode:Unidecode wandb wget xgboost xlrd
    xmltodict yacs yaml:pyyaml zmq:pyzmq
"""
KNOWN = {word.partition(":")[0]: word.rpartition(":")[2] for word in _KNOWN.split()}
# They came with Huawei's devices and cloud, and no index has them.
HUAWEI = re.compile(r"te|topi|tbe|akg|acl|hccl|amct_\w+|npu_bridge|mindx|naie|StreamManagerApi|[Mm]xpi\w+_pb2")
# What msops itself needs, for a name that contains the key.
_BEHIND_MINDSPORE = {
    ".vision.": ["cv2", "PIL"],
    ".ImageFolderDataset": ["cv2"],
    ".mindrecord": ["msgpack"],
    ".MindDataset": ["msgpack"],
    ".GraphData": ["msgpack"],
    ".JiebaTokenizer": ["jieba"],
    ".SentencePiece": ["sentencepiece"],
}


def behind_mindspore(name: str) -> Iterator[str]:
    """The modules of msops's extras that a MindSpore name needs."""
    return (module for key, modules in _BEHIND_MINDSPORE.items() if key in f"{name}." for module in modules)


def package_for(module: str, lists: Iterable[Path]) -> str | None:
    """pip's name for a module, if that is well known or stands in one of the project's lists of requirements."""
    names = (re.match(r"\s*([\w.-]*)", line)[1] for file in lists if file.suffix == ".txt" for line in lines_of(file))  # type: ignore[index]
    listed = (name for name in names if re.sub(r"[-.]", "_", name).lower() == module.lower())
    return KNOWN.get(module) or next(listed, None)
