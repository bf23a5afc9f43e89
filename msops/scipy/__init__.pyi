# Written by `python tests/tools/regenerate.py`. msops reads it too, to import each name on first use.
from . import linalg as linalg
from . import optimize as optimize
from . import sparse as sparse
