"""Seeded draws, in plain MindSpore. This prints a few numbers from each as JSON, or with --save records them.

    python tests/conformance/reference.py 1.10.0 tests/core/random/record.py --save

A call that the release cannot make is left out, so the recording also says which calls count.
"""

import json
import random
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import Parameter, Tensor, context, nn
from mindspore.common import initializer as init
from mindspore.ops import composite, operations
from mindspore.train.callback import Callback

CALLS = """
weights(init.Normal(0.5))
weights(init.Normal(0.5), shape=(3, 5))
weights(init.Normal(0.5), shape=(300, 231))
newest(weights)(init.Normal(0.5), shape=(1201, 877))
weights(init.Normal(0.5, 2.0))
weights(init.Normal(0.5), seed=0)
weights(init.Uniform(0.3))
weights(init.TruncatedNormal(0.02))
weights(init.TruncatedNormal(1.5))
weights(init.XavierUniform(2))
weights(init.HeUniform(0.2))
weights(init.HeNormal(mode="fan_out"))
weights(init.Orthogonal())
weights(init.Orthogonal(), shape=(9, 4))
weights(init.Sparse(0.3))
weights(init.VarianceScaling())
weights(init.VarianceScaling(2.0, "fan_avg", "untruncated_normal"))
weights_in_order_of_use()
layer(nn.Dense(5, 7, bias_init="uniform"))
layer(nn.Conv1d(2, 3, 4, has_bias=True, bias_init="normal"))
layer(nn.Conv2d(4, 4, 3, group=2))
layer(nn.Conv3d(2, 3, 2))
layer(nn.Conv2dTranspose(2, 3, 2))
layer(nn.Conv1dTranspose(2, 3, 2))
layer(nn.Conv3dTranspose(2, 3, 2))
layer(nn.Conv2dBnAct(2, 3, 2, has_bn=True))
layer(nn.Embedding(9, 5))
layer(nn.EmbeddingLookup(9, 5))
layer(nn.BatchNorm2d(5, gamma_init="normal", beta_init="uniform", moving_mean_init="uniform"))
layer(nn.LayerNorm((5,), gamma_init="normal", beta_init="uniform"))
layer(nn.LSTM(3, 4, 2, bidirectional=True))
layer(nn.GRU(3, 4, 2))
layer(nn.RNN(3, 4))
layer(nn.LSTMCell(3, 4))
layer(nn.GRUCell(3, 4))
layer(nn.BiDense(3, 4, 2))

twice(P.StandardNormal(3), (5, 9))
twice(P.StandardNormal(3, 4), (128 if IS_NEWEST else 251,))
twice(P.UniformReal(3), (700,))
twice(P.UniformInt(3, 9), (700,), Tensor(-5, ms.int32), Tensor(1500000000, ms.int32))
twice(P.StandardLaplace(3), (100,))
twice(P.Multinomial(3), floats(3, 1, 2, 5), 9)
twice(P.RandomCategorical(ms.int32), floats([1, 2, 0], [0, 0, 1]), 9, 3)
twice(P.RandomChoiceWithMask(6, 3), Tensor(np.arange(20).reshape(4, 5) % 3 > 0))
twice(P.random_ops.TruncatedNormal(seed=3), ints(20, 9))
twice(P.UniformCandidateSampler(1, 8, True, 10, 3), ints([1]))
twice(P.random_ops.RandomPoisson(3, 4), ints(9), floats(0.5, 4, 30))
twice(P.random_ops.RandomGamma(3, 4), ints(9), floats(0.5, 1, 3))
[P.random_ops.RandomShuffle(3, 4)(ints(*range(9))).asnumpy()]
twice(C.normal, (5,), floats(1), floats(2))
twice(C.normal, (5,), floats(1), floats(2), 7)
twice(C.laplace, (5,), floats(1), floats(2))
twice(C.uniform, (5,), floats(1), floats(3))
twice(C.multinomial, floats(3, 1, 2, 5), 9)
twice(C.multinomial, floats(3, 1, 2, 5), 3, False)
noise_of_graphs()
twice(msd.Normal(1.0, 2.0).sample, (5,))
twice(msd.Normal(1.0, 2.0, seed=4).sample, (5,))
twice(msd.LogNormal(0.5, 0.3).sample, (5,))
twice(msd.Uniform(1.0, 2.0).sample, (5,))
twice(msd.Bernoulli(0.4).sample, (9,))
twice(msd.Exponential(2.0).sample, (5,))
twice(msd.Geometric(0.2).sample, (9,))
twice(msd.Logistic(1.0, 2.0).sample, (5,))
twice(msd.Cauchy(1.0, 2.0).sample, (5,))
twice(msd.Gumbel(1.0, 2.0).sample, (5,))
twice(newest(msd.Categorical)([0.2, 0.5, 0.3]).sample, (9,))
twice(newest(msd.Categorical)([[0.2, 0.5, 0.3], [0.6, 0.2, 0.2]]).sample, (9,))

rows(numbers(sampler=ds.WeightedRandomSampler([0.1, 0.5, 1, 2, 0.3, 0.9, 3, 0.2, 1], 7)))
rows(numbers(sampler=ds.WeightedRandomSampler([0.1, 0.5, 1, 2, 0.3, 0.9, 3, 0.2, 1], 7, False)))
rows(numbers(shuffle=False).shuffle(4).take(5))
rows(ds.zip((numbers(shuffle=False).shuffle(4), numbers(shuffle=False).take(5).rename("x", "y"))))
rows(records(shuffle=True))
rows(records(shuffle=True, num_shards=2, shard_id=1))
rows(records(shuffle=True, num_shards=2, shard_id=1, num_samples=4))
rows(records(sampler=newest(ds.RandomSampler)(num_samples=5)))
rows(records(sampler=ds.SubsetRandomSampler([1, 3, 4, 8, 9, 11])))
rows(records(shuffle=False).split([8, 4])[0])
rows(records(shuffle=True).split([8, 4])[1])
rows(records(shuffle=True).split([8, 4], False)[0])

mapped(c.RandomCrop(8, 2))
mapped(c.RandomCrop((20, 30), pad_if_needed=True))
newest(mapped)(c.RandomCrop(8), workers=2, count=5)
newest(mapped)([c.RandomCrop(14), lambda image: image, c.RandomCrop(8)], workers=2, count=5)
mapped([c.RandomCrop(14), c.RandomVerticalFlip(0.3), c.RandomHorizontalFlip()])
newest(mapped)([c.RandomCrop(11), c.RandomHorizontalFlip()], mask=True)
mapped(c.RandomResizedCrop(8, (0.5, 1.5), max_attempts=2))
mapped(c.RandomResize((9, 13)))
mapped(c.RandomRotation((10, 80)))
mapped(c.RandomAffine(20, (-0.1, 0.2, 0, 0.1), (0.8, 1.2), (-9, 9, 0, 5)))
mapped(c.RandomAffine(20))
mapped(c.RandomColorAdjust(0.4, 0.3, 0.5, 0.1))
mapped(c.RandomColorAdjust(0.4, saturation=0.5))
mapped(c.RandomColor())
mapped(c.RandomSharpness((0.1, 9)))
mapped(c.RandomPosterize((1, 5)))
mapped(c.RandomSolarize((20, 200)))
mapped(c.RandomLighting(0.5))
mapped([c.RandomInvert(), c.RandomEqualize(0.3), c.RandomAdjustSharpness(4, 0.7), c.RandomAutoContrast(9)])
mapped(c.CutOut(9, 2))
mapped(c.AutoAugment(), count=30)
mapped(c.AutoAugment(c.AutoAugmentPolicy.CIFAR10), count=30)
mapped(c.AutoAugment(c.AutoAugmentPolicy.SVHN), count=30)
mapped(v.RandAugment(), count=20)
mapped(v.TrivialAugmentWide(), count=30)
mapped(c.UniformAugment([c.Invert(), c.RandomCrop(18), c.RandomRotation(40), c.CutOut(9), c.Equalize()], 3))
mapped(c.RandomSelectSubpolicy([[(c.Invert(), 0.5), (c.RandomCrop(9), 0.7)], [(c.RandomRotation(40), 0.9)]]))
mapped(ct.RandomChoice([c.Invert(), c.RandomCrop(9), ct.Compose([c.RandomCrop(14), c.RandomCrop(9)])]))
mapped(ct.RandomApply([c.Invert(), c.RandomCrop(9)], 0.6))
mapped(pt.Compose([c.RandomCrop(9)]))
mapped(c.RandomCropWithBBox(16), boxes=True)
mapped(c.RandomResizedCropWithBBox(9, (0.5, 1)), boxes=True)
mapped(c.RandomResizeWithBBox(9), boxes=True)
mapped(c.RandomVerticalFlipWithBBox(), boxes=True)
mapped(c.RandomHorizontalFlipWithBBox(), boxes=True)
mapped(c.BoundingBoxAugment(c.RandomRotation(90), 0.6), boxes=True)
mixed(c.MixUpBatch(0.4))
mixed(c.MixUpBatch(2.0))
mixed(c.CutMixBatch(c.ImageBatchFormat.NHWC, 1.0, 0.7))
twice_mixed(py.MixUp(3, 0.7))
called(c.RandomCrop(9))
called(c.CutOut(9))
called(v.RandomCrop(9))
called(ct.RandomApply([c.RandomCrop(9)], 0.7))

pictured(py.RandomCrop(8, 2))
pictured(py.RandomCrop((20, 24)), py.RandomVerticalFlip(0.3), py.RandomHorizontalFlip())
pictured(py.RandomResizedCrop(8, (0.5, 1.5), max_attempts=2))
pictured(py.RandomRotation((10, 80)))
pictured(py.RandomAffine(20, (0.1, 0.2), (0.8, 1.2), (-9, 9)))
pictured(py.RandomAffine(20, shear=9))
pictured(py.RandomAffine(20))
pictured(py.RandomPerspective(0.5, 0.7))
pictured(py.RandomColorAdjust(0.4, 0.3, 0.5, 0.1))
pictured(py.RandomColorAdjust(0.4))
pictured(py.RandomColor(), py.RandomSharpness((0.1, 9)), py.RandomGrayscale(0.4))
pictured(py.RandomLighting(0.5))
pictured(py.ToTensor(), py.RandomErasing(0.7), py.RandomErasing(value="random"), lambda x: 99 * x.T)
pictured(py.ToTensor(), py.Cutout(9, 2), lambda x: 99 * x.T)
pictured(py.UniformAugment([py.Invert(), py.RandomCrop(18), py.RandomRotation(40)]))
pictured(pt.RandomApply([py.Invert()], 0.6), pt.RandomChoice([py.RandomCrop(18), py.RandomRotation(40), py.Invert()]))
pictured(pt.RandomOrder([py.RandomCrop(18), py.RandomRotation(40), py.Invert()]))
mapped([v.RandomCrop(18), v.ToPIL(), v.RandomCrop(14), v.RandomAffine(20), v.ToNumpy()])
mapped([v.ToPIL(), t.RandomApply([v.RandomCrop(9)]), t.RandomChoice([v.RandomRotation(40), v.Invert()]), v.ToNumpy()])
mapped(t.Compose([t.RandomApply([v.RandomCrop(9)]), v.UniformAugment([v.Invert(), v.RandomRotation(40)], 1)]))
trained(c.RandomCrop((20, 24), 3), c.RandomHorizontalFlip(), c.Resize((6, 6)))
trained(c.RandomResizedCrop(6, (0.3, 1)), buffer=5)
"""

