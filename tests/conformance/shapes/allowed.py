"""Where a class is known to differ from that of 1.10.0, and why. Such a class never counts as a pass.

Each pattern is searched in a line of the form "CLASS PART NAME: MINDSPORE'S ANSWER / OURS".
"""

import re

_OWN_FORMULAS = r"^nn\.(LGamma|DiGamma|IGamma|LBeta|MatInverse|MatDet|GELU|probability\.\S+|transformer\.\S+|CrossE\S+)"

_REASONS = {
    "An operator that was one step of a formula is absent, or replacing it has no effect": [
        r"^nn\.\S+ attribute \w+: (\[?\(?ops\.\S+|function) / absent",
        r"^nn\.\S+ attribute \w+: (ops\.\S+|function) / (ops\.\S+|function|None)",
        r"^nn\.\S+ operator \w+: \S+ / =",
        r"^nn\.PipelineCell effect add_list",
    ],
    "A constant or a helper cell of MindSpore's way to compute is absent": [
        _OWN_FORMULAS + r" (attribute \w+: \S+ / absent|effect \w+: \S+ / =|children)",
        r"^nn\.(RNN|GRU|LSTM) (children|\w+ (rnn|reverse|reverse_sequence):)",
        r"^nn\.(PipelineCell|MicroBatchInterleaved) (children|attribute \w+_inputs)",
        r"^nn\.(Jvp|FeedForward|MultiHeadAttention|Transformer\w+Layer) (children|attribute \w+: \S+ / absent)",
        r"^nn\.\w+LR \w+ math_(pi|e):",
        r"^nn\.Embedding (effect o(n|ff)_value|attribute init_tensor)",
    ],
    "MindSpore's own bookkeeping is absent, so reading it raises": [
        r"^nn\.\w+ attribute (init_\w+|enable_\w+|\w*distributed\w+|use_\w+|\w+_opts|is_\w+|support_\w+):.* / absent",
        r"^nn\.(\w+Quant\w*|\w+Thor|\w*Lookup|Ada\w+|ASGD|LARS|Roll|Range|BiDense) attribute .* / absent",
        r"^nn\.(MSSSIM|Refl\w+|ROC|\w+Distance|Cos\w+|Confusion\w+) attribute .* / absent",
        r"^(ops|common|train|dataset|mindrecord)\.\S+ attribute .* / absent",
    ],
    "An attribute holds the same setting in another form": [
        r"^(dataset|ops)\.\S+ attribute ",
        r"^nn\.(AdaptiveMaxPool3d|LARS|Momentum) attribute (output_size|param_length|group_weight_decay):",
        r"^nn\.probability\.\S+ attribute default_parameters",
    ],
    "The parent told only how MindSpore ran the class: by Python or by C++": [
        r" parent ops\.PrimitiveWith(Infer|Check):",
        r" parent \S+TensorOperation:",
        r"\.ToType parent \S+c_transforms\.TypeCast",
    ],
    "The class does not share the code of the parent that it had": [
        r"\.(Gumbel|LogNormal|WaitedDSCallback|SoftmaxGrad) parent \S+ True",
        r"\.(Caltech101|Flowers102|SB|SVHN)Dataset parent dataset\.GeneratorDataset: True",
    ],
    "It draws its rows through a sampler here, and so is mappable": [r"\.RandomDataset parent \S+MappableDataset"],
    "An attribute that only msops has acts, or its edit is refused": [
        r"^ops\.\w+ effect (rank|least_sum|padding|ceil_mode|divisor_override|half_pixel_centers)\b.*: = /",
        r"^dataset\.\S+ effect (is_hwc|smoothing_rate): = /",
        r"^nn\.(Conv1dTranspose|WithLossCell) effect \w+: = / raises",
    ],
    "A data set's or a transform's setting has another name": [
        r"^dataset\.(Repeat|Skip|Take)Dataset effect ",
        r"^dataset\.vision\.Resize effect ",
    ],
    "The real result comes of a fault in the CPU kernel, or of an edit that left the object inconsistent": [
        r"^nn\.(FTRL effect l1|RMSProp effect epsilon|AdaFactor effect clip_threshold|ReflectionPad.d effect padding):",
        r"^nn\.Rprop effect dynamic_weight_decay",
        r"^ops\.(LayerNorm effect epsilon by|TopK effect sorted by|StridedSlice effect (ellipsis|shrink|new))",
    ],
    "The result is random, or in part unspecified": [r"^(common\.initializer\.\w+|ops\.BatchNorm|nn\.Cell) result"],
    "PyNative mode alone left the shared rate out of the parameters": [r"^nn\.Momentum parameters groups"],
}


def reason(path, part, name, real, ours):
    line = f"{path} {part} {name}: {real} / {ours}"
    return next((why for why, patterns in _REASONS.items() if any(re.search(each, line) for each in patterns)), None)
