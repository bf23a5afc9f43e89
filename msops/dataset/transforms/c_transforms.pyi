# Written by `python tests/tools/regenerate.py`. msops reads it too, to import each name on first use.
from .composition import Compose as Compose
from .columns import Concatenate as Concatenate
from .columns import Duplicate as Duplicate
from .columns import Fill as Fill
from .columns import Mask as Mask
from .columns import OneHot as OneHot
from .columns import PadEnd as PadEnd
from .base import PyTensorOperation as PyTensorOperation
from .composition import RandomApply as RandomApply
from .composition import RandomChoice as RandomChoice
from .composition import RandomOrder as RandomOrder
from .columns import Relational as Relational
from .columns import Slice as Slice
from .base import TensorOperation as TensorOperation
from .columns import TypeCast as TypeCast
from .columns import Unique as Unique
from .base import not_random as not_random
