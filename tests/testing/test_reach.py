"""Faults that show only on unusual inputs are found, and right kernels that round otherwise than ours pass."""

import numpy as np
import pytest
from scipy.special import expit

from msops import Tensor, nn, ops
from msops.testing import Call, calls, check_backend, check_grad, check_op
from tests.testing import faults

WORKSPACE = np.empty(10**5, np.float32)


def whole_tiles(a, b, transpose_a, transpose_b):
    a, b = (x.T if is_turned else x for x, is_turned in [(a, transpose_a), (b, transpose_b)])
    kept = len(b) // 8 * 8 or len(b)
    return a[:, :kept] @ b[:kept]


def over(axis):
    return tuple(np.ravel(axis).astype(int)) or None


WRONG = {
    "log(1 + x)": ("Log1p", lambda x: np.log(1 + x)),
    "tanh by exponentials": ("Tanh", lambda x: np.sinh(x) / np.cosh(x)),
    "float64 in float32": ("Sin", lambda x: np.sin(x.astype(np.float32)).astype(x.dtype)),
    "halves upwards": ("Round", lambda x: np.floor(x + 0.5).astype(x.dtype)),
    "integers through floats": ("Abs", lambda x: np.abs(x.astype(float)).astype(x.dtype)),
    "infinity times zero": ("ReLU", lambda x: x * (x > 0)),
    "a block of 256": ("ZerosLike", lambda x: (np.arange(x.size) > 255).astype(x.dtype).reshape(x.shape)),
    "a guarded division": ("RealDiv", lambda x, y: ops.DivNoNan()(Tensor(x), Tensor(y))),
    "rank 5": ("Neg", lambda x: x if x.ndim == 5 else -x),
    "negative strides": ("Neg", lambda x: -(np.flip(x) if min(x.strides, default=0) < 0 else x)),
    "a hidden ceiling": ("ReLU", lambda x: np.minimum(np.maximum(x, np.zeros_like(x)), x.dtype.type(6))),
    "a workspace": ("Neg", lambda x: np.negative(x, out=WORKSPACE.view(x.dtype)[: x.size].reshape(x.shape))),
}


# Each is right but for large values, long sums or no values at all, so only one dtype is tried.
WRONG_AT_THE_ENDS = {
    "Softmax": ("float32", lambda x, axis: np.exp(x) / np.exp(x).sum(axis, keepdims=True)),
    "Sub": ("int64", lambda x, y: np.asarray(np.subtract(x, y)).astype(np.int32).astype(np.int64)),
    "MatMul": ("float64", whole_tiles),
    "ReduceMean": ("float16", lambda x, axis, keep_dims: mean_of_a_half_sum(x, over(axis), keep_dims)),
    "ReduceSum": ("int32", lambda x, axis, keep_dims: x.sum(over(axis), x.dtype, keepdims=keep_dims) + 0 * x.max()),
}


def mean_of_a_half_sum(x, axes, keep_dims):
    total, mean = (reduce(x, axes, float, keepdims=keep_dims) for reduce in (np.sum, np.mean))
    return np.where(np.isinf(np.float16(total)), np.float16(total), np.float16(mean))


def backwards_sum(x, axis, keep_dims):
    return np.flip(np.flip(x).copy().sum(over(axis), keepdims=keep_dims))


RIGHT = {
    "ReduceSum": backwards_sum,
    "Sigmoid": lambda x: (1 + np.tanh(x / 2)) / 2,
    "Softplus": lambda x: np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x))),
    "Tan": lambda x: np.sin(x) / np.cos(x),
}


@pytest.mark.parametrize("name, function", WRONG.values(), ids=WRONG)
def test_a_wrong_kernel_is_found(name, function):
    with pytest.raises(AssertionError, match=name):
        check_op(name, function)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", WRONG_AT_THE_ENDS)
def test_a_kernel_that_is_right_on_ordinary_inputs_is_found(name):
    dtype, function = WRONG_AT_THE_ENDS[name]
    with pytest.raises(AssertionError, match=name):
        check_op(name, function, dtypes=[dtype], non_finite=False)


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_kernel_passes(name):
    report = check_op(name, RIGHT[name], dtypes=["float32"], examples=150)
    assert report.calls == report.checked["values"] == report.dtypes["float32"] == 150
    assert report.ranges["float32"][1] > 1e38 and report.traits["nan"] and "float32: 150, from -3.4e+38" in str(report)


def test_what_cannot_be_drawn_is_refused():
    for attempt in check_op, calls:
        with pytest.raises(ValueError, match="Softmax never draws int32"):
            attempt("Softmax", dtypes=["float32", "int32"])
    with pytest.raises(ValueError, match="never draws NaN"):
        check_op("LogicalNot", non_finite=True)
    with pytest.raises(AssertionError, match="complex"):
        check_op("Neg", lambda x: -x.conj(), dtypes=["complex64"])


def test_the_program_has_the_lambda_that_failed():
    functions = [lambda x: np.abs(x), lambda x: np.abs(x) + 1, lambda x: np.abs(x) + 2]
    with pytest.raises(AssertionError, match=r"implementation = lambda x: np.abs\(x\) \+ 1\n"):
        check_op("Abs", functions[1])


