"""Losses that sum over every alignment of a label sequence with the steps of an input: CTC and the RNN transducer.

Both walk a lattice in log space, forwards for `alpha` and backwards for `beta`. Only time is a Python loop.
"""

from typing import Annotated, Any

import numpy as np

from ....core.checks import NonNegativeInt, one_of
from ....core.operands import Array, Floats, Ints, Shape, require_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor
from .cross_entropy import require_classes


def _lengths(name: str, given: Any, batch: int, low: int, high: int) -> Array:
    lengths = np.asarray(given, np.int64)
    require_shape(name, lengths, [batch])
    if ((lengths < low) | (lengths > high)).any():
        raise ValueError(f"'{name}' must be from {low} to {high}, but spans {lengths.min()} to {lengths.max()}")
    return lengths


def _within(lengths: Array, width: int) -> Array:
    return np.arange(width) < lengths[:, None]


def _padded(values: Array, counts: Array) -> Array:
    """Rows of these lengths, from their values end to end."""
    rows = np.zeros((len(counts), counts.max(initial=0)), np.int64)
    rows[_within(counts, rows.shape[1])] = values
    return rows


def _log_softmax(logits: Array) -> Array:
    return op.LogSoftmax().kernel(logits.astype(np.float64))


def _shifted(x: Array, by: int) -> Array:
    """Moved along the last axis, with impossible states coming in."""
    out = np.full_like(x, -np.inf)
    if by > 0:
        out[..., by:] = x[..., :-by]
    else:
        out[..., :by] = x[..., -by:]
    return out


class _CTCLattice:
    """A row's states are its labels, with a blank before, between and after them. A path stays, steps, or skips one."""

    def __init__(self, log_probs: Array, labels: Array, counts: Array, lengths: Array, blank: int, merge: bool) -> None:
        steps, batch, classes = log_probs.shape
        labels = np.where(_within(counts, labels.shape[1]), labels, blank)
        require_classes(np.append(labels, blank), classes)
        self.log_probs, self.lengths = log_probs, lengths
        self.symbols = np.full((batch, 2 * labels.shape[1] + 1), blank)
        self.symbols[:, 1::2] = labels
        state = np.arange(self.symbols.shape[1])
        is_label, repeats = state % 2 == 1, self.symbols == np.roll(self.symbols, 2, 1)
        self.stay = np.where(merge | ~is_label, 0, -np.inf)
        self.skip = np.where(is_label & ~(merge & repeats), 0, -np.inf)
        is_state = _within(2 * counts + 1, len(state))
        self.final = np.where(is_state & (state >= 2 * counts[:, None] - 1), 0, -np.inf)
        self.emitted = np.where(is_state, np.take_along_axis(log_probs, self.symbols[None], 2), -np.inf)
        self.running = _within(lengths, steps).T[..., None]

        self.alpha = np.empty(self.emitted.shape)
        arriving = np.where(state < 2, 0, -np.inf)
        for t in range(steps):
            now = self.alpha[t] = arriving + self.emitted[t]
            arriving = np.logaddexp(np.logaddexp(now + self.stay, _shifted(now, 1)), _shifted(now, 2) + self.skip)
        self.loss = -np.logaddexp.reduce(self.alpha[lengths - 1, np.arange(batch)] + self.final, 1)

    def gradient(self) -> Array:
        """Of the logits: each class's probability, less the share of the paths that emit it. Without a path, 0."""
        beta, leaving = np.empty_like(self.alpha), np.full_like(self.final, -np.inf)
        for t in reversed(range(len(beta))):
            beta[t] = np.where((self.lengths == t + 1)[:, None], self.final, leaving)
            now = beta[t] + self.emitted[t]
            leaving = np.logaddexp(np.logaddexp(now + self.stay, _shifted(now, -1)), _shifted(now + self.skip, -2))
        steps, batch, classes = self.log_probs.shape
        places = np.arange(steps * batch).reshape(steps, batch, 1) * classes + self.symbols
        shares = np.exp(self.alpha + beta + self.loss[:, None])
        emitted = np.bincount(places.ravel(), shares.ravel(), self.log_probs.size).reshape(self.log_probs.shape)
        return np.where(self.running & (self.loss != np.inf)[:, None], np.exp(self.log_probs) - emitted, 0)


