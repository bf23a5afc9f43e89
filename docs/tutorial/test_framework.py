"""Checks your framework against msops, in lessons 7 to 14: `pytest -k lesson7`."""

import numpy as np
from hypothesis import example
from hypothesis import strategies as st
from hypothesis.extra.numpy import mutually_broadcastable_shapes

import msops
from msops import Parameter, Tensor, nn, ops
from msops.course.checking import agree, for_all, normal, seeds, sides

shape_pairs = mutually_broadcastable_shapes(num_shapes=2, max_dims=3, max_side=3).map(lambda drawn: drawn.input_shapes)


def same_as_msops(lesson, yours, theirs, hint, **arrays):
    """Both functions give the same result, and from a random dout the same gradient for each array."""
    __tracebackhide__ = True
    variables, tensors = [lesson.Variable(x) for x in arrays.values()], [Tensor(x) for x in arrays.values()]
    result, expected = yours(*variables), theirs(*tensors)
    assert isinstance(result, lesson.Variable), f"the result should be a Variable, but is {result!r}"
    agree(result.value, expected, "the result", hint)
    (dout,) = normal(1000, expected.shape)
    found = lesson.gradients(result * lesson.Variable(dout), variables)
    wanted = ops.GradOperation(get_all=True, sens_param=True)(theirs)(*tensors, Tensor(dout))
    assert len(found) == len(wanted), f"there are {len(wanted)} leaves, but {len(found)} gradients"
    for name, gradient, reference in zip(arrays, found, wanted):
        agree(gradient, reference, f"the gradient of {name}", hint, 1e-3)


@for_all(shapes=shape_pairs)
@example(shapes=((3, 1), (2, 3, 4)))
@example(shapes=((3,), (3, 3)))
def test_lesson7_broadcasting_unbroadcast(lesson, shapes):
    x, y, dout = normal(0, *shapes, np.broadcast_shapes(*shapes))
    expected = ops.GradOperation(sens_param=True)(ops.add)(Tensor(x), Tensor(y), Tensor(dout))
    hint = "Sum away the axes that were added at the left. Then sum over those of length 1, and keep them."
    agree(lesson.unbroadcast(dout, x.shape), expected, f"the sum from {dout.shape} back to {x.shape}", hint)


@for_all(shapes=shape_pairs)
@example(shapes=((3, 1), (2,)))
def test_lesson7_broadcasting_gradients(lesson, shapes):
    def function(x, y, _unused):
        shared = x * y
        return (shared + x) * shared + shared * y

    x, y, unused = normal(0, *shapes, (2,))
    hint = "A value may pass its gradient on only when all its users have added theirs. Unbroadcast each share."
    same_as_msops(lesson, function, function, hint, x=x, y=y, unused=unused)


def test_lesson7_broadcasting_a_long_chain(lesson):
    x = total = lesson.Variable(1.0)
    for _ in range(2500):
        total = total + x
    try:
        agree(lesson.gradients(total, [x])[0], 2501, "the slope of x + x + ... + x")
    except RecursionError:
        raise AssertionError("Python cannot recurse so deeply. Keep a list of what is still to visit.") from None


@for_all(rows=sides, inner=sides, columns=sides)
@example(rows=2, inner=2, columns=2)
def test_lesson8_layers_matmul(lesson, rows, inner, columns):
    a, b = normal(0, (rows, inner), (inner, columns))
    same_as_msops(lesson, lesson.matmul, ops.matmul, "Each rule transposes the other matrix.", a=a, b=b)


@for_all(size=sides, seed=seeds)
def test_lesson8_layers_tanh(lesson, size, seed):
    hint = "The slope is 1 - out², where out is the result. The chain rule multiplies it by dout."
    same_as_msops(lesson, lesson.tanh, ops.tanh, hint, x=normal(seed, (size,))[0])


@for_all(rows=sides, inputs=sides, outputs=sides)
def test_lesson8_layers_dense(lesson, rows, inputs, outputs):
    layer = lesson.Dense(inputs, outputs, np.random.default_rng(0))
    agree(layer.bias.value, np.zeros(outputs), "a new layer's bias")
    assert layer.weight.value.shape == (inputs, outputs), "the weight should have the shape (inputs, outputs)"

    def yours(x, weight, bias):
        layer.weight, layer.bias = weight, bias
        return layer(x)

    x, weight, bias = normal(0, (rows, inputs), (inputs, outputs), (outputs,))
    hint = "Compute with Variables, not with their values, or the engine cannot follow."
    same_as_msops(lesson, yours, lambda x, w, b: ops.matmul(x, w) + b, hint, x=x, weight=weight, bias=bias)


def test_lesson8_layers_start(lesson):
    weight, again = (lesson.Dense(400, 25, np.random.default_rng(0)).weight.value for _ in range(2))
    agree(np.sqrt(np.mean(weight**2)), 1 / 20, "the spread of the weights for 400 inputs", "Aim at 1 / √inputs.", 0.02)
    assert abs(weight.mean()) < 0.005, "the weights should be spread around zero"
    agree(again, weight, "a second weight from the same seed", "Draw from the generator that you are given.")


