"""Builds the report of a race, with a hint at its likely cause."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

from hcclsim._data.enums import HardEvent
from hcclsim._device.check.report import VERBS, Report
from hcclsim._device.memory.records import FLAG_BLOCK, Access, Flag, Issuer, Role
from hcclsim._device.memory.spaces import Memory, span
from hcclsim._device.memory.storage import Storage
from hcclsim._diagnostics.findings import Side
from hcclsim._engine.boxes import first_overlap
from hcclsim._engine.history import READ, UPDATE, WRITE
from hcclsim._rules import memory as rules

_PARTICIPLES = {READ: "read", UPDATE: "atomically updated", WRITE: "written"}
_FLUSH_HINT = "call data_cache_clean_and_invalid on each 64-byte line, before the flag or barrier"


class Conflict(NamedTuple):
    """Two accesses to a storage that touch a common byte, and that nothing orders."""

    earlier: Access
    later: Access
    storage: Storage
    is_same_bytes: bool  # Both write the same values.
    is_issued: bool  # The later one has seen a flag that was issued with or after the earlier.
    is_unflushed: bool  # They are ordered, but the earlier one still lies in a data cache.

    @property
    def accesses(self) -> tuple[Access, Access]:
        return self.earlier, self.later

    @property
    def both_orders(self) -> tuple[tuple[Access, Access], ...]:
        return (self.earlier, self.later), (self.later, self.earlier)

    def other(self, access: Access) -> Access:
        return self.later if access is self.earlier else self.earlier

    def with_role(self, role: Role) -> Access | None:
        if self.earlier.role is role:
            return self.earlier
        return self.later if self.later.role is role else None

    @property
    def is_window(self) -> bool:
        return self.storage.is_window

    @property
    def poll(self) -> Access | None:
        """The read that may be a wait, if there is one."""
        return self.with_role(Role.MAY_POLL)

    @property
    def where(self) -> str:
        overlap = first_overlap(self.earlier.box, self.later.box)
        assert overlap
        return self.storage.describe(*overlap)

    def name(self, access: Access) -> str:
        who = access.issuer.core or access.issuer.pipe
        return f"{who} of rank {access.rank}" if self.is_window else who

    def note(self, access: Access) -> str:
        if not self.is_window:
            return describe(access)
        how = f"in its launch {access.launch} ({access.issuer.call} on {access.issuer.pipe})"
        return f"{_PARTICIPLES[access.mode]} by {self.name(access)} {how}"


class ServerWork(Protocol):
    """Work that no core does, which reports its races in its own terms."""

    def explain(
        self, own: Access, other: Access, others_work: "ServerWork | None", where: str
    ) -> Report: ...


def describe(access: Access) -> str:
    call, _, core, pipe, *_ = access.issuer
    return f"{_PARTICIPLES[access.mode]} by {core} on {pipe} ({call})"


def side(access: Access, rank: int | None, work: ServerWork | None = None) -> Side:
    """Where to mark an access on the timeline.

    `rank` is None for local memory, whose records hold no rank. `work` is the Hccl server's work
    that made the access, if no core did.
    """
    issuer = access.issuer
    call = str(work) if work else issuer.call
    note = f"{call} {VERBS[access.mode]}"
    return Side(rank, access.launch, access.slot, issuer.time, call, issuer.source, note)


def local_race(memory: Memory, earlier: Access, later: Access, is_same_bytes: bool) -> Report:
    overlap = first_overlap(earlier.box, later.box)
    assert overlap
    sides = (side(each, None) for each in (earlier, later))
    report = _within_rank(earlier, later, span(memory, *overlap))._replace(sides=sides)
    return _as_harmless(report) if is_same_bytes else report


def shared_race(conflict: Conflict, flags: Iterable[Flag], waits: list[Conflict]) -> Report:
    """The report of a race in GM or a window.

    `flags` are the writes that pollers have been shown, and `waits` are the conflicts between a
    wait and its flag. They serve only to find the likely cause.
    """
    earlier, later = conflict.earlier, conflict.later
    if write_back := conflict.with_role(Role.REST_OF_LINE):
        return _line_clash(conflict, write_back)
    if conflict.is_unflushed:
        return _unflushed(conflict)
    if conflict.is_window:
        report = _in_window(conflict)
    else:
        report = _within_rank(earlier, later, conflict.where)
    if conflict.is_same_bytes:
        return _as_harmless(report)
    if conflict.is_issued:
        report = report._replace(rule=rules.FLAG_OVERTAKES_DATA)
    return (
        _with_early_flag(report, conflict, flags)
        or _with_early_wait(report, conflict, waits)
        or report
    )


def _within_rank(earlier: Access, later: Access, where: str) -> Report:
    first, second = earlier.issuer, later.issuer
    if first.core == second.core:
        rule, hint = rules.PIPE_RACE, _pipe_hint(first, second)
        doing = "reading" if earlier.mode is READ else "writing"
        rest = f"while {first.pipe} may still be {doing} them"
    else:
        rule, hint = rules.CORE_RACE, f"order the two with {barrier_between(first, second.core)}"
        if READ not in (earlier.mode, later.mode):
            hint = f"give each core its own part by checking their offsets, or {hint}"
        rest = f"and {first.core} {VERBS[earlier.mode]} them, in either order"
    notes = [(each.issuer.source, describe(each)) for each in (earlier, later)]
    return Report(
        rule, f"{second.core} {VERBS[later.mode]} {where} {rest}", notes, hint, second.core
    )


def _in_window(conflict: Conflict) -> Report:
    earlier, later = conflict.earlier, conflict.later
    message = (
        f"{conflict.name(later)} {VERBS[later.mode]} {conflict.where} and "
        f"{conflict.name(earlier)} {VERBS[earlier.mode]} them, in either order"
    )
    if earlier.actor == later.actor:
        hint = _pipe_hint(earlier.issuer, later.issuer)
    elif earlier.launch != later.launch:
        hint = "a fast rank can be a launch ahead: alternate between two halves of the window"
    elif earlier.rank == later.rank:
        hint = "order the two with a barrier such as sync_all"
    elif earlier.mode is READ or READ not in (earlier.mode, later.mode):
        hint = "let the writer wait for a flag that says that these bytes are free again"
    else:
        hint = "the reader must first wait for a flag that is written after this very write"
    notes = [(each.issuer.source, conflict.note(each)) for each in (earlier, later)]
    return Report(rules.WINDOW_RACE, message, notes, hint, later.issuer.core, rank=later.rank)


def _with_early_flag(report: Report, conflict: Conflict, flags: Iterable[Flag]) -> Report | None:
    """Add the cause, if the writer sent a flag without waiting for its data to land."""
    data = conflict.earlier
    if data.mode is READ or data.actor == conflict.later.actor:
        return None
    overtaking = (
        flag
        for flag, after in flags
        if flag.actor == data.actor
        and flag.issuer.serial >= data.issuer.serial
        and after.vector_clock.item(data.slot) < data.epoch
    )
    flag = min(overtaking, key=lambda each: each.issuer.serial, default=None)
    if flag is None or flag.issuer.serial == data.issuer.serial:
        hint = (
            f"a flag vouches only for the {FLAG_BLOCK} aligned bytes around it: send the data "
            f"first, then call pipe_barrier(PipeID.{data.issuer.pipe}), and then send a flag"
        )
        return report._replace(hint=hint) if conflict.is_issued else None
    barrier = data.issuer.pipe if flag.agent == data.agent else "PIPE_ALL"
    hint = (
        f"the flag can arrive before the data: call pipe_barrier(PipeID.{barrier}) between "
        "writing the data and writing the flag"
    )
    note = flag.issuer.source, f"the flag does not wait for the data ({flag.issuer.call})"
    return report._replace(notes=[*report.notes, note], hint=hint)


def _with_early_wait(report: Report, conflict: Conflict, waits: list[Conflict]) -> Report | None:
    """Add the cause, if an earlier launch's flag ended the wait for this data."""
    for wait in waits:
        poll = wait.poll
        assert poll
        flag = wait.other(poll)
        for data, use in conflict.both_orders:
            is_its_flag = data.actor == flag.actor and data.issuer.serial < flag.issuer.serial
            is_its_wait = use.actor == poll.actor and poll.issuer.serial < use.issuer.serial
            if data.mode is READ or not (is_its_flag and is_its_wait):
                continue
            old = wait.storage.log.write_before(flag)
            if old and old.launch < flag.launch:
                writer = f"rank {old.rank} wrote in its launch {old.launch}"
                note = poll.issuer.source, f"this wait was satisfied by what {writer}"
                hint = (
                    "clear the very word that the wait tests, or wait for a value that is new in "
                    "each launch"
                )
                return report._replace(notes=[*report.notes, note], hint=hint)
    return None


