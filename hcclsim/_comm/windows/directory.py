"""The windows that one rank can reach, for the whole job."""

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hcclsim._comm import causality
from hcclsim._comm.postbox import Message, Postbox
from hcclsim._comm.windows.home import Home, Outcome
from hcclsim._comm.windows.witness import Witness
from hcclsim._data import dtypes
from hcclsim._data.arithmetic import ceil_div
from hcclsim._data.dtypes import Bytes
from hcclsim._data.usage import UsageError
from hcclsim._device import signals
from hcclsim._device.access import Operation, Runs, Visit
from hcclsim._device.buses import Crossing
from hcclsim._device.device import Device
from hcclsim._device.loop_syntax import Loop
from hcclsim._device.memory import Memory, Pointer, Space
from hcclsim._device.polling import Pollers, Reading
from hcclsim._diagnostics.deadlock import Waiting
from hcclsim._diagnostics.diagnostic import Diagnostic, identity, site
from hcclsim._diagnostics.source import Source
from hcclsim._engine.clock import NOTHING_FAR, Far, Stamp, merge_far
from hcclsim._engine.history import Mode
from hcclsim._engine.scheduler import Floor
from hcclsim._network.environment import buffer_bytes
from hcclsim._network.fabric import Fabric
from hcclsim._options import MAX_RANKS
from hcclsim._rules.registry import RULES

_MB = 1 << 20
_FIRST_ADDRESS, _SPACING = 1 << 48, 1 << 36  # a window has the same address on every rank


class Place(NamedTuple):
    group: int
    owner: int  # world rank
    is_output: bool
    name: str

    @property
    def address(self) -> int:
        return (
            _FIRST_ADDRESS + ((self.group * MAX_RANKS + self.owner) * 2 + self.is_output) * _SPACING
        )


