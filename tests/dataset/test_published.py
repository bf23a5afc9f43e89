"""The sources that each know one published data set, on tiny copies that are written here."""

import json
import struct
import wave
from pathlib import Path

import numpy as np
import pytest
from scipy.io import savemat

import msops.dataset as ds


def rows(data):
    return [[column.tolist() for column in row] for row in data.create_tuple_iterator(output_numpy=True)]


def written(root, files):
    for name, content in files.items():
        (path := Path(root, name)).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, int):  # a sample rate
            with wave.open(str(path), "wb") as sound:
                sound.setparams((1, 2, content, 0, "NONE", ""))
                sound.writeframes(struct.pack("=2h", 32767, 0))
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    return root


SOUND, TALKS = [[1, 0]], "texts/de/en/de-en/"
SPHERE = b"NIST_1A\n   1024\nsample_rate -i 2\nend_head\n".ljust(1024) + struct.pack(">4h", 5, 5, 32767, 0)
QUESTIONS = [{"question": "q", "answers": [{"text": "a", "answer_start": 3}]}, {"question": "r", "answers": []}]
IDX = struct.pack(">4I", 0x803, 1, 28, 28) + bytes(784)
BLACK = np.zeros((28, 28, 1)).tolist()
# fmt: off
CASES = {
    "AGNews": ({}, {"train.csv": '"1","a, b","c ""d"""\n', "test.csv": "2,e,f\n"},
               [["2", "e", "f"], ["1", "a, b", 'c "d"']]),
    "YelpReview": ({"usage": "test"}, {"test.csv": "5,good,\n,,\n"}, [["5", "good"]]),
    "WikiText": ({"usage": "valid"}, {"wiki.valid.tokens": " a \n\nb\n"}, [[" a "], ["b"]]),
    "EnWik9": ({}, {"enwik9": "a\n\nb\n"}, [["a"], [""], ["b"]]),
    "CoNLL2000": ({"usage": "test"}, {"test.txt": "a B C\nd E F\n\n\ng H I\n"},
                  [[["a", "d"], ["B", "E"], ["C", "F"]], [["g"], ["H"], ["I"]]]),
    "Multi30k": ({"usage": "train", "language_pair": ["de", "en"]},
                 {"training/train.en": "dog\n\n", "training/train.de": "Hund\n"}, [["Hund", "dog"]]),
    "IWSLT2016": ({"usage": "valid"},
                  {f"{TALKS}IWSLT16.TED.tst2013.de-en.de.xml": "<doc><seg> ja &amp; </seg></doc>",
                   f"{TALKS}IWSLT16.TED.tst2013.de-en.en.xml": "<doc><seg>yes</seg></doc>"}, [["ja &", "yes"]]),
    "SQuAD": ({"usage": "dev"},
              {"dev-v2.0.json": json.dumps({"data": [{"paragraphs": [{"context": "c", "qas": QUESTIONS}]}]})},
              [["c", "q", ["a"], [3]], ["c", "r", [""], [2**32 - 1]]]),
    "IMDB": ({"usage": "test"}, {"test/pos/1.txt": "good", "test/neg/0.txt": "bad\n"}, [["good", 1], ["bad", 0]]),
    "CMUArctic": ({}, {"cmu_us_aew_arctic/etc/txt.done.data": '( arctic_a1 "Hi." )\n',
                       "cmu_us_aew_arctic/wav/arctic_a1.wav": 16000}, [[SOUND, 16000, "Hi.", "a1"]]),
    "GTZAN": ({"usage": "test"}, {"rock/rock.00009.wav": 22050, "rock/rock.00010.wav": 22050},
              [[SOUND, 22050, "rock"]]),
    "LibriTTS": ({}, {"dev-clean/7/8/7_8.trans.tsv": "7_8_0_1\t2\ttwo\n", "dev-clean/7/8/7_8_0_1.wav": 24000},
                 [[SOUND, 24000, "2", "two", 7, 8, "7_8_0_1"]]),
    "LJSpeech": ({}, {"metadata.csv": 'a|"2|two\n', "wavs/a.wav": 9}, [[SOUND, 9, '"2', "two"]]),
    "SpeechCommands": ({"usage": "train"},
                       {"go/x_nohash_3.wav": 9, "go/y_nohash_0.wav": 9, "testing_list.txt": "go/y_nohash_0.wav\n",
                        "validation_list.txt": "\n"}, [[SOUND, 9, "go", "x", 3]]),
    "YesNo": ({}, {"0_1_0_0_0_0_0_1.wav": 9}, [[SOUND, 9, [0, 1, 0, 0, 0, 0, 0, 1]]]),
    "Tedlium": ({"release": "release3"}, {"data/stm/t.stm": "t 1 s 1 2.0 <o> a b\n", "data/sph/t.sph": SPHERE},
                [[SOUND, 2, "a b", "t", "s", "<o>"]]),
    "EMnist": ({"name": "letters"}, {"emnist-letters-test-images-idx3-ubyte": IDX,
               "emnist-letters-test-labels-idx1-ubyte": struct.pack(">2IB", 0x801, 1, 26)}, [[BLACK, 26]]),
    "QMnist": ({"usage": "nist", "compat": False}, {"xnist-images-idx3-ubyte": IDX,
               "xnist-labels-idx2-int": struct.pack(">11I", 0xC02, 1, 8, *range(8))}, [[BLACK, list(range(8))]]),
    "Semeion": ({}, {"semeion.data": "1.0000 " * 256 + "0 0 1 0 0 0 0 0 0 0 \n"}, [[[[1] * 16] * 16, 2]]),
    "Caltech256": ({}, {"2.b/x.jpg": b"B", "1.a/y.jpg": b"A", "1.a/more/z.jpg": b"C"}, [[[65], 0], [[66], 1]]),
    "Omniglot": ({}, {"images_background/a/c/1.png": b"A", "images_background/b/c/1.png": b"B"},
                 [[[65], 0], [[66], 1]]),
    "LSUN": ({"classes": "tower"}, {"tower_val/1.jpg": b"A", "bridge_val/1.jpg": b"B"}, [[[65], 0]]),
    "Places365": ({"usage": "val"}, {"places365_val.txt": "/a.jpg 7\n", "val_256/a.jpg": b"A"}, [[[65], 7]]),
    "LFW": ({"task": "pairs", "usage": "test"},
            {"lfw-names.txt": "a 1\nb 1\n", "pairsDevTest.txt": "1\na 1 1\na 1 b 1\n",
             "lfw_funneled/a/a_0001.jpg": b"A", "lfw_funneled/b/b_0001.jpg": b"B"}, [[[65], [65], 1], [[65], [66], 0]]),
    "KITTI": ({}, {"data_object_image_2/training/image_2/000000.png": b"A",
                   "data_object_label_2/training/label_2/000000.txt": "Car 1 2 3 4 5 6 7 8 9 10 11 12 13 14\n"},
              [[[65], [[0]], [[1]], [[2]], [[3]], [[4, 5, 6, 7]], [[8, 9, 10]], [[11, 12, 13]], [[14]]]]),
    "WIDERFace": ({"usage": "valid"}, {"WIDER_val/images/e/a.jpg": b"A",
                  "wider_face_split/wider_face_val_bbx_gt.txt": "e/a.jpg\n1\n1 2 3 4 5 6 7 8 9 0 \n"},
                  [[[65], [[1, 2, 3, 4]], [5], [6], [7], [8], [9], [0]]]),
}
# fmt: on


