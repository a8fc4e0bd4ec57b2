"""CrossCoreSetFlag and CrossCoreWaitFlag: counting flags between the cores of a device.

Each core has a counter for each flag id. The mode of a set gives its route:

    mode 0  from all cores of one kind, to all of them
    mode 1  from the vector cores of a block, to both of them
    mode 2  from a block's cores of one kind, to its cores of the other kind
    mode 4  between the cube core and one vector core of a block (950 only)

A set is kept until every sender of its route has set the flag. Then each receiver's counter rises
by one, and a wait consumes that increment. A counter holds at most 15.
"""

from collections import deque
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from hcclsim._data.enums import PipeID
from hcclsim._data.kernel_types import CoreKind
from hcclsim._device.isa.sync.events import require_pipe
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.machine.kernel_run import KernelRun
from hcclsim._device.machine.polling import Polling
from hcclsim._diagnostics.deadlock import Waiting
from hcclsim._diagnostics.wording import core_list
from hcclsim._engine.clock import Event, SyncPoint, latest
from hcclsim._engine.scheduler import Condition
from hcclsim._engine.timeline import Awaited
from hcclsim._rules import sync as rules
from hcclsim._rules.job import UNSUPPORTED

_FLAG_IDS = 16
_MAX_COUNT = 15


class _Route(NamedTuple):
    """When every sender has set the flag, each receiver's counter `flag` rises by one."""

    senders: tuple[str, ...]
    receivers: tuple[str, ...]
    flag: int
    mode: int


class _Increment(NamedTuple):
    sync_point: SyncPoint
    call: Call
    route: _Route
    last_setter: str  # Of the route's senders, the latest in virtual time.


@dataclass
class _Counter:
    """A counting flag. The n-th wait consumes the n-th increment."""

    rises: int = 0
    waits: int = 0
    untaken: dict[int, _Increment] = field(default_factory=dict)
    # When each wait was issued. The n-th must precede increment n + 15, or the counter overflows.
    wait_events: dict[int, Event] = field(default_factory=dict)
    last_setter: str = ""  # The `last_setter` of the increment that was taken last.

    def awaited(self, flag: int) -> Awaited:
        return Awaited(f"flag {flag} from {self.last_setter}", self.last_setter)


