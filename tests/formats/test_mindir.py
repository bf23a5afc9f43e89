import random
import runpy
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import msops as ms
from msops import cli, nn, ops
from msops.formats.mindir import MindIRError, writer
from msops.formats.mindir.messages import (
    ATTRIBUTE,
    EXTERNAL,
    GRAPH,
    MODEL,
    NODE,
    PRIMITIVE,
    TENSOR,
    TUPLE,
    VALUE_INFO,
    Message,
    encoded,
)
from msops.formats.mindir.values import decoded
from tests.compat.hook import importing_mindspore
from tests.formats.exported import arrays, assert_agree, exported, onnx_runner
from tests.helpers import assert_close, randn, tensor

ARCHIVES = {path.stem: zipfile.ZipFile(path) for path in Path(__file__).with_name("mindir").glob("*.zip")}
RECORDED = [
    (key, name) for key, files in sorted(ARCHIVES.items()) for name in files.namelist() if name.endswith(".mindir")
]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """A folder for each release."""
    root = tmp_path_factory.mktemp("written")
    for release, archive in ARCHIVES.items():
        archive.extractall(root / release)
    return root


def calls_of(path):
    """The inputs of each call, and what the network gave in the release that wrote the file."""
    with np.load(path.with_name(path.stem.removesuffix("_graph") + ".npz")) as kept:
        for number in range(sum(name.startswith("in") and name.endswith("_0") for name in kept)):
            inputs, outputs = (
                [kept[key] for key in kept if key.startswith(f"{side}{number}_")] for side in ("in", "out")
            )
            yield [*map(ms.Tensor, inputs)], outputs


@pytest.mark.parametrize("release, name", RECORDED)
def test_the_files_of_real_releases_run(release, name, written):
    net = nn.GraphCell(ms.load(written / release / name))
    for inputs, expected in calls_of(written / release / name):
        assert_agree(arrays(net(*inputs)), expected)


def declarations(path):
    """A file's versions, and each operator with the type and the value of its attributes."""
    model = Message(MODEL, path.read_bytes())
    versions = model.text("ir_version"), model.ints("mind_ir_version"), model.ints("little_endian")
    return versions, [
        (
            entry.text("op_type"),
            {x.text("name"): (x.number("type"), decoded(x)) for x in entry.children("attribute", ATTRIBUTE)},
        )
        for entry in model.children("primitives", PRIMITIVE)
    ]


@pytest.mark.parametrize(
    "name, ours_alone", [("Picture", {"Conv2DBackpropInput", "StridedSlice"}), ("Reading", {"Flatten"})]
)
def test_we_declare_operators_as_1_10_did_for_the_same_network(name, ours_alone, written, tmp_path):
    """Its kernels need these attributes, which our own reader could do without. A few steps are spelled otherwise."""
    with importing_mindspore():
        network = runpy.run_path(str(Path(__file__).with_name("mindir") / "record.py"))[name]()
    real = written / "1.10.0" / f"{name}.mindir"
    (example, _), (inputs, expected) = calls_of(real)
    assert_agree(exported(network, example, tmp_path, "MINDIR")(*inputs), expected)
    (versions, ours), (real_versions, theirs) = declarations(tmp_path / "net.mindir"), declarations(real)

    def is_theirs(operator, attributes):
        needed = [
            {k: v for k, v in each.items() if not k.endswith("put_names")} for op, each in theirs if op == operator
        ]
        return any(each.items() <= attributes.items() for each in needed)

    assert versions == real_versions
    assert {operator for operator, attributes in ours if not is_theirs(operator, attributes)} == ours_alone


def test_a_loaded_cell_has_its_parameters_and_their_gradients(written, both_modes):
    graph = ms.load(written / "1.10.0" / "Counting.mindir")
    net = nn.GraphCell(graph, {"step": tensor([1, 2, 3]), "absent": tensor(0)})
    inputs = tensor([0, 0, 0]), tensor(4, np.int32)  # ((x + step) / 4 + step) · 2
    assert_close(net(*inputs), [2.5, 5, 7.5])
    (of_x, _), (of_step,) = ops.GradOperation(True, True)(net, ms.ParameterTuple(net.trainable_params()))(*inputs)
    assert_close(of_x, [0.5] * 3)
    assert_close(of_step, [2.5] * 3)
    with pytest.raises(ValueError, match="step is"):
        nn.GraphCell(graph, {"step": tensor([1, 2])})


@pytest.mark.parametrize("most", [2**30, 0], ids=["one file", "split"])
def test_weights_keep_their_names_through_casts_and_slices(most, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "MOST_INSIDE", most)
    net, x = nn.SequentialCell(nn.Dense(3, 2, "uniform").to_float(ms.float16), nn.GRU(2, 2)), tensor(randn(2, 1, 3))
    ms.export(net, x * 0, file_name=tmp_path / "new" / "net.mindir", file_format="MINDIR")
    loaded = nn.GraphCell(ms.load(tmp_path / "new" / ("net.mindir" if most else "net_graph.mindir")))
    assert loaded.parameters_dict().keys() == net.parameters_dict().keys()
    assert_agree(arrays(loaded(x)), arrays(net(x)), 2e-3, 2e-3)


