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
from tests.explain.networks import LeNet, ResNet50, formula, images, neuron, rnn, wave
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
    assert "dout * op.cos(x)" in data["sources"][sine["rules"][0]]["text"]
    share = product["shares"][0]
    assert [data["sketches"][share[key]]["values"] for key in ("given", "total")] == ["30", "25.84"]
    assert (share["name"], share["isFirst"], share["stretch"]) == ("x", False, None)


def rules_of(data):
    return [data["sources"][rule]["text"] for step in data["steps"] for rule in step["rules"]]


def test_a_tuned_rule_shows_its_formula():
    assert "dout * (1 - out * out)" in rules_of(page_data(msops.explain(ops.tanh, images(3, 3))))[0]


def test_a_rule_that_forwards_says_what_its_helper_does():
    (step,) = page_data(msops.explain(ops.MaxPool3D(2, 2), images(1, 1, 2, 2, 2)))["steps"]
    assert [name for name, summary in step["helpers"] if summary] == ["MaxPool3DGrad"]


@pytest.mark.parametrize("is_training", [False, True])
def test_the_formula_of_batch_normalisation_is_true(is_training):
    x, dout = np.random.default_rng(0).random((2, 5, 1), np.float32)
    layer = nn.BatchNorm1d(1, gamma_init=3).set_train(is_training)
    data = page_data(msops.explain(layer, x, sens=tensor(dout)))
    (formula,) = [call["formula"] for call in data["calls"] if "scale" in dict(call["inputs"])]
    s, centre = (np.sqrt(x.var() + 1e-5), x.mean()) if is_training else (1, 0)
    found = {"dout": dout, "s": s, "z": (x - centre) / s, "scale": 3, "mean": np.mean}
    exec(formula["backward"].splitlines()[0].replace("·", "*").replace("−", "-"), found)
    expected = ops.GradOperation(sens_param=True)(layer)(tensor(x), tensor(dout))
    np.testing.assert_allclose(found["dx"], expected.asnumpy(), atol=1e-3)


@pytest.mark.parametrize("flips", [(False, False), (False, True), (True, False), (True, True)])
def test_the_formulas_of_a_product_are_true(flips):
    a, b, dout = np.random.default_rng(0).random((3, 2, 2), np.float32)
    product = ops.MatMul(*flips)
    formula = page_data(msops.explain(product, a, b))["calls"][0]["formula"]
    found = {"a": a, "b": b, "dout": dout}
    exec(f"{formula['forward']}\n{formula['backward']}".replace("ᵀ", ".T"), found)
    expected = ops.GradOperation(get_all=True, sens_param=True)(product)(*map(tensor, (a, b, dout)))
    np.testing.assert_allclose([found["da"], found["db"]], [x.asnumpy() for x in expected], rtol=1e-5)


def test_a_broadcast_input_shows_its_gradient_before_the_sum():
    data = page_data(msops.explain(lambda x, b: x * b, tensor([[1, 2, 3], [4, 5, 6]]), tensor([[1], [1]])))
    of_x, of_b = data["steps"][0]["shares"]
    before, why = of_b["stretch"]
    assert of_x["stretch"] is None
    assert data["sketches"][before]["numbers"] == [["1", "2", "3"], ["4", "5", "6"]]
    assert data["sketches"][of_b["given"]]["numbers"] == [["6"], ["15"]]
    assert re.search(r"from \[2, 1\] to \[2, 3\].* 3 times.* axis 1", why)


def test_values_have_the_names_of_the_users_variables(both_modes):
    assert list(rows(msops.explain(neuron, images(2, 3), images(3, 2), images(2))))[3:] == ["v1", "scores", "activity"]
    table = rows(msops.explain(rnn, images(2, 1, 2), images(1, 2), images(2, 2)))
    assert [table[name][0] for name in ("h", "mixed#1", "mixed#2")] == ["input", "MatMul(h, w)", "MatMul(h#1, w)"]


def test_a_second_order_tape_marks_its_backward_steps(both_modes):
    table = rows(msops.explain(ops.GradOperation()(wave), tensor(2), tensor(3)))
    line = f"networks.py:{wave.__code__.co_firstlineno + 1}"
    assert (table["angle"][-1], table["gain"][-1]) == (f"{-3 * math.sin(2):.4g}", f"{math.cos(2):.4g}")
    assert table["v1"][0] == "Sin(angle)" and table["v1"][-1] == line
    assert table["v3"][0] == "Cos(angle)" and table["v3"][-2:] == [line, "backward of v1"]
    assert table["dangle"][2] == f"{3 * math.cos(2):.4g}"


def test_a_third_order_tape_adds_up_the_gradients_of_its_copies():
    grad = ops.GradOperation()
    assert rows(msops.explain(grad(grad(lambda x: x * x * x * x)), tensor(2)))["x"][-1] == "48"  # 24x


def loops_in(box):
    inner = [loops_in(child) for row in box["rows"][: 1 if box["kind"] == "loop" else None] for child in row]
    return [len(box["rows"])] * (box["kind"] == "loop") + sum(inner, [])


def test_a_long_loop_takes_no_more_room_than_a_short_one():
    short, long = (msops.explain(rnn, images(steps, 2, 8), images(2, 8), images(8, 8)) for steps in (6, 50))
    assert len({ElementTree.fromstring(each._repr_svg_()).get("height") for each in (short, long)}) == 1
    assert loops_in(page_data(long)["root"]) == [50]


def test_the_page_of_a_loop_grows_only_as_its_steps_do():
    def page_length(steps):
        def stacked(h):
            return ops.stack([h := ops.sin(h) + 1 for _ in range(steps)])

        return len(json.dumps(page_data(msops.explain(stacked, tensor([1, 2, 3])))))

    assert page_length(120) < 7 * page_length(20)


def test_nested_loops_and_those_of_a_backward_pass_are_folded():
    def nested(x):
        for _ in range(3):
            for _ in range(5):
                x = ops.sin(x * 2)
            x = x + 1
        return x

    assert loops_in(page_data(msops.explain(nested, tensor(1)))["root"]) == [3, 5]
    gradient = msops.explain(
        ops.GradOperation()(lambda h, xs, w: rnn(xs, h, w)), images(1, 2), images(9, 1, 2), images(2, 2)
    )
    assert loops_in(page_data(gradient)["root"]) == [9, 9]


def test_a_heat_map_keeps_a_lone_value_and_marks_a_nan():
    x = np.zeros((100, 100), np.float32)
    x[50, 1], x[0, 0], x[99, 99] = -4, 0.001, np.nan
    (sheet,) = page_data(msops.explain(lambda x: x, x))["sketches"][0]["sheets"]
    marks = {
        (row, column): shade for row, line in enumerate(sheet) for column, shade in enumerate(line) if shade != "i"
    }
    assert marks == {(0, 0): "j", (16, 0): "a", (31, 31): "!"}


@pytest.mark.parametrize(
    "x", [np.zeros((0, 3)), np.ones((2, 2), bool), np.ones(40, np.uint8), np.ones(3, np.complex64)]
)
def test_any_tensor_can_be_drawn(x):
    explanation = msops.explain(lambda x: x.reshape(x.shape[::-1]), x)
    assert "Reshape" in explanation._repr_html_() and "Reshape" in explanation._repr_svg_()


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
    assert [rule.split("(")[0] for rule in rules_of(page_data(explanation))] == ["def bprop", "def tripled"]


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
    data = page_data(explanation)
    (step,) = data["steps"]
    np.testing.assert_allclose(json.loads(data["sketches"][step["shares"][0]["given"]]["values"]), expected, rtol=1e-3)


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