class Windows:
    def __init__(self, postbox: Postbox, checked: bool) -> None:
        self.far = NOTHING_FAR  # what host code comes after
        self.device: Device | None = None  # while a launch runs
        self.launch = 0  # the number of that launch, or of the next
        self._postbox = postbox
        self._rank = postbox.rank
        self._checked = checked
        self._homes: dict[Place, Home] = {}
        self._memories: dict[Place, Memory] = {}
        self._last_data: dict[int, int] = {}  # each pipe's last write that is too big for a flag
        postbox.serve = self._serve

    @property
    def are_in_use(self) -> bool:
        """Whether this rank has ever asked for a window's address."""
        return bool(self._memories)

    @contextmanager
    def during(self, device: Device) -> Iterator[None]:
        """A launch comes after whatever host code knows, and host code after the whole launch."""
        self.device, device.far_at_start = device, self.far
        try:
            yield
        finally:
            self.device, self.far = None, device.far
            self.launch += 1
            self._last_data.clear()

    def pointer(self, group: int, name: str, fabric: Fabric, rank: int, is_output: bool) -> Pointer:
        members, crossing = fabric.members, None
        title = (
            f"rank {rank}'s {'output' if is_output else 'input'} window"
            + f" in {name!r}" * bool(group)
        )
        place = Place(group, members[rank], is_output, title)
        if place not in self._memories:
            if place.owner == self._rank:
                memory = self._home(place).memory
            else:  # only its size is of use here
                nothing = np.lib.stride_tricks.as_strided(
                    np.zeros(1, np.uint8), (buffer_bytes(),), (0,)
                )
                memory = Memory(title, Space.GM, nothing, None, place.address)
                link = fabric.link(members.index(self._rank), rank)
                crossing = Crossing(
                    self._rank, place.owner, link, getattr(fabric.chip._timing, link)
                )
            memory.port = _Port(self, place, crossing, len(members) > 1)
            self._memories[place] = memory
        return Pointer(self._memories[place], 0, dtypes.uint8)

    def resolve(self, address: int) -> Pointer | None:
        for memory in self._memories.values():
            if 0 <= address - memory.origin < _SPACING:
                return Pointer(memory, address - memory.origin, dtypes.uint8)
        for home in self._homes.values():  # a C++ kernel has these at their host addresses
            if (
                home.memory.port
                and 0 <= (offset := address - home.memory.data.ctypes.data) < home.memory.data.size
            ):
                return Pointer(home.memory, offset, dtypes.uint8)
        return None

    def publish(self, stamp: Stamp | None = None) -> Far:
        """What a collective tells the other ranks: nothing, until this one has used a window."""
        far = stamp.far if stamp else self.far
        own = {self._rank: (self.launch, stamp.known if stamp else None)}
        return {**far, **own} if self.are_in_use else far

    def adopt(self, far: Far, time: int, known: Any) -> Stamp:
        return causality.adopted(far, time, self._rank, self.launch, known)

    def learn(self, far: Far) -> None:
        """Host code has heard from other ranks."""
        self.far = merge_far(self.far, self.adopt(far, 0, None).far)

    def visit(self, op: Operation, place: Place, visit: Visit, is_shared: bool) -> Bytes:
        device, who = op.device, self._witness(op, visit)
        if is_shared:
            device.scheduler.take_floor()
        if place.owner == self._rank:
            outcome = self._apply(place, who, visit)
        else:
            outcome = self._ask(place, who, visit, op.source)
        if visit.mode is not Mode.READ:
            device.unit(Pollers).stir(self._memories[place], visit.runs.at(visit.offset), op.core)
            self._postbox.floor = min(self._postbox.floor, Floor.HELD)  # a poller may now go on
        op.saw_old_bytes |= outcome.saw_old_bytes
        op.next_arrival = outcome.next_arrival
        for seen in outcome.seen:
            assert op.core
            stamp = self.adopt(seen.far, seen.time, op.pipe.known)
            op.pipe.join(stamp)
            op.core.scalar.join(stamp)
        self._keep_own_suspects(outcome)
        for finding in (*outcome.races, *(finding for _, _, finding in outcome.suspects)):
            device.findings.add(RULES[finding.rule], finding)
        return outcome.data

    def _witness(self, op: Operation, visit: Visit) -> Witness:
        pipe, core = op.pipe, op.core
        may_poll = core and visit.mode is Mode.READ and visit.tracked
        stamp, drained = pipe.stamp(), pipe.known.item(pipe.slot)
        may_overtake = False
        if core and visit.tracked and visit.mode is not Mode.READ:
            may_overtake = self._last_data.get(pipe.slot, 0) > drained
            if signals.size(visit.runs.at(0)) > signals.FLAG_BYTES:
                self._last_data[pipe.slot] = op.epoch
        return Witness(
            rank=self._rank,
            launch=self.launch,
            actor=core.name if core else pipe.name,
            pipe=pipe.name,
            slot=pipe.slot,
            epoch=op.epoch,
            stored_at=op.stored_at,
            drained=drained,
            call=op.name,
            site=site(op.source),
            loop=op.device.unit(Pollers).loop_around(op.source) if may_poll else Loop.FIXED,
            is_scalar=core is not None and pipe is core.scalar,
            follows_own_pipes=op.follows_own_pipes,
            may_overtake=may_overtake,
            time=stamp.time,
            far=causality.published(stamp, self._rank, self.launch),
        )

    def _home(self, place: Place) -> Home:
        if place not in self._homes:
            self._homes[place] = Home(place.name, place.address, buffer_bytes(), self._checked)
        return self._homes[place]

    def _apply(self, place: Place, who: Witness, visit: Visit) -> Outcome:
        home = self._home(place)
        outcome = home.serve(who, visit)
        if visit.data is not None:
            for rank in sorted(home.pollers - {self._rank, who.rank}):
                self._postbox.notify(rank, Message({"place": place}))
            home.pollers &= {who.rank}
        return outcome

    def _keep_own_suspects(self, outcome: Outcome) -> None:
        """A read in the launch that is running here may yet turn out to be a poll."""
        others = []
        for reader, address, finding in outcome.suspects:
            if self.device and (reader.rank, reader.launch) == (self._rank, self.launch):
                report = functools.partial(self.device.findings.add, RULES[finding.rule], finding)
                reading = Reading(reader.actor, address, reader.site, Loop(reader.loop))
                self.device.unit(Pollers).suspect(identity(finding), reading, report)
            else:
                others.append((reader, address, finding))
        outcome.suspects = others

    def _ask(self, place: Place, who: Witness, visit: Visit, source: Source) -> Outcome:
        combine = visit.combine and (visit.combine[0].name, visit.combine[1])
        header = {
            "place": place,
            "size": self._memories[place].data.size,
            "who": who.to_wire(),
            "visit": visit._replace(data=None, combine=combine),  # type: ignore[arg-type]
        }
        frames = [] if visit.data is None else [np.ascontiguousarray(visit.data).data]
        answer = self._postbox.call(place.owner, Message(header, frames))
        if answer is None:  # the job's report will say what became of that rank
            why = Waiting(f"{who.call} on {place.name}", source, tuple, "", "gone", [place.owner])
            answer = self._postbox.receive(place.owner, "never sent", why)
        if "refusal" in answer.header:
            raise UsageError(f"{who.call} cannot reach {place.name}: {answer.header['refusal']}")
        reply = answer.header
        return Outcome(
            _shaped(answer.frames[0], visit.runs) if visit.mode is Mode.READ else Outcome().data,
            reply["saw_old_bytes"],
            reply["next_arrival"],
            [Witness.from_wire(each) for each in reply["seen"]],
            [Diagnostic._from_dict(each) for each in reply["races"]],
            [
                (Witness.from_wire(w), at, Diagnostic._from_dict(d))
                for w, at, d in reply["suspects"]
            ],
        )

    def _serve(self, peer: int, request: Message) -> Message:
        header, place = request.header, Place(*request.header["place"])
        reply: dict[str, Any] = {}
        extent = None
        if "visit" in header:
            if header["size"] != self._home(place).memory.data.size:
                return Message({"refusal": "the two ranks differ in HCCL_BUFFSIZE"})
            mode, offset, runs, _, combine, *flags = header["visit"]
            runs = Runs(*runs)
            data = _shaped(request.frames[0], runs) if request.frames else None
            combine = combine and (getattr(dtypes, combine[0]), combine[1])
            visit = Visit(Mode(mode), offset, runs, data, combine, *flags)
            extent = runs.at(offset)
            outcome = self._apply(place, Witness.from_wire(header["who"]), visit)
            self._keep_own_suspects(outcome)
            reply = {
                "saw_old_bytes": outcome.saw_old_bytes,
                "next_arrival": outcome.next_arrival,
                "seen": [each.to_wire() for each in outcome.seen],
                "races": [each._to_dict() for each in outcome.races],
                "suspects": [(w.to_wire(), at, d._to_dict()) for w, at, d in outcome.suspects],
            }
            if visit.mode is Mode.READ:
                return Message(reply, [np.ascontiguousarray(outcome.data).data])
        if self.device and place in self._memories:  # a write, here or to a window that it polls
            self.device.unit(Pollers).stir(self._memories[place], extent, None)
        return Message(reply)


def _shaped(frame: bytes | memoryview, runs: Runs) -> Bytes:
    data = np.frombuffer(frame, np.uint8)
    return data if runs.rows is None else data.reshape(runs.rows, runs.length)


@dataclass
class _Port:
    windows: Windows
    place: Place
    crossing: Crossing | None
    is_shared: bool

    def visit(self, op: Operation, visit: Visit) -> Bytes:
        return self.windows.visit(op, self.place, visit, self.is_shared)

    def advice(self, end: int) -> str:
        return f"check the offset, or set HCCL_BUFFSIZE={ceil_div(end, _MB)} (in MB) on every rank"
