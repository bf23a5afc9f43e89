"""The loops, sink mode and callbacks. A unit weight under SGD is small enough to follow by hand."""

import contextlib
import io
import os
import re
import sys

import numpy as np
import pytest

import msops as ms
from msops import dataset as ds
from msops import nn
from msops.compat import model as private
from msops.core.settings import context, target
from msops.formats import ckpt
from msops.train import second_order
from tests.helpers import assert_close, tensor


def rows(count=4):
    x = np.arange(1, count + 1, dtype=np.float32).reshape(-1, 1)
    return ds.NumpySlicesDataset((x, 0 * x), shuffle=False).batch(1)


def line(rate=0.0, **settings):
    """y = w x from w = 1, against labels of 0. With a rate of 0 the loss is x²."""
    net = nn.Dense(1, 1, weight_init="ones", has_bias=False)
    return ms.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params(), rate), **settings)


class Steps(ms.Callback):
    def __init__(self):
        self.seen = []

    def step_end(self, run_context):
        run = run_context.original_args()
        self.seen.append((run.cur_epoch_num, run.cur_step_num, float(run.net_outputs)))


EVERY_ROW = [(1 + step // 4, step + 1, (step % 4 + 1) ** 2) for step in range(8)]
THREE_AN_EPOCH = [(1, 1, 1), (1, 2, 4), (1, 3, 9), (2, 4, 16), (2, 5, 1), (2, 6, 4)]


@pytest.mark.parametrize(
    ("device", "mode", "release", "expected"),
    [
        ("CPU", context.GRAPH_MODE, None, EVERY_ROW),
        ("Ascend", context.GRAPH_MODE, None, [(1, 3, 9), (2, 6, 4)]),
        ("GPU", context.GRAPH_MODE, None, [(1, 3, 9), (2, 6, 4)]),
        ("GPU", context.GRAPH_MODE, "1.0", THREE_AN_EPOCH),
        ("GPU", context.PYNATIVE_MODE, None, THREE_AN_EPOCH),
        ("GPU", context.PYNATIVE_MODE, "1.0", EVERY_ROW),
    ],
)
def test_sink_mode_sets_the_epoch_and_the_callbacks(device, mode, release, expected):
    target.choose_release(release)
    context.set_context(device_target=device, mode=mode)
    line().train(2, rows(), steps := Steps(), sink_size=3)
    assert steps.seen == expected


def test_repeats_were_epochs_in_0_5():
    target.choose_release("0.5")
    line().train(2, rows().repeat(2), steps := Steps())
    assert steps.seen == EVERY_ROW


def test_train_eval_and_predict(both_modes):
    model = line(0.1, metrics={"loss", "mae"})
    model.train(1, rows(2))
    w = (1 - 0.2) * (1 - 0.2 * 4)
    assert model.eval(rows(2)) == pytest.approx({"loss": 2.5 * w**2, "mae": 1.5 * w})
    assert_close(model.predict(tensor([[2]])), [[2 * w]])
    with pytest.raises(ValueError, match="without elements"):
        model.predict(tensor([]))


def test_an_eval_network_and_its_indexes():
    class Reversed(nn.Cell):
        def construct(self, x, y):
            return y, 2 * x, x.sum()

    model = ms.Model(Reversed(), metrics={"loss", "mse"}, eval_network=Reversed(), eval_indexes=[2, 1, 0])
    assert str(model.eval(rows(2))) == "{'loss': 1.5, 'mse': 10.0}"


@pytest.mark.parametrize("through_model", [True, False])
def test_training_resumes_after_a_callback_evaluates(through_model):
    model, modes = line(metrics={"loss"}), []
    net = model.predict_network

    def look(_):
        modes.append(net.training)
        return model.eval(rows(1)) if through_model else net.set_train(False)

    model.train(1, rows(3), ms.LambdaCallback(on_train_step_end=look))
    assert modes == [True] * 3


def test_an_overflow_skips_the_step_and_lowers_the_scale():
    context.set_context(device_target="GPU")
    manager = ms.DynamicLossScaleManager(2.0**20)
    model = line(0.1, amp_level="O2", loss_scale_manager=manager)
    model.train(1, rows(2), dataset_sink_mode=False)
    assert manager.get_loss_scale() == 2**18
    assert_close(model.predict_network.weight, [[1]])


@pytest.mark.parametrize(
    ("release", "expected"),
    [
        (None, "epoch: 1 step: 2, loss is 4.0\nTrain epoch time: T ms, per step time: T ms\n"),
        ("1.3", "epoch: 1 step: 2, loss is 4.0\nepoch time: T ms, per step time: T ms\n"),
        ("1.0", "epoch: 1 step: 2, loss is 4.0\nEpoch time: T, per step time: T\n"),
        (
            "0.5",
            f"epoch: 1 step 2, loss is 4.0\nEpoch time: T, per step time: T, avg loss: T\n{'*' * 60}\n"
            "Epoch time: T, per step time: T\n",
        ),
    ],
)
def test_log_lines(release, expected, capsys):
    target.choose_release(release)
    line().train(1, rows(3), [ms.LossMonitor(2), ms.TimeMonitor()])
    printed = capsys.readouterr()
    assert (re.sub(r"\d+\.\d{3}", "T", printed.out), printed.err) == (expected, "")


def test_a_loss_that_is_not_finite_stops_the_run():
    with pytest.raises(ValueError, match=r"step: 2\. Invalid loss"):
        line(1e30).train(1, rows(), ms.LossMonitor())


def test_a_terminal_gets_a_bar_that_makes_way(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stdout", screen := Terminal())
    monkeypatch.setattr(sys, "stderr", screen)
    line().train(1, rows(2), ms.LossMonitor())
    assert re.search(r"train \[#{10}-{10}\] 1/2  loss 1  0:00:\d\d left\r +\repoch: 1 step: 1,", screen.getvalue())
    assert screen.getvalue().endswith(" \r")


def test_checkpoints_are_named_and_pruned(tmp_path):
    config = ms.CheckpointConfig(3, keep_checkpoint_max=2, append_info=["step_num", {"epoch_num": 10}])
    for epochs in 2, 1:
        line().train(epochs, rows(), saver := ms.ModelCheckpoint("a", tmp_path, config))
    assert sorted(os.listdir(tmp_path)) == ["a-2_2.ckpt", "a-2_4.ckpt", "a_1-1_3.ckpt", "a_1-1_4.ckpt"]
    saved = ms.load_checkpoint(saver.latest_ckpt_file_name)
    assert (int(saved["epoch_num"]), int(saved["step_num"])) == (11, 4)


def test_checkpoints_by_time_and_at_an_exception(tmp_path):
    line().train(1, rows(), ms.ModelCheckpoint("a", tmp_path, ms.CheckpointConfig(1, 0, 0, 5)))
    saver = ms.ModelCheckpoint("b", tmp_path, ms.CheckpointConfig(0, 600, exception_save=True))
    with pytest.raises(ZeroDivisionError):
        line().train(1, rows(), [saver, ms.LambdaCallback(on_train_epoch_end=lambda _: 1 / 0)])
    assert sorted(os.listdir(tmp_path)) == ["a-1_1.ckpt", "a-1_4.ckpt", "b-1_4_breakpoint.ckpt"]


def test_a_scheduler_sets_the_rate_of_the_next_step():
    model = line(0.1)
    model.train(1, rows(2), ms.LearningRateScheduler(lambda rate, step: rate / 2))
    assert_close(model.predict_network.weight, [[(1 - 0.2) * (1 - 0.1 * 4)]])


def test_fit_stops_early_and_restores_the_best(capsys):
    model, history = line(1.5, metrics={"mae"}), ms.History()  # each step multiplies w by -2
    stopper = ms.EarlyStopping(patience=2, restore_best_weights=True, verbose=True)
    model.fit(9, rows(1), rows(1), callbacks=[history, stopper, ms.LossMonitor(0)])
    assert history.history == {"net_output": [1, 4, 16], "mae": [2, 4, 8]}
    assert_close(model.predict_network.weight, [[-2]])
    assert "Eval result: epoch 2, metrics: {'mae': 4.0}\n" in capsys.readouterr().out


def test_a_plateau_lowers_the_rate():
    model, rates = line(1.0), []  # w flips its sign, so the loss stays 1 until the rate changes
    note = ms.LambdaCallback(on_train_epoch_end=lambda _: rates.append(float(model._optimizer.learning_rate)))
    model.train(4, rows(1), [ms.ReduceLROnPlateau("loss", 0.25, patience=2, cooldown=1, min_lr=0.5), note])
    assert rates == [1, 1, 0.5, 0.5]


def test_a_stop_and_an_initial_epoch():
    stop = ms.LambdaCallback(on_train_step_end=lambda run_context: run_context.request_stop())
    line().train(5, rows(), [steps := Steps(), stop], initial_epoch=2)
    assert steps.seen == [(3, 1, 1)]


def test_each_phase_keeps_its_loop_size_and_its_flags():
    class Noting(nn.Cell):
        def construct(self, x, _):
            return x * self.sign

    dataset = rows(9)
    queue = private._exec_datagraph(dataset, 1)
    network = nn.DataWrapper(Noting(), *private._get_types_and_shapes(dataset), queue.queue_name)
    network.add_flags_recursive(sign=1).phase = "train0"
    results = [network()]
    network.add_flags_recursive(sign=-1).phase = "train1"
    private.init_exec_dataset(queue.queue_name, 3)
    for network.phase in "train1", "train0", "train1":
        results.append(network())
    assert [float(result) for result in results] == [1, -4, 5, -8]
    assert float(nn.GetNextSingleOp([ms.float32] * 2, [(1, 1)] * 2, queue.queue_name)()[0]) == 9


@pytest.mark.parametrize(("device", "expected"), [("Ascend", [1, 3, 4, 6]), ("GPU", [1, 3, 4, 6, 7])])
def test_thor_reports_twice_a_cycle(device, expected):
    context.set_context(device_target=device)
    net = nn.SequentialCell(nn.Dense(1, 1))
    optimizer = nn.thor(net, tensor([0.0] * 9), tensor([0.1] * 9), 0.0, frequency=3)
    model = second_order.ConvertModelUtils().convert_to_thor_model(None, net, nn.MSELoss(), optimizer)
    model.train(1, rows(8), steps := Steps())
    assert [step for _, step, _ in steps.seen] == expected


def test_a_loop_of_ones_own():
    context.set_context(device_target="Ascend")
    helper, network = line()._exec_preprocess(is_train=True, dataset=rows(), dataset_sink_mode=True, sink_size=3)
    assert [float(network(*inputs)) for _ in range(2) for inputs in helper] == [9, 4]
    run = ms.data_sink(lambda x, y: x + y, rows(), 6, sink_size=3)
    assert [float(run()), float(run())] == [3, 2]


@pytest.mark.parametrize(
    ("error", "words", "misuse"),
    [
        (ValueError, "settings", lambda: line(loss_scale=2)),
        (ValueError, "loss_fn", lambda: ms.Model(nn.ReLU(), metrics={"acc"})),
        (ValueError, "sink_size", lambda: line().train(1, rows(), sink_size=0)),
        (ValueError, "initial_epoch", lambda: line().train(1, rows(), initial_epoch=1)),
        (ValueError, "no rows", lambda: line().train(1, rows().batch(5, True))),
        (ValueError, "1 columns", lambda: line().train(1, rows().project(["column_0"]))),
        (TypeError, "Callback", lambda: line().train(1, rows(), [print])),
        (ValueError, "metrics", lambda: line().eval(rows())),
        (ValueError, "Tensor", lambda: line().predict(np.ones((1, 1)))),
        (RuntimeError, "metrics", lambda: line().build(rows(), rows())),
        (ValueError, "prefix", lambda: ms.ModelCheckpoint("a/b")),
        (ValueError, "all are 0", lambda: ms.CheckpointConfig(0, 0, 0, 0)),
        (ValueError, "append_info", lambda: ms.CheckpointConfig(append_info=["loss"])),
        (
            RuntimeError,
            "sink_mode",
            lambda: ms.connect_network_with_dataset(nn.ReLU(), ms.DatasetHelper(rows(), False)),
        ),
    ],
)
def test_refusals(error, words, misuse):
    with pytest.raises(error, match=words):
        misuse()


@pytest.mark.parametrize(
    ("release", "repeats", "epochs", "stops"),
    [
        (None, 2, 2, True),
        ("1.3", 2, 2, False),
        ("0.5", 2, 2, False),
        (None, 2, 1, False),
        (None, 1, 1, False),
        (None, -1, 1, True),
    ],
)
def test_a_repeat_for_each_epoch_suggests_release_0_5(release, repeats, epochs, stops):
    target.choose_release(release)
    stop = ms.LambdaCallback(on_train_step_end=lambda run_context: run_context.request_stop())
    with pytest.raises(RuntimeError, match="--release 0.5") if stops else contextlib.nullcontext():
        line().train(epochs, rows().repeat(repeats), stop)


def test_settings_without_effect_are_named(warned):
    line().train(1, rows(), sink_size=4)
    line().train(1, rows(), sink_size=3, dataset_sink_mode=False)
    assert not warned
    line().train(1, rows(), sink_size=3)
    ms.Model(nn.ReLU(), loss_scale_manager=ms.FixedLossScaleManager())
    assert [message.split()[0] for message in warned] == ["sink_size=3", "'loss_scale_manager'"]


def test_old_checkpoints_outlast_a_save_in_the_background(tmp_path, monkeypatch):
    def fail_at_the_last(path, values, write=ckpt.write):
        if path.endswith("1_4.ckpt"):
            raise OSError("No space left on device")
        write(path, values)

    config = ms.CheckpointConfig(keep_checkpoint_max=1, async_save=True)
    line().train(1, rows(), ms.ModelCheckpoint("a", tmp_path, config))
    monkeypatch.setattr(ckpt, "write", fail_at_the_last)
    with pytest.raises(OSError, match="No space"):
        line().train(1, rows(), ms.ModelCheckpoint("b", tmp_path, config))
    assert sorted(os.listdir(tmp_path)) == ["a-1_4.ckpt", "b-1_3.ckpt"]


def test_a_list_is_no_data_set():
    model = line(metrics={"loss"})
    for run in lambda data: model.train(1, data), model.eval:
        with pytest.raises(TypeError, match="NumpySlicesDataset"):
            run([(tensor([[1]]), tensor([[0]]))])
