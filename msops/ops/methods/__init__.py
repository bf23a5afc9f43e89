"""Tensor's methods: what these modules define, and the functions that serve as methods just as they are."""

from ...core import namespaces

__getattr__, __dir__ = namespaces.gather(
    __name__,
    ".*",
    """..functional:
    abs acos acosh adaptive_max_pool2d add addcdiv addcmul all amax amin any approximate_equal asin asinh atan atan2
    atanh bernoulli bitwise_and bitwise_or bitwise_xor bmm broadcast_to ceil col2im cos cosh cummax cummin diag erf erfc
    exp expand_dims fills gather gather_elements gather_nd ger hardshrink index_fill inplace_update inv invert isclose
    isfinite lerp log log1p log_matrix_determinant logit masked_fill masked_select matrix_determinant mean median
    minimum narrow nonzero norm prod random_categorical renorm round sigmoid soft_shrink split sqrt square sub svd tan
    tanh top_k unique_consecutive unique_with_pad unsorted_segment_max unsorted_segment_min unsorted_segment_prod xdivy
    xlogy
    """,
)
