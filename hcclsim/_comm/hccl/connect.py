"""InitV2 and Init: gives an Hccl object the client that its server type and tiling call for."""

from hcclsim._comm.hccl.ccu import CcuClient
from hcclsim._comm.hccl.client import Client
from hcclsim._comm.hccl.context_layout import fill_ccu_window
from hcclsim._comm.hccl.contexts import Contexts
from hcclsim._comm.hccl.queue_mode import QueueClient
from hcclsim._comm.hccl.server import Server, Session
from hcclsim._comm.hccl.tiling import Slots
from hcclsim._comm.windows.layout import WindowKind
from hcclsim._data.hccl import HcclServerConfig, HcclServerType
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.memory.spaces import Pointer
from hcclsim._rules import hccl_setup as rules


class _Objects(Extension[Core]):
    """The Hccl objects that one core has initialised, by server."""

    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        self.latest: dict[Server, Client] = {}


def connect(
    call: Call,
    server_type: HcclServerType,
    config: HcclServerConfig,
    context: Pointer | None,
    slots: Slots,
) -> Client | None:
    """Returns None if the initialisation fails."""
    core, is_ccu = call.core, server_type is HcclServerType.HCCL_SERVER_TYPE_CCU
    if is_ccu:
        call.require_chip(lambda chip: chip._has.ccu, "the CCU server")
    server = context and core.kernel_run.extension(Contexts).server_at(context)
    if not server:
        call.report(
            rules.BAD_HCCL_INIT,
            f"{call.name} is given {'an address that is no' if context else 'a null'} Hccl context",
            hint="pass asc.get_hccl_context(0); context 1 needs a second entry in `groups=`",
        )
        return None
    objects = core.extension(_Objects).latest
    previous = objects.get(server)
    if previous and not previous.finalized:
        call.report(
            rules.BAD_HCCL_INIT,
            f"{core.name} already has a live Hccl object on this context",
            hint="use one object per context, or finalize the first",
            also=[(previous.init.source, "the first is initialised here")],
        )
        return None
    # A new object belongs to the first session that this core has not seen end.
    number = server.sessions.index(previous.session) + 1 if previous else 0
    # A block that had to wait for a free core follows Finalize only by chance, so it skips no
    # session.
    for session in server.sessions[number:] if core.block < core.kernel_run.capacity else ():
        if session.finalize and session.finalize.event.precedes(core.scalar.vector_clock):
            number += 1
    if is_ccu and not server.sessions:
        assert context
        fill_ccu_window(
            context.memory,
            server.domain.window_address(server.windows, server.stream.rank, WindowKind.INPUT),
        )
    if number == len(server.sessions):
        server.sessions.append(Session(call, 0 if is_ccu else slots.header.debug_mode))
        _note_size(call, len(server.stream.members))
    kind: type[Client] = Client
    if is_ccu:
        kind = CcuClient
    elif slots.header.queue_num:
        kind = QueueClient
    objects[server] = kind(call, config, server, server.sessions[number], slots)
    return objects[server]


def _note_size(call: Call, ranks: int) -> None:
    chip = call.core.chip
    if ranks > chip._hccl.max_ranks:
        call.report(
            rules.WHAT_IF,
            f"this group has {ranks} ranks, but Hccl on the {chip.name} takes at most "
            f"{chip._hccl.max_ranks}, so this is a what-if run",
        )
