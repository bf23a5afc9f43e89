import gzip
import json
import struct

import cv2
import numpy as np
import pytest
import scipy.io

import msops.dataset as ds
from msops.core.settings import target
from tests.dataset.rows import RED, RED_PNG, column, numbers, table


def test_mnist_gzipped_or_cut_short(write):
    images = struct.pack(">4I", 2051, 2, 28, 28) + bytes([7]) * 2 * 784
    labels = struct.pack(">2I2B", 2049, 2, 3, 5)
    root = write({"train-images-idx3-ubyte.gz": gzip.compress(images), "train-labels.idx1-ubyte": labels})
    assert [(np.max(image), label) for image, label in table(ds.MnistDataset(root, shuffle=False))] == [(7, 3), (7, 5)]
    assert column(ds.MnistDataset(root, sampler=ds.PKSampler(2)), 1) == [3, 3, 5, 5]
    target.choose_release("0.7")
    assert np.unique(column(ds.MnistDataset(root, 1))).tolist() == [255]
    write({"train-labels.idx1-ubyte": struct.pack(">2I", 2049, 2**32 - 1)})
    with pytest.raises(RuntimeError, match="train-labels.*needs 4294967295 bytes"):
        table(ds.MnistDataset(root))


def test_cifar_is_stored_by_channel(write):
    pixels = bytes([1] * 1024 + [2] * 1024 + [3] * 1024)
    root = write(
        {"data_batch_1.bin": b"\4" + pixels, "test_batch.bin": b"\4" + pixels + b"\0", "train.bin": b"\5\6" + pixels}
    )
    [[image, label]] = table(ds.Cifar10Dataset(root, "train"))
    assert (image[31][31], label) == ([1, 2, 3], 4)
    assert table(ds.Cifar100Dataset(root, "train"))[0][1:] == [5, 6]
    with pytest.raises(RuntimeError, match="test_batch.bin: record 1, at byte 3073"):
        table(ds.Cifar10Dataset(root))


def test_an_image_folder_as_people_have_it(write):
    grey, rgba = (cv2.imencode(".png", np.uint8(pixels))[1].tobytes() for pixels in ([[9]], [[[0, 0, 255, 255]]]))
    strays = dict.fromkeys(["a/.DS_Store", "a/README", "a/._1.png", ".ipynb_checkpoints/1.png", "notes.txt"], "x")
    root = write({"a/1.PNG": grey, "b/1.png": rgba, "b/2": RED_PNG, **strays})
    images = ds.ImageFolderDataset(root, shuffle=False, decode=True)
    assert (table(images), images.num_classes()) == ([[[[[9, 9, 9]]], 0], [RED, 1], [RED, 1]], 2)
    assert column(ds.ImageFolderDatasetV2(root, extensions=[".png"], class_indexing={"a": 7}), 1) == [7]
    write({"b/3.jpg": "not an image"})
    with pytest.raises(RuntimeError, match="3.jpg"):
        table(ds.ImageFolderDataset(root, decode=True))


def test_manifest_and_celeba(write):
    root = write({"1.png": RED_PNG, "list_attr_celeba.txt": "2\nBald Young\n1.png -1 1\n2.png 1 1\n"})
    entry = {"source": str(root / "1.png"), "usage": "TRAIN", "annotation": [{"name": "dog"}, {"name": "cat"}]}
    write({"m": json.dumps(entry), "list_eval_partition.txt": "1.png 1\n2.png 0\n"})
    manifest = ds.ManifestDataset(root / "m", decode=True)
    assert (table(manifest), manifest.get_class_indexing()) == ([[RED, [1, 0]]], {"cat": 0, "dog": 1})
    assert table(ds.CelebADataset(root, dataset_type="valid", decode=True)) == [[RED, [0, 1]]]


def test_voc(write):
    box = "<bndbox><xmin>1</xmin><ymin>2</ymin><xmax>4</xmax><ymax>8</ymax></bndbox>"
    xml = f"<annotation><object><name>cat</name><difficult>1</difficult>{box}</object></annotation>"
    lists = {"ImageSets/Main/train.txt": "a\r\n", "ImageSets/Segmentation/train.txt": "a"}
    root = write({"JPEGImages/a.jpg": RED_PNG, "SegmentationClass/a.png": RED_PNG, "Annotations/a.xml": xml, **lists})
    boxes = ds.VOCDataset(root, "Detection", decode=True, extra_metadata=True)
    assert table(boxes) == [[RED, [[1, 2, 3, 6]], [[0]], [[1]], [[0]]]]
    assert column(boxes.rename("_meta-filename", "name"), -1) == ["a"]
    assert table(ds.VOCDataset(root, decode=True)) == [[RED, RED]]
    write({"Annotations/a.xml": xml[:40]})
    with pytest.raises(RuntimeError, match="a.xml"):
        table(ds.VOCDataset(root, "Detection"))


