"""Layers that keep what the THOR optimizer needs: the second moments of their input (A) and its result's gradient (G).

They measure while their flag `thor` is set. Ascend and the GPU averaged differently, so `device_target` at the time
of construction matters.
"""

import inspect
from typing import Any

import numpy as np

from ...core.registry import op
from ...core.settings import differences
from ...core.state import changed
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...core.weights.parameter import Parameter
from ..cell import Cell
from .basic import Dense, _Dense
from .containers import replace_child
from .convolution import Conv2d, _Forward
from .embedding import Embedding, EmbeddingLookup, _Embedding, _EmbeddingLookup

__all__ = [
    "Conv2dThor",
    "Conv2d_Thor",
    "DenseThor",
    "Dense_Thor",
    "EmbeddingLookupThor",
    "EmbeddingThor",
    "Embedding_Thor",
]


def statistic(values: Any, name: str) -> Parameter:
    return Parameter(Tensor(values, mstype.float32), name, requires_grad=False)


def _moments(rows: Tensor, count: int) -> Tensor:
    return op.CusMatMulCube(transpose_a=True)(rows, rows) / count


class Measuring(Cell):
    """A subclass makes its statistics in `_make_statistics`, and sets them in `_see_input` and `_see_gradient`."""

    def __init__(self, *args: Any, **named: Any) -> None:
        super().__init__(*args, **named)
        self.thor, self.is_Ascend = True, bool(differences.THOR_IS_ASCENDS)
        self.getG = op.InsertGradientOf(self.save_gradient)
        self._make_statistics()

    def _measured(self, x: Tensor, y: Tensor) -> Tensor:
        if not self.thor:
            return y
        with changed(tape=None, precision=None):
            self._see_input(x)
        return self.getG(y)

    def save_gradient(self, dout: Tensor) -> Tensor:
        with changed(tape=None, precision=None):
            self._see_gradient(dout)
        return dout


class DenseThor(Measuring, _Dense):
    """Dense, with `matrix_a` and `matrix_g`. Off Ascend, A is divided by its own side and not by the batch size."""

    __signature__ = inspect.signature(_Dense)

    def _make_statistics(self) -> None:
        self.matrix_a = statistic(np.eye(self.in_channels), "matrix_a")
        self.matrix_g = statistic(np.eye(self.out_channels), "matrix_g")
        self.is_nsp_layer = self.is_Ascend and self.out_channels == 2  # as BERT's next-sentence head, it has no G

    def _see_input(self, x: Tensor) -> None:
        op.assign(self.matrix_a, _moments(x, len(x) if self.is_Ascend else x.shape[1]))

    def _see_gradient(self, dout: Tensor) -> None:
        if not self.is_nsp_layer:
            op.assign(self.matrix_g, _moments(dout, len(dout)))

    def construct(self, x: Tensor) -> Tensor:
        rows = op.reshape(x, (-1, x.shape[-1]))
        y = self._measured(rows, self.matmul(rows, self.weight))
        return op.reshape(self._finished(y), (*x.shape[:-1], -1))


