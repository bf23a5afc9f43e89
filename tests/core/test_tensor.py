import copy
import pickle

import numpy as np
import pytest

import msops as ms
from msops import Parameter, ParameterTuple, Tensor, ops
from tests.helpers import assert_close, tensor, weight


@pytest.mark.parametrize(
    "value, dtype",
    [(0.5, "float32"), ([1, 2.5], "float32"), (1, "int64"), (True, "bool"), (np.zeros(1), "float64"), ([], "float32")],
)
def test_default_dtypes(value, dtype):
    assert Tensor(value).asnumpy().dtype == dtype


@pytest.mark.parametrize("bad", ["text", None, [1, [2]], {"a": 1}, ["a"], np.array([object()])])
def test_only_numbers_make_a_tensor(bad):
    with pytest.raises(TypeError, match="Tensor"):
        Tensor(bad)


def test_a_numpy_type_is_not_a_dtype():
    with pytest.raises(TypeError, match="mindspore.float32"):
        Tensor(1, np.float32)


@pytest.mark.parametrize(
    "a, b, result",
    [
        ("int32", "float16", "float16"),
        ("int64", "float32", "float32"),
        ("int8", "uint8", "int16"),
        ("bool", "uint8", "uint8"),
        ("float16", "float64", "float64"),
    ],
)
def test_tensors_promote_by_rank(a, b, result):
    assert_close(tensor([1], a) * tensor(3, b), [3], result)


@pytest.mark.parametrize(
    "dtype, scalar, result",
    [("uint8", 2, "uint8"), ("int64", 2.0, "float32"), ("bool", 2, "int64"), ("float16", np.float64(2), "float16")],
)
def test_a_scalar_widens_only_when_it_must(dtype, scalar, result):
    assert_close(scalar * tensor([1], dtype), [2], result)


