"""Ordinary mistakes, each with the error that it must give: one that names the cause, and where it can, the cure."""

import functools
import re
import sys

import numpy as np
import pytest

import msops
from msops import Model, Tensor, context, dataset, nn, ops
from msops.cli import main
from msops.compat.facade import Facade
from msops.core.operands import Floats
from msops.testing import Call, calls, check_grad, check_op
from tests.helpers import tensor

mindspore = Facade("mindspore")
X = tensor(np.ones((2, 3)))
LABELS = tensor([0, 1], np.int32)


class ForgetsSuper(nn.Cell):
    def __init__(self):
        self.layer = nn.ReLU()


class ForgetsSuperAndHasNoLayer(nn.Cell):
    def __init__(self):
        self.relu = ops.ReLU()


class HasForward(nn.Cell):
    def forward(self, x):
        return x


class Sine(ops.Primitive):
    def kernel(self, x: Floats):
        return np.sin(x)

    def grad(self, dout, x):
        return dout * ops.cos(x)

    @classmethod
    def sample(cls, draw):
        return Call(draw.floats(draw.shape()))


class ForgetsReturn(Sine):
    def kernel(self, x: Floats):
        np.sin(x)


class DerivesInNumPy(Sine):
    def grad(self, dout, x):
        return dout.asnumpy() * np.cos(x.asnumpy())


class MisnamesDout(Sine):
    def grad(self, dy, x):
        return dy * ops.cos(x)


class ForgetsClassmethod(Sine):
    def sample(self, draw):
        return Call(draw.floats(draw.shape()))


class ForgetsCall(Sine):
    @classmethod
    def sample(cls, draw):
        return (draw.floats(draw.shape()),)


def cross_entropy(labels):
    return nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")(X, labels)


def model():
    net = nn.Dense(3, 2)
    return Model(net, nn.SoftmaxCrossEntropyWithLogits(sparse=True), nn.SGD(net.trainable_params()))


def rows():
    return dataset.NumpySlicesDataset((X.asnumpy(), LABELS.asnumpy()), ["x", "label"])


def load_into_a_wider_layer():
    msops.save_checkpoint(nn.Dense(3, 4), "narrow.ckpt")
    msops.load_checkpoint("narrow.ckpt", nn.Dense(3, 5))


