import itertools
import math
import operator

import numpy as np
from scipy import stats

from . import judge, witness
from .basics import each, truncated

for name, function in {
    "Rsqrt": lambda x: x**-0.5,
    "Reciprocal": lambda x: 1 / x,
    "Inv": lambda x: 1 / x,
    "Expm1": math.expm1,
    "Log1p": math.log1p,
    "Ceil": math.ceil,
    "Trunc": math.trunc,
    "Sin": math.sin,
    "Cos": math.cos,
    "Tan": math.tan,
    "Asin": math.asin,
    "ACos": math.acos,
    "Atan": math.atan,
    "Sinh": math.sinh,
    "Cosh": math.cosh,
    "Asinh": math.asinh,
    "Acosh": math.acosh,
    "Atanh": math.atanh,
    "Atan2": math.atan2,
    "Hypot": math.hypot,
    "Sinc": lambda x: math.sin(math.pi * x) / (math.pi * x) if x else 1,
    "Erf": math.erf,
    "Erfc": math.erfc,
    "Erfinv": lambda x: stats.norm.ppf((x + 1) / 2) / math.sqrt(2),
    "IsNan": math.isnan,
    "IsInf": math.isinf,
    "IsFinite": math.isfinite,
    "LogicalXor": operator.xor,
    "TruncateDiv": truncated,
    "DivNoNan": truncated,
    "MulNoNan": operator.mul,
    "Mod": math.fmod,
    "TruncateMod": math.fmod,
    "SquaredDifference": lambda x, y: (x - y) ** 2,
    "Xdivy": operator.truediv,
    "Xlogy": lambda x, y: x * math.log(y),
    "Heaviside": lambda x, y: y if x == 0 else x > 0,
    "NextAfter": math.nextafter,
    "Lerp": lambda a, b, w: (1 - w) * a + w * b,
    "Addcmul": lambda x, a, b, value: x + a * b * value,
    "Addcdiv": lambda x, a, b, value: x + a / b * value,
    "BitwiseAnd": operator.and_,
    "BitwiseOr": operator.or_,
    "BitwiseXor": operator.xor,
    "Invert": lambda x: -x - 1,
    "Gcd": math.gcd,
    "Lcm": math.lcm,
    "IsClose": lambda x, y: abs(x - y) <= 1e-8 + 1e-5 * abs(y),
}.items():
    witness(name)(each(function))

witness("EqualCount")(lambda x, y: np.array([sum(a == b for a, b in zip(x.flat, y.flat))]))
witness("ApproximateEqual")(lambda x, y, tolerance: (x - tolerance < y) & (y < x + tolerance))
witness("PopulationCount")(lambda x: each(lambda n: (n % 256**x.itemsize).bit_count())(x))


@judge("Eps")
def eps(out, x):
    assert out.shape == x.shape and (out == {2: 1 / 16384, 4: 1 / 65536, 8: math.ulp(1)}[x.itemsize]).all()


@witness("CompareAndBitpack")
def bitpack(x, threshold):
    return (x > threshold).reshape(*x.shape[:-1], x.shape[-1] // 8, 8) @ 2 ** np.arange(7, -1, -1)


def along(function, x, axis):
    return np.apply_along_axis(lambda row: np.array(function(row.tolist()), float), axis, x) if x.size else x


def scan(total):
    def totals(x, axis, exclusive, reverse):
        def part(row, i):
            return row[i + exclusive :] if reverse else row[: i + 1 - exclusive]

        return along(lambda row: [total(part(row, i)) for i in range(len(row))], x, axis)

    return totals


def records(best):
    def places(row):
        return [best(reversed(range(i + 1)), key=row.__getitem__) for i in range(len(row))]

    return lambda x, axis: (along(lambda row: [*itertools.accumulate(row, best)], x, axis), along(places, x, axis))


witness("CumSum")(scan(sum))
witness("CumProd")(scan(math.prod))
witness("Cummax")(records(max))
witness("Cummin")(records(min))
witness("ReduceProd")(lambda x, axis, keep_dims: np.prod(x, None if axis == () else axis, keepdims=keep_dims))
