"""Checks that every rank runs, in one launch: `mpirun -n 2 msops run ranks.py FOLDER`. Each writes how they went."""

import json
import multiprocessing
import os
import sys
import traceback
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import msops as ms
from msops import Parameter, Tensor, nn, ops
from msops import communication as comm
from msops.core.sparse.rows import RowTensor
from msops.ops.primitives.control.collectives import Receive, Send

RANK, SIZE = comm.get_rank(), comm.get_group_size()
EVERYONE, NEXT, PREVIOUS = range(SIZE), (RANK + 1) % SIZE, (RANK - 1) % SIZE
DTYPES = [
    "bool",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "float16",
    "float32",
    "float64",
    "complex64",
    "complex128",
]


def values(rank, *shape, seed=0):
    return np.random.default_rng([seed, rank]).standard_normal(shape).astype(np.float32)


def gradient(function, x, sens):
    return ops.GradOperation(sens_param=True)(function)(Tensor(x), Tensor(sens)).asnumpy()


def refusal(kind, function, *arguments):
    try:
        function(*arguments)
    except kind as error:
        return str(error)
    raise AssertionError(f"no {kind.__name__} was raised")


def check_ranks_and_their_variables():
    assert [int(os.environ[name]) for name in ("RANK_ID", "DEVICE_ID", "RANK_SIZE")] == [RANK, RANK, SIZE]
    assert (comm.get_local_rank(), comm.get_local_rank_size()) == (RANK, SIZE)
    assert_array_equal(ops.AllGather(comm.GlobalComm.WORLD_COMM_GROUP)(Tensor([RANK])).asnumpy(), EVERYONE)


def check_every_dtype():
    for dtype in DTYPES:
        xs = np.random.default_rng(0).integers(0, 4, (SIZE, 3, 2 * SIZE)).astype(dtype).transpose(0, 2, 1)
        x, share = ops.transpose(Tensor(xs[RANK].T), (1, 0)), slice(2 * RANK, 2 * RANK + 2)
        cases = [(ops.AllReduce(name)(x), getattr(xs, name)(0).astype(dtype)) for name in ("sum", "prod", "max", "min")]
        cases += [
            (ops.AllReduce()(x[0, 0]), xs[:, 0, 0].sum(dtype=dtype)),
            (ops.AllGather()(x), np.concatenate(xs)),
            (ops.ReduceScatter()(x), xs.sum(0, dtype)[share]),
            (ops.Broadcast(1)((x,))[0], xs[1]),
            (ops.Broadcast(1)((x[0, 0],))[0], xs[1, 0, 0]),
            (ops.AlltoAll(SIZE, 0, 1)(x), np.concatenate(xs[:, share], 1)),
        ]
        for result, expected in cases:
            assert_array_equal(result.asnumpy(), expected, strict=True)


def check_gradients():
    xs, douts = (np.stack([values(rank, SIZE, 2, seed=seed) for rank in EVERYONE]) for seed in (0, 1))
    x, dout, total = xs[RANK], douts[RANK], douts.sum(0)
    cases = [
        (ops.AllReduce(), x, dout, total),
        (ops.AllReduce("max"), x, dout, total * (x == xs.max(0))),
        (ops.AllReduce("prod"), x, dout, total * np.delete(xs, RANK, 0).prod(0)),
        (ops.AllGather(), x[:1], dout, total[RANK : RANK + 1]),
        (ops.ReduceScatter(), x, dout[:1], douts[:, 0]),
        (ops.AlltoAll(SIZE, 0, 0), x, dout, douts[:, RANK]),
        (ops.HostAllGather(list(EVERYONE)), x[:1], dout, total[RANK : RANK + 1]),
        (ops.HostReduceScatter("sum", list(EVERYONE)), x, dout[:1], douts[:, 0]),
    ]
    for primitive, at, sens, expected in cases:
        assert_allclose(gradient(lambda x, primitive=primitive: primitive(x), at, sens), expected, 1e-5, 1e-6)


