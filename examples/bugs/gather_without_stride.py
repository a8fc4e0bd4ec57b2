"""An AllGather in two turns leaves strideCount at 0, so the second turn lands on the next rank.

On hardware, the numbers are silently wrong. Reported as blocks-overlap.

    hcclsim launch -n 4 examples/bugs/gather_without_stride.py
"""

import numpy as np
from common import FP32, connect, make_tiling

import hcclsim
from hcclsim import asc

TILES, TILE = 2, 64


@asc.jit
def kernel(x, gathered, tiling):
    hccl = connect(tiling)
    stride = 0  # fix: stride = TILES * TILE
    hccl.all_gather(x, gathered, TILE, FP32, stride, repeat=TILES, commit=True)
    hccl.finalize()


x = np.ones(TILES * TILE, np.float32)
kernel[1](x, np.tile(x, hcclsim.world().size), make_tiling())
