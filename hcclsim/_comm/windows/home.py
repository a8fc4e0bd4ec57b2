"""A window on the rank that owns it: its bytes, and the history of every rank's accesses."""

import functools
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hcclsim._comm.causality import JobClock, lasting_epoch
from hcclsim._comm.windows.witness import Witness, line_clash, overtaken, race
from hcclsim._data import pages
from hcclsim._data.dtypes import Bytes, uint8
from hcclsim._device import signals
from hcclsim._device.access import Visit, deposit, view
from hcclsim._device.data_cache import LINE_BYTES
from hcclsim._device.loop_syntax import Loop
from hcclsim._device.memory import Memory, Pointer, Space
from hcclsim._device.poison import PoisonOrigin, PoisonTable, Shadow
from hcclsim._diagnostics.diagnostic import Diagnostic, Site
from hcclsim._engine.boxes import Box, first_overlap
from hcclsim._engine.clock import merge_far
from hcclsim._engine.history import Access, History, Mode

Legend = Mapping[int, PoisonOrigin]


@dataclass
class Outcome:
    data: Bytes = field(default_factory=lambda: np.empty(0, np.uint8))
    saw_old_bytes: bool = False
    next_arrival: int | None = None  # as for an Operation
    seen: list[Witness] = field(default_factory=list)  # writes that the visitor now comes after
    races: list[Diagnostic] = field(default_factory=list)
    # Races unless the reader, who is given with the address that it read, turns out to poll.
    suspects: list[tuple[Witness, int, Diagnostic]] = field(default_factory=list)
    poison: Bytes | None = None
    legend: Legend = field(default_factory=dict)


