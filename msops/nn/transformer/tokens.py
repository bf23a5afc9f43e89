"""The two ends of a language model: from tokens to vectors, and from scores to a loss."""

from typing import Any

from ...core.checks import PositiveInt, checked
from ...core.operands import require_rank
from ...core.registry import op
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...core.weights.initializer import initializer
from ...core.weights.parameter import Parameter
from ..cell import Cell
from ._parts import require_input, require_multiples
from .configs import EmbeddingOpParallelConfig, OpParallelConfig, default_dpmp_config, default_embedding_parallel_config

__all__ = ["CrossEntropyLoss", "VocabEmbedding"]


class VocabEmbedding(Cell):
    """Gives the table's row for each token, and the table, for an output layer to share."""

    @checked
    def __init__(
        self,
        vocab_size: PositiveInt,
        embedding_size: PositiveInt,
        parallel_config: EmbeddingOpParallelConfig = default_embedding_parallel_config,
        param_init: Any = "normal",
    ) -> None:
        super().__init__()
        if not parallel_config.vocab_emb_dp:
            require_multiples("model_parallel", parallel_config.model_parallel, vocab_size=vocab_size)
        self.vocab_size, self.embedding_size, self.gather = vocab_size, embedding_size, op.Gather()
        self.embedding_table = Parameter(initializer(param_init, [vocab_size, embedding_size]), name="embedding_table")

    def construct(self, input_ids: Tensor) -> tuple[Tensor, Tensor]:
        require_input("input_ids", input_ids, dtypes=[mstype.int32])
        require_rank("input_ids", input_ids, 2)
        return self.gather(self.embedding_table, input_ids, 0), self.embedding_table


class CrossEntropyLoss(Cell):
    """The mean of -log(softmax(logits)[label] + 1e-24) over the rows that the mask keeps, with shape (1,)."""

    @checked
    def __init__(self, parallel_config: OpParallelConfig = default_dpmp_config) -> None:
        super().__init__()
        self.cross_entropy, self.onehot = op.SoftmaxCrossEntropyWithLogits(), op.OneHot()

    def construct(self, logits: Tensor, label: Tensor, input_mask: Tensor) -> Tensor:
        require_input("logits", logits)
        require_rank("logits", logits, 2)
        require_input("label", label, logits.shape[:1], dtypes=[mstype.int32])
        require_input("input_mask", input_mask, logits.shape[:1], dtypes=[mstype.float32])
        targets = self.onehot(label, logits.shape[1], Tensor(1, mstype.float32), Tensor(0, mstype.float32))
        exact, _ = self.cross_entropy(op.cast(logits, mstype.float32), targets)
        capped = -op.log(op.exp(-exact) + 1e-24)
        losses = op.stop_gradient(capped) + (exact - op.stop_gradient(exact))  # the cap leaves the gradient alone
        return op.reshape(op.reduce_sum(losses * input_mask) / (op.reduce_sum(input_mask) + 1e-5), (1,))
