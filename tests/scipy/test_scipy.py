"""mindspore.scipy against NumPy's algebra and finite differences."""

import numpy as np
import pytest

from msops import CSRTensor, Tensor, ops
from msops.scipy import linalg, optimize
from msops.scipy.ops import Eig, SolveTriangular
from msops.scipy.sparse.linalg import bicgstab, cg, gmres

RNG = np.random.default_rng(0)
A = RNG.normal(size=(4, 4)) + 3 * np.eye(4)[[2, 0, 3, 1]]  # it needs pivots
DEFINITE, B = A @ A.T, RNG.normal(size=4)


def close(got, want, tolerance=1e-8):
    np.testing.assert_allclose(np.asarray(got), want, rtol=tolerance, atol=tolerance)


def differences(function, x):
    steps = 1e-6 * np.eye(x.size).reshape(-1, *x.shape)
    return np.reshape([(function(x + step) - function(x - step)) / 2e-6 for step in steps], x.shape)


@pytest.mark.parametrize("lower", [False, True])
def test_cholesky_solves(lower):
    factor = np.linalg.cholesky(DEFINITE)
    close(linalg.cholesky(Tensor(DEFINITE), lower), factor if lower else factor.T)
    close(linalg.cho_solve(linalg.cho_factor(Tensor(DEFINITE), lower), Tensor(B)), np.linalg.solve(DEFINITE, B))


def test_lu_multiplies_back_and_solves_both_ways():
    for matrix in A, A[:3], A[:, :3]:
        p, lower, upper = (part.asnumpy() for part in linalg.lu(Tensor(matrix)))
        close(p @ lower @ upper, matrix)
        close(linalg.lu(Tensor(matrix), permute_l=True)[0], p @ lower)
    for trans, matrix in enumerate([A, A.T]):
        close(linalg.lu_solve(linalg.lu_factor(Tensor(A)), Tensor(B), trans), np.linalg.solve(matrix, B))


def test_integers_become_float64():
    inverse = linalg.inv(Tensor(np.array([[2, 1], [1, 1]], np.int32))).asnumpy()
    assert (inverse.dtype, inverse.tolist()) == (np.float64, [[1, -1], [-1, 2]])
    blocks = linalg.block_diag(Tensor([1, 2]), Tensor([[3], [4]]))
    assert blocks.asnumpy().tolist() == [[1, 2, 0], [0, 0, 3], [0, 0, 4]]


def test_eigenvectors():
    values, vectors = (part.asnumpy() for part in Eig()(Tensor(A)))
    close(A @ vectors, vectors * values)


@pytest.mark.parametrize(
    "function",
    [
        lambda a: linalg.solve_triangular(a, a[0], "T", lower=True),
        lambda a: linalg.solve_triangular(a, a, unit_diagonal=True),
        lambda a: SolveTriangular()(ops.stack([a, a.T]), a[:2]),
        lambda a: linalg.cholesky((a + a.T) / 2),
        lambda a: linalg.cho_solve(linalg.cho_factor((a + a.T) / 2), a[0] ** 2),
        lambda a: linalg.eigh(a, eigvals_only=True),
        lambda a: linalg.eigh(a, lower=False)[1] ** 2,
        lambda a: cg((a + a.T) / 2, a[0] ** 2, tol=1e-13)[0],
        lambda a: gmres(a + ops.sin(a * Tensor(B)), a[0] ** 2, tol=1e-13, M=Tensor(np.diag(1 + B**2)))[0],
        lambda a: bicgstab(lambda x: (a * x).sum(1) + a[0, 1] * x[::-1], Tensor(B), tol=1e-13)[0],
    ],
)
def test_gradients(function):
    def loss(a):
        out = function(a)
        return (out * Tensor(np.cos(np.arange(out.size)).reshape(out.shape))).sum()

    close(ops.grad(loss)(Tensor(DEFINITE)), differences(lambda a: float(loss(Tensor(a))), DEFINITE), 1e-5)


def test_an_iterative_solver_refuses_a_second_gradient():
    with pytest.raises(RuntimeError, match="first order"):
        ops.grad(ops.grad(lambda a: cg(a, Tensor(B))[0].sum()))(Tensor(DEFINITE))


@pytest.mark.parametrize("solver", [cg, bicgstab, gmres])
def test_iterative_solvers_take_sparse_matrices_and_tell_of_too_few_rounds(solver):
    indptr, indices = np.arange(0, 17, 4, np.int32), np.tile(np.arange(4, dtype=np.int32), 4)
    sparse = CSRTensor(Tensor(indptr), Tensor(indices), Tensor(DEFINITE.ravel()), (4, 4))
    x, status = solver(sparse, Tensor(B), tol=1e-10)
    close(x, np.linalg.solve(DEFINITE, B))
    assert int(status) == 0
    assert int(solver(sparse, Tensor(B), maxiter=1, **({"restart": 1} if solver is gmres else {}))[1]) == 1


@pytest.mark.parametrize("method", ["BFGS", "lbfgs"])
def test_minimisers_find_the_floor_of_a_valley(method):
    def valley(x, depth):
        return depth * (x[1] - x[0] ** 2) ** 2 + (1 - x[0]) ** 2

    found = optimize.minimize(valley, Tensor(np.array([-1.2, 1])), (100,), method)
    close(found.x, [1, 1], 1e-5)
    assert found.success
    assert optimize.minimize(valley, Tensor(np.array([-1.2, 1])), (100,), method, options={"maxiter": 2}).status == 1


def test_a_line_search_doubles_its_step():
    found = optimize.line_search(lambda x: (x**2).sum(), Tensor([30.0]), Tensor([-1.0]))
    assert (found.failed, found.a_k, found.f_k, found.nit) == (False, 4, 26**2, 3)


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (ValueError, lambda: linalg.inv(Tensor(A[:2]))),
        (TypeError, lambda: linalg.inv(Tensor(A.astype(np.float16)))),
        (ValueError, lambda: linalg.eigh(Tensor(A), Tensor(A))),
        (TypeError, lambda: cg(Tensor(A), Tensor(B.astype(np.float32)))),
        (ValueError, lambda: optimize.minimize(ops.reduce_sum, Tensor(B), method="Newton")),
    ],
)
def test_bad_input(error, call):
    with pytest.raises(error):
        call()
