"""Who counts as a kind of whom. Scripts choose operators and transforms with `isinstance`."""

_TRUE_KINDS = {
    ("Conv2DTranspose", "Conv2DBackpropInput"),
    ("FusedAdaFactorWithGlobalNorm", "FusedAdaFactor"),
    ("ToType", "TypeCast"),
}


class Kin(type):
    """Of our classes that borrow a public sibling's code, as `Erfc` does `Erf`'s, hardly any was a kind of it.

    `isinstance` answers as it did in MindSpore. Family bases and users' subclasses follow Python's own rule.
    """

    def _is_public(cls) -> bool:
        """Each hierarchy answers this with a class method."""
        raise NotImplementedError

    def __subclasscheck__(cls, other: type) -> bool:
        if not type.__subclasscheck__(cls, other):
            return False
        if other is cls or not cls._is_public():
            return True
        if isinstance(other, Kin) and other._is_public():
            return (other.__name__, cls.__name__) in _TRUE_KINDS
        return any(issubclass(base, cls) for base in other.__bases__)

    def __instancecheck__(cls, instance: object) -> bool:
        return cls in type(instance).__mro__ and issubclass(type(instance), cls)
