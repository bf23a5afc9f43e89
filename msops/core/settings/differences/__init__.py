"""Where releases or devices contradict each other, in a file for each area. No version is compared anywhere else.

Code asks `if differences.SOME_ROW:`. The manual's table and `msops check` are made from the same rows, and
`tests/differences/` tests both sides of each.
"""

# ruff: noqa: F403, I001
from ..target import Difference
from .graphs import *
from .operators import *
from .kernels import *
from .layers import *
from .seeds import *
from .training import *
from .data import *

ALL = {name: row for name, row in globals().items() if isinstance(row, Difference)}
