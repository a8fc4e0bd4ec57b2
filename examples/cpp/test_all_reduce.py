"""An 8-rank test of a C++ kernel: pytest examples/cpp"""

from pathlib import Path

import numpy as np
import pytest

import hcclsim
from hcclsim import asc, host

FOLDER = Path(__file__).parent / "op_kernel"


@pytest.fixture(scope="module")
def kernel():
    return hcclsim.load_kernel(
        FOLDER / "all_reduce.cpp", "all_reduce", defines={"DTYPE_X": "float"}
    )


@pytest.mark.hcclsim(ranks=8)
def test_every_rank_gets_the_sum(world, kernel):
    tiling = kernel.struct("AllReduceTiling")(count=1000)
    command = asc.HcclCMDType.HCCL_CMD_ALLREDUCE
    config = host.Mc2CcTilingConfig(world.name, command, "AllReduce=level0:fullmesh")
    config.get_tiling(tiling.init)
    config.get_tiling(tiling.allReduce)
    x, y = np.full(1000, world.rank, np.float32), np.empty(1000, np.float32)

    kernel[1](x, y, None, tiling)  # None is a null workspace

    assert (y == sum(range(8))).all()
