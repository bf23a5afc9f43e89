"""Recurrences one step at a time from their textbook formulas, and alignment losses by listing every path."""

import itertools

import numpy as np
from scipy.special import expit, log_softmax

from tests.ops.witnesses import witness


def named(packed, order):
    return dict(zip(order, np.split(packed, len(order), -1)))


@witness("RNNScan")
def rnn_scan(projected, h, w_hh, nonlinearity):
    activation = np.tanh if nonlinearity == "tanh" else lambda x: x.clip(0)
    return np.array([h := activation(step + h @ w_hh.T) for step in projected])


@witness("LSTMScan")
def lstm_scan(projected, h, c, w_hh, gate_order="ifgo"):
    history = []
    for step in projected:
        parts = named(step + h @ w_hh.T, gate_order)
        gates = {name: np.tanh(x) if name == "g" else expit(x) for name, x in parts.items()}
        c = gates["f"] * c + gates["i"] * gates["g"]
        h = gates["o"] * np.tanh(c)
        history.append((h, c, np.hstack([*gates.values()])))
    return tuple(map(np.array, zip(*history)))


@witness("GRUScan")
def gru_scan(projected, h, w_hh, b_hh, gate_order="rzh"):
    history = []
    for step in projected:
        x, own = named(step, gate_order), named(h @ w_hh.T + (0 if b_hh is None else b_hh), gate_order)
        r, z = expit(x["r"] + own["r"]), expit(x["z"] + own["z"])
        n = np.tanh(x["h"] + r * own["h"])
        h = (1 - z) * n + z * h
        history.append((h, np.hstack([r, z, n, own["h"]])))
    return tuple(map(np.array, zip(*history)))


def transposed(linear, incoming, *shapes):
    """The adjoint of a linear map, found by feeding it every unit vector. The map yields its outputs step by step."""
    results = [np.zeros(shape) for shape in shapes]
    for position, result in enumerate(results):
        for index in np.ndindex(result.shape):
            units = [np.zeros(shape) for shape in shapes]
            units[position][index] = 1
            result[index] = sum(np.sum(y * dy) for y, dy in zip(map(np.array, zip(*linear(*units))), incoming))
    return tuple(results)


@witness("RNNScanGrad")
def rnn_scan_grad(incoming, saved, nonlinearity):
    states, w_hh = saved

    def tangents(projected, h):
        for step, state in zip(projected, states):
            h = (step + h @ w_hh.T) * (1 - state**2 if nonlinearity == "tanh" else state > 0)
            yield (h,)

    return transposed(tangents, incoming, states.shape, states.shape[1:])


@witness("LSTMScanGrad")
def lstm_scan_grad(incoming, saved, gate_order):
    c0, cells, gates, w_hh = saved

    def tangents(projected, h, c):
        for step, before, cell, packed in zip(projected, [c0, *cells], cells, gates):
            y, x = named(packed, gate_order), named(step + h @ w_hh.T, gate_order)
            d = {name: x[name] * (1 - y[name] ** 2 if name == "g" else y[name] - y[name] ** 2) for name in x}
            c = d["f"] * before + y["f"] * c + d["i"] * y["g"] + y["i"] * d["g"]
            h = d["o"] * np.tanh(cell) + y["o"] * c / np.cosh(cell) ** 2
            yield h, c, np.hstack([*d.values()])

    return transposed(tangents, incoming, gates.shape, c0.shape, c0.shape)


@witness("GRUScanGrad")
def gru_scan_grad(incoming, saved, gate_order):
    earlier, gates, w_hh = saved

    def tangents(projected, recurrent, h):
        for step, extra, before, packed in zip(projected, recurrent, earlier, gates):
            r, z, n, m = np.split(packed, 4, -1)
            x, own = named(step, gate_order), named(extra + h @ w_hh.T, gate_order)
            dr, dz = (x["r"] + own["r"]) * (r - r**2), (x["z"] + own["z"]) * (z - z**2)
            dn = (x["h"] + dr * m + r * own["h"]) * (1 - n**2)
            h = (1 - z) * dn - dz * n + dz * before + z * h
            yield h, np.hstack([dr, dz, dn, own["h"]])

    products = (*earlier.shape[:2], len(w_hh))
    return transposed(tangents, incoming, products, products, earlier.shape[1:])