class Home:
    def __init__(self, name: str, size: int, checked: bool) -> None:
        data = pages.open_up(pages.reserve(0, size), size)
        self.memory = Memory(name, Space.GM, data, None, ready=size)
        self._shadow, self._poison = Shadow(0, size), PoisonTable()
        self.pollers: set[int] = set()  # ranks that want to hear of the next write
        self._history = History() if checked else None
        self._journal = signals.Journal(self.memory, forgets_stamps=False)
        self._polls: set[Site | tuple[int, str, int]] = set()  # lines, and cores' addresses
        self._wide_flags: set[tuple[Hashable, int]] = set()  # big writes that were polled for

    def move_to(self, address: int) -> None:
        """A peer may write to the window before its owner has chosen an address for it."""
        self.memory.data = pages.move(self.memory.data, address)
        self._journal.data = self.memory.data

    def serve(self, who: Witness, visit: Visit, legend: Legend) -> Outcome:
        outcome = Outcome()
        self._follow_poison(visit, legend, outcome)
        target = view(Pointer(self.memory, visit.offset, uint8), *visit.runs).data
        known = _Before(who)
        if visit.is_repeat:
            self.pollers.add(who.rank)
            self._polls |= {who.site, (who.rank, who.actor, self.memory.origin + visit.offset)}
        if visit.tracked and self._history:
            extent = visit.runs.at(self.memory.origin + visit.offset)
            epoch = lasting_epoch(who.launch, who.epoch)
            access = Access(visit.mode, extent, (who.rank, who.slot), epoch, who)
            is_write_back = who.stored_at and epoch != signals.UNFLUSHED
            rivals = [] if is_write_back else self._history.races(access, known)
            if visit.horizon is not None and rivals:
                flushed = [rival for rival in rivals if rival.epoch != signals.UNFLUSHED]
                flags, outcome.next_arrival = self._journal.next_unseen(
                    extent, known, visit.horizon
                )
                if not flags and outcome.next_arrival is None:
                    flags = flushed
                outcome.seen = [flag.detail.as_flag() for flag in flags]
                known = _Before(who, outcome.seen)
                rivals = self._history.races(access, known)
            for rival in rivals:
                self._settle(rival, access, outcome)
            if known.trusts_hasty_flags and not is_write_back:
                self._find_overtaken(access, known, outcome)
            if epoch == signals.UNFLUSHED:
                self._find_line_clash(access, known, outcome)
            self._history.record(access)
            if visit.mode is not Mode.READ:
                self._journal.note(access)
        if visit.data is not None:
            deposit(target, visit.data, visit.combine)
        elif outcome.saw_old_bytes:
            known = _Before(who, outcome.seen)
            start = self.memory.origin + visit.offset
            outcome.data = self._journal.rewind(target, start, visit.runs.pitch, known)
        elif visit.mode is Mode.READ:
            outcome.data = target
        return outcome

    def _follow_poison(self, visit: Visit, legend: Legend, outcome: Outcome) -> None:
        extent = visit.runs.each_at(visit.offset)
        if not visit.tracked:
            return
        if visit.mode is not Mode.READ:
            tags = None if visit.poison is None else self._poison.adopt(visit.poison, legend)
            self._shadow.write(extent, tags, bool(visit.combine))
        elif (tags := self._shadow.read(extent)) is not None:
            outcome.poison = tags.reshape(visit.runs.shape)
            outcome.legend = self._poison.legend(tags)

    def _find_overtaken(self, access: Access, known: "_Before", outcome: Outcome) -> None:
        """Data that only a flag orders before `access`, though the flag may have come first."""
        assert self._history
        who: Witness = access.detail
        may_poll = who.loop and signals.size(access.box) <= signals.POLL_BYTES
        for data in self._history.races(access, _Complete(who, outcome.seen)):
            is_data = data.mode is not Mode.READ and signals.size(data.box) > signals.FLAG_BYTES
            if is_data and known.item(data.slot) >= data.epoch:
                if may_poll:
                    self._wide_flags.add((data.slot, data.epoch))
                elif (data.slot, data.epoch) not in self._wide_flags:
                    outcome.races.append(overtaken(self.memory, data, access))

    def _settle(self, earlier: Access, later: Access, outcome: Outcome) -> None:
        first: Witness = earlier.detail
        second: Witness = later.detail
        is_own_cache = first.is_scalar and second.is_scalar
        if first.is_same_core(second) and (second.follows_own_pipes or is_own_cache):
            outcome.seen.append(first)
            return
        read = later if later.mode is Mode.READ else earlier
        is_small_read = read.mode is Mode.READ and signals.size(read.box) <= signals.POLL_BYTES
        reader: Witness = read.detail
        is_cached = earlier.epoch == signals.UNFLUSHED
        if not is_small_read or (is_cached and not reader.loop):
            outcome.races.append(race(self.memory, earlier, later))
            return
        if read is later and not is_cached:
            if reader.loop and not self._journal.holds(earlier):  # too old to hide
                outcome.seen.append(first.as_flag())
                return
            outcome.saw_old_bytes = True
        is_poll = self._polls & {reader.site, (reader.rank, reader.actor, read.box.start)}
        if reader.loop != Loop.SPIN and not is_poll:
            outcome.suspects.append((reader, read.box.start, race(self.memory, earlier, later)))

    def _find_line_clash(self, store: Access, known: "_Before", outcome: Outcome) -> None:
        """A cached store will be written back with the rest of its line."""
        assert self._history
        line = Box(store.box.start // LINE_BYTES * LINE_BYTES, LINE_BYTES)
        for rival in self._history.races(Access(Mode.READ, line, None, 0, None), known):
            if not rival.detail.is_same_core(store.detail) and not first_overlap(
                rival.box, store.box
            ):
                outcome.races.append(line_clash(self.memory, rival, store._replace(box=line)))


class _Complete(JobClock):
    """What an access comes after. A witness's own clock includes the access, for its readers."""

    def __init__(self, who: Witness, seen: Sequence[Witness] = ()) -> None:
        super().__init__(functools.reduce(merge_far, (write.far for write in seen), who.far))
        self._slot, self._epoch = (who.rank, who.slot), lasting_epoch(who.launch, who.drained)

    def item(self, slot: tuple[int, int]) -> int:
        return self._epoch if slot == self._slot else super().item(slot)


class _Before(_Complete):
    """The same, and the writes that were only issued before a flag: see `Witness.as_flag`."""

    @property
    def trusts_hasty_flags(self) -> bool:
        return min(self._far) < 0

    def item(self, slot: Any) -> int:
        known = super().item(slot)
        if slot == self._slot or ~slot[0] not in self._far:
            return known
        return max(known, super().item((~slot[0], slot[1])))