PICTURE = np.stack([*np.mgrid[:20, :24] * 10, np.random.RandomState(0).randint(40, 200, (20, 24))], -1).astype(np.uint8)
BOXES = np.array([[2, 3, 9, 8], [12, 6, 10, 12]], np.float32)
IS_NEWEST = ms.__version__.startswith("1.10")
FOLDER = tempfile.TemporaryDirectory()


def newest(function):
    if not IS_NEWEST:
        raise NotImplementedError("in earlier releases this was not repeatable, or not right")
    return function


def floats(*values):
    return Tensor(np.array(values, np.float32))


def ints(*values):
    return Tensor(np.array(values, np.int32))


def weights(initializer, shape=(6, 7), seed=5):
    ms.common.set_seed(seed)
    return layer(None, [Parameter(init.initializer(initializer, shape), "w") for _ in range(2)])


def weights_in_order_of_use():
    first, _, second = (init.initializer(init.Uniform(scale), (3, 4)) for scale in (1, 2, 3))
    return layer(None, [Parameter(second, "second"), Parameter(first, "first")])


def layer(cell, parameters=()):
    """The weights, and then where `np.random` stands."""
    parameters = parameters or sorted(cell.get_parameters(), key=lambda parameter: parameter.name)
    return [*(parameter.asnumpy() for parameter in parameters), np.random.rand(1)]