def check_groups():
    ours = [rank for rank in reversed(EVERYONE) if rank // 2 == RANK // 2]
    comm.create_group("pair", ours)
    assert (comm.get_rank("pair"), comm.get_group_size("pair")) == (1 - RANK % 2, 2)
    assert comm.get_world_rank_from_group_rank("pair", 0) == ours[0]
    assert comm.get_group_rank_from_world_rank(ours[1], "pair") == 1
    assert_array_equal(ops.AllGather("pair")(Tensor([RANK])).asnumpy(), ours)
    assert ops.Broadcast(0, "pair")((Tensor(RANK),))[0] == ours[0]
    comm.create_group("next", [NEXT])
    assert "is not in the group" in refusal(ValueError, comm.get_rank, "next")


def check_neighbours():
    exchange = ops.NeighborExchange([NEXT], [PREVIOUS], ([300, 300],), ([300, 300],), ms.float32)
    x = values(RANK, 300, 300)
    assert_array_equal(exchange((Tensor(x),))[0].asnumpy(), values(PREVIOUS, 300, 300))
    assert_array_equal(gradient(lambda x: exchange((x,))[0], x, x), values(NEXT, 300, 300))


def check_swapping():
    sends, receives = Tensor([2 * rank for rank in EVERYONE]), Tensor([2 * RANK] * SIZE)
    owners = np.repeat(EVERYONE, EVERYONE)[:, None].repeat(2, 1).astype(np.float32)
    swapped = ops.AllSwap()(Tensor(owners + 10 * RANK), sends, receives)
    assert_array_equal(swapped.asnumpy(), np.repeat(10 * np.arange(SIZE) + RANK, 2 * RANK).reshape(-1, 2))
    slope = ops.GradOperation()(lambda x: ops.AllSwap()(x, sends, receives) * RANK)(Tensor(owners))
    assert_array_equal(slope.asnumpy(), owners)


def check_a_gradient_crosses_from_receive_to_send():
    x = np.float32([1, 2])
    if RANK % 2:
        assert_array_equal(gradient(lambda w: Receive(7, RANK - 1, [2], ms.float32)(w) ** 2, x, x), [0, 0])
    else:  # (3x)² has the slope 18x
        assert_array_equal(gradient(lambda x: Send(7, RANK + 1)(3 * x), x, x), 18 * x * x)


def check_ranks_that_disagree_are_told():
    assert "shape (1,)" in refusal(RuntimeError, ops.AllReduce(), ops.ones((RANK + 1,), ms.float32))
    assert "gather" in refusal(RuntimeError, ops.AllGather() if RANK else ops.AllReduce(), Tensor([1]))
    assert "among the ranks [1, 0" in refusal(
        RuntimeError, ops.HostAllGather([RANK % 2, 1 - RANK % 2, *EVERYONE[2:]]), Tensor([1])
    )


def check_the_reducer():
    shapes = [(2, 3), (), (2**20 + 1,), (4,), (3,)]
    weights = [Parameter(Tensor(np.zeros(shape, np.float32)), layerwise_parallel=shape == (3,)) for shape in shapes]
    dense = [Tensor(values(RANK, *shape), ms.float16 if shape == (4,) else ms.float32) for shape in shapes]
    sparse = RowTensor(Tensor(np.arange(RANK + 1, dtype=np.int32)), Tensor(values(RANK, RANK + 1, 3)), (9, 3))
    *means, own, rows = nn.DistributedGradReducer([*weights, weights[0]], mean=True)((*dense, sparse))
    for mean, given in zip(means, dense):
        assert (mean.dtype, mean.shape) == (given.dtype, given.shape)
        expected = np.mean([values(rank, *given.shape) for rank in EVERYONE], 0)
        assert_allclose(mean.asnumpy(), expected, atol=2e-3 if given.dtype == ms.float16 else 1e-6)
    assert_array_equal(own.asnumpy(), values(RANK, 3))
    assert rows.indices.asnumpy().tolist() == [row for rank in EVERYONE for row in range(rank + 1)]
    assert_allclose(rows.values.asnumpy(), np.concatenate([values(rank, rank + 1, 3) for rank in EVERYONE]) / SIZE)


def trained(normalization, ranks, seed, reduction):
    ms.set_seed(seed)
    layers = nn.Conv2d(2, 3, 3, weight_init="HeUniform"), normalization(3), nn.Tanh(), nn.Flatten(), nn.Dense(48, 2)
    net = nn.SequentialCell(list(layers))
    x, y = (
        np.concatenate([values(rank, 3, 4, *shape) for rank in ranks], 1).reshape(-1, *shape)
        for shape in ((2, 4, 4), (2,))
    )
    data = ms.dataset.NumpySlicesDataset((x, y), shuffle=False).batch(4 * len(ranks))
    ms.Model(net, nn.MSELoss(reduction), nn.Momentum(net.trainable_params(), 0.01, 0.9)).train(2, data)
    return net


def check_training_gives_the_weights_of_the_joint_batch():
    for mode, reduction in (ms.GRAPH_MODE, "mean"), (ms.PYNATIVE_MODE, "sum"):
        ms.set_context(mode=mode)
        ms.reset_auto_parallel_context()
        alone = trained(nn.BatchNorm2d, EVERYONE, 0, reduction)
        settings = {"parameter_broadcast": True, "gradients_mean": reduction == "mean"}
        ms.set_auto_parallel_context(parallel_mode="data_parallel", **settings)
        together = trained(nn.SyncBatchNorm, [RANK], RANK, reduction)
        for ours, expected in zip(together.get_parameters(), alone.get_parameters(), strict=True):
            assert_allclose(ours.asnumpy(), expected.asnumpy(), rtol=0, atol=1e-5)
        if RANK == 0:  # evaluating needs no other rank
            nn.WithEvalCell(together.set_train(False), nn.MSELoss())(
                Tensor(values(0, 1, 2, 4, 4)), Tensor(values(0, 1, 2))
            )


def check_batch_norm_in_pairs_of_unequal_batches_to_second_order():
    def derivatives(layer, ranks):
        x, weights = (Tensor(np.concatenate([values(r, r + 2, 3, 2, 2, seed=s) for r in ranks])) for s in (0, 1))
        layer.set_train()
        slope = ops.GradOperation()(lambda x: layer(x) * weights)
        return [y.asnumpy() for y in (layer(x), slope(x), ops.GradOperation()(lambda x: slope(x) ** 2)(x))]

    first = RANK - RANK % 2
    rows = slice(first + 2, None) if RANK % 2 else slice(first + 2)
    joint = derivatives(nn.BatchNorm2d(3), [first, first + 1])
    for ours, expected in zip(derivatives(nn.GlobalBatchNorm(3, device_num_each_group=2), [RANK]), joint):
        assert_allclose(ours, expected[rows], atol=1e-4)


def check_one_overflow_skips_the_step_everywhere():
    ms.set_auto_parallel_context(parallel_mode="data_parallel")
    for target in "Ascend", "GPU":
        ms.set_context(device_target=target)
        net = nn.Dense(1, 1, "ones", has_bias=False)
        net.weight.layerwise_parallel = True  # so that only the flag can tell the other ranks
        scaling = nn.DynamicLossScaleUpdateCell(8.0, 2, 100)
        step = nn.TrainOneStepWithLossScaleCell(net, nn.SGD(net.trainable_params(), 1.0), scaling)
        _, overflow, scale = step(Tensor([[1.0 if RANK else 1e38]], ms.float32))
        assert overflow and scale == 4 and net.weight == 1
        assert not step(Tensor([[3.0]], ms.float32))[1] and net.weight == -2


def check_the_automatic_modes_refuse():
    for mode in "auto_parallel", "semi_auto_parallel":
        ms.set_auto_parallel_context(parallel_mode=mode)
        assert "DATA_PARALLEL" in refusal(NotImplementedError, nn.ReLU(), Tensor([1.0]))


def in_a_worker():
    comm.init()
    return comm.get_rank(), refusal(RuntimeError, ops.AllReduce(), Tensor([1]))


def check_a_worker_process_knows_its_rank_but_cannot_communicate():
    if RANK == 1:
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            rank, complaint = pool.apply(in_a_worker)
        assert rank == 1 and "only the rank itself" in complaint


def outcome(check):
    ms.reset_auto_parallel_context()
    ms.set_context(mode=ms.GRAPH_MODE, device_target="CPU")
    try:
        check()
    except Exception:  # noqa: BLE001
        return traceback.format_exc()
    return "passed"


if __name__ == "__main__":
    comm.init("nccl")
    outcomes = {name: outcome(check) for name, check in list(globals().items()) if name.startswith("check_")}
    Path(sys.argv[1], f"{RANK}.json").write_text(json.dumps(outcomes))
