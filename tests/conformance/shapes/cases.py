"""What the sweep makes of each class, and what it calls that with. Both are source text, so any release can read them.

A class that is not here is made without arguments, if it can be. A cell is then called with one image.
"""

MODULES = """
    nn nn.probability.distribution nn.probability.bijector nn.probability.bnn_layers nn.probability.dpn nn.transformer
    ops ops.operations._grad_ops ops.operations._inner_ops ops.operations._quant_ops ops.operations.array_ops
    ops.operations.math_ops ops.operations.nn_ops common.initializer train.callback train.loss_scale_manager train
    dataset dataset.transforms dataset.transforms.c_transforms dataset.transforms.py_transforms dataset.vision
    dataset.vision.c_transforms dataset.vision.py_transforms dataset.text mindrecord common
""".split()  # noqa: SIM905

IMAGE, VOLUME, SERIES, ROWS = "x(2, 4, 6, 6)", "x(2, 4, 4, 4, 4)", "x(2, 4, 6)", "x(3, 4)"
PAIR, LABELLED, CHANCES = "x(3, 4), 3 * x(3, 4) ** 2", "x(3, 4), ids(3)", "p(3, 4), p(3, 4) ** 2"
GRADIENTS, STEP, BATCH = "(x(2, 16), x(2))", "ids(4)[3]", "x(3, 16), x(3, 2)"