def twice(function, *inputs):
    results = function(*inputs), function(*inputs)
    return [part.asnumpy() for result in results for part in (result if isinstance(result, tuple) else [result])]


class Noise(nn.Cell):
    def construct(self, x):
        return composite.normal((3,), x, x + 1), composite.normal((3,), x, x + 2)


def noise_of_graphs():
    context.set_context(mode=context.GRAPH_MODE)
    return twice(Noise(), floats(0)) + twice(Noise(), floats(0))


def numbers(**options):
    return ds.NumpySlicesDataset({"x": np.arange(10)}, **options)


def records(**options):
    path = Path(FOLDER.name, "numbers.mindrecord")
    if not path.exists():
        writer = import_module("mindspore.mindrecord").FileWriter(str(path))
        writer.add_schema({"x": {"type": "int32"}, "label": {"type": "int32"}}, "")
        writer.write_raw_data([{"x": x, "label": x * x % 5} for x in range(12)])
        writer.commit()
    return ds.MindDataset(str(path), ["x"], num_parallel_workers=1, **options)


def epochs(data, count):
    iterator = data.create_tuple_iterator(num_epochs=count, output_numpy=True)
    return [list(iterator) for _ in range(count)]


def rows(data):
    return [np.array([row[0] for row in epoch]) for epoch in epochs(data, 3)]


