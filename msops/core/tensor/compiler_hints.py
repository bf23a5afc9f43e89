"""What tensors told MindSpore's compiler. Legacy code sets and reads it; no number depends on it."""

from __future__ import annotations

from typing import Any

from ..checks import checked


class AlreadyInitialized:
    """Initializers run at once, so none is ever pending."""

    init = param_info = None
    has_init = const_arg = virtual_flag = False
    init_flag = init_finished = True

    _origin: Any

    @property
    def parent_tensor_(self) -> Any:
        """The tensor that this one is a slice of, or None."""
        return self._origin.parent() if self._origin else None

    @property
    def index_of_parent_(self) -> Any:
        """The index that cut this slice, or None."""
        return self._origin.index if self._origin else None

    def init_data(self, slice_index: int | None = None, shape: Any = None, opt_shard_group: Any = None) -> Any:
        """The tensor itself: its values were made when it was."""
        if shape is not None and tuple(shape) != self.shape:  # type: ignore[attr-defined]
            raise NotImplementedError("msops keeps every tensor whole, so it cannot initialize a slice of one")
        return self

    to_tensor = init_data

    @checked
    def set_const_arg(self, const_arg: bool = True) -> Any:
        """Mark the tensor as a constant, for the compiler."""
        self.const_arg = const_arg
        return self

    def is_init(self) -> bool:
        """The flag of `set_init_flag`."""
        return self.init_flag

    def set_init_flag(self, flag: bool) -> None:
        """Set the flag that `is_init` reports."""
        self.init_flag = flag
