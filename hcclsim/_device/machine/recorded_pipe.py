"""A pipe that puts its waits on the timeline. Only a job that wants a trace or a page has these.

A call that waits hands itself to `join`, with what it waits for. That is one of:

- None, for the pipe of its own core that was the last to finish;
- a HardEvent, for that event's flag;
- an Awaited, or a function that gives one, so that a job with no trace builds no text.
"""

from collections.abc import Callable
from typing import Any, Protocol

from hcclsim._data.enums import EVENT_PIPES, HardEvent
from hcclsim._device.machine.pipe import Pipe
from hcclsim._diagnostics.source import CallSite
from hcclsim._engine.clock import SyncPoint
from hcclsim._engine.timeline import Awaited, Recording, Work

Cause = Awaited | Callable[[], Awaited] | HardEvent | None


class WaitingCall(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def source(self) -> CallSite: ...
    @property
    def core(self) -> Any: ...


class RecordedPipe(Pipe):
    __slots__ = ("recording",)
    recording: Recording

    def join(
        self, point: SyncPoint, call: WaitingCall | None = None, awaited: Cause = None
    ) -> None:
        if call:
            self._wait(point, call, awaited, call.core.scalar.time)
        else:
            super().join(point)

    def pass_gates(self) -> None:
        while self.gates:
            gate, call, awaited, issued_at = self.gates.popleft()
            if sync_point := gate():
                self._wait(sync_point, call, awaited, issued_at)

    def _wait(self, point: SyncPoint, call: WaitingCall, awaited: Cause, issued_at: int) -> None:
        """A pipe is only idle, and not waiting, until the scalar unit has issued the wait."""
        start = max(self.time, issued_at)
        super().join(point)
        if self.time > start:
            label = Work.WAIT, call.name, call.source, self._explained(awaited, call.core)
            self.recording.add(self, start, label)

    def _explained(self, awaited: Cause, core: Any) -> Awaited:
        if isinstance(awaited, HardEvent):
            source = core.pipes[EVENT_PIPES[awaited][0]]
            return Awaited(f"{source.name} ({awaited.name})", *source.track)
        if awaited is not None:
            return awaited() if callable(awaited) else awaited
        others = (pipe for pipe in core.pipes.values() if pipe is not self)
        if last := next((pipe for pipe in others if pipe.time == self.time), None):
            return Awaited(last.name, *last.track)
        return Awaited("the core's other pipes", self.track[0])
