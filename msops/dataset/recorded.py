"""Objects that remember how they were made, so that `serialize` needs no code for each class."""

from typing import TYPE_CHECKING, Any

from ..core.editors import OwnSignature

if TYPE_CHECKING:
    from typing_extensions import Self


class Recorded:
    arguments: tuple[tuple[Any, ...], dict[str, Any]]
    __signature__ = OwnSignature()

    def __new__(cls, *args: Any, **kwargs: Any) -> "Self":
        made = super().__new__(cls)
        made.arguments = args, kwargs
        return made
