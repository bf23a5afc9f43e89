"""Objects that remember how they were made, so that `serialize` needs no code for each class."""

from typing import Any


class Recorded:
    arguments: tuple[tuple[Any, ...], dict[str, Any]]

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        made = super().__new__(cls)
        made.arguments = args, kwargs
        return made