def test_shares_at_a_tie_must_add_up():
    def larger(x, y):
        return x * ops.Cast()(x > y, x.dtype) + y * ops.Cast()(y > x, x.dtype) + ops.stop_gradient(x * (x == y))

    check_grad(ops.Maximum(), np.ones(3), np.ones(3))
    check_grad(lambda x: ops.Sort()(x)[0], np.ones(5))
    with pytest.raises(AssertionError, match="is 0, but differences give 1, as these equal values move together"):
        check_grad(larger, np.ones(1), np.ones(1))


def test_the_search_finds_a_tie_by_itself():
    class Smaller(faults.Scale):
        def kernel(self, x, factor):
            return np.minimum(x, factor)

        def grad(self, dout, x, factor):
            return dout * ops.Cast()(x < factor, dout.dtype), dout * ops.Cast()(factor < x, dout.dtype)

    with pytest.raises(AssertionError, match="equal values move together"):
        check_op(Smaller)


class Foreign(nn.Cell):
    """It wraps a float32 routine."""

    def __init__(self, rule):
        super().__init__()
        self.rule = rule

    def construct(self, x):
        return Tensor(expit(x.asnumpy().astype(np.float32)))

    def bprop(self, x, out, dout):
        return (self.rule(dout) * out * (1 - out),)


def test_a_float32_routine_is_judged_coarsely(pynative):
    x = np.float32([-1, 0.5, 2])
    check_grad(Foreign(lambda dout: dout), x, order=1)
    with pytest.raises(AssertionError, match="rounds to float32"):
        check_grad(Foreign(lambda dout: 1.1 * dout), x, order=1)
    with pytest.raises(AssertionError, match="-64 times the incoming gradient"):
        check_grad(Foreign(ops.Abs()), x, order=1)


def test_a_gradient_must_survive_float16():
    class Guarded(faults.Norm):
        def grad(self, dout, x, out):
            return dout * (x / (out + 1e-20))

    with pytest.raises(AssertionError, match="but nan in float16"):
        check_op(Guarded, call=Call(np.float16([0, 1])), order=1)
    with pytest.raises(AssertionError, match="nan in float16"):
        check_op(Guarded, order=1)


class Product(ops.PrimitiveWithInfer):
    def infer_shape(self, x, y):
        return x

    def infer_dtype(self, x, y):
        return x

    def vm_impl(self, x, y):
        return Tensor(np.asarray(x.asnumpy() * y.asnumpy()))

    def get_bprop(self):
        return lambda x, y, out, dout: (dout * y, ops.ReduceSum()(dout * x))

    @classmethod
    def sample(cls, draw):
        return Call(draw.floats(draw.shape()), draw.floats(()))


@pytest.mark.parametrize(
    "method, wrong, message",
    [
        ("infer_shape", lambda self, x, y: y, "`infer_shape` gives the shape"),
        ("infer_dtype", lambda self, x, y: Tensor(1.0).dtype, "`infer_dtype` gives the dtype"),
        ("infer_value", lambda self, x, y: x, "from `infer_value`"),
        ("get_bprop", lambda self: lambda x, y, out, dout: (dout * y, dout * x), "the bprop gives .* for 'y'"),
        ("get_bprop", lambda self: lambda x, y, out, dout: (dout, y), "differences give"),
    ],
)
def test_a_legacy_primitive_is_held_to_its_promises(method, wrong, message):
    assert check_op(Product, examples=5).checked["derivatives"]
    with pytest.raises(AssertionError, match=message):
        check_op(type("Wrong", (Product,), {method: wrong}))


def test_a_cell_gets_generated_inputs_and_is_left_as_it_was(both_modes):
    class Capped(nn.Cell):
        def construct(self, x):
            return ops.ReLU6()(x)

        def bprop(self, x, out, dout):
            return (dout * ops.Cast()(x > 0, x.dtype),)

    def rows(draw):
        return Call(draw.floats((draw.side(2), 3)))

    norm = nn.BatchNorm1d(3).set_train()
    assert check_op(norm, sample=rows, examples=6).checked["derivatives"]
    assert not norm.moving_mean.asnumpy().any()
    with pytest.raises(AssertionError, match=r"(?s)is 1, but differences give 0.*check_op\(Capped, "):
        check_op(Capped, sample=rows)


def test_a_back_end_is_excused_only_as_listed(tmp_path):
    def exp(x):
        if x.dtype == np.float16:
            raise NotImplementedError
        return np.exp(x)

    backend = {"ReLU": faults.drops_nan, "exp": exp, "Exp_grad": lambda dout, x: dout * exp(x)}
    (listed := tmp_path / "failures.txt").write_text("# Ours\n\nReLU in output if nan: It gives 0.\nExp: Mended.\n")
    coverage = check_backend(backend, listed, examples=150, dtypes=["float16", "float32"])
    assert [trial.verdict for trial in coverage.operators.values()] == ["passes", "fails as listed"]
    assert coverage.operators["Exp"].declined and coverage.unused == ["failures.txt:4"] and "Abs" in coverage.missing
    with pytest.raises(AssertionError, match="(?s)ReLU +fails .*but 6"):
        check_backend({"ReLU": lambda x: np.minimum(faults.drops_nan(x), x.dtype.type(6))}, listed)
    with pytest.raises(AssertionError, match=r"gradients\[0\]"):
        check_backend({"Exp_grad": lambda dout, x: np.abs(dout) * np.exp(x)})
    with pytest.raises(ValueError, match="Did you mean Softmax"):
        check_backend({"Sofmax": exp})
    listed.write_text("ReLU when nan: It gives 0.")
    with pytest.raises(ValueError, match="failures.txt:1: expected"):
        check_backend(backend, listed)