def test_lesson8_layers_parameters(lesson):
    class Layer:
        def __init__(self, **members):
            vars(self).update(members)

        def __call__(self, x):
            return x

    a, b, c = (lesson.Variable(0.0) for _ in range(3))
    shared = Layer(weight=b, size=3)
    found = lesson.parameters(Layer(gain=a, first=shared, rest=Layer(again=shared, deep=Layer(bias=c))))
    assert set(found) == {a, b, c}, f"you found {len(set(found))} of 3 parameters. Layers may hold layers."
    assert len(found) == 3, "a shared parameter is listed twice, so an optimizer would update it twice"


spreads = st.sampled_from([1, 30, 1000])


@for_all(rows=sides, classes=sides, spread=spreads, seed=seeds)
@example(rows=4, classes=4, spread=1000, seed=0)
def test_lesson9_losses_log_softmax(lesson, rows, classes, spread, seed):
    z = normal(seed, (rows, classes))[0] * spread - 2 * spread
    hint = "Subtract each row's own maximum, and never take the log of one probability."
    agree(lesson.log_softmax(z.astype(np.float64)), ops.LogSoftmax()(Tensor(z)), f"log_softmax of\n{z}\n", hint, 1e-3)


@for_all(rows=sides, classes=sides, spread=spreads, seed=seeds)
@example(rows=3, classes=4, spread=1, seed=0)
@example(rows=4, classes=4, spread=1000, seed=0)
def test_lesson9_losses_cross_entropy(lesson, rows, classes, spread, seed):
    labels = np.random.default_rng(seed).integers(classes, size=rows, dtype=np.int32)
    loss = nn.CrossEntropyLoss()
    same_as_msops(
        lesson,
        lambda logits: lesson.cross_entropy(logits, labels),
        lambda logits: loss(logits, Tensor(labels)),
        "The loss is a mean, so its rule divides by the number of rows too. And it multiplies by dout.",
        logits=normal(seed, (rows, classes))[0] * spread,
    )


def steps_like_msops(lesson, name, seed, hint, *settings):
    __tracebackhide__ = True
    start = normal(seed, (2, 2), (2,))
    variables = [lesson.Variable(x) for x in start]
    weights = [Parameter(Tensor(x), f"w{index}") for index, x in enumerate(start)]
    yours, theirs = getattr(lesson, name)(variables, *settings), getattr(nn, name)(weights, *settings)
    for step in 1, 2, 3:
        gradients = normal(seed + step, (2, 2), (2,))
        gradients[1][0] = 0
        theirs(tuple(map(Tensor, gradients)))
        yours.step([gradient.astype(np.float64) for gradient in gradients])
        for index, (variable, weight) in enumerate(zip(variables, weights)):
            agree(variable.value, weight, f"parameter {index} after step {step}", hint)


@for_all(rate=st.sampled_from([0.5, 0.01]), momentum=st.sampled_from([0.9, 0.5, 0.0]), seed=seeds)
def test_lesson10_optimizers_momentum(lesson, rate, momentum, seed):
    hint = "Each parameter keeps a velocity of its own between the steps. Update that first."
    steps_like_msops(lesson, "Momentum", seed, hint, rate, momentum)


@for_all(rate=st.sampled_from([0.5, 0.01]), seed=seeds)
def test_lesson10_optimizers_adam(lesson, rate, seed):
    hint = "t is 1 in the first step, for all parameters. The 1e-8 is for a gradient of zero."
    steps_like_msops(lesson, "Adam", seed, hint, rate)


@for_all(steps=sides, width=sides, seed=seeds)
@example(steps=3, width=2, seed=0)
def test_lesson11_recurrence_unroll(lesson, steps, width, seed):
    *xs, h, w_input, w_state = normal(seed, *[(2, 3)] * steps, (2, width), (3, width), (width, width))

    def yours(h, w_input, w_state):
        states = lesson.unroll([lesson.Variable(x) for x in xs], h, w_input, w_state)
        assert len(states) == steps, f"{steps} inputs should give {steps} states, not {len(states)}"
        return sum(states[1:], states[0])

    def theirs(h, w_input, w_state):
        total = 0
        for x in xs:
            h = ops.tanh(ops.matmul(Tensor(x), w_input) + ops.matmul(h, w_state))
            total = total + h
        return total

    hint = "Each step reads the very Variable that the step before it made. (The check adds up all the states.)"
    same_as_msops(lesson, yours, theirs, hint, h=h, w_input=w_input, w_state=w_state)


@for_all(spread=st.sampled_from([10, 0.01, 0]), limit=st.sampled_from([2.0, 0.5]), seed=seeds)
@example(spread=0.01, limit=2.0, seed=0)
def test_lesson11_recurrence_clipped(lesson, spread, limit, seed):
    arrays = [spread * x for x in normal(seed, (2, 2), (3,))]
    expected, yours = ops.clip_by_global_norm(tuple(map(Tensor, arrays)), limit), lesson.clipped(arrays, limit)
    hint = "One factor scales all the arrays, so their direction stays. Gradients that are short enough stay too."
    for index, reference in enumerate(expected):
        agree(yours[index], reference, f"array {index}", hint)