class CrossCoreFlags(Extension[KernelRun]):
    def __init__(self, owner: KernelRun) -> None:
        super().__init__(owner)
        # The sets that still wait for those of other senders, by route and then by sender.
        self._pending_sets: dict[_Route, dict[str, deque[tuple[SyncPoint, Call]]]] = {}
        self._counters: dict[tuple[str, int], _Counter] = {}
        self._changed = Condition(owner.scheduler)
        self._used: dict[int, Call] = {}  # The kernel's first use of each id.
        self._reserved: dict[int, Call] = {}  # The first library call to use each id.
        self._everyone = {kind: tuple(owner.core_names(kind)) for kind in CoreKind}

    def set(self, call: Call, flag: int, mode: int, pipe: PipeID) -> None:
        flag = self._check(call, flag, mode)
        require_pipe(call, pipe)
        if pipe is PipeID.PIPE_ALL or (pipe is PipeID.PIPE_S and mode != 4):
            call.report(
                UNSUPPORTED,
                f"{call.name} cannot report on {pipe.name} in mode {mode}",
                hint="name the pipe whose work the other cores wait for, such as PIPE_MTE3",
            )
        call.core.extension(Polling).note_work(call.source)
        route = self._route(call.core, flag, mode)
        sync_point = call.core.sync_point(pipe)
        by_sender = self._pending_sets.setdefault(route, {})
        by_sender.setdefault(call.core.name, deque()).append((sync_point, call))
        if len(by_sender) == len(route.senders):
            sets = [queue.popleft() for queue in by_sender.values()]
            sync_point = latest([point for point, _ in sets])
            _, last_call = max(sets, key=lambda each: each[0].time)
            last = last_call.core.name
            self._pending_sets[route] = {name: queue for name, queue in by_sender.items() if queue}
            for receiver in route.receivers:
                self._raise(receiver, _Increment(sync_point, call, route, last))
            self._changed.notify()

    def _raise(self, receiver: str, increment: _Increment) -> None:
        sync_point, call, route, _ = increment
        counter = self._counters.setdefault((receiver, route.flag), _Counter())
        # The counter is safe only if the wait that makes room is ordered before this increment.
        room = counter.wait_events.pop(counter.rises - _MAX_COUNT, None)
        if counter.rises >= _MAX_COUNT and not (room and room.precedes(sync_point.vector_clock)):
            call.report(
                rules.FLAG_COUNTER_OVERFLOW,
                f"flag {route.flag} of {receiver} can be set 16 times before it is waited for; "
                f"its counter holds {_MAX_COUNT} and overflows",
                hint="have the receiver signal back with another flag at least every 15 sets",
            )
        oldest = next(iter(counter.untaken.values()), None)
        if oldest and oldest.route.mode != route.mode and counter.waits < counter.rises:
            what = f"mode {route.mode} while a set in mode {oldest.route.mode} is pending"
            self._clash(call, route.flag, what, oldest.call)
        counter.untaken[counter.rises] = increment
        counter.rises += 1

    def wait(self, call: Call, flag: int, mode: int, pipe: PipeID) -> None:
        core = call.core
        if core.chip._has.per_pipe_flag_waits:
            require_pipe(call, pipe)
        else:  # These chips ignore the mode and the pipe, and stall the whole core.
            mode, pipe = 0, PipeID.PIPE_S
        flag = self._check(call, flag, mode, waiting=True)
        counter = self._counters.setdefault((core.name, flag), _Counter())
        core.extension(Polling).note_work(call.source)
        counter.wait_events[counter.waits] = core.mark()
        counter.waits += 1
        take = partial(self._take, call, flag, mode, counter, counter.waits - 1)
        core.wait_for(pipe, take, call, partial(counter.awaited, flag))

    def _take(self, call: Call, flag: int, mode: int, counter: _Counter, ticket: int) -> SyncPoint:
        why = Waiting(
            f"{call.name} on flag {flag}",
            call.source,
            partial(self._awaited, call.core, flag, mode),
            hint="every core that must report has to set the flag once for each wait",
        )
        self._changed.wait(lambda: counter.rises > ticket, why)
        increment = counter.untaken.pop(ticket)
        counter.last_setter = increment.last_setter
        return increment.sync_point

    def _awaited(self, core: Core, flag: int, mode: int) -> list[str]:
        """The cores that have not set the flag. A wait names no route, so the sets decide."""
        routes = [r for r in self._pending_sets if r.flag == flag and core.name in r.receivers]
        if routes:
            route = max(routes, key=lambda route: len(self._pending_sets[route]))
            return [name for name in route.senders if name not in self._pending_sets[route]]
        other_kind = self.owner.core_names(core.kind.other, core.block)
        if mode == 1 or not other_kind:
            return self.owner.core_names(core.kind, core.block if mode == 1 else None)
        return other_kind

    def _route(self, core: Core, flag: int, mode: int) -> _Route:
        if mode == 0:
            return _Route(self._everyone[core.kind], self._everyone[core.kind], flag, mode)
        own_kind = tuple(self.owner.core_names(core.kind, core.block))
        other_kind = tuple(self.owner.core_names(core.kind.other, core.block))
        if mode != 4:
            return _Route(own_kind, own_kind if mode == 1 else other_kind, flag, mode)
        if core.kind is CoreKind.AIC:  # The AIC sees the second AIV's flag k as 16 + k.
            return _Route(own_kind, (other_kind[flag // _FLAG_IDS],), flag % _FLAG_IDS, mode)
        return _Route((core.name,), other_kind, flag + _FLAG_IDS * core.sub_block, mode)

    def _check(self, call: Call, flag: int, mode: int, waiting: bool = False) -> int:
        """Return the id that the hardware would use."""
        core = call.core
        if mode == 4:
            call.require_chip(lambda chip: chip._has.per_pipe_flag_waits, "cross-core flag mode 4")
        if mode == 1:
            call.require_core(CoreKind.AIV, "cross-core flag mode 1")
        require_sync_support(call, mode, whole_device=mode == 0 and not waiting)
        ids = _FLAG_IDS * (2 if mode == 4 and core.kind is CoreKind.AIC else 1)
        if not 0 <= flag < ids:
            call.report(
                rules.BAD_FLAG_ID,
                f"only the low bits of a flag id count, so id {flag} aliases id {flag % ids}",
                hint=f"use ids 0 to {ids - 1}",
            )
        flag %= ids
        self._used.setdefault(flag, call)
        if owner := self._reserved.get(flag):
            self._clash(call, flag, f"a kernel where {owner.name} uses it too", owner)
        return flag

    def reserve(self, call: Call, flags: range) -> None:
        """Note that a library call signals with these ids itself."""
        for flag in flags:
            if self._reserved.setdefault(flag, call) is call and (user := self._used.get(flag)):
                self._clash(user, flag, f"a kernel where {call.name} uses it too", call)

    def _clash(self, call: Call, flag: int, what: str, other: Call) -> None:
        call.report(
            rules.FLAG_ID_CLASH,
            f"cross-core flag {flag} is used in {what}",
            hint="SyncAll takes ids 11 to 14, and n Matmul objects take 0 to 2n - 1",
            also=[(other.source, "the other use")],
        )

    def finish(self) -> None:
        for (receiver, flag), counter in self._counters.items():
            if oldest := next(iter(counter.untaken.values()), None):
                self._left_set(
                    oldest.call, f"flag {flag} is set, but {receiver} never waits for it"
                )
        for route, by_sender in self._pending_sets.items():
            if by_sender:
                _, call = next(iter(by_sender.values()))[0]
                silent = core_list(set(route.senders) - set(by_sender))
                self._left_set(call, f"flag {route.flag} is set here, but not by {silent}")

    def _left_set(self, call: Call, what: str) -> None:
        call.report(
            rules.FLAG_LEFT_SET,
            f"cross-core {what}, so it outlives the kernel",
            hint="pair every cross_core_set_flag with a cross_core_wait_flag on each receiver",
        )


def require_sync_support(call: Call, mode: int | None, whole_device: bool) -> None:
    """Check that the kernel's type has flags of this mode, and that its blocks can all meet.

    `mode` is None for the calls that synchronise through GM, which any kernel type can use.
    """
    kernel_run = call.core.kernel_run
    if mode is not None and mode not in kernel_run.shape.flag_modes:
        if mode == 0:
            what, fit = call.name, "MIX_AIC_1_0" if kernel_run.shape.aics else "MIX_AIV_1_0"
        else:
            what, fit = f"{call.name} in mode {mode}", "MIX_AIC_1_2"
        call.report(
            rules.SYNC_UNAVAILABLE,
            f"{what} does not work in a kernel of type {kernel_run.kernel_type.name}",
            hint=f"declare it with @asc.jit(kernel_type=asc.KernelType.{fit})",
        )
    if whole_device and kernel_run.blocks > kernel_run.capacity:
        call.report(
            rules.SYNC_UNAVAILABLE,
            f"{call.name} needs all {kernel_run.blocks} blocks at once, "
            f"but the {kernel_run.chip.name} runs only {kernel_run.capacity} at a time",
            hint=f"launch at most {kernel_run.capacity} blocks, and loop over the work inside",
        )
