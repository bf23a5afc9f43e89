import itertools

import pytest

import msops.dataset as ds
from tests.dataset.rows import column, epochs, numbers


def stamped(dataset, size=0):
    """Each row gets the number of the call that made it, as a stand-in for a random draw."""
    calls = itertools.count()
    return dataset.map(lambda x: 100 * next(calls) + x.astype(int), cache=ds.DatasetCache(1, size))


def test_a_row_is_made_once_and_still_shuffled():
    ds.config.set_seed(1)
    data = stamped(numbers(20, shuffle=True))
    assert data.output_shapes() == [[]]
    first, second = epochs(data)
    assert first != second
    assert sorted(first) == sorted(second) == sorted(column(data))
    assert [[value % 100 for value in epoch] for epoch in (first, second)] == epochs(numbers(20, shuffle=True))
    assert data.cache.get_stat().num_mem_cached == 20


def test_a_row_that_is_drawn_twice_is_made_once():
    assert column(stamped(numbers(sampler=[4, 2, 4])).repeat(2)) == [4, 102, 4] * 2


def test_a_generator_is_read_only_as_far_as_needed():
    data = stamped(ds.GeneratorDataset(itertools.count, "x"))
    assert (column(data.take(2)), column(data.take(3))) == ([0, 101], [0, 101, 202])


def test_a_shuffle_below_goes_on_shuffling_but_not_within_a_split():
    ds.config.set_seed(1)
    data = stamped(numbers(20).shuffle(20))
    first, second = epochs(data)
    assert first != second
    assert sorted(first) == sorted(second)
    assert sorted(value for part in data.split([8, 12]) for value in column(part)) == sorted(first)


def test_a_failure_does_not_shorten_later_passes():
    failures = [ValueError("once")]

    def source():
        yield 1
        if failures:
            raise failures.pop()
        yield 2

    data = ds.GeneratorDataset(source, "x").map(abs, cache=ds.DatasetCache(1))
    with pytest.raises(RuntimeError, match="once"):
        column(data)
    assert column(data) == [1, 2]


def test_files_are_read_once_and_sharded_by_rows(write):
    path = write({"t": "1\n2\n3\n4\n"}) / "t"
    shard = {"shuffle": False, "num_shards": 2, "shard_id": 1}
    source, mapped = (
        ds.TextFileDataset(path, cache=ds.DatasetCache(1), **shard),
        stamped(ds.TextFileDataset(path, **shard)),
    )
    assert (column(source), source.get_dataset_size(), column(mapped)) == (["2", "4"], 2, [2, 104])
    path.unlink()
    assert (column(source), column(mapped)) == (["2", "4"], [2, 104])


def test_rows_past_the_size_go_to_disk_and_none_is_shared():
    data = numbers(3).map(lambda x: x.repeat(2**16), cache=ds.DatasetCache(1, size=1))
    changed = data.map(lambda x: x.__iadd__(1)[0])
    assert epochs(changed) == [[1, 2, 3]] * 2
    assert data.cache.GetStat().num_disk_cached == 3
