"""The 950's mutexes, which hand a buffer from pipe to pipe within one core."""

from typing import NamedTuple

from hcclsim._data.enums import PipeID
from hcclsim._device.isa.sync.events import require_pipe
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._engine.clock import SyncPoint, latest
from hcclsim._engine.timeline import Awaited
from hcclsim._rules import sync as rules
from hcclsim._rules.job import UNSUPPORTED

_IDS = 32
_USER_IDS = 28  # The system reserves the rest.


class _Hold(NamedTuple):
    call: Call
    pipe: PipeID
    blocking: bool


class Mutexes(Extension[Core]):
    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        self._held: dict[int, _Hold] = {}
        self._released: dict[int, dict[PipeID, SyncPoint]] = {}  # Each pipe's last unlock.
        self._allocated: set[int] = set()

    def lock(self, call: Call, pipe: PipeID, mutex: int, blocking: bool = True) -> None:
        self._check(call, pipe, mutex)
        if hold := self._held.get(mutex):
            self._misuse(call, f"{call.name} takes mutex {mutex} while it is still held", hold)
        self._held[mutex] = _Hold(call, pipe, blocking)
        # A pipe does not wait for its own unlocks.
        unlocks = {by: at for by, at in self._released.get(mutex, {}).items() if by is not pipe}

        def awaited() -> Awaited:
            last = self.owner.pipes[max(unlocks, key=lambda by: unlocks[by].time)]
            return Awaited(f"{last.name} to unlock mutex {mutex}", *last.track)

        if blocking and unlocks:
            self.owner.wait_for(pipe, lambda: latest(unlocks.values()), call, awaited)

    def unlock(self, call: Call, pipe: PipeID, mutex: int, blocking: bool = True) -> None:
        self._check(call, pipe, mutex)
        hold = self._held.pop(mutex, None)
        if not hold:
            self._misuse(call, f"{call.name} releases mutex {mutex}, which is not held")
        elif (hold.pipe, hold.blocking) != (pipe, blocking):
            how = f"on {hold.pipe.name}" if hold.pipe is not pipe else "in the other mode"
            self._misuse(call, f"{call.name} releases mutex {mutex}, which was taken {how}", hold)
        self._released.setdefault(mutex, {})[pipe] = self.owner.sync_point(pipe)

    def allocate(self, call: Call) -> int:
        call.require_chip(lambda chip: chip._has.mutexes)
        if len(self._allocated) == _USER_IDS:
            call.report(
                rules.EVENT_IDS_EXHAUSTED,
                f"{call.name} needs a mutex id, but all {_USER_IDS} are in use",
                hint="call release_mutex_id after a mutex's last use",
            )
        mutex = min(set(range(_USER_IDS)) - self._allocated)
        self._allocated.add(mutex)
        return mutex

    def release(self, call: Call, mutex: int) -> None:
        call.require_chip(lambda chip: chip._has.mutexes)
        self._allocated.discard(mutex)

    def _check(self, call: Call, pipe: PipeID, mutex: int) -> None:
        call.require_chip(lambda chip: chip._has.mutexes)
        if pipe is PipeID.PIPE_ALL:
            call.report(UNSUPPORTED, f"{call.name} cannot be used on PIPE_ALL", "name one pipe")
        require_pipe(call, pipe)
        if not 0 <= mutex < _IDS:
            call.report(
                rules.BAD_EVENT_ID,
                f"{call.name} is given mutex id {mutex}; there are only ids 0 to {_IDS - 1}",
                hint="use one id for each buffer",
            )

    def _misuse(self, call: Call, message: str, hold: _Hold | None = None) -> None:
        call.report(
            rules.MUTEX_MISUSE,
            message,
            hint="follow each lock with one unlock of the same id, pipe and mode",
            also=[(hold.call.source, "locked here")] if hold else [],
        )

    def finish(self) -> None:
        for mutex, hold in self._held.items():
            self._misuse(hold.call, f"mutex {mutex} is still held when the kernel ends")