MISTAKES = {
    # Shapes
    "too few features": (lambda: nn.Dense(4, 2)(X), ValueError, "inner dimensions must be equal, but are 3 and 4"),
    "a matrix for images": (lambda: nn.Conv2d(3, 4, 3)(X), ValueError, "must have rank 4"),
    "channels last": (lambda: nn.Conv2d(3, 4, 3)(tensor(np.ones((1, 8, 8, 3)))), ValueError, "if they are NCHW"),
    "size for shape": (lambda: X.size(0), TypeError, "use 'shape'"),
    "no broadcast": (lambda: X + LABELS, ValueError, "(Float32[2, 3], Int32[2]): the shapes do not broadcast"),
    "labels as a column": (lambda: cross_entropy(LABELS[:, None]), ValueError, "must have shape (2,), but has (2, 1)"),
    "labels counted from 1": (lambda: cross_entropy(LABELS + 2), ValueError, "a label must be from 0 to 2"),
    "a tensor as a condition": (lambda: bool(X > 0), ValueError, "only a tensor of one element"),
    # Types
    "float64 data": (lambda: nn.Dense(3, 2)(Tensor(np.ones((2, 3)))), TypeError, "Tensor(x, mindspore.float32)"),
    "float labels": (lambda: cross_entropy(tensor([0, 1])), TypeError, "'labels' must be an integer tensor"),
    "NumPy's dtype": (lambda: Tensor([1], np.float32), TypeError, "a type such as mindspore.float32"),
    "an array for a cell": (lambda: nn.ReLU()(np.ones(3)), TypeError, "wrap it in Tensor(...)"),
    "an array for an operator": (lambda: ops.ReLU()(np.ones(3)), TypeError, "wrap it in Tensor(...)"),
    # Cells and optimizers
    "no super().__init__()": (ForgetsSuper, AttributeError, "must call super().__init__()"),
    "nor any layer": (lambda: ForgetsSuperAndHasNoLayer().set_train(), AttributeError, "must call super().__init__()"),
    "a class for a layer": (lambda: nn.Flatten(X), TypeError, "as Flatten()(x)"),
    "an unknown initializer": (lambda: nn.Dense(3, 4, "xavier"), ValueError, "there is no initializer 'xavier'"),
    "forward for construct": (lambda: HasForward()(X), NotImplementedError, "does not define `construct`"),
    "a class for an operator": (lambda: ops.ReLU(X), TypeError, "call it as ReLU()(...)"),
    "padding without its mode": (lambda: nn.Conv2d(3, 4, 3, padding=1), ValueError, "unless 'pad_mode' is 'pad'"),
    "a method for its result": (lambda: nn.SGD(nn.Dense(1, 1).trainable_params), TypeError, "a list of parameters"),
    "a loss for a function": (lambda: ops.GradOperation()(X), TypeError, "needs a Cell or a function"),
    # Settings, files and training
    "another framework's device": (lambda: context.set_context(device_target="cuda"), ValueError, "'GPU'"),
    "a misspelt setting": (lambda: context.set_context(devce_id=0), ValueError, "Did you mean device_id?"),
    "no checkpoint": (lambda: msops.load_checkpoint("best.ckpt"), ValueError, "there is no checkpoint file at"),
    "another network's checkpoint": (load_into_a_wider_layer, RuntimeError, "weight is Float32[5, 3] in the network"),
    "no MNIST": (lambda: dataset.MnistDataset(".").get_dataset_size(), RuntimeError, "train-images-idx3-ubyte"),
    "a wrong column": (lambda: list(rows().map(abs, "image")), RuntimeError, "the columns are ['x', 'label']"),
    "swapped arguments": (lambda: model().train(rows(), 1), TypeError, "'epoch' must be an int"),
    "a list for a data set": (lambda: model().train(1, [(X, LABELS)]), TypeError, "put arrays in a NumpySlicesDataset"),
    "no metrics": (lambda: model().eval(rows()), ValueError, "metrics={'accuracy'}"),
    "export for a device": (
        lambda: msops.export(nn.ReLU(), X, file_name="net", file_format="AIR"),
        NotImplementedError,
        '"ONNX"',
    ),
    # Names
    "a misspelt layer": (lambda: Facade("mindspore.nn").Dens, AttributeError, "Did you mean Dense?"),
    "jit": (lambda: mindspore.jit, AttributeError, "MindSpore 2, and msops covers 0.5 to 1.10; before that there was"),
    "mint": (lambda: mindspore.mint, AttributeError, "mindspore.mint came with MindSpore 2"),
    "set_device": (lambda: mindspore.set_device, AttributeError, "mindspore.set_context(device_target=...)"),
    "value_and_grad": (lambda: mindspore.value_and_grad, AttributeError, "mindspore.ops.value_and_grad"),
    "tensor": (lambda: mindspore.tensor([1]), TypeError, "make a tensor with Tensor(...)"),
    "a part that is left out": (lambda: mindspore.offline_debug, AttributeError, "that msops leaves out"),
    # An operator of one's own
    "a kernel without return": (lambda: check_op(ForgetsReturn), AssertionError, "the kernel returns nothing"),
    "a rule in NumPy": (lambda: ops.GradOperation()(DerivesInNumPy())(X), TypeError, "must give tensors"),
    "dy for dout": (lambda: ops.GradOperation()(MisnamesDout())(X), TypeError, "a rule may read dout, x, out"),
    "sample as a method": (lambda: check_op(ForgetsClassmethod), TypeError, "needs a classmethod `sample(cls, draw)`"),
    "sample without Call": (lambda: check_op(ForgetsCall), TypeError, "sample must return Call("),
    "a class for a cell": (lambda: check_grad(nn.ReLU, X), TypeError, "pass ReLU(...)"),
    "a detour through NumPy": (lambda: check_grad(lambda x: Tensor(x.asnumpy()), X), AssertionError, "done in NumPy"),
}
COMMANDS = {
    "train.py --lr 1": "a command comes first, as in: msops run train.py --lr 1",
    "": "Run a Python program",
    "run": "name a script",
    "run --release 2.1 train.py": "name one from 0.5 to 1.10",
    "run launch.sh 8": "msops run -- bash launch.sh 8",
    "run -- ./launch.sh": "try: msops run -- bash ./launch.sh",
    "run -- no-such-program": "no such command",
    "check absent": "no such file or folder: absent",
    "check launch.sh": "no file could be read as Python 3",
    "ckpt show absent.ckpt": "absent.ckpt: No such file",
    "ckpt show launch.sh": "must end in one of .ckpt",
    "ops Gahter": "Did you mean",
}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("mistake, error, words", MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_in_code(mistake, error, words):
    with pytest.raises(error, match=re.escape(words)):
        mistake()


@pytest.mark.parametrize("command, words", COMMANDS.items(), ids=COMMANDS)
def test_a_mistake_on_the_command_line(command, words, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("msops.cli.run.CAN_REPLACE_A_PROCESS", False)
    (tmp_path / "launch.sh").write_text("export RANK_SIZE=$1")
    with pytest.raises(SystemExit, match="2"):
        sys.exit(main(command.split()))
    assert words in capsys.readouterr().err


def test_a_missing_extra_comes_with_the_command_that_installs_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "hypothesis.strategies", None)
    with pytest.raises(ModuleNotFoundError, match=r'pip install hypothesis`.*pip install "\.\[testing\]"'):
        calls("ReLU")


def test_a_gradient_under_another_name_does_not_pass_unnoticed():
    class HasBackward(ops.Primitive):
        kernel, backward, sample = Sine.kernel, Sine.grad, Sine.sample

    check = functools.partial(check_op, call=Call(np.ones(2, np.float32)))
    with pytest.warns(UserWarning, match="HasBackward has no gradient to check") as caught:
        check(HasBackward)
        check(HasBackward, order=0)
        check(Sine)
    assert [warning.filename for warning in caught] == [__file__]
