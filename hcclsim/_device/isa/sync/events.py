"""Synchronisation inside a core: one-bit event flags between pipes, and pipe barriers."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial

from hcclsim._data.enums import EVENT_PIPES, HardEvent, MemDsbT, PipeID
from hcclsim._data.kernel_types import CoreKind
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._engine.clock import SyncPoint
from hcclsim._rules import sync as rules
from hcclsim._rules.job import UNSUPPORTED

EVENT_IDS = 8
_RESERVED_IDS = (6, 7)


@dataclass(slots=True)
class _Flag:
    """One use of a flag. Its wait may be issued before its set, and then only stalls a pipe."""

    set_by: Call | None = None
    sync_point: SyncPoint | None = None


# A flag that a queue has set, and its id. It has no sync point if this core lacks its pipes.
Signal = tuple[HardEvent, SyncPoint | None, int]


class Events(Extension[Core]):
    """One core's event flags. A set records a sync point, which the waiting pipe then joins.

    A kernel's own SetFlag and WaitFlag use `set` and `wait`. Queues and library calls use `signal`
    and `receive`, which choose the id themselves.
    """

    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        # The flags that are set or awaited, but not both.
        self._open: defaultdict[tuple[HardEvent, int], list[_Flag]] = defaultdict(list)
        # The ids that the TPipe has handed out.
        self._taken: defaultdict[HardEvent, dict[int, Call]] = defaultdict(dict)
        self._checked: set[tuple[HardEvent, int]] = set()  # These are sure to pass `_check`.

    def set(self, call: Call, event: HardEvent, event_id: int) -> None:
        key, core = (event, event_id), self.owner
        if key not in self._checked:
            self._check(call, event, event_id)
        holder = self._taken[event].get(event_id) if event in self._taken else None
        if holder and holder.name in ("EnQue", "FreeTensor"):
            self._clash(call, holder, event, event_id)
        sync_point = core.catch_up(core.pipes[EVENT_PIPES[event][0]]).sync_point()
        flags = self._open[key]
        if flags and not flags[0].set_by:  # A pipe is waiting for it already.
            flag = flags.pop(0)
            flag.set_by, flag.sync_point = call, sync_point
            return
        if flags and flags[0].set_by:
            call.report(
                rules.FLAG_SET_TWICE,
                f"{call.name} sets {event.name} id {event_id} again before anything waited for it",
                hint="wait first, or use another id; fetch_event_id does not reserve its id",
                also=[(flags[0].set_by.source, "already set here")],
            )
        flags.append(_Flag(call, sync_point))

    def wait(self, call: Call, event: HardEvent, event_id: int) -> None:
        key, pipe = (event, event_id), EVENT_PIPES[event][1]
        if key not in self._checked:
            self._check(call, event, event_id)
        flags = self._open[key]
        if flags and (sync_point := flags[0].sync_point):
            del flags[0]
            self.owner.pipes[pipe].join(sync_point, call, event)
        else:
            flags.append(flag := _Flag())
            self.owner.wait_for(
                pipe, partial(self._sync_point_of, call, event, event_id, flag), call, event
            )

    def signal(self, call: Call, event: HardEvent) -> Signal:
        """Set a flag for a queue, which holds the lowest free id until `receive`.

        An event of the other kind of core does nothing, so both kinds may run the same queue code.
        """
        core, (source, target) = self.owner, EVENT_PIPES[event]
        if source not in core.pipes or target not in core.pipes:
            return event, None, 0
        taken = self._taken[event]
        event_id = self.free_id(call, event) if 0 in taken else 0
        taken[event_id] = call
        if self._open and (flags := self._open.get((event, event_id))) and flags[0].set_by:
            self._clash(flags[0].set_by, call, event, event_id)
        return event, core.catch_up(core.pipes[source]).sync_point(), event_id

    def receive(self, call: Call, signal: Signal) -> None:
        event, sync_point, event_id = signal
        if sync_point:
            self.owner.pipes[EVENT_PIPES[event][1]].join(sync_point, call, event)
            self._taken[event].pop(event_id, None)

    def order(self, call: Call, *events: HardEvent) -> None:
        """Set each flag and wait for it at once, as library calls do."""
        for event in events:
            self.receive(call, self.signal(call, event))

    def _sync_point_of(
        self, call: Call, event: HardEvent, event_id: int, flag: _Flag
    ) -> SyncPoint | None:
        """End a wait that came before its set. Its pipe is needed, so the set must have come."""
        if not flag.set_by:
            call.report(
                rules.FLAG_NEVER_SET,
                f"{call.name} stalls {EVENT_PIPES[event][1].name} for ever: "
                f"nothing has set {event.name} id {event_id}",
                hint=f"call set_flag(HardEvent.{event.name}, {event_id}) first; a loop that waits "
                "before it sets needs one set ahead of it",
            )
        return flag.sync_point

    def free_id(self, call: Call, event: HardEvent) -> int:
        """The lowest id that is not taken. This does not reserve it."""
        taken, event_id = self._taken.get(event, ()), 0
        while event_id in taken:
            event_id += 1
        if event_id >= EVENT_IDS:
            call.report(
                rules.EVENT_IDS_EXHAUSTED,
                f"{call.name} needs a {event.name} event id, but all {EVENT_IDS} are in use",
                hint="release ids after use, and keep at most 8 queue buffers at one position",
            )
        return event_id

    def take_id(self, call: Call, event: HardEvent) -> int:
        event_id = self.free_id(call, event)
        self._taken[event][event_id] = call
        return event_id

    def _clash(self, user: Call, holder: Call, event: HardEvent, event_id: int) -> None:
        user.report(
            rules.EVENT_ID_CLASH,
            f"{user.name} uses {event.name} id {event_id} while a queue holds that id",
            hint="beside a TPipe, take ids from alloc_event_id, or from fetch_event_id if the "
            "wait follows at once",
            also=[(holder.source, f"{holder.name} took the id")],
        )

    def release_id(self, event: HardEvent, event_id: int) -> None:
        self._taken.get(event, {}).pop(event_id, None)

    def release_all(self) -> None:
        """TPipe waits for the flags of freed buffers itself, but not for those of queued ones."""
        for event, holders in self._taken.items():
            for call in holders.values():
                if call.name == "EnQue":
                    call.report(
                        rules.FLAG_LEFT_SET,
                        f"this tensor is never dequeued, so EnQue's {event.name} flag stays set",
                        hint="pair every enque with a deque",
                    )
        self._taken.clear()

    def _check(self, call: Call, event: HardEvent, event_id: int) -> None:
        core, pipes = self.owner, EVENT_PIPES[event]
        for pipe in pipes:
            require_pipe(call, pipe)
        if core.kind is CoreKind.AIC and PipeID.PIPE_S in pipes:
            call.require_chip(
                lambda chip: chip._has.cube_scalar_events, f"the event {event.name} on a cube core"
            )
        if not 0 <= event_id < EVENT_IDS:
            call.report(
                rules.BAD_EVENT_ID,
                f"{call.name} is given event id {event_id}; there are only ids 0 to 7",
                hint="reuse an id once its flag has been waited for",
            )
        elif event_id not in _RESERVED_IDS:
            self._checked.add((event, event_id))
        elif event_id not in self._taken.get(event, {}):
            call.report(
                rules.EVENT_ID_CLASH,
                f"{call.name} uses event id {event_id}, which the system reserves",
                hint="use ids 0 to 5",
            )

    def finish(self) -> None:
        self.release_all()
        for (event, event_id), flags in self._open.items():
            if flags and (call := flags[0].set_by):
                call.report(
                    rules.FLAG_LEFT_SET,
                    f"{event.name} id {event_id} is still set when the kernel ends",
                    hint=f"call wait_flag(HardEvent.{event.name}, {event_id}) before the end",
                )


def require_pipe(call: Call, pipe: PipeID) -> None:
    if pipe is not PipeID.PIPE_ALL and pipe not in call.core.pipes:
        call.require_core(call.core.kind.other, f"{pipe.name} in {call.name}")


def pipe_barrier(call: Call, pipe: PipeID) -> None:
    if pipe is PipeID.PIPE_S:
        call.report(
            UNSUPPORTED, f"{call.name} cannot be used on PIPE_S", "scalar code runs in order"
        )
    if pipe is PipeID.PIPE_ALL or pipe in call.core.pipes:
        # A pipe that the core lacks is always idle.
        call.core.barrier(pipe, call)


_MEMORY_PIPES = {
    MemDsbT.ALL: tuple(PipeID),
    MemDsbT.DDR: (PipeID.PIPE_MTE2, PipeID.PIPE_MTE3, PipeID.PIPE_FIX),
    MemDsbT.UB: (PipeID.PIPE_V, PipeID.PIPE_MTE2, PipeID.PIPE_MTE3),
}


def data_barrier(call: Call, kind: MemDsbT) -> None:
    """Everything later waits for the pipes that can touch that kind of memory."""
    core = call.core
    for pipe in _MEMORY_PIPES[kind]:
        if pipe in core.pipes:
            core.scalar.join(core.sync_point(pipe), call)
