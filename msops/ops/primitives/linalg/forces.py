"""The force operator of DeePMD, a neural potential for molecules."""

import numpy as np

from ....core.operands import Array, Floats, Ints, require_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.sampling import Call, Draw


@attributes
class ProdForceSeA(Primitive):
    """The force on each atom. Each neighbour has four descriptors; their `net_deriv · in_deriv` acts on both atoms.

    A negative entry of `nlist` is no neighbour. `natoms` only repeats a length. This ran only on Ascend: it is derived
    from upstream's source, and was not compared with hardware.
    """

    natoms: int = 192

    def kernel(self, net_deriv: Floats, in_deriv: Floats, nlist: Ints) -> Array:
        require_rank("nlist", nlist, 3)
        frames, atoms, neighbours = nlist.shape
        require_shape("net_deriv", net_deriv, [frames, atoms, 4 * neighbours])
        require_shape("in_deriv", in_deriv, [*net_deriv.shape, 3])
        if (nlist >= atoms).any():
            raise ValueError(f"'nlist' must name atoms below {atoms}, but has {nlist.max()}")
        pulls = (net_deriv.reshape(*nlist.shape, 1, 4) @ in_deriv.reshape(*nlist.shape, 4, 3))[..., 0, :]
        forces, exists = -pulls.sum(2), nlist >= 0
        np.add.at(forces, (exists.nonzero()[0], nlist[exists]), pulls[exists])
        return forces

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        frames, atoms, neighbours = shape = draw.shape(3, 3, min_side=1, max_side=3)
        net_deriv = draw.floats((frames, atoms, 4 * neighbours))
        return Call(net_deriv, draw.floats((*net_deriv.shape, 3)), draw.ints(shape, -1, atoms - 1))
