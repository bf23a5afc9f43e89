"""Checks your answers to lessons 1 to 6: `pytest -k lesson1`. Hypothesis draws the inputs, and shrinks a failure."""

import numpy as np
from hypothesis import example
from hypothesis import strategies as st

from msops import Tensor, context, ops
from msops.course.checking import agree, for_all, normal, seeds, sides
from msops.testing import check_op

grad = ops.GradOperation()


@for_all(shape=st.lists(sides, min_size=1, max_size=3), spread=st.sampled_from([1, 30, 1000]), seed=seeds)
@example(shape=[4, 4], spread=1000, seed=0)
@example(shape=[2, 3, 4], spread=1, seed=0)
def test_lesson1_tensors(lesson, shape, spread, seed):
    x = normal(seed, shape)[0] * spread
    for row in x, x + 1000, x - 1000:
        yours = lesson.softmax(Tensor(row))
        assert np.isfinite(yours.asnumpy()).all(), f"softmax of\n{row}\nis\n{yours}\nMake the largest of each row 0."
        agree(yours, ops.Softmax()(Tensor(row)), f"softmax of\n{row}\n", "Each row of the last axis should sum to 1.")


OPERATORS = {"add": ops.add, "multiply": ops.mul, "sine": lambda a, _: ops.sin(a)}
positions = st.integers(0, 4)
programs = st.lists(st.tuples(st.sampled_from(list(OPERATORS)), positions, positions), max_size=5)


@for_all(program=programs, at=st.sampled_from([0.5, -1.25]))
@example(program=[("multiply", 0, 0), ("multiply", 1, 1)], at=2.0)
@example(program=[("sine", 0, 0), ("add", 0, 0), ("add", 2, 0)], at=2.0)
def test_lesson2_tape(lesson, program, at):
    """Each step of a program names an operator and two earlier values. Value 0 is x."""

    def function(x):
        values = [x]
        for name, first, second in program:
            values.append(OPERATORS[name](values[first % len(values)], values[second % len(values)]))
        return values[-1]

    hint = "Any value may be used twice, and then its gradients add up. One that leads nowhere has none to pass on."
    agree(lesson.derivative(function, Tensor(at)), grad(function)(Tensor(at)), "the derivative", hint)


def test_lesson2_tape_of_a_constant(lesson):
    agree(lesson.derivative(lambda _: ops.sin(Tensor(1.0)), Tensor(2.0)), 0, "the slope of a function that ignores x")


@for_all(rows=sides, columns=sides, seed=seeds)
def test_lesson3_operator(lesson, rows, columns, seed):
    x, y, dout = normal(seed, (rows, columns), (columns,), (rows, columns))
    dx, dy = ops.GradOperation(get_all=True, sens_param=True)(lesson.Hypotenuse())(*map(Tensor, (x, y, dout)))
    hint = "Differentiate out² = x² + y², and multiply by dout."
    agree(dx, dout * x / np.hypot(x, y), "grad_x", hint)
    agree(dy, (dout * y / np.hypot(x, y)).sum(0), "grad_y", hint)


def test_lesson3_operator_to_second_order(lesson):
    check_op(lesson.Hypotenuse, examples=5)


@for_all(batch=sides, channels=sides, outputs=sides, rows=sides, columns=sides)
@example(batch=2, channels=2, outputs=3, rows=2, columns=3)
def test_lesson4_convolution(lesson, batch, channels, outputs, rows, columns):
    shapes = (batch, channels, rows + 1, columns + 1), (outputs, channels, 2, 2), (batch, outputs, rows, columns)
    images, filters, dout = normal(0, *shapes)
    backward = ops.GradOperation(get_all=True, sens_param=True)(ops.Conv2D(outputs, 2))
    expected = backward(*map(Tensor, (images, filters, dout)))[1].reshape(outputs, -1)
    hint = "The windows are in the order (batch, row, column). Bring dout into that order before you reshape it."
    agree(lesson.filter_gradient(lesson.im2col(images, 2), dout), expected, "the filters' gradient", hint, 1e-3)


@for_all(rows=sides, outputs=sides, seed=seeds)
@example(rows=4, outputs=3, seed=0)
def test_lesson5_second_order(lesson, rows, outputs, seed):
    (dout,) = normal(seed, (rows, outputs))
    yours = ops.GradOperation(sens_param=True)(ops.InsertGradientOf(lesson.whiten))(Tensor(0 * dout), Tensor(dout))
    expected = dout @ np.linalg.inv(dout.T @ dout / rows + 0.1 * np.eye(outputs))
    agree(yours, expected, "the whitened gradient", "G is a mean over the rows, and only its diagonal is damped.", 1e-2)


@for_all(size=sides, parts=st.integers(1, 7), seed=seeds)
@example(size=2, parts=4, seed=0)
def test_lesson6_graph_mode(lesson, size, parts, seed):
    (values,) = normal(seed, (size,))
    for name, mode, hint in [
        ("PyNative", context.PYNATIVE_MODE, "Here a second name for a tensor is no copy of it."),
        ("graph", context.GRAPH_MODE, "Here an int divided by an int is rounded, as // rounds anywhere."),
    ]:
        context.set_context(mode=mode)
        x = Tensor(values.copy())
        agree(lesson.Blend()(x, parts), [0, *values[1:]] + values / parts, f"the blend in {name} mode", hint)
        agree(x, values, f"the caller's tensor, after a call in {name} mode,", hint)
