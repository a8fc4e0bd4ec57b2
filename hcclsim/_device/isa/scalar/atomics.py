"""Atomic updates of one word of GM by scalar code. They go past the data cache.

Cores update a word in order of virtual time. Each update happens after the earlier updates of that
word, and so after everything that happened before those. That is how a counter or a lock orders
the work that it guards.
"""

from collections.abc import Callable
from enum import Enum
from typing import Annotated, Any

import numpy as np

from hcclsim._data import dtypes, special_values
from hcclsim._data.chips import Chip, on_950, on_a2_a3
from hcclsim._data.dtypes import Array
from hcclsim._device.isa.copy import scalars
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.kinds import whole
from hcclsim._device.isa.table.rows import ascendc, builtin, c_api
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import GmPointer
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.machine.polling import Polling
from hcclsim._device.memory.spaces import Pointer, Region
from hcclsim._device.memory.storage import Atomic, Storage
from hcclsim._engine.boxes import Box
from hcclsim._engine.history import UPDATE
from hcclsim._rules.job import UNSUPPORTED

Formula = Callable[..., Array]  # It takes the old value, and then the call's operands.

_NUMBERS = Types("", "i32 u32 i64 u64 f32")
_INTEGERS = Types("", "i32 u32 i64 u64")
_UNSIGNED = Types("", "u32 u64")
_GIVES_OLD = Cpp(returns="std::remove_cv_t<T>")


def _exchanged(old: Array, value: Array) -> Array:
    return value


def _swapped(old: Array, compare: Array, value: Array) -> Array:
    """Floats are compared by their bits (inferred)."""
    return value if old.tobytes() == compare.tobytes() else old


def _counted_up(old: Array, limit: Array) -> Array:
    return np.where(old >= limit, 0, old + 1)


def _counted_down(old: Array, limit: Array) -> Array:
    return np.where((old == 0) | (old > limit), limit, old - 1)


def _update(call: Call, formula: Formula, types: Types, word: Pointer, *operands: float) -> Any:
    dtype, memory, storage = word.dtype, word.memory, word.memory.shared
    types.require(call, dtype)
    if not isinstance(storage, Storage):
        call.report(
            UNSUPPORTED,
            f"{call.name} is not modelled on {memory.name}, which is another rank's",
            hint="add with set_atomic_add and a copy",
        )
    assert isinstance(storage, Storage)
    values = [dtypes.scalar(each, dtype, f"{call.name}'s value") for each in operands]
    call.core.kernel_run.scheduler.give_way()
    op = scalars.begin_past_cache(call, word)
    op.check(UPDATE, word, Box(word.offset, dtype.sizeof()))
    extent = Box(memory.base + word.offset, dtype.sizeof())

    # A loop that finds the same value again and again is a wait, in which others may run.
    _follow_updates(op, storage, extent)
    call.core.extension(Polling).read(call.source, op.pipe, memory, extent, is_cached=False)
    _follow_updates(op, storage, extent)
    fetched = storage.fetch(extent, op.viewpoint)
    op.require_clean(Region(fetched.data, fetched.tags), "reach scalar code")
    old = fetched.data[0].view(dtype.numpy).copy()
    with np.errstate(all="ignore"):
        new = formula(old, *values)
    # An update that changes nothing is not progress, and must not look like news to other cores.
    if new.tobytes() != old.tobytes():
        op.write(word, Region(new.view(np.uint8)), atomic=Atomic(dtype.name, "exchange"))
    return special_values.python_number(old)


def _follow_updates(op: Operation, storage: Storage, extent: Box) -> None:
    """Come after the atomic updates so far. A plain write stays withheld, as from any read."""
    assert op.core
    # Where another core's newest write is a plain one, its earlier updates are taken one by one.
    for newest in (True, False):
        while updates := [
            each
            for each in storage.withheld(extent, op.viewpoint, newest)
            if each.access.mode is UPDATE
        ]:
            op.core.extension(Polling).see(op.pipe, updates, op)


def _has_scalar_atomics(chip: Chip) -> bool:
    return chip._has.scalar_atomics