def test_integer_arithmetic_as_in_1_10():
    assert_close(tensor([7, -7], np.int32) / 2, [3, -3], np.int32)
    assert_close(tensor([1], np.uint8) * 300, [44], np.uint8)
    assert_close(tensor([2], np.int32) ** -1, [0], np.int32)
    assert_close(tensor([2], np.int32) // 0, [2**31 - 1], np.int32)


def test_float16_accumulates_in_float32_and_still_overflows():
    assert_close(ops.ReduceSum()(tensor(np.ones(4096), np.float16)), 4096, np.float16)
    assert_close(tensor([65504], np.float16) * 2, [np.inf], np.float16)


@pytest.mark.parametrize(
    "values, dtype, text",
    [  # printed by 1.10.0
        (1234567.0, "float32", "Tensor(shape=[], dtype=Float32, value= 1.23457e+06)"),
        ([0.1, 2], "float16", "Tensor(shape=[2], dtype=Float16, value= [ 9.9976e-02,  2.0000e+00])"),
        ([True, False], "bool", "Tensor(shape=[2], dtype=Bool, value= [ True, False])"),
        ([[1, 20], [300, -4]], "int32", "Tensor(shape=[2, 2], dtype=Int32, value=\n[[  1,  20],\n [300,  -4]])"),
        (np.ones((1, 9)), "int8", "Tensor(shape=[1, 9], dtype=Int8, value=\n[[1, 1, 1 ... 1, 1, 1]])"),
        ([], "float32", "Tensor(shape=[0], dtype=Float32, value= )"),
    ],
)
def test_repr(values, dtype, text):
    assert repr(tensor(values, dtype)) == text


def test_conversions_to_python():
    assert (bool(tensor([0])), int(tensor(2.5)), [4, 5][tensor(1, np.int32)], f"{tensor(1):.1f}") == (0, 2, 5, "1.0")
    with pytest.raises(ValueError, match="one element"):
        bool(tensor([1, 2]))
    with pytest.raises(TypeError, match="0-d"):
        len(tensor(1))


def test_shape_and_size_can_be_read_or_called():
    x = tensor(np.zeros((2, 3)))
    assert (x.shape, x.shape(), x.size, x.size(), x.dtype()) == ((2, 3), (2, 3), 6, 6, ms.float32)


@pytest.mark.parametrize("view", [lambda x: x.reshape(4), lambda x: x[0], lambda x: x.T, Tensor, copy.copy])
def test_a_write_through_asnumpy_reaches_one_tensor(view):
    x = tensor([[1, 2], [3, 4]])
    earlier = view(x)
    values = x.asnumpy()
    later = view(x)
    values[0, 0] = 9
    assert [y.asnumpy().flat[0] for y in (x, earlier, later)] == [9, 1, 1]
    later.asnumpy().flat[0] = 7
    assert x.asnumpy()[0, 0] == 9


def test_from_numpy_shares_and_the_constructor_copies():
    array = np.float32([1])
    copied, shared = Tensor(array), Tensor.from_numpy(array)
    array[0] = 2
    assert (float(copied), float(shared)) == (1, 2)


def test_a_write_copies_only_if_somebody_else_holds_the_buffer():
    w = weight([1, 2])
    address = w.array.ctypes.data
    ops.assign_add(w, 1)
    assert w.array.ctypes.data == address
    earlier = w.reshape(2, 1)
    ops.assign_add(w, 1)
    assert_close(earlier, [[2], [3]])
    assert_close(w, [3, 4])


def test_chained_assignment_writes_through():
    x = tensor([[1, 2], [3, 4]])
    x[1][0] = 9
    assert_close(x, [[1, 2], [9, 4]])


def test_copies_and_pickles_keep_dtype_identity_and_names():
    w = pickle.loads(pickle.dumps(weight([1], "a")))
    assert (w.name, w.dtype, copy.deepcopy(ms.float16)) == ("a", ms.float32, ms.float16)


def test_set_data_keeps_dtype_and_shape():
    w = weight([1, 2])
    assert_close(w.set_data(tensor([3, 4], np.float16)), [3, 4])
    with pytest.raises(ValueError, match=r"shape \(2,\)"):
        w.set_data(tensor([1], np.float64))
    with pytest.raises(TypeError, match="cannot hold"):
        w.set_data(tensor([1, 2], np.float64))


def test_clone_takes_an_initializer_or_an_old_prefix():
    w = Parameter(tensor([2]), "w", requires_grad=False)
    clones = [w.clone(), w.clone("ones"), w.clone("mean"), ParameterTuple([w]).clone("m", "zeros")[0]]
    assert [(c.name, float(c)) for c in clones] == [("w", 2), ("w", 1), ("mean.w", 2), ("m.w", 0)]
    assert not any(c.requires_grad for c in clones)


@pytest.mark.parametrize(
    "mistake, error, words",
    [
        (lambda: tensor([1, 2]) + tensor([1, 2, 3]), ValueError, r"'Add' on \(Float32\[2\], Float32\[3\]\).*broadcast"),
        (lambda: ops.ReLU()(np.ones(2)), TypeError, "wrap it in Tensor"),
        (lambda: ops.ReLU(tensor([1])), TypeError, r"call it as ReLU\(\)"),
        (lambda: ops.MatMul()(tensor([[1]]), tensor([[1]], np.float16)), TypeError, "'b' must have the dtype of 'a'"),
        (lambda: ops.MatMul()(tensor([[1]])), TypeError, r"inputs are \(a, b\)"),
        (lambda: ops.ReduceSum(keep_dims=1), TypeError, "'keep_dims' must be a bool"),
        (lambda: ops.Split(0, 0), ValueError, "'output_num' must be an int that is above 0"),
        (lambda: ops.assign(weight([1], dtype=np.int32), tensor([1])), RuntimeError, "cannot be widened"),
        (lambda: ops.MatMull, AttributeError, "Did you mean"),
        (lambda: ms.set_context(devise_id=1), ValueError, "Did you mean device_id"),
        (lambda: ms.set_context(device_target="TPU"), ValueError, "'GPU'"),
    ],
)
def test_mistakes_are_explained(mistake, error, words):
    with pytest.raises(error, match=words):
        mistake()


def test_a_python_class_stands_for_its_dtype():
    assert ms.get_py_obj_dtype(float) == ms.get_py_obj_dtype(1.5) == ms.float64


def test_layerwise_parallel_is_a_bool():
    with pytest.raises(TypeError, match="layerwise_parallel"):
        ms.Parameter(tensor([1]), "w", layerwise_parallel=1)
