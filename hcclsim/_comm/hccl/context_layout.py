"""The bytes behind GetHcclContext. Kernels lay their own structs over them.

The vendor documents no layout. These offsets are those that shipped kernels rely on.
"""

import struct
from collections.abc import Callable

from hcclsim._comm.hccl.server import Domain
from hcclsim._comm.windows.layout import WindowKind
from hcclsim._data.chips import Chip
from hcclsim._data.hccl import HCCL_MAX_RANK_NUM
from hcclsim._device.memory.spaces import Memory

CONTEXT_BYTES = 32 << 10  # It holds the A3's tables for the largest group. The rest is zeros.
_WINDOW_TABLES = {WindowKind.INPUT: 32, WindowKind.OUTPUT: 288}  # On the A2 and the 950.
_A3_OWN_WINDOWS, _A3_PEER_COUNT, _A3_PEER_TABLE = 32, 2980, 2984
_A3_PEER_ENTRY_BYTES, _A3_RECORD_BYTES = 16, 64
_A3_RECORDS = 8 << 10

WindowAddress = Callable[[int, WindowKind], int]


def fill_context(
    context: Memory, chip: Chip, domain: Domain, workspace: Memory, window: WindowAddress
) -> None:
    members, own = domain.stream.members, domain.stream.rank

    def put(offset: int, layout: str, *fields: object) -> None:
        struct.pack_into(f"<{layout}", context.data.data, offset, *fields)

    put(0, "QQIIQ", workspace.origin, workspace.data.size, own, len(members), WindowKind.INPUT.size)
    if not chip._has.status_window:
        for kind, table in _WINDOW_TABLES.items():
            for rank in range(min(len(members), HCCL_MAX_RANK_NUM)):
                put(table + 8 * rank, "Q", window(rank, kind))
        return
    inputs, outputs, status = (window(own, kind) for kind in WindowKind)
    name = domain.name.encode()
    put(_A3_OWN_WINDOWS, "QQ128sQQ", inputs, outputs, name, WindowKind.STATUS.size, status)
    put(_A3_PEER_COUNT, "I", len(members))
    for rank, world_rank in enumerate(members):
        record = _A3_RECORDS + rank * _A3_RECORD_BYTES
        put(_A3_PEER_TABLE + rank * _A3_PEER_ENTRY_BYTES, "QQ", 0, context.origin + record)
        put(record, "IIQQQ", rank, world_rank, *(window(rank, kind) for kind in WindowKind))


def fill_ccu_window(context: Memory, own_window: int) -> None:
    """For the CCU, the first output window is the rank's own, which AlltoAllvWrite fills."""
    struct.pack_into("<Q", context.data.data, _WINDOW_TABLES[WindowKind.OUTPUT], own_window)
