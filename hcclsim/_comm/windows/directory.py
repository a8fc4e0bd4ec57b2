"""The windows that one rank can reach, for the whole job."""

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from hcclsim._comm import causality
from hcclsim._comm.postbox import Message, Postbox
from hcclsim._comm.windows.home import Home, Legend, Outcome
from hcclsim._comm.windows.witness import Witness
from hcclsim._data import dtypes, pages
from hcclsim._data.arithmetic import ceil_div, round_up
from hcclsim._data.dtypes import Bytes
from hcclsim._data.usage import UsageError
from hcclsim._device import signals
from hcclsim._device.access import Operation, Region, Runs, Visit
from hcclsim._device.buses import Crossing
from hcclsim._device.device import Device
from hcclsim._device.loop_syntax import Loop
from hcclsim._device.memory import Memory, Pointer, Space
from hcclsim._device.poison import PoisonOrigin
from hcclsim._device.polling import Pollers, Reading
from hcclsim._diagnostics.deadlock import Waiting
from hcclsim._diagnostics.diagnostic import Diagnostic, identity, site
from hcclsim._diagnostics.source import Source, positions, source_at
from hcclsim._engine.clock import NOTHING_FAR, Far, Stamp, merge_far
from hcclsim._engine.history import Mode
from hcclsim._engine.scheduler import Floor
from hcclsim._network.environment import buffer_bytes
from hcclsim._network.fabric import Fabric
from hcclsim._rules.registry import RULES

_MB = 1 << 20
_FIRST_ADDRESS = 1 << 45
_GAP = 1 << 32  # After each window, so that an overrun is still nearest to it.
STATUS_WINDOW_BYTES = 1 << 20


class WindowKind(IntEnum):
    INPUT = 0
    OUTPUT = 1
    STATUS = 2  # Only the A3 has it.

    @property
    def size(self) -> int:
        return STATUS_WINDOW_BYTES if self is WindowKind.STATUS else buffer_bytes()


class Place(NamedTuple):
    group: int
    owner: int  # world rank
    kind: int
    name: str


