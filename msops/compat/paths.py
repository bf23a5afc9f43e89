"""MindSpore's module paths, and the modules of ours that supply each one's names, in order. Braces list choices.

A module supplies its `__all__` or its index; with a colon, only the names that follow.
"""

from . import stand_ins
from .patterns import expanded

_TENSOR = "core.tensor:Tensor"
_TENSORS = f"{_TENSOR} core.sparse.rows:RowTensor core.sparse.tensors:COOTensor,CSRTensor,SparseTensor"
_PARAMETERS = "core.weights.parameter:Parameter,ParameterTuple"
_BASICS = f"{_TENSOR} {_PARAMETERS} nn:Cell"  # what a module of cells imported, and others then took from it
_SEEDS = "core.random.seed:get_seed,set_seed"
_COMMON = (
    f"{_TENSORS} {_PARAMETERS} core.tensor.dtype {_SEEDS} graph:ms_class,ms_function "
    "compat.private_names:JitConfig,MetaTensor,ms_memory_recycle,set_dump core.tensor.dynamic:mutable"
)
_EXECUTORS = "compat.compiler:_pynative_exec,_pynative_executor,cells_compile_cache"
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
        "compat.small_names:convert_model formats.prints:parse_print "
        "explain.profiler:Profiler compat.private_names:run_check compat.type_classes:Int "
        "compat.parallel:get_algo_parameters,reset_algo_parameters,set_algo_parameters "
        "dataset.mindrecord:FileReader,FileWriter,MindPage,SUCCESS,FAILED "
        "dataset.mindrecord:Cifar10ToMR,Cifar100ToMR,CsvToMR,ImageNetToMR,MnistToMR,TFRecordToMR"
    ),
    "version": "",
    "default_config": "compat.private_names:__backend__,__device_target__,__package_name__",
    "run_check{,.run_check}": "compat.private_names:run_check",
    "common.{jit_config,mutable}": _COMMON,
    "common._decorator": "compat.private_names:deprecated",
    "{common,ops}._utils": "compat.compiler",
    "{dtype,common.dtype,_c_expression}.typing": "compat.type_classes",
    "common": _COMMON,
    "{,common.}dtype": (
        "core.tensor.dtype core.tensor.dtype:all_types,float_type,int_type,number_type,uint_type,"
        "implicit_conversion_seq,type_size_in_bytes compat.type_classes:Bool,Float,Int,List,String,Tuple,bool_type,"
        "csr_tensor_type,function_type,list_type,none_type,tuple_type,_issubclass_"
    ),
    "common.tensor": f"{_TENSORS} compat.private_names:MetaTensor",
    "common.parameter": f"{_PARAMETERS} {_TENSOR} core.weights.initializer:Initializer,initializer",
    "common.initializer": f"core.weights.initializer compat.initializers {_TENSOR}",
    "common.seed": f"{_SEEDS} compat.private_names:_get_graph_seed",
    "common.api": f"graph graph.executor:_cell_graph_executor,_executor {_TENSORS} {_PARAMETERS} {_EXECUTORS}",
    "context": "core.settings.context",
    "log": "core.settings.log core.settings.log:logging compat.private_names:_get_logger",
    "_extends": "compat.private_names:cell_attr_register",
    # Several devices
    "communication{,.management,._comm_helper}": "communication",
    "parallel{,._utils,._auto_parallel_context,._cost_model_context,._ps_context,._cell_wrapper}": "compat.parallel",
    "parallel.algo_parameter_config": "compat.parallel",
    "train.{parallel_utils,serialization.context}": "core.settings.context",
    "_checkparam": "compat.checkparam",
    # Operators
    "ops": "ops",
    "ops.{primitive,_grad,_grad.grad_base,vm_impl_registry}": "ops.custom ops.custom:Registry compat.compiler:_run_op",
    "ops.{_primitive_cache,_utils.utils,signature,composite.multitype_ops._constexpr_utils}": "compat.compiler",
    "ops.operations.comm_ops": "ops.operations ops.custom",
    "ops.composite.multitype_ops{,.zeros_like_impl,.ones_like_impl}": "ops.composite",
    "ops.{op_info_register,operations._ms_kernel,operations._ms_hybrid}": "ops.kernels",
    "ops.operations": "ops.operations ops.custom ops.kernels:ms_hybrid,ms_kernel compat.operations",
    "ops.operations.custom_ops": "ops.custom ops.kernels",
    "ops.operations.{array,math,nn,other,random,debug,control,image,sparse,inner,rl}_ops": "ops.operations",
    "ops.operations.{linalg,spectral}_ops": "ops.operations",
    "ops.operations.{_csr,_grad,_quant,_sparse_grad,_thor}_ops": "ops.operations",
    "ops.operations._inner_ops": "compat.inner_ops ops.operations ops.custom",
    "ops.operations._rl_inner_ops": "compat.reinforcement ops.operations",
    "ops._selected_ops": "ops.operations",
    "ops.functional": "ops.functional",
    "ops.function{,.array_func,.math_func,.random_func,.debug_func,.linalg_func,.parameter_func}": "ops.functional",
    "ops.function.sparse_func": "ops.functional",
    "ops.function.nn_func": "ops.functional compat.compiler:_innner_log_softmax",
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
    "nn.{cell,grad,grad.cell_grad}": "nn",
    "nn.layer": "nn.layers nn.quantisation",
    "nn.layer.{activation,basic,container,conv,embedding,image,lstm,math,normalization}": "nn.layers compat.layers",
    "nn.layer.{dense,padding,pooling,rnn_cells,rnns,timedistributed}": "nn.layers compat.layers",
    "nn.sparse{,.sparse}": "nn.layers",
    "nn.reinforcement{,.tensor_array}": "nn.layers.tensor_array",
    # Transformers
    "{nn.transformer,parallel.nn}{,.loss}": "nn.transformer",
    "{nn.transformer,parallel.nn}.{transformer,op_parallel_config}": f"nn.transformer {_CONFIGS} compat.transformer",
    "{nn.transformer,parallel.nn}.moe": (
        f"nn.transformer nn.transformer.feed_forward:MoE,Router {_CONFIGS} compat.transformer"
    ),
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
    "nn.probability.bnn_layers.{bnn_cell_wrapper,conv_variational,dense_variational,layer_distribution}": (
        "nn.probability.bnn_layers"
    ),
    "nn.probability.transforms.transform_bnn": "nn.probability.bnn_layers",
    "nn.probability.{dpn,dpn.vae,dpn.vae.vae,dpn.vae.cvae}": "nn.probability.variational",
    "nn.probability.infer{,.variational,.variational.elbo,.variational.svi}": "nn.probability.variational",
    "nn.probability.toolbox{,.uncertainty_evaluation}": (
        "nn.probability.variational train.uncertainty:UncertaintyEvaluation"
    ),
    "nn.probability.zhusuan": "nn.probability.zhusuan",
    # Losses
    "nn.loss{,.loss}": "nn.losses compat.layers",
    # Optimizers and training steps
    "nn.optim": "nn.optim",
    "nn.optim.optimizer": "nn.optim compat.training",
    "nn.optim.{ada_grad,adadelta,adafactor,adam,adamax,asgd,ftrl,lamb,lars,lazyadam}": "nn.optim compat.training",
    "nn.optim.{momentum,proximal_ada_grad,rmsprop,rprop,sgd}": "nn.optim compat.training",
    "nn.dynamic_lr": "nn.optim.dynamic_lr",
    "nn.learning_rate_schedule": "nn.optim.schedules nn:Cell",
    "nn.wrap{,.grad_reducer}": "nn.wrappers compat.training",
    "nn.wrap.cell_wrapper": f"nn.wrappers nn.wrappers.parallel:_VirtualDatasetCell compat.training {_BASICS}",
    "nn.wrap.loss_scale": (
        f"nn.wrappers nn.wrappers.loss_scale:_grad_overflow,_grad_scale {_BASICS} {_TENSORS} {_PARALLEL_MODE} "
        "compat.training compat.training:grad_overflow,grad_scale,reciprocal,shard_grad_scale"
    ),
    "{,train.}amp": (
        "train.amp train.amp:OutputTo16,_do_keep_batchnorm_fp32,all_finite,auto_mixed_precision,init_status "
        "train.amp:AMP_BLACK_LIST,AMP_WHITE_LIST,_add_loss_network,_auto_black_list,_auto_white_list,_check_kwargs "
        "train.amp:_config_level compat.model:_OutputTo16,_OutputTo32 "
        "train.loss_scale_manager train.loss_scale_manager:DynamicLossScaler,LossScaler,StaticLossScaler"
    ),
    "train.loss_scale_manager": "train.loss_scale_manager",
    "boost{,.boost,.base,.boost_cell_wrapper,.grad_accumulation,.grad_freeze,.less_batch_normalization}": "boost",
    "nn.acc": "boost compat.small_names:AutoAcc",
    # Training
    "train": f"train {_PARALLEL_MODE} compat.small_names:convert_model formats.prints:parse_print",
    "train.model": f"train.model train.sinking train:RunContext {_TENSOR} {_PARALLEL_MODE} compat.model",
    "train.{dataset_helper,data_sink}": "train.sinking compat.model",
    "_c_expression": (
        f"compat.model:init_exec_dataset compat.private_names:MetaTensor {_TENSORS} compat.initializers:random_normal,"
        "_random_normal compat.compiler:Signature,signature_dtype,signature_kind,signature_rw"
    ),
    "train._utils": "compat.model compat.parallel",
    "train.callback": (
        "train.callbacks train:SummaryCollector compat.model:_CallbackManager,_CheckpointManager,"
        "_InternalCallbackParam,_set_cur_net"
    ),
    "train.{summary,summary.summary_record,callback._summary_collector}": "train.summaries compat.model",
    "train.summary_pb2": "compat.summary_messages",
    "train.callback._{callback,checkpoint,loss_monitor,time_monitor}": "train.callbacks compat.model",
    "train.callback._{lr_scheduler_callback,history,lambda_callback}": "train.callbacks",
    "train.callback._{early_stop,reduce_lr_on_plateau}": "train.callbacks",
    "{nn,train}.metrics{,.metric,._evaluation,.accuracy,.precision,.recall,.fbeta,.topk,.loss,.error}": (
        "nn.metrics nn.metrics.classification:EvaluationBase"
    ),
    "nn.metrics.{auc,roc,bleu_score,confusion_matrix,cosine_similarity,dice,perplexity}": "nn.metrics",
    "nn.metrics.{hausdorff_distance,mean_surface_distance,root_mean_square_surface_distance}": "nn.metrics",
    "nn.metrics.occlusion_sensitivity": "nn.metrics",
    "profiler{,.profiling}": "explain.profiler explain.profiler:ProfileOption",
    # Checkpoints and export
    "train.serialization": (
        f"train compat.serialization {_TENSOR} {_PARAMETERS} "
        "compat.small_names:convert_model formats.prints:parse_print"
    ),
    "train.checkpoint_pb2": "compat.serialization:Checkpoint",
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
    "dataset{,.engine,.core}": "dataset compat.small_names",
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
    "dataset.core.validator_helpers": "compat.data_helpers",
    "dataset.{engine,text,transforms,transforms.vision,vision}.validators": "compat.data_helpers",
    "dataset{,.transforms}.c_transforms": "dataset.transforms.c_transforms",
    "dataset{,.transforms}.py_transforms": "dataset.transforms.py_transforms",
    "dataset.{vision,transforms.vision}{,.transforms}": "dataset.vision",
    "dataset.{vision,transforms.vision}.utils": "dataset.vision.utils",
    "dataset.{vision,transforms.vision}.c_transforms": "dataset.vision.c_transforms dataset.vision",
    "dataset.{vision,transforms.vision}.py_transforms": (
        "dataset.vision.py_transforms dataset.vision dataset.transforms.py_transforms"
    ),
    "dataset.{vision,transforms,transforms.vision}.py_transforms_util": "compat.vision_util",
    "dataset.text{,.transforms,.utils}": "dataset.text",
    "dataset.audio{,.transforms,.utils}": "dataset.audio",
}


