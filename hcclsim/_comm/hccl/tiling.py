"""The tiling as Hccl reads it: one slot for each op type, and what a selected entry asks for."""

from dataclasses import dataclass

from hcclsim._comm.hccl.operations import Collective
from hcclsim._data.hccl import (
    CC_TILING_VERSION,
    HCCL_FAILED,
    HCCL_SUCCESS,
    INIT_TILING_VERSION,
    MAX_TILING_BYTES,
    NAME_BYTES,
    HcclCMDType,
    Mc2CcTiling,
    Mc2InitTiling,
)
from hcclsim._data.structs import KernelCopy, Struct
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, view
from hcclsim._diagnostics.source import CallSite
from hcclsim._diagnostics.wording import series
from hcclsim._network.schedules import algorithms
from hcclsim._rules import hccl_setup as rules

_KNOWN_TO_SERVER = ("fullmesh", "ring", "doublering", "pairwise")
_USED_BYTES = 280  # Older toolkits' Mc2CcTiling has only this many bytes.
_SKIP_FLAGS = {
    "skipLocalRankCopy": ("skip_local_rank_copy", 1, ("AllGather", "AlltoAll")),
    "skipBufferWindowCopy": ("skip_buffer_window_copy", 2, ("AllReduce", "AlltoAll")),
}


@dataclass
class Entry:
    """An Mc2CcTiling that SetCcTilingV2 has put in its op type's slot."""

    offset: int
    fields: Mc2CcTiling
    set_by: Call
    used: bool = False

    @property
    def note(self) -> tuple[CallSite, str]:
        """The line of a report that shows where the entry came from."""
        return self.set_by.source, "the tiling is selected here"

    def text(self, field: str) -> str:
        start = self.fields._offset + Mc2CcTiling._fields[field].offset
        text, _, _ = self.fields._storage[start : start + NAME_BYTES - 1].partition(b"\0")
        return text.decode(errors="replace")


Blob = Struct | Pointer  # a tiling in the kernel's own copy, or in GM


def _locate(blob: Blob) -> tuple[object, int, bytes]:
    """The tiling's storage, its offset there, and the bytes from there as the server sees them."""
    if isinstance(blob, Struct):
        storage = blob._storage
        whole = storage.original if isinstance(storage, KernelCopy) else storage
        return storage, blob._offset, bytes(whole[blob._offset :])
    length = min(blob.room, MAX_TILING_BYTES) if blob.offset >= 0 else 0
    return blob.memory, blob.offset, view(blob, max(length, 0)).data.tobytes()


