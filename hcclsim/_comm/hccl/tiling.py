"""The tiling as Hccl reads it: one slot for each op type, and what a selected entry asks for."""

from dataclasses import dataclass

from hcclsim._comm.hccl.operations import Operation
from hcclsim._comm.schedules import algorithms
from hcclsim._data.hccl import (
    CC_TILING_VERSION,
    HCCL_FAILED,
    HCCL_SUCCESS,
    INIT_TILING_VERSION,
    HcclCMDType,
    Mc2CcTiling,
    Mc2InitTiling,
)
from hcclsim._data.structs import KernelCopy, Struct
from hcclsim._device.call import Call
from hcclsim._diagnostics.wording import series
from hcclsim._rules import hccl as rules

_COMPUTE_ONLY = 1  # the debug mode that turns communication off


@dataclass
class Entry:
    """An Mc2CcTiling that SetCcTilingV2 has put in its op type's slot."""

    offset: int
    fields: Mc2CcTiling
    set_by: Call
    used: bool = False

    def text(self, field: str) -> str:
        start = self.fields._offset + Mc2CcTiling._fields[field].offset
        return self.fields._storage[start:].partition(b"\0")[0][:127].decode(errors="replace")


class Slots:
    def __init__(self, call: Call, tiling: Struct) -> None:
        storage = tiling._storage
        whole = storage.original if isinstance(storage, KernelCopy) else storage
        self._bytes = bytearray(whole[tiling._offset :])
        self._slots: dict[int, Entry] = {}
        self._header = Mc2InitTiling._view(self._bytes.ljust(Mc2InitTiling.sizeof(), b"\0"), 0)
        self.compute_only = self._header.debug_mode == _COMPUTE_ONLY
        self.sound = self._header.version == INIT_TILING_VERSION
        if not self.sound:
            call.report(
                rules.BAD_INIT_TILING,
                f"{call.name} is given a {type(tiling).__name__} that does not start with a "
                "filled Mc2InitTiling",
                hint="make Mc2InitTiling the struct's first member, and fill it with "
                "Mc2CcTilingConfig.get_tiling",
            )

    def select(self, call: Call, offset: int) -> int:
        """SetCcTilingV2. Like the hardware, it fails only if the bytes give no op type."""
        size = Mc2CcTiling.sizeof()
        inside = self._bytes[offset : offset + size] if offset >= 0 else bytearray()
        fields = Mc2CcTiling._view(inside.ljust(size, b"\0"), 0)
        op_type = fields.op_type
        registered = self._header.offset[: self._header.mc2_hcomm_cnt]
        known_op = 0 < op_type < HcclCMDType.HCCL_CMD_ALL
        if not (known_op and fields.version == CC_TILING_VERSION and len(inside) == size):
            filled = series([str(at) for at in registered]) or "none"
            if self.sound:
                call.report(
                    rules.BAD_CC_TILING,
                    f"{call.name} is given offset {offset}, where there is no filled Mc2CcTiling "
                    f"(the filled ones are at: {filled})",
                    hint="pass asc.offsetof(Tiling, name) of an entry, and check that the host's "
                    "get_tiling returned 0 for it",
                )
            self.sound = False
        elif offset not in registered and self.sound:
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

    def capture(self, call: Call, operation: Operation, group_name: str) -> Entry | None:
        """The entry that a Prepare made now runs with, whatever is set later."""
        entry = self._slots.get(operation.command)
        if entry is None:
            if self.sound:  # otherwise the cause has been reported
                call.report(
                    rules.NO_CC_TILING,
                    f"{call.name} has no tiling: none for its op type was set on this object",
                    hint=f"call set_cc_tiling_v2 with an entry for {operation.command.name} first",
                )
            return None
        entry.used = True
        if entry.text("group_name") != group_name:
            call.report(
                rules.WRONG_CC_TILING,
                f"{call.name}'s tiling names the group {entry.text('group_name')!r}, but the "
                f"context is that of {group_name!r}",
                hint="pass group.name to Mc2CcTilingConfig",
                also=[(entry.set_by.source, "the tiling is selected here")],
            )
        return entry


def algorithm_of(call: Call, operation: Operation, entry: Entry) -> str:
    """Only the A3 reads algConfig, and only up to the first semicolon."""
    if call.core.chip.name != "A3":
        return "fullmesh"
    known = {f"{operation.config_name}=level0:{a}": a for a in algorithms(operation.pattern)}
    config = entry.text("alg_config")
    if config.partition(";")[0] not in known:
        call.report(
            rules.WRONG_CC_TILING,
            f"the A3's server knows no algConfig {config!r} for {call.name}",
            hint=f"use {series([repr(name) for name in known], 'or')}",
            also=[(entry.set_by.source, "the tiling is selected here")],
        )
    return known.get(config.partition(";")[0], "fullmesh")


def skips_own_block(call: Call, operation: Operation, entry: Entry) -> bool:
    """Whether skipLocalRankCopy is set and has an effect. Flags that have none earn a warning."""
    on_a2 = call.core.chip.name == "A2"
    flags = [
        ("skipLocalRankCopy", entry.fields.skip_local_rank_copy == 1, ("AllGather", "AlltoAll")),
        (
            "skipBufferWindowCopy",
            entry.fields.skip_buffer_window_copy == 2,
            ("AllReduce", "AlltoAll"),
        ),
    ]
    for flag, is_set, operations in flags:
        if is_set and not (on_a2 and operation.name in operations):
            call.report(
                rules.TILING_FLAG_IGNORED,
                f"{flag} has no effect on {call.name} on the {call.core.chip.name}",
                hint=f"it applies to {series(operations)} on the A2 only",
            )
    return on_a2 and flags[0][1] and operation.name in flags[0][2]
