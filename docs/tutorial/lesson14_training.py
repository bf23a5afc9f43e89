"""Lesson 14. Data, and the training loop.

You have an engine, layers, a loss and an optimizer. Two short functions remain: one feeds the data, and one goes
round. Then your framework trains a classifier, and from the same start it must take the same steps as msops.
"""

import numpy as np

from msops import Tensor, dataset, nn
from msops.course import curves, earlier, grids, show

Variable, gradients = earlier(7, "Variable", "gradients")
Dense, parameters, tanh = earlier(8, "Dense", "parameters", "tanh")
cross_entropy = earlier(9, "cross_entropy")
Adam = earlier(10, "Adam")


# The task is to tell the three arms of a spiral apart, which no straight line can. A model is judged on points that it
# was not trained on, since it might just remember the others.
def spiral(count, seed):
    random = np.random.default_rng(seed)
    labels, radius = np.arange(count) * 3 // count, random.uniform(0.2, 2, count)
    angle = 2 * np.pi / 3 * labels + 2 * radius + random.normal(0, 0.15, count)
    return np.stack([radius * np.cos(angle), radius * np.sin(angle)], 1).astype(np.float32), labels.astype(np.int32)


points, labels = spiral(150, seed=0)
unseen_points, unseen_labels = spiral(150, seed=1)

# A step looks at one **batch**, whose gradient is a cheap guess at that of all the data. An **epoch** uses each row
# once. These rows are sorted by class, as files often are, so unshuffled batches would teach one class at a time.
for shuffle in False, True:
    rows = dataset.NumpySlicesDataset((points, labels), ["point", "label"], shuffle=shuffle).batch(12)
    print("shuffled:" if shuffle else "in order:", next(rows.create_tuple_iterator())[1])


# The loop is the same in every framework: compute the loss, take its gradients, let the optimizer step. In msops
# `TrainOneStepCell` does those three. This starts from given weights, which it keeps as (outputs, inputs).
def train_with_msops(first, second, batches):
    hidden = nn.Dense(*first.shape, weight_init=Tensor(first.T.astype(np.float32)), activation="tanh")
    network = nn.SequentialCell([hidden, nn.Dense(*second.shape, weight_init=Tensor(second.T.astype(np.float32)))])
    with_loss = nn.WithLossCell(network, nn.CrossEntropyLoss())
    step = nn.TrainOneStepCell(with_loss, nn.Adam(network.trainable_params(), 0.05))
    return network, [float(step(Tensor(x), Tensor(y))) for x, y in batches]


def regions(logits_of):
    """The class of each point of the plane, as -1, 0 or 1."""
    plane = np.mgrid[2:-2:60j, -2:2:60j][::-1].reshape(2, -1).T.astype(np.float32)
    return logits_of(plane).argmax(1).reshape(60, 60) - 1


random = np.random.default_rng(0)
first, second, maps = random.normal(0, 2**-0.5, (2, 32)), random.normal(0, 32**-0.5, (32, 3)), {}
for steps in 1, 20, 120:
    network, _ = train_with_msops(first, second, [(points, labels)] * steps)
    maps[f"after step {steps}"] = regions(lambda x, network=network: network(Tensor(x)).asnumpy())
show("lesson14", grids("The class that msops gives to each point of the plane", maps))


# The same network, in your framework.
class Classifier:
    def __init__(self, random):
        self.hidden, self.head = Dense(2, 32, random), Dense(32, 3, random)

    def __call__(self, x):
        return self.head(tanh(self.hidden(x)))


# ## Exercises


def batches(points, labels, size, random):
    """Exercise: yield (points, labels) for one epoch, `size` rows at a time, in an order drawn from `random`.

    The last batch may be smaller. Leave the caller's arrays as they are.
    """
    raise NotImplementedError


def train(network, optimizer, batches):
    """Exercise: take one step for each (points, labels), and give a list of the losses, each from before its step.

    The optimizer was made with `parameters(network)`.
    """
    raise NotImplementedError


# ## Your framework beside msops


def race():
    random = np.random.default_rng(0)
    network = Classifier(random)
    data = [batch for _ in range(30) for batch in batches(points, labels, 32, random)]
    _, theirs = train_with_msops(network.hidden.weight.value, network.head.weight.value, data)
    yours = train(network, Adam(parameters(network), 0.05), data)
    return network, yours, theirs


try:
    network, yours, theirs = race()
except NotImplementedError:
    print("When lessons 7 to 10 and these exercises are done, your framework trains here.")
else:
    print(f"yours is right on {np.mean(network(Variable(unseen_points)).value.argmax(1) == unseen_labels):.0%}")
    show(
        "lesson14_race", curves("The loss of each batch", "step", range(len(yours)), {"yours": yours, "msops": theirs})
    )
