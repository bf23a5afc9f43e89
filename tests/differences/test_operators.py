import os
import tempfile

import numpy as np

import msops as ms
from msops import context, ops
from msops.core.settings import differences as rows
from msops.formats.prints import parse_print
from tests.differences.sides import sides
from tests.helpers import tensor, weight

LOWER = np.array([[2, 0], [1, 4]])


@sides(rows.STATELESS_BATCH_NORM, then=[0], otherwise=[0.2])
def test_the_statistics_given_to_batch_norm():
    mean = weight([0], "mean")
    ops.BatchNorm(True)(tensor([[[[1, 3]]]]), weight([1], "gamma"), weight([0], "beta"), mean, weight([1]))
    return mean


def patches(sizes):
    return ops.ExtractImagePatches(sizes, [1, 1, 1, 1], [1, 1, 1, 1])


@sides(rows.PATCHES_ARE_NHWC, then=(1, 2), otherwise=(2, 1))
def test_patch_sizes_that_fit_both_layouts():
    return patches([1, 1, 2, 1]).kernel_size[2:]


@sides(rows.PATCHES_MIX_LAYOUTS, then=(1, 8, 1, 1), otherwise=(1, 1, 1, 8))
def test_the_layout_of_patches():
    return patches([1, 2, 2, 1])(tensor(np.ones((1, 2, 2, 2)))).shape


@sides(rows.RESIZE_WIDENS_FLOAT16, then=ms.float32, otherwise=ms.float16)
def test_resizing_float16():
    return ops.ResizeBilinear((2, 2))(tensor([[[[1]]]], np.float16)).dtype


@sides(rows.KL_LABELS_HAVE_GRADIENTS, then=[3, 0], otherwise=[0, 0])
def test_the_gradient_of_the_labels_of_kl_divergence():
    return ops.GradOperation(get_all=True)(ops.KLDivLoss("sum"))(tensor([-2, -2]), tensor([1, 0]))[1]


def factor():
    return ops.Cholesky()(tensor(LOWER @ LOWER.T)).asnumpy()


@sides(rows.CHOLESKY_INVERTS, then=[0.5, 0.25], otherwise=[2, 4])
def test_whether_cholesky_inverts():
    return factor().diagonal().tolist()


@sides(rows.CHOLESKY_IS_LOWER, then=[False, True], otherwise=[True, False])
def test_the_triangle_of_cholesky():
    return [factor()[0, 1] != 0, factor()[1, 0] != 0]


@sides(rows.IM2COL_IS_THORS, then=(2, 2, 2, 1, 2, 2), otherwise=(1, 8, 2, 2))
def test_the_two_operators_named_im2col():
    return ops.Im2Col(2)(tensor(np.ones((1, 2, 3, 3)))).shape


@sides(rows.PRINT_CAN_GO_TO_A_FILE, then=["loss", "[1. 2.]", "3.0"], otherwise=None)
def test_where_print_writes():
    with tempfile.TemporaryDirectory() as folder:
        context.set_context(print_file_path=(path := os.path.join(folder, "print.pb")))
        ops.Print()("loss", tensor([1, 2]))
        ops.Print()(tensor(3))
        return [*map(str, parse_print(path))] if os.path.exists(path) else None
