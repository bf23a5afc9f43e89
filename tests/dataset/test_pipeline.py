import numpy as np
import pytest

import msops as ms
import msops.dataset as ds
from msops.core.settings import target
from msops.dataset import transforms
from tests.dataset.rows import column, epochs, numbers, table


def ragged():
    return ds.GeneratorDataset(lambda: ((np.arange(1, n + 1),) for n in (1, 3, 2, 4)), "x")


@pytest.mark.parametrize(
    ("build", "expected"),
    [
        (lambda: numbers(5).batch(2), [[0, 1], [2, 3], [4]]),
        (lambda: numbers(5).batch(2, True), [[0, 1], [2, 3]]),
        (lambda: numbers(6).batch(lambda info: info.get_batch_num() + 1), [[0], [1, 2], [3, 4, 5]]),
        (lambda: numbers(3).repeat(2).batch(4), [[0, 1, 2, 0], [1, 2]]),
        (lambda: numbers(2).repeat().take(5), [0, 1, 0, 1, 0]),
        (lambda: numbers(6).skip(2).take(3), [2, 3, 4]),
        (lambda: numbers(6).filter(lambda x: x % 2), [1, 3, 5]),
        (lambda: numbers(2) + numbers(3), [0, 1, 0, 1, 2]),
        (lambda: numbers(3).skip(1).flat_map(lambda n: numbers(int(n))), [0, 0, 1]),
        (lambda: numbers(3).apply(lambda rows: rows.take(1)).to_device(), [0]),
        (lambda: numbers(2).map(lambda x: x + 1, "x"), [1, 2]),
        (lambda: numbers(2).map("x", lambda x: x + 1), [1, 2]),
        (lambda: numbers(2).map("x", operations=[lambda x: x + 1, lambda x: x * 3]), [3, 6]),
        (lambda: ragged().batch(2, pad_info={}), [[[1, 0, 0], [1, 2, 3]], [[1, 2, 0, 0], [1, 2, 3, 4]]]),
        (lambda: ragged().take(2).batch(2, False, 1, None, None, {"x": ([2], -1)}), [[[1, -1], [1, 2]]]),
        (lambda: ragged().bucket_batch_by_length(["x"], [3], [2, 3], drop_remainder=True), [[[1, 0], [1, 2]]]),
        (
            lambda: ragged().take(1).bucket_batch_by_length("x", [4], [2, 2], len, {"x": ([None], 7)}, True),
            [[[1, 7, 7]]],
        ),
    ],
)
def test_steps_give_these_rows_and_know_how_many(build, expected):
    assert build().get_dataset_size() == len(expected)
    assert epochs(build()) == [expected, expected]


def test_new_columns_come_first_and_can_be_reordered():
    both = ds.zip((numbers(2, "a"), numbers(5, "b")))
    split = both.map(lambda b: (b + 1, b + 2), "b", ["c", "d"])
    assert (split.get_col_names(), table(split)) == (["c", "d", "a"], [[1, 2, 0], [2, 3, 1]])
    assert table(both.map(lambda b: -b, "b", "c", columns_order=["c"])) == [[0], [-1]]
    assert split.rename("a", "z").project(["z", "d"]).get_col_names() == ["z", "d"]


def test_per_batch_map_is_told_its_epoch():
    def shifted(xs, info):
        return ([x + 10 * info.get_epoch_num() for x in xs],)

    assert epochs(numbers(2).batch(2, per_batch_map=shifted, input_columns="x")) == [[[0, 1]], [[10, 11]]]


def test_queries():
    batches = ragged().batch(1).repeat(3)
    assert (batches.get_batch_size(), batches.get_repeat_count(), batches.num_classes()) == (1, 3, None)
    assert (batches.output_shapes(), batches.output_types()) == ([[1, 1]], [np.arange(1).dtype])
    assert batches.get_args() == {"count": 3}
    assert batches.output_shapes(estimate=True) == [[1, None]]
    batches.set_dynamic_columns({"x": [1, None]})
    assert (batches.output_shapes(), batches.dynamic_min_max_shapes()) == ([[1, -1]], ([[1, 1]], [[1, 4]]))


def test_releases_differ_in_what_iterators_give():
    words = ds.NumpySlicesDataset({"word": ["é"]})
    assert isinstance(next(numbers().create_dict_iterator())["x"], ms.Tensor)
    assert column(words) == ["é"]
    target.choose_release("0.5")
    assert isinstance(next(iter(numbers()))[0], np.ndarray)
    assert column(words.map(lambda word: word)) == ["é".encode()]
    assert numbers(3).repeat(5).get_dataset_size() == 3