@witness("DynamicRNN")
def dynamic_rnn(x, w, b, lengths, h, c, forget_bias):
    features = x.shape[-1]
    bias = b + np.repeat([0, 0, forget_bias, 0], h.shape[-1])
    h, c, gates = lstm_scan(x @ w[:features] + bias, h[0], c[0], w[features:].T, "igfo")
    return h, h, c, *np.split(gates, 4, -1), np.tanh(c)


@witness("BasicLSTMCell")
def basic_lstm_cell(x, h, c, w, b, forget_bias):
    i, j, f, o = np.split(np.hstack([x, h]) @ w + b, 4, 1)
    c = c * expit(f + forget_bias) + expit(i) * np.tanh(j)
    return c, np.tanh(c) * expit(o), expit(i), np.tanh(j), expit(f + forget_bias), expit(o), np.tanh(c)


@witness("DynamicGRUV2")
def dynamic_gru(x, w_ih, w_hh, b_ih, b_hh, lengths, h, gate_order):
    h, gates = gru_scan(x @ w_ih + (0 if b_ih is None else b_ih), h, w_hh.T, b_hh, gate_order)
    reset, update, new, hidden_new = np.split(gates, 4, -1)
    return h, h, update, reset, new, hidden_new


@witness("LSTM")
def lstm(x, h, c, w, input_size, hidden_size, num_layers, has_bias, bidirectional, dropout):
    directions, values, rows = 1 + bidirectional, iter(w.flat), 4 * hidden_size

    def take(columns):
        return np.fromiter(values, float, rows * columns).reshape(rows, columns)

    w_ih = [take(input_size if k < directions else hidden_size * directions) for k in range(len(h))]
    w_hh = [take(hidden_size) for _ in h]
    bias = [take(1).ravel() if has_bias else 0 for _ in h]
    last_h, last_c = [], []
    for layer in range(num_layers):
        outputs = []
        for k, way in zip(range(layer * directions, (layer + 1) * directions), (1, -1)):
            states, cells, _ = lstm_scan(x[::way] @ w_ih[k].T + bias[k], h[k], c[k], w_hh[k])
            outputs.append(states[::way])
            last_h.append(states[-1])
            last_c.append(cells[-1])
        x = np.concatenate(outputs, 2)
    return x, np.array(last_h), np.array(last_c)


def spelled(path, blank, merge):
    return [label for label in ([key for key, _ in itertools.groupby(path)] if merge else path) if label != blank]


def ctc(log_probs, targets, lengths, blank, merge=True):
    losses, gradient = [], np.zeros_like(log_probs)
    for row, (target, length) in enumerate(zip(targets, lengths)):
        own, steps, emitted = log_probs[:length, row], np.arange(length), np.zeros_like(log_probs[:length, row])
        for path in itertools.product(range(own.shape[1]), repeat=length):
            if spelled(path, blank, merge) == list(target):
                emitted[steps, path] += np.exp(own[steps, path].sum())
        losses.append(-np.log(emitted[0].sum()))
        gradient[:length, row] = np.exp(own) - emitted / emitted[0].sum()
    return np.array(losses), gradient


@witness("CTCLoss")
def ctc_loss(x, indices, values, lengths, preprocess_collapse_repeated, ctc_merge_repeated):
    blank = x.shape[2] - 1
    rows = [values[indices[:, 0] == row] for row in range(len(lengths))]
    targets = [spelled(row, blank, preprocess_collapse_repeated) for row in rows]
    return ctc(log_softmax(x, 2), targets, lengths, blank, ctc_merge_repeated)


def padded_ctc(x, targets, lengths, counts, blank):
    return ctc(log_softmax(x, 2) if blank is None else x, [row[:n] for row, n in zip(targets, counts)], lengths, 0)


@witness("CTCLossV2")
def ctc_loss_v2(*inputs, blank):
    return padded_ctc(*inputs, blank)[: 2 if blank is None else 1]


