"""Subclasses that call or override the private steps of MindSpore's classes. Expected values are worked out by hand."""

import numpy as np
import pytest

import msops as ms
from msops import nn, ops
from msops.core.settings import target
from tests.helpers import tensor, weight


def line():
    """On `rows()`, its squared error is 4, and the gradient of its weight 4."""
    return nn.Dense(1, 1, weight_init=tensor([[2]]), has_bias=False)


def rows():
    return ms.dataset.NumpySlicesDataset((np.ones((1, 1, 1), "f"), np.zeros((1, 1, 1), "f")), ["x", "y"])


def model_of(kind, net, **settings):
    return kind(net, nn.MSELoss(), nn.SGD(net.trainable_params(), 0.125), **settings)


def test_a_loss_scale_that_a_subclass_sets_later_is_used():
    net = line()
    model = model_of(ms.Model, net)
    model._process_amp_args({"loss_scale_manager": ms.FixedLossScaleManager(2.0, False)})
    model._train_network = model._build_train_network()
    model.train(1, rows())
    assert net.weight.asnumpy() == 2 - 0.125 * 2 * 4  # the optimizer was not told of the scale


def test_a_model_that_starts_with_only_its_network():
    net = line()
    model, settings = ms.Model(net), {"loss_scale_manager": ms.FixedLossScaleManager(4.0, False)}
    model._check_kwargs(settings)
    model._process_amp_args(settings)
    model._loss_fn, model._optimizer = nn.MSELoss(), nn.SGD(net.trainable_params(), 0.125, loss_scale=4.0)
    model._train_network = model._build_train_network()
    model._build_predict_network()
    model.train(1, rows())
    assert model.predict(tensor([[2]])).asnumpy() == 2 * (2 - 0.125 * 4)


@pytest.mark.parametrize("is_scaled", [False, True])
def test_an_own_training_step_is_built_after_the_settings_were_stored(is_scaled):
    class Ascending(ms.Model):
        def _build_train_network(self):
            self.seen = self._keep_bn_fp32, self._loss_scale_manager_set
            return nn.TrainOneStepCell(nn.WithLossCell(self._network, self._loss_fn), self._optimizer, sens=-1.0)

    net, settings = line(), {"loss_scale_manager": ms.FixedLossScaleManager(1.0, False)} if is_scaled else {}
    model = model_of(Ascending, net, keep_batchnorm_fp32=not is_scaled, **settings)
    model.train(1, rows())
    assert (model.seen, net.weight.asnumpy()) == ((not is_scaled, is_scaled), 2 + 0.125 * 4)


def test_an_own_loop_with_the_private_calls_of_1_5():
    class Twice(ms.Model):
        def _train_process(self, epoch, train_dataset, list_callback=None, cb_params=None):
            helper, step = self._exec_preprocess(is_train=True, dataset=train_dataset, dataset_sink_mode=False)
            for inputs in [*helper] * 2:
                step(*inputs)
                self._flush_from_cache(cb_params)

    target.choose_release("1.5")
    model_of(Twice, net := line()).train(1, rows(), dataset_sink_mode=False)
    assert net.weight.asnumpy() == 2 * 0.75**2


@pytest.mark.parametrize("release, kept", [("1.5", False), ("1.10", None)])
def test_what_level_0_leaves_for_batch_norm(release, kept):
    target.choose_release(release)
    assert model_of(ms.Model, line())._keep_bn_fp32 is kept


def test_overrides_with_the_arguments_of_early_releases_are_called():
    calls = []

    class Early(ms.Model):
        def _train(self, epoch, train_dataset, callbacks=None, dataset_sink_mode=True, sink_size=-1):
            super()._train(epoch + 1, train_dataset, callbacks, dataset_sink_mode, sink_size)

        def _exec_preprocess(self, network, is_train, phase, dataset, dataset_sink_mode):
            calls.append(phase)
            return super()._exec_preprocess(network, is_train, phase, dataset, dataset_sink_mode)

        def _eval_process(self, valid_dataset, list_callback=None, cb_params=None):
            return {"half": super()._eval_process(valid_dataset, list_callback, cb_params)["loss"] / 2}

    model = model_of(Early, line(), metrics={"loss"})
    model.train(1, rows())
    assert model.eval(rows()) == {"half": (2 * 0.75**2) ** 2 / 2} and calls == ["train", "eval"]


