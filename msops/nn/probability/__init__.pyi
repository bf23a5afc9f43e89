# Written by `python tests/tools/regenerate.py`. msops reads it too, to import each name on first use.
from . import bijector as bijector
from . import bnn_layers as bnn_layers
from . import distribution as distribution
from . import variational as variational
