"""What each rank of `hcclsim bench -c 1` does: the collective itself, on data of known result."""

import numpy as np

from hcclsim._data.dtypes import Array, DataType
from hcclsim._job.group import world
from hcclsim._network.fabric import Fabric
from hcclsim._network.schedules import Pattern

_PERIOD = 251  # It is a prime, so that no misplaced block can look right.


def check(fabric: Fabric, pattern: Pattern, dtype: DataType, op: str, count: int) -> bool:
    """`count` is the elements of the whole tensor."""
    group = world()
    group._communicator.fabric = fabric
    rank, size, share = group.rank, group.size, count // group.size
    if pattern in ("all_gather", "all_to_all"):
        raw = np.dtype(f"u{dtype.sizeof()}")
        start = rank * share if pattern == "all_to_all" else 0
        if pattern == "all_gather":
            blocks = group.all_gather(_ramp(rank, share, raw))
        else:
            blocks = group.all_to_all(_ramp(rank, count, raw)).reshape(size, share)
        return all(
            np.array_equal(block, _ramp(peer + start, share, raw))
            for peer, block in enumerate(blocks)
        )
    # One rank holds a 2 at each place, so that every type holds every partial result exactly.
    rest = {"prod": 1, "min": 3}.get(op, 0)
    x = np.resize(np.where(np.arange(size) == rank, 2, rest).astype(dtype.numpy), count)
    result = group.all_reduce(x, op) if pattern == "all_reduce" else group.reduce_scatter(x, op)
    return bool((result == 2).all())


def _ramp(start: int, count: int, dtype: np.dtype[np.generic]) -> Array:
    return np.resize(np.roll(np.arange(_PERIOD), -start).astype(dtype), count)