@pytest.mark.parametrize("from_windows", [False, True])
@pytest.mark.parametrize("name", CASES)
def test_rows(name, from_windows, tmp_path):
    arguments, files, expected = CASES[name]
    if from_windows:
        files = {path: "\ufeff" + x.replace("\n", "\r\n") if isinstance(x, str) else x for path, x in files.items()}
        files |= {str(Path(path).with_name(clutter)): b"?" for path in files for clutter in ("Thumbs.db", ".DS_Store")}
    data = getattr(ds, f"{name}Dataset")(written(tmp_path, files), shuffle=False, **arguments)
    assert rows(data) == rows(ds.deserialize(ds.serialize(data))) == expected
    assert (data.get_dataset_size(), len(data.get_col_names())) == (len(expected), len(expected[0]))


@pytest.mark.parametrize(
    ("name", "file", "content"),
    [
        ("AGNews", "test.csv", "2;e;f\n"),
        ("AGNews", "test.csv", "Class,Title,Description\n2,e,f\n"),
        ("CoNLL2000", "test.txt", "a B\n"),
        ("Multi30k", "training/train.de", "Hund\nKatze\nMaus\n"),
        ("IMDB", "test/pos/1.txt", "two\nlines"),
        ("GTZAN", "rock/rock.00010.wav", 44100),
        ("YesNo", "0_1_0_0_0_0_0_1.wav", b"RIFF"),
        ("Tedlium", "data/sph/t.sph", SPHERE[:-2]),
        ("QMnist", "xnist-labels-idx2-int", b"cut"),
        ("Places365", "places365_val.txt", "a.jpg -1\n"),
        ("LFW", "pairsDevTest.txt", "a 1\n"),
        ("WIDERFace", "wider_face_split/wider_face_val_bbx_gt.txt", "e/a.jpg\n2\n1 2 3 4 5 6 7 8 9 0\n"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_named(name, file, content, tmp_path):
    arguments, files, _ = CASES[name]
    with pytest.raises(RuntimeError, match=Path(file).name):
        rows(getattr(ds, f"{name}Dataset")(written(tmp_path, files | {file: content}), **arguments))


def test_qmnist_gives_only_the_digit_by_default(tmp_path):
    labels = struct.pack(">11I", 0xC02, 1, 8, 6, *range(40, 47))
    written(tmp_path, {"qmnist-test-images-idx3-ubyte": IDX, "qmnist-test-labels-idx2-int": labels})
    assert rows(ds.QMnistDataset(tmp_path, "test")) == [[BLACK, 6]]


def test_the_axes_and_labels_of_packed_colour_images(tmp_path):
    image = np.random.default_rng(0).integers(0, 256, (96, 96, 3), np.uint8)
    written(tmp_path, {"train_X.bin": image.T.tobytes(), "train_y.bin": b"\3", "unlabeled_X.bin": image.T.tobytes()})
    assert rows(ds.STL10Dataset(tmp_path, "train+unlabeled", shuffle=False)) == [[image.tolist(), n] for n in (2, -1)]
    savemat(tmp_path / "test_32x32.mat", {"X": image[..., None], "y": [[10]]})
    assert rows(ds.SVHNDataset(tmp_path, "test")) == [[image.tolist(), 0]]


def test_arguments_keep_their_places_and_are_checked(tmp_path):
    written(tmp_path, {"test.csv": "1,a\n2,b\n"})
    assert rows(ds.YelpReviewDataset(tmp_path, "test", None, False, 2, 1)) == [["2", "b"]]
    with pytest.raises(ValueError, match="'usage'"):
        ds.YelpReviewDataset(tmp_path, "valid")
    with pytest.raises(RuntimeError, match="train.csv"):
        ds.YelpReviewDataset(tmp_path)


def test_a_fake_image_depends_on_its_seed_alone():
    first, second = (rows(ds.FakeImageDataset(2, (2, 2, 3), 5, seed, shuffle=False)) for seed in (0, 1))
    assert first[1] == second[0] != first[0]


def test_graphs_are_processed_once_and_come_back_whole(tmp_path):
    class Neighbours(ds.InMemoryGraphDataset):
        runs = 0

        def process(self):
            Neighbours.runs += 1
            self.graphs = [ds.Graph([[0, 0], [1, 2]], {"x": [[1], [2], [3]]}, node_type=["a", "a", "b"])]

        def __getitem__(self, index):
            found = self.graphs[index].get_all_neighbors([0], "b")
            return found, self.graphs[index].get_node_feature(found, ["x"])[0]

    for _ in range(2):
        assert rows(Neighbours(tmp_path, column_names=["nodes", "x"])) == [[[[0, 2]], [1, 3]]]
    assert Neighbours.runs == 1


def test_later_text_transforms(tmp_path):
    table = ds.text.CharNGram.from_file(written(tmp_path, {"v": "2gram-#BEGIN#a 1 2\n3gram-ab#END# 3 6\n"}) / "v")
    assert ds.text.ToVectors(table)(["ab", "x"]).tolist() == [[2, 4], [0, 0]]
    assert ds.text.FilterWikipediaXML()("<b>[[The 7|seas]] &amp; more").item() == "the seven seas more"