class Slots:
    """The selected entry for each op type. An object initialised without a tiling has none."""

    def __init__(self, call: Call, tiling: Blob | None) -> None:
        self._init = call
        self._has_slots = tiling is not None
        self._holder, self._base, self._bytes = (
            _locate(tiling) if tiling is not None else (None, 0, b"")
        )
        self._slots: dict[int, Entry] = {}
        self.header = Mc2InitTiling.unpack(_padded(self._bytes, Mc2InitTiling.sizeof()))
        self.is_valid = self.header.version == INIT_TILING_VERSION or not self._has_slots
        if not self.is_valid:
            call.report(
                rules.BAD_INIT_TILING,
                f"{call.name} is given a tiling that does not start with a filled Mc2InitTiling",
                hint="make Mc2InitTiling the struct's first member, and fill it with "
                "Mc2CcTilingConfig.get_tiling",
            )

    def current(self, command: HcclCMDType) -> Entry | None:
        return self._slots.get(command)

    def select_offset(self, call: Call, offset: int) -> int:
        """SetCcTilingV2."""
        if not self._pairs_with(call, "InitV2"):
            return HCCL_FAILED
        return self._select(call, offset, self._bytes[offset:] if offset >= 0 else b"")

    def select_address(self, call: Call, entry: Blob | None) -> int:
        """SetCcTiling."""
        if not self._pairs_with(call, "Init"):
            return HCCL_FAILED
        if entry is None:
            call.report(rules.BAD_CC_TILING, f"{call.name} is given a null address")
            return HCCL_FAILED
        holder, start, data = _locate(entry)
        return self._select(call, start - self._base if holder is self._holder else -1, data)

    def _pairs_with(self, call: Call, init: str) -> bool:
        if self._init.name != init or not self._has_slots:
            call.report(
                rules.BAD_HCCL_INIT,
                f"{call.name} fails: the object was not initialised by {init} with a tiling",
                hint="pair init_v2 with set_cc_tiling_v2, or init(ctx, tiling) with set_cc_tiling",
                also=[(self._init.source, "initialised here")],
            )
            self.is_valid = False
        return self._init.name == init and self._has_slots

    def _select(self, call: Call, offset: int, data: bytes) -> int:
        """Like the hardware, it fails only if the bytes give no op type."""
        fields = Mc2CcTiling.unpack(_padded(data, Mc2CcTiling.sizeof()))
        op_type = fields.op_type
        registered = self.header.offset[: self.header.mc2_hcomm_cnt]
        known_op = 0 < op_type < HcclCMDType.HCCL_CMD_ALL
        if not (known_op and fields.version == CC_TILING_VERSION and len(data) >= _USED_BYTES):
            filled = series([str(at) for at in registered]) or "none"
            if self.is_valid:
                call.report(
                    rules.BAD_CC_TILING,
                    f"{call.name} is given offset {offset}, where there is no filled Mc2CcTiling "
                    f"(the filled ones are at: {filled})",
                    hint="pass asc.offsetof(Tiling, name) of an entry, and check that the host's "
                    "get_tiling returned 0 for it",
                )
            self.is_valid = False
        elif offset % 2**32 not in registered and self.is_valid:
            call.report(
                rules.BAD_CC_TILING,
                f"the Mc2CcTiling at offset {offset} is not listed in the Mc2InitTiling",
                hint="fill the Mc2InitTiling once, then each entry, from one Mc2CcTilingConfig",
                severity="warning",
            )
        if op_type >= HcclCMDType.HCCL_CMD_ALL:
            return HCCL_FAILED
        old = self._slots.get(op_type)
        if old and not old.used and old.offset != offset and known_op:
            call.report(
                rules.CC_TILING_OVERWRITTEN,
                f"the tiling at offset {offset} replaces the one at {old.offset}, which is for the "
                "same op type and was never used",
                hint="there is one slot per op type: set, prepare, and only then set the next",
                also=[(old.set_by.source, "the replaced one")],
            )
        self._slots[op_type] = Entry(offset, fields, call, bool(old and old.offset == offset))
        return HCCL_SUCCESS

    def capture(self, call: Call, command: HcclCMDType, group_name: str) -> Entry | None:
        """The entry that a Prepare made now runs with, whatever is set later."""
        if not self._has_slots:
            return Entry(0, Mc2CcTiling(), self._init)
        entry = self._slots.get(command)
        if entry is None:
            if self.is_valid:  # Otherwise the cause has already been reported.
                call.report(
                    rules.NO_CC_TILING,
                    f"{call.name} has no tiling: none for its op type was set on this object",
                    hint=f"call set_cc_tiling_v2 with an entry for {command.name} first",
                )
            return None
        entry.used = True
        if entry.text("group_name") != group_name:
            call.report(
                rules.WRONG_CC_TILING,
                f"{call.name}'s tiling names the group {entry.text('group_name')!r}, but the "
                f"context is that of {group_name!r}",
                hint="pass group.name to Mc2CcTilingConfig",
                also=[entry.note],
            )
        return entry


def _padded(data: bytes, size: int) -> bytes:
    return data[:size].ljust(size, b"\0")


def algorithm_of(call: Call, operation: Collective, entry: Entry) -> str:
    """Only the A3 reads algConfig, and only up to the first semicolon."""
    if not call.core.chip._has.kernel_algorithms or not entry.fields.version:
        return "fullmesh"
    known = {f"{operation.config_name}=level0:{a}": a for a in algorithms(operation.pattern)}
    config = entry.text("alg_config")
    algorithm = known.get(config.partition(";")[0])
    if algorithm not in _KNOWN_TO_SERVER:
        real = [repr(name) for name, each in known.items() if each in _KNOWN_TO_SERVER]
        call.report(
            rules.WHAT_IF if algorithm else rules.WRONG_CC_TILING,
            f"the A3's server knows no algConfig {config!r} for {call.name}"
            + (", so this is a what-if run" if algorithm else ""),
            hint=f"use {series(real, 'or')}",
            also=[entry.note],
            severity="warning" if algorithm else None,
        )
    return algorithm or "fullmesh"


def applies(call: Call, flag: str, operation: Collective, entry: Entry) -> bool:
    """Whether a skip flag is set and has an effect. One that has none earns a warning."""
    field, value, operations = _SKIP_FLAGS[flag]
    if getattr(entry.fields, field) != value:
        return False
    chip = call.core.chip.name
    if chip == "A2" and operation.name in operations:
        return True
    call.report(
        rules.TILING_FLAG_IGNORED,
        f"{flag} has no effect on {call.name} on the {chip}",
        hint=f"it applies to {series(operations)} on the A2 only",
    )
    return False