def _with_value(
    formula: Formula, types: Types, call: Call, address: GmPointer, value: float
) -> Any:
    """Combine `value` with a word of GM, in one step, and give what the word held."""
    return _update(call, formula, types, address, value)


def _compare_and_swap(
    formula: Formula, types: Types, call: Call, address: GmPointer, value1: float, value2: float
) -> Any:
    """Store `value2` if a word of GM holds `value1`, in one step, and give what the word held."""
    return _update(call, formula, types, address, value1, value2)


# Each row has the end of the C name, the formula, and the types in C and in AscendC.
_ROWS: tuple[tuple[str, Formula, Types, Types | None], ...] = (
    ("add", np.add, _NUMBERS, _NUMBERS),
    ("max", special_values.maximum, _NUMBERS, _NUMBERS),
    ("min", special_values.minimum, _NUMBERS, _NUMBERS),
    ("exch", _exchanged, _NUMBERS, _UNSIGNED),
    ("cas", _swapped, _NUMBERS, _UNSIGNED),
    ("sub", np.subtract, _NUMBERS, None),
    ("and", np.bitwise_and, _INTEGERS, None),
    ("or", np.bitwise_or, _INTEGERS, None),
    ("xor", np.bitwise_xor, _INTEGERS, None),
    ("inc", _counted_up, _UNSIGNED, None),
    ("dec", _counted_down, _UNSIGNED, None),
)


def _define(name: str, formula: Formula, in_c: Types, in_ascendc: Types | None) -> None:
    body = _compare_and_swap if formula is _swapped else _with_value
    options: dict[str, Any] = {"chips": _has_scalar_atomics, "cpp": _GIVES_OLD}
    c_api(f"asc_atomic_{name}", formula, in_c, types=in_c, **options)(body)
    if in_ascendc:
        names = f"Atomic{name.capitalize()}", f"atomic_{name}"
        ascendc(*names, formula, in_ascendc, types=in_ascendc, **options)(body)


for _row in _ROWS:
    _define(*_row)


class AtomicDtype(Enum):
    """The type in SetStoreAtomicConfig."""

    ATOMIC_NONE = 0
    ATOMIC_F32 = 1
    ATOMIC_F16 = 2
    ATOMIC_S16 = 3
    ATOMIC_S32 = 4
    ATOMIC_S8 = 5
    ATOMIC_BF16 = 6


class AtomicOp(Enum):
    """The operator in SetStoreAtomicConfig."""

    ATOMIC_SUM = 0


class StoreAtomicConfig(Extension[Core]):
    """The mode of the compiler's `st_atomic`, which is not modelled. Copies have their own."""

    type_code = operator_code = 0


@c_api("asc_set_store_atomic_config_v1", chips=on_a2_a3)
@c_api("asc_set_store_atomic_config_v2", chips=on_950)
def _set_store_config(
    call: Call, type: Annotated[int, whole(0, 7)], op: Annotated[int, whole(0, 3)]
) -> None:
    """As SetStoreAtomicConfig, with numbers."""
    config = call.core.extension(StoreAtomicConfig)
    config.type_code, config.operator_code = type, op


@ascendc("SetStoreAtomicConfig", cpp=Cpp("AtomicDtype type, AtomicOp op"))
def set_store_atomic_config(call: Call, type: AtomicDtype, op: AtomicOp) -> None:
    """Set the mode of atomic scalar stores. It does not make copies atomic."""
    _set_store_config(call, type.value, op.value)


@ascendc("GetStoreAtomicConfig", cpp=None)
def get_store_atomic_config(call: Call) -> tuple[int, int]:
    """The numbers of the type and the operator that SetStoreAtomicConfig was given."""
    config = call.core.extension(StoreAtomicConfig)
    return config.type_code, config.operator_code


@builtin("get_st_atomic_cfg")
@c_api("asc_get_store_atomic_config", cpp=None)
def _store_config_bits(call: Call) -> int:
    """The type of atomic scalar stores in bits 2:0, and their operator in bits 4:3."""
    type_code, operator_code = get_store_atomic_config(call)
    return operator_code << 3 | type_code
