"""Differences in operators."""

from ..target import Difference, When

STATELESS_BATCH_NORM = Difference(
    "`P.BatchNorm(is_training=True)`",
    When(until="1.1"),
    then="Leaves the statistics",
    otherwise="Updates them",
    names="BatchNorm",
)
PATCHES_ARE_NHWC = Difference(
    "The sizes of `ExtractImagePatches`, if they fit both",
    When(until="1.0"),
    then="NHWC",
    otherwise="NCHW",
    names="ExtractImagePatches",
)
PATCHES_MIX_LAYOUTS = Difference(
    "The images of `ExtractImagePatches`",
    When(since="1.0.1", until="1.0.1"),
    then="NCHW, although its sizes are NHWC",
    otherwise="In the layout of its sizes",
    names="ExtractImagePatches",
)
RESIZE_WIDENS_FLOAT16 = Difference(
    "`ResizeBilinear` of float16", When(until="1.4"), then="float32", otherwise="float16", names="ResizeBilinear"
)
KL_LABELS_HAVE_GRADIENTS = Difference(
    "The labels of `KLDivLoss`", When(until="1.7"), then="Have a gradient", otherwise="Have none", names="KLDivLoss"
)
CHOLESKY_INVERTS = Difference(
    "`Cholesky`", When(until="1.0"), then="The inverse of the lower factor", otherwise="A factor", names="Cholesky"
)
CHOLESKY_IS_LOWER = Difference(
    "`Cholesky`",
    When(until="1.5"),
    then="The lower factor",
    otherwise="The upper factor, unless `lower` is set",
    names="Cholesky",
)
SHAPE_FIELDS_ACT = Difference(
    "Assigning to a reduction's `keep_dims`, or to the `axis` of `Squeeze`",
    When(until="1.6"),
    then="Acts",
    otherwise="No effect",
    names=".keep_dims",
)
IM2COL_IS_THORS = Difference(
    "`Im2Col(3)`, by position",
    When(until="1.8"),
    then="`(C, kh, kw, N, Ho, Wo)`",
    otherwise="`(N, C * kh * kw, Ho, Wo)`",
    names="Im2Col",
)
PRINT_CAN_GO_TO_A_FILE = Difference(
    "`Print`, with a `print_file_path`",
    When(on="Ascend"),
    then="Writes that file, for `parse_print`",
    otherwise="Writes to the console",
    names="Print",
)
