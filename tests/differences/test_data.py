import struct
import tempfile
from pathlib import Path

import numpy as np

import msops as ms
from msops import dataset as ds
from msops.core.settings import differences as rows
from msops.dataset.vision import c_transforms
from tests.differences.sides import sides

BLACK = np.zeros((2, 3, 3), np.uint8)


def read(files, open_folder):
    """The first column of a data set made of those files."""
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).write_bytes(content)
        return [row[0].asnumpy() if isinstance(row[0], ms.Tensor) else row[0] for row in open_folder(folder)]


@sides(rows.REPEATS_ARE_EPOCHS, then=2, otherwise=6)
def test_the_size_of_a_repeat():
    return ds.NumpySlicesDataset([1, 2]).repeat(3).get_dataset_size()


@sides(rows.SOURCES_LACK_USAGE, then=3, otherwise=1)
def test_the_third_argument_of_a_source():
    return len(read({"data_batch_1.bin": bytes(3 * 3073)}, lambda folder: ds.Cifar10Dataset(folder, None, 1)))


@sides(rows.ITERATORS_GIVE_ARRAYS, then=True, otherwise=False)
def test_what_an_iterator_gives():
    return isinstance(next(ds.NumpySlicesDataset([1]).create_tuple_iterator())[0], np.ndarray)


@sides(rows.MNIST_IS_BLACK_AND_WHITE, then=255, otherwise=7)
def test_the_pixels_of_mnist():
    images, labels = struct.pack(">4I", 2051, 1, 28, 28) + b"\7" * 784, struct.pack(">2IB", 2049, 1, 3)
    return read({"train-images-idx3-ubyte": images, "train-labels-idx1-ubyte": labels}, ds.MnistDataset)[0].max()


@sides(rows.FILE_SHUFFLE_IS_WIDE, then=[52, 0, 40, 50, 21], otherwise=[10, 0, 21, 22, 20])
def test_the_recorded_orders_of_shuffled_files():
    ds.config.set_seed(1)
    files = {f"f{n}": "".join(f"{10 * n + i}\n" for i in range(1 + n % 3)).encode() for n in range(8)}
    lines = read(
        files, lambda folder: ds.TextFileDataset([f"{folder}/{name}" for name in files], num_parallel_workers=1)
    )
    return [int(line) for line in lines[:5]]


@sides(rows.RESIZE_ROUNDS, then=(3, 5, 3), otherwise=(3, 4, 3))
def test_the_longer_side():
    return c_transforms.Resize(3)(BLACK).shape


@sides(rows.PADDING_IS_BGR, then=[3, 2, 1], otherwise=[1, 2, 3])
def test_the_colour_of_padding():
    return c_transforms.Pad(1, (1, 2, 3))(BLACK)[0, 0].tolist()


@sides(rows.PADDING_PAIR_IS_X_Y, then=(22, 5, 3), otherwise=(13, 14, 3))
def test_a_pair_of_paddings():
    return c_transforms.Pad((1, 10))(BLACK).shape


@sides(rows.STRINGS_ARE_BYTES, then="S", otherwise="U")
def test_the_kind_of_strings():
    return next(ds.NumpySlicesDataset(["a"]).create_tuple_iterator(output_numpy=True))[0].dtype.kind


@sides(rows.FLAT_MAP_GIVES_A_LIST, then=1, otherwise=2)
def test_the_arguments_of_flat_map():
    counts = ds.NumpySlicesDataset(([1], [2])).flat_map(lambda *arguments: ds.NumpySlicesDataset([len(arguments)]))
    return next(counts.create_tuple_iterator(output_numpy=True))[0].item()
