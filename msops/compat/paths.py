"""MindSpore's module paths, and the modules of ours that supply each one's names, in order. Braces list choices.

A module supplies its `__all__` or its index; with a colon, only the names that follow.
"""

import re
from collections.abc import Iterator

_TENSOR = "core.tensor:Tensor"
_TENSORS = f"{_TENSOR} core.sparse.rows:RowTensor core.sparse.tensors:COOTensor,CSRTensor,SparseTensor"
_PARAMETERS = "core.weights.parameter:Parameter,ParameterTuple"
_BASICS = f"{_TENSOR} {_PARAMETERS} nn:Cell"  # what a module of cells imported, and others then took from it
_SEEDS = "core.random.seed:get_seed,set_seed"
_COMMON = (
    f"{_TENSORS} {_PARAMETERS} core.tensor.dtype {_SEEDS} graph:ms_class,ms_function "
    "compat.private_names:JitConfig,MetaTensor,ms_memory_recycle core.tensor.dynamic:mutable"
)
_PARALLEL_MODE = "core.settings.context:ParallelMode"
_COMPOSITES = (
    "ops.composite ops.functional:batch_dot,clip_by_global_norm,clip_by_value,count_nonzero,cummin,dot,gamma,grad,"
    "laplace,matmul,multinomial,normal,ones_like,poisson,repeat_elements,sequence_mask,tensor_dot,uniform,zeros_like"
)
_CONFIGS = (
    "nn.transformer.configs:MoEParallelConfig,default_dpmp_config,default_embedding_parallel_config,"
    "default_moe_config,default_moeparallel_config,default_transformer_config"
)

