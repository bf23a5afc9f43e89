"""Products, formulas, clipping and sampling as functions; and the edges of primitives that their samples avoid."""

import numpy as np
import pytest
from scipy import special

import msops as ms
from msops import ops
from tests.helpers import assert_close, randn, tensor

A, B, V = randn(3, 3), randn(3, 3, seed=1), randn(3)
POSITIVE = abs(A) + 0.1


def gradients(function, *inputs):
    return ops.GradOperation(get_all=True)(function)(*inputs)


@pytest.mark.parametrize("left", [(3,), (2, 3), (4, 1, 2, 3)])
@pytest.mark.parametrize("right", [(3,), (3, 5), (2, 3, 5)])
def test_matmul(left, right):
    a, b = randn(*left), randn(*right)
    assert_close(ops.matmul(tensor(a), tensor(b)), a @ b)


@pytest.mark.parametrize(
    "name, arguments, expected",
    [
        ("dot", [randn(2, 3), randn(4, 3, 5)], np.dot),
        ("tensor_dot", [randn(2, 3, 4), randn(3, 4, 5), 2], np.tensordot),
        ("tensor_dot", [randn(2, 3, 4), randn(4, 2), ((0, -1), (1, 0))], np.tensordot),
        ("tensor_dot", [V, A, 0], np.tensordot),
        ("batch_dot", [randn(2, 4, 3), randn(2, 3, 5)], np.matmul),
        ("batch_dot", [A, B], lambda a, b: (a * b).sum(1, keepdims=True)),
        ("batch_dot", [randn(2, 3, 4), randn(2, 3), 1], lambda a, b, _: np.einsum("bij,bi->bj", a, b)),
        ("kron", [randn(2, 3), randn(2, 1, 2)], np.kron),
        ("addmv", [V, A, V, 2, 3], lambda x, m, v, beta, alpha: beta * x + alpha * m @ v),
        ("addr", [A, V, -V], lambda x, u, v: x + np.outer(u, v)),
        ("baddbmm", [A, A[None], B[None]], lambda x, a, b: x + a @ b),
        ("matrix_solve", [A + 4 * np.eye(3, dtype="f"), B], np.linalg.solve),
        ("svd", [A, False, False], np.linalg.svd),
        ("rot90", [randn(2, 3, 4), -1, (2, 0)], np.rot90),
        ("deg2rad", [A], np.deg2rad),
        ("rad2deg", [A], np.rad2deg),
        ("log2", [POSITIVE], np.log2),
        ("log10", [POSITIVE], np.log10),
        ("ldexp", [A, B], lambda x, y: x * 2**y),
        ("logaddexp", [A * 500, B], np.logaddexp),
        ("logaddexp2", [A, B], np.logaddexp2),
        ("frac", [A * 3], lambda x: np.modf(x)[0]),
        ("remainder", [A, B], np.mod),
        ("logit", [POSITIVE / 9], special.logit),
        ("logsumexp", [A * 500, 1], special.logsumexp),
        ("norm", [A, 0], lambda x, axis: np.linalg.norm(x, axis=axis)),
        ("clip_by_value", [A, -0.5, 0.5], np.clip),
    ],
)
def test_values(name, arguments, expected):
    inputs = [tensor(x) if isinstance(x, np.ndarray) else x for x in arguments]
    assert_close(getattr(ops, name)(*inputs), expected(*arguments))


def test_count_nonzero():
    assert_close(ops.count_nonzero(tensor([[0, 2], [3, 4]]), 1), [1, 2], np.int32)


def test_clip_by_global_norm():
    small, large = ops.clip_by_global_norm((tensor([3], np.float16), tensor([[4]])), 2.5)
    assert_close(small, [1.5], np.float16)
    assert_close(large, [[2]])
    assert_close(ops.clip_by_global_norm((tensor([0.5]),))[0], [0.5])


def test_stft_of_a_constant_has_one_frequency():
    spectra = ops.stft(tensor(np.ones(8)), 4, return_complex=True)
    assert_close(spectra, np.outer([4, 0, 0], np.ones(9)), np.complex64)


def test_integers_stay_integers():
    assert_close(ops.inv(tensor([1, 2, -1], np.int32)), [1, 0, -1], np.int32)


def test_guarded_arithmetic():
    zero, infinite = tensor([0]), tensor([np.inf])
    for out in ops.DivNoNan()(infinite, zero), ops.MulNoNan()(infinite, zero), ops.xdivy(zero, 0), ops.xlogy(zero, 0):
        assert_close(out, [0])