def test_coco(write):
    note = {"image_id": 1, "bbox": [1, 2, 3, 4], "category_id": 5, "iscrowd": 0, "segmentation": [[1, 2], [3]]}
    images = [{"id": 1, "file_name": "a.png"}, {"id": 2, "file_name": "unlabelled.png"}]
    content = {"images": images, "annotations": [note], "categories": [{"id": 5, "name": "cat"}]}
    root = write({"a.png": RED_PNG, "a.json": json.dumps(content)})
    boxes = ds.CocoDataset(root, root / "a.json", decode=True)
    assert (table(boxes), boxes.get_class_indexing()) == ([[RED, [[1, 2, 3, 4]], [[5]], [[0]]]], {"cat": [5]})
    assert column(ds.CocoDataset(root, root / "a.json", "Stuff"), 1) == [[[1, 2], [3, -1]]]
    with pytest.raises(RuntimeError, match="a.json, for the image a.png: 'keypoints' is missing"):
        table(ds.CocoDataset(root, root / "a.json", "Keypoint"))


def test_published_pairs(write):
    images = [
        *("leftImg8bit/train/x/x_leftImg8bit.png", "gtFine/train/x/x_gtFine_labelIds.png", "sbu_images/m_1.jpg"),
        *("DIV2K_train_HR/1.png", "DIV2K_train_LR_wild/1x4w.png", "jpg/image_00002.jpg", "img/a.jpg"),
    ]
    texts = {
        "token": "img/a.jpg#0\tone\nimg/a.jpg#1\ttwo",
        "SBU_captioned_photo_dataset_urls.txt": f"{'h' * 23}m/0.jpg\n{'h' * 23}m/1.jpg",
        "SBU_captioned_photo_dataset_captions.txt": "lost\nfound",
        "train.txt": "a",
        "cls/a.mat": "",
        "usps": "3 " + " ".join(f"{n}:1" for n in range(1, 257)),
    }
    root = write({**dict.fromkeys(images, RED_PNG), **texts})
    scipy.io.savemat(root / "imagelabels.mat", {"labels": [4, 8]})
    scipy.io.savemat(root / "setid.mat", {"trnid": [2]})
    scipy.io.savemat(root / "cls/a.mat", {"GTcls": {"Segmentation": [[6]]}})
    assert table(ds.CityscapesDataset(root, task="semantic", decode=True)) == [[RED, RED]]
    assert table(ds.DIV2KDataset(root, downgrade="wild", scale=4, decode=True)) == [[RED, RED]]
    assert table(ds.FlickrDataset(root, root / "token", decode=True)) == [[RED, ["one", "two"]]]
    assert table(ds.SBUDataset(root, decode=True)) == [[RED, "found"]]
    assert table(ds.Flowers102Dataset(root, usage="train", decode=True)) == [[RED, 7]]
    assert ds.Flowers102Dataset(root).get_class_indexing()["blackberry lily"] == 101
    assert table(ds.SBDataset(root, "Segmentation", "train", decode=True)) == [[RED, [[6]]]]
    assert table(ds.USPSDataset(root, "train")) == [[[[[255]] * 16] * 16, 2]]


def test_text_files_are_interleaved_sharded_and_shuffled(write):
    root = write({"1.txt": "\ufeffa\r\n\r\nb\r\nc", "2.txt": "d\ne\n", "latin.txt": b"a\n\xe9"})
    files = [root / "1.txt", root / "2.txt"]
    assert column(ds.TextFileDataset(files, shuffle=False)) == list("adbec")
    assert column(ds.TextFileDataset(files, num_parallel_workers=1, shuffle=False)) == list("abcde")
    assert sorted(column(ds.TextFileDataset(files))) == list("abcde")
    last_shard = ds.TextFileDataset(files, None, 1, False, 2, 1)
    assert (column(last_shard), last_shard.get_dataset_size()) == (list("dea"), 3)
    with pytest.raises(RuntimeError, match="latin.txt, line 2.*UTF-8"):
        table(ds.TextFileDataset(root / "latin.txt"))


def test_csv_and_clue(write):
    root = write(
        {"a.csv": '\ufeffn,note\r\n1,"x,\r\n""y"""\r\n', "a.json": '{"id": 1, "abst": "文", "keyword": ["k"]}'}
    )
    typed = ds.CSVDataset(root / "a.csv", column_defaults=[0, ""])
    assert (typed.get_col_names(), table(typed)) == (["n", "note"], [[1, 'x,\r\n"y"']])
    assert table(ds.CLUEDataset(root / "a.json", "CSL", "test")) == [["文", 1, ["k"]]]


@pytest.mark.parametrize("line", ["1", "1,2,3", "1.5,2", ",2", '1,"2'])
def test_a_bad_csv_line_is_named(write, line):
    with pytest.raises(RuntimeError, match="a.csv, line 2"):
        table(ds.CSVDataset(write({"a.csv": f"a,b\n{line}"}) / "a.csv", column_defaults=[0, 0.0]))