_TABLE = {
    # Values and settings
    "": (
        f"{_COMMON} graph core.settings.context core.settings.log:get_level,get_log_config train "
        "explain.profiler:Profiler compat.private_names:run_check "
        "compat.parallel:get_algo_parameters,reset_algo_parameters,set_algo_parameters "
        "dataset.mindrecord:FileReader,FileWriter,MindPage,SUCCESS,FAILED "
        "dataset.mindrecord:Cifar10ToMR,Cifar100ToMR,CsvToMR,ImageNetToMR,MnistToMR,TFRecordToMR"
    ),
    "version": "",
    "common": _COMMON,
    "{,common.}dtype": (
        "core.tensor.dtype core.tensor.dtype:all_types,float_type,int_type,number_type,uint_type,"
        "implicit_conversion_seq,type_size_in_bytes"
    ),
    "common.tensor": f"{_TENSORS} compat.private_names:MetaTensor",
    "common.parameter": f"{_PARAMETERS} {_TENSOR} core.weights.initializer:Initializer,initializer",
    "common.initializer": f"core.weights.initializer {_TENSOR}",
    "common.seed": f"{_SEEDS} compat.private_names:_get_graph_seed",
    "common.api": f"graph graph.executor:_cell_graph_executor,_executor {_TENSORS} {_PARAMETERS}",
    "context": "core.settings.context",
    "log": "core.settings.log core.settings.log:logging",
    "_extends": "compat.private_names:cell_attr_register",
    # Several devices
    "communication{,.management,._comm_helper}": "communication",
    "parallel{,._utils,._auto_parallel_context,._cost_model_context,._ps_context,._cell_wrapper}": "compat.parallel",
    "parallel.algo_parameter_config": "compat.parallel",
    "train.{parallel_utils,serialization.context}": "core.settings.context",
    "_checkparam": "compat.checkparam",
    # Operators
    "ops": "ops",
    "ops.{primitive,_grad,_grad.grad_base,vm_impl_registry}": "ops.custom ops.custom:Registry",
    "ops.operations.comm_ops": "ops.operations ops.custom",
    "ops.composite.multitype_ops{,.zeros_like_impl,.ones_like_impl}": "ops.composite",
    "ops.operations": "ops.operations ops.custom compat.operations",
    "ops.operations.{array,math,nn,other,random,debug,control,image,sparse,inner,rl}_ops": "ops.operations",
    "ops.operations.{linalg,spectral}_ops": "ops.operations",
    "ops.operations.{_grad,_quant,_thor}_ops": "ops.operations",
    "ops.operations._inner_ops": "compat.inner_ops ops.operations ops.custom",
    "ops._selected_ops": "ops.operations",
    "ops.functional": "ops.functional",
    "ops.function{,.array_func,.math_func,.nn_func,.random_func}": "ops.functional",
    "ops.composite": f"{_COMPOSITES} core.random.seed:set_seed",
    "ops.composite.{base,clip_ops,math_ops,array_ops,random_ops}": _COMPOSITES,
    "numpy{,.array_creations,.array_ops,.logic_ops,.math_ops}": "numpy",
    "numpy.dtypes": "numpy.dtypes",
    "numpy.{utils,utils_const}": "compat.numpy_helpers",
    "scipy": "",
    "scipy.linalg": "scipy.linalg",
    "scipy.ops": "scipy.ops",
    "scipy.{ops_wrapper,utils}": "compat.scipy_helpers",
    "scipy.optimize{,.line_search,.minimize}": "scipy.optimize scipy.optimize:OptimizeResults",
    "scipy.optimize.linear_sum_assignment": "scipy.optimize:_linear_sum_assignment",
    "scipy.sparse{,.linalg}": "scipy.sparse.linalg",
    # Cells
    "nn": "nn",
    "nn.{cell,grad}": "nn",
    "nn.layer": "nn.layers nn.quantisation",
    "nn.layer.{activation,basic,container,conv,embedding,image,lstm,math,normalization,pooling}": "nn.layers",
    "nn.{layer.padding,layer.timedistributed,sparse,sparse.sparse}": "nn.layers",
    "nn.reinforcement{,.tensor_array}": "nn.layers.tensor_array",
    # Transformers
    "{nn.transformer,parallel.nn}{,.loss}": "nn.transformer",
    "{nn.transformer,parallel.nn}.{transformer,op_parallel_config}": f"nn.transformer {_CONFIGS}",
    "{nn.transformer,parallel.nn}.moe": f"nn.transformer nn.transformer.feed_forward:MoE,Router {_CONFIGS}",
    "{nn.transformer,parallel.nn}.layers": "nn.transformer compat.transformer",
    # Probability
    "nn.probability": "",
    "nn{,.probability}.distribution{,.distribution,.transformed_distribution}": "nn.probability.distribution",
    "nn{,.probability}.distribution.{normal,bernoulli,exponential,geometric,uniform}": "nn.probability.distribution",
    "nn.probability.distribution.{beta,categorical,cauchy,gamma,gumbel}": "nn.probability.distribution",
    "nn.probability.distribution.{log_normal,logistic,poisson}": "nn.probability.distribution",
    "nn{,.probability}.distribution._utils{,.utils,.custom_ops}": "nn.probability.parameters",
    "nn.probability.bijector{,.bijector,.exp,.gumbel_cdf,.invert}": "nn.probability.bijector",
    "nn.probability.bijector.{power_transform,scalar_affine,softplus}": "nn.probability.bijector",
    "nn.probability.{bnn_layers,transforms}": "nn.probability.bnn_layers",
    "nn.probability.{dpn,infer}": "nn.probability.variational",
    "nn.probability.toolbox{,.uncertainty_evaluation}": (
        "nn.probability.variational train.uncertainty:UncertaintyEvaluation"
    ),
    "nn.probability.zhusuan": "nn.probability.zhusuan",
    # Losses
    "nn.loss{,.loss}": "nn.losses compat.losses",
    # Optimizers and training steps
    "nn.optim": "nn.optim",
    "nn.optim.optimizer": "nn.optim compat.training",
    "nn.optim.{ada_grad,adadelta,adafactor,adam,adamax,asgd,ftrl,lamb,lars,lazyadam}": "nn.optim",
    "nn.optim.{momentum,proximal_ada_grad,rmsprop,rprop,sgd}": "nn.optim",
    "nn.dynamic_lr": "nn.optim.dynamic_lr",
    "nn.learning_rate_schedule": "nn.optim.schedules nn:Cell",
    "nn.wrap{,.grad_reducer}": "nn.wrappers compat.training",
    "nn.wrap.cell_wrapper": f"nn.wrappers nn.wrappers.parallel:_VirtualDatasetCell compat.training {_BASICS}",
    "nn.wrap.loss_scale": (
        f"nn.wrappers nn.wrappers.loss_scale:_grad_overflow,_grad_scale {_BASICS} {_TENSORS} {_PARALLEL_MODE} "
        "compat.training"
    ),
    "{,train.}amp": (
        "train.amp train.amp:OutputTo16,_do_keep_batchnorm_fp32,all_finite,auto_mixed_precision,init_status "
        "train.loss_scale_manager train.loss_scale_manager:DynamicLossScaler,LossScaler,StaticLossScaler"
    ),
    "train.loss_scale_manager": "train.loss_scale_manager",
    # Training
    "train": f"train {_PARALLEL_MODE}",
    "train.model": f"train.model train.sinking train:RunContext {_TENSOR} {_PARALLEL_MODE}",
    "train.dataset_helper": "train.sinking compat.model",
    "_c_expression": f"compat.model:init_exec_dataset compat.private_names:MetaTensor {_TENSOR}",
    "train._utils": "compat.model compat.parallel",
    "train.callback": "train.callbacks train:SummaryCollector compat.model:_CallbackManager,_InternalCallbackParam",
    "train.{summary,summary.summary_record,callback._summary_collector}": "train.summaries",
    "train.summary_pb2": "compat.summary_messages",
    "train.callback._{callback,checkpoint,loss_monitor,time_monitor}": "train.callbacks compat.model",
    "train.callback._{lr_scheduler_callback,history,lambda_callback}": "train.callbacks",
    "train.callback._{early_stop,reduce_lr_on_plateau}": "train.callbacks",
    "{nn,train}.metrics{,.metric,._evaluation,.accuracy,.precision,.recall,.fbeta,.topk,.loss,.error}": "nn.metrics",
    "nn.metrics.{auc,roc,bleu_score,confusion_matrix,cosine_similarity,dice,perplexity}": "nn.metrics",
    "nn.metrics.{hausdorff_distance,mean_surface_distance,root_mean_square_surface_distance}": "nn.metrics",
    "nn.metrics.occlusion_sensitivity": "nn.metrics",
    "profiler{,.profiling}": "explain.profiler explain.profiler:ProfileOption",
    # Checkpoints and export
    "train.serialization": f"train compat.model:_exec_save_checkpoint,_save_graph {_TENSOR} {_PARAMETERS}",
    # Quantisation and second-order training
    "nn.layer.{combined,thor_layer}": "nn.layers",
    "nn.layer.quant": (
        "nn.quantisation nn.quantisation.observers:QuantConfig,UniformQuantObserver,quant_config_default "
        f"nn.quantisation.layers:BatchNormFoldCell nn.quantisation.dtypes:QuantDtype nn.layers.combined {_BASICS}"
    ),
    "compression{,.common,.common.constant}": "nn.quantisation.dtypes",
    "compression.quant{,.qat,.quantizer}": (
        "nn.quantisation.conversion nn.quantisation.calibration nn.quantisation.dtypes:QuantDtype"
    ),
    "train.quant{,.quant}": "nn.quantisation.conversion nn.quantisation.calibration",
    "{compression,train}.quant.quant_utils": (
        "nn.quantisation.calibration nn.quantisation.calibration:cal_quantization_params,compute_KL_threshold,"
        "compute_kl_threshold,fold_batchnorm,get_quant_min_max,scale_zp_max_min_from_fake_quant_cell,weight2int,"
        "without_fold_batchnorm"
    ),
    "nn.optim.thor": "nn.optim.second_order nn.optim.second_order:ThorAscend,ThorGpu",
    "train.train_thor{,.convert_utils,.model_thor,.dataset_helper}": (
        "train.second_order train.second_order:DatasetHelper,ModelThor train:Model,connect_network_with_dataset"
    ),
    # Data sets
    "dataset{,.engine,.core}": "dataset",
    "dataset.engine.{datasets,graphdata,cache_client,serializer_deserializer}": "dataset",
    "dataset.engine.iterators": "dataset.iterators dataset.iterators:ITERATORS_LIST,_cleanup",
    "dataset{,.engine}.samplers": "dataset.samplers dataset.samplers:select_sampler",
    "{dataset,train.serialization}.context": "core.settings.context",
    "dataset.engine.datasets_{vision,text,standard_format,user_defined}": "dataset",
    "dataset.{config,engine.config,core.config,core.configuration}": "dataset.config",
    "dataset.callback{,.ds_callback}": "dataset.callbacks",
    "mindrecord{,.filewriter,.filereader,.mindpage,.shardutils,.common,.common.exceptions}": "dataset.mindrecord",
    "mindrecord.tools{,.cifar10_to_mr,.cifar100_to_mr,.csv_to_mr,.imagenet_to_mr}": "dataset.mindrecord",
    "mindrecord.tools.{mnist,tfrecord}_to_mr": "dataset.mindrecord",
    "dataset.transforms{,.transforms}": "dataset.transforms",
    "dataset.transforms.c_transforms": "dataset.transforms.c_transforms",
    "dataset.transforms.py_transforms": "dataset.transforms.py_transforms",
    "dataset.{vision,transforms.vision}{,.transforms}": "dataset.vision",
    "dataset.{vision,transforms.vision}.utils": "dataset.vision.utils",
    "dataset.{vision,transforms.vision}.c_transforms": "dataset.vision.c_transforms dataset.vision",
    "dataset.{vision,transforms.vision}.py_transforms": (
        "dataset.vision.py_transforms dataset.vision dataset.transforms.py_transforms"
    ),
    "dataset.{vision,transforms.vision}.py_transforms_util": "compat.vision_util",
    "dataset.text{,.transforms,.utils}": "dataset.text",
    "dataset.audio{,.transforms,.utils}": "dataset.audio",
}


def _expanded(pattern: str) -> Iterator[str]:
    if choices := re.search(r"\{(.*?)\}", pattern):
        for choice in choices[1].split(","):
            yield from _expanded(pattern[: choices.start()] + choice + pattern[choices.end() :])
    else:
        yield f"mindspore.{pattern}".rstrip(".")


def _parsed(source: str) -> tuple[str, list[str]]:
    module, _, picked = source.partition(":")
    return f"msops.{module}", picked.split(",") if picked else []


SOURCES = {path: [*map(_parsed, row.split())] for pattern, row in _TABLE.items() for path in _expanded(pattern)}

#: Public in msops, but never in MindSpore.
OURS_ALONE = {
    *("GetItem", "GetItemGrad", "SetItem", "getitem", "getitem_grad", "setitem", "KeepWhere", "keep_where"),
    *("RNNScan", "RNNScanGrad", "GRUScan", "GRUScanGrad", "LSTMScan", "LSTMScanGrad"),
    *("LinSpaceAt", "RangeAt", "relu_grad", "CachedDataset"),
}
