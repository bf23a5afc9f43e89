"""Small data sets that are easy to learn, in the on-disk formats of the real ones.

The real releases run this file too, so it stays Python 3.7.
"""

import pickle
import struct
import sys
from pathlib import Path

import numpy as np
from scipy import sparse

COLOURS = np.array([[200, 60, 60], [60, 200, 60], [60, 60, 200], [200, 200, 60]])


def digits(count, seed):
    """Ten classes of 28x28 images: a pattern of blocks, a tenth of its pixels flipped.

    Black and white only, because MnistDataset turns every pixel above 0 into 255.
    """
    patterns = np.kron(np.random.RandomState(0).rand(10, 7, 7) < 0.3, np.ones((4, 4), bool))
    random = np.random.RandomState(seed)
    labels = random.randint(0, 10, count)
    return np.uint8(255) * (patterns[labels] ^ (random.rand(count, 28, 28) < 0.1)), labels.astype(np.uint8)


def colour_images(count, size, seed):
    """Four classes, told apart by a colour that survives any crop or flip."""
    random = np.random.RandomState(seed)
    labels = random.permutation(count) % len(COLOURS)
    return (COLOURS[labels, None, None] + random.randint(-50, 50, (count, size, size, 3))).astype(np.uint8), labels


def idx_file(array):
    return struct.pack(f">{1 + array.ndim}I", 0x800 + array.ndim, *array.shape) + array.tobytes()


def write_mnist(folder, train=4800, test=320):
    for part, prefix, count, seed in [("train", "train", train, 1), ("test", "t10k", test, 2)]:
        images, labels = digits(count, seed)
        (folder / part).mkdir(parents=True)
        (folder / part / f"{prefix}-images-idx3-ubyte").write_bytes(idx_file(images))
        (folder / part / f"{prefix}-labels-idx1-ubyte").write_bytes(idx_file(labels))


def write_cifar10(file, count, seed):
    images, labels = colour_images(count, 32, seed)
    file.parent.mkdir(parents=True, exist_ok=True)
    pixels = images.transpose(0, 3, 1, 2).reshape(count, -1)
    file.write_bytes(np.column_stack([labels, pixels]).astype(np.uint8).tobytes())


def write_image_folder(folder, count, seed, **jpeg_options):
    from PIL import Image

    for index, (image, label) in enumerate(zip(*colour_images(count, 48, seed))):
        (folder / f"class_{label}").mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(folder / f"class_{label}" / f"{index}.JPEG", **jpeg_options)


def write_captchas(folder, count):
    """Images named after their four digits, each of which is a band of its own grey."""
    from PIL import Image

    folder.mkdir(parents=True)
    for index, text in enumerate(np.random.RandomState(1).randint(0, 10, (count, 4))):
        bands = np.kron(25 * text[None, :, None], np.ones((64, 8, 3), int))
        Image.fromarray(bands.astype(np.uint8)).save(folder / f"{index}-{''.join(map(str, text))}.png")


def clicks(count, seed):
    """Labels, 13 counts and 26 categories of five values. The first two categories decide most labels."""
    random = np.random.RandomState(seed)
    categories = random.randint(0, 5, (count, 26))
    labels = categories[:, 0] - categories[:, 1] + random.normal(0, 0.5, count) > 0
    return labels.astype(int), random.randint(0, 20, (count, 13)), categories


def write_criteo(file, count):
    file.parent.mkdir(parents=True)
    with file.open("w") as out:
        for label, counts, categories in zip(*clicks(count, seed=1)):
            print(label, *counts, *(f"{category:08x}" for category in categories), sep="\t", file=out)


def write_cora(folder, nodes, test_nodes, classes=4):
    """The Planetoid pickles of a citation graph whose papers favour their own class's words and papers."""
    random = np.random.RandomState(1)
    labels = np.arange(nodes) % classes
    words = random.rand(nodes, 32) < np.where(np.arange(32) % classes == labels[:, None], 0.5, 0.1)
    words[:, 0] = True
    links = np.triu(random.rand(nodes, nodes) < np.where(labels == labels[:, None], 0.15, 0.005), 1)
    features = sparse.csr_matrix(words, dtype=np.float32)
    one_hot = np.eye(classes, dtype=int)[labels]
    split = nodes - test_nodes
    graph = {node: np.flatnonzero(row).tolist() for node, row in enumerate(links | links.T)}
    parts = {
        "allx": features[:split],
        "ally": one_hot[:split],
        "tx": features[split:],
        "ty": one_hot[split:],
        "graph": graph,
    }
    folder.mkdir(parents=True)
    for name, part in parts.items():
        (folder / f"ind.cora.{name}").write_bytes(pickle.dumps(part, protocol=2))
    (folder / "ind.cora.test.index").write_text("".join(f"{node}\n" for node in range(split, nodes)))


def masked_sentences(count, seed, length=8, words=8):
    """BERT pretraining examples. A sentence repeats one word, so its context gives away the two masked places."""
    random = np.random.RandomState(seed)
    for word in random.randint(2, 2 + words, count):
        ids, masked = np.full(length, word), np.sort(random.permutation(length)[:2])
        ids[masked] = 1
        yield {
            "input_ids": ids,
            "input_mask": np.ones(length, int),
            "segment_ids": np.arange(length) * 2 // length,
            "next_sentence_labels": word % 2,
            "masked_lm_positions": masked,
            "masked_lm_ids": [word, word],
            "masked_lm_weights": [1.0, 1.0],
        }


if __name__ == "__main__":
    # The projects' Python has Pillow and its own SciPy to pickle with, so it writes these two.
    kind, folder, *sizes = sys.argv[1:]
    write = {"image_folder": write_image_folder, "cora": write_cora}[kind]
    write(Path(folder), *map(int, sizes))
