# Written by `python tests/tools/regenerate.py`. msops reads it too, to import each name on first use.
from .nans import detect_nan as detect_nan
from .explanation import explain as explain
from .profiling import profile as profile
from .layers import summary as summary
