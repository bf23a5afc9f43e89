"""Legacy MindSpore (0.5 to 1.10) on NumPy and SciPy. `import msops as ms` gives what `import mindspore as ms` gave.

Importing this patches nothing and loads next to nothing: each name is fetched when it is first used.
"""

from .core import namespaces, registry

__version__ = "0.2.0"

registry.families_package = "msops.ops.primitives"
registry.methods_package = "msops.ops.methods"
registry.print_files = "msops.formats.prints"

__getattr__, __dir__ = namespaces.gather(
    __name__,
    ".: boost communication dataset explain nn numpy ops scipy testing train",
    ".compat",
    ".core.tensor: Tensor dtype",
    ".core.tensor.dtype",
    ".core.sparse.rows: RowTensor",
    ".core.sparse.tensors: COOTensor CSRTensor SparseTensor",
    ".core.weights: initializer",
    ".core.weights.parameter: Parameter ParameterTuple",
    ".core.random.seed: get_seed set_seed",
    ".core.settings: context log",
    ".core.settings.context: GRAPH_MODE PYNATIVE_MODE ParallelMode get_context set_context",
    ".core.settings.context: get_auto_parallel_context reset_auto_parallel_context set_auto_parallel_context",
    ".graph",
    ".train",
    ".explain.profiler",
)
