# Written by `python tests/tools/regenerate.py`. msops reads it too, to import each name on first use.
from .cases import Call as Call
from .cases import Case as Case
from .backends import Coverage as Coverage
from .cases import Draw as Draw
from .reports import Report as Report
from .strategies import broadcastable_shapes as broadcastable_shapes
from .strategies import calls as calls
from .backends import check_backend as check_backend
from .gradients import check_grad as check_grad
from .operators import check_op as check_op
from .strategies import dtypes as dtypes
from .custom import register as register
from .strategies import shapes as shapes
from .strategies import tensors as tensors
