"""Stand-ins for the files that a script reads before it builds its network."""

import io
import json
import pickle
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

from msops import Tensor, save_checkpoint

#: Functions that rename the weights of a training checkpoint. Each is made to return those of the caller's network.
LOADERS = {
    "official/nlp/gnmt_v2": "src.utils.load_weights.load_infer_weights",
    "official/nlp/mass": "src.utils.load_weights.load_infer_weights",
    "official/nlp/transformer": "eval.load_weights",
    "research/audio/speech_transformer": "eval.load_weights",
    "research/nlp/seq2seq": "src.utils.load_weights.load_infer_weights",
    "research/nlp/speech_transformer": "eval.load_weights",
}
#: A configuration, and the folder in it that a user has to fill in.
PLACEHOLDERS = {"research/cv/pointpillars": ("configs/car_xyres16.yaml", "/path/to/kitti/")}


def uniform(*shape: int) -> np.ndarray:
    return np.random.RandomState(0).rand(*shape).astype(np.float32)


def table(*shape: int, delimiter: str = " ") -> str:
    return "\n".join(delimiter.join(f"{value:.3f}" for value in row) for row in uniform(*shape))


def npz(**arrays: np.ndarray) -> bytes:
    np.savez(buffer := io.BytesIO(), **arrays)
    return buffer.getvalue()


def words(count: int, line: str = "w{0}") -> str:
    return "".join(line.format(index) + "\n" for index in range(count))


def pickled(value: object) -> bytes:
    return pickle.dumps(value, protocol=2)


def checkpoint(weights: dict[str, np.ndarray]) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "weights.ckpt")
        save_checkpoint([{"name": name, "data": Tensor(values)} for name, values in weights.items()], str(file))
        return file.read_bytes()


def photograph() -> bytes:
    Image.fromarray((255 * uniform(100, 176, 3)).astype(np.uint8)).save(buffer := io.BytesIO(), "JPEG")
    return buffer.getvalue()


def knowledge_graph(folder: str) -> dict[str, str]:
    names = {f"{folder}/{kind}.dict": words(50, "{0}\tw{0}") for kind in ("entities", "relations")}
    return names | {f"{folder}/{part}.txt": words(50, "w{0}\tw{0}\tw0") for part in ("train", "valid", "test")}


#: By folder, what gives the content of each file.
FILES: dict[str, Callable[[], dict[str, str | bytes]]] = {
    "official/nlp/lstm": lambda: {"preprocess/weight.txt": table(20, 300)},
    "official/nlp/textcnn": lambda: dict.fromkeys(["mr/reviews.pos", "mr/reviews.neg"], words(20, "a w{0} film")),
    "research/cv/AttGAN": lambda: {"output/seeded/setting.txt": '{"experiment_name": "seeded", "save_interval": 1}'},
    "research/cv/LEO": lambda: {
        "miniImageNet/center/test_embeddings.pkl": pickled(
            {"keys": [f"0-class{index % 5}-{index}" for index in range(100)], "embeddings": uniform(100, 640).tolist()}
        )
    },
    "research/cv/PAMTRI/MultiTaskNet": lambda: {
        f"data/veri/label_{part}.csv": words(4, "{0}.jpg,{0},{0},{0}" + ",0" * 108)
        for part in ("train", "query", "test")
    },
    "research/cv/dcrnn": lambda: {"data/sensor_graph/adj_mx.pkl": pickled([[], {}, uniform(207, 207) ** 40])},
    "research/cv/osnet": lambda: {
        f"market1501/{part}/{person}_c1.jpg": ""
        for part in ("bounding_box_train", "query", "bounding_box_test")
        for person in (1, 2)
    },
    "research/cv/pointpillars": lambda: {
        "kitti_dbinfos_train.pkl": pickled({"Car": []}),
        "kitti_infos_train.pkl": pickled([]),
    },
    "research/cv/stgcn": lambda: dict.fromkeys(["adj_mat.csv", "vel.csv"], table(228, 228, delimiter=",")),
    "research/cv/tgcn": lambda: {"data/SZ-taxi/adj.csv": table(16, 16, delimiter=",")},
    "research/cv/trn": lambda: (
        {"categories.txt": words(27), "val_videofolder.txt": "1 9 0\n"}
        | {f"20bn-jester-v1/1/{frame:05}.jpg": photograph() for frame in range(1, 10)}
    ),
    "research/cv/wgan": lambda: {
        "generator.json": '{"imageSize": 64, "nz": 100, "nc": 3, "ngf": 64, "noBN": false, "n_extra_layers": 0}'
    },
    "research/gnn/sgcn": lambda: {
        "input/bitcoin_otc.csv": "\n".join(
            f"{a},{b},{(-1) ** (a // 2 + b)}" for a in range(80) for b in range(a % 7, a, 7)
        )
    },
    "research/nlp/atae_lstm": lambda: {"words.npz": npz(weight=uniform(5177, 300))},
    "research/nlp/hake": lambda: knowledge_graph("data/wn18rr"),
    "research/nlp/luke": lambda: {
        "pre_luke/luke_large/metadata.json": json.dumps(
            {
                "max_mention_length": 30,
                "model_config": {"vocab_size": 50265, "entity_vocab_size": 2, "bert_model_name": "roberta-base"}
                | {"max_position_embeddings": 514},
            }
        )
    },
    "research/nlp/rotate": lambda: knowledge_graph("Data/wn18rr"),
    "research/nlp/skipgram": lambda: {"seeded.ckpt": checkpoint({"c_emb.embedding_table": uniform(20, 8)})},
    "research/nlp/textrcnn": lambda: {"preprocess/weight.txt": table(20, 300)},
    "research/nlp/transX": lambda: dict.fromkeys(["entity2id.txt", "relation2id.txt"], "20\n" + words(20, "w{0}\t{0}")),
    "research/nlp/lstm_crf": lambda: {
        "test.txt": words(8, "w{0} - w0") + "\n",
        "max_length.txt": "8",
        "words.txt": words(8),
        "tags.txt": words(4),
        "glove.6B.300trimmed.npz": npz(embeddings=uniform(8, 300)),
    },
}


def write_data(name: str, folder: Path) -> None:
    if name in PLACEHOLDERS:
        path, placeholder = PLACEHOLDERS[name]
        (folder / path).write_text((folder / path).read_text().replace(placeholder, "./"))
    for path, content in {"seeded.ckpt": "", **FILES.get(name, dict)()}.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)
