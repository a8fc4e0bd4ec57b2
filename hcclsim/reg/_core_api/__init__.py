"""The C API outside vector functions: core identity, copies, synchronisation and UB arithmetic.

A `__gm__` pointer is a GlobalAddress or a GlobalTensor, and a `__ubuf__` pointer a LocalTensor.
"""

from collections.abc import Callable
from typing import Any

from hcclsim._data.enums import MemDsbT, PipeID
from hcclsim._device.isa.sync.events import EVENT_IDS
from hcclsim.reg._core_api import copies, sync, system, vector
from hcclsim.reg._core_api.overloads import functions

CALLS: dict[str, Callable[..., Any]] = functions(
    system.OVERLOADS, copies.OVERLOADS, sync.OVERLOADS, vector.OVERLOADS
)
CONSTANTS: dict[str, object] = {
    **PipeID.__members__,
    **sync.LockMode.__members__,
    **{f"EVENT_ID{index}": index for index in range(EVENT_IDS)},
    **{f"DSB_{kind.name}": kind for kind in MemDsbT},
}
