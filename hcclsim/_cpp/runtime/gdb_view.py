"""Tells gdb where a core's memories are. `_cpp/gdb/memory.py` reads it.

gdb could instead call the simulator, but then looking would run code in the rank, and on some CPUs
gdb cannot make such calls. So the view is made anew whenever the core goes back to its C++ code.
"""

import ctypes
import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from hcclsim._comm.windows.directory import Windows
from hcclsim._cpp.runtime.accesses import ScalarAccesses
from hcclsim._cpp.runtime.values import Values
from hcclsim._data import dtypes
from hcclsim._data.dtypes import DataType
from hcclsim._data.element_lists import ElementType
from hcclsim._device.isa.debugging.peeking import ON_ANOTHER_RANK, element_type, stale_tags
from hcclsim._device.isa.register.registers import VECTOR_TYPES
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.data_cache import DataCache
from hcclsim._device.memory.spaces import SPACE_OF, Region
from hcclsim._device.memory.storage import Storage

_MAX_REGISTERS = 64  # Each pass of a loop makes new ones, and only the latest are in scope.
# gdb tells frames apart by their addresses, and all greenlets have their stacks at the same ones.
# Without a gap for each core, `next` could end on another core that runs the same line.
_STACK_GAP_BYTES = 4112


def element_types() -> dict[str, ElementType]:
    """By the names that `type_name` gives in scalars.h, and by those of the registers."""
    types = {name: each for name, each in vars(dtypes).items() if isinstance(each, DataType)}
    types |= {register.__name__: each for each, register in VECTOR_TYPES.items()}
    types["vector_bool"] = dtypes.uint8
    return {name: element_type(each) for name, each in types.items()}


class GdbView:
    def __init__(self, core: Core, windows: Windows, values: Values) -> None:
        self._core, self._windows, self._values = core, windows, values
        self.text = (ctypes.c_int64 * 2)()  # Its address and its length.
        self.stack_gap = core.kernel_run.scheduler.current.order * _STACK_GAP_BYTES
        self.refresh()

    def refresh(self) -> None:
        core = self._core
        dirty = core.extension(DataCache).dirty_lines() if DataCache in core.extensions else ()
        view = {
            "core": core.name,
            "stale_tags": stale_tags(core),
            "local": dict(self._local_memories()),
            "global": list(self._global_memories()),
            "dirty_lines": [
                (address, data.size, data.ctypes.data, is_stored.ctypes.data)
                for address, data, is_stored in dirty
            ],
            "open_store": core.extension(ScalarAccesses).open_store,
            "registers": dict(self._registers()),
        }
        self._buffer = ctypes.create_string_buffer(json.dumps(view).encode())
        self.text[:] = [ctypes.addressof(self._buffer), len(self._buffer) - 1]

    def _local_memories(self) -> Iterator[tuple[int, dict[str, Any]]]:
        for position, space in SPACE_OF.items():
            entry: dict[str, Any] = {"position": position.name, "name": space.name}
            entry |= {"size": space.size(self._core.chip), "data": 0, "tags": 0, "ready": 0}
            if (memory := self._core._memories.get(space)) and memory.poison is not None:
                entry["data"], entry["tags"] = memory.data.ctypes.data, memory.poison.ctypes.data
                entry["ready"] = memory.ready
            yield int(position), entry

    def _global_memories(self) -> Iterator[dict[str, Any]]:
        for memory in self._core.kernel_run.gm.allocations:
            assert isinstance(memory.shared, Storage)
            place = {"name": memory.name, "origin": memory.origin, "size": memory.data.size}
            yield place | _contents(memory.shared, memory.base)
        for name, origin, size, storage in self._windows.places():
            place = {"name": name, "origin": origin, "size": size}
            yield place | (_contents(storage, 0) if storage else {"absent": ON_ANOTHER_RANK})

    def _registers(self) -> Iterator[tuple[int, tuple[str, str]]]:
        for handle, register in islice(reversed(self._values.registers.items()), _MAX_REGISTERS):
            if isinstance(value := register._cell.peek(), Region):
                tags = b"" if value.poison is None else value.poison.tobytes()
                yield handle, (value.data.tobytes().hex(), tags.hex())


def _contents(storage: Storage, start: int) -> dict[str, Any]:
    """A shadow keeps each tag XOR the initial one."""
    shadow = storage.shadow
    return {
        "data": storage.data.ctypes.data + start,
        "tags": shadow._marks.ctypes.data + start if shadow.is_used else 0,
        "initial_tag": int(shadow._initial),
    }
