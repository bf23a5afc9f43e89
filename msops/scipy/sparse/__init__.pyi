# Written by `python tests/tools/regenerate.py`. msops reads it too, to import each name on first use.
from .linalg import bicgstab as bicgstab
from .linalg import cg as cg
from .linalg import gmres as gmres
from . import linalg as linalg