@for_all(size=st.sampled_from([1, 1e-3, 1e-6, 1e-9]), seed=seeds)
def test_lesson12_float16_half(lesson, size, seed):
    x, dout = (values * np.float32(size) for values in normal(seed, (4,), (4,)))
    variable = lesson.Variable(x)
    result = lesson.half(variable)
    agree(result.value, lesson.through_half(Tensor(x)), "the value", "Round it with astype.", 0)
    expected = ops.GradOperation(sens_param=True)(lesson.through_half)(Tensor(x), Tensor(dout))
    (yours,) = lesson.gradients(result * lesson.Variable(dout), [variable])
    agree(yours, expected, "the gradient", "It passes through float16 as well.", 0)


@for_all(entries=st.lists(st.sampled_from([1.0, 3.0, np.inf, np.nan]), max_size=8), window=st.integers(1, 3))
@example(entries=[1.0, np.nan, 1.0, 1.0, 1.0, 1.0, np.inf, np.inf, np.inf, np.inf], window=2)
def test_lesson12_float16_scaler(lesson, entries, window):
    """Each step's gradients hold one of the entries."""
    yours, theirs = lesson.LossScaler(4, window), msops.DynamicLossScaleManager(4, 2, window)
    for step, entry in enumerate(entries, 1):
        found = yours.unscaled([np.ones(2), np.array([1, entry])])
        if np.isfinite(entry):
            expected = np.array([[1, 1], [1, entry]]) / theirs.get_loss_scale()
            agree(found, expected, f"the result of step {step}", "Divide by the scale that these gradients had.")
        else:
            assert found is None, f"a gradient of step {step} holds {entry}, so the step must be skipped"
        theirs.update_loss_scale(not np.isfinite(entry))
        agree(yours.scale, theirs.get_loss_scale(), f"the scale after step {step}", "An overflow restarts the count.")


@for_all(rows=sides, seed=seeds)
@example(rows=3, seed=0)
def test_lesson13_debugging_loss(lesson, rows, seed):
    predictions, targets = normal(seed, (rows, 1), (rows,))
    yours = lesson.squared_error(Tensor(predictions), Tensor(targets))
    agree(yours, np.mean((predictions.ravel() - targets) ** 2), "the loss", "What shape has the difference?")


def test_lesson13_debugging_model(lesson):
    msops.set_seed(0)
    network = lesson.Regressor()
    weights = network.trainable_params()
    count = sum(weight.size for weight in weights)
    assert count == 321, f"{count} of 321 numbers are trained. Which attributes does a Cell notice?"
    backward = ops.GradOperation(get_by_list=True)(network, weights)
    for weight, gradient in zip(weights, backward(lesson.inputs)):
        assert gradient.asnumpy().any(), f"no gradient reaches {weight.name}. What is it multiplied by on its way?"
        is_alike = weight.ndim == 2 and len(weight) > 1 and not weight.asnumpy().std(0).any()
        assert not is_alike, f"the units of {weight.name} start out alike, so they all compute the same"
    loss = lesson.fit(network, lesson.column_error)[-1]
    assert loss < 0.02, f"the loss ends at {loss:.3f}, and should fall below 0.02. Can this network bend?"


@for_all(count=st.integers(20, 30), size=st.integers(1, 40), seed=seeds)
@example(count=20, size=8, seed=0)
def test_lesson14_training_batches(lesson, count, size, seed):
    labels, random = np.arange(count), np.random.default_rng(seed)
    points = np.stack([labels, -labels], 1)
    epoch, following = (list(lesson.batches(points, labels, size, random)) for _ in range(2))
    agree(labels, range(count), "the caller's array of labels", "Shuffle the row numbers, not the data.")
    sizes = [min(size, count - start) for start in range(0, count, size)]
    agree([len(y) for _, y in epoch], sizes, "the list of the batches' sizes", "Keep the rows that are left over.")
    order = np.concatenate([y for _, y in epoch])
    agree(np.sort(order), labels, "the sorted list of an epoch's rows", "Use each row exactly once.")
    agree(np.concatenate([x for x, _ in epoch]), points[order], "the points' order", "Each must stay with its label.")
    assert (order != np.concatenate([y for _, y in following])).any(), "each epoch should draw a new order"


def test_lesson14_training_a_classifier(lesson):
    network, yours, theirs = lesson.race()
    agree(yours, theirs, "the list of losses", "Each batch makes one step, from its own gradients alone.", 1e-2)
    right = np.mean(network(lesson.Variable(lesson.unseen_points)).value.argmax(1) == lesson.unseen_labels)
    assert right > 0.9, f"your classifier is right on only {right:.0%} of the unseen points"
