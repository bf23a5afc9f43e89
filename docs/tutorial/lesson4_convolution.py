"""Lesson 4. Convolution as im2col.

Each number in a convolution's result is the dot product of a filter with one window of the image. Lay the windows out
as the rows of a matrix, and all those products are one matrix product, which is what processors do best.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from msops import Tensor, ops
from msops.course import grids, show


def im2col(images, side):
    """From (batch, channels, height, width) to a row for each window, of channels * side * side numbers."""
    windows = sliding_window_view(images, (side, side), axis=(2, 3))  # batch, channel, row, column, side, side
    return windows.transpose(0, 2, 3, 1, 4, 5).reshape(-1, images.shape[1] * side * side)


# An image of 3 by 3 has four windows of 2 by 2. The middle pixel, 4, is copied into each: speed is bought with memory.
image, edge = np.arange(9).reshape(3, 3), np.array([[-1], [1], [-1], [1]])
windows = im2col(image[None, None], 2)
steps = {"image": image, "windows": windows, "filter": edge, "windows @ filter": windows @ edge}
show("lesson4", grids("A convolution is one matrix product", steps))


def convolve(images, filters):
    """Filters are (outputs, channels, side, side). There is no padding, and the stride is 1."""
    batch, _, height, width = images.shape
    outputs, _, side, _ = filters.shape
    product = im2col(images, side) @ filters.reshape(outputs, -1).T  # a row for each window, a column for each filter
    return product.reshape(batch, height - side + 1, width - side + 1, outputs).transpose(0, 3, 1, 2)


random = np.random.default_rng(0)
images, filters = random.random((2, 3, 8, 8), np.float32), random.random((4, 3, 3, 3), np.float32)
real = ops.Conv2D(out_channel=4, kernel_size=3)(Tensor(images), Tensor(filters))
print("it agrees with Conv2D:", np.allclose(convolve(images, filters), real.asnumpy()))

# The real kernel, in ops/primitives/windows/_correlation/im2col.py, starts from this idea. It keeps channels last,
# so that a window is a few long runs of memory, and copies a piece at a time, so that the matrix stays in the cache.

# The gradients follow from those of a product. If P = W @ F.T, then dW = dP @ F and dF = dP.T @ W.
# A pixel was copied into several windows, so its gradient is the sum of theirs: with ones, their count.
count_uses = ops.GradOperation()(ops.Conv2D(out_channel=1, kernel_size=2))
print(count_uses(Tensor(np.zeros((1, 1, 3, 3), np.float32)), Tensor(np.ones((1, 1, 2, 2), np.float32))))


# ## Exercise


def filter_gradient(windows, dout):
    """Exercise: the filters' gradient as (outputs, channels * side * side), in one matrix product.

    `windows` is im2col's matrix. `dout` is the gradient of the result, as (batch, outputs, rows, columns).
    """
    raise NotImplementedError
