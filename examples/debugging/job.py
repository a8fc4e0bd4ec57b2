"""A fused kernel that breaks no rule, and gives wrong numbers. docs/debugging.md finds out why."""

from pathlib import Path

import numpy as np

import hcclsim
from hcclsim import asc, host
from hcclsim.testing import assert_close

world = hcclsim.world()
kernel = hcclsim.load_kernel(Path(__file__).with_name("scale.cpp"), "scale")
tiling = kernel.struct("ScaleTiling")()
command = asc.HcclCMDType.HCCL_CMD_ALLGATHER
config = host.Mc2CcTilingConfig(world.name, command, "AllGather=level0:fullmesh")
config.get_tiling(tiling.init)
config.get_tiling(tiling.allGather)

# Each value tells where it came from: 108 is element 8 of rank 1.
x = np.arange(32, dtype=np.float32) + 100 * world.rank
y = np.empty((world.size, 32), np.float32)
launch = kernel[world.size](x, y, hcclsim.workspace(y.nbytes), tiling)

assert_close(y, 2 * world.all_gather(x))
print("correct")