def as_guess(report: Report) -> Report:
    """The report as a warning, for a read that may have been a wait."""
    doubt = "if the read is a wait that was satisfied at once, this is harmless"
    message = f"{report.message}\n{doubt}"
    hint = (
        f"for a wait, comment the line `hcclsim: allow {report.rule.name}`; or else {report.hint}"
    )
    return report._replace(message=message, hint=hint, severity="warning")


def _as_harmless(report: Report) -> Report:
    message = f"{report.message}\nboth write the same bytes, so with this data it does no harm"
    return report._replace(message=message, severity="warning")


def never_flushed(conflict: Conflict) -> Report | None:
    """A wait is harmless, unless its flag is still in the writer's data cache at the end."""
    store = conflict.with_role(Role.CACHED_STORE)
    if store is None or conflict.storage.history.last_write(store.box.start) is not store:
        return None
    assert conflict.poll
    return _unflushed(conflict._replace(earlier=store, later=conflict.poll))


def _unflushed(conflict: Conflict) -> Report:
    store, other = conflict.earlier, conflict.later
    message = (
        f"{conflict.name(other)} {VERBS[other.mode]} {conflict.where}, which "
        f"{conflict.name(store)} has stored in its data cache but not flushed by then"
    )
    notes = [
        (store.issuer.source, "stored in the cache"),
        (other.issuer.source, _PARTICIPLES[other.mode]),
    ]
    return Report(
        rules.UNFLUSHED_WRITE, message, notes, _FLUSH_HINT, store.issuer.core, rank=store.rank
    )


