"""Train a small convolutional network to tell four shapes apart. This is plain MindSpore 1.x code.

    msops run docs/examples/shapes.py [shapes.ckpt]

With a file name, it saves its weights there; or, if the file exists, loads them instead of training.
"""

import os
import sys

import mindspore as ms
import numpy as np
from mindspore import Tensor, context, nn

SIDE, BATCH, EPOCHS = 16, 32, 4


def pictures(count, seed):
    """Noisy pictures of a disc, a square, a plus or a cross, of random size and place; and their labels."""
    random = np.random.RandomState(seed)
    centre = random.randint(5, SIDE - 5, (2, count, 1, 1))
    y, x = np.abs(np.mgrid[:SIDE, :SIDE][:, None] - centre)
    radius = random.randint(3, 6, (count, 1, 1))
    square = np.maximum(x, y) <= radius
    shapes = np.stack([np.hypot(x, y) <= radius, square, square & (x * y == 0), square & (x == y)])
    labels = random.randint(0, len(shapes), count)
    images = shapes[labels, np.arange(count)] + random.normal(0, 0.3, (count, SIDE, SIDE))
    return images[:, None].astype(np.float32), labels.astype(np.int32)


def block(channels_in, channels_out):
    convolution = nn.Conv2d(channels_in, channels_out, 3, weight_init="he_uniform")
    return nn.SequentialCell([convolution, nn.BatchNorm2d(channels_out), nn.ReLU(), nn.MaxPool2d(2, 2)])


class Classifier(nn.Cell):
    def __init__(self):
        super().__init__()
        self.features = nn.SequentialCell([block(1, 8), block(8, 16), nn.Flatten()])
        self.head = nn.Dense(16 * (SIDE // 4) ** 2, 4)

    def construct(self, x):
        return self.head(self.features(x))


def train(net):
    images, labels = pictures(2048, seed=0)
    loss = nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")
    step = nn.TrainOneStepCell(nn.WithLossCell(net, loss), nn.Momentum(net.trainable_params(), 0.02, 0.9))
    step.set_train()
    batches = [slice(start, start + BATCH) for start in range(0, len(images), BATCH)]
    for epoch in range(1, EPOCHS + 1):
        losses = [step(Tensor(images[batch]), Tensor(labels[batch])).asnumpy() for batch in batches]
        print(f"epoch {epoch}: loss {np.mean(losses):.4f}")


def main(checkpoint=None):
    context.set_context(mode=context.GRAPH_MODE, device_target="CPU")
    ms.set_seed(1)
    net = Classifier()
    if checkpoint and os.path.exists(checkpoint):
        ms.load_checkpoint(checkpoint, net)
    else:
        train(net)
        if checkpoint:
            ms.save_checkpoint(net, checkpoint)
    images, labels = pictures(512, seed=1)
    guesses = net.set_train(False)(Tensor(images)).asnumpy().argmax(1)
    print(f"accuracy: {np.mean(guesses == labels):.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
