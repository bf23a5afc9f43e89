"""`loss = net(x)` followed by `grad(net, weights)(x)` is one forward pass, and updates happen in program order."""

import numpy as np
from common import Square, check, parameter, plain_descent, tensor
from mindspore import ParameterTuple, nn, ops

BATCH = np.reshape([0, 2, 4, 10], (4, 1, 1, 1))  # mean 4


class Counting(Square):
    def __init__(self):
        super().__init__()
        self.calls = parameter([0], "calls", requires_grad=False)

    def construct(self, x):
        return ops.depend(x * self.w * self.w, ops.assign_add(self.calls, ops.ones_like(x)))


class Normalising(nn.Cell):
    def __init__(self):
        super().__init__()
        self.norm = nn.BatchNorm2d(1, momentum=0.5)

    def construct(self, x):
        y = self.norm(x)
        return ops.ReduceSum()(y * y)


class Dropping(nn.Cell):
    """For an input of ones, the output equals its own gradient with respect to w."""

    def __init__(self):
        super().__init__()
        self.w = parameter(np.ones(64))
        self.dropout = nn.Dropout(0.5)

    def construct(self, x):
        return self.dropout(x * self.w)


class Step(nn.Cell):
    def __init__(self, net, set_grad=True):
        super().__init__(auto_prefix=False)
        self.net = net.set_train()
        self.net.set_grad(set_grad)
        self.weights = ParameterTuple(net.trainable_params())
        self.grad = ops.GradOperation(get_by_list=True)
        self.grad_with_sens = ops.GradOperation(get_by_list=True, sens_param=True)

    def construct(self, x):
        loss = self.net(x)
        sens = ops.Fill()(ops.DType()(loss), ops.Shape()(loss), 1.0)
        return loss, self.grad_with_sens(self.net, self.weights)(x, sens)


class Scale(nn.Cell):
    def __init__(self, value):
        super().__init__()
        self.w = parameter([value])

    def construct(self, x):
        return x * self.w


class GeneratorLoss(nn.Cell):
    def __init__(self, generator, critic):
        super().__init__()
        self.generator = generator
        self.critic = critic

    def construct(self, x):
        return self.critic(self.generator(x))


class CriticLoss(GeneratorLoss):
    def construct(self, x):
        return self.critic(x) - 2.0 * self.critic(self.generator(x))


class Gan(nn.Cell):
    """The generator's weight is 2 and the critic's 3. For x = 1 a step moves the critic to 3.3."""

    def __init__(self):
        super().__init__()
        generator, critic = Scale(2), Scale(3)
        self.g_loss = GeneratorLoss(generator, critic).set_grad()
        self.c_loss = CriticLoss(generator, critic).set_grad()
        self.g_optimizer = plain_descent(generator)
        self.c_optimizer = plain_descent(critic)
        self.g_weights = self.g_optimizer.parameters
        self.c_weights = self.c_optimizer.parameters
        self.grad = ops.GradOperation(get_by_list=True)


def test_a_counter_in_the_forward_pass_advances_once_per_step(both_modes):
    net = Counting()
    step = Step(net)
    step(tensor([3]))
    loss, (gradient,) = step(tensor([3]))
    check(loss, [12])
    check(gradient, [12])
    check(net.calls, [2])


def test_batch_norm_statistics_move_once_per_step(both_modes):
    net = Normalising()
    Step(net)(tensor(BATCH))
    check(net.norm.moving_mean, [2])


def test_loss_and_gradient_share_one_dropout_mask(both_modes):
    loss, (gradient,) = Step(Dropping())(tensor(np.ones(64)))
    assert set(loss.asnumpy()) == {0, 2}
    check(gradient, loss.asnumpy())


def test_graph_mode_shares_the_forward_pass_without_set_grad():
    net = Normalising()
    Step(net, set_grad=False)(tensor(BATCH))
    check(net.norm.moving_mean, [2])


def test_pynative_mode_repeats_the_forward_pass_without_set_grad(pynative_mode):
    net = Counting()
    Step(net, set_grad=False)(tensor([3]))
    check(net.calls, [2])


def test_a_gradient_at_other_inputs_runs_its_own_forward_pass():
    class OtherInput(Step):
        def construct(self, x):
            return self.net(x), self.grad(self.net, self.weights)(x * 2)

    net = Counting()
    loss, (gradient,) = OtherInput(net)(tensor([3]))
    check(loss, [12])
    check(gradient, [24])
    check(net.calls, [2])


def test_a_gradient_of_a_wrapper_cell_runs_its_own_forward_pass(both_modes):
    class Tripled(nn.Cell):
        def __init__(self, net):
            super().__init__(auto_prefix=False)
            self.net = net

        def construct(self, x):
            return self.net(x) * 3

    class ThroughWrapper(Step):
        def __init__(self, net):
            super().__init__(net)
            self.wrapper = Tripled(net)

        def construct(self, x):
            return self.net(x), self.grad(self.wrapper, self.weights)(x)

    net = Counting()
    _, (gradient,) = ThroughWrapper(net)(tensor([3]))
    check(gradient, [36])
    check(net.calls, [2])


def test_a_forward_pass_from_an_earlier_top_level_call_is_not_reused():
    net, x = Square().set_grad(), tensor([3])
    net(x)
    net.w.set_data(tensor([5]))
    (gradient,) = ops.GradOperation(get_by_list=True)(net, ParameterTuple([net.w]))(x)
    check(gradient, [30])


def test_train_one_step_returns_the_loss_from_before_the_update():
    net = Counting()
    loss = nn.TrainOneStepCell(net, plain_descent(net))(tensor([3]))
    check(loss, [12])
    check(net.w, [0.8])
    check(net.calls, [1])


def test_a_gradient_uses_the_weights_its_forward_pass_saw_though_another_optimizer_ran_since():
    class LossesFirst(Gan):
        def construct(self, x):
            c_loss, g_loss = self.c_loss(x), self.g_loss(x)
            c_loss = ops.depend(c_loss, self.c_optimizer(self.grad(self.c_loss, self.c_weights)(x)))
            g_loss = ops.depend(g_loss, self.g_optimizer(self.grad(self.g_loss, self.g_weights)(x)))
            return c_loss, g_loss

    gan = LossesFirst()
    _, g_loss = gan(tensor([1]))
    check(g_loss, [6])
    check(gan.c_weights[0], [3.3])
    check(gan.g_weights[0], [2 - 0.1 * 3])


def test_a_generator_loss_computed_after_the_critic_update_sees_the_new_critic():
    class InTurn(Gan):
        def construct(self, x):
            c_loss = self.c_loss(x)
            c_loss = ops.depend(c_loss, self.c_optimizer(self.grad(self.c_loss, self.c_weights)(x)))
            g_loss = self.g_loss(x)
            g_loss = ops.depend(g_loss, self.g_optimizer(self.grad(self.g_loss, self.g_weights)(x)))
            return c_loss, g_loss

    gan = InTurn()
    _, g_loss = gan(tensor([1]))
    check(g_loss, [6.6])
    check(gan.g_weights[0], [2 - 0.1 * 3.3])


def test_the_backward_pass_uses_the_value_read_before_an_assignment():
    class Overwriting(Square):
        def construct(self, x):
            y = x * self.w * self.w
            ops.assign(self.w, x)
            return y

    net = Overwriting()
    (dx,), (dw,) = ops.GradOperation(get_all=True, get_by_list=True)(net, ParameterTuple([net.w]))(tensor([5]))
    check(dx, [4])
    check(dw, [20])
    check(net.w, [5])
