"""Serves a C++ kernel's scalar accesses: GetValue, SetValue and raw pointers. See accesses.h.

The model makes an access that misses just as it does a Python kernel's. A core that keeps missing
in one memory is then granted the bytes around it until its next call, and its accesses there
arrive here in bulk. A grant leaves out each byte for which a check could find something.

A raw access to GM is made by the compiled code after its hook, in the arena's staging view. For a
load, the model first puts the bytes there. A store is open until the model fetches them from there.
"""

import ctypes
import struct
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple, Protocol

import numpy as np

from hcclsim._cpp.runtime.addresses import Addresses
from hcclsim._cpp.runtime.arena import Arena
from hcclsim._cpp.runtime.library import Library
from hcclsim._data import dtypes, pages
from hcclsim._data.dtypes import Bytes, DataType
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.buffers.local_memory import own_ub
from hcclsim._device.isa.copy import scalars
from hcclsim._device.isa.register.function import VectorFunction
from hcclsim._device.isa.register.ordering import SCALAR_LOAD, SCALAR_STORE
from hcclsim._device.machine.call import Call, current_core
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.data_cache import DataCache
from hcclsim._device.machine.extension import Extension
from hcclsim._device.memory.spaces import Memory, Pointer, Region, Space
from hcclsim._device.memory.storage import Storage

_NAMES = "raw load", "raw store", "GetValue", "SetValue", "operator()", "operator()"  # by kind
_RAW_LOAD, _STORE, _FLUSH, _FIND_UB = 0, 1, 6, 7
_RAW_KEY, _GLOBAL_KEY, _FIRST_HANDLE = 0, -1, 1 << 32
_GRANT_BYTES, _MAX_GRANTS, _MAX_ENTRIES, _MAX_DEPTH = 16384, 16, 64, 64
_MISSES_TO_GRANT = 4  # Fewer accesses than these cost less than a grant does.
_FIRST_GRANT_BYTES = 256  # It doubles with each further miss.
_MISSES_AFTER_SPIN = 512  # A spin shows itself to the model in these.
_WORDS = {1: dtypes.uint8, 2: dtypes.uint16, 4: dtypes.uint32, 8: dtypes.uint64}
_Word = ctypes.c_int64
_Serve = ctypes.PYFUNCTYPE(None, ctypes.POINTER(_Word))
_MISS_WORDS = 14  # Its callers follow them.
_ENTRY = struct.Struct("6q")


class _Entry(ctypes.Structure):
    _fields_ = (
        ("head", _Word * 6),
        ("callers", _Word * _MAX_DEPTH),
        ("is_touched", ctypes.c_char * _GRANT_BYTES),
    )


class _Log(ctypes.Structure):
    _fields_ = (
        ("serve", _Serve),
        *(
            (name, _Word)
            for name in ("spans", "grant_count", "entry_count", "has_open_store", "ub")
        ),
        ("grants", _Word * 5 * _MAX_GRANTS),
        ("entries", _Entry * _MAX_ENTRIES),
    )


class _Grant(NamedTuple):
    key: int
    start: int  # as the C++ side counts
    pointer: Pointer
    data: Bytes
    denied: Bytes
    version: tuple[int, bool]
    is_constant: bool  # Its bytes are a tiling's or a context's, whose loads are not recorded.
    words: tuple[int, ...]  # as the C++ side has it


class Session(Protocol):
    def attempt(self, callers: tuple[int, ...], stack: int, work: Callable[[], None]) -> bool:
        """Do work for the C++ code whose variables start at `stack`. False once it has failed."""

    def local_pointer(self, handle: int, position: int) -> Pointer: ...


