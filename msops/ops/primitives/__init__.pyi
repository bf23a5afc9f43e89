# Written by `python tests/tools/regenerate.py`. msops reads it too, to import each name on first use.
from .elementwise.trigonometry import ACos as ACos
from .elementwise.gradients import ACosGrad as ACosGrad
from .elementwise.elementary import Abs as Abs
from .elementwise.gradients import AbsGrad as AbsGrad
from .elementwise.trigonometry import Acosh as Acosh
from .elementwise.gradients import AcoshGrad as AcoshGrad
from .quantisation.learned import ActULQClampMaxGrad as ActULQClampMaxGrad
from .quantisation.learned import ActULQClampMinGrad as ActULQClampMinGrad
from .quantisation.learned import ActsULQ as ActsULQ
from .quantisation.learned import ActsULQInputGrad as ActsULQInputGrad
from .optimizers.adam import Adam as Adam
from .optimizers.adam import AdamNoUpdateParam as AdamNoUpdateParam
from .optimizers.adam import AdamWeightDecay as AdamWeightDecay
from .windows.adaptive_pooling import AdaptiveAvgPool2D as AdaptiveAvgPool2D
from .windows.adaptive_pooling import AdaptiveAvgPool2DGrad as AdaptiveAvgPool2DGrad
from .windows.adaptive_pooling import AdaptiveAvgPool3D as AdaptiveAvgPool3D
from .windows.adaptive_pooling import AdaptiveAvgPool3DGrad as AdaptiveAvgPool3DGrad
from .windows.adaptive_pooling import AdaptiveMaxPool2D as AdaptiveMaxPool2D
from .windows.adaptive_pooling import AdaptiveMaxPool2DGrad as AdaptiveMaxPool2DGrad
from .windows.adaptive_pooling import AdaptiveMaxPool3D as AdaptiveMaxPool3D
from .windows.adaptive_pooling import AdaptiveMaxPool3DGrad as AdaptiveMaxPool3DGrad
from .elementwise.arithmetic import Add as Add
from .elementwise.arithmetic import AddN as AddN
from .elementwise.arithmetic import Addcdiv as Addcdiv
from .elementwise.arithmetic import Addcmul as Addcmul
from .images.colour import AdjustContrastv2 as AdjustContrastv2
from .images.colour import AdjustHue as AdjustHue
from .images.colour import AdjustSaturation as AdjustSaturation
from .images.grid_sampling import AffineGrid as AffineGrid
from .control.collectives import AllGather as AllGather
from .control.collectives import AllReduce as AllReduce
from .control.collectives import AllSwap as AllSwap
from .control.collectives import AlltoAll as AlltoAll
from .elementwise.complex_numbers import Angle as Angle
from .optimizers.adam import ApplyAdaMax as ApplyAdaMax
from .optimizers.rmsprop import ApplyAdadelta as ApplyAdadelta
from .optimizers.adagrad import ApplyAdagrad as ApplyAdagrad
from .optimizers.adagrad import ApplyAdagradDA as ApplyAdagradDA
from .optimizers.adagrad import ApplyAdagradV2 as ApplyAdagradV2
from .optimizers.adam import ApplyAdamWithAmsgrad as ApplyAdamWithAmsgrad
from .optimizers.descent import ApplyAddSign as ApplyAddSign
from .optimizers.rmsprop import ApplyCenteredRMSProp as ApplyCenteredRMSProp
from .optimizers.adagrad import ApplyFtrl as ApplyFtrl
from .optimizers.descent import ApplyGradientDescent as ApplyGradientDescent
from .optimizers.descent import ApplyKerasMomentum as ApplyKerasMomentum
from .optimizers.descent import ApplyMomentum as ApplyMomentum
from .optimizers.descent import ApplyPowerSign as ApplyPowerSign
from .optimizers.adagrad import ApplyProximalAdagrad as ApplyProximalAdagrad
from .optimizers.descent import ApplyProximalGradientDescent as ApplyProximalGradientDescent
from .optimizers.rmsprop import ApplyRMSProp as ApplyRMSProp
from .elementwise.comparison import ApproximateEqual as ApproximateEqual
from .reductions.ordering import ArgMaxWithValue as ArgMaxWithValue
from .reductions.ordering import ArgMinWithValue as ArgMinWithValue
from .reductions.ordering import Argmax as Argmax
from .reductions.ordering import Argmin as Argmin
from .reductions.ordering import ArgminV2 as ArgminV2
from .elementwise.trigonometry import Asin as Asin
from .elementwise.gradients import AsinGrad as AsinGrad
from .elementwise.trigonometry import Asinh as Asinh
from .elementwise.gradients import AsinhGrad as AsinhGrad
from .control.steering import Assert as Assert
from .control.assignment import Assign as Assign
from .control.assignment import AssignAdd as AssignAdd
from .control.assignment import AssignSub as AssignSub
from .elementwise.trigonometry import Atan as Atan
from .elementwise.trigonometry import Atan2 as Atan2
from .elementwise.gradients import AtanGrad as AtanGrad
from .elementwise.trigonometry import Atanh as Atanh
from .windows.average_pooling import AvgPool as AvgPool
from .windows.average_pooling import AvgPool3D as AvgPool3D
from .windows.average_pooling import AvgPool3DGrad as AvgPool3DGrad
from .windows.average_pooling import AvgPoolGrad as AvgPoolGrad
from .windows.average_pooling import AvgPoolGradV1 as AvgPoolGradV1
from .windows.average_pooling import AvgPoolGradVm as AvgPoolGradVm
from .losses.pointwise import BCEWithLogitsLoss as BCEWithLogitsLoss
from .layers.batch_norm import BNTrainingReduce as BNTrainingReduce
from .layers.batch_norm import BNTrainingReduceGrad as BNTrainingReduceGrad
from .layers.batch_norm import BNTrainingUpdate as BNTrainingUpdate
from .layers.batch_norm import BNTrainingUpdateGrad as BNTrainingUpdateGrad
from .linalg.spectral import BartlettWindow as BartlettWindow
from .layers.recurrent import BasicLSTMCell as BasicLSTMCell
from .layers.recurrent_grads import BasicLSTMCellCStateGrad as BasicLSTMCellCStateGrad
from .layers.recurrent_grads import BasicLSTMCellInputGrad as BasicLSTMCellInputGrad
from .layers.recurrent_grads import BasicLSTMCellWeightGrad as BasicLSTMCellWeightGrad
from .linalg.matmul import BatchMatMul as BatchMatMul
from .layers.batch_norm import BatchNorm as BatchNorm
from .quantisation.batch_norm_fold import BatchNormFold as BatchNormFold
from .quantisation.batch_norm_fold import BatchNormFold2 as BatchNormFold2
from .quantisation.batch_norm_fold import BatchNormFold2D as BatchNormFold2D
from .quantisation.batch_norm_fold import BatchNormFold2Grad as BatchNormFold2Grad
from .quantisation.batch_norm_fold import BatchNormFold2GradD as BatchNormFold2GradD
from .quantisation.batch_norm_fold import BatchNormFold2GradReduce as BatchNormFold2GradReduce
from .quantisation.batch_norm_fold import BatchNormFoldD as BatchNormFoldD
from .quantisation.batch_norm_fold import BatchNormFoldGrad as BatchNormFoldGrad
from .quantisation.batch_norm_fold import BatchNormFoldGradD as BatchNormFoldGradD
from .layers.batch_norm import BatchNormGrad as BatchNormGrad
from .layers.batch_norm import BatchNormGradGrad as BatchNormGradGrad
from .arrays.blocks import BatchToSpace as BatchToSpace
from .arrays.blocks import BatchToSpaceND as BatchToSpaceND
from .random.distributions import Bernoulli as Bernoulli
from .elementwise.bessel import BesselI0 as BesselI0
from .elementwise.bessel import BesselI0e as BesselI0e
from .elementwise.bessel import BesselI1 as BesselI1
from .elementwise.bessel import BesselI1e as BesselI1e
from .elementwise.bessel import BesselJ0 as BesselJ0
from .elementwise.bessel import BesselJ1 as BesselJ1
from .elementwise.bessel import BesselK0 as BesselK0
from .elementwise.bessel import BesselK0e as BesselK0e
from .elementwise.bessel import BesselK1 as BesselK1
from .elementwise.bessel import BesselK1e as BesselK1e
from .elementwise.bessel import BesselY0 as BesselY0
from .elementwise.bessel import BesselY1 as BesselY1
from .elementwise.special import Betainc as Betainc
from .layers.bias import BiasAdd as BiasAdd
from .layers.bias import BiasAddGrad as BiasAddGrad
from .losses.pointwise import BinaryCrossEntropy as BinaryCrossEntropy
from .losses.pointwise import BinaryCrossEntropyGrad as BinaryCrossEntropyGrad
from .elementwise.bitwise import BitwiseAnd as BitwiseAnd
from .elementwise.bitwise import BitwiseOr as BitwiseOr
from .elementwise.bitwise import BitwiseXor as BitwiseXor
from .linalg.spectral import BlackmanWindow as BlackmanWindow
from .images.boxes import BoundingBoxDecode as BoundingBoxDecode
from .images.boxes import BoundingBoxEncode as BoundingBoxEncode
from .control.collectives import Broadcast as Broadcast
from .arrays.shapes import BroadcastTo as BroadcastTo
from .reductions.statistics import Bucketize as Bucketize
from .random.replay import BufferAppend as BufferAppend
from .random.replay import BufferGetItem as BufferGetItem
from .random.replay import BufferSample as BufferSample
from .sparse.compressed import COO2CSR as COO2CSR
from .sparse.compressed import CSR2COO as CSR2COO
from .sparse.compressed import CSRDiv as CSRDiv
from .sparse.compressed import CSRGather as CSRGather
from .sparse.compressed import CSRMM as CSRMM
from .sparse.compressed import CSRMV as CSRMV
from .sparse.compressed import CSRMul as CSRMul
from .sparse.compressed import CSRReduceSum as CSRReduceSum
from .sparse.matrices import CSRSparseMatrixToDense as CSRSparseMatrixToDense
from .sparse.matrices import CSRSparseMatrixToSparseTensor as CSRSparseMatrixToSparseTensor
from .losses.alignment import CTCGreedyDecoder as CTCGreedyDecoder
from .losses.alignment import CTCLoss as CTCLoss
from .losses.alignment import CTCLossV2 as CTCLossV2
from .losses.alignment import CTCLossV2Grad as CTCLossV2Grad
from .arrays.creation import Cast as Cast
from .reductions.norms import Cdist as Cdist
from .elementwise.gradients import CdistGrad as CdistGrad
from .layers.activations import CeLU as CeLU
from .elementwise.elementary import Ceil as Ceil
from .reductions.statistics import Centralization as Centralization
from .arrays.type_checks import CheckBprop as CheckBprop
from .elementwise.comparison import CheckNumerics as CheckNumerics
from .images.boxes import CheckValid as CheckValid
from .linalg.cholesky import Cholesky as Cholesky
from .linalg.solvers import CholeskyInverse as CholeskyInverse
from .linalg.solvers import CholeskySolve as CholeskySolve
from .linalg.cholesky import CholeskyTrsm as CholeskyTrsm
from .reductions.norms import ClipByNorm as ClipByNorm
from .indexing.sparse import Coalesce as Coalesce
from .windows.folding import Col2Im as Col2Im
from .elementwise.bitwise import CompareAndBitpack as CompareAndBitpack
from .elementwise.complex_numbers import Complex as Complex
from .elementwise.complex_numbers import ComplexAbs as ComplexAbs
from .random.candidates import ComputeAccidentalHits as ComputeAccidentalHits
from .arrays.joining import Concat as Concat
from .arrays.joining import ConcatOffset as ConcatOffset
from .indexing.sparse import ConfusionMatrix as ConfusionMatrix
from .elementwise.gradients import ConfusionMulGrad as ConfusionMulGrad
from .elementwise.complex_numbers import Conj as Conj
from .arrays.shapes import ConjugateTranspose as ConjugateTranspose
from .control.steering import ControlDepend as ControlDepend
from .windows.convolution import Conv2D as Conv2D
from .windows.convolution import Conv2DBackpropFilter as Conv2DBackpropFilter
from .windows.convolution import Conv2DBackpropInput as Conv2DBackpropInput
from .windows.convolution import Conv2DTranspose as Conv2DTranspose
from .windows.convolution import Conv3D as Conv3D
from .windows.convolution import Conv3DBackpropFilter as Conv3DBackpropFilter
from .windows.convolution import Conv3DBackpropInput as Conv3DBackpropInput
from .windows.convolution import Conv3DTranspose as Conv3DTranspose
from .arrays.dynamic_shapes import ConvertToDynamic as ConvertToDynamic
from .quantisation.batch_norm_fold import CorrectionMul as CorrectionMul
from .quantisation.batch_norm_fold import CorrectionMulGrad as CorrectionMulGrad
from .quantisation.batch_norm_fold import CorrectionMulGradReduce as CorrectionMulGradReduce
from .elementwise.trigonometry import Cos as Cos
from .elementwise.trigonometry import Cosh as Cosh
from .images.crops import CropAndResize as CropAndResize
from .images.crops import CropAndResizeGradBoxes as CropAndResizeGradBoxes
from .images.crops import CropAndResizeGradImage as CropAndResizeGradImage
from .linalg.contractions import Cross as Cross
from .reductions.cumulative import CumProd as CumProd
from .reductions.cumulative import CumSum as CumSum
from .reductions.cumulative import Cummax as Cummax
from .reductions.cumulative import Cummin as Cummin
from .linalg.preconditioning import CusBatchMatMul as CusBatchMatMul
from .linalg.cholesky import CusCholeskyTrsm as CusCholeskyTrsm
from .linalg.preconditioning import CusFusedAbsMax1 as CusFusedAbsMax1
from .windows.im2col import CusImg2Col as CusImg2Col
from .linalg.preconditioning import CusMatMulCube as CusMatMulCube
from .linalg.preconditioning import CusMatMulCubeDenseLeft as CusMatMulCubeDenseLeft
from .linalg.preconditioning import CusMatMulCubeDenseRight as CusMatMulCubeDenseRight
from .linalg.preconditioning import CusMatMulCubeFraczLeftCast as CusMatMulCubeFraczLeftCast
from .linalg.preconditioning import CusMatMulCubeFraczRightMul as CusMatMulCubeFraczRightMul
from .linalg.preconditioning import CusMatrixCombine as CusMatrixCombine
from .linalg.preconditioning import CusTranspose02314 as CusTranspose02314
from .layers.sparse_attention import DSDGrad as DSDGrad
from .layers.sparse_attention import DSDMatmul as DSDMatmul
from .arrays.inspection import DType as DType
from .arrays.reordering import DataFormatDimMap as DataFormatDimMap
from .arrays.reordering import DataFormatVecPermute as DataFormatVecPermute
from .images.grid_sampling import DeformableOffsets as DeformableOffsets
from .images.grid_sampling import DeformableOffsetsGrad as DeformableOffsetsGrad
from .sparse.matrices import DenseToCSRSparseMatrix as DenseToCSRSparseMatrix
from .sparse.sets import DenseToDenseSetOperation as DenseToDenseSetOperation
from .control.steering import Depend as Depend
from .arrays.blocks import DepthToSpace as DepthToSpace
from .windows.convolution import DepthwiseConv2dNative as DepthwiseConv2dNative
from .windows.convolution import DepthwiseConv2dNativeBackpropFilter as DepthwiseConv2dNativeBackpropFilter
from .windows.convolution import DepthwiseConv2dNativeBackpropInput as DepthwiseConv2dNativeBackpropInput
from .quantisation.int8 import Dequant as Dequant
from .linalg.cholesky import DetTriangle as DetTriangle
from .arrays.diagonals import Diag as Diag
from .arrays.diagonals import DiagPart as DiagPart
from .windows.morphology import Dilation2D as Dilation2D
from .windows.morphology import Dilation2DBackpropFilter as Dilation2DBackpropFilter
from .windows.morphology import Dilation2DBackpropInput as Dilation2DBackpropInput
from .elementwise.arithmetic import Div as Div
from .elementwise.arithmetic import DivNoNan as DivNoNan
from .random.dropout import Dropout as Dropout
from .random.dropout import Dropout2D as Dropout2D
from .random.dropout import Dropout3D as Dropout3D
from .random.dropout import DropoutDoMask as DropoutDoMask
from .random.dropout import DropoutGenMask as DropoutGenMask
from .random.dropout import DropoutGrad as DropoutGrad
from .arrays.dynamic_shapes import DynamicBroadcastGradientArgs as DynamicBroadcastGradientArgs
from .arrays.dynamic_shapes import DynamicBroadcastTo as DynamicBroadcastTo
from .layers.recurrent import DynamicGRUV2 as DynamicGRUV2
from .layers.recurrent_grads import DynamicGRUV2Grad as DynamicGRUV2Grad
from .layers.recurrent import DynamicRNN as DynamicRNN
from .layers.recurrent_grads import DynamicRNNGrad as DynamicRNNGrad
from .images.resizing import DynamicResizeNearestNeighbor as DynamicResizeNearestNeighbor
from .indexing.updates import DynamicStitch as DynamicStitch
from .losses.edit_distance import EditDistance as EditDistance
from .linalg.contractions import Einsum as Einsum
from .linalg.contractions import EinsumGrad as EinsumGrad
from .layers.activations import Elu as Elu
from .layers.activations import EluGrad as EluGrad
from .indexing.gather import EmbeddingLookup as EmbeddingLookup
from .elementwise.elementary import Eps as Eps
from .elementwise.comparison import Equal as Equal
from .elementwise.comparison import EqualCount as EqualCount
from .elementwise.special import Erf as Erf
from .elementwise.special import Erfc as Erfc
from .elementwise.special import Erfinv as Erfinv
from .arrays.dynamic_shapes import ErrorOnDynamicShapeInput as ErrorOnDynamicShapeInput
from .elementwise.elementary import Exp as Exp
from .arrays.shapes import ExpandDims as ExpandDims
from .elementwise.elementary import Expm1 as Expm1
from .images.glimpses import ExtractGlimpse as ExtractGlimpse
from .windows.patches import ExtractImagePatches as ExtractImagePatches
from .windows.patches import ExtractVolumePatches as ExtractVolumePatches
from .arrays.creation import Eye as Eye
from .linalg.spectral import FFTWithSize as FFTWithSize
from .quantisation.learned import FakeLearnedScaleQuantPerChannel as FakeLearnedScaleQuantPerChannel
from .quantisation.learned import FakeLearnedScaleQuantPerChannelGrad as FakeLearnedScaleQuantPerChannelGrad
from .quantisation.learned import FakeLearnedScaleQuantPerChannelGradD as FakeLearnedScaleQuantPerChannelGradD
from .quantisation.learned import FakeLearnedScaleQuantPerChannelGradDReduce as FakeLearnedScaleQuantPerChannelGradDReduce
from .quantisation.learned import FakeLearnedScaleQuantPerLayer as FakeLearnedScaleQuantPerLayer
from .quantisation.learned import FakeLearnedScaleQuantPerLayerGrad as FakeLearnedScaleQuantPerLayerGrad
from .quantisation.learned import FakeLearnedScaleQuantPerLayerGradD as FakeLearnedScaleQuantPerLayerGradD
from .quantisation.learned import FakeLearnedScaleQuantPerLayerGradDReduce as FakeLearnedScaleQuantPerLayerGradDReduce
from .quantisation.fake import FakeQuantPerChannel as FakeQuantPerChannel
from .quantisation.fake import FakeQuantPerChannelGrad as FakeQuantPerChannelGrad
from .quantisation.fake import FakeQuantPerLayer as FakeQuantPerLayer
from .quantisation.fake import FakeQuantPerLayerGrad as FakeQuantPerLayerGrad
from .quantisation.fake import FakeQuantWithMinMaxVars as FakeQuantWithMinMaxVars
from .quantisation.fake import FakeQuantWithMinMaxVarsGradient as FakeQuantWithMinMaxVarsGradient
from .quantisation.fake import FakeQuantWithMinMaxVarsPerChannel as FakeQuantWithMinMaxVarsPerChannel
from .quantisation.fake import FakeQuantWithMinMaxVarsPerChannelGradient as FakeQuantWithMinMaxVarsPerChannelGradient
from .layers.activations import FastGeLU as FastGeLU
from .layers.activations import FastGeLUGrad as FastGeLUGrad
from .arrays.creation import Fill as Fill
from .arrays.diagonals import FillDiagonal as FillDiagonal
from .arrays.creation import FillV2 as FillV2
from .arrays.creation import Fills as Fills
from .arrays.shapes import Flatten as Flatten
from .control.float_status import FloatStatus as FloatStatus
from .elementwise.elementary import Floor as Floor
from .elementwise.arithmetic import FloorDiv as FloorDiv
from .elementwise.arithmetic import FloorMod as FloorMod
from .windows.fractional_pooling import FractionalAvgPool as FractionalAvgPool
from .windows.fractional_pooling import FractionalAvgPoolGrad as FractionalAvgPoolGrad
from .windows.fractional_pooling import FractionalMaxPool as FractionalMaxPool
from .windows.fractional_pooling import FractionalMaxPool3DGradWithFixedKsize as FractionalMaxPool3DGradWithFixedKsize
from .windows.fractional_pooling import FractionalMaxPool3DWithFixedKsize as FractionalMaxPool3DWithFixedKsize
from .windows.fractional_pooling import FractionalMaxPoolGrad as FractionalMaxPoolGrad
from .windows.fractional_pooling import FractionalMaxPoolGradWithFixedKsize as FractionalMaxPoolGradWithFixedKsize
from .windows.fractional_pooling import FractionalMaxPoolWithFixedKsize as FractionalMaxPoolWithFixedKsize
from .optimizers.layerwise import FusedAdaFactor as FusedAdaFactor
from .optimizers.layerwise import FusedAdaFactorWithGlobalNorm as FusedAdaFactorWithGlobalNorm
from .layers.batch_norm import FusedBatchNorm as FusedBatchNorm
from .layers.batch_norm import FusedBatchNormEx as FusedBatchNormEx
from .layers.batch_norm import FusedBatchNormGrad as FusedBatchNormGrad
from .layers.batch_norm import FusedBatchNormGradCPU as FusedBatchNormGradCPU
from .optimizers.adam import FusedCastAdamWeightDecay as FusedCastAdamWeightDecay
from .optimizers.adam import FusedSparseAdam as FusedSparseAdam
from .optimizers.adagrad import FusedSparseFtrl as FusedSparseFtrl
from .optimizers.adam import FusedSparseLazyAdam as FusedSparseLazyAdam
from .optimizers.adagrad import FusedSparseProximalAdagrad as FusedSparseProximalAdagrad
from .optimizers.descent import FusedWeightScaleApplyMomentum as FusedWeightScaleApplyMomentum
from .layers.scans import GRUScan as GRUScan
from .layers.scans import GRUScanGrad as GRUScanGrad
from .random.distributions import Gamma as Gamma
from .indexing.gather import Gather as Gather
from .indexing.gather import GatherD as GatherD
from .indexing.gather import GatherDGrad as GatherDGrad
from .indexing.gather import GatherDGradV2 as GatherDGradV2
from .indexing.gather import GatherNd as GatherNd
from .elementwise.bitwise import Gcd as Gcd
from .layers.activations import GeLU as GeLU
from .layers.activations import GeLUGrad as GeLUGrad
from .control.steering import GeSwitch as GeSwitch
from .linalg.solvers import Geqrf as Geqrf
from .linalg.contractions import Ger as Ger
from .indexing.subscripts import GetItem as GetItem
from .indexing.subscripts import GetItemGrad as GetItemGrad
from .control.queues import GetNext as GetNext
from .arrays.dynamic_shapes import GpuConvertToDynamicShape as GpuConvertToDynamicShape
from .elementwise.comparison import Greater as Greater
from .elementwise.comparison import GreaterEqual as GreaterEqual
from .images.grid_sampling import GridSampler2D as GridSampler2D
from .images.grid_sampling import GridSampler2DGrad as GridSampler2DGrad
from .images.grid_sampling import GridSampler3D as GridSampler3D
from .images.grid_sampling import GridSampler3DGrad as GridSampler3DGrad
from .images.colour import HSVToRGB as HSVToRGB
from .layers.rectifiers import HShrink as HShrink
from .layers.rectifiers import HShrinkGrad as HShrinkGrad
from .layers.rectifiers import HSigmoid as HSigmoid
from .layers.rectifiers import HSigmoidGrad as HSigmoidGrad
from .layers.rectifiers import HSwish as HSwish
from .layers.rectifiers import HSwishGrad as HSwishGrad
from .linalg.spectral import HammingWindow as HammingWindow
from .elementwise.arithmetic import Heaviside as Heaviside
from .reductions.statistics import Histogram as Histogram
from .reductions.statistics import HistogramFixedWidth as HistogramFixedWidth
from .control.steering import HistogramSummary as HistogramSummary
from .control.gradient_flow import HookBackward as HookBackward
from .control.collectives import HostAllGather as HostAllGather
from .control.collectives import HostReduceScatter as HostReduceScatter
from .elementwise.trigonometry import Hypot as Hypot
from .quantisation.int8 import IFMR as IFMR
from .images.boxes import IOU as IOU
from .control.gradient_flow import Identity as Identity
from .elementwise.special import Igamma as Igamma
from .elementwise.special import IgammaGradA as IgammaGradA
from .elementwise.special import Igammac as Igammac
from .windows.im2col import Im2Col as Im2Col
from .elementwise.complex_numbers import Imag as Imag
from .control.steering import ImageSummary as ImageSummary
from .reductions.ordering import InTopK as InTopK
from .indexing.updates import IndexAdd as IndexAdd
from .indexing.updates import IndexFill as IndexFill
from .indexing.updates import InplaceAdd as InplaceAdd
from .control.assignment import InplaceAssign as InplaceAssign
from .indexing.updates import InplaceSub as InplaceSub
from .indexing.updates import InplaceUpdate as InplaceUpdate
from .indexing.updates import InplaceUpdateV2 as InplaceUpdateV2
from .control.gradient_flow import InsertGradientOf as InsertGradientOf
from .layers.local_norm import InstanceNorm as InstanceNorm
from .layers.local_norm import InstanceNormGrad as InstanceNormGrad
from .elementwise.elementary import Inv as Inv
from .elementwise.gradients import InvGrad as InvGrad
from .elementwise.bitwise import Invert as Invert
from .arrays.reordering import InvertPermutation as InvertPermutation
from .elementwise.comparison import IsClose as IsClose
from .elementwise.comparison import IsFinite as IsFinite
from .elementwise.comparison import IsInf as IsInf
from .arrays.type_checks import IsInstance as IsInstance
from .elementwise.comparison import IsNan as IsNan
from .arrays.type_checks import IsSubClass as IsSubClass
from .losses.pointwise import KLDivLoss as KLDivLoss
from .losses.pointwise import KLDivLossGrad as KLDivLossGrad
from .elementwise.comparison import KeepWhere as KeepWhere
from .reductions.norms import L2Loss as L2Loss
from .layers.local_norm import L2Normalize as L2Normalize
from .layers.local_norm import L2NormalizeGrad as L2NormalizeGrad
from .optimizers.layerwise import LARSUpdate as LARSUpdate
from .layers.local_norm import LRN as LRN
from .layers.local_norm import LRNGrad as LRNGrad
from .layers.recurrent import LSTM as LSTM
from .layers.recurrent_grads import LSTMGrad as LSTMGrad
from .layers.scans import LSTMScan as LSTMScan
from .layers.scans import LSTMScanGrad as LSTMScanGrad
from .optimizers.layerwise import Lamb as Lamb
from .optimizers.layerwise import LambApplyOptimizerAssign as LambApplyOptimizerAssign
from .optimizers.layerwise import LambApplyWeightAssign as LambApplyWeightAssign
from .random.distributions import Laplace as Laplace
from .layers.layer_norm import LayerNorm as LayerNorm
from .layers.layer_norm import LayerNormGrad as LayerNormGrad
from .layers.layer_norm import LayerNormGradGrad as LayerNormGradGrad
from .elementwise.bitwise import Lcm as Lcm
from .layers.rectifiers import LeakyReLU as LeakyReLU
from .layers.rectifiers import LeakyReLUGrad as LeakyReLUGrad
from .elementwise.bitwise import LeftShift as LeftShift
from .elementwise.arithmetic import Lerp as Lerp
from .elementwise.comparison import Less as Less
from .elementwise.comparison import LessEqual as LessEqual
from .elementwise.special import Lgamma as Lgamma
from .arrays.ranges import LinSpace as LinSpace
from .arrays.ranges import LinSpaceAt as LinSpaceAt
from .reductions.distinct import ListDiff as ListDiff
from .control.steering import Load as Load
from .windows.im2col import LoadIm2Col as LoadIm2Col
from .elementwise.elementary import Log as Log
from .elementwise.elementary import Log1p as Log1p
from .linalg.solvers import LogMatrixDeterminant as LogMatrixDeterminant
from .layers.softmax import LogSoftmax as LogSoftmax
from .layers.softmax import LogSoftmaxGrad as LogSoftmaxGrad
from .arrays.ranges import LogSpace as LogSpace
from .random.candidates import LogUniformCandidateSampler as LogUniformCandidateSampler
from .elementwise.comparison import LogicalAnd as LogicalAnd
from .elementwise.comparison import LogicalNot as LogicalNot
from .elementwise.comparison import LogicalOr as LogicalOr
from .elementwise.comparison import LogicalXor as LogicalXor
from .elementwise.special import Logit as Logit
from .elementwise.gradients import LogitGrad as LogitGrad
from .reductions.ordering import LowerBound as LowerBound
from .reductions.norms import LpNorm as LpNorm
from .linalg.solvers import Lstsq as Lstsq
from .linalg.solvers import LuSolve as LuSolve
from .linalg.solvers import LuUnpack as LuUnpack
from .linalg.solvers import LuUnpackGrad as LuUnpackGrad
from .indexing.masks import MaskedFill as MaskedFill
from .indexing.masks import MaskedSelect as MaskedSelect
from .indexing.masks import MaskedSelectGrad as MaskedSelectGrad
from .linalg.matmul import MatMul as MatMul
from .layers.sparse_attention import MatmulDDS as MatmulDDS
from .layers.sparse_attention import MatmulDDSGrad as MatmulDDSGrad
from .arrays.diagonals import MatrixBandPart as MatrixBandPart
from .linalg.solvers import MatrixDeterminant as MatrixDeterminant
from .arrays.diagonals import MatrixDiag as MatrixDiag
from .arrays.diagonals import MatrixDiagPart as MatrixDiagPart
from .arrays.diagonals import MatrixDiagPartV3 as MatrixDiagPartV3
from .arrays.diagonals import MatrixDiagV3 as MatrixDiagV3
from .linalg.solvers import MatrixExp as MatrixExp
from .linalg.solvers import MatrixInverse as MatrixInverse
from .arrays.diagonals import MatrixSetDiag as MatrixSetDiag
from .arrays.diagonals import MatrixSetDiagV3 as MatrixSetDiagV3
from .linalg.solvers import MatrixSolve as MatrixSolve
from .windows.max_pooling import MaxPool as MaxPool
from .windows.max_pooling import MaxPool3D as MaxPool3D
from .windows.max_pooling import MaxPool3DGrad as MaxPool3DGrad
from .windows.max_pooling import MaxPool3DGradGrad as MaxPool3DGradGrad
from .windows.unpooling import MaxPool3DGradWithArgmax as MaxPool3DGradWithArgmax
from .windows.max_pooling import MaxPool3DWithArgmax as MaxPool3DWithArgmax
from .windows.max_pooling import MaxPoolGrad as MaxPoolGrad
from .windows.max_pooling import MaxPoolGradGrad as MaxPoolGradGrad
from .windows.max_pooling import MaxPoolGradGradWithArgmax as MaxPoolGradGradWithArgmax
from .windows.max_pooling import MaxPoolGradWithArgmax as MaxPoolGradWithArgmax
from .windows.max_pooling import MaxPoolWithArgmax as MaxPoolWithArgmax
from .windows.unpooling import MaxUnpool2D as MaxUnpool2D
from .windows.unpooling import MaxUnpool2DGrad as MaxUnpool2DGrad
from .windows.unpooling import MaxUnpool3D as MaxUnpool3D
from .windows.unpooling import MaxUnpool3DGrad as MaxUnpool3DGrad
from .elementwise.arithmetic import Maximum as Maximum
from .elementwise.gradients import MaximumGrad as MaximumGrad
from .elementwise.gradients import MaximumGradGrad as MaximumGradGrad
from .reductions.statistics import Median as Median
from .reductions.statistics import MedianGrad as MedianGrad
from .control.steering import Merge as Merge
from .arrays.ranges import Meshgrid as Meshgrid
from .quantisation.fake import MinMaxUpdatePerChannel as MinMaxUpdatePerChannel
from .quantisation.fake import MinMaxUpdatePerLayer as MinMaxUpdatePerLayer
from .elementwise.arithmetic import Minimum as Minimum
from .elementwise.gradients import MinimumGrad as MinimumGrad
from .elementwise.gradients import MinimumGradGrad as MinimumGradGrad
from .arrays.padding import MirrorPad as MirrorPad
from .arrays.padding import MirrorPadGrad as MirrorPadGrad
from .layers.activations import Mish as Mish
from .elementwise.arithmetic import Mod as Mod
from .elementwise.arithmetic import Mul as Mul
from .elementwise.arithmetic import MulNoNan as MulNoNan
from .losses.classes import MultiMarginLoss as MultiMarginLoss
from .losses.classes import MultiMarginLossGrad as MultiMarginLossGrad
from .losses.classes import MultilabelMarginLoss as MultilabelMarginLoss
from .losses.classes import MultilabelMarginLossGrad as MultilabelMarginLossGrad
from .random.distributions import Multinomial as Multinomial
from .elementwise.special import Mvlgamma as Mvlgamma
from .elementwise.gradients import MvlgammaGrad as MvlgammaGrad
from .losses.classes import NLLLoss as NLLLoss
from .losses.classes import NLLLossGrad as NLLLossGrad
from .images.boxes import NMSWithMask as NMSWithMask
from .control.float_status import NPUAllocFloatStatus as NPUAllocFloatStatus
from .control.float_status import NPUClearFloatStatus as NPUClearFloatStatus
from .control.float_status import NPUGetFloatStatus as NPUGetFloatStatus
from .elementwise.elementary import Neg as Neg
from .control.collectives import NeighborExchange as NeighborExchange
from .windows.im2col import NewIm2Col as NewIm2Col
from .elementwise.arithmetic import NextAfter as NextAfter
from .random.candidates import NoRepeatNGram as NoRepeatNGram
from .random.distributions import NonDeterministicInts as NonDeterministicInts
from .images.boxes import NonMaxSuppressionV3 as NonMaxSuppressionV3
from .images.boxes import NonMaxSuppressionWithOverlaps as NonMaxSuppressionWithOverlaps
from .indexing.masks import NonZero as NonZero
from .random.distributions import Normal as Normal
from .elementwise.comparison import NotEqual as NotEqual
from .reductions.ordering import NthElement as NthElement
from .reductions.norms import NuclearNorm as NuclearNorm
from .arrays.creation import OneHot as OneHot
from .arrays.creation import Ones as Ones
from .arrays.creation import OnesLike as OnesLike
from .linalg.solvers import Orgqr as Orgqr
from .layers.rectifiers import PReLU as PReLU
from .layers.rectifiers import PReLUGrad as PReLUGrad
from .images.glimpses import PSROIPooling as PSROIPooling
from .images.glimpses import PSROIPoolingGrad as PSROIPoolingGrad
from .arrays.padding import Pad as Pad
from .arrays.padding import PadV3 as PadV3
from .arrays.padding import PadV3Grad as PadV3Grad
from .arrays.padding import Padding as Padding
from .arrays.joining import ParallelConcat as ParallelConcat
from .random.distributions import ParameterizedTruncatedNormal as ParameterizedTruncatedNormal
from .control.steering import Partial as Partial
from .reductions.norms import Pdist as Pdist
from .reductions.norms import PdistGrad as PdistGrad
from .random.distributions import Poisson as Poisson
from .elementwise.special import Polygamma as Polygamma
from .elementwise.bitwise import PopulationCount as PopulationCount
from .elementwise.arithmetic import Pow as Pow
from .control.steering import Print as Print
from .linalg.forces import ProdForceSeA as ProdForceSeA
from .quantisation.int8 import Quant as Quant
from .images.colour import RGBToHSV as RGBToHSV
from .layers.scans import RNNScan as RNNScan
from .layers.scans import RNNScanGrad as RNNScanGrad
from .losses.alignment import RNNTLoss as RNNTLoss
from .images.regions import ROIAlign as ROIAlign
from .images.regions import ROIAlignGrad as ROIAlignGrad
from .arrays.ranges import RaggedRange as RaggedRange
from .random.distributions import RandomCategorical as RandomCategorical
from .random.distributions import RandomChoiceWithMask as RandomChoiceWithMask
from .random.distributions import RandomGamma as RandomGamma
from .random.distributions import RandomPoisson as RandomPoisson
from .random.distributions import RandomShuffle as RandomShuffle
from .random.distributions import Randperm as Randperm
from .arrays.ranges import Range as Range
from .arrays.ranges import RangeAt as RangeAt
from .arrays.inspection import Rank as Rank
from .layers.rectifiers import ReLU as ReLU
from .layers.rectifiers import ReLU6 as ReLU6
from .layers.rectifiers import ReLU6Grad as ReLU6Grad
from .layers.rectifiers import ReLUV2 as ReLUV2
from .elementwise.complex_numbers import Real as Real
from .elementwise.arithmetic import RealDiv as RealDiv
from .elementwise.elementary import Reciprocal as Reciprocal
from .elementwise.gradients import ReciprocalGrad as ReciprocalGrad
from .reductions.totals import ReduceAll as ReduceAll
from .reductions.totals import ReduceAny as ReduceAny
from .reductions.totals import ReduceMax as ReduceMax
from .reductions.totals import ReduceMean as ReduceMean
from .reductions.totals import ReduceMin as ReduceMin
from .reductions.totals import ReduceProd as ReduceProd
from .control.collectives import ReduceScatter as ReduceScatter
from .reductions.statistics import ReduceStd as ReduceStd
from .reductions.totals import ReduceSum as ReduceSum
from .layers.rectifiers import ReluGrad as ReluGrad
from .layers.rectifiers import ReluGradV2 as ReluGradV2
from .reductions.norms import Renorm as Renorm
from .arrays.shapes import Reshape as Reshape
from .images.filtering import ResizeArea as ResizeArea
from .images.filtering import ResizeBicubic as ResizeBicubic
from .images.filtering import ResizeBicubicGrad as ResizeBicubicGrad
from .images.resizing import ResizeBilinear as ResizeBilinear
from .images.resizing import ResizeBilinearGrad as ResizeBilinearGrad
from .images.resizing import ResizeBilinearV2 as ResizeBilinearV2
from .images.resizing import ResizeLinear1D as ResizeLinear1D
from .images.resizing import ResizeLinear1DGrad as ResizeLinear1DGrad
from .images.resizing import ResizeNearestNeighbor as ResizeNearestNeighbor
from .images.resizing import ResizeNearestNeighborGrad as ResizeNearestNeighborGrad
from .images.resizing import ResizeNearestNeighborV2 as ResizeNearestNeighborV2
from .images.resizing import ResizeNearestNeighborV2Grad as ResizeNearestNeighborV2Grad
from .arrays.reordering import ReverseSequence as ReverseSequence
from .arrays.reordering import ReverseV2 as ReverseV2
from .elementwise.bitwise import RightShift as RightShift
from .arrays.reordering import Roll as Roll
from .layers.series import Rolling as Rolling
from .elementwise.elementary import Round as Round
from .elementwise.elementary import Rsqrt as Rsqrt
from .elementwise.gradients import RsqrtGrad as RsqrtGrad
from .optimizers.descent import SGD as SGD
from .linalg.spectral import STFT as STFT
from .arrays.type_checks import SameTypeShape as SameTypeShape
from .arrays.creation import ScalarCast as ScalarCast
from .control.steering import ScalarSummary as ScalarSummary
from .arrays.creation import ScalarToArray as ScalarToArray
from .arrays.creation import ScalarToTensor as ScalarToTensor
from .images.filtering import ScaleAndTranslate as ScaleAndTranslate
from .images.filtering import ScaleAndTranslateGrad as ScaleAndTranslateGrad
from .indexing.scatter import ScatterAdd as ScatterAdd
from .indexing.updates import ScatterAddWithAxis as ScatterAddWithAxis
from .indexing.scatter import ScatterDiv as ScatterDiv
from .indexing.scatter import ScatterMax as ScatterMax
from .indexing.scatter import ScatterMin as ScatterMin
from .indexing.scatter import ScatterMul as ScatterMul
from .indexing.scatter import ScatterNd as ScatterNd
from .indexing.scatter import ScatterNdAdd as ScatterNdAdd
from .indexing.scatter import ScatterNdDiv as ScatterNdDiv
from .indexing.scatter import ScatterNdMax as ScatterNdMax
from .indexing.scatter import ScatterNdMin as ScatterNdMin
from .indexing.scatter import ScatterNdMul as ScatterNdMul
from .indexing.scatter import ScatterNdSub as ScatterNdSub
from .indexing.scatter import ScatterNdUpdate as ScatterNdUpdate
from .indexing.scatter import ScatterSub as ScatterSub
from .indexing.scatter import ScatterUpdate as ScatterUpdate
from .layers.activations import SeLU as SeLU
from .reductions.ordering import SearchSorted as SearchSorted
from .indexing.segments import SegmentMax as SegmentMax
from .indexing.segments import SegmentMean as SegmentMean
from .indexing.segments import SegmentMin as SegmentMin
from .indexing.segments import SegmentProd as SegmentProd
from .indexing.segments import SegmentSum as SegmentSum
from .elementwise.comparison import Select as Select
from .indexing.masks import SequenceMask as SequenceMask
from .indexing.subscripts import SetItem as SetItem
from .sparse.sets import SetSize as SetSize
from .arrays.inspection import Shape as Shape
from .layers.series import Shift as Shift
from .layers.activations import Sigmoid as Sigmoid
from .losses.pointwise import SigmoidCrossEntropyWithLogits as SigmoidCrossEntropyWithLogits
from .losses.pointwise import SigmoidCrossEntropyWithLogitsGrad as SigmoidCrossEntropyWithLogitsGrad
from .layers.activations import SigmoidGrad as SigmoidGrad
from .elementwise.elementary import Sign as Sign
from .elementwise.trigonometry import Sin as Sin
from .elementwise.trigonometry import Sinc as Sinc
from .elementwise.trigonometry import Sinh as Sinh
from .arrays.inspection import Size as Size
from .indexing.slicing import Slice as Slice
from .indexing.slicing import SliceGrad as SliceGrad
from .losses.pointwise import SmoothL1Loss as SmoothL1Loss
from .losses.pointwise import SmoothL1LossGrad as SmoothL1LossGrad
from .losses.pointwise import SoftMarginLoss as SoftMarginLoss
from .losses.pointwise import SoftMarginLossGrad as SoftMarginLossGrad
from .layers.rectifiers import SoftShrink as SoftShrink
from .layers.softmax import Softmax as Softmax
from .losses.cross_entropy import SoftmaxCrossEntropyWithLogits as SoftmaxCrossEntropyWithLogits
from .layers.softmax import SoftmaxGrad as SoftmaxGrad
from .layers.activations import Softplus as Softplus
from .layers.activations import SoftplusGrad as SoftplusGrad
from .layers.activations import Softsign as Softsign
from .reductions.ordering import Sort as Sort
from .arrays.blocks import SpaceToBatch as SpaceToBatch
from .arrays.blocks import SpaceToBatchND as SpaceToBatchND
from .arrays.blocks import SpaceToDepth as SpaceToDepth
from .sparse.coordinates import SparseAdd as SparseAdd
from .sparse.coordinates import SparseAddGrad as SparseAddGrad
from .sparse.coordinates import SparseAddmm as SparseAddmm
from .optimizers.rmsprop import SparseApplyAdadelta as SparseApplyAdadelta
from .optimizers.adagrad import SparseApplyAdagrad as SparseApplyAdagrad
from .optimizers.adagrad import SparseApplyAdagradDA as SparseApplyAdagradDA
from .optimizers.adagrad import SparseApplyAdagradV2 as SparseApplyAdagradV2
from .optimizers.rmsprop import SparseApplyCenteredRMSProp as SparseApplyCenteredRMSProp
from .optimizers.adagrad import SparseApplyFtrl as SparseApplyFtrl
from .optimizers.adagrad import SparseApplyFtrlV2 as SparseApplyFtrlV2
from .optimizers.descent import SparseApplyMomentum as SparseApplyMomentum
from .optimizers.adagrad import SparseApplyProximalAdagrad as SparseApplyProximalAdagrad
from .optimizers.descent import SparseApplyProximalGradientDescent as SparseApplyProximalGradientDescent
from .optimizers.rmsprop import SparseApplyRMSProp as SparseApplyRMSProp
from .sparse.coordinates import SparseConcat as SparseConcat
from .sparse.sets import SparseCountSparseOutput as SparseCountSparseOutput
from .sparse.coordinates import SparseDenseCwiseAdd as SparseDenseCwiseAdd
from .sparse.coordinates import SparseDenseCwiseDiv as SparseDenseCwiseDiv
from .sparse.coordinates import SparseDenseCwiseMul as SparseDenseCwiseMul
from .indexing.gather import SparseGatherV2 as SparseGatherV2
from .sparse.matrices import SparseMatrixAdd as SparseMatrixAdd
from .sparse.matrices import SparseMatrixMatMul as SparseMatrixMatMul
from .sparse.matrices import SparseMatrixNNZ as SparseMatrixNNZ
from .sparse.matrices import SparseMatrixSoftmax as SparseMatrixSoftmax
from .sparse.matrices import SparseMatrixSparseMatMul as SparseMatrixSparseMatMul
from .sparse.matrices import SparseMatrixTranspose as SparseMatrixTranspose
from .sparse.coordinates import SparseReorder as SparseReorder
from .sparse.coordinates import SparseReshape as SparseReshape
from .sparse.segments import SparseSegmentMean as SparseSegmentMean
from .sparse.segments import SparseSegmentMeanGrad as SparseSegmentMeanGrad
from .sparse.segments import SparseSegmentMeanWithNumSegments as SparseSegmentMeanWithNumSegments
from .sparse.segments import SparseSegmentSqrtN as SparseSegmentSqrtN
from .sparse.segments import SparseSegmentSqrtNGrad as SparseSegmentSqrtNGrad
from .sparse.segments import SparseSegmentSqrtNWithNumSegments as SparseSegmentSqrtNWithNumSegments
from .sparse.segments import SparseSegmentSum as SparseSegmentSum
from .sparse.segments import SparseSegmentSumGrad as SparseSegmentSumGrad
from .sparse.segments import SparseSegmentSumWithNumSegments as SparseSegmentSumWithNumSegments
from .sparse.coordinates import SparseSlice as SparseSlice
from .sparse.coordinates import SparseSliceGrad as SparseSliceGrad
from .sparse.coordinates import SparseSoftmax as SparseSoftmax
from .losses.cross_entropy import SparseSoftmaxCrossEntropyWithLogits as SparseSoftmaxCrossEntropyWithLogits
from .losses.cross_entropy import SparseSoftmaxCrossEntropyWithLogitsV2 as SparseSoftmaxCrossEntropyWithLogitsV2
from .sparse.coordinates import SparseSparseMaximum as SparseSparseMaximum
from .sparse.coordinates import SparseSparseMinimum as SparseSparseMinimum
from .sparse.coordinates import SparseSplit as SparseSplit
from .indexing.sparse import SparseTensorDenseAdd as SparseTensorDenseAdd
from .indexing.sparse import SparseTensorDenseMatmul as SparseTensorDenseMatmul
from .sparse.matrices import SparseTensorToCSRSparseMatrix as SparseTensorToCSRSparseMatrix
from .indexing.sparse import SparseToDense as SparseToDense
from .sparse.coordinates import SparseToDenseV2 as SparseToDenseV2
from .arrays.joining import Split as Split
from .arrays.joining import SplitV as SplitV
from .elementwise.elementary import Sqrt as Sqrt
from .elementwise.gradients import SqrtGrad as SqrtGrad
from .elementwise.elementary import Square as Square
from .reductions.norms import SquareSumAll as SquareSumAll
from .elementwise.arithmetic import SquaredDifference as SquaredDifference
from .arrays.shapes import Squeeze as Squeeze
from .sparse.coordinates import Sspaddmm as Sspaddmm
from .arrays.joining import Stack as Stack
from .random.distributions import StandardLaplace as StandardLaplace
from .random.distributions import StandardNormal as StandardNormal
from .control.gradient_flow import StopGradient as StopGradient
from .indexing.slicing import StridedSlice as StridedSlice
from .indexing.slicing import StridedSliceGrad as StridedSliceGrad
from .elementwise.arithmetic import Sub as Sub
from .linalg.solvers import Svd as Svd
from .layers.batch_norm import SyncBatchNorm as SyncBatchNorm
from .layers.batch_norm import SyncBatchNormGrad as SyncBatchNormGrad
from .elementwise.trigonometry import Tan as Tan
from .layers.activations import Tanh as Tanh
from .layers.activations import TanhGrad as TanhGrad
from .indexing.slicing import TensorCopySlices as TensorCopySlices
from .indexing.scatter import TensorScatterAdd as TensorScatterAdd
from .indexing.scatter import TensorScatterDiv as TensorScatterDiv
from .indexing.updates import TensorScatterElements as TensorScatterElements
from .indexing.scatter import TensorScatterMax as TensorScatterMax
from .indexing.scatter import TensorScatterMin as TensorScatterMin
from .indexing.scatter import TensorScatterMul as TensorScatterMul
from .indexing.scatter import TensorScatterSub as TensorScatterSub
from .indexing.scatter import TensorScatterUpdate as TensorScatterUpdate
from .arrays.dynamic_shapes import TensorShape as TensorShape
from .control.steering import TensorSummary as TensorSummary
from .windows.im2col import ThorIm2Col as ThorIm2Col
from .arrays.padding import Tile as Tile
from .reductions.ordering import TopK as TopK
from .linalg.contractions import Trace as Trace
from .elementwise.gradients import TraceGrad as TraceGrad
from .arrays.shapes import Transpose as Transpose
from .linalg.contractions import TridiagonalMatMul as TridiagonalMatMul
from .arrays.diagonals import Tril as Tril
from .losses.classes import TripletMarginLoss as TripletMarginLoss
from .arrays.diagonals import Triu as Triu
from .elementwise.elementary import Trunc as Trunc
from .elementwise.arithmetic import TruncateDiv as TruncateDiv
from .elementwise.arithmetic import TruncateMod as TruncateMod
from .random.distributions import TruncatedNormal as TruncatedNormal
from .arrays.creation import TupleToArray as TupleToArray
from .random.candidates import UniformCandidateSampler as UniformCandidateSampler
from .random.distributions import UniformInt as UniformInt
from .random.distributions import UniformReal as UniformReal
from .random.candidates import UniformSampler as UniformSampler
from .reductions.distinct import Unique as Unique
from .reductions.distinct import UniqueConsecutive as UniqueConsecutive
from .reductions.distinct import UniqueGrad as UniqueGrad
from .reductions.distinct import UniqueWithPad as UniqueWithPad
from .arrays.ranges import UnravelIndex as UnravelIndex
from .indexing.segments import UnsortedSegmentMax as UnsortedSegmentMax
from .indexing.segments import UnsortedSegmentMin as UnsortedSegmentMin
from .indexing.segments import UnsortedSegmentProd as UnsortedSegmentProd
from .indexing.segments import UnsortedSegmentSum as UnsortedSegmentSum
from .arrays.shapes import Unsqueeze as Unsqueeze
from .arrays.joining import Unstack as Unstack
from .linalg.preconditioning import UpdateThorGradient as UpdateThorGradient
from .reductions.ordering import UpperBound as UpperBound
from .images.filtering import UpsampleNearest3D as UpsampleNearest3D
from .images.filtering import UpsampleNearest3DGrad as UpsampleNearest3DGrad
from .images.filtering import UpsampleTrilinear3D as UpsampleTrilinear3D
from .images.filtering import UpsampleTrilinear3DGrad as UpsampleTrilinear3DGrad
from .control.steering import VirtualDataset as VirtualDataset
from .quantisation.int8 import WtsARQ as WtsARQ
from .elementwise.arithmetic import Xdivy as Xdivy
from .elementwise.arithmetic import Xlogy as Xlogy
from .arrays.creation import Zeros as Zeros
from .arrays.creation import ZerosLike as ZerosLike
from .elementwise.special import Zeta as Zeta
AccumulateNV2 = AddN
AddV2 = Add
AscendDequant = Dequant
AscendQuant = Quant
AvgPoolGradCpu = AvgPoolGrad
AvgPoolGradGe = AvgPoolGradV1
AvgPoolGradGpu = AvgPoolGrad
AvgPoolV1 = AvgPool
BatchNormFold2_D = BatchNormFold2D
BroadcastGradientArgs = DynamicBroadcastGradientArgs
Debug = Print
DynamicShape = TensorShape
Expand = DynamicBroadcastTo
FastGelu = FastGeLU
FastGeluGrad = FastGeLUGrad
FlattenGrad = Reshape
FusedBatchNormGradEx = FusedBatchNormGrad
GatherV2 = Gather
Gelu = GeLU
GeluGrad = GeLUGrad
IdentityN = Identity
MaxPoolGradV1 = MaxPoolGrad
MaxPoolV1 = MaxPool
Pack = Stack
RangeV2 = Range
ReLUV3 = ReLU
Rint = Round
ScatterElements = TensorScatterElements
ScatterNonAliasingAdd = TensorScatterAdd
SoftShrinkGrad = HShrinkGrad
SparseApplyAdam = FusedSparseAdam
SparseApplyLazyAdam = FusedSparseLazyAdam
StridedSliceAICPU = StridedSlice
StridedSliceGradAICPU = StridedSliceGrad
TensorAdd = Add
TransShape = Reshape
Unpack = Unstack
UpdateState = Load
_AllSwap = AllSwap
_AlltoAll = AlltoAll
_HostAllGather = HostAllGather
_HostReduceScatter = HostReduceScatter
_VirtualDataset = VirtualDataset
abs: Abs
absolute: Abs
accumulate_n: AddN
acos: ACos
acosh: Acosh
add: Add
addcdiv: Addcdiv
addcmul: Addcmul
addn: AddN
asin: Asin
asinh: Asinh
assign: Assign
assign_add: AssignAdd
assign_sub: AssignSub
atan: Atan
atan2: Atan2
atanh: Atanh
bessel_i0: BesselI0
bessel_i0e: BesselI0e
bessel_i1: BesselI1
bessel_i1e: BesselI1e
bessel_j0: BesselJ0
bessel_j1: BesselJ1
bessel_k0: BesselK0
bessel_k0e: BesselK0e
bessel_k1: BesselK1
bessel_k1e: BesselK1e
bessel_y0: BesselY0
bessel_y1: BesselY1
bias_add: BiasAdd
bitwise_and: BitwiseAnd
bitwise_or: BitwiseOr
bitwise_xor: BitwiseXor
cast: Cast
ceil: Ceil
check_bprop: CheckBprop
coalesce: Coalesce
control_depend: ControlDepend
coo2csr: COO2CSR
cos: Cos
cosh: Cosh
csr2coo: CSR2COO
csr_gather: CSRGather
cumprod: CumProd
cumsum: CumSum
depend: Depend
diag: Diag
digamma: Polygamma
div: RealDiv
dtype: DType
dyn_shape: TensorShape
equal: Equal
erf: Erf
erfc: Erfc
erfinv: Erfinv
exp: Exp
expand_dims: ExpandDims
expm1: Expm1
eye: Eye
fast_gelu: FastGeLU
fill: Fill
fills: Fills
flatten: Flatten
floor: Floor
floor_div: FloorDiv
floor_mod: FloorMod
floordiv: FloorDiv
floormod: FloorMod
gather: Gather
gather_d: GatherD
gather_elements: GatherD
gather_nd: GatherNd
gcd: Gcd
ge: GreaterEqual
ger: Ger
geswitch: GeSwitch
getitem: GetItem
getitem_grad: GetItemGrad
gt: Greater
hardswish: HSwish
hastype: IsInstance
heaviside: Heaviside
hypot: Hypot
identity: Identity
inv: Inv
invert: Invert
invert_permutation: InvertPermutation
isfinite: IsFinite
isinf: IsInf
isinstance_: IsInstance
isnan: IsNan
issubclass_: IsSubClass
keep_where: KeepWhere
lcm: Lcm
le: LessEqual
lerp: Lerp
less: Less
lgamma: Lgamma
linspace: LinSpace
log: Log
log1p: Log1p
log_matrix_determinant: LogMatrixDeterminant
logical_and: LogicalAnd
logical_not: LogicalNot
logical_or: LogicalOr
logical_xor: LogicalXor
masked_select: MaskedSelect
matrix_band_part: MatrixBandPart
matrix_determinant: MatrixDeterminant
matrix_exp: MatrixExp
maximum: Maximum
merge: Merge
minimum: Minimum
mish: Mish
mul: Mul
ne: NotEqual
neg: Neg
neg_tensor: Neg
nonzero: NonZero
not_equal: NotEqual
ones: Ones
ones_like: OnesLike
population_count: PopulationCount
pow: Pow
pows: Pow
prelu: PReLU
print_: Print
range: Range
rank: Rank
reciprocal: Reciprocal
reduce_max: ReduceMax
reduce_mean: ReduceMean
reduce_min: ReduceMin
reduce_prod: ReduceProd
reduce_sum: ReduceSum
relu: ReLU
relu6: ReLU6
relu_grad: ReluGrad
reshape: Reshape
round: Round
rsqrt: Rsqrt
same_type_shape: SameTypeShape
scalar_cast: ScalarCast
scalar_to_array: ScalarToArray
scalar_to_tensor: ScalarToTensor
scatter_add: ScatterAdd
scatter_div: ScatterDiv
scatter_max: ScatterMax
scatter_min: ScatterMin
scatter_mul: ScatterMul
scatter_nd: ScatterNd
scatter_nd_update: ScatterNdUpdate
scatter_sub: ScatterSub
scatter_update: ScatterUpdate
select: Select
selu: SeLU
setitem: SetItem
shape: Shape
sigmoid: Sigmoid
sign: Sign
sin: Sin
sinc: Sinc
sinh: Sinh
size: Size
slice: Slice
softsign: Softsign
sort: Sort
sparse_segment_mean: SparseSegmentMean
sqrt: Sqrt
square: Square
stop_gradient: StopGradient
strided_slice: StridedSlice
sub: Sub
tan: Tan
tanh: Tanh
tensor_add: Add
tensor_div: RealDiv
tensor_exp: Exp
tensor_expm1: Expm1
tensor_floordiv: FloorDiv
tensor_ge: GreaterEqual
tensor_gt: Greater
tensor_le: LessEqual
tensor_lt: Less
tensor_mod: FloorMod
tensor_mul: Mul
tensor_pow: Pow
tensor_range: Range
tensor_scatter_add: TensorScatterAdd
tensor_scatter_div: TensorScatterDiv
tensor_scatter_max: TensorScatterMax
tensor_scatter_min: TensorScatterMin
tensor_scatter_mul: TensorScatterMul
tensor_scatter_sub: TensorScatterSub
tensor_scatter_update: TensorScatterUpdate
tensor_slice: Slice
tensor_sub: Sub
tile: Tile
transpose: Transpose
trunc: Trunc
truncate_div: TruncateDiv
truncate_mod: TruncateMod
tuple_to_array: TupleToArray
unique_with_pad: UniqueWithPad
unsorted_segment_max: UnsortedSegmentMax
unsorted_segment_min: UnsortedSegmentMin
unsorted_segment_prod: UnsortedSegmentProd
unsorted_segment_sum: UnsortedSegmentSum
xdivy: Xdivy
xlogy: Xlogy
zeros: Zeros
zeros_like: ZerosLike
