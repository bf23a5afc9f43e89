"""VOC and COCO as tools write them. What is said of MindSpore was recorded from 1.10.0."""

import json

import pytest

import msops.dataset as ds
from tests.dataset.rows import table


def thing(name="owl", box=(3, 4, 9, 6), more=""):
    corners = "".join(f"<{tag}>{value}</{tag}>" for tag, value in zip(("xmin", "ymin", "xmax", "ymax"), box))
    return f"<object><name>{name}</name>{more}<bndbox>{corners}</bndbox></object>"


def root(content):
    return f"<annotation>{content}</annotation>"


OWL = root(thing())


@pytest.fixture
def voc(write):
    def reading(xml, **options):
        files = {"Annotations/a.xml": xml, "JPEGImages/a.JPG": "", "ImageSets/Main/train.txt": "\ufeffa \r\n\r\n"}
        return ds.VOCDataset(write(files), "Detection", **options)

    return reading


@pytest.mark.parametrize(
    "xml",
    [
        f'\r\n<?xml version="1.0" encoding="gb2312"?><!DOCTYPE annotation>{OWL}\0\0',
        f'<v:annotation xmlns="urn:a">{thing().replace("object", "v:object")}</v:annotation>',
        root(f"<path>C:\\图片\\A&B\1</path><!-- a -- b --><title><b/></title>{thing()}").encode("gbk"),
        root(thing("<![CDATA[owl]]>", more="<difficult>n/a</difficult><truncated/>")),
        root(thing("&#111;wl", more="<part><name>wing</name><bndbox><xmin>1</xmin></bndbox></part>")),
        OWL.replace("object", "Object"),
        OWL.encode("utf-8-sig"),
        OWL.encode("utf-16"),
    ],
)
def test_loose_xml_reads_as_clean(voc, xml, warned):
    data = voc(xml)
    assert (table(data), data.get_class_indexing()) == ([[[], [[3, 4, 6, 2]], [[0]], [[0]], [[0]]]], {"owl": 0})
    assert not warned


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        (root(f"<objects>{thing()}</objects>"), "no <object>"),
        (OWL + OWL, "several images"),
        (root(thing() * 2)[:-60], "ends before"),
        (root("<a></b>" + thing()), "does not close"),
        (root(thing("")), "needs a name"),
        (root(thing(box=(3, 4, 3, 6))), "xmin < xmax"),
        (root(thing(box=(9, 6, 3, 4)) + thing()), "xmin < xmax"),
        (root(thing(box=(3, 4, "nan", 6))), "xmin < xmax"),
        (root(thing(box=("3,5", 4, 9, 6))), "3,5"),
        (root(thing(more="<difficult>-1</difficult>")), "'difficult' must be from 0"),
        ("<a>" * 101, "limit of 100 levels"),
    ],
)
def test_an_annotation_that_would_lose_something_is_refused(voc, xml, cause):
    with pytest.raises(RuntimeError, match=f"a.xml: .*{cause}"):
        table(voc(xml))


def test_where_voc_differs_from_mindspore_it_says_so(voc, warned):
    [[_, boxes, labels, *_]] = table(voc(root(thing(box=(0, -1, 2, 2)) + thing(" owl\n"))))
    assert (boxes, labels) == ([[0, -1, 2, 3], [3, 4, 6, 2]], [[0], [0]])
    assert ["spaces" in warned[0], "pixel 0" in warned[1]] == [True, True]


def test_voc_computes_in_float32_and_sorts_names_by_their_bytes(voc):
    [[_, boxes, labels, *_]] = table(voc(root(thing("猫", (1.1, 1, 5.3, 2)) + thing("狗")).encode("gbk")))
    assert (boxes[0][2], labels) == (4.200000286102295, [[1], [0]])


def test_voc_classes_are_chosen_but_not_misspelled(voc):
    both = root(thing("bat") + thing())
    assert table(voc(both, class_indexing={"owl": 5}))[0][2] == [[5]]
    with pytest.raises(RuntimeError, match="'bat', which 'class_indexing' spells otherwise"):
        table(voc(both, class_indexing={"owl": 5, "Bat": 6}))


@pytest.fixture
def coco(write):
    def reading(task="Detection", second=(2, "b"), **changes):
        note = {"image_id": 1, "category_id": 7, "bbox": [1, 2, 3, 4], "segmentation": [[5, 6]]}
        content = {
            "images": [{"id": number, "file_name": name} for number, name in [(1, "\\in\\a"), second]],
            "annotations": [{**note, **changes}, {**note, "image_id": second[0]}],
            "categories": [{"id": 7, "name": "owl"}, {"id": -1, "name": "ignored"}],
        }
        folder = write({"in/a": "", "b": "", "notes.json": json.dumps(content)})
        return [row[1:] for row in table(ds.CocoDataset(folder, folder / "notes.json", task, shuffle=False))]

    return reading


def test_coco_with_what_converters_leave_out(coco):
    assert coco() == [[[[1, 2, 3, 4]], [[7]], [[0]]]] * 2
    assert coco("Stuff", segmentation=None) == coco("Stuff", segmentation=[]) == [[[[5, 6]], [[0]]]]


def test_a_coco_file_listed_twice_has_all_its_boxes(coco, warned):
    assert [len(boxes) for boxes, *_ in coco(second=(2, "\\in\\a"))] == [2, 2]
    assert "twice" in warned[0]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"category_id": 8}, "8 is not among"),
        ({"category_id": -1}, "must be from 0"),
        ({"bbox": [1, None, 3, 4]}, "null"),
        ({"image_id": 9}, "not listed"),
        ({"second": (1, "b")}, "both have the id 1"),
        ({"task": "Stuff", "segmentation": {"counts": "0a1"}}, "not compressed"),
    ],
)
def test_coco_that_would_give_other_labels_is_refused(coco, changes, cause):
    with pytest.raises(RuntimeError, match=f"notes.json.*{cause}"):
        coco(**changes)
