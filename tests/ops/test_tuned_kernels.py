"""Each tuned kernel against its plain twin, with the work cut into tiny pieces and shared among threads."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special

from msops import Tensor, ops
from msops.core import registry
from msops.core.registry import op
from msops.core.tensor import map_tensors
from msops.core.tuning import attaching
from msops.ops.primitives.indexing import _rows
from msops.ops.tuned import convolution
from msops.ops.tuned.convolution import few_windows, im2col, narrow, phases, planar, winograd
from msops.testing import calls, properties, results
from tests.helpers import assert_close, randn, tensor
from tests.ops.test_every_primitive import assert_agrees
from tests.ops.witnesses import normalization, windows
from tests.pieces import by_plain_formulas, in_tiny_pieces

ALSO_IN_PIECES = re.compile(r"\.segments$")
TUNED = [cls for cls in registry.primitives() if any(base.__module__ in attaching.tuners for base in cls.__mro__)]
TUNED += [cls for cls in registry.primitives() if ALSO_IN_PIECES.search(cls.__module__)]
many = settings(max_examples=max(40, settings().max_examples))
sides, blocks = st.integers(1, 9), st.sampled_from([4, 50, 1 << 18])


@pytest.mark.parametrize("cls", TUNED, ids=lambda cls: cls.name)
def test_tuning_changes_no_result(cls):
    def outcome(case):
        has_gradients = results.gradient_sources(case) and cls.gradient().rules
        gradients = results.backward(case)["gradients"] if has_gradients else ()
        return map_tensors(Tensor.asnumpy, case.run()), gradients

    @given(calls(cls, wide=False))
    def check(case):
        with by_plain_formulas():
            plain = outcome(case)
        with in_tiny_pieces():
            properties.keeps_inputs_and_dtypes(case)
            for ours, expected in zip(outcome(case), plain):
                assert_agrees(ours, expected)

    check()


def check_convolution(shape, outputs, **attributes):
    x, w = randn(*shape), randn(outputs, shape[1] // attributes["group"], *attributes["kernel_size"])
    y = ops.Conv2D(outputs, **attributes)(Tensor(x), Tensor(w))
    dy = randn(*y.shape, seed=1)
    dx = op.Conv2DBackpropInput(outputs, **attributes)(Tensor(dy), Tensor(w), x.shape)
    dw = op.Conv2DBackpropFilter(outputs, **attributes)(Tensor(dy), Tensor(x), w.shape)
    for ours, expected in zip((y, dx, dw), windows.convolution(x.astype(float), w.astype(float), dy, **attributes)):
        assert_close(ours, expected, atol=1e-5 * max(np.abs(expected).max(), 1))


def geometry(size=3, stride=1, dilation=1, group=1, pad=(1, 1, 1, 1)):
    given = {"kernel_size": size, "stride": stride, "dilation": dilation}
    pairs = {name: value if isinstance(value, tuple) else (value, value) for name, value in given.items()}
    return {**pairs, "pad_mode": "pad", "pad": pad, "group": group}


pads = st.tuples(*[st.integers(0, 2)] * 4)


@pytest.mark.parametrize("step", [None, "stride", "dilation"])
@many
@given(st.data(), st.tuples(sides, sides, sides, sides), sides, st.sampled_from([50, 1 << 18]))
def test_winograd(step, data, shape, outputs, block):
    size = data.draw(st.sampled_from([(3, 3), (1, 7), (7, 1), (1, 3), (2, 1), (4, 4), (5, 5), (2, 5)]))
    steps = {step: data.draw(st.sampled_from([(2, 2), (1, 2), (3, 1), (2, 3)]))} if step else {}
    spans = [(k - 1) * d for k, d in zip(size, steps.get("dilation", (1, 1)))]
    pad = tuple(data.draw(st.integers(0, span)) for span in spans for _ in range(2))
    choice = data.draw(st.integers(0, 5))

    def best_way(windows, *_):
        return winograd if not step else phases if phases.is_possible(windows) else im2col

    def best_tile(windows, *_):
        tiles = winograd.tiles_for(windows.kernel)
        return tiles[choice % len(tiles)]

    with in_tiny_pieces(block) as patch:
        patch.setattr(convolution, "best_way", best_way)
        patch.setattr(winograd, "best_tile", best_tile)
        shape = min(shape[0], 2), shape[1], shape[2] + spans[0], shape[3] + spans[1]
        check_convolution(shape, outputs, **geometry(size, pad=pad, **steps))


@pytest.mark.parametrize(("way", "groups"), [(narrow, 1), (few_windows, 1), (planar, 1), (planar, 3)])
@many
@given(st.tuples(sides, sides, sides, sides), sides, st.tuples(*[st.integers(1, 3)] * 3), pads, blocks)
def test_other_ways_to_convolve(way, groups, shape, outputs, window, pad, block):
    span = (window[0] - 1) * window[2]
    with in_tiny_pieces(block) as patch:
        patch.setattr(convolution, "best_way", lambda *_: way)
        shape = shape[0], groups * shape[1], shape[2] + span, shape[3] + span
        check_convolution(shape, groups * outputs, **geometry(*window, groups, pad))


@pytest.mark.parametrize(
    ("shape", "outputs", "attributes"),
    [
        pytest.param((5, 64, 15, 15), 72, geometry(), id="Winograd with partial tiles"),
        pytest.param((16, 200, 4, 4), 200, geometry(), id="Winograd with small tiles"),
        pytest.param((1, 64, 50, 46), 64, geometry(pad=(0, 2, 1, 0)), id="Winograd in pieces of one image"),
        pytest.param((2, 96, 17, 17), 96, geometry((1, 5), pad=(0, 0, 2, 2)), id="Winograd along one axis"),
        pytest.param((1, 64, 31, 32), 64, geometry(dilation=2, pad=(2, 2, 2, 2)), id="phases as images"),
        pytest.param((4, 48, 32, 32), 192, geometry(4, stride=2), id="phases as channels"),
        pytest.param((9, 64, 17, 16), 8, geometry(stride=2, pad=(0, 1, 0, 1)), id="pieces of whole images"),
        pytest.param((2, 24, 30, 30), 8, geometry(5, pad=(2, 2, 2, 2)), id="pieces of rows"),
        pytest.param((2, 1, 20, 20), 3, geometry(5, pad=(0, 0, 0, 0)), id="one channel"),
        pytest.param((40, 6, 14, 14), 16, geometry(5, pad=(0, 0, 0, 0)), id="narrow"),
        pytest.param((2, 12, 6, 6), 8, geometry(1, group=2, pad=(0, 0, 0, 0)), id="pointwise in groups"),
        pytest.param((6, 32, 30, 30), 32, geometry(group=8), id="planar"),
        pytest.param((600, 8, 6, 6), 8, geometry(group=8), id="depthwise"),
        pytest.param((2, 8, 9, 9), 8, geometry(stride=2, group=8), id="depthwise with a stride"),
    ],
)
def test_convolution_at_real_sizes(shape, outputs, attributes):
    check_convolution(shape, outputs, **attributes)


@many
@given(st.tuples(*[st.integers(1, 3)] * 4), st.integers(1, 3), st.integers(1, 3), st.permutations(range(4)), blocks)
def test_pooling_in_any_memory_order(shape, size, stride, order, block):
    attributes = {"kernel_size": (size,) * 2, "strides": (stride,) * 2, "pad_mode": "same", "data_format": "NCHW"}
    x = randn(*shape[:2], shape[2] + 3, shape[3] + 3).round()
    laid_out = ops.transpose(Tensor(x.transpose(order)), tuple(np.argsort(order).tolist()))
    with in_tiny_pieces(block):
        y, mean = ops.MaxPool(**attributes)(laid_out), ops.AvgPool(**attributes)(laid_out)
        dy = randn(*y.shape)
        dx = op.MaxPoolGrad(**attributes)(laid_out, y, Tensor(dy))
    expected = windows.max_pool(x, dy, None, **attributes)
    assert_close(y, expected[0])
    assert_close(dx, expected[2])
    assert_close(mean, windows.average_pool(x, None, **attributes)[0])


def test_an_infinite_gradient_reaches_only_the_maximum():
    dx = op.MaxPoolGrad(2)(tensor([[[[1, 2], [4, 3]]]]), tensor([[[[4]]]]), tensor([[[[np.inf]]]]))
    assert_close(dx, [[[[0, 0], [np.inf, 0]]]])


@pytest.mark.parametrize("offset", [0, 3.9, 4.1, 1000])
@pytest.mark.parametrize("shape", [(64, 3, 56, 56), (100_003, 3, 1, 1)])
def test_batch_norm_is_accurate_near_zero_and_far_from_it(shape, offset):
    x, dy, ones, axes = randn(*shape) + np.float32(offset), randn(*shape, seed=1), np.ones(3), (0, 2, 3)
    y, mean, variance, *_ = ops.BatchNorm(True)(Tensor(x), tensor(ones), tensor(0 * ones), None, None)
    standard = normalization.standard(x.astype(float), axes, 1e-5)
    assert_close(mean, x.mean(axes, float), rtol=1e-7, atol=1e-7)
    assert_close(variance, x.var(axes, float), rtol=1e-6)
    assert_close(y, standard, atol=1e-4 if offset > 5 else 1e-5)
    dx = op.BatchNormGrad(True)(Tensor(dy), Tensor(x), tensor(ones), mean, variance)[0]
    along = dy.mean(axes, float, keepdims=True) + standard * (dy * standard).mean(axes, keepdims=True)
    assert_close(dx, (dy - along) / np.sqrt(x.var(axes, float, keepdims=True) + 1e-5), atol=1e-5)


@many
@given(st.lists(st.integers(0, 4), max_size=40), st.integers(1, 6), st.sampled_from([np.add, np.maximum, np.multiply]))
def test_the_updates_of_a_row_are_merged(rows, width, ufunc):
    rows = np.array(rows, int)
    updates = randn(len(rows), width, dtype=float)
    distinct, merged = _rows.merged(ufunc, rows, updates)
    assert sorted(distinct) == sorted({*rows})
    for row, result in zip(distinct, merged):
        np.testing.assert_allclose(result, ufunc.reduce(updates[rows == row]), atol=1e-12)


@pytest.mark.parametrize("reads_gates", [False, True])
@pytest.mark.parametrize("block", [4, 2000])
@pytest.mark.parametrize(("name", "order"), [("LSTM", "ifgo"), ("LSTM", "igfo"), ("GRU", "rzh"), ("GRU", "zrh")])
def test_long_scans(name, order, block, reads_gates):
    """Generated ones are too short for several runs of steps, and always have a gradient for the gates."""
    scan, width = getattr(op, f"{name}Scan")(order), 4 * len(order)
    shapes = (17, 7, width), *[(7, 4)] * (len(order) - 2), (width, 4)

    def outcome():
        inputs = [Tensor(randn(*shape, seed=seed) / 2) for seed, shape in enumerate(shapes)]
        gradients = ops.GradOperation(get_all=True)(lambda *xs: scan(*xs)[: 3 if reads_gates else 1])(*inputs)
        return [x.asnumpy() for x in (*scan(*inputs), *gradients)]

    with by_plain_formulas():
        plain = outcome()
    with in_tiny_pieces(block):
        for ours, expected in zip(outcome(), plain):
            np.testing.assert_allclose(ours, expected, atol=1e-4)


@pytest.mark.parametrize(
    ("function", "exact"), [(ops.Erf(), special.erf), (ops.Elu(), lambda x: np.maximum(x, np.expm1(x.clip(max=0))))]
)
def test_other_formulas_keep_the_relative_precision(function, exact):
    sizes = np.concatenate([np.geomspace(1e-30, 1e30, 10_000), np.linspace(0, 6, 50_000), [np.inf, np.nan]])
    x = np.float32([sizes, -sizes])
    assert_close(function(Tensor(x)), exact(x.astype(float)), rtol=5e-7, atol=0)
    assert function(Tensor(x)).asnumpy().ravel()[-2] == -1


def test_rectifiers_on_every_float16():
    x = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    dy = x[::-1]
    with np.errstate(invalid="ignore"):
        expected = np.maximum(x, 0), np.where(x > 0, dy, 0), np.where((x > 0) & (x <= 6), dy, 0)
    results = ops.relu(Tensor(x)), op.ReluGrad()(Tensor(dy), Tensor(x)), op.ReLU6Grad()(Tensor(dy), Tensor(x))
    for ours, theirs in zip(results, expected):
        assert_close(ours, theirs, np.float16, rtol=0, atol=0)


@pytest.mark.parametrize("way", [narrow, few_windows, planar])
def test_other_ways_with_three_spatial_axes(way):
    x, w, dy = randn(2, 2, 4, 5, 6), randn(3, 2, 2, 3, 2), randn(2, 3, 3, 3, 3)
    y, dx, dw = windows.convolution(x, w, dy, (2, 3, 2), "valid", 0, (1, 1, 2), (1, 1, 1), 1)
    convolve = ops.Conv3D(3, (2, 3, 2), stride=(1, 1, 2))
    with in_tiny_pieces() as patch:
        patch.setattr(convolution, "best_way", lambda *_: way)
        gradients = ops.GradOperation(get_all=True, sens_param=True)(convolve)(Tensor(x), Tensor(w), Tensor(dy))
        for ours, expected in zip((convolve(Tensor(x), Tensor(w)), *gradients), (y, dx, dw)):
            assert_close(ours, expected, atol=1e-5)
