"""What ten times the size costs in time and in peak memory: python -m tests.benchmarks.scaling"""

from tests.benchmarks import data_scaling, growth
from tests.benchmarks.measuring import measure
from tests.conformance.subject import Subject

# A workload, one of its sizes, and that size's usual value.
SIZES = [
    ("small_ops", "operators", 300),
    ("small_ops_gradient", "operators", 300),
    ("mlp_train", "batch", 128),
    ("lenet_train", "batch", 32),
    ("resnet18_train", "batch", 16),
    ("resnet50_infer", "batch", 4),
    ("mobilenet_train", "batch", 16),
    ("bert_train", "batch", 8),
    ("bert_train", "length", 128),
    ("lstm_train", "length", 64),
    ("sparse_embedding_train", "rows", 1_000_000),
]

if __name__ == "__main__":
    for workload, size, usual in SIZES:
        small, large = (measure(Subject(), workload, seconds=2, **{size: value}) for value in (usual, 10 * usual))
        ratios = (f"{figure} ×{large[figure] / small[figure]:5.2f} " for figure in ("step", "memory"))
        print(f"{workload:24} {size:10}", *ratios, flush=True)
    data_scaling.main()
    growth.main()