# module: [(classes, arguments, inputs)]. A class may stand in several rows.
_TABLE = {
    "nn": [
        ("Dense", "4, 2", ROWS),
        ("Dense", "4, 2, has_bias=False, activation='tanh'", ROWS),
        ("DenseBnAct", "4, 2", ROWS),
        ("DenseBnAct", "4, 2, has_bn=True, activation='tanh'", ROWS),
        ("BiDense", "4, 4, 2", PAIR),
        ("Conv1d Conv1dTranspose", "4, 2, 3, 2, 'pad', 1, has_bias=True", SERIES),
        ("Conv2d Conv2dTranspose Conv2dBnAct", "4, 2, 3", IMAGE),
        ("Conv2d Conv2dTranspose", "4, 2, 3, 2, 'pad', 1, has_bias=True", IMAGE),
        ("Conv3d Conv3dTranspose", "4, 2, 3, has_bias=True", VOLUME),
        ("BatchNorm1d", "4", ROWS),
        ("BatchNorm2d InstanceNorm1d InstanceNorm2d InstanceNorm3d PReLU", "4", IMAGE),
        ("BatchNorm3d", "4", VOLUME),
        ("GroupNorm", "1, 4", IMAGE),
        ("LayerNorm", "(6,)", IMAGE),
        ("MaxPool1d AvgPool1d", "2, 2", SERIES),
        ("MaxPool2d AvgPool2d", "2, 2", IMAGE),
        ("AdaptiveAvgPool1d AdaptiveMaxPool1d", "2", SERIES),
        ("AdaptiveAvgPool2d AdaptiveMaxPool2d", "2", IMAGE),
        ("AdaptiveAvgPool3d AdaptiveMaxPool3d", "(2, 2, 2)", VOLUME),
        ("ConstantPad1d ConstantPad2d ConstantPad3d", "1, 0.5", IMAGE),
        ("ReflectionPad1d", "1", SERIES),
        ("ReflectionPad2d ZeroPad2d", "1", IMAGE),
        ("Pad", "((1, 1), (0, 1))", ROWS),
        ("Pad", "((1, 1), (0, 1)), 'REFLECT'", ROWS),
        ("Dropout Dropout2d", "0.75", "x(8, 8, 2, 2) ** 0"),
        ("Dropout3d", "0.75", "x(8, 8, 2, 2, 2) ** 0"),
        ("GELU", "False", IMAGE),
        ("Threshold", "0.1, 5.0", IMAGE),
        ("Embedding", "6, 2", "ids(2, 2)"),
        ("Embedding", "6, 2, True, padding_idx=1", "ids(2, 2)"),
        ("EmbeddingLookup", "6, 2, max_norm=0.5", "ids(2, 2)"),
        ("MultiFieldEmbeddingLookup", "6, 2, 4", "ids(2, 2), p(2, 2), ids(2, 2)"),
        ("OneHot", "depth=4", "ids(3)"),
        ("RNN GRU LSTM", "6, 2, 2", SERIES),
        ("LSTM", "6, 2, has_bias=False, bidirectional=True", SERIES),
        ("RNNCell GRUCell", "4, 2", "x(3, 4), x(3, 2)"),
        ("LSTMCell", "4, 2", "x(3, 4), (x(3, 2), p(3, 2))"),
        ("SequentialCell CellList", "[nn.Dense(4, 2), nn.Tanh()]", ROWS),
        ("TimeDistributed", "nn.Softmax(), 1", SERIES),
        ("Unflatten", "1, (2, 2)", IMAGE),
        ("Roll", "1, 0", ROWS),
        ("Unfold", "[1, 2, 2, 1], [1, 2, 2, 1], [1, 1, 1, 1]", IMAGE),
        ("ResizeBilinear", "", IMAGE + ", (4, 4)"),
        ("CentralCrop L1Regularizer", "0.5", IMAGE),
        ("PSNR", "", "p(1, 1, 6, 6), p(1, 1, 6, 6) ** 2"),
        ("SSIM", "filter_size=3", "p(1, 1, 6, 6), p(1, 1, 6, 6) ** 2"),
        ("MSSSIM", "power_factors=(0.4, 0.6), filter_size=3", "p(1, 1, 8, 8), p(1, 1, 8, 8) ** 2"),
        ("Norm Moments ReduceLogSumExp", "1", IMAGE),
        ("ClipByNorm", "1", ROWS + ", p(1)"),
        ("MatMul", "", "x(3, 3), p(3, 3)"),
        ("Range", "1, 8, 2", ""),
        ("L1Loss MAELoss MSELoss RMSELoss SmoothL1Loss HuberLoss SoftMarginLoss", "", PAIR),
        ("BCELoss BCEWithLogitsLoss DiceLoss MultiClassDiceLoss SoftmaxCrossEntropyWithLogits", "", CHANCES),
        ("BCELoss BCEWithLogitsLoss", "weight=p(3, 4), reduction='sum'", CHANCES),
        ("SoftmaxCrossEntropyWithLogits", "True, 'mean'", LABELLED),
        ("NLLLoss CrossEntropyLoss MultiMarginLoss", "", LABELLED),
        ("FocalLoss", "p(4)", "x(3, 4), ids(3, 1)"),
        ("CosineEmbeddingLoss", "", PAIR + ", ids(3) - 1"),
        ("SampledSoftmaxLoss", "2, 4, 1, (ids(2), p(3, 1), p(2))", "x(4, 2), x(4), ids(3), x(3, 2)"),
        ("Adam LazyAdam AdamOffload AdaMax AdamWeightDecay Lamb SGD ASGD Rprop", "weights(), 0.5", GRADIENTS),
        ("Adagrad ProximalAdagrad FTRL RMSProp Adadelta", "weights(), learning_rate=0.5", GRADIENTS),
        ("AdamWeightDecay SGD", "weights(), 0.5, weight_decay=0.25", GRADIENTS),
        ("Momentum", "weights(), 0.5, 0.5", GRADIENTS),
        ("Momentum", "weights(), [0.5, 0.25, 0.1], 0.5, 0.25, 2.0", GRADIENTS),
        ("Momentum", "groups(), 0.5, 0.5", GRADIENTS),
        ("AdaFactor", "weights()", GRADIENTS),
        ("LARS", "nn.Momentum(weights(), 0.5, 0.5, 0.25)", GRADIENTS),
        ("ExponentialDecayLR NaturalExpDecayLR InverseDecayLR", "0.5, 0.25, 2", STEP),
        ("CosineDecayLR", "0.1, 0.5, 8", STEP),
        ("PolynomialDecayLR", "0.5, 0.1, 8, 2.0", STEP),
        ("WarmUpLR", "0.5, 8", STEP),
        ("WithLossCell WithEvalCell WithGradCell", "dense(), nn.MSELoss()", BATCH),
        ("TrainOneStepCell", "*trainer()", BATCH),
        ("TrainOneStepWithLossScaleCell", "*trainer(), nn.FixedLossScaleUpdateCell(8.0)", BATCH),
        ("ForwardValueAndGrad", "dense()", "x(3, 16)"),
        ("PipelineCell MicroBatchInterleaved", "dense(), 2", "x(6, 16)"),
        ("ParameterUpdate", "weights()[1]", "x(2)"),
        ("FixedLossScaleUpdateCell", "8.0", "Parameter(p(1) + 8, 'scale'), Tensor(True)"),
        ("DynamicLossScaleUpdateCell", "8.0, 2, 1", "Parameter(p(1) + 8, 'scale'), Tensor(True)"),
        (
            "Accuracy Precision Recall F1 Top1CategoricalAccuracy Top5CategoricalAccuracy Perplexity",
            "",
            "x(8, 4), ids(8)",
        ),
        ("Fbeta TopKCategoricalAccuracy", "2", "x(8, 4), ids(8)"),
        ("ConfusionMatrix", "4", "ids(8), ids(8) // 2"),
        ("MAE MSE Dice", "", CHANCES),
        ("Loss CosineSimilarity", "", ROWS),
        ("Conv2dQuant Conv2dBnFoldQuant Conv2dBnFoldQuantOneConv Conv2dBnWithoutFoldQuant", "4, 2, 3", IMAGE),
        ("DenseQuant DenseThor", "4, 2", ROWS),
        ("Conv2dThor", "4, 2, 3", None),
        ("EmbeddingThor VocabEmbedding", "6, 2", None),
        ("Optimizer", "0.5, weights()", None),
        ("Jvp Vjp", "nn.Tanh()", PAIR),
        ("FeedForward", "4, 8, 0.0", None),
        ("MultiHeadAttention", "1, 2, 2, 4, 2", None),
        ("TransformerEncoderLayer", "1, 4, 8, 2, 2", None),
        ("TransformerDecoderLayer", "4, 8, 2, 1, 2, 2", None),
        ("ActQuant", "nn.ReLU()", ROWS),
    ],
    "nn.probability.bnn_layers": [("DenseReparam DenseLocalReparam", "4, 2", None), ("ConvReparam", "4, 2, 3", None)],
    "nn.probability.dpn": [
        ("VAE", "dense(), dense(), 2, 2", None),
        ("ConditionalVAE", "dense(), dense(), 2, 2, 3", None),
    ],
    "ops": [
        ("Softmax LogSoftmax L2Normalize Argmax ArgMaxWithValue", "axis=0", "x(3, 3)"),
        ("ReduceSum ReduceMean ReduceMax CumSum", "", "x(3, 3), 0"),
        ("Concat Stack", "", "(x(3, 3), p(3, 3))"),
        ("MatMul", "", "x(3, 3), p(3, 3)"),
        ("BatchMatMul", "", "x(2, 3, 3), p(2, 3, 3)"),
        ("Conv2D", "2, 3", IMAGE + ", x(2, 4, 3, 3)"),
        ("MaxPool AvgPool", "3, 2", IMAGE),
        ("BatchNorm", "True", IMAGE + ", *[Parameter(p(4), name) for name in 'abcd']"),
        ("LayerNorm", "", "x(3, 4), p(4), p(4)"),
        ("Dropout", "0.75", "x(8, 8, 2, 2) ** 0"),
        ("SmoothL1Loss", "", PAIR),
        ("TopK", "True", ROWS + ", 2"),
        ("OneHot", "0", "ids(3), 3, p(1)[0], x(1)[0]"),
        ("ResizeBilinear ResizeNearestNeighbor", "(4, 4)", IMAGE),
        ("Split", "0, 2", "x(6, 6)"),
        ("StridedSlice", "", "x(4, 4), (1, 1), (3, 3), (1, 1)"),
        ("Conv2DTranspose Conv2DBackpropInput Conv3D", "2, 3", None),
        ("Pad", "((1, 1), (0, 1))", ROWS),
    ],
    "common.initializer": [
        ("Constant", "0.5", ""),
        ("Normal Uniform TruncatedNormal XavierUniform HeUniform HeNormal One Zero Orthogonal VarianceScaling", "", ""),
    ],
    "train.callback": [
        ("LearningRateScheduler", "max", None),
    ],
    "dataset": [
        ("GeneratorDataset", "rows(), ['a'], shuffle=False", ""),
        ("NumpySlicesDataset", "rows(), ['a'], shuffle=False", ""),
        ("BatchDataset", "source(), 4", ""),
        ("RepeatDataset SkipDataset TakeDataset", "source(), 2", ""),
        ("MapDataset", "source(), [np.negative]", ""),
        ("SequentialSampler", "1, 3", None),
        ("DistributedSampler", "2, 0", None),
        ("SubsetSampler SubsetRandomSampler WeightedRandomSampler", "[1, 2]", None),
        ("PKSampler", "2", None),
    ],
    **dict.fromkeys(
        ["dataset.vision", "dataset.vision.c_transforms", "dataset.vision.py_transforms"],
        [
            ("Resize CenterCrop Pad Rotate FiveCrop", "4", "picture()"),
            ("RandomCrop RandomResizedCrop RandomRotation", "4", None),
            ("Normalize", "[0.5, 0.25, 0.5], [2.0, 4.0, 2.0]", "picture()"),
            ("Rescale", "0.5, 0.25", "picture()"),
        ],
    ),
    **dict.fromkeys(
        ["dataset.transforms", "dataset.transforms.c_transforms", "dataset.transforms.py_transforms"],
        [
            ("OneHot OneHotOp", "4", "np.array(1)"),
            ("TypeCast", "ms.int32", "np.array(1.5)"),
            ("Compose RandomApply RandomChoice RandomOrder", "[np.negative]", None),
        ],
    ),
}


def cases_of(path):
    """Pairs of arguments and inputs. Inputs of None mean that the object is looked at, but not called."""
    module, _, name = path.rpartition(".")
    listed = [(arguments, inputs) for names, arguments, inputs in _TABLE.get(module, ()) if name in names.split()]
    return listed or [("", IMAGE if module == "nn" else None)]
