"""What msops costs before any arithmetic: `msops run tests/benchmarks/overhead.py`."""

import subprocess
import sys
import time
import timeit

import numpy as np
from mindspore import Tensor, nn, ops

OPERATORS = 3000


class SmallOperators(nn.Cell):
    def __init__(self):
        super().__init__()
        self.mul, self.tanh = ops.Mul(), ops.Tanh()

    def construct(self, x):
        y = x
        for _ in range(OPERATORS // 3):
            y = self.tanh(self.mul(y, x) + x)
        return y


def start_up(program):
    """The best wall time of a fresh interpreter."""
    times = []
    for _ in range(9):
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", program], check=True)
        times.append(time.perf_counter() - start)
    return min(times)


def per_operator(function):
    x = Tensor(np.full((4, 4), 0.5, np.float32))
    return min(timeit.repeat(lambda: function(x), number=1, repeat=30)) / OPERATORS * 1e6


if __name__ == "__main__":
    numpy = start_up("import numpy")
    print(f"import mindspore.nn, beyond NumPy: {start_up('import numpy, mindspore.nn') - numpy:.3f} s")
    first_layers = "import numpy, mindspore.nn as nn; nn.Conv2d(1, 1, 1); nn.Dense(1, 1)"
    print(f"and with the first layers made:    {start_up(first_layers) - numpy:.3f} s")
    print(f"a small operator in construct:     {per_operator(SmallOperators()):.2f} µs")
    print(f"and with its gradient:             {per_operator(ops.GradOperation()(SmallOperators())):.2f} µs")
