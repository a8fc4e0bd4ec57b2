"""Which npu indices exist, and which is the current one.

An index is only a label: all of a process's devices are its own host memory.
"""

import operator
import os
import threading
from typing import Any

import torch

from hcclsim._data.usage import describe
from hcclsim._job import context
from hcclsim._torch.device.errors import DeviceError, call_torch

NPU = "npu"
_MOST_DEVICES = 128  # torch keeps an index in a signed byte.


class _Selection(threading.local):
    """A thread that has selected no device follows the main thread."""

    index: int | None = None


_selection = _Selection()
_main_index = 0
_count: int | None = None
_used: set[int] = set()  # The indices that this process has selected or named.
os.register_at_fork(after_in_child=_used.clear)
_type_names = {NPU}


def set_device_count(count: int) -> None:
    """For a process whose environment does not give the number of ranks on this host."""
    global _count
    _count = count


def device_count() -> int:
    """The number of ranks on this host, so that a script can start one process for each."""
    ranks = os.environ.get("LOCAL_WORLD_SIZE", "")
    return min(_count or (int(ranks) if ranks.isdecimal() else 1), _MOST_DEVICES)


def is_initialized() -> bool:
    """If not, a DeviceMesh selects the device of LOCAL_RANK."""
    return bool(_used)


def init() -> None:
    checked(current_device())


def current_device() -> int:
    return _current_index()


def _current_index() -> int:
    """torch.compile cannot trace the function that `torch.npu` exposes, but can trace this one."""
    index = _selection.index
    return _main_index if index is None else index


def set_device(device: Any) -> None:
    """Make `device` current in this thread. A negative index changes nothing."""
    global _main_index
    if isinstance(device, int) and device < 0:
        return
    _selection.index = index_of(device)
    if threading.current_thread() is threading.main_thread():
        _main_index = _selection.index


def exchange_device(device: Any) -> int:
    """Make `device` current, and return the index that was."""
    previous = current_device()
    set_device(device)
    return previous


def also_accept(type_name: str) -> None:
    """Take devices of another type for npu devices."""
    _type_names.add(type_name)


def is_npu(device: Any) -> bool:
    """Whether a `device=` argument names an npu. A bare index does."""
    if isinstance(device, str):
        return device.partition(":")[0] in _type_names
    if isinstance(device, torch.device):
        return device.type in _type_names
    return type(device) is int


def index_of(device: Any) -> int:
    """The index that an integer, a string or a torch.device names. None is the current one."""
    if isinstance(device, str):
        device = call_torch(torch.device, device)
    if isinstance(device, torch.device):
        if device.type not in _type_names:
            raise DeviceError(f"expected an npu device, not {device}")
        device = device.index
    if device is None:
        return checked(_current_index())
    if not hasattr(device, "__index__"):
        raise DeviceError(f"expected an npu device or its index, not {describe(device)}")
    return checked(operator.index(device))


def checked(index: int) -> int:
    """Refuse an index that this host lacks. A device that the job leaves unused is valid too."""
    if index in _used:
        return index
    if not 0 <= index < device_count():
        in_server = context.chip()._timing.layout.ranks_per_server
        count = min(max(device_count(), in_server), _MOST_DEVICES)
        if not 0 <= index < count:
            raise DeviceError(
                f"there is no npu:{index}: this host has npu:0 to npu:{count - 1}. "
                "Select a device by LOCAL_RANK, not by the global rank"
            )
    _used.add(index)
    return index


def with_index(device: Any) -> Any:
    """Spell out an npu device's index, which torch would take for 0. Others stay as they are."""
    return torch.device(NPU, index_of(device)) if is_npu(device) else device
