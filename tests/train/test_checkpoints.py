import subprocess
import sys
import threading

import numpy as np
import pytest

import msops as ms
from msops import nn
from msops.formats import ckpt
from msops.train.checkpoints import async_ckpt_thread_status
from tests.helpers import assert_close, weight


def dense(value):
    return nn.Dense(1, 2, weight_init=value, bias_init=value)


@pytest.mark.parametrize("async_save", [False, True])
def test_a_network_goes_to_a_file_and_back(tmp_path, async_save):
    saved, fresh = dense(3), dense(0)
    ms.save_checkpoint(saved, tmp_path / "net", async_save=async_save, append_dict={"epoch": 4, "note": "hi"})
    saved.bias.asnumpy()[:] = 9
    loaded = ms.load_checkpoint(tmp_path / "net.ckpt", fresh)
    assert (list(loaded), int(loaded["epoch"]), loaded["note"]) == (["weight", "bias", "epoch", "note"], 4, "hi")
    assert_close(fresh.bias, [3, 3])
    assert list(ms.load_checkpoint(tmp_path / "net.ckpt", filter_prefix=["w", "e"], specify_prefix=("b", "w"))) == [
        "bias"
    ]


def test_keys_may_have_a_prefix_and_another_float_type_unless_strict():
    net, offered = dense(0), {"net.bias": weight([1, 2], dtype=np.float64)}
    assert ms.load_param_into_net(net, offered, strict_load=True) == ["weight", "bias"]
    assert ms.load_param_into_net(net, offered) == ["weight"]
    assert_close(net.bias, [1, 2])


def test_a_value_that_does_not_fit_changes_nothing():
    net = dense(0)
    with pytest.raises(RuntimeError, match=r"bias is Float32\[2\] in the network, but Float32\[3\]"):
        ms.load_param_into_net(net, {"weight": weight([[1], [1]]), "bias": weight([1, 2, 3])})
    assert not net.weight.asnumpy().any()


def test_a_flat_lstm_weight_names_the_release_to_try():
    with pytest.raises(RuntimeError, match="--release 1.5"):
        ms.load_param_into_net(nn.LSTM(1, 1), {"weight": weight(np.zeros((12, 1, 1)))})


def test_requests_that_cannot_be_met(tmp_path):
    with pytest.raises(ValueError, match="no checkpoint file"):
        ms.load_checkpoint(tmp_path / "absent.ckpt")
    with pytest.raises(NotImplementedError, match="encrypt"):
        ms.save_checkpoint(dense(0), tmp_path / "net", enc_key=b"0" * 16)
    with pytest.raises(FileNotFoundError, match="no folder"):
        ms.save_checkpoint(dense(0), tmp_path / "absent" / "net")


def test_parameters_that_share_a_name_are_all_kept(tmp_path):
    def pair(first, second):
        net = nn.SequentialCell(dense(first), dense(second))
        for parameter in net.get_parameters():
            parameter.name = parameter.name[2:]
        return net

    ms.save_checkpoint(pair(1, 2), tmp_path / "net")
    loaded = ms.load_checkpoint(tmp_path / "net.ckpt", fresh := pair(0, 0))
    assert list(loaded) == ["weight#1", "bias#1", "weight", "bias"]
    assert [layer.bias.asnumpy()[0] for layer in fresh] == [1, 2]
    with pytest.raises(ValueError, match="two different values are named 'bias'"):
        ms.save_checkpoint(dense(0), tmp_path / "net", append_dict={"bias": 3})


def test_a_failure_in_the_background_is_raised_and_costs_no_later_save(tmp_path):
    ms.save_checkpoint(dense(0), tmp_path / "absent" / "net", async_save=True)
    with pytest.raises(FileNotFoundError, match="absent"):
        ms.save_checkpoint(dense(1), tmp_path / "net")
    assert_close(ms.load_checkpoint(tmp_path / "net.ckpt")["bias"], [1, 1])


def test_a_background_save_counts_as_running_while_another_thread_waits_for_it(tmp_path, monkeypatch):
    ms.save_checkpoint(dense(1), tmp_path / "old")
    may_write, write = threading.Event(), ckpt.write
    monkeypatch.setattr(ckpt, "write", lambda *arguments: (may_write.wait(60), write(*arguments)))
    ms.save_checkpoint(dense(2), tmp_path / "new", async_save=True)
    (loading := threading.Thread(target=ms.load_checkpoint, args=[tmp_path / "old.ckpt"])).start()
    loading.join(0.1)
    was_running = async_ckpt_thread_status()
    may_write.set()
    loading.join()
    assert_close(ms.load_checkpoint(tmp_path / "new.ckpt")["bias"], [2, 2])
    assert (was_running, async_ckpt_thread_status()) == (True, False)


def test_a_background_save_during_the_exit_is_written(tmp_path):
    script = """import atexit, msops as ms
weights = [{"name": "w", "data": ms.Tensor(1)}]
atexit.register(lambda: ms.save_checkpoint(weights, "last", async_save=True))"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path)
    assert int(ms.load_checkpoint(tmp_path / "last.ckpt")["w"]) == 1
