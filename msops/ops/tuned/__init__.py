"""Quick versions of the formulas in `primitives`. They change no meaning, so a reader can leave this folder out."""

from ...core.tuning.attaching import steady, threaded_by_blas, tuners

_TUNES = {
    "activations": "layers.activations",
    "adam": "optimizers.adam",
    "batch_norm": "layers.batch_norm",
    "convolution": "windows._convolution",
    "cross_entropy": "losses.cross_entropy",
    "dropout": "random.dropout",
    "elementwise": "elementwise._base layers.bias",
    "erf": "elementwise.special",
    "joining": "arrays.joining",
    "layer_norm": "layers.layer_norm",
    "matmul": "linalg.matmul",
    "optimizers": "optimizers._base",
    "pooling": "windows._pooling",
    "rectifiers": "layers.rectifiers",
    "scans": "layers.scans",
    "softmax": "layers.softmax",
}
tuners.update(
    {f"msops.ops.primitives.{plain}": f"{__name__}.{name}" for name in _TUNES for plain in _TUNES[name].split()}
)

_STEADY_MODULES = {
    "arrays": "blocks creation diagonals joining padding reordering shapes",
    "control": "assignment",
    "elementwise": "arithmetic bitwise comparison elementary gradients special trigonometry",
    "images": "resizing",
    "indexing": "gather scatter slicing subscripts",
    "layers": "activations batch_norm bias layer_norm local_norm rectifiers scans softmax",
    "linalg": "contractions matmul",
    "losses": "classes cross_entropy pointwise",
    "optimizers": "adagrad adam descent layerwise rmsprop",
    "reductions": "cumulative norms ordering totals",
    "windows": "adaptive_pooling average_pooling convolution max_pooling patches",
}
steady.update(
    f"msops.ops.primitives.{family}.{name}" for family, names in _STEADY_MODULES.items() for name in names.split()
)
steady.update(["Identity", "StopGradient", "MaskedFill", "UnsortedSegmentSum", "FloatStatus"])
steady.update(["Dropout", "DropoutGrad", "StandardNormal", "UniformReal"])
steady.add("Gather")  # by name too, for the subclass that reads an optimizer's list of learning rates
threaded_by_blas.update(["msops.ops.primitives.linalg.contractions", "msops.ops.primitives.optimizers.layerwise"])
