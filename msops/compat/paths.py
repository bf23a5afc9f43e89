"""MindSpore's module paths, and the modules of ours that supply each one's names, in order. Braces list choices."""

import re
from collections.abc import Iterator

_VALUES = "core.tensor core.weights.parameter core.sparse.rows core.sparse.tensors core.tensor.dtype"
_SETTINGS = "core.settings.context core.random.seed"

_TABLE = {
    # Values and settings
    "": f"{_VALUES} {_SETTINGS} graph compat.private_names train explain.profiler compat.top_level",
    "version": "",
    "common": f"{_VALUES} {_SETTINGS} graph",
    "{,common.}dtype": "core.tensor.dtype",
    "common.{tensor,parameter}": _VALUES,
    "common.initializer": "core.weights.initializer",
    "common.seed": "core.random.seed compat.private_names",
    "common.api": f"graph graph.executor {_VALUES} {_SETTINGS}",
    "context": "core.settings.context",
    "log": "core.settings.log",
    "_extends": "compat.private_names",
    # Several devices
    "communication{,.management,._comm_helper}": "communication",
    "parallel{,._utils,._auto_parallel_context,._cost_model_context,._ps_context,._cell_wrapper}": "compat.parallel",
    "parallel.algo_parameter_config": "compat.parallel",
    "train.{parallel_utils,serialization.context}": "core.settings.context",
    "_checkparam": "compat.checkparam",
    # Operators
    "ops": "ops",
    "ops.{primitive,_grad,_grad.grad_base,vm_impl_registry}": "ops.custom",
    "ops.operations.comm_ops": "ops.operations ops.custom",
    "ops.composite.multitype_ops{,.zeros_like_impl,.ones_like_impl}": "ops.composite",
    "ops.operations": "ops.operations ops.custom compat.operations",
    "ops.operations.{array,math,nn,other,random,debug,control,image,sparse,inner,rl}_ops": "ops.operations",
    "ops.operations.{linalg,spectral}_ops": "ops.operations",
    "ops.operations.{_grad,_quant,_thor}_ops": "ops.operations",
    "ops.operations._inner_ops": "compat.inner_ops ops.operations",
    "ops._selected_ops": "ops.operations",
    "ops.functional": "ops.functional",
    "ops.function{,.array_func,.math_func,.nn_func,.random_func}": "ops.functional",
    "ops.composite": "ops.composite ops.functional core.random.seed",
    "ops.composite.{base,clip_ops,math_ops,array_ops,random_ops}": "ops.composite ops.functional",
    "numpy{,.array_creations,.array_ops,.logic_ops,.math_ops}": "numpy",
    "numpy.dtypes": "numpy.dtypes",
    "numpy.{utils,utils_const}": "compat.numpy_helpers",
    # Cells
    "nn": "nn",
    "nn.{cell,grad}": "nn",
    "nn.layer": "nn.layers nn.quantisation",
    "nn.layer.{activation,basic,container,conv,embedding,image,lstm,math,normalization,pooling}": "nn.layers",
    "nn.{layer.padding,layer.timedistributed,sparse,sparse.sparse}": "nn.layers",
    "nn.reinforcement{,.tensor_array}": "nn.layers.tensor_array",
    # Transformers
    "{nn.transformer,parallel.nn}{,.loss}": "nn.transformer",
    "{nn.transformer,parallel.nn}.{transformer,op_parallel_config}": "nn.transformer nn.transformer.configs",
    "{nn.transformer,parallel.nn}.moe": "nn.transformer.configs nn.transformer.feed_forward",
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
    "nn.probability.toolbox{,.uncertainty_evaluation}": "nn.probability.variational train.uncertainty",
    "nn.probability.zhusuan": "nn.probability.zhusuan",
    # Losses
    "nn.loss{,.loss}": "nn.losses compat.losses",
    # Optimizers and training steps
    "nn.optim": "nn.optim",
    "nn.optim.optimizer": "nn.optim compat.training",
    "nn.optim.{ada_grad,adadelta,adafactor,adam,adamax,asgd,ftrl,lamb,lars,lazyadam}": "nn.optim",
    "nn.optim.{momentum,proximal_ada_grad,rmsprop,rprop,sgd}": "nn.optim",
    "nn.dynamic_lr": "nn.optim.dynamic_lr",
    "nn.learning_rate_schedule": "nn.optim.schedules",
    "nn.wrap{,.grad_reducer}": "nn.wrappers compat.training",
    "nn.wrap.cell_wrapper": "nn.wrappers nn.wrappers.parallel compat.training",
    "nn.wrap.loss_scale": "nn.wrappers nn.wrappers.loss_scale compat.training",
    "{,train.}amp": "train.amp train.loss_scale_manager",
    "train.loss_scale_manager": "train.loss_scale_manager",
    # Training
    "train": "train core.settings.context",
    "train.model": "train.model core.settings.context",
    "train.dataset_helper": "train.sinking compat.model",
    "_c_expression": "compat.model compat.private_names",
    "train._utils": "compat.model compat.parallel",
    "train.callback": "train.callbacks train.summaries compat.model",
    "train.{summary,summary.summary_record,callback._summary_collector}": "train.summaries",
    "train.summary_pb2": "compat.summary_messages",
    "train.callback._{callback,checkpoint,loss_monitor,time_monitor}": "train.callbacks compat.model",
    "train.callback._{lr_scheduler_callback,history,lambda_callback}": "train.callbacks",
    "train.callback._{early_stop,reduce_lr_on_plateau}": "train.callbacks",
    "{nn,train}.metrics{,.metric,._evaluation,.accuracy,.precision,.recall,.fbeta,.topk,.loss,.error}": "nn.metrics",
    "nn.metrics.{auc,roc,bleu_score,confusion_matrix,cosine_similarity,dice,perplexity}": "nn.metrics",
    "nn.metrics.{hausdorff_distance,mean_surface_distance,root_mean_square_surface_distance}": "nn.metrics",
    "nn.metrics.occlusion_sensitivity": "nn.metrics",
    "profiler{,.profiling}": "explain.profiler",
    # Checkpoints and export
    "train.serialization": "train compat.model",
    # Quantisation and second-order training
    "nn.layer.{combined,thor_layer}": "nn.layers",
    "nn.layer.quant": "nn.quantisation nn.quantisation.observers nn.quantisation.layers nn.layers.combined",
    "compression{,.common,.common.constant}": "nn.quantisation.dtypes",
    "compression.quant{,.qat,.quantizer}": "nn.quantisation.conversion nn.quantisation.calibration",
    "train.quant{,.quant}": "nn.quantisation.conversion nn.quantisation.calibration",
    "{compression,train}.quant.quant_utils": "nn.quantisation.calibration",
    "nn.optim.thor": "nn.optim.second_order",
    "train.train_thor{,.convert_utils,.model_thor,.dataset_helper}": "train.second_order",
    # Data sets
    "dataset{,.engine,.core}": "dataset",
    "dataset.engine.{datasets,graphdata,cache_client,serializer_deserializer}": "dataset",
    "dataset.engine.iterators": "dataset.iterators",
    "dataset{,.engine}.samplers": "dataset.samplers",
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
}


def _expanded(pattern: str) -> Iterator[str]:
    if choices := re.search(r"\{(.*?)\}", pattern):
        for choice in choices[1].split(","):
            yield from _expanded(pattern[: choices.start()] + choice + pattern[choices.end() :])
    else:
        yield f"mindspore.{pattern}".rstrip(".")


SOURCES = {path: sources.split() for pattern, sources in _TABLE.items() for path in _expanded(pattern)}