def test_random_rows_follow_the_schema():
    schema = ds.Schema()
    schema.add_column("image", "uint8", [2, 3])
    rows = ds.RandomDataset(4, schema)
    assert (rows.get_dataset_size(), rows.output_shapes(), rows.output_types()) == (4, [[2, 3]], [np.uint8])


@pytest.mark.parametrize(
    ("release", "whole", "shard"),
    [
        ("1.10", [10, 0, 21, 22, 20, 11, 51, 52, 70, 40, 41, 30, 50, 71, 60], [52, 40, 41, 60, 71, 10, 30, 70]),
        ("1.5", [52, 0, 40, 50, 21, 70, 60, 11, 30, 71, 51, 20, 41, 22, 10], [52, 40, 10, 70, 60, 71, 30, 41]),
    ],
)
def test_shuffled_files_give_the_orders_recorded_from_two_releases(write, release, whole, shard):
    root = write({f"f{n}": "".join(f"{10 * n + i}\n" for i in range(1 + n % 3)) for n in range(8)})
    target.choose_release(release)
    ds.config.set_seed(1)
    files = list(root.iterdir())
    assert list(map(int, column(ds.TextFileDataset(files, num_parallel_workers=1)))) == whole
    assert list(map(int, column(ds.TextFileDataset(files, None, 2, num_shards=2, shard_id=1)))) == shard


def test_a_stray_carriage_return_ends_no_line(write):
    root = write({"unix": "a\rb\nc\n", "old mac": "a\rb\r"})
    assert column(ds.TextFileDataset(root / "unix", shuffle=False)) == ["a\rb", "c"]
    assert column(ds.TextFileDataset(root / "old mac", shuffle=False)) == ["a", "b"]


def test_extensions_mind_case_as_in_mindspore(write, warned):
    root = write({"a/1.JPG": "1", "a/2.jpg": "2"})
    assert column(ds.ImageFolderDataset(root, extensions=[".jpg"])) == [[ord("2")]]
    assert "1.JPG" in warned[0]


@pytest.mark.parametrize(
    ("attributes", "parts", "message"),
    [
        ("Bald\n1.png 1\n2.png 1\n", "1.png 0\n2.png 0", "number of images"),
        ("2\nBald\n1.png 1\n2.png 1\n", "1.png 0", "each of the 2"),
    ],
)
def test_celeba_lists_that_would_lose_faces_are_refused(write, attributes, parts, message):
    root = write({"list_attr_celeba.txt": attributes, "list_eval_partition.txt": parts})
    with pytest.raises(RuntimeError, match=message):
        ds.CelebADataset(root, usage="train").get_dataset_size()


def test_an_image_folder_one_level_too_deep_says_so(write, warned):
    with pytest.raises(RuntimeError, match="no rows"):
        table(ds.ImageFolderDataset(write({"1.png": RED_PNG})))
    assert "one for each class" in warned[0]


def test_objects_that_have_only_getitem():
    class Squares:
        def __getitem__(self, index):
            return [0, 1, 4][index]

    assert column(ds.GeneratorDataset(Squares(), "x", sampler=[2, 0])) == [4, 0]
    assert column(ds.NumpySlicesDataset(list("abcde"), sampler=Squares())) == ["a", "b", "e"]


def test_a_long_concatenation_is_flat_and_shards_as_before():
    whole = numbers(1)
    for _ in range(400):
        whole += numbers(1)
    assert column(whole) == [0] * 401
    nested = (numbers(2) + numbers(3)) + numbers(2)
    assert column(ds.deserialize(ds.serialize(nested))) == [0, 1, 0, 1, 2, 0, 1]
    nested.use_sampler(ds.DistributedSampler(2, 1, shuffle=False))
    assert column(nested) == [1, 1, 0]


def test_a_zip_lasts_for_every_epoch():
    rows = ds.GeneratorDataset(zip([1, 2], [3, 4]), ["x", "y"], shuffle=False).repeat(2)
    assert [x.item() for x, _ in rows.create_tuple_iterator(output_numpy=True)] == [1, 2, 1, 2]


def test_a_source_may_use_its_index_as_a_numpy_integer():
    class Source:
        def __len__(self):
            return 2

        def __getitem__(self, index):
            assert isinstance(index, np.int64) and {1: "x", 0: "y"}[index]
            return index, 7 - index // 2, index * np.array([3]), index + 0.5, (index + 1).astype(np.int32)

    row = list(ds.GeneratorDataset(Source(), list("abcde"), shuffle=False).create_tuple_iterator(output_numpy=True))[1]
    assert [x.tolist() for x in row] == [1, 7, [3], 1.5, 2]
    assert [x.dtype for x in row] == [np.int64] * 3 + [np.float64, np.int32]