@attributes
class CTCLoss(Primitive):
    """-log of the chance that softmax(x), over (steps, batch, classes), spells each row's labels; and its gradient.

    The last class is the blank. Labels are the indices and values of a sparse matrix, and blanks may pad them.
    """

    outputs = ("loss", "gradient")
    differentiable_order = 1

    preprocess_collapse_repeated: bool = False
    ctc_merge_repeated: bool = True
    ignore_longer_outputs_than_inputs: bool = False

    def kernel(
        self, x: Floats, labels_indices: Ints, labels_values: Ints, sequence_length: Ints
    ) -> tuple[Array, Array]:
        require_rank("x", x, 3)
        require_rank("labels_values", labels_values, 1)
        require_shape("labels_indices", labels_indices, (len(labels_values), 2))
        steps, batch, classes = x.shape
        lengths = _lengths("sequence_length", sequence_length, batch, 1, steps)
        # As in MindSpore, the indices only say how many labels each row has. The values are taken in their order.
        rows = np.sort(_lengths("labels_indices[:, 0]", labels_indices[:, 0], len(labels_values), 0, batch - 1))

        follows = rows[1:] == rows[:-1]
        kept = (labels_values >= 0) & (labels_values < classes - 1)
        if (follows & kept[1:] & ~kept[:-1]).any():
            raise RuntimeError(f"a label must be from 0 to {classes - 2}; others may only pad the end of a row")
        if self.preprocess_collapse_repeated:
            kept[1:] &= ~(follows & (labels_values[1:] == labels_values[:-1]))
        counts = np.bincount(rows[kept], minlength=batch)
        if (counts > lengths).any() and not self.ignore_longer_outputs_than_inputs:
            raise RuntimeError("a row has more labels than steps; see 'ignore_longer_outputs_than_inputs'")
        labels = _padded(labels_values[kept], counts)
        x = np.ascontiguousarray(x)  # the gradient is a difference, in which the order of a sum would show
        lattice = _CTCLattice(_log_softmax(x), labels, counts, lengths, classes - 1, self.ctc_merge_repeated)
        return lattice.loss, lattice.gradient()

    def grad(self, dloss: Tensor, gradient: Tensor) -> Tensor:
        return gradient * op.expand_dims(dloss, -1)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        batch, width = draw.side(1, 2), draw.side(1, 2)
        indices = np.argwhere(np.ones((batch, width)))
        return Call(
            draw.floats((4, batch, 3)),
            indices,
            np.sort(draw.ints((batch, width), 0, 2)).ravel(),
            draw.ints([batch], 3, 4),
            preprocess_collapse_repeated=draw.boolean(),
            ctc_merge_repeated=draw.boolean(),
        )


@attributes
class WithLengths(Primitive, family=True):
    blank: NonNegativeInt | None = None
    reduction: Annotated[str, one_of("none")] = "none"
    zero_infinity: bool = False

    def lattice(self, x: Array, targets: Array, input_lengths: Any, target_lengths: Any) -> _CTCLattice:
        require_rank("log_probs", x, 3)
        require_rank("targets", targets, 1, 2)
        steps, batch, _ = x.shape
        counts = _lengths("target_lengths", target_lengths, batch, 0, targets.shape[-1])
        require_shape("targets", targets, [counts.sum()] if targets.ndim == 1 else [batch, targets.shape[1]])
        labels = _padded(targets, counts) if targets.ndim == 1 else targets
        lengths = _lengths("input_lengths", input_lengths, batch, 1, steps)
        log_probs = _log_softmax(x) if self.blank is None else x.astype(np.float64)
        return _CTCLattice(log_probs, labels, counts, lengths, self.blank or 0, merge=True)


class CTCLossV2(WithLengths):
    """The CTC loss of log-probabilities and padded targets; and `alpha`, over (batch, steps, states).

    Without `blank`, it is the operator of 0.7: that took logits, had blank 0, and gave the gradient second.
    """

    outputs = ("loss", "log_alpha")
    surrogate_gradient = True  # it is that of the logits, which passes through a LogSoftmax unchanged

    def kernel(self, log_probs: Floats, targets: Ints, input_lengths: Shape, target_lengths: Shape) -> tuple[Any, Any]:
        lattice = self.lattice(log_probs, targets, input_lengths, target_lengths)
        loss = np.where(self.zero_infinity & (lattice.loss == np.inf), 0, lattice.loss)
        if self.blank is None:
            return loss, lattice.gradient()
        return loss, np.where(lattice.running, lattice.alpha, -np.inf).swapaxes(0, 1)

    def grad(
        self, dloss: Tensor, log_probs: Tensor, targets: Tensor, input_lengths: Any, target_lengths: Any
    ) -> Tensor:
        backward = CTCLossV2Grad(self.blank, self.reduction, self.zero_infinity)
        return backward(dloss, log_probs, targets, input_lengths, target_lengths)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        batch = draw.side(1, 2)
        log_probs = draw.floats((4, batch, 3), -3, 0)
        lengths = draw.ints([batch], 3, 4), draw.ints([batch], 1, 2)
        return Call(log_probs, draw.ints((batch, 2), 1, 2), *lengths, blank=draw.choice(0, None))


