import numpy as np
import pytest

from msops import ops
from msops.core.tensor import Tensor


def test_a_kernel_runs_on_arrays_and_as_an_operator():
    @ops.ms_kernel(compile_attrs={"tile": 2})
    def scaled_roots(x, factors):
        y = output_tensor(x.shape, x.dtype)  # noqa: F821
        for row, column in grid(x.shape):  # noqa: F821
            y[row, column] = sqrt(x[row, column]) * factors[row]  # noqa: F821
        return y

    x, factors = np.float32([[1, 4], [9, 16]]), np.float32([1, 10])
    assert scaled_roots(x, factors).tolist() == [[1, 2], [30, 40]]
    assert ops.Custom(scaled_roots)(Tensor(x), Tensor(factors)).asnumpy().tolist() == [[1, 2], [30, 40]]


def test_a_description_lists_what_it_was_told():
    builder = ops.CustomRegOp().input(0, "x").output(0, "y").target("GPU")
    info = builder.dtype_format(ops.DataType.F16_5HD, ops.DataType.U8_Default).get_op_info()
    assert (info["target"], info["outputs"][0]["name"]) == ("GPU", "y")
    assert info["dtype_format"] == [(("float16", "NC1HWC0"), ("uint8", "DefaultFormat"))]
    with pytest.raises(ValueError, match="2 inputs and outputs"):
        builder.dtype_format(ops.DataType.F32_Default)


def test_a_python_function_runs_with_its_description():
    half = ops.DataType.F16_Default
    info = ops.CustomRegOp().input(0, "x").output(0, "y").dtype_format(half, half).target("CPU").get_op_info()
    cube = ops.Custom(lambda x: x**3, lambda shape: shape, lambda dtype: dtype, func_type="pyfunc", reg_info=info)
    assert cube(Tensor(np.float16([2, -3]))).asnumpy().tolist() == [8, -27]