def test_orders_under_a_seed_are_those_recorded_from_1_3_and_1_10():
    ms.set_seed(7)
    assert epochs(numbers(shuffle=True)) == [[3, 0, 7, 2, 8, 4, 5, 1, 6], [8, 1, 7, 3, 2, 5, 4, 0, 6]]
    assert epochs(numbers(8, shuffle=True)) == [[2, 7, 6, 4, 1, 5, 3, 0], [4, 3, 2, 6, 1, 0, 7, 5]]
    assert epochs(numbers(num_samples=4)) == [[0, 2, 7, 2], [7, 0, 8, 2]]
    assert epochs(numbers(num_shards=2, shard_id=1)) == [[0, 3, 4, 7, 1], [2, 8, 3, 7, 4]]
    assert epochs(numbers().shuffle(4)) == [[3, 2, 4, 5, 1, 0, 8, 6, 7], [0, 2, 1, 6, 4, 3, 7, 5, 8]]
    assert epochs(numbers(sampler=ds.SubsetRandomSampler([1, 2, 3, 4, 5]))) == [[4, 1, 2, 3, 5], [3, 4, 1, 2, 5]]
    assert column(numbers(70000, shuffle=True).take(4)) == [68737, 37819, 55518, 21721]
    assert list(map(column, numbers().split([0.7, 0.3]))) == [[3, 0, 7, 2, 8, 4], [5, 1, 6]]


@pytest.mark.parametrize(
    "whole",
    [
        lambda: numbers(20, shuffle=True),
        lambda: numbers(20, shuffle=True).shuffle(5),
        lambda: numbers(20, num_shards=1, shard_id=0),
        lambda: numbers(20, num_shards=1, shard_id=0).map(np.abs),
        lambda: numbers(20, sampler=ds.SubsetRandomSampler(range(20))),
        lambda: numbers(20, sampler=ds.WeightedRandomSampler([1.0] * 20, replacement=False)),
    ],
)
def test_parts_of_a_split_never_share_rows_even_without_a_seed(whole):
    ds.config.set_seed(5489)
    first, second = map(epochs, whole().split([15, 5]))
    assert sorted(first[0] + second[1]) == list(range(20))


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (lambda rows: rows.map(lambda x: x + 1), [200, 201]),
        (lambda rows: rows.map(transforms.TypeCast(ms.int32)), [0, 1]),
        (lambda rows: rows.take(2), [0, 1]),
    ],
)
def test_a_chain_of_steps_runs_up_to_its_limit(step, expected):
    rows = numbers(2)
    for _ in range(200):
        rows = step(rows)
    assert (rows.get_dataset_size(), column(rows)) == (2, expected)
    with pytest.raises(RuntimeError, match="limit of 200 steps"):
        step(rows)


def test_samplers():
    class Backwards(ds.Sampler):
        def __iter__(self):
            return reversed(range(self.dataset_size))

    chained = ds.SequentialSampler(1, 2)
    chained.add_child(Backwards())
    assert column(numbers(sampler=chained)) == [7, 6]
    assert column(numbers(sampler=[4, 2])) == column(numbers(sampler=iter([4, 2]))) == [4, 2]
    assert set(column(numbers(sampler=ds.WeightedRandomSampler([0, 1, 0, 3])))) == {1, 3}
    assert sorted(column(numbers(sampler=ds.WeightedRandomSampler([0, 1, 0, 3], 2, False)))) == [1, 3]
    assert column(numbers(5, num_shards=2, shard_id=1, shuffle=False)) == [1, 3, 0]


def test_a_concatenation_is_sharded_as_a_whole():
    whole = numbers(5) + numbers(2).skip(0) + ds.PaddedDataset([{"x": -1}, {"x": -2}])
    for shard, expected in enumerate([[0, 3, 1], [1, 4, -1], [2, 0, -2]]):
        whole.use_sampler(ds.DistributedSampler(3, shard, shuffle=False))
        assert (column(whole), whole.get_dataset_size()) == (expected, 3)


def test_rows_are_safe_from_the_users_writes():
    def refilling():
        buffer = np.zeros(1)
        for buffer[0] in range(3):
            yield (buffer,)

    def doubling(x):
        x *= 2
        return x

    assert column(ds.GeneratorDataset(refilling, "x").batch(3)) == [[[0], [1], [2]]]
    assert epochs(ds.NumpySlicesDataset([[1, 2]]).map(doubling)) == [[[2, 4]], [[2, 4]]]


def test_sync_update_reaches_the_very_next_row():
    offset = [0]
    steered = numbers(3).sync_wait("go", callback=offset.append).map(lambda x: x + offset[-1])
    seen = []
    for (x,) in steered.create_tuple_iterator(output_numpy=True):
        seen.append(int(x))
        steered.sync_update("go", data=10 * len(seen))
    assert seen == [0, 11, 22]


def test_a_waited_callback_sees_the_step_before():
    class Noting(ds.WaitedDSCallback):
        def sync_step_begin(self, train_run_context, ds_run_context):
            seen.append((train_run_context, ds_run_context.cur_step_num))

    seen, callback = [], Noting()
    steered = numbers(3).map(lambda x: x, callbacks=callback)
    assert steered.output_shapes(estimate=True) == [[]]  # a query calls no callback
    for (x,) in steered:
        callback.step_end(int(x))
    assert seen == [(0, 2), (1, 3)]