class CTCLossV2Grad(WithLengths):
    """The gradient of CTCLossV2. MindSpore also passed that operator's results, which are not needed."""

    def kernel(
        self,
        grad_out: Floats,
        log_probs: Floats,
        targets: Ints,
        input_lengths: Shape,
        target_lengths: Shape,
        neg_log_likelihood: Floats | None = None,
        log_alpha: Floats | None = None,
    ) -> Array:
        lattice = self.lattice(log_probs, targets, input_lengths, target_lengths)
        require_shape("grad_out", grad_out, lattice.loss.shape)
        return lattice.gradient() * grad_out[:, None]

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = CTCLossV2.sample(draw)
        return Call(draw.floats([len(call.inputs[1])]), *call.inputs, **call.attributes)


@attributes
class CTCGreedyDecoder(Primitive):
    """The likeliest class at each step, less repeats and blanks, as a sparse matrix; and minus the summed scores."""

    outputs = ("decoded_indices", "decoded_values", "decoded_shape", "log_probability")
    blocks_gradient = True

    merge_repeated: bool = True

    def kernel(self, inputs: Floats, sequence_length: Ints) -> tuple[Array, ...]:
        require_rank("inputs", inputs, 3)
        steps, batch, classes = inputs.shape
        running = _within(_lengths("sequence_length", sequence_length, batch, 0, steps), steps)
        best = inputs.argmax(2).T.astype(np.int64)
        kept = running & (best != classes - 1)
        if self.merge_repeated:
            kept[:, 1:] &= best[:, 1:] != best[:, :-1]
        counts = kept.sum(1)
        shape = np.array([batch, counts.max(initial=0)], np.int64)
        scores = -np.where(running, inputs.max(2).T, 0).sum(1, keepdims=True)
        return np.argwhere(_within(counts, shape[1])).astype(np.int64), best[kept], shape, scores

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.floats(draw.shape(3, 3, min_side=1))
        return Call(x, draw.ints(x.shape[1:2], 0, len(x)), merge_repeated=draw.boolean())


@attributes
class RNNTLoss(Primitive):
    """The transducer loss of softmax(acts), over (batch, steps, labels + 1, classes); and its gradient.

    From each node, a path emits the next label, or a blank that moves it to the next step.
    As in MindSpore, the gradient is that of the costs' plain sum, whatever is done with them.
    """

    outputs = ("costs", "grads")
    differentiable_order = 1
    surrogate_gradient = True

    blank_label: NonNegativeInt = 0

    def kernel(self, acts: Floats, labels: Ints, input_lengths: Ints, label_lengths: Ints) -> tuple[Array, Array]:
        require_rank("acts", acts, 4)
        batch, steps, nodes, classes = acts.shape
        require_shape("labels", labels, (batch, nodes - 1))
        lengths = _lengths("input_lengths", input_lengths, batch, 1, steps)
        counts = _lengths("label_lengths", label_lengths, batch, 0, nodes - 1)
        labels = np.where(_within(counts, nodes), np.pad(labels, [(0, 0), (0, 1)]), self.blank_label)
        require_classes(labels, classes)
        log_probs, is_label = _log_softmax(acts), labels[:, None, :, None] == np.arange(classes)
        blank, label = log_probs[..., self.blank_label], log_probs.sum(3, where=is_label)
        # With the cost of all labels before a node taken out, the moves within a step are a running sum.
        before = label.cumsum(2) - label

        alpha, arriving = np.empty_like(blank), np.where(np.arange(nodes) == 0, 0, -np.inf)
        for t in range(steps):
            alpha[:, t] = before[:, t] + np.logaddexp.accumulate(arriving - before[:, t], 1)
            arriving = alpha[:, t] + blank[:, t]
        final = np.where(np.arange(nodes) == counts[:, None], 0, -np.inf)
        beta, after_blank, leaving = np.empty_like(blank), np.empty_like(blank), np.full_like(final, -np.inf)
        for t in reversed(range(steps)):
            after_blank[:, t] = blank[:, t] + np.where((lengths == t + 1)[:, None], final, leaving)
            from_the_end = (after_blank[:, t] + before[:, t])[:, ::-1]
            leaving = beta[:, t] = np.logaddexp.accumulate(from_the_end, 1)[:, ::-1] - before[:, t]

        total = beta[:, :1, :1]
        by_blank, by_label = np.exp(alpha + after_blank - total), np.exp(alpha + label + _shifted(beta, -1) - total)
        grads = np.exp(log_probs) * (by_blank + by_label)[..., None] - is_label * by_label[..., None]
        grads[..., self.blank_label] -= by_blank
        return -total.ravel(), grads

    def grad(self, dcosts: Tensor, grads: Tensor) -> Tensor:
        return grads

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        batch, steps, width = draw.side(1, 2), draw.side(1, 3), draw.side(1, 2)
        lengths = draw.ints([batch], 1, steps), draw.ints([batch], 0, width)
        return Call(draw.floats((batch, steps, width + 1, 3)), draw.ints((batch, width), 1, 2), *lengths)
