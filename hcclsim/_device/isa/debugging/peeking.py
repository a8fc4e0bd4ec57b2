"""The values behind a `repr`. Looking records no access, takes no time and breaks no rule."""

from functools import cache

import numpy as np
from greenlet import getcurrent

from hcclsim._data import dtypes
from hcclsim._data.dtypes import Bytes, DataType
from hcclsim._data.element_lists import Elements, ElementType, bytes_to_read, listed, tensor_text
from hcclsim._device.isa.numerics.conversion import to_float64
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.data_cache import DataCache
from hcclsim._device.memory.poison import NEVER_WRITTEN
from hcclsim._device.memory.spaces import Pointer, Region
from hcclsim._device.memory.storage import Storage
from hcclsim._engine.boxes import Box

ON_ANOTHER_RANK = "its values are on that rank"
_ENTRIES = 64  # This shows the whole of a register of floats.


@cache
def element_type(dtype: DataType) -> ElementType:
    if dtype.bits > 8:
        code = "f" if dtype is dtypes.bfloat16 else dtype.numpy.char
        return ElementType(dtype.name, dtype.bits, code)
    patterns = np.arange(1 << dtype.bits, dtype=np.uint8)
    values = to_float64(patterns.view(dtype.numpy), dtype).tolist()
    table = [str(each if dtype.is_float else int(each)) for each in values]
    return ElementType(dtype.name, dtype.bits, "", table)


def describe_memory(kind: str, pointer: Pointer, size: int | None, position: str = "") -> str:
    """The `repr` of a tensor or address. Without a size, it goes on to the allocation's end."""
    element, memory = element_type(pointer.dtype), pointer.memory
    where = f"at byte {pointer.offset} of {memory.name}"
    if position:
        where = f"in {position}, {where}"
    room = min(pointer.room, memory.data.size - pointer.offset)
    storage = memory.shared if isinstance(memory.shared, Storage) else None
    if pointer.offset < 0 or room < 0:
        values = "out of bounds"
    elif memory.shared and not storage:
        values = ON_ANOTHER_RANK
    elif storage and len(storage.names) > 1 and not _running_core():
        values = "its launch is over"  # Nothing keeps arrays that overlap alive after it.
    else:
        length, is_all = bytes_to_read(element, size, room)
        region = _in_gm(pointer, storage, length) if storage else _in_local(pointer, length)
        values = _listed(element, region, is_all)
    return tensor_text(kind, element, size, where, values)


def list_lanes(value: Region, dtype: DataType) -> str:
    return _listed(element_type(dtype), value, is_all=True)


def stale_tags(core: Core) -> list[int]:
    """The poison tags of bytes that a poll has read too early. Those are old, but are values."""
    return [tag for tag, origin in enumerate(core.kernel_run.poison.origins) if origin.is_stale]


def _running_core() -> Core | None:
    return getattr(getcurrent(), "owner", None)


def _listed(element: ElementType, region: Region, is_all: bool) -> str:
    tags = np.zeros_like(region.data) if region.poison is None else region.poison
    core = _running_core()
    is_unset = np.isin(tags, [0, *(stale_tags(core) if core else ())], invert=True)
    return listed(element, Elements(region.data.tobytes(), is_unset.tobytes(), is_all), _ENTRIES)


def _in_local(pointer: Pointer, length: int) -> Region:
    memory, start = pointer.memory, pointer.offset
    assert memory.poison is not None
    tags = memory.poison[start : start + length].copy()
    tags[max(memory.ready - start, 0) :] = NEVER_WRITTEN
    return Region(memory.data[start : start + length], tags)


def _in_gm(pointer: Pointer, storage: Storage, length: int) -> Region:
    """The newest bytes, and over them the stores that are still in the running core's cache."""
    data = pointer.memory.data[pointer.offset :][:length].copy()
    extent = Box(pointer.memory.base + pointer.offset, length)
    shadow = storage.shadow.peek(extent) if length else None
    tags: Bytes = np.zeros_like(data) if shadow is None else shadow[0]
    core = _running_core()
    if core and DataCache in core.extensions:
        for address, stored, is_stored in core.extension(DataCache).dirty_lines():
            places = np.flatnonzero(is_stored) + (address - pointer.address)
            is_inside = (places >= 0) & (places < length)
            data[places[is_inside]], tags[places[is_inside]] = stored[is_stored][is_inside], 0
    return Region(data, tags)
