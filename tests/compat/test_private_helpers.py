"""The private names that model code borrowed from MindSpore."""

import numpy as np
import pytest

import msops
from msops import context, dataset, nn
from msops.compat import inner_ops, model, numpy_helpers, parallel, private_names, training
from tests.helpers import assert_close, tensor, weight


def test_a_stack_gives_back_the_last_push_first():
    inner_ops.StackInit(4)()
    for value in 1, 2:
        inner_ops.StackPush(4)(tensor([value]))
    pop = inner_ops.StackPop(4, (1,))
    assert [float(pop()), float(pop())] == [2, 1]
    with pytest.raises(RuntimeError, match="is empty"):
        pop()
    inner_ops.StackDestroy(4)()
    with pytest.raises(RuntimeError, match="StackInit makes one"):
        pop()


def test_the_early_embedding_lookup_takes_five_inputs():
    assert_close(inner_ops.EmbeddingLookup()(tensor([[1], [2]]), tensor([5, 9], np.int32), 4, True, 1), [[2], [0]])


def test_an_optimizer_keeps_its_arguments():
    class Mine(nn.SGD):
        @training.opt_init_args_register
        def __init__(self, params, learning_rate, decay=0.5):
            super().__init__(params, learning_rate)

    optimizer = Mine([weight([1])], 0.25)
    assert (optimizer.init_learning_rate, optimizer.init_args) == (0.25, {"decay": 0.5})
    assert_close(training._grad_scale(0.5, tensor([4])), [2])


def test_a_queue_of_a_data_set_has_a_loop_size():
    queue = model._exec_datagraph(dataset.NumpySlicesDataset([1, 2, 3], ["x"]), -1)
    assert queue.loop_size == 3 and model.init_exec_dataset(queue.queue_name, 2) and queue.loop_size == 2
    assert model.has_dynamic_shape([(2,), (-1, 3)]) and not model.has_dynamic_shape([(2,)])


def test_the_checks_of_mindspore_numpy():
    x, y = numpy_helpers._to_tensor([1.0], 2)
    assert numpy_helpers._check_input_tensor(x, y) and numpy_helpers._check_is_float(x.dtype)
    assert numpy_helpers._is_shape_empty((2, 0)) and not numpy_helpers._is_shape_empty(2)
    with pytest.raises(TypeError, match="only tensors"):
        numpy_helpers._check_input_tensor(x, 1)
    with pytest.raises(ValueError, match="axis 3"):
        numpy_helpers._raise_value_error("axis ", 3)


def test_the_parallel_context_as_an_object():
    settings = parallel.auto_parallel_context()
    assert not settings.get_device_num_is_set()
    settings.set_device_num(4)
    assert settings.get_device_num() == context.get_auto_parallel_context("device_num") == 4
    assert parallel._to_full_shapes([(2, 3)], 4) == [(8, 3)] and not hasattr(settings, "get_nothing")
    with pytest.raises(ValueError, match="one device"):
        parallel._device_number_check("stand_alone", 4)
    with pytest.raises(ValueError, match="nobody"):
        parallel._parameter_broadcast_check("stand_alone", True)


def test_notes_for_the_compiler_change_nothing():
    assert private_names.cell_attr_register(attrs=["a"])(abs) is abs
    msops.set_seed(5)
    assert private_names._get_graph_seed(None, "dropout") == (5, 0)
