import os
import sys
import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import mutually_broadcastable_shapes

from msops.core.tuning import blas, blocks, threads
from tests.helpers import randn
from tests.pieces import in_tiny_pieces

many = settings(max_examples=max(60, settings().max_examples))


def in_another_order(x, flip):
    return np.asfortranarray(x)[::-1] if flip and x.ndim else x


@many
@given(st.integers(0, 100), st.floats(0, 40), st.integers(1, 8))
def test_runs_cover_everything_once(length, most, cores):
    with in_tiny_pieces(cores=cores):
        assert [i for run in blocks.runs(length, most) for i in range(length)[run]] == [*range(length)]


@many
@given(mutually_broadcastable_shapes(num_shapes=2, min_side=0, max_side=5, max_dims=4), st.booleans(), st.booleans())
def test_elementwise_work_equals_numpy(shapes, flip_x, flip_y):
    x, y = (in_another_order(np.asarray(randn(*s)), flip) for s, flip in zip(shapes.input_shapes, (flip_x, flip_y)))
    with in_tiny_pieces():
        for function in np.subtract, np.less, lambda x, y: x * y - 1:
            np.testing.assert_array_equal(blocks.applied(function, x, y), function(x, y), strict=True)
        assert blocks.contiguous(x).tobytes("A") == x.tobytes()


@many
@given(mutually_broadcastable_shapes(signature="(m,k),(k,n)->(m,n)", max_dims=2, max_side=4), st.sampled_from([1, 40]))
def test_products_equal_numpy(shapes, stretch):
    a, b = (randn(*shape, dtype=float) for shape in shapes.input_shapes)
    a, b = a.repeat(stretch, -1), b.repeat(stretch, -2)
    with in_tiny_pieces():
        np.testing.assert_allclose(blocks.matmul(a, b), a @ b, atol=1e-12)
        np.testing.assert_allclose(blocks.matmul(a, a.swapaxes(-1, -2)), a @ a.swapaxes(-1, -2), atol=1e-12)


def test_pieces_run_side_by_side_and_blas_gets_its_threads_back():
    meeting, before = threading.Barrier(3, timeout=60), blas._counts()
    with in_tiny_pieces():
        assert threads.each(lambda n: (n, meeting.wait() < 3, max(blas._counts(), default=1)), [5, 6, 7]) == [
            (n, True, 1) for n in (5, 6, 7)
        ]
    assert blas._counts() == before


def test_an_error_in_any_piece_reaches_the_caller():
    with in_tiny_pieces():
        with pytest.raises(ZeroDivisionError):
            threads.each(lambda n: 1 / n, [3, 2, 1, 0, 1])
        assert threads.each(abs, [-1, -2]) == [1, 2]


def test_no_thread_keeps_an_array():
    x = np.ones(100)
    before = sys.getrefcount(x)
    with in_tiny_pieces():
        for _ in range(200):
            blocks.for_blocks(lambda block: np.negative(block, out=block), x)
            assert sys.getrefcount(x) == before


def test_several_threads_may_ask_at_once():
    x, results = randn(50, 20), []
    with in_tiny_pieces():
        askers = [threading.Thread(target=lambda: results.append(blocks.applied(np.add, x, x))) for _ in range(8)]
        for thread in askers:
            thread.start()
        for thread in askers:
            thread.join()
    np.testing.assert_array_equal(results, [2 * x] * 8)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_child_makes_threads_of_its_own():
    meeting = threading.Barrier(2, timeout=20)
    with in_tiny_pieces():
        threads.each(abs, [1, 2, 3])
        if not (child := os.fork()):
            try:
                threads.each(lambda _: meeting.wait(), [1, 2])
                os._exit(0)
            finally:
                os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