def _parsed(source: str) -> tuple[str, list[str]]:
    module, _, picked = source.partition(":")
    return f"msops.{module}", picked.split(",") if picked else []


SOURCES = {path: [*map(_parsed, row.split())] for pattern, row in _TABLE.items() for path in expanded(pattern)}
SOURCES |= {path: [] for path in sorted(stand_ins.MODULES - SOURCES.keys())}

# What MindSpore's inner modules had imported for themselves. Editors completed a name from whichever came first.
_INCIDENTAL = {
    "common": "Parameter ParameterTuple Tensor get_seed ms_function",
    "common.initializer": "Initializer initializer",
    "common.seed": "_get_graph_seed",
    "communication": "GlobalComm get_group_size get_rank",
    "context": "ParallelMode",
    "dataset.transforms.py_transforms_util": "Implementation is_pil",
    "dataset.transforms": "PyTensorOperation TensorOperation",
    "nn": "Cell Optimizer get_activation",
    "nn.optim.optimizer": "opt_init_args_register",
    "ops": "Primitive PrimitiveWithCheck PrimitiveWithInfer constexpr prim_attr_register",
    "ops._primitive_cache": "_get_cache_prim",
    "parallel._utils": "_get_device_num _get_global_rank _get_gradients_mean _get_parallel_mode auto_parallel_context",
    "train.callback": "Callback RunContext _CallbackManager _InternalCallbackParam",
    "_checkparam": "Rel Validator twice validator",
    "_extends": "cell_attr_register",
}
INCIDENTAL_NAMES = {name: f"mindspore.{path}" for path, names in _INCIDENTAL.items() for name in names.split()}
INCIDENTAL_MODULES = {
    **{name: name for name in ("math", "numbers", "os", "random", "time")},
    **{name: f"mindspore.{name}" for name in ("context", "log", "nn", "ops")},
    **{"np": "numpy", "Image": "PIL.Image", "logger": "mindspore.log", "mstype": "mindspore.common.dtype"},
    **{"P": "mindspore.ops.operations", "F": "mindspore.ops.functional", "C": "mindspore.ops.composite"},
}

#: Public in msops, but never in MindSpore.
OURS_ALONE = {
    *("GetItem", "GetItemGrad", "SetItem", "getitem", "getitem_grad", "setitem", "KeepWhere", "keep_where"),
    *("RNNScan", "RNNScanGrad", "GRUScan", "GRUScanGrad", "LSTMScan", "LSTMScanGrad"),
    *("LinSpaceAt", "RangeAt", "relu_grad", "CachedDataset"),
}
