"""Legacy MindSpore (0.5 to 1.10) on NumPy and SciPy. `import msops as ms` gives what `import mindspore as ms` gave.

Importing this patches nothing and loads next to nothing: each name is fetched when it is first used.
"""

from .core import namespaces, registry

__version__ = "0.1.0"

registry.families_package = "msops.ops.primitives"
registry.methods_module = "msops.ops.methods"

__getattr__, __dir__ = namespaces.gather(
    __name__,
    ".compat",
    ".core.values",
    ".graph",
    ".train",
    ".explain.profiler",
    modules=("communication", "dataset", "explain", "nn", "numpy", "ops", "testing", "train"),
)