def test_a_later_override_is_told_where_to_start_and_what_to_validate():
    class Later(ms.Model):
        def _train_process(self, epoch, train_dataset, list_callback, cb_params, initial_epoch=0, valid_infos=None):
            cb_params.cur_epoch_num = initial_epoch + 1
            self._eval_during_train(valid_infos, cb_params, list_callback)
            self.seen = initial_epoch, cb_params.metrics

    model = model_of(Later, line(), metrics={"loss"})
    model.fit(3, rows(), rows(), valid_frequency=2, initial_epoch=1)
    assert model.seen == (1, {"loss": 4})


def test_an_optimizer_prepares_its_own_rate_and_decay():
    class Halving(nn.Momentum):
        def _preprocess_single_lr(self, learning_rate):
            return super()._preprocess_single_lr(learning_rate / 2)

        def _preprocess_weight_decay(self, weight_decay):
            return super()._preprocess_weight_decay(weight_decay / 2)

    w = weight([4])
    Halving([w], 1.0, 0.0, weight_decay=0.5)((tensor([1]),))
    assert w.asnumpy() == 4 - 0.5 * (1 + 0.25 * 4)


def test_a_metric_with_an_update_of_its_own_keeps_the_inherited_totals():
    class Signs(nn.Accuracy):
        def update(self, predicted, actual):
            self._correct_num += np.sum(np.sign(predicted) == actual)
            self._total_num += len(actual)

    assert Signs()([3, -2, 1, 1], [1, -1, -1, 1]) == 0.75


def test_a_cell_can_opt_out_of_to_float():
    class Stubborn(nn.Dense):
        def _set_mixed_precision_type_recursive(self, mixed_type):
            pass

    net = nn.CellList([nn.Dense(1, 1), Stubborn(1, 1)]).to_float(ms.float16)
    assert [cell(tensor([[1]])).dtype for cell in net] == [ms.float16, ms.float32]


def test_private_ways_to_the_members_of_a_cell():
    net = nn.SequentialCell([nn.SequentialCell([line()])])
    assert net.__getattr__("0") is getattr(net, "0") is net[0] and not hasattr(net, "1")
    scopes = [scope for scope, _ in net._children_scope_recursive()]
    assert scopes == ["Default/0-SequentialCell", "Default/0-SequentialCell/0-Dense"]
    assert net.cast(tensor([1]), ms.int32).dtype is ms.int32


def test_group_norm_computes_in_a_method_that_can_be_replaced():
    class Negated(nn.GroupNorm):
        def _cal_output(self, x):
            return -super()._cal_output(x)

    assert Negated(1, 1, eps=0.0)(tensor([[[[1, 3]]]])).asnumpy().ravel().tolist() == [1, -1]


def test_assigning_to_set_data_harms_neither_cloning_nor_loading():
    net = line()
    net.weight.set_data = tensor([[9]])
    ms.load_param_into_net(net, {"weight": weight([[5]])})
    assert (net.weight.asnumpy(), net.weight.clone("ones").asnumpy()) == (5, 1)


def test_a_slice_knows_where_it_was_cut():
    x = tensor([[1, 2], [3, 4]])
    assert x[1].parent_tensor_ is x and (x[1].index_of_parent_, x.parent_tensor_) == (1, None)


def test_a_primitive_that_is_only_a_name():
    assert ops.Primitive("tuple_len")((4, 5)) == 2 and ops.Primitive("MakeTuple")(4, 5) == (4, 5)
    assert ops.Primitive("make_list")(4, 5) == [4, 5]
    total = ops.Primitive("ReduceSum").add_prim_attr("keep_dims", True)
    assert total(tensor([1, 2]), 0).asnumpy().tolist() == [3]
    with pytest.raises(NotImplementedError, match="no operator called Nothing"):
        ops.Primitive("Nothing")()


def test_pyfunc_gives_each_input_its_declared_shape():
    seen = []
    ops.PyFunc(lambda *xs: seen.extend(xs), [ms.float32] * 2, [(), (2, 1)], [], [])((tensor([7]), tensor([1, 2])))
    assert type(seen[0]) is float and seen[1].tolist() == [[1], [2]]


def test_sparse_cross_entropy_of_sequences_is_the_mean_over_steps():
    logits, labels = tensor(np.zeros((2, 3, 4))), ms.Tensor(np.zeros((2, 3), np.int32))
    loss = ops.SparseSoftmaxCrossEntropyWithLogits()
    np.testing.assert_allclose(loss(logits, labels).asnumpy(), np.log(4), rtol=1e-6)
    gradient = ops.grad(loss)(logits, labels).asnumpy()
    np.testing.assert_allclose(gradient, np.broadcast_to(np.array([-3, 1, 1, 1]) / 24, (2, 3, 4)), rtol=1e-6)