class ScalarAccesses(Extension[Core]):
    def start(self, library: Library, addresses: Addresses, session: Session) -> None:
        arena = self.owner.kernel_run.gm.backing
        assert isinstance(arena, Arena)
        self._library, self._addresses, self._session = library, addresses, session
        self._arena, self._log = arena, _Log.from_address(library.access_log)
        self._log.serve, self._log.spans = _SERVE, ctypes.addressof(pages.RESERVED)
        self._grants: list[_Grant] = []
        self._misses: dict[tuple[Memory, int], int] = {}  # since the last call, by memory and key
        self._ungranted = 0  # This many more misses get no grant, so that a spin can be seen.
        self.open_store: tuple[int, int] | None = None  # Its value is still in the staging view.

    def serve(self, miss: "ctypes._Pointer[_Word]") -> None:
        _, *access, stack, misses, is_spin, store, store_size, depth = miss[:_MISS_WORDS]
        callers = tuple(miss[_MISS_WORDS : _MISS_WORDS + depth])
        if not misses:
            self._grants, self._misses, self._ungranted = [], {}, 0
        if is_spin:
            self._ungranted = _MISSES_AFTER_SPIN
        work = partial(self._serve, callers, (store, store_size), *access)
        if self._session.attempt(callers, stack, work):
            miss[0] = True
            return
        self._log.grant_count = self._log.has_open_store = 0
        self._take_entries()
        _, key, address, *_ = access
        if key == _RAW_KEY and self._addresses.is_gm(address):
            self._arena.staged(address, 1 << 12)  # A destructor goes on to make its access.

    def _serve(
        self,
        callers: tuple[int, ...],
        last_store: tuple[int, int],
        kind: int,
        key: int,
        address: int,
        size: int,
        alignment: int,
        type_name: int,
        value: int,
    ) -> None:
        core, log = self.owner, self._log
        log.grant_count = log.ub = 0
        if log.entry_count or self.open_store:
            self._flush()
        if kind == _FLUSH:
            return
        if self._ungranted:
            self._grants = []
        # In a copy of a struct, g++ announces the store and then the load before it makes either.
        store_address, store_size = last_store
        if kind == _RAW_LOAD and store_size and self._addresses.is_gm(store_address):
            self.open_store = last_store
        elif self._grants:
            core.extension(DataCache).make_room()
        if kind == _FIND_UB:
            log.ub = self._addresses.of_local(Pointer(own_ub(core), 0, dtypes.uint8))
            self._resume()
            return
        call = Call(_NAMES[kind], core, self._library.call_site(callers))
        pointer = self._locate(call, key, address, _dtype(type_name) or _WORDS[alignment])
        if core.vector_function:
            self._in_vector_function(call, kind, pointer, size)
            self._resume()
            return
        is_constant = kind == _RAW_LOAD and self._is_constant(pointer, size)
        data: Bytes | None
        if is_constant:
            data = pointer.memory.data[pointer.offset : pointer.offset + size]
        else:
            data = self._access(call, kind, pointer, size, value)
        self._resume()
        if data is not None and pointer.memory.shared and (self._grants or not value):
            self._arena.staged(address, size)[:] = data
        self._consider_grant(key, address, pointer, is_constant)

    def _access(
        self, call: Call, kind: int, pointer: Pointer, size: int, value: int
    ) -> Bytes | None:
        """Make one access, and return its bytes if they are known."""
        self.owner.kernel_run.scheduler.preempt()
        if not kind & _STORE:
            data = scalars.load_bytes(call, pointer, size)
            if value:
                ctypes.memmove(value, data.tobytes(), size)
            return data
        if value:
            data = np.frombuffer(ctypes.string_at(value, size), np.uint8)
            scalars.store_scalar(call, pointer, data)
            return data
        scalars.announce_store(call, pointer, size)
        if pointer.memory.shared:
            self.open_store = pointer.address, size
        return None

    def _locate(self, call: Call, key: int, address: int, dtype: DataType) -> Pointer:
        if key != _RAW_KEY and self.owner.vector_function:
            Call.begin(call.name)  # It reports the misuse.
        if key > 0:
            handle, position = (key, 0) if key >= _FIRST_HANDLE else (0, key - 1)
            base = self._session.local_pointer(handle, position)
            return Pointer(base.memory, address, dtype, base.buffer)
        if key == _GLOBAL_KEY and abs(address) < _FIRST_HANDLE:
            raise UsageError(
                f"{call.name}'s tensor has no address yet; call its set_global_buffer first"
            )
        pointer = self._addresses.resolve(address, dtype)
        if key == _GLOBAL_KEY and not pointer.memory.shared:
            raise UsageError(f"a GlobalTensor is given an address in {pointer.memory.name}")
        return pointer

    def _is_constant(self, pointer: Pointer, size: int) -> bool:
        """Tilings and Hccl contexts cost nothing to read, just as a Python kernel's Structs."""
        storage = pointer.memory.shared
        return (
            pointer.memory in self.owner.kernel_run.gm.constants
            and isinstance(storage, Storage)
            and not (storage.history.is_written or self._ungranted)
            and 0 <= pointer.offset <= pointer.memory.data.size - size
        )

    def _in_vector_function(self, call: Call, kind: int, pointer: Pointer, size: int) -> None:
        function: VectorFunction = self.owner.vector_function
        step, port, start = function.step(call.name, call.source), function.port, pointer.offset
        alignment = pointer.dtype.sizeof()
        if kind & _STORE:  # The compiled code then replaces these bytes.
            old = Region(port.peek(step, pointer, start, size).data)
            port.store(step, pointer, start, old, alignment, [], SCALAR_STORE)
        else:
            loaded = port.load(step, pointer, start, size, alignment, [], SCALAR_LOAD)
            port.require_clean(step, loaded, "reach scalar code")

    def _take_entries(self) -> list[tuple[int, int, int, int, tuple[int, ...], bytes]]:
        log, taken = self._log, []
        for entry in log.entries[: log.entry_count]:
            grant, kind, count, first, end, depth = _ENTRY.unpack_from(entry)
            marks = ctypes.addressof(entry) + _Entry.is_touched.offset + first
            callers = tuple(entry.callers[:depth])
            taken.append((grant, kind, count, first, callers, ctypes.string_at(marks, end - first)))
            ctypes.memset(marks, 0, end - first)
        log.entry_count = 0
        return taken

    def _flush(self) -> None:
        """Everything leaves the log and the staging view first, since other cores may then run."""
        core, accesses = self.owner, []
        if self.open_store:
            address, size = self.open_store
            core.extension(DataCache).overwrite(address, self._arena.staged(address, size))
            self.open_store, self._log.has_open_store = None, False
        for number, kind, count, first, callers, is_touched in self._take_entries():
            if not (grant := self._grants[number]).is_constant:
                call = Call(_NAMES[kind], core, self._library.call_site(callers))
                stored = grant.data[first:][: len(is_touched)].copy() if kind & _STORE else None
                accesses.append((call, grant.pointer.shift(first), is_touched, count, stored))
        for each in accesses:
            scalars.note_accesses(*each)

    def _resume(self) -> None:
        """Restore what still holds of the core's view. No other core may run after this."""
        is_intact = self._arena.claim(self)
        if self._grants:
            self._grants = [
                each
                for each in self._grants
                if is_intact and each.version == _version(each.pointer.memory)
            ]
            self._publish()
        if self.open_store:
            address, size = self.open_store
            self.owner.extension(DataCache).copy_to(address, self._arena.staged(address, size))
            self._log.has_open_store = True

    def _consider_grant(self, key: int, address: int, pointer: Pointer, is_constant: bool) -> None:
        """Grant the bytes around a miss, if the core has missed often enough in their memory."""
        memory, buffer, offset = pointer.memory, pointer.buffer, pointer.offset
        misses = self._misses[memory, key] = self._misses.get((memory, key), 0) + 1
        if self._ungranted:
            self._ungranted -= 1
            return
        is_here = memory.space is Space.UB or isinstance(memory.shared, Storage)
        if misses < _MISSES_TO_GRANT or not is_here or (buffer and buffer.freed is not None):
            return
        others = [
            g for g in self._grants if g.key != key or not 0 <= address - g.start < g.data.size
        ]
        if len(others) < len(self._grants) and misses.bit_count() > 1:
            return  # The byte is denied, so a new grant is tried only when the misses double.
        size = min(_FIRST_GRANT_BYTES << min(misses - _MISSES_TO_GRANT, 16), _GRANT_BYTES)
        start = offset - offset % size
        end = min(start + size, memory.data.size)
        if buffer:
            start, end = max(start, buffer.start), min(end, buffer.end)
        elif key == _RAW_KEY and not memory.shared:
            start, end = self._addresses.between_buffers(pointer, start, end)
        if not start <= offset < end:
            return
        pointer, address = pointer.shift(start - offset), address + start - offset
        data, denied = scalars.preview(self.owner, pointer, end - start)
        if memory.shared:
            data, view = self._arena.staged(address, data.size), data
            data[:] = view
        if is_constant:
            denied |= scalars.NO_STORE
        words = key, address, address + data.size, data.ctypes.data, denied.ctypes.data
        grant = _Grant(key, address, pointer, data, denied, _version(memory), is_constant, words)
        self._grants = [*others[1 - _MAX_GRANTS :], grant]
        self._publish()

    def _publish(self) -> None:
        for row, grant in zip(self._log.grants, self._grants, strict=False):
            row[:] = grant.words
        self._log.grant_count = len(self._grants)


def _version(memory: Memory) -> tuple[int, bool]:
    """A grant holds for as long as this stays the same."""
    if isinstance(storage := memory.shared, Storage):
        return storage.version, storage.history.is_written
    return 0, False


@cache
def _dtype(name: int) -> DataType | None:
    return getattr(dtypes, ctypes.string_at(name).decode()) if name else None


_SERVE = _Serve(lambda miss: current_core("a C++ kernel").extension(ScalarAccesses).serve(miss))