def test_a_serialized_pipeline_is_built_again(tmp_path):
    steps = [transforms.OneHot(9), transforms.Slice(slice(2, 6)), transforms.TypeCast(ms.float32)]
    pipeline = numbers().split([5, 4])[1].map(steps).batch(2, pad_info={"x": ([5], 1)})
    ds.serialize(pipeline, tmp_path / "pipeline.json")
    again = ds.deserialize(json_filepath=tmp_path / "pipeline.json")
    assert table(again) == table(pipeline)
    assert ds.compare(again, pipeline)
    assert not ds.compare(again, numbers())
    with pytest.raises(RuntimeError, match="Python object"):
        ds.deserialize(numbers().map(abs).to_json())


@pytest.mark.parametrize(
    ("misuse", "error", "message"),
    [
        (lambda: numbers().batch(0), ValueError, "batch_size"),
        (lambda: numbers().batch(2, per_batch_map=abs, input_columns="x"), ValueError, "2 arguments"),
        (lambda: numbers().map(3), TypeError, "operations"),
        (lambda: numbers().split([1, 2]), RuntimeError, "add up to 3"),
        (lambda: numbers().split([0.99, 0.01]), RuntimeError, "empty"),
        (lambda: numbers(num_shards=2), RuntimeError, "shard_id"),
        (lambda: numbers(num_shards=2, shard_id=2), ValueError, "shard_id"),
        (lambda: numbers(sampler=[1], shuffle=True), RuntimeError, "shuffle"),
        (lambda: ds.GeneratorDataset(list, "x", num_shards=2, shard_id=0), ValueError, "__getitem__"),
        (lambda: ds.config.set_prefetch_size(0), ValueError, "size"),
        (lambda: table(numbers(sampler=[9])), RuntimeError, "row 9"),
        (lambda: table(numbers().project("y")), RuntimeError, "no column 'y'"),
        (lambda: table(numbers().zip(numbers())), RuntimeError, "two columns"),
        (lambda: table(numbers() + ragged()), RuntimeError, "rank"),
        (lambda: table(ragged().batch(2)), RuntimeError, r"\(1,\) and \(3,\)"),
        (lambda: table(numbers().map(lambda x: (x, x))), RuntimeError, "returned 2 columns"),
        (lambda: table(numbers().map(lambda x: None)), RuntimeError, "numbers or strings"),
        (lambda: table(ds.GeneratorDataset([(1.5,)], "x", [ms.int32])), RuntimeError, "declared as int32"),
    ],
)
def test_misuse_is_explained(misuse, error, message):
    with pytest.raises(error, match=message):
        misuse()


def test_a_split_tells_when_it_stops_a_shuffle(warned):
    numbers(4).split([2, 2])
    assert not warned
    numbers(4).shuffle(4).split([2, 2])
    assert "shuffled before `split`" in warned[0]


def test_a_shuffle_that_cannot_happen_is_named(warned):
    assert column(ds.GeneratorDataset(lambda: iter(range(3)), "x", shuffle=True)) == [0, 1, 2]
    assert "keep their order" in warned[0]


def test_settings_are_loaded_from_a_file(tmp_path, monkeypatch):
    monkeypatch.setattr(ds.config, "_values", {})
    (tmp_path / "a.json").write_bytes(b'\xef\xbb\xbf{"numParallelWorkers": 3, "seed": 11, "rowsPerBuffer": 1}')
    ds.config.load(tmp_path / "a.json")
    assert (ds.config.get_num_parallel_workers(), ds.config.get_seed()) == (3, 11)
    with pytest.raises(RuntimeError, match="b.json"):
        ds.config.load(tmp_path / "b.json")


def test_a_schema_names_and_types_a_generator_and_survives_serializing():
    schema = ds.Schema()
    schema.add_column("x", ms.int32, [2])
    assert table(ds.GeneratorDataset([(np.int32([1, 2]),)], schema=schema)) == [[[1, 2]]]
    with pytest.raises(RuntimeError, match="declared as int32"):
        table(ds.GeneratorDataset([(0.5,)], schema=schema))
    again = ds.deserialize(ds.serialize(ds.RandomDataset(3, schema)))
    assert (again.get_dataset_size(), again.output_shapes(), again.output_types()) == (3, [[2]], [np.int32])


@pytest.mark.parametrize(
    ("sampler", "error", "message"),
    [
        (lambda: ds.SequentialSampler(9), RuntimeError, "start_index"),
        (lambda: ds.DistributedSampler(2, 2), RuntimeError, "shard_id"),
        (lambda: ds.WeightedRandomSampler([0, 0]), RuntimeError, "not all 0"),
        (lambda: ds.WeightedRandomSampler([1] * 10), RuntimeError, "10 weights for 9 rows"),
        (lambda: ds.WeightedRandomSampler([1], replacement=False), RuntimeError, "as many weights"),
        (lambda: ds.PKSampler(1, 2), NotImplementedError, "num_class"),
        (lambda: ds.PKSampler(1), RuntimeError, "no classes"),
        (lambda: [0.5], TypeError, "must be ints"),
        (lambda: iter([0.5]), RuntimeError, "must yield ints"),
    ],
)
def test_a_sampler_that_cannot_work_says_why(sampler, error, message):
    with pytest.raises(error, match=message):
        table(numbers(sampler=sampler()))