def mapped(operations, workers=1, count=4, boxes=False, mask=False):
    columns = {"image": [PICTURE] * count, **({"boxes": [BOXES] * count} if boxes else {})}
    columns.update({"mask": [255 - PICTURE] * count} if mask else {})
    data = ds.NumpySlicesDataset({name: np.stack(column) for name, column in columns.items()}, shuffle=False)
    data = data.map(operations=operations, input_columns=list(columns), num_parallel_workers=workers)
    return [column for epoch in epochs(data, 2) for row in epoch for column in row]


def pictured(*operations):
    return mapped(NAMES["pt"].Compose([NAMES["py"].ToPIL(), *operations, np.array]))


def mixed(operation):
    images = np.stack([np.roll(PICTURE, 3 * shift, 1) for shift in range(12)])
    data = ds.NumpySlicesDataset({"image": images, "label": np.tile(np.eye(4, dtype=np.int32), (3, 1))}, shuffle=False)
    data = data.batch(4).map(operations=operation, input_columns=["image", "label"], num_parallel_workers=1)
    return [column for row in epochs(data, 1)[0] for column in row]


def twice_mixed(operation):
    images = np.stack([PICTURE, PICTURE[::-1], PICTURE // 3]).astype(np.float32)
    return [column for _ in range(2) for column in operation(images, np.eye(3, dtype=np.float32))]


class Losses(Callback, list):
    def step_end(self, run_context):
        self.append(run_context.original_args().net_outputs.asnumpy().copy())


def trained(*augmentations, buffer=None):
    """The loss at each step of a whole run, in which the seed decides the weights, the order and the augmentation."""
    context.set_context(mode=context.GRAPH_MODE)
    c, labels = NAMES["c"], np.arange(12, dtype=np.int32) % 3
    images = np.stack([np.roll(PICTURE, (n, label), (0, 2)) for n, label in enumerate(labels)])
    data = ds.NumpySlicesDataset({"image": images, "label": labels}, shuffle=not buffer)
    data = data.map([*augmentations, c.Rescale(0.05, -5), c.HWC2CHW()], "image", num_parallel_workers=1)
    net = nn.SequentialCell([nn.Conv2d(3, 5, 2), nn.BatchNorm2d(5), nn.Tanh(), nn.Flatten(), nn.Dense(180, 3)])
    loss, losses = nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean"), Losses()
    model = ms.Model(net, loss, nn.Momentum(net.trainable_params(), 0.005, 0.8))
    model.train(2, (data.shuffle(buffer) if buffer else data).batch(4), [losses], dataset_sink_mode=False)
    return losses


def called(operation):
    return [operation(PICTURE) for _ in range(4)]


def digest(array):
    """The mean, and a mean whose weights differ from place to place."""
    values = np.asarray(array, float).ravel()
    places = np.random.RandomState(0).rand(values.size) * np.linspace(0, 4, values.size)
    return [float(f"{(values * weight).sum() / max(values.size, 1):.7g}") for weight in (1, places)]


MODULES = {"c": "vision.c_transforms", "py": "vision.py_transforms", "v": "vision", "t": "transforms"}
MODULES.update(ct="transforms.c_transforms", pt="transforms.py_transforms")
NAMES = {name: import_module(f"mindspore.dataset.{module}") for name, module in MODULES.items()}
NAMES.update(P=operations, C=composite, msd=import_module("mindspore.nn.probability.distribution"))


def result_of(call):
    context.set_context(mode=context.PYNATIVE_MODE, device_target="CPU")
    ms.common.set_seed(5)
    random.seed(5)
    return [number for array in eval(call, {**globals(), **NAMES}) for number in digest(array)]


def main():
    recording = Path(__file__).with_name("recorded") / f"{ms.__version__.rsplit('.', 1)[0]}.json"
    if "--save" not in sys.argv:
        print(json.dumps({call: result_of(call) for call in json.loads(recording.read_text())}))
        return
    lines = []
    for call in filter(None, CALLS.splitlines()):
        try:
            lines.append(f"{json.dumps(call)}: {json.dumps(result_of(call))}")
        except Exception as error:  # noqa: BLE001
            print(f"left out: {call}: {str(error).strip()[:70]!r}")
    recording.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
