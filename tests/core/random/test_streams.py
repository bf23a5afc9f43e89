import multiprocessing
import os
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from msops import nn, ops
from msops.core.random import engines, philox, seed
from msops.core.settings import context
from msops.core.tensor import Tensor
from msops.core.weights import initializer as init
from msops.core.weights.parameter import Parameter
from msops.train.checkpoints import load_param_into_net


def noise(*seeds):
    return tuple(ops.StandardNormal(*seeds)((3,)).asnumpy().tolist())


def test_engines_give_the_words_that_their_specifications_name():
    # The C++ standard gives the 10000th word of each, and Random123 a test vector.
    assert engines.Minimal(1).words(10000)[-1] + 1 == engines.Minimal(1, skip=9999).word() + 1 == 1043618065
    assert engines.Twister(5489).words(10000)[-1] == 4123659995
    assert philox.words(0, 0, np.arange(1)).tolist() == [[0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]]


@pytest.mark.parametrize("kind", [engines.Minimal, engines.Twister])
def test_single_draws_agree_with_arrays(kind):
    one, other = kind(3), kind(3)
    assert [one.below(10**9 + 7) for _ in range(300)] == other.integers(10**9 + 7, 300).tolist()
    one, other = kind(3), kind(3)
    np.testing.assert_allclose([one.normal() for _ in range(300)], other.normals(300), atol=1e-4)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_workers_draw_different_noise_that_a_seed_repeats():
    def run():
        seed.set_seed(4)
        drawn = [noise()]
        for _ in range(2):
            with multiprocessing.get_context("fork").Pool(1) as pool:
                drawn.append(pool.apply_async(noise).get(20))
        return [*drawn, noise()]

    first = run()
    assert len(set(first)) == 4
    assert run() == first


def test_threads_never_get_the_same_seeds():
    with ThreadPoolExecutor(4) as pool:
        pairs = list(pool.map(lambda _: seed.next_seeds("test", None), range(2000)))
    assert len(set(pairs)) == 2000


def test_a_trial_is_undone_for_its_own_thread_alone():
    own, others = ops.UniformReal(seed=3), []
    with seed.streams_kept():
        tried = noise(), own((3,)).asnumpy().tolist()
        thread = threading.Thread(target=lambda: others.append(seed.stream("other").random()))
        thread.start()
        thread.join()
    assert (noise(), own((3,)).asnumpy().tolist()) == tried
    assert seed.stream("other").random() != others[0]


def test_noise_is_frozen_only_for_a_script_that_asks_for_the_cpu():
    draw = ops.StandardNormal(seed=3)
    first, second = (draw((3,)).asnumpy().tolist() for _ in range(2))
    assert first != second
    context.set_context(device_target="CPU")
    assert draw((3,)).asnumpy().tolist() == first


def test_a_weight_that_is_replaced_unread_is_never_drawn_yet_takes_its_turn(monkeypatch):
    expected = [nn.Dense(3, 4).weight.asnumpy() for _ in range(2)][1]
    seed.set_seed(0)
    with monkeypatch.context() as patch:
        patch.setattr(philox, "normal", lambda *_: pytest.fail("it was drawn"))
        loaded = nn.Dense(3, 4, has_bias=False)
        nn.Momentum(loaded.trainable_params(), 0.1, 0.9)
        load_param_into_net(loaded, {"weight": Parameter(Tensor(np.ones((4, 3), np.float32)))})
    assert (loaded.weight.asnumpy() == 1).all()
    assert np.array_equal(nn.Dense(3, 4).weight.asnumpy(), expected)


def test_copies_of_an_unread_weight_are_equal_and_separate():
    values = init.initializer("uniform", (2, 3))
    first, second = Parameter(values), Parameter(values)
    copies = [second, first.clone(), pickle.loads(pickle.dumps(second)), values]
    before = first.asnumpy().copy()
    first.asnumpy()[...] = 9
    assert all(np.array_equal(copy.asnumpy(), before) for copy in copies)
