"""A barrier through the windows: each rank writes a token to every rank, and polls for theirs.

hcclsim launch -n 4 --chip A3 examples/window_barrier.py
"""

import numpy as np

import hcclsim
from hcclsim import asc, host

SLOT = 8  # words: one block for each rank


class Tiling(asc.Struct):
    init: asc.Mc2InitTiling


def words_at(address):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(address.cast(asc.int32))
    return tensor


@asc.jit
def window_barrier(tokens, token, tiling):
    hccl = asc.Hccl()
    hccl.init_v2(asc.get_hccl_context(0), tiling)
    rank, ranks = hccl.get_rank_id(), hccl.get_rank_dim()
    own, seen = (asc.LocalTensor(asc.int32, addr=4 * at, tile_size=SLOT) for at in (0, SLOT))

    asc.duplicate(own, token, SLOT)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    for peer in range(ranks):
        asc.data_copy(words_at(hccl.get_windows_in_addr(peer))[rank * SLOT], own, SLOT)

    window = words_at(hccl.get_windows_in_addr(rank))
    for peer in range(ranks):
        while True:
            asc.data_copy(seen, window[peer * SLOT], SLOT)
            asc.pipe_barrier(asc.PipeID.PIPE_ALL)
            if seen.get_value(0) != 0:
                break
        asc.data_copy(words_at(tokens)[peer * SLOT], seen, SLOT)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)


def main():
    world, tiling = hcclsim.world(), Tiling()
    command = asc.HcclCMDType.HCCL_CMD_ALLTOALL
    host.Mc2CcTilingConfig(world.name, command, "AlltoAll=level0:fullmesh").get_tiling(tiling.init)
    tokens = np.zeros((world.size, SLOT), np.int32)

    launch = window_barrier[1](tokens, 1 + world.rank, tiling)

    assert tokens[:, 0].tolist() == list(range(1, world.size + 1))
    if world.rank == 0:
        print(f"every rank has every token after {launch.time_us:.2f} us")
    return launch


if __name__ == "__main__":
    main()
