"""The device guard, through which torch's C++ side asks which device and stream are current.

torch's guard for Python backends calls into Python from a destructor. When a backward hook has
raised, that call fails, and the process would abort in place of showing the hook's error.
"""

import ctypes
from typing import Any

import torch

from hcclsim._torch import internals

_PRIVATE_USE_1 = torch.autograd.DeviceType.PrivateUse1
_POINTER_BYTES = ctypes.sizeof(ctypes.c_void_p)
_HEADER_SLOTS = 2  # A C++ class's table of methods is preceded by an offset and its type.
_Table = ctypes.c_void_p * (_HEADER_SLOTS + 48)  # The guard has about 25 methods.


def keep_python_out_of_unwinding() -> None:
    """Give the registered guard the CPU guard's exchangeStream, which does nothing.

    Autograd calls that method while it unwinds from a hook, with Python's error still set.
    """
    if not internals.KNOWS_GUARD_LAYOUT:
        return
    guards = internals.device_guards()
    ours, cpus = guards[int(_PRIVATE_USE_1)], guards[int(torch.autograd.DeviceType.CPU)]
    table = _Table.from_buffer_copy(_table_of(ours))
    slot = _HEADER_SLOTS + internals.EXCHANGE_STREAM_SLOT
    table[slot] = _table_of(cpus)[slot]
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(table))  # The guard outlives every module.
    methods = ctypes.addressof(table) + _HEADER_SLOTS * _POINTER_BYTES
    ctypes.c_size_t.from_address(ours).value = methods


def _table_of(guard: int) -> Any:
    methods = ctypes.c_size_t.from_address(guard).value
    return _Table.from_address(methods - _HEADER_SLOTS * _POINTER_BYTES)
