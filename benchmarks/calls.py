"""What a C++ call and a scalar access cost, beside the same loops in bare NumPy."""

from pathlib import Path

import numpy as np
from kernels import on_ranks, timed, touched

import hcclsim

SOURCE = Path(__file__).with_name("op_kernel") / "tiles.cpp"
TILE = 2048


def numpy_tiles(x, y, count):
    staged, result = np.empty((2, TILE), np.float32)
    for start in range(0, count, TILE):
        staged[:] = x[start : start + TILE]
        np.multiply(staged, np.float32(2), out=result)
        np.add(result, np.float32(1), out=result)
        y[start : start + TILE] = result


def numpy_elements(x, y, count):
    staged = np.empty(TILE, np.float32)
    for start in range(0, count, TILE):
        for i in range(TILE):
            staged[i] = x[start + i] * 2.0
        for i in range(TILE):
            y[start + i] = staged[i] + 1.0


LOOPS = {"queued_tiles": (numpy_tiles, 8192), "scalar_tiles": (numpy_elements, 512)}


def loop(name, simulated):
    peer, tiles = LOOPS[name]

    def job():
        count = tiles * TILE
        x, y = np.arange(count, dtype=np.float32), touched(count, np.float32)
        work = hcclsim.load_kernel(SOURCE, name)[1] if simulated else peer
        seconds = timed(lambda: work(x, y, count))
        assert np.array_equal(y, 2 * x + 1)
        return seconds

    return on_ranks(1, job)