class Conv2dThor(Measuring, _Forward):
    """Conv2d, with the moments of its "same" windows. Ascend counts every image's; the GPU averages the batch first."""

    __signature__ = inspect.signature(_Forward)

    def _make_statistics(self) -> None:
        if self.group != 1 or self.format != "NCHW":
            raise ValueError("For 'Conv2dThor', the convolution must be NCHW, with one group")
        channel, tap = np.indices((self.in_channels, self.kernel_size[0] * self.kernel_size[1])).reshape(2, -1)
        #: The column of the flattened weight that each row of A stands for. Ascend kept channels in groups of 16.
        self.columns = Tensor(np.lexsort((channel, tap, channel // (16 if self.is_Ascend else 1))))
        self.a_normalizer, self.g_normalizer = statistic([1], "a_normalizer"), statistic([1], "g_normalizer")
        self.matrix_a_cov = statistic(np.eye(len(channel)) * self.is_Ascend, "matrix_a")
        self.matrix_g_cov = statistic(np.eye(self.out_channels) * self.is_Ascend, "matrix_g")
        self.img2col = op.ThorIm2Col(self.kernel_size, "same", stride=self.stride, dilation=self.dilation)

    def _store(self, matrix: Parameter, normalizer: Parameter, features: Tensor) -> None:
        """`features` is (feature, image, row, column)."""
        rows = op.reshape(features if self.is_Ascend else op.reduce_mean(features, 1), (len(features), -1)).T
        op.assign(matrix, _moments(rows, len(rows)))
        op.assign(normalizer, len(rows))

    def _see_input(self, x: Tensor) -> None:
        windows = self.img2col(x)
        features = op.gather(op.reshape(windows, (-1, *windows.shape[3:])), self.columns, 0)
        self._store(self.matrix_a_cov, self.a_normalizer, features)

    def _see_gradient(self, dout: Tensor) -> None:
        self._store(self.matrix_g_cov, self.g_normalizer, op.transpose(dout, (1, 0, 2, 3)))

    def construct(self, x: Tensor) -> Tensor:
        y = self._measured(x, self.conv2d(x, op.cast(self.weight, x.dtype)))
        return self.bias_add(y, op.cast(self.bias, x.dtype)) if self.has_bias else y


class Counting(Measuring):
    """An embedding's input is one-hot, so its A is diagonal: how often each row was looked up."""

    def _make_statistics(self) -> None:
        self.matrix_a = statistic(np.zeros(self.vocab_size), "matrix_a")
        self.matrix_g = statistic(np.zeros([self.embedding_size] * 2), "matrix_g")

    def _see_input(self, ids: Tensor) -> None:
        op.assign(self.matrix_a, op.unsorted_segment_sum(Tensor(np.ones(ids.shape, np.float32)), ids, self.vocab_size))

    def _see_gradient(self, dout: Tensor) -> None:
        op.assign(self.matrix_g, _moments(op.reshape(dout, (-1, self.embedding_size)), len(dout)))


class EmbeddingThor(Counting, _Embedding):
    """Embedding, with `matrix_a` and `matrix_g`. With `use_one_hot` it measures nothing."""

    __signature__ = inspect.signature(_Embedding)

    def construct(self, ids: Tensor) -> Tensor:
        if self.use_one_hot:
            return super().construct(ids)
        flat = op.reshape(ids, (-1,))
        return op.reshape(self._measured(flat, super().construct(flat)), (*ids.shape, self.embedding_size))


class EmbeddingLookupThor(Counting, _EmbeddingLookup):
    """EmbeddingLookup in float16, with `matrix_a` and `matrix_g`. With `target="CPU"` it measures nothing."""

    def __init__(self, vocab_size: int, embedding_size: int, *args: Any, **named: Any) -> None:
        super().__init__(vocab_size, embedding_size, *args, **named)
        self.embedding_table = Parameter(Tensor(self.embedding_table, mstype.float16), "embedding_table")

    def construct(self, indices: Tensor) -> Tensor:  # type: ignore[override]
        rows = super().construct(indices)
        return rows if self.target == "CPU" else self._measured(indices, rows)


Conv2d_Thor, Dense_Thor, Embedding_Thor = Conv2dThor, DenseThor, EmbeddingThor  # in 1.2.0

_CONVOLUTION = "in_channels", "out_channels", "kernel_size", "stride", "pad_mode", "padding", "dilation"


def _measuring_twin(layer: Cell, path: str) -> Cell | None:
    if isinstance(layer, Measuring) or not layer.trainable_params(recurse=False):
        return None
    if type(layer) is Embedding:
        return EmbeddingThor(layer.vocab_size, layer.embedding_size)
    if type(layer) is EmbeddingLookup and layer.vocab_size and layer.embedding_size:
        settings = {name: getattr(layer, name) for name in ("target", "sparse")}
        settings["max_norm"] = layer.max_norm and float(layer.max_norm)
        return EmbeddingLookupThor(layer.vocab_size, layer.embedding_size, **settings)
    if "wide" in path.lower() or "rpn_with_loss.rpn_convs_list." in path.lower():  # MindSpore's own exceptions
        return None
    if type(layer) is Conv2d and layer.weight.requires_grad and layer.group == 1 and layer.format == "NCHW":
        return Conv2dThor(*[getattr(layer, name) for name in _CONVOLUTION], has_bias=layer.has_bias)
    if type(layer) is Dense and layer.weight.requires_grad:
        twin = DenseThor(layer.in_channels, layer.out_channels, has_bias=layer.has_bias, activation=layer.activation)
        if layer.out_channels == 1001:  # ImageNet's classifier was left in the precision of its input
            return twin
        return twin.to_float(mstype.float16 if twin.is_Ascend else mstype.float32)
    return None


class ConvertNetUtils:
    """Prepares a network for the THOR optimizer."""

    def convert_to_thor_net(self, net: Cell) -> None:
        """Put a THOR layer in the place of each trainable dense, convolution or embedding layer. The weights stay."""
        twins: dict[Cell, Cell | None] = {}
        for path, parent in list(net.cells_and_names()):
            for name, layer in parent.name_cells().items():
                place = f"{path}.{name}".lstrip(".")
                if layer not in twins:
                    twins[layer] = self._taking_over(layer, place)
                if (twin := twins[layer]) is not None:
                    replace_child(parent, name, twin)
        net.update_cell_type("second-order")

    @staticmethod
    def _taking_over(layer: Cell, path: str) -> Cell | None:
        twin = _measuring_twin(layer, path)
        if twin is not None:
            for name, parameter in layer.parameters_and_names(expand=False):
                setattr(twin, name, parameter)
            twin.update_parameters_name(f"{path}.")
            twin.set_train(layer.training)
        return twin
