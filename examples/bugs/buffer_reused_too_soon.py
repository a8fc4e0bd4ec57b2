"""A loop refills its buffer while the copy out of it may still be running.

On hardware, one run in many has a few wrong rows. Reported as pipe-race.

    hcclsim launch -n 1 examples/bugs/buffer_reused_too_soon.py
"""

import numpy as np
from common import global_tensor

from hcclsim import asc
from hcclsim.asc import HardEvent

TILES, TILE = 4, 256


def order(event):
    asc.set_flag(event)
    asc.wait_flag(event)


@asc.jit
def kernel(x, y):
    buffer = asc.LocalTensor(asc.float32, asc.TPosition.VECIN, 0, TILE)
    for start in range(0, TILES * TILE, TILE):
        asc.data_copy(buffer, global_tensor(x + start), TILE)
        order(HardEvent.MTE2_V)
        asc.muls(buffer, buffer, 2.0, TILE)
        order(HardEvent.V_MTE3)
        asc.data_copy(global_tensor(y + start), buffer, TILE)
        order(HardEvent.V_MTE2)  # fix: order(HardEvent.MTE3_MTE2)


kernel[1](np.ones(TILES * TILE, np.float32), np.zeros(TILES * TILE, np.float32))
