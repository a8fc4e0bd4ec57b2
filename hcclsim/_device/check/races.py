"""Judges the conflicts in GM and in windows. Those in local memory are reported at once.

A conflict is a race unless its read turns out to be a wait. That is known only when the reader's
launch is over, so conflicts are kept until then. The owner of a window judges its conflicts, once
the rank that read it has said which of its reads were waits.
"""

from collections import deque
from collections.abc import Callable

from hcclsim._device.check import race_reports
from hcclsim._device.check.race_reports import Conflict, ServerWork
from hcclsim._device.check.report import Report
from hcclsim._device.check.waits import ReadKind, WaitSites
from hcclsim._device.memory.records import FLAG_BLOCK, Access, Flag, Role, Viewpoint
from hcclsim._device.memory.storage import Storage
from hcclsim._diagnostics.findings import Findings, Side
from hcclsim._diagnostics.source import CallSite
from hcclsim._engine.boxes import Box
from hcclsim._engine.clock import run_of

_FLAG_BYTES = 64  # A write of this size or less is itself a flag, which others may overtake.
_REMEMBERED = 4096  # How many flags and polls are kept. They only serve to explain a race.
_LAUNCHES_KEPT = 4  # For this many launches, the polled blocks of a write are remembered.


class RaceChecker:
    def __init__(self, rank: int, sites: WaitSites) -> None:
        self.server_work: dict[tuple[int, int], ServerWork] = {}  # By slot and epoch.
        self.flags_seen: deque[Flag] = deque(maxlen=_REMEMBERED)
        self._rank, self._sites = rank, sites
        self._pending: dict[object, Conflict] = {}
        self._polls: deque[Conflict] = deque(maxlen=_REMEMBERED)
        # The blocks of each large write that have been polled, by its agent and epoch.
        self._arrived: dict[tuple[int, int], set[int]] = {}
        # What each rank has found its reads of our windows to be, and up to which of its launches.
        self._kinds: dict[tuple[int, CallSite], ReadKind] = {}
        self._concluded: dict[int, int] = {}

    def observe(
        self,
        storage: Storage,
        access: Access,
        viewpoint: Viewpoint,
        conflicts: list[Access],
        same_bytes: list[bool],
    ) -> None:
        """Keep the conflicts of a new access. Of those that read alike, only the first is kept."""
        for earlier, is_same in zip(conflicts, same_bytes, strict=True):
            if _is_ordered_within_core(earlier, access):
                continue
            is_issued = viewpoint.last_issued(earlier.agent) >= earlier.epoch
            if is_issued and self._has_arrived(earlier, access):
                continue
            is_after_store = viewpoint.item(earlier.agent) >= earlier.issuer.epoch
            is_unflushed = earlier.role in (Role.CACHED_STORE, Role.WRITE_BACK) and is_after_store
            conflict = Conflict(earlier, access, storage, is_same, is_issued, is_unflushed)
            poll = conflict.poll
            lines = earlier.issuer.source, access.issuer.source, earlier.role, access.role
            parties = access.rank, access.issuer.core, poll.rank if poll else None
            self._pending.setdefault((lines, parties, is_same, is_issued, is_unflushed), conflict)
            if poll:
                self._polls.append(conflict)

    def _has_arrived(self, write: Access, access: Access) -> bool:
        """Whether the bytes that `access` needs have landed, if `write` is only known as issued.

        A small write lands as a whole. Of a large one, only the blocks that were polled have.
        """
        if write.box.size <= _FLAG_BYTES:
            return True
        polled = self._arrived.setdefault((write.agent, write.epoch), set())
        needed = _blocks(access.box, write.box) & _blocks(write.box, access.box)
        if needed <= polled:
            return True
        if access.role is Role.MAY_POLL:  # If it is no wait after all, it is reported itself.
            polled |= needed
        return False

    def learn_kinds(self, rank: int, launch: int, kinds: dict[CallSite, ReadKind]) -> None:
        """What a rank has found out about its reads of this rank's windows."""
        self._kinds.update({(rank, site): kind for site, kind in kinds.items()})
        self._concluded[rank] = launch

    def judge(self, findings: Findings, own_kind: Callable[[CallSite], ReadKind] | None) -> None:
        """Report the conflicts that can be judged by now.

        `own_kind` classifies the reads of this rank's present launch, if that is over.
        """

        def kind_of(read: Access | None, is_window: bool) -> ReadKind | None:
            if read is None:
                return ReadKind.RACY
            if is_window and self._concluded.get(read.rank, 0) >= read.launch:
                return self._kinds.get((read.rank, read.issuer.source), ReadKind.RACY)
            return own_kind(read.issuer.source) if own_kind and read.rank == self._rank else None

        waits = [
            each for each in self._polls if kind_of(each.poll, each.is_window) is ReadKind.WAIT
        ]
        for key, conflict in list(self._pending.items()):
            if (kind := kind_of(conflict.poll, conflict.is_window)) is not None:
                del self._pending[key]
                if report := self._report(conflict, kind, waits):
                    report._replace(sides=map(self._side, conflict.accesses)).send(findings)

    def _side(self, access: Access) -> Side:
        is_own = access.rank == self._rank
        work = self.server_work.get((access.slot, access.epoch)) if is_own else None
        return race_reports.side(access, access.rank, work)

    def _report(self, conflict: Conflict, kind: ReadKind, waits: list[Conflict]) -> Report | None:
        if kind is ReadKind.WAIT:
            return race_reports.never_flushed(conflict)
        for own, other in conflict.both_orders:
            work = None if conflict.is_window else self.server_work.get((own.slot, own.epoch))
            if work and not own.issuer.core and other.role is not Role.REST_OF_LINE:
                others_work = self.server_work.get((other.slot, other.epoch))
                if not conflict.is_unflushed:
                    return work.explain(own, other, others_work, conflict.where)
        report = race_reports.shared_race(conflict, self.flags_seen, waits)
        return race_reports.as_guess(report) if kind is ReadKind.UNSURE else report

    def end_launch(self) -> None:
        """Let go of what only the launch needed."""
        self.server_work.clear()
        self.flags_seen.clear()
        self._polls.clear()
        self._pending = {key: each for key, each in self._pending.items() if each.is_window}
        newest = max((run_of(epoch) for _, epoch in self._arrived), default=0)
        self._arrived = {
            (agent, epoch): blocks
            for (agent, epoch), blocks in self._arrived.items()
            if run_of(epoch) >= newest - _LAUNCHES_KEPT
        }


def _is_ordered_within_core(earlier: Access, later: Access) -> bool:
    if earlier.actor != later.actor:
        return False
    sees_own_cache = earlier.role is Role.CACHED_STORE and earlier.agent == later.agent
    if later.role is Role.REST_OF_LINE:  # The core's own later writes are undone like any other.
        return sees_own_cache
    return sees_own_cache or (later.follows_own_core and earlier.issuer.pipe.startswith("PIPE_"))


def _blocks(extent: Box, within: Box) -> set[int]:
    """The aligned blocks that hold the bytes of `extent` between the two ends of `within`."""
    blocks: set[int] = set()
    for start in range(extent.start, extent.end, extent.pitch or extent.length):
        first, end = max(start, within.start), min(start + extent.length, within.end)
        if first < end:
            blocks.update(range(first // FLAG_BLOCK, (end - 1) // FLAG_BLOCK + 1))
    return blocks
