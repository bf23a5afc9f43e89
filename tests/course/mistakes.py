"""Plausible wrong answers: for each exercise, what a student might write in place of a piece of our solution."""

MISTAKES = {
    "softmax": [
        ("ops.ReduceMax(keep_dims=True)(x, -1)", "x[..., :1]"),
        ("ops.ReduceMax(keep_dims=True)(x, -1)", "x.max()"),
        ("ReduceMax", "ReduceMean"),
        ("ReduceMax", "ReduceMin"),
        (", -1)", ", min(1, x.ndim - 1))"),
    ],
    "derivative": [
        ("gradients.get(node, 0) + gradient", "gradient"),
        ("gradients.get(node, 0) + gradient", "gradients.get(node, 0) + gradient if node is x.node else gradient"),
        ("reversed(steps)", "steps"),
        ("if output in gradients", "if gradients.setdefault(output, Tensor(1.0)) is not None"),
        ("Tensor(0.0)", "None"),
    ],
    "Hypotenuse": [
        ("dout * x / out", "x / out"),
        ("dout * y / out", "dout * abs(y) / out"),
        ("dout * x / out", "dout * 2 * x / out"),
        ("dout * x / out", "dout * x / Tensor(out.asnumpy())"),
    ],
    "filter_gradient": [
        (".transpose(1, 0, 2, 3)", ""),
        ("(1, 0, 2, 3)", "(1, 0, 3, 2)"),
        ("@ windows", "@ windows / len(dout)"),
    ],
    "whiten": [
        (" / rows", ""),
        (" / rows", " / 8"),
        ("factor.T, factor", "factor, factor.T"),
        ("0.1 * ops.eye(outputs, outputs, dout.dtype)", "0.1"),
    ],
    "Blend": [("x / parts", "x // parts"), ("x / parts", "x * (1 / parts)"), ("x.copy()", "x"), ("/ parts", "/ 4")],
    "unbroadcast": [
        (", keepdims=True", ""),
        ("gradient.sum(tuple(range", "gradient.mean(tuple(range"),
        ("if side == 1", "if False"),
    ],
    "gradients": [
        ("found.get(source, 0) + ", ""),
        ("unbroadcast(rule(found[variable]), source.value.shape)", "rule(found[variable])"),
        ("np.zeros_like(leaf.value)", "0"),
        (
            "used, pending = set(), [result]",
            "def visit(v): return {v}.union(*(visit(source) for source, _ in v.sources))\n"
            "    used, pending = visit(result), []",
        ),
    ],
    "matmul": [("dout @ y.T", "dout @ y"), ("x.T @ dout", "dout @ x.T"), ("x.T @ dout", "dout.T @ x")],
    "tanh": [("out**2", "x.value**2"), ("dout * (", "("), ("out**2", "out")],
    "Dense": [
        ("inputs**-0.5", "outputs**-0.5"),
        ("inputs**-0.5", "1 / inputs"),
        ("random.normal", "np.random.normal"),
        ("+ self.bias", "+ Variable(self.bias.value)"),
    ],
    "parameters": [
        ("list(dict.fromkeys(found))", "found"),
        ("parameters(member)", "[x for x in vars(member).values() if isinstance(x, Variable)]"),
        ("found +=", "found ="),
    ],
    "log_softmax": [
        ("z.max(1, keepdims=True)", "0"),
        ("z.max(1, keepdims=True)", "z.max()"),
        ("return shifted", "return np.log(np.exp(shifted) + 1e-12)"),
    ],
    "cross_entropy": [("onehot) / rows", "onehot)"), ("dout * (", "("), (" / rows", ""), ("np.exp(logs)", "logs")],
    "Momentum": [
        ("+ gradient", "+ (1 - self.momentum) * gradient"),
        ("self.momentum * self.velocity[i] + ", ""),
        ("self.momentum *", "0.9 *"),
    ],
    "Adam": [
        (" * np.sqrt(1 - 0.999**self.t) / (1 - 0.9**self.t)", ""),
        ("self.t += 1", "self.t = 1"),
        ("self.t += 1", "self.t += len(gradients)"),
        (" + 1e-8", ""),
    ],
    "unroll": [
        ("matmul(h,", "matmul(Variable(h.value),"),
        ("states = []", "states = [h]"),
        ("h = tanh(matmul(x, w_input) + matmul(h, w_state))", "h = tanh(matmul(x, w_input)) + matmul(h, w_state)"),
    ],
    "clipped": [
        ("max(length, limit)", "length"),
        ("max(length, limit)", "max(np.linalg.norm(array), limit)"),
        ("array * limit / max(length, limit)", "np.clip(array, -limit, limit)"),
    ],
    "half": [("dout.astype(np.float16)", "dout"), ("x.value.astype(np.float16)", "x.value"), ("float16", "float32")],
    "LossScaler": [
        ("np.isfinite(array).all()", "not np.isinf(array).any()"),
        ("1), 0", "1), self.good_steps"),
        ("max(self.scale / 2, 1)", "self.scale / 2"),
        ("return true", "return [array / self.scale for array in arrays]"),
    ],
    "squared_error": [("predictions[:, 0]", "predictions"), ("[:, 0]", "[0]"), (".mean()", ".sum()")],
    "Regressor": [
        ("nn.CellList", "list"),
        ('16, weight_init="XavierUniform"', '16, weight_init="zeros"'),
        ('16, weight_init="XavierUniform"', '16, weight_init="ones"'),
        ("ops.ReLU()(layer(x))", "layer(x)"),
    ],
    "batches": [
        ("random.permutation(len(points))", "np.arange(len(points))"),
        ("random.permutation(len(points))", "random.integers(len(points), size=len(points))"),
        ("labels[rows]", "labels[start : start + size]"),
        ("len(order), size", "len(order) - size + 1, size"),
    ],
    "train": [
        ("gradients(loss, parameters(network))", "gradients(loss, parameters(network))[:2]"),
        ("float(loss.value)", "float(cross_entropy(network(Variable(points)), labels).value)"),
        ("in batches", "in batches[:1] * len(batches)"),
    ],
}
