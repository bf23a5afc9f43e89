"""Quick versions of the formulas in `primitives`. They change no meaning, so a reader can leave this folder out."""

from ...core.tuning.attaching import tuners

_TUNES = {
    "activations": "layers.activations",
    "batch_norm": "layers.batch_norm",
    "convolution": "windows._convolution",
    "cross_entropy": "losses.cross_entropy",
    "dropout": "random.dropout",
    "elementwise": "elementwise._base layers.bias",
    "joining": "arrays.joining",
    "layer_norm": "layers.layer_norm",
    "matmul": "linalg.matmul",
    "pooling": "windows._pooling",
    "rectifiers": "layers.rectifiers",
    "softmax": "layers.softmax",
}
tuners.update(
    {f"msops.ops.primitives.{plain}": f"{__name__}.{name}" for name in _TUNES for plain in _TUNES[name].split()}
)