@witness("CTCLossV2Grad")
def ctc_loss_v2_grad(dy, *inputs, blank):
    return padded_ctc(*inputs, blank)[1] * dy[:, None]


@witness("CTCGreedyDecoder")
def greedy(x, lengths, merge_repeated):
    rows = [spelled(x[:n, row].argmax(1), x.shape[2] - 1, merge_repeated) for row, n in enumerate(lengths)]
    indices = np.reshape([(row, k) for row, labels in enumerate(rows) for k in range(len(labels))], (-1, 2))
    scores = [[-sum(map(max, x[:n, row]))] for row, n in enumerate(lengths)]
    return indices, sum(rows, []), [len(rows), max(map(len, rows))], scores


@witness("RNNTLoss")
def transducer(acts, labels, lengths, counts):
    def chance(p, target, t=0, u=0):
        if t == len(p):
            return u == len(target)
        by_label = p[t, u, target[u]] * chance(p, target, t, u + 1) if u < len(target) else 0
        return p[t, u, 0] * chance(p, target, t + 1, u) + by_label

    rows = zip(np.exp(log_softmax(acts, 3)), labels, lengths, counts)
    return ([-np.log(chance(p[:length], target[:count])) for p, target, length, count in rows],)


@witness("LSTMGrad")
def lstm_grad(*values, **attributes):
    inputs, incoming = values[:4], values[7:10]

    def along(*direction):
        """A central difference is linear in the direction, to eleven digits."""
        ahead, behind = (lstm(*[x + s * d for x, d in zip(inputs, direction)], **attributes) for s in (1e-5, -1e-5))
        yield [(a - b) / 2e-5 for a, b in zip(ahead, behind)]

    return transposed(along, incoming, *[x.shape for x in inputs])


@witness("BasicLSTMCellCStateGrad")
def cell_state_grad(c, dh, dc, i, j, f, o, squashed, **attributes):
    dc = dc + dh * o * (1 - squashed**2)
    gates = dc * j * (i - i**2), dc * i * (1 - j**2), dc * c * (f - f**2), dh * squashed * (o - o**2)
    return np.hstack(gates), dc * f


@witness("BasicLSTMCellWeightGrad")
def cell_weight_grad(x, h, dgate):
    return np.vstack([x.T @ dgate, h.T @ dgate]), dgate.sum(0)


@witness("BasicLSTMCellInputGrad")
def cell_input_grad(dgate, w, keep_prob):
    return tuple(dgate @ part.T for part in np.split(w, [len(w) - w.shape[1] // 4]))


def at_the_end(sequence, state):
    return sequence + np.eye(len(sequence))[-1][:, None, None] * state


def over_steps(inputs, dproduct):
    return np.einsum("tbi,tbj->ij", inputs, dproduct)


@witness("DynamicRNNGrad")
def dynamic_rnn_grad(x, w, b, y, h0, c0, h, c, dy, dh, dc, i, j, f, o, squashed):
    gates, (w_x, w_h) = np.dstack([i, j, f, o]), np.split(w, [x.shape[2]])
    incoming = at_the_end(dy, dh), at_the_end(0 * c, dc), 0 * gates
    dgates, dh0, dc0 = lstm_scan_grad(incoming, (c0, c, gates, w_h.T), "igfo")
    dw = np.vstack([over_steps(x, dgates), over_steps([h0, *h[:-1]], dgates)])
    return dw, dgates.sum((0, 1)), dgates @ w_x.T, dh0, dc0


@witness("DynamicGRUV2Grad")
def dynamic_gru_grad(x, w_x, w_h, y, h0, h, dy, dh, z, r, n, m, lengths, mask, gate_order):
    gates, earlier = np.dstack([r, z, n, m]), np.array([h0, *h[:-1]])
    of_x, of_h, dh0 = gru_scan_grad((at_the_end(dy, dh), 0 * gates), (earlier, gates, w_h.T), gate_order)
    return over_steps(x, of_x), over_steps(earlier, of_h), of_x.sum((0, 1)), of_h.sum((0, 1)), of_x @ w_x.T, dh0