def _line_clash(conflict: Conflict, line: Access) -> Report:
    write = conflict.other(line)
    message = (
        f"{conflict.name(line)} can undo a write of {conflict.name(write)} to {conflict.where}, "
        "when it writes back the cache line around them"
    )
    notes = [(line.issuer.source, ""), (write.issuer.source, "the other write")]
    hint = "give each core whole 64-byte lines, or write through UB with DataCopyPad"
    return Report(rules.CACHE_LINE_CLASH, message, notes, hint, line.issuer.core, rank=line.rank)


def _pipe_hint(first: Issuer, second: Issuer) -> str:
    if first.pipe == second.pipe:
        return f"call pipe_barrier(PipeID.{first.pipe}) between the two"
    if not first.pipe.startswith("PIPE_"):
        return "wait for the Matmul call to finish first"
    event = f"{first.pipe}_{second.pipe}".replace("PIPE_", "")
    if event not in HardEvent.__members__:
        return "call pipe_barrier(PipeID.PIPE_ALL) between the two"
    if first.call.startswith("asc_") and second.call.startswith("asc_"):  # They use the C API.
        pipes = f"{first.pipe}, {second.pipe}, id"
        return f"call asc_sync_notify({pipes}) and asc_sync_wait({pipes}) between the two"
    return (
        f"call set_flag(HardEvent.{event}) after the first and wait_flag(HardEvent.{event}) "
        "before the second"
    )


def barrier_between(first: Issuer, other_core: str | None) -> str:
    """What would order an instruction before later work on another core."""
    pipe = first.pipe if first.pipe.startswith("PIPE_") else "PIPE_MTE3"
    flags = f"a cross-core flag set on {pipe}"
    kinds = {(core or "").partition(" ")[0] for core in (first.core, other_core)}
    if kinds == {"AIC"}:
        return f"{flags} in mode 0"
    barrier = "sync_all(is_aiv_only=False)" if len(kinds) > 1 else "sync_all()"
    return f"{barrier} or {flags}"