def test_other_inputs_than_the_exported_ones_are_refused(tmp_path):
    run = exported(nn.ReLU(), [tensor([[1, 2]])], tmp_path, "MINDIR")
    assert run(tensor([[1, -2], [-3, 4]]))[0].tolist() == [[1, 0], [0, 4]]
    for other in tensor([[1, 2, 3]]), tensor([[1, 2]], np.int32):
        with pytest.raises(ValueError, match=r"float32 and shape \(1, 2\)"):
            run(other)


def test_the_command_shows_and_converts(written, tmp_path, capsys):
    source = written / "1.5.2" / "Picture.mindir"
    assert cli.main(["ckpt", "show", str(source)]) == 0
    assert "up.weight" in capsys.readouterr().out
    for target in "net.ckpt", "net.onnx":
        assert cli.main(["ckpt", "convert", str(source), str(tmp_path / target)]) == 0
    assert ms.load_checkpoint(str(tmp_path / "net.ckpt"))["norm.gamma"].asnumpy().tolist() == [1, 1, 1]
    for inputs, expected in calls_of(source):
        assert_agree(onnx_runner(tmp_path / "net.onnx")(*inputs), expected)
    assert cli.main(["ckpt", "convert", str(source.with_name("Counting.mindir")), str(tmp_path / "loop.onnx")]) == 2
    assert "Switch" in capsys.readouterr().err


def test_air_and_encryption_are_refused(tmp_path):
    with pytest.raises(NotImplementedError, match='"MINDIR" or "ONNX"'):
        ms.export(nn.ReLU(), tensor(1), file_name=tmp_path / "net", file_format="AIR")
    with pytest.raises(NotImplementedError, match="enc_key"):
        ms.export(nn.ReLU(), tensor(1), file_name=tmp_path / "net", file_format="MINDIR", enc_key=b"0" * 16)
    assert not list(tmp_path.iterdir())


def made(folder, operator="Neg", attribute=(), **weight):
    """A file that applies one operator to one weight."""
    folder.mkdir(exist_ok=True)
    node = encoded(NODE, input="w", output="y", op_type=operator, attribute=list(attribute))
    parameter = encoded(TENSOR, name="w", dims=2, data_type=1, **weight or {"raw_data": bytes(8)})
    graph = encoded(GRAPH, node=node, parameter=parameter, output=encoded(VALUE_INFO, name="y"))
    (folder / "made.mindir").write_bytes(encoded(MODEL, ir_version="0.1.1", graph=graph))
    return folder / "made.mindir"


@pytest.mark.parametrize("operator", ["Custom", "PyFunc", "AllReduce", "GetNext", "os.system", "__class__"])
def test_a_file_can_name_only_primitives_that_compute(operator, tmp_path):
    with pytest.raises(MindIRError, match="not among the operators"):
        ms.load(made(tmp_path, operator))


def test_a_file_can_name_only_weights_in_its_own_folder(tmp_path):
    def naming(location, length=8):
        return made(tmp_path / "model", external_data=encoded(EXTERNAL, location=location, offset=0, length=length))

    for file in tmp_path / "outside", naming("inside").with_name("inside"):
        file.write_bytes(np.array([1, 2], "<f4").tobytes())
    assert_close(nn.GraphCell(ms.load(naming("inside")))(), [-1, -2])
    outside = ["../outside", str(tmp_path / "outside")]
    with suppress(OSError):  # Windows lets few users make a link
        (tmp_path / "model" / "link").symlink_to(tmp_path / "outside")
    if (tmp_path / "model" / "link").is_symlink():  # and Wine only pretends to
        outside.append("link")
    for location in outside:
        with pytest.raises(MindIRError, match="outside its own folder"):
            ms.load(naming(location))
    with pytest.raises(MindIRError, match="not beside it"):
        ms.load(naming("absent"))
    with pytest.raises(MindIRError, match="do not fit"):
        ms.load(naming("inside", 2**40))


def test_deep_nesting_and_foreign_files_are_refused(tmp_path):
    nested = b""
    for _ in range(2000):
        nested = encoded(ATTRIBUTE, name="axis", type=TUPLE, values=nested)
    with pytest.raises(MindIRError, match="nested more than"):
        ms.load(made(tmp_path, "Softmax", [nested]))
    (tmp_path / "made.mindir").write_text("version https://git-lfs.github.com/spec/v1")
    with pytest.raises(MindIRError, match="Git LFS pointer"):
        ms.load(tmp_path / "made.mindir")


@pytest.mark.parametrize("release", ["1.5.2", "1.10.0"])
def test_a_damaged_file_loads_or_gives_our_error(release, tmp_path):
    whole, draws, refused = ARCHIVES[release].read("Picture.mindir"), random.Random(0), 0
    for _ in range(60):
        content, place = bytearray(whole), draws.randrange(len(whole))
        content[place : place + draws.choice([1, 1, 1, 9, len(whole)])] = draws.randbytes(draws.choice([1, 1, 1, 0]))
        (tmp_path / "damaged.mindir").write_bytes(content)
        try:
            ms.load(tmp_path / "damaged.mindir")
        except MindIRError as error:
            refused += "damaged.mindir is" in str(error)
    assert refused > 20


@pytest.mark.parametrize("release", ARCHIVES)
def test_a_download_that_broke_off_is_refused(release, tmp_path):
    whole = ARCHIVES[release].read("Reading.mindir")
    for length in 0, 40, len(whole) // 2, len(whole) - 30:
        (tmp_path / "cut.mindir").write_bytes(whole[:length])
        with pytest.raises(MindIRError, match="cut.mindir is"):
            ms.load(tmp_path / "cut.mindir")
