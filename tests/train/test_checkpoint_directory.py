import numpy as np

import msops as ms
from msops import dataset, nn
from msops.train.callbacks import ModelCheckpoint


def test_an_empty_directory_name_is_the_working_directory_as_in_early_releases(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    net, rows = nn.Dense(1, 1), np.ones((1, 1, 1), np.float32)
    model = ms.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params()))
    model.train(1, dataset.NumpySlicesDataset((rows, rows)), ModelCheckpoint("net", ""))
    assert (tmp_path / "net-1_1.ckpt").is_file()
