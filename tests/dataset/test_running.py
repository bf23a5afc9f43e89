import _thread
import itertools
import signal
import threading
import time
import traceback

import numpy as np
import pytest

import msops.dataset as ds
from msops.dataset import running, transforms
from tests.dataset.rows import column, epochs, numbers


@pytest.fixture(autouse=True)
def pool_for_everything(monkeypatch):
    monkeypatch.setattr(running, "_WORTH_A_THREAD", 0)
    monkeypatch.setattr(running, "usable_cores", lambda: 4)


def our_threads():
    return [thread for thread in threading.enumerate() if thread.name.startswith("msops-dataset")]


def counting(made):
    def generate():
        for number in itertools.count():
            made.append(number)
            yield (number,)

    return ds.GeneratorDataset(generate, "x")


@pytest.mark.parametrize("workers", [1, 3])
def test_the_workers_that_a_script_names_decide_its_draws_whatever_threads_do_the_work(workers):
    ds.config.set_seed(1)
    blanked = numbers(500).map(transforms.RandomApply([transforms.Fill(-1)]), num_parallel_workers=workers)
    found = epochs(blanked.map(transforms.TypeCast("int64"), num_parallel_workers=64))
    # A coin is heads if the second of its two words is in the lower half. The end of a pass takes a turn.
    coins = [iter(np.random.RandomState(1).randint(2**32, size=2000, dtype=np.uint32)[1::2]) for _ in range(workers)]
    for epoch in range(2):
        heads = [next(coins[(501 * epoch + row) % workers]) < 2**31 for row in range(500)]
        assert found[epoch] == [-1 if is_heads else row for row, is_heads in enumerate(heads)]


def test_an_error_does_not_leave_later_rows_waiting_for_their_turn():
    ds.config.set_seed(1)
    rows = ds.GeneratorDataset([(np.array(int(row == 90)),) for row in range(400)], "x", shuffle=False)
    with pytest.raises(RuntimeError, match="at row 90"):
        epochs(rows.map(transforms.RandomApply([transforms.OneHot(1)], 1)))


def test_a_function_that_shares_np_random_with_training_is_repeatable():
    ds.config.set_seed(3)
    noisy = numbers(50).map(lambda x: np.random.rand(), num_parallel_workers=4)
    drawn = [(float(x), np.random.rand()) for (x,) in noisy.create_tuple_iterator(output_numpy=True)]
    assert np.array_equal(drawn, np.random.RandomState(3).rand(50, 2))


def test_it_reads_ahead_but_only_so_far():
    made = []
    iterator = iter(counting(made))
    next(iterator)
    deadline = time.monotonic() + 5
    while len(made) < ds.config.get_prefetch_size() and time.monotonic() < deadline:
        time.sleep(0.01)
    time.sleep(0.05)
    assert 0 <= len(made) - ds.config.get_prefetch_size() <= 2


def test_no_thread_outlives_its_iterator_or_epoch():
    iterator = iter(counting([]).map(transforms.TypeCast("int32")).batch(8))
    next(iterator)
    assert our_threads()
    del iterator
    assert not our_threads()
    iterator = iter(numbers(100).map(transforms.TypeCast("int32")))
    assert len(list(iterator)) == 100
    assert not our_threads()
    with pytest.raises(RuntimeError, match="num_epochs"):
        next(iterator)


def test_an_error_comes_after_the_rows_before_it_with_its_own_traceback():
    def fragile():
        yield from zip(range(30))
        raise KeyError("thirty")

    seen = []
    with pytest.raises(RuntimeError, match="KeyError: 'thirty'") as caught:
        seen.extend(int(x) for (x,) in ds.GeneratorDataset(fragile, "x").map(transforms.TypeCast("int32")))
    assert seen == list(range(30))
    assert traceback.extract_tb(caught.value.__cause__.__traceback__)[-1].name == "fragile"
    with pytest.raises(RuntimeError, match=r"map\(OneHot\), at row 20"):
        column(numbers(50).map(transforms.OneHot(20)))
    assert not our_threads()


@pytest.fixture
def interruptible():
    """A shell's background job starts with Ctrl-C ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_does_not_wait_for_a_stuck_source(interruptible):
    released, gave_up = threading.Event(), threading.Event()

    def stuck():
        yield (0,)
        time.sleep(0.05)
        _thread.interrupt_main()
        released.wait(60)
        gave_up.set()

    with pytest.raises(KeyboardInterrupt):
        column(ds.GeneratorDataset(stuck, "x"))
    assert not gave_up.is_set()
    released.set()
    for thread in our_threads():
        thread.join()


def test_reading_ahead_leaves_the_same_draws_to_training_however_slow_the_transforms(monkeypatch):
    def drawn(worth_a_thread):
        monkeypatch.setattr(running, "_WORTH_A_THREAD", worth_a_thread)
        ds.config.set_seed(2)
        data = ds.GeneratorDataset(lambda: ((np.random.rand(),) for _ in range(80)), "x")
        rows = data.map(transforms.TypeCast("float32")).create_tuple_iterator(output_numpy=True)
        return [(float(x), np.random.rand()) for (x,) in rows]

    assert drawn(0) == drawn(1)


@pytest.mark.parametrize("shape, dtype", [((160, 150, 3), np.uint8), ((5, 4, 3), np.float32), ((5, 4, 1), np.uint8)])
@pytest.mark.parametrize("is_one_for_all", [False, True])
def test_normalizing_and_transposing_in_one_step_changes_no_value(shape, dtype, is_one_for_all):
    images = np.random.default_rng(0).integers(256, size=(3, *shape)).astype(dtype)
    count = 1 if is_one_for_all else shape[2]
    mean, std = [120.5, 7.0, 99.0][:count], [60.0, 3.3, 1.0][:count]
    steps = [ds.vision.CenterCrop((shape[0], shape[1] - 2)), ds.vision.Normalize(mean, std), ds.vision.HWC2CHW()]
    rows = ds.NumpySlicesDataset(images, ["x"], shuffle=False).map(steps).create_tuple_iterator(output_numpy=True)
    expected = (images[:, :, 1:-1].astype(np.float32) - np.float32(mean)) / np.float32(std)
    assert np.array_equal([x for (x,) in rows], expected.transpose(0, 3, 1, 2))


def test_opening_a_chain_of_maps_asks_each_for_its_columns_a_few_times(monkeypatch):
    data, asked, rewiring = numbers(2), [], ds.MapDataset._rewiring
    for _ in range(60):
        data = data.map(abs)
    monkeypatch.setattr(ds.MapDataset, "_rewiring", lambda self: asked.append(self) or rewiring(self))
    assert column(data) == [0, 1]
    assert len(asked) <= 5 * 60
