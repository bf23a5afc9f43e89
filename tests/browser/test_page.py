"""The saved page in a real browser: `pytest tests/browser/test_page.py`, with the `browser` extra and Chromium."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

import msops
from tests.explain.networks import ResNet50, formula, images
from tests.helpers import tensor, weight

OFFLINE = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
COLLISIONS = """
const boxes = [...document.querySelectorAll("#picture .box:not(.open, .lane), #picture .open > .title")];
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
    assert texts(browser, ".input .gradient") == ["grad  not yet"] * 2
    for _ in range(3):
        browser.find_element(By.ID, "next").click()
    assert texts(browser, ".current .title") == ["v2 = Sin(x)"]
    assert "return dout * op.cos(x)" in texts(browser, ".rule")[0]
    assert texts(browser, ".input .gradient") == ["grad  -0.4161", "grad  not yet"]  # cos 2
    press(browser, Keys.RIGHT)
    assert texts(browser, ".input .gradient") == ["grad  2.584", "grad  2"]
    assert not browser.find_element(By.ID, "next").is_enabled()
    press(browser, Keys.LEFT, Keys.LEFT)
    assert texts(browser, ".current .title") == ["v3 = Add(v1, v2)"]


def test_cells_open_and_close_and_nothing_overlaps(browser, show):
    show(ResNet50(width=1), images(1, 3, 32, 32))
    assert len(texts(browser, "#picture .cell")) == 8
    browser.find_elements(By.CSS_SELECTOR, "#picture .cell")[3].click()
    assert texts(browser, ".open .cell > .title") == [f"{index}: Bottleneck" for index in range(3)]
    browser.find_element(By.CSS_SELECTOR, ".open > .title").click()
    press(browser, *[Keys.RIGHT] * 7)
    assert texts(browser, ".open > .title")[:2] == ["layer4: SequentialCell", "2: Bottleneck"]
    assert browser.execute_script(COLLISIONS) == 0
    press(browser, Keys.HOME)
    assert not texts(browser, ".open")


def test_names_stay_text(browser, show):
    name = "</script><u>w</u>"
    w = weight(1, name)
    show(lambda x: x * w, tensor(2))
    press(browser, Keys.END)
    assert texts(browser, ".parameter .title") == [name]
    assert not texts(browser, "u")