class _Range(NamedTuple):
    """The addresses of one group's windows, by rank and then by kind."""

    start: int
    spacing: int
    name: str
    fabric: Fabric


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
        self._ranges: dict[int, _Range] = {}  # By group.
        self._next_address = _FIRST_ADDRESS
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

    def address(self, group: int, name: str, fabric: Fabric, rank: int, kind: WindowKind) -> int:
        """This rank's own windows really lie at their addresses, for a C++ kernel's pointers."""
        if group not in self._ranges:
            spacing = round_up(buffer_bytes(), _GAP) + _GAP
            size = len(fabric.members) * len(WindowKind) * spacing
            start = pages.reserve(self._next_address, size)
            self._next_address += size
            self._ranges[group] = _Range(start, spacing, name, fabric)
            for own in WindowKind:
                place = self._place(group, fabric.members.index(self._rank), own)
                self._home(place).move_to(self._address(place))
        return self._address(self._place(group, rank, kind))

    def _address(self, place: Place) -> int:
        start, spacing, _, fabric = self._ranges[place.group]
        return start + (fabric.members.index(place.owner) * len(WindowKind) + place.kind) * spacing

    def _place(self, group: int, rank: int, kind: WindowKind) -> Place:
        _, _, name, fabric = self._ranges[group]
        title = f"rank {rank}'s {kind.name.lower()} window" + f" in {name!r}" * bool(group)
        return Place(group, fabric.members[rank], kind, title)

    def resolve(self, address: int) -> Pointer | None:
        """The window that an address lies in, or else one that it is near."""
        for group, (start, spacing, _, fabric) in self._ranges.items():
            rank, kind = divmod((address - start + _GAP // 2) // spacing, len(WindowKind))
            if 0 <= rank < len(fabric.members):
                memory = self._memory(self._place(group, rank, WindowKind(kind)), fabric)
                return Pointer(memory, address - memory.origin, dtypes.uint8)
        return None

    def _memory(self, place: Place, fabric: Fabric) -> Memory:
        if place not in self._memories:
            members, crossing = fabric.members, None
            if place.owner == self._rank:
                data = self._home(place).memory.data
            else:  # only its size is of use here
                size = WindowKind(place.kind).size
                data = np.lib.stride_tricks.as_strided(np.zeros(1, np.uint8), (size,), (0,))
                link = fabric.link(members.index(self._rank), members.index(place.owner))
                crossing = Crossing(
                    self._rank, place.owner, link, getattr(fabric.chip._timing, link)
                )
            port = _Port(self, place, crossing, len(members) > 1)
            self._memories[place] = Memory(
                place.name, Space.GM, data, None, self._address(place), ready=data.size, port=port
            )
        return self._memories[place]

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

    def visit(self, op: Operation, place: Place, visit: Visit, is_shared: bool) -> Region:
        device, who = op.device, self._witness(op, visit)
        legend = {} if visit.poison is None else device.poison.legend(visit.poison)
        if is_shared:
            device.scheduler.take_floor()
        if place.owner == self._rank:
            outcome = self._apply(place, who, visit, legend)
        else:
            outcome = self._ask(place, who, visit, legend, op.source)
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
        self._keep_own_suspects(place, outcome)
        for finding in (*outcome.races, *(finding for _, _, finding in outcome.suspects)):
            device.findings.add(RULES[finding.rule], finding)
        if outcome.poison is None:
            return Region(outcome.data)
        return Region(outcome.data, device.poison.adopt(outcome.poison, outcome.legend))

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
            self._homes[place] = Home(place.name, WindowKind(place.kind).size, self._checked)
        return self._homes[place]

    def _apply(self, place: Place, who: Witness, visit: Visit, legend: Legend) -> Outcome:
        home = self._home(place)
        outcome = home.serve(who, visit, legend)
        if visit.data is not None:
            for rank in sorted(home.pollers - {self._rank, who.rank}):
                self._postbox.notify(rank, Message({"place": place}))
            home.pollers &= {who.rank}
        return outcome

    def _keep_own_suspects(self, place: Place, outcome: Outcome) -> None:
        """A read in the launch that is running here may yet turn out to be a poll."""
        others = []
        for reader, address, finding in outcome.suspects:
            if self.device and (reader.rank, reader.launch) == (self._rank, self.launch):
                origin = self._address(place)
                report = functools.partial(self.device.findings.add, RULES[finding.rule], finding)
                reading = Reading(reader.actor, origin + address, reader.site, Loop(reader.loop))
                self.device.unit(Pollers).suspect(identity(finding), reading, report)
            else:
                others.append((reader, address, finding))
        outcome.suspects = others

    def _ask(
        self, place: Place, who: Witness, visit: Visit, legend: Legend, source: Source
    ) -> Outcome:
        combine = visit.combine and (visit.combine[0].name, visit.combine[1])
        header = {
            "place": place,
            "size": self._memories[place].data.size,
            "who": who.to_wire(),
            "visit": visit._replace(data=None, combine=combine, poison=None),  # type: ignore[arg-type]
            "poison": _poison_to_wire(visit.poison, legend),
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
            *_poison_from_wire(reply["poison"], visit.runs),
        )

    def _serve(self, peer: int, request: Message) -> Message:
        header, place = request.header, Place(*request.header["place"])
        reply: dict[str, Any] = {}
        extent = None
        if "visit" in header:
            if header["size"] != self._home(place).memory.data.size:
                return Message({"refusal": "the two ranks differ in HCCL_BUFFSIZE"})
            mode, offset, runs, _, combine, horizon, tracked, _ = header["visit"]
            runs = Runs(*runs)
            data = _shaped(request.frames[0], runs) if request.frames else None
            combine = combine and (getattr(dtypes, combine[0]), combine[1])
            tags, legend = _poison_from_wire(header["poison"], runs)
            visit = Visit(Mode(mode), offset, runs, data, combine, horizon, tracked, tags)
            extent = runs.at(offset)
            outcome = self._apply(place, Witness.from_wire(header["who"]), visit, legend)
            self._keep_own_suspects(place, outcome)
            reply = {
                "saw_old_bytes": outcome.saw_old_bytes,
                "next_arrival": outcome.next_arrival,
                "seen": [each.to_wire() for each in outcome.seen],
                "races": [each._to_dict() for each in outcome.races],
                "suspects": [(w.to_wire(), at, d._to_dict()) for w, at, d in outcome.suspects],
                "poison": _poison_to_wire(outcome.poison, outcome.legend),
            }
            if visit.mode is Mode.READ:
                return Message(reply, [np.ascontiguousarray(outcome.data).data])
        if self.device and place in self._memories:  # a write, here or to a window that it polls
            self.device.unit(Pollers).stir(self._memories[place], extent, None)
        return Message(reply)


def _shaped(frame: bytes | memoryview, runs: Runs) -> Bytes:
    data = np.frombuffer(frame, np.uint8)
    return data if runs.rows is None else data.reshape(runs.rows, runs.length)


def _poison_to_wire(tags: Bytes | None, legend: Legend) -> Any:
    origins = {tag: (what, hint, positions(at)) for tag, (what, hint, at) in legend.items()}
    return None if tags is None else (tags.tobytes(), origins)


def _poison_from_wire(wire: Any, runs: Runs) -> tuple[Bytes | None, Legend]:
    if wire is None:
        return None, {}
    tags, origins = wire
    legend = {
        tag: PoisonOrigin(what, hint, source_at(lines))
        for tag, (what, hint, lines) in origins.items()
    }
    return _shaped(tags, runs), legend


@dataclass
class _Port:
    windows: Windows
    place: Place
    crossing: Crossing | None
    is_shared: bool

    def visit(self, op: Operation, visit: Visit) -> Region:
        return self.windows.visit(op, self.place, visit, self.is_shared)

    def advice(self, end: int) -> str:
        if self.place.kind == WindowKind.STATUS:
            return "check the offset; the status window has a fixed size"
        return f"check the offset, or set HCCL_BUFFSIZE={ceil_div(end, _MB)} (in MB) on every rank"