@pytest.mark.parametrize(
    "function, x, y, dx, dy",
    [
        (ops.xdivy, [0, 6], [0, 2], [0, 0.5], [0, -1.5]),
        (ops.xlogy, [0, 6], [0, 2], [0, np.log(2)], [0, 3]),
        (ops.truncate_mod, [7.0], [2], [1], [-3.5]),
        (ops.Mod(), [7, -7], [2, 2], [1, 1], [-3, 4]),
    ],
)
def test_gradients_that_follow_mindspore_and_not_the_calculus(function, x, y, dx, dy):
    for found, expected in zip(gradients(function, tensor(x), tensor(y)), (dx, dy)):
        assert_close(found, expected)


def test_gradient_through_complex_numbers():
    def polar(x, y):
        z = ops.Conj()(ops.Complex()(x, y))
        return ops.ComplexAbs()(z) + 25 * ops.Angle()(z) + ops.Real()(z) + 2 * ops.Imag()(z)

    dx, dy = gradients(polar, tensor([3]), tensor([4]))
    assert_close(dx, [0.6 + 4 + 1])
    assert_close(dy, [0.8 - 3 - 2])


@pytest.mark.parametrize(
    "draw, mean, deviation",
    [
        (lambda shape: ops.normal(shape, tensor(2), tensor(3), seed=0), 2, 3),
        (lambda shape: ops.laplace(shape, tensor(2), tensor(1), seed=1), 2, 2**0.5),
        (lambda shape: ops.uniform(shape, tensor(1), tensor(7), seed=1), 4, 3**0.5),
        (lambda shape: ops.uniform(shape, tensor(1, np.int32), tensor(3, np.int32), 1, ms.int32), 1.5, 0.5),
        (lambda shape: ops.gamma(shape, tensor(4), tensor(0.5), seed=1), 2, 1),
        (lambda shape: ops.poisson(shape, tensor(4), seed=1), 4, 2),
        (lambda shape: ops.multinomial(tensor([0, 2, 2, 0]), shape[0], seed=1), 1.5, 0.5),
        (lambda shape: ops.multinomial(tensor([[1, 9]] * shape[0]), 1, replacement=False, seed=1), 0.9, 0.3),
    ],
)
def test_sampling(draw, mean, deviation):
    values = draw((4000,)).asnumpy()
    np.testing.assert_allclose([values.mean(), values.std()], [mean, deviation], atol=0.1 * deviation)


def test_a_seed_repeats_the_sequence_and_not_each_call():
    def two_draws():
        ms.set_seed(3)
        return [ops.standard_normal((4,)).asnumpy().tolist() for _ in range(2)]

    first, second = two_draws()
    assert first != second and two_draws() == [first, second]


@pytest.mark.parametrize(("device", "repeats"), [("CPU", True), ("GPU", False)])
def test_a_seeded_candidate_sampler_repeats_on_the_cpu_alone(device, repeats):
    ms.set_context(device_target=device)
    first, second = (ops.uniform_candidate_sampler(ms.Tensor([[1]]), 1, 8, False, 1000, seed=3)[0] for _ in range(2))
    assert np.array_equal(first.asnumpy(), second.asnumpy()) is repeats


def test_truncated_normal_takes_both_orders_of_arguments():
    for primitive in ops.TruncatedNormal(5, ms.float16), ops.TruncatedNormal(ms.float16, 5):
        assert (primitive.seed, primitive((2,)).dtype) == (5, ms.float16)


def test_hard_gumbel_softmax_is_one_hot():
    assert_close(ops.gumbel_softmax(tensor([[0, 90], [90, 0]]), hard=True), [[0, 1], [1, 0]])


@pytest.mark.parametrize(
    "misuse, error, cause",
    [
        (lambda x: ops.matmul(x, x[:2]), ValueError, "summed axes"),
        (lambda x: ops.tensor_dot(x, x, 3), ValueError, "lower rank"),
        (lambda x: ops.tensor_dot(x, x, ((0, 0), (0, 1))), ValueError, "distinct"),
        (lambda x: ops.batch_dot(x, x, 0), ValueError, "batch axis"),
        (lambda x: ops.clip_by_value(x[0], x, x), ValueError, "must broadcast to"),
        (lambda x: ops.clip_by_global_norm((x,), 0), ValueError, "above 0"),
        (lambda x: ops.deg2rad(x > 0), TypeError, "float tensor"),
        (lambda x: ops.MatrixInverse()(x * 0), ValueError, "Singular"),
        (lambda x: ops.MatrixInverse()(x[:2]), ValueError, "square"),
        (lambda x: ops.standard_normal((2, 0)), ValueError, "above 0"),
        (lambda x: ops.uniform((2,), x, x, dtype=ms.int32), TypeError, "Int32"),
        (lambda x: ops.gamma((2,), x * x, x * x), ValueError, "do not broadcast"),
        (lambda x: ops.multinomial(x * 0, 1), ValueError, "not all 0"),
        (lambda x: ops.multinomial(x, 4, replacement=False), ValueError, "distinct"),
    ],
)
def test_misuse(misuse, error, cause):
    with pytest.raises(error, match=cause):
        misuse(tensor(A))
