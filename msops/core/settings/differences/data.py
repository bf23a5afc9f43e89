"""Differences in data sets and transforms."""

from ..target import Difference, When

REPEATS_ARE_EPOCHS = Difference(
    "`get_dataset_size()` after `repeat(n)`",
    When(until="0.5"),
    then="One pass",
    otherwise="All `n` passes",
    names=".repeat",
)
SOURCES_LACK_USAGE = Difference(
    "`Cifar10Dataset(path, None, 4)`",
    When(until="0.7"),
    then="4 workers",
    otherwise="4 samples",
    names="Cifar10Dataset Cifar100Dataset MnistDataset",
)
ITERATORS_GIVE_ARRAYS = Difference(
    "A data set's iterators",
    When(until="0.7"),
    then="Give NumPy arrays",
    otherwise="Give Tensors",
    names=".create_dict_iterator .create_tuple_iterator",
)
MNIST_IS_BLACK_AND_WHITE = Difference(
    "`MnistDataset` pixels", When(until="1.6"), then="0 or 255", otherwise="As in the file", names="MnistDataset"
)
FILE_SHUFFLE_IS_WIDE = Difference(
    "The buffer that shuffles text and TFRecord rows",
    When(until="1.9"),
    then="Four files, at least 10,000 rows",
    otherwise="At most 10,000 rows",
    names="TextFileDataset TFRecordDataset CSVDataset CLUEDataset",
)
RESIZE_ROUNDS = Difference(
    "The longer side after `vision.Resize(n)` of an array",
    When(until="1.7"),
    then="Rounded",
    otherwise="Rounded down",
    names="Resize",
)
PADDING_IS_BGR = Difference(
    "`vision.Pad(fill_value=(r, g, b))` of an array",
    When(until="1.7"),
    then="Fills with (b, g, r)",
    otherwise="As given",
    names="Pad",
)
PADDING_PAIR_IS_X_Y = Difference(
    "`vision.Pad((a, b))`", When(until="1.1"), then="`a` left and right", otherwise="`a` left and top", names="Pad"
)
STRINGS_ARE_BYTES = Difference(
    "A data set's strings, as NumPy arrays",
    When(until="1.8"),
    then="`bytes_`",
    otherwise="`str_`",
    names=".decode dataset.text TextFileDataset CSVDataset CLUEDataset",
)
FLAT_MAP_GIVES_A_LIST = Difference(
    "What `flat_map` gives its function",
    When(until="1.7"),
    then="The row, as one list",
    otherwise="Each column as an argument",
    names=".flat_map",
)
