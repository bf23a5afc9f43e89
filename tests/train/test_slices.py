import numpy as np
import pytest

import msops as ms
from msops.formats.protobuf import bytes_field, int_field
from msops.train import build_searched_strategy, load_distributed_checkpoint, merge_sliced_parameter
from tests.helpers import weight

WHOLE = np.arange(16, dtype=np.float32).reshape(4, 4)


@pytest.fixture
def strategy_file(tmp_path):
    def write(grid, cuts, field=0, shard_step=0):
        grid, cuts = (b"".join(int_field(1, n) for n in numbers) for numbers in (grid, cuts))
        layout = bytes_field(1, grid) + bytes_field(2, cuts) + int_field(5, field) + int_field(6, shard_step)
        item = bytes_field(1, b"weight") + bytes_field(2, layout)
        (tmp_path / "strategy.ckpt").write_bytes(int_field(1, 0) + bytes_field(3, item))
        return tmp_path / "strategy.ckpt"

    return write


@pytest.mark.parametrize(
    "layout, slices",
    [
        (([2], [0, -1]), [WHOLE[:1], WHOLE[1:]]),
        (([2, 2], [-1, 1]), [WHOLE[:, :2], WHOLE[:, :2], WHOLE[:, 2:], WHOLE[:, 2:]]),
        (([2, 2], [0, 1]), [WHOLE[:2, :2], WHOLE[2:, :2], WHOLE[:2, 2:], WHOLE[2:, 2:]]),
        (([2], [0, -1], 2), [WHOLE[[0, 2]], WHOLE[[1, 3]]]),
    ],
)
def test_slices_are_joined_as_the_layout_says(strategy_file, tmp_path, layout, slices):
    files = [str(tmp_path / f"{rank}.ckpt") for rank in range(len(slices))]
    for file, part in zip(files, slices):
        ms.save_checkpoint([{"name": "weight", "data": ms.Tensor(part)}], file)
    net = ms.nn.Dense(4, 4, has_bias=False)
    load_distributed_checkpoint(net, files, train_strategy_filename=strategy_file(*layout))
    assert net.weight.asnumpy().tolist() == WHOLE.tolist()


def test_without_a_strategy_slices_are_joined_by_rows():
    merged = merge_sliced_parameter([weight(WHOLE[:3]), weight(WHOLE[3:])])
    assert (merged.name, merged.asnumpy().tolist()) == ("w", WHOLE.tolist())


def test_slices_that_do_not_fit_are_refused(strategy_file):
    halves = [weight(part, "weight") for part in np.split(WHOLE, 2)]
    for slices, layout, error in [
        ([], ([2], [0, -1]), ValueError),
        ([WHOLE], ([2], [0, -1]), TypeError),
        ([halves[0], weight(WHOLE)], ([2], [0, -1]), ValueError),
        ([weight(WHOLE)], ([1], [0, -1]), KeyError),
        (halves, ([4], [0, -1]), ValueError),
        (halves, ([2], [0, -1], 0, 1), NotImplementedError),
    ]:
        with pytest.raises(error):
            merge_sliced_parameter(slices, build_searched_strategy(strategy_file(*layout)))


@pytest.mark.parametrize("content", [b"", b"\x1a\x09", b"\x18\x01", b"\x1a\x00"])
def test_a_damaged_strategy_file_is_named(tmp_path, content):
    (tmp_path / "bad.ckpt").write_bytes(content)
    with pytest.raises(ValueError, match="bad.ckpt"):
        build_searched_strategy(tmp_path / "bad.ckpt")
