# Written by `python tests/tools/regenerate.py`. msops reads it too, to import each name on first use.
from .activations import ActQuant as ActQuant
from .layers import Conv2dBatchNormQuant as Conv2dBatchNormQuant
from .layers import Conv2dBnFoldQuant as Conv2dBnFoldQuant
from .layers import Conv2dBnFoldQuantOneConv as Conv2dBnFoldQuantOneConv
from .layers import Conv2dBnWithoutFoldQuant as Conv2dBnWithoutFoldQuant
from .layers import Conv2dQuant as Conv2dQuant
from .layers import DenseQuant as DenseQuant
from .observers import FakeQuantWithMinMax as FakeQuantWithMinMax
from .observers import FakeQuantWithMinMaxObserver as FakeQuantWithMinMaxObserver
from .activations import HSigmoidQuant as HSigmoidQuant
from .activations import HSwishQuant as HSwishQuant
from .activations import LeakyReLUQuant as LeakyReLUQuant
from .activations import MulQuant as MulQuant
from .activations import ReLU6Quant as ReLU6Quant
from .activations import ReLUQuant as ReLUQuant
from .activations import TensorAddQuant as TensorAddQuant
