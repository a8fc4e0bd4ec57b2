"""Which memory a position names on this core, and the checks of what is placed in it."""

from dataclasses import replace

from hcclsim._data.arithmetic import round_up
from hcclsim._data.dtypes import DATA_BLOCK, uint8
from hcclsim._data.enums import TPosition
from hcclsim._data.kernel_types import CoreKind
from hcclsim._data.usage import UsageError
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.machine.kernel_run import KernelRun
from hcclsim._device.memory.spaces import SPACE_OF, Buffer, Memory, Pointer, Space
from hcclsim._diagnostics.wording import counted
from hcclsim._rules.memory import LOCAL_MEMORY_FULL


class _SharedMemories(Extension[KernelRun]):
    """Memories that several cores of a mixed block use, each through a view of its own."""

    def __init__(self, owner: KernelRun) -> None:
        super().__init__(owner)
        # By block, then by space and sub-block.
        self._views: dict[int, dict[tuple[Space, int], dict[Core, Memory]]] = {}

    def view(self, core: Core, space: Space, sub_block: int = 0) -> Memory:
        views = self._views.setdefault(core.block, {}).setdefault((space, sub_block), {})
        if not views:
            self._forget_finished_blocks()
            views[core] = self.owner.new_local_memory(space, core)
            views[core].initialise(views[core].data.size)
        if core not in views:
            views[core] = replace(next(iter(views.values())), owner=core)
        return views[core]

    def _forget_finished_blocks(self) -> None:
        kernel_run = self.owner
        for block in list(self._views):
            if all(
                kernel_run.left.issuperset(kernel_run.core_names(kind, block)) for kind in CoreKind
            ):
                del self._views[block]


def local_memory(call: Call, position: TPosition) -> Memory:
    """The memory at a position. Any core may name it, but only the right kind may access it."""
    return memory_of(call.core, SPACE_OF[position])


def memory_of(core: Core, space: Space) -> Memory:
    if space is Space.L1 and core.kernel_run.shape.aics and core.kernel_run.shape.aivs:
        return core.kernel_run.extension(_SharedMemories).view(core, space)
    return own_ub(core) if space is Space.UB else core.memory(space)


def own_ub(core: Core) -> Memory:
    """A vector core's UB. On the 950, its cube core may write to it too."""
    if core.kind is CoreKind.AIV and core.kernel_run.shape.aics and core.chip._has.cube_reaches_ub:
        return vector_cores_ub(core, core.sub_block)
    return core.memory(Space.UB)


def vector_cores_ub(core: Core, sub_block: int) -> Memory:
    """The UB of one vector core of the block, as `core` sees it."""
    return core.kernel_run.extension(_SharedMemories).view(core, Space.UB, sub_block)


def in_vector_cores_ub(call: Call, pointer: Pointer, sub_block: int) -> Pointer:
    """A cube core's tensor in UB names only an address. This is that place in a vector core."""
    count = call.core.kernel_run.shape.aivs
    if not 0 <= sub_block < count:
        raise UsageError(
            f"{call.name} writes to the UB of sub-block {sub_block}, but the kernel's type gives "
            f"each cube core {counted(count, 'vector core')}"
        )
    return pointer._replace(memory=vector_cores_ub(call.core, sub_block))


def require_owner(call: Call, pointer: Pointer) -> None:
    """UB belongs to the vector cores, and every other local memory to the cube cores."""
    space = pointer.memory.space
    if space is not Space.GM:
        kind = CoreKind.AIV if space is Space.UB else CoreKind.AIC
        if call.core.kind is not kind:
            call.require_core(kind, f"{space.name} in {call.name}")


def require_room(call: Call, memory: Memory, used: int) -> None:
    if used > memory.data.size:
        call.report(
            LOCAL_MEMORY_FULL,
            f"{call.name} brings the buffers in {memory.name} to {used} bytes, but the "
            f"{call.core.chip.name} has {memory.data.size}",
            hint="use smaller tiles or fewer buffers",
        )


def place(call: Call, memory: Memory, start: int, length: int, name: str) -> Pointer:
    """A buffer of `length` bytes, rounded up to 32."""
    end = start + round_up(length, DATA_BLOCK)
    return Pointer(memory, start, uint8, Buffer(name, start, end, call.source, length))
