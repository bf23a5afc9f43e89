"""The private layers and checks that language models imported from beside the transformer blocks."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from ..nn.layers.basic import Dropout
from ..nn.transformer import configs
from ..nn.transformer._parts import LayerNorm, Linear
from .checkparam import Check, Validator, checking_arguments
from .layers import _check_input_dtype  # noqa: F401

__all__ = """
    _Config _Dropout _LayerNorm _Linear _args_type_validator_check _check_input_dtype _valid_type_checks
    _valid_value_checks calculate_expert_capacity default_transformer_recompute_config
""".split()  # noqa: SIM905

_Config, _Dropout, _LayerNorm, _Linear = configs.Config, Dropout, LayerNorm, Linear
default_transformer_recompute_config = configs.TransformerRecomputeConfig()

_args_type_validator_check = checking_arguments


def _valid_value_checks(types: Sequence[Any], class_name: str) -> Check:
    return lambda value, name: Validator.check_type_name(name, value, types, class_name)


def _valid_type_checks(types: Sequence[type], class_name: str) -> Check:
    return lambda value, name: Validator.check_type_name(name, type(value), types, class_name)


def calculate_expert_capacity(k: int, tokens_per_group: int, capacity_factor: float, expert_dim: int) -> int:
    """The most tokens that one expert takes."""
    return math.ceil(k * tokens_per_group * capacity_factor / expert_dim)
