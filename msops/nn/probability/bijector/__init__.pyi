# Written by `python tests/tools/regenerate.py`. msops reads it too, to import each name on first use.
from .base import Bijector as Bijector
from .elementwise import Exp as Exp
from .elementwise import GumbelCDF as GumbelCDF
from .elementwise import Invert as Invert
from .elementwise import PowerTransform as PowerTransform
from .elementwise import ScalarAffine as ScalarAffine
from .elementwise import Softplus as Softplus
