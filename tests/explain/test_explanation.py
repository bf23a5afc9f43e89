import html
import json
import math
import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

import msops
from msops import Parameter, nn, ops
from tests.explain.networks import LeNet, ResNet50, formula, images
from tests.helpers import tensor

SVG = "{http://www.w3.org/2000/svg}"


def rows(explanation):
    return {cells[0]: cells[1:] for cells in (re.split(r"  +", line) for line in str(explanation).splitlines()[1:])}


def page_data(explanation):
    page = html.unescape(explanation._repr_html_())
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])


def test_the_table_has_values_gradients_and_lines(both_modes):
    table = rows(msops.explain(formula, tensor(2), np.float32(3)))
    line = f"networks.py:{formula.__code__.co_firstlineno + 1}"
    assert table == {
        "x": ["input", "Float32[]", "2", f"{3 + math.cos(2):.4g}"],
        "y": ["input", "Float32[]", "3", "2"],
        "v1": ["Mul(x, y)", "Float32[]", "6", "1", line],
        "v2": ["Sin(x)", "Float32[]", f"{math.sin(2):.4g}", "1", line],
        "v3": ["Add(v1, v2)", "Float32[]", f"{6 + math.sin(2):.4g}", "1", line],
    }


def test_steps_show_the_real_rules_and_the_running_totals():
    data = page_data(msops.explain(formula, tensor(2), tensor(3), sens=10))
    _, sine, product = data["steps"]
    assert "dout * op.cos(x)" in data["rules"][sine["rules"][0]]["text"]
    assert product["shares"][0] == {"name": "x", "given": "30", "total": "25.84", "isFirst": False}


def test_one_tensor_passed_twice_has_a_gradient_for_each_position():
    x = tensor([1, 2])
    table = rows(msops.explain(lambda a, b: (a * a, 3 * b), x, x))
    assert (table["a"][-1], table["b"][-1]) == ("[2, 4]", "[3, 3]")


class Halved(nn.Cell):
    def construct(self, x):
        return x * x, x + 1

    def bprop(self, x, out, dout):
        return (dout[0] / 2,)


def test_a_bprop_and_a_hook_are_steps_with_the_users_source(both_modes):
    def tripled(dout):
        return 3 * dout

    halved, hook = Halved(), ops.InsertGradientOf(tripled)
    explanation = msops.explain(lambda x: halved(hook(x))[0], tensor(5))
    assert rows(explanation)["x"][-1] == "1.5"
    assert [rule["text"].split("(")[0] for rule in page_data(explanation)["rules"]] == ["def bprop", "def tripled"]


def test_the_network_is_left_as_it_was(both_modes):
    net = nn.SequentialCell([nn.BatchNorm2d(2), nn.Dropout(0.5)]).set_train()
    first, second = (str(msops.explain(net, images(3, 2, 1, 1))) for _ in range(2))
    assert first == second
    assert not net[0].moving_mean.asnumpy().any()


@pytest.mark.parametrize(
    ("make", "x", "name", "gradient"),
    [
        (lambda: nn.Embedding(3, 1), tensor([0, 2, 2], np.int32), "embedding_table", "[[1], [0], [2]]"),
        (lambda: nn.Dense(2, 1).to_float(msops.float16), tensor([[3, 4]]), "weight", "[[3, 4]]"),
    ],
)
def test_weights_get_their_gradients(make, x, name, gradient):
    assert rows(msops.explain(make(), x))[name][-1] == gradient


def test_an_operator_of_many_steps_is_one_step_of_the_page():
    lstm, x, h, w = ops.LSTM(1, 1, 1, False, False, 0.0), images(3, 1, 1), images(1, 1, 1), images(8, 1, 1)
    explanation = msops.explain(lambda x: lstm(x, h, h, w)[0], x)
    expected = ops.GradOperation()(lambda x: lstm(x, h, h, w)[0])(x).asnumpy()
    (step,) = page_data(explanation)["steps"]
    np.testing.assert_allclose(json.loads(step["shares"][0]["total"]), expected, rtol=1e-3)


def test_a_whole_train_step_can_be_drawn(both_modes):
    net = nn.Dense(2, 1, weight_init="ones")
    step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.Momentum(net.trainable_params(), 0.1, 0.9))
    explanation = msops.explain(step, tensor([[1, 2]]), tensor([[0]]))
    assert "ApplyMomentum" in str(explanation)
    assert "ApplyMomentum" in explanation._repr_html_()
    assert net.weight.asnumpy().tolist() == [[1, 1]]


def boxes_of(path):
    groups = ElementTree.parse(path).getroot().findall(f"{SVG}g")
    return [
        (group.get("class"), group[1].text, *(float(group[0].get(key)) for key in ("x", "y", "width", "height")))
        for group in groups
    ]


def test_resnet_50_starts_as_a_short_list_of_its_stages(tmp_path):
    msops.explain(ResNet50(width=1), images(1, 3, 32, 32)).save(tmp_path / "tape.svg")
    titles = [title.partition(":")[0] for kind, title, *_ in boxes_of(tmp_path / "tape.svg") if kind == "cell"]
    assert titles == ["stem", "relu", "pool", "layer1", "layer2", "layer3", "layer4", "head"]


def test_no_boxes_overlap_with_every_cell_open(tmp_path):
    msops.explain(LeNet(), images(1, 1, 32, 32)).save(tmp_path / "tape.svg", depth=9)
    boxes = boxes_of(tmp_path / "tape.svg")
    assert sum(title == "relu: ReLU" for _, title, *_ in boxes) == 4
    closed = np.array([box[2:] for box in boxes if "open" not in box[0]])
    starts, ends = closed[:, :2], closed[:, :2] + closed[:, 2:]
    overlapping = ((starts[:, None] < ends) & (starts < ends[:, None])).all(-1)
    np.testing.assert_array_equal(overlapping, np.eye(len(closed)))


def test_names_stay_text(tmp_path):
    name = "</script><b>&\x01"
    weight = Parameter(tensor(1), name)
    explanation = msops.explain(lambda x: x * weight, tensor(2))
    explanation.save(tmp_path / "tape.html")
    assert "<b>&" not in (tmp_path / "tape.html").read_text(encoding="utf-8")
    assert "</script><b>& " in ElementTree.fromstring(explanation._repr_svg_()).itertext()


def test_misuse_is_explained(tmp_path):
    with pytest.raises(TypeError, match="a Cell or a function"):
        msops.explain(tensor(1))
    with pytest.raises(TypeError, match="gives a tensor"):
        msops.explain(lambda x: 2 * x, 3)
    explanation = msops.explain(lambda x: x, tensor(1))
    with pytest.raises(ValueError, match=r"\.html or \.svg"):
        explanation.save(tmp_path / "tape.png")
    with pytest.raises(ValueError, match="depth"):
        explanation.save(tmp_path / "tape.svg", depth=-1)
    assert not list(tmp_path.iterdir())


def test_it_is_callable_after_a_submodule_was_imported_first():
    code = "import msops.explain.nans, msops; print(msops.explain(abs, msops.Tensor(-2.0)))"
    assert "Abs(" in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
