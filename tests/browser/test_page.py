"""The saved page in a real browser: `pytest tests/browser/test_page.py`, with the `browser` extra and Chromium."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

import msops
from msops import nn, ops
from tests.explain.networks import ResNet50, formula, images, neuron, rnn, wave
from tests.helpers import tensor, weight

OFFLINE = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
COLLISIONS = """
const boxes = [...document.querySelectorAll("#picture .box:not(.open, .lane), #picture .open > .face .title")];
const areas = boxes.map((box) => box.getBoundingClientRect());
const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
let count = areas.filter((a) => areas.some((b) => a !== b && meet(a, b))).length;
for (const edge of document.querySelectorAll(".edge")) {
  for (let along = 2; along < edge.getTotalLength() - 2; along += 10) {
    const { x, y } = edge.getPointAtLength(along).matrixTransform(edge.getScreenCTM());
    count += areas.some((area) => meet(area, { left: x, right: x, top: y, bottom: y }));
  }
}
return count;
"""


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    driver = shutil.which("chromedriver")
    assert program and driver, "these tests need chromium and chromedriver on PATH"
    options = webdriver.ChromeOptions()
    options.binary_location = program
    for flag in [*OFFLINE.split(), "disable-sync", "window-size=1400,1000"]:
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # Chromium has no sandbox for root
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


@pytest.fixture
def show(browser, tmp_path):
    def open_page(function, *inputs):
        msops.explain(function, *inputs).save(tmp_path / "tape.html")
        browser.get((tmp_path / "tape.html").as_uri())

    yield open_page
    assert browser.get_log("browser") == []


def texts(browser, selector):
    return [found.get_attribute("textContent") for found in browser.find_elements(By.CSS_SELECTOR, selector)]


def press(browser, *keys):
    ActionChains(browser).send_keys(*keys).perform()


def test_stepping_through_a_backward_pass(browser, show):
    show(formula, tensor(2), tensor(3))
    assert texts(browser, ".input .gradient") == ["grad  2.584", "grad  2"]
    browser.find_element(By.ID, "turn").click()
    assert texts(browser, ".input .gradient") == ["grad  not yet"] * 2
    for _ in range(2):
        browser.find_element(By.ID, "next").click()
    assert texts(browser, ".current .title") == ["v2 = Sin(x)"]
    assert "return dout * op.cos(x)" in texts(browser, ".rule")[0]
    assert texts(browser, ".input .gradient") == ["grad  -0.4161", "grad  not yet"]  # cos 2
    press(browser, Keys.RIGHT)
    assert texts(browser, ".input .gradient") == ["grad  2.584", "grad  2"]
    assert browser.switch_to.active_element.get_attribute("aria-disabled") == "true"
    press(browser, Keys.LEFT, Keys.LEFT)
    assert texts(browser, ".current .title") == ["v3 = Add(v1, v2)"]


def test_cells_open_and_close_and_nothing_overlaps(browser, show):
    show(ResNet50(width=1), images(1, 3, 32, 32))
    assert len(texts(browser, "#picture .cell")) == 8
    browser.find_elements(By.CSS_SELECTOR, "#picture .cell")[3].click()
    assert texts(browser, ".open .cell .title") == [f"{index}: Bottleneck" for index in range(3)]
    browser.find_element(By.CSS_SELECTOR, ".open > .face .title").click()
    press(browser, "b", *[Keys.RIGHT] * 6)
    assert texts(browser, ".open > .face .title")[:2] == ["layer4: SequentialCell", "2: Bottleneck"]
    assert browser.execute_script(COLLISIONS) == 0
    press(browser, Keys.HOME)
    assert not texts(browser, ".open")


def test_stepping_through_a_forward_pass(browser, show):
    show(formula, tensor(2), tensor(3))
    press(browser, Keys.RIGHT)
    assert sorted(texts(browser, ".operator .value")) == ["value 6", "value not yet", "value not yet"]
    assert texts(browser, ".maths") == ["out = x · y"]
    press(browser, Keys.RIGHT, Keys.RIGHT)
    assert texts(browser, "#panel .number") == ["6", "0.9093", "6.909"]


def test_a_step_shows_its_mathematics_and_whole_matrices(browser, show):
    show(neuron, tensor([[1, 2], [3, 4]]), tensor([[0, 0], [0, 0]]), tensor([0, 0]))
    press(browser, "b", Keys.RIGHT)
    assert "dout · (1 − out²)" in texts(browser, ".maths")[0]
    press(browser, Keys.RIGHT)
    assert "b was broadcast from [2] to [2, 2]" in texts(browser, ".stretch")[0]
    press(browser, Keys.RIGHT)
    assert texts(browser, "figure.gradient td")[-4:] == ["4", "4", "6", "6"]  # x.T @ ones


def test_a_large_tensor_is_a_heat_map(browser, show):
    show(ops.ReLU(), tensor([[-1] * 10, [1] * 10]))
    colours = "return [...arguments[0].getContext('2d').getImageData(0, 0, 1, 2).data]"
    value, gradient = (
        browser.execute_script(colours, x) for x in browser.find_elements(By.CSS_SELECTOR, ".input canvas")
    )
    assert value[2] > value[0] and value[4] > value[6]  # blue, then red
    assert gradient == [250, 250, 250, 255, *value[4:]]


@pytest.mark.parametrize("width", [1280, 375])
def test_a_loop_is_folded_and_fits_until_it_is_zoomed(browser, show, width):
    metrics = {"width": width, "height": 760, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    show(rnn, images(50, 2, 8), images(2, 8), images(8, 8))
    excess = "return [document.documentElement, picture].map((x) => x.scrollWidth - x.clientWidth)"
    assert browser.execute_script(excess) == [0, 0]
    assert browser.execute_script("return picture.scrollHeight") < 760
    assert browser.execute_script(COLLISIONS) == 0
    press(browser, *"+" * 4)
    assert browser.execute_script(excess)[1] > 0
    press(browser, "0", "b", *[Keys.RIGHT] * 6)
    assert browser.execute_script(excess) == [0, 0]
    assert texts(browser, ".current .title")[0].startswith("h₄₉ = Tanh")
    assert texts(browser, ".pager") == ["‹turn 49 of 50›"]
    browser.find_element(By.CSS_SELECTOR, ".pager button").send_keys(Keys.ENTER)
    press(browser, Keys.SPACE)
    assert texts(browser, ".pager") == ["‹turn 47 of 50›"]
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_a_backward_step_points_at_the_call_that_it_comes_from(browser, show):
    show(ops.GradOperation()(wave), tensor(2), tensor(3))
    assert len(texts(browser, "#picture .backward")) == 3
    press(browser, *[Keys.RIGHT] * 4)
    assert texts(browser, ".current .title") == ["v3 = Cos(angle)"]
    assert texts(browser, ".source-of-step .title") == ["v1 = Sin(angle)"]
    assert texts(browser, "#panel pre")[0] == "return gain * ops.sin(angle)"
    assert texts(browser, "#panel .origin")[-1] == "That gradient is dx = dout · cos x"


def test_the_keyboard_reaches_every_box_and_keeps_its_place(browser, show):
    def focus():
        found = browser.switch_to.active_element
        return found.find_element(By.CLASS_NAME, "title").text, found.get_attribute("aria-expanded")

    show(nn.SequentialCell([nn.Dense(2, 2) for _ in range(7)]), images(1, 2))
    browser.find_element(By.ID, "picture").send_keys(Keys.TAB)
    assert focus() == ("0: Dense", "false")
    press(browser, Keys.ENTER)
    assert focus() == ("0: Dense", "true")
    press(browser, Keys.TAB, Keys.SPACE)
    assert texts(browser, ".current .title") == [focus()[0]] == ["v1 = MatMul(input_data, 0.weight)"]
    ActionChains(browser).key_down(Keys.SHIFT).send_keys(Keys.TAB).key_up(Keys.SHIFT).send_keys(Keys.SPACE).perform()
    assert focus() == ("0: Dense", "false")


def test_names_stay_text(browser, show):
    name = "</script><u>w</u>"
    w = weight(1, name)
    show(lambda x: x * w, tensor(2))
    for key in Keys.RIGHT, Keys.END:
        press(browser, key)
        assert texts(browser, ".parameter .title") == [name]
        assert not texts(browser, "u")
