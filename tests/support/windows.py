"""The pieces of a flag protocol."""

from hcclsim import asc
from support import drain, gm, ub

FLAGS = 1 << 16  # Where they start in a window, in int32.


def window(hccl, rank):
    return hccl.get_windows_in_addr(rank).cast(asc.int32)


def put(address, value):
    asc.duplicate(local := ub(asc.int32, 8), value, 8)
    drain()
    asc.data_copy(gm(address), local, 8)
    drain()


def get(address):
    asc.data_copy(local := ub(asc.int32, 8, at=64), gm(address), 8)
    return local.get_value(0)


def await_flag(address, value):
    while get(address) < value:
        pass


def barrier(hccl, epoch):
    rank, size = hccl.get_rank_id(), hccl.get_rank_dim()
    for peer in range(size):
        put(window(hccl, peer) + FLAGS + 8 * rank, epoch)
    for peer in range(size):
        await_flag(window(hccl, rank) + FLAGS + 8 * peer, epoch)


def all_gather(hccl, seen, epoch, half):
    rank, size = hccl.get_rank_id(), hccl.get_rank_dim()
    for peer in range(size):
        put(window(hccl, peer) + 1024 * half + 8 * rank, 10 * epoch + rank)
    barrier(hccl, epoch)
    seen.append([get(window(hccl, rank) + 1024 * half + 8 * peer) for peer in range(size)])
