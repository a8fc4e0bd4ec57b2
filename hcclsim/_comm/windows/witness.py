"""Who made an access to a window, in a form that outlives the launch and crosses ranks."""

from dataclasses import dataclass, fields, replace
from typing import Any

from hcclsim._comm import causality
from hcclsim._device import hazards
from hcclsim._device.memory import Memory, span
from hcclsim._diagnostics.diagnostic import Diagnostic, Site, site_from_wire, site_to_wire
from hcclsim._engine.boxes import first_overlap
from hcclsim._engine.clock import Far
from hcclsim._engine.history import Access
from hcclsim._rules.memory import (
    CACHE_LINE_CLASH,
    FLAG_OVERTAKES_DATA,
    UNFLUSHED_WRITE,
    WINDOW_RACE,
)


@dataclass(frozen=True)
class Witness:
    rank: int
    launch: int  # counted from 0 on its rank
    actor: str  # "AIV 3"
    pipe: str
    slot: int
    epoch: int
    stored_at: int  # as for an Operation
    drained: int  # the last operation on its own pipe that it comes after
    call: str
    site: Site
    loop: int  # the Loop around a read that could be a poll; otherwise 0
    is_scalar: bool
    follows_own_pipes: bool
    may_overtake: bool  # a write that nothing orders after its pipe's earlier data for a window
    time: int
    far: Far  # what it comes after, and the access itself

    def to_wire(self) -> list[Any]:
        plain = replace(self, site=site_to_wire(self.site), far=causality.to_wire(self.far))  # type: ignore[arg-type]
        return [getattr(plain, field.name) for field in fields(self)]

    @classmethod
    def from_wire(cls, values: list[Any]) -> "Witness":
        given = dict(zip((field.name for field in fields(cls)), values, strict=True))
        given["site"] = site_from_wire(given["site"])
        return cls(**{**given, "far": causality.from_wire(given["far"])})

    def as_flag(self) -> "Witness":
        """With `far` cut down to what a core that sees this write may rely on.

        A clock cannot cover a write and omit the one before it. So if the flag may overtake data,
        the rank's entry stops short of both, and the whole clock goes under the key `~rank`.
        """
        if not self.may_overtake:
            return self
        launch, issued = self.far[self.rank]
        assert issued is not None
        complete = issued.copy()
        complete[self.slot] = self.drained
        entries = {self.rank: (launch, complete), ~self.rank: (launch, issued)}
        return replace(self, far={**self.far, **entries})

    def is_same_core(self, other: "Witness") -> bool:
        return (self.rank, self.launch, self.actor) == (other.rank, other.launch, other.actor)

    def __str__(self) -> str:
        return f"{self.actor} of rank {self.rank}"


def race(window: Memory, earlier: Access, later: Access) -> Diagnostic:
    overlap = first_overlap(earlier.box, later.box)
    assert overlap
    where = span(window, overlap[0] - window.origin, overlap[1] - window.origin)
    first: Witness = earlier.detail
    second: Witness = later.detail
    doing = f"{second} {hazards.VERBS[later.mode]}"
    stored = causality.lasting_epoch(first.launch, first.stored_at)
    if first.stored_at and causality.JobClock(second.far).item((first.rank, first.slot)) >= stored:
        rule, hint = UNFLUSHED_WRITE, hazards.FLUSH_HINT
        message = hazards.unflushed(doing, where, str(first))
    else:
        rule, hint = WINDOW_RACE, _hint(first, second)
        message = f"{doing} {where} and {first} {hazards.VERBS[earlier.mode]} them, in either order"
    sites = tuple(
        replace(
            who.site,
            note=f"{hazards.PARTICIPLES[access.mode]} by {who} in its launch {who.launch + 1} "
            f"({who.call} on {who.pipe})",
        )
        for access, who in ((earlier, first), (later, second))
    )
    core = second.actor if second.actor.rpartition(" ")[2].isdigit() else None
    cores = (core,) if core else ()
    return Diagnostic(
        rule.name, "error", message, second.rank, core, sites, hint, (second.rank,), cores
    )


def overtaken(window: Memory, data: Access, later: Access) -> Diagnostic:
    hint = (
        "the flag can arrive before the data: call "
        f"pipe_barrier(PipeID.{data.detail.pipe}) between writing the data and writing the flag"
    )
    return replace(race(window, data, later), rule=FLAG_OVERTAKES_DATA.name, hint=hint)


def line_clash(window: Memory, write: Access, store: Access) -> Diagnostic:
    where = span(window, store.box.start - window.origin, store.box.end - window.origin)
    message = f"{store.detail} can undo a write of {write.detail} in the cache line at {where}"
    hint = "give each core whole 64-byte lines"
    return replace(
        race(window, write, store), rule=CACHE_LINE_CLASH.name, message=message, hint=hint
    )


def _hint(first: Witness, second: Witness) -> str:
    if first.is_same_core(second):
        return "call pipe_barrier(PipeID.PIPE_ALL) between the two"
    if first.rank == second.rank:
        return "order the two with a barrier such as sync_all"
    if first.launch != second.launch:
        return "a fast rank can be a launch ahead: alternate between two halves of the window"
    return "write a flag after the data, and poll that flag in a loop before using the data"
