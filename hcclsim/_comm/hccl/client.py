"""One core's Hccl object. Every core keeps counts, but only the worker's calls reach the server."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from hcclsim._comm.hccl.contexts import Contexts
from hcclsim._comm.hccl.requests import Arguments
from hcclsim._comm.hccl.server import GroupSync, Moment, Server, Session
from hcclsim._comm.hccl.tiling import Entry, Slots
from hcclsim._comm.hccl.turns import HcclTask, Turn, TurnState
from hcclsim._comm.windows.layout import WindowKind
from hcclsim._data.chips import Chip
from hcclsim._data.hccl import (
    HCCL_FAILED,
    HCCL_MAX_HANDLE_ID,
    HCCL_SUCCESS,
    INVALID_HANDLE_ID,
    CoreType,
    HcclCMDType,
    HcclServerConfig,
)
from hcclsim._data.kernel_types import CoreKind
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.machine.livelock import MAX_ROUNDS, LivelockDetector
from hcclsim._device.machine.polling import Polling
from hcclsim._device.memory.spaces import Pointer
from hcclsim._device.timing import costs
from hcclsim._diagnostics.deadlock import Waiting
from hcclsim._diagnostics.findings import Side
from hcclsim._diagnostics.wording import counted
from hcclsim._engine.clock import run_of
from hcclsim._engine.scheduler import Phase
from hcclsim._engine.timeline import Awaited, Work
from hcclsim._records.segments import SERVER_TRACK
from hcclsim._rules.hccl import (
    BAD_HANDLE,
    CORES_DISAGREE,
    EXTRA_COMMIT,
    FINALIZE_RACE,
    MISSING_COMMIT,
    NO_WORKER,
    TOO_MANY_PREPARES,
    TWO_WORKERS,
    WAIT_OUT_OF_ORDER,
    WAIT_WITHOUT_COMMIT,
)
from hcclsim._rules.hccl_modes import BAD_GROUP_SYNC, BAD_WINDOW, EARLY_FINALIZE
from hcclsim._rules.job import UNSUPPORTED
from hcclsim._rules.rule import Severity

_WORKER_KINDS = {CoreType.ON_AIV: CoreKind.AIV, CoreType.ON_AIC: CoreKind.AIC}
_QUERIES_BEFORE_SKIPPING = 4
_COMPUTE_ONLY = 1  # the debug mode that turns communication off


@dataclass
class Handle:
    """This core's own counts for one Prepare, in turns."""

    task: HcclTask
    committed: int = 0
    waited: int = 0
    cursor: int = 0  # Iterate's position
    last_answer: object = None  # Query's last result, and the work issued by then
    idle_queries: int = 0
    turns_seen: int = -1


class _Queries(Extension[Core]):
    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        self.livelock = LivelockDetector()


class Client:
    """The client of the AI CPU server, whose turns run in Prepare order."""

    # The severity of an extra Commit or a Wait out of order. None is the rule's default.
    _MISORDER_SEVERITY: Severity | None = None

    def __init__(
        self, init: Call, config: HcclServerConfig, server: Server, session: Session, slots: Slots
    ) -> None:
        self.init = init
        self.server = server
        self.session = session
        self.slots = slots
        self.finalized: Call | None = None
        self.rank, self.size = server.stream.rank, len(server.stream.members)
        self.handles: list[Handle] = []
        self._messages = 0
        self._seen: set[Turn] = set()  # finished turns that this core has waited for
        self._last_waited = 0
        # A Prepare returns the invalid handle after an error, or harmlessly if it has no turns.
        self._had_bad_prepare = self._had_empty_prepare = False
        self._communicates = session.debug_mode != _COMPUTE_ONLY
        core = init.core
        kind = _WORKER_KINDS.get(config.type, core.kind)
        self._is_worker = core.kind is kind and core.index == config.block_id
        worker = f"{kind.name} {config.block_id}"
        if self._is_worker or not session.expected_worker:
            session.expected_worker = worker
        cores = max(map(core.kernel_run.cores_per_block, [kind] if config.type else CoreKind))
        if not 0 <= config.block_id < cores * core.kernel_run.blocks:
            message = f"the worker would be {worker}, but this launch has no such core"
            init.report(NO_WORKER, message, hint="name a launched core in HcclServerConfig")

    def require_aicpu(self, call: Call, has: Callable[[Chip], bool]) -> None:
        call.require_chip(has)

    def require_ccu(self, call: Call) -> None:
        call.require_chip(lambda chip: chip._has.ccu)
        hint = "make it with Hccl(asc.HcclServerType.HCCL_SERVER_TYPE_CCU)"
        call.report(UNSUPPORTED, f"{call.name} needs the CCU server", hint)

    def window(self, call: Call, rank: int, is_output: bool) -> Pointer | None:
        self.require_windows(call)
        if 0 <= rank < self.size:
            return self.server.window(rank, WindowKind.OUTPUT if is_output else WindowKind.INPUT)
        message = f"{call.name} returns null for rank {rank}, in a group of {self.size}"
        call.report(BAD_WINDOW, message, hint="pass a rank within the group, not the world")
        return None

    def require_windows(self, call: Call) -> None:
        call.require_chip(lambda chip: chip._has.aicpu_windows)

    def capture(self, call: Call, command: HcclCMDType) -> Entry | None:
        return self.slots.capture(call, command, self.server.domain.name)

    def effective(self, call: Call, given: Arguments, entry: Entry) -> Arguments:
        """The arguments that the server will go by."""
        return given

    def fail_prepare(self, is_error: bool = True) -> int:
        if is_error:
            self._had_bad_prepare = True
        else:
            self._had_empty_prepare = True
        return INVALID_HANDLE_ID

    def prepare(self, task: HcclTask, commit: bool) -> int:
        call = task.prepare
        if not self._take_message(call):
            return self.fail_prepare()
        task.handle = len(self.handles)
        self.handles.append(Handle(task))
        self.session.first_prepare = self.session.first_prepare or call
        if self._is_worker:
            self._act_as_worker(call)
            task.post()
            call.core.kernel_run.extension(Contexts).prepared.append(
                (self.server.domain.name, task)
            )
            if self._communicates:
                self._post(task)
        for _ in range(0, task.turn_count if commit else 0, task.turns_per_call):
            self.commit(call, task.handle)
        return task.handle

    def _post(self, task: HcclTask) -> None:
        self.session.tasks.append(task)
        self.server.enqueue(*task.turns)

    def _take_message(self, call: Call) -> bool:
        self._messages += 1
        if self._messages > HCCL_MAX_HANDLE_ID:
            call.report(
                TOO_MANY_PREPARES,
                f"this is Prepare or group sync number {self._messages}, but a group takes at "
                f"most {HCCL_MAX_HANDLE_ID} in one launch",
                hint="prepare equal tiles once, with repeat, and commit each turn",
            )
        return self._messages <= HCCL_MAX_HANDLE_ID

    def _act_as_worker(self, call: Call) -> None:
        worker = self.session.worker = self.session.worker or call
        if worker.core is not call.core:
            call.report(
                TWO_WORKERS,
                f"{worker.core.name} and {call.core.name} both post to {self.server.name}",
                hint="guard the calls with asc.ascend_is_aiv() or ascend_is_aic(), or give Hccl "
                "config=asc.HcclServerConfig(asc.CoreType.ON_AIV, 0)",
                note=call.core.name,
                also=[(worker.source, worker.core.name)],
            )

    def group_sync(self, call: Call, group: int, handle: int) -> None:
        self.require_aicpu(call, lambda chip: chip._has.group_sync)
        source = call.core.kernel_run.extension(Contexts).server(group)
        if source is None or source is self.server or handle < 0:
            call.report(
                BAD_GROUP_SYNC,
                f"{call.name} is given group {group} and handle {handle}",
                hint="pass the index of the kernel's other context, and a handle of that group",
            )
        elif self._take_message(call) and self._is_worker and self._communicates:
            self._act_as_worker(call)
            self.server.enqueue(GroupSync(call, source, handle))

    def handle(self, call: Call, number: int) -> Handle | None:
        if 0 <= number < len(self.handles):
            return self.handles[number]
        is_invalid = number == INVALID_HANDLE_ID
        if not (is_invalid and self._had_bad_prepare):  # That was reported at the Prepare.
            call.report(
                BAD_HANDLE,
                f"{call.name} is given handle {number}, but {call.core.name} has made "
                f"{counted(len(self.handles), 'Prepare')} on this object",
                hint="use the handle that this core's own Prepare returned, unless it is -1",
                severity="warning" if is_invalid and self._had_empty_prepare else None,
            )
        return None

    def commit(self, call: Call, number: int) -> None:
        if not (handle := self.handle(call, number)):
            return
        task, first = handle.task, handle.committed
        if first >= task.turn_count:
            call.report(
                EXTRA_COMMIT,
                f"handle {number} has {counted(task.turn_count, 'turn')}, and none is left for "
                f"this {call.name} to release",
                hint="commit once for each turn, and not at all after commit=True",
                also=[(task.prepare.source, "prepared here")],
                severity=self._MISORDER_SEVERITY,
            )
            return
        handle.committed = min(first + task.turns_per_call, task.turn_count)
        if self._is_worker and self._communicates:
            span = visit_server(call)
            for turn in task.turns[first : handle.committed]:
                turn.release(call, span)
                self._release(turn)

    def _release(self, turn: Turn) -> None:
        self.server.advance()

    def wait(self, call: Call, number: int) -> int:
        if not (handle := self.handle(call, number)):
            return HCCL_FAILED
        step = handle.task.turns_per_call
        if handle.waited == handle.committed:
            call.report(
                WAIT_WITHOUT_COMMIT,
                f"{call.name} does not wait: this is Wait number {handle.waited // step + 1} on "
                f"handle {number}, but {call.core.name} has made "
                f"{counted(handle.committed // step, 'Commit')}",
                hint="each core that waits must itself call commit first, once for each turn",
                also=[(handle.task.prepare.source, "prepared here")],
                # An idle core comes to no harm, and one that uses the data gets a race report.
                severity=None if self._is_worker else "warning",
            )
            return HCCL_FAILED
        if number < self._last_waited:
            call.report(
                WAIT_OUT_OF_ORDER,
                f"{call.name} on handle {number} follows one on handle {self._last_waited}",
                hint="wait in the order of the Prepares",
                severity=self._MISORDER_SEVERITY,
            )
        self._last_waited = number
        handle.waited = min(handle.waited + step, handle.committed)
        if self._communicates:
            self._await(call, number, handle.waited - 1)
            self._note_wait(call)
        return HCCL_SUCCESS

    def query(self, call: Call, number: int) -> int:
        """How many turns have finished by this core's virtual time."""
        if not (handle := self.handle(call, number)):
            return HCCL_FAILED
        if not self._communicates:
            return handle.committed
        core, scalar, total = call.core, call.core.scalar, handle.task.turn_count
        visit_server(call)
        if not self._finished(number, total - 1):
            # Let the server run as far as it can first.
            core.kernel_run.scheduler.defer(Phase.OBSERVE)
        turns = [turn for index in range(total) if (turn := self._finished(number, index))]
        seen = sum(1 for turn in turns if turn.sync_point and turn.sync_point.time <= scalar.time)
        answer = seen, core.work_issued
        handle.idle_queries = handle.idle_queries + 1 if answer == handle.last_answer else 0
        handle.last_answer, livelock = answer, core.extension(_Queries).livelock
        if seen != handle.turns_seen:
            handle.turns_seen = seen
            livelock.reset()
        if seen < len(turns):
            can_skip = handle.idle_queries >= _QUERIES_BEFORE_SKIPPING
        else:
            can_skip = livelock.repeats_itself() or livelock.rounds >= MAX_ROUNDS
        if can_skip:
            seen += 1  # Jump to the next turn's end instead of simulating every poll.
        if seen:
            self._await(call, number, seen - 1)
            self._note_wait(call)
        return seen

    def _finished(self, number: int, index: int) -> Turn | None:
        posted = self.session.tasks
        turns = posted[number].turns[index : index + 1] if number < len(posted) else []
        return turns[0] if turns and turns[0].state is TurnState.FINISHED else None

    def _await(self, call: Call, number: int, index: int) -> None:
        why = partial(self._why_waiting, call, number, index)
        self.server.changed.wait(lambda: number < len(self.session.tasks), why)
        _compare(call, self.handles[number].task, self.session.tasks[number])
        self.server.changed.wait(lambda: self._finished(number, index), why)
        turn = self._finished(number, index)
        assert turn
        assert turn.sync_point
        call.core.scalar.join(turn.sync_point, call, lambda: Awaited(str(turn), SERVER_TRACK))
        if turn not in self._seen:
            self._seen.add(turn)
            call.core.kernel_run.timeline.arrow(turn.span, visit_server(call))

    def _why_waiting(self, call: Call, number: int, index: int) -> Waiting:
        what = f"{'a Query loop' if call.name == 'Query' else call.name} on handle {number}"
        posted, held = self.session.tasks, self.server.held
        worker = [self.session.worker_name]
        if number >= len(posted):
            hint = f"only the Prepares of the worker, {worker[0]}, reach the server"
            return Waiting(what, call.source, lambda: worker, hint)
        if index >= posted[number].turn_count:
            hint = f"the handle has only {counted(index, 'turn')}, and all have finished"
            return Waiting(what, call.source, hint=hint)
        turn = posted[number].turns[index]
        blocker = held[0] if turn in held else turn
        if isinstance(blocker, Turn) and blocker.state is TurnState.PREPARED:
            hint = f"turns run in Prepare order, and {worker[0]} has not committed {blocker}"
            return Waiting(what, call.source, lambda: worker, hint)
        return Waiting(what, call.source, lambda: [self.server.name])

    def _note_wait(self, call: Call) -> None:
        if self._is_worker:
            return
        self.session.last_waits[call.core.name] = wait = Moment.of(call)
        if self.session.finalize:
            _report_early_finalize(self.session.finalize, wait)

    def finalize(self, call: Call, sync: bool) -> None:
        self.finalized = call
        if not self._is_worker:
            return
        self._act_as_worker(call)
        server, session = self.server, self.session
        for handle in self.handles if self._communicates else ():
            task = handle.task
            if handle.committed < task.turn_count:
                call.report(
                    MISSING_COMMIT,
                    f"handle {task.handle} has {counted(task.turn_count, 'turn')}, but only "
                    f"{handle.committed} had been committed by {call.name}",
                    hint="commit once for each turn, or prepare with commit=True",
                    also=[(task.prepare.source, "prepared here")],
                )
        has_only_batch_writes = all(task.name == "BatchWrite" for task in session.tasks)
        if sync:
            if session.tasks:
                self._await(call, len(session.tasks) - 1, session.tasks[-1].turn_count - 1)
            server.compare_totals(call)
            why = Waiting(call.name, call.source, lambda: [server.name])
            server.changed.wait(lambda: server.is_idle, why)
        elif not (call.core.chip._has.hccl_queues and has_only_batch_writes):
            call.report(
                EARLY_FINALIZE,
                "Finalize<false> is only for BatchWrite on the A3: it leaves the counters dirty, "
                "and nothing says that the data has arrived",
                hint="call finalize() with no argument",
            )
        session.finalize = Moment.of(call)
        for wait in session.last_waits.values():
            if not wait.event.precedes(call.core.scalar.vector_clock):
                _report_early_finalize(session.finalize, wait)


def visit_server(call: Call) -> int | None:
    """Charge the GM access by which a core talks to its server. Returns its trace span."""
    core = call.core
    core.extension(Polling).note_work(call.source)
    time = costs.cycles(core.chip, core.chip._timing.scalar.gm_cycles)
    return core.kernel_run.timeline.spend(core.scalar, time, Work.OVERHEAD, call.name, call.source)


def _compare(wait: Call, own: HcclTask, posted: HcclTask) -> None:
    if own is posted or own.arguments == posted.arguments:
        return
    ours, theirs = (
        f"{task.name} with {counted(task.turn_count, 'turn')}" for task in (own, posted)
    )
    core, worker = wait.core.name, posted.prepare.core.name
    own.prepare.report(
        CORES_DISAGREE,
        f"handle {own.handle} is {ours} on {core}, but {theirs} on the worker, {worker}"
        if ours != theirs
        else f"{core} gives {ours} other arguments than the worker, {worker}; they are dropped",
        hint="every core that waits must make the same Prepares; only the worker's are run",
        also=[(posted.prepare.source, f"the Prepare of {worker}")],
        severity=None if ours != theirs else "warning",
    )


def _report_early_finalize(finalized: Moment, waited: Moment) -> None:
    finalize, wait = finalized.call, waited.call
    sides = [
        Side(None, run_of(event.epoch), event.slot, time, call.name, call.source, call.name)
        for call, event, time in (finalized, waited)
    ]
    notes = [(finalize.source, f"{finalize.core.name} finalizes"), (wait.source, wait.name)]
    wait.core.kernel_run.findings.report(
        FINALIZE_RACE,
        f"Finalize on {finalize.core.name} may clear the counters that {wait.core.name} still "
        f"needs for its {wait.name}",
        notes,
        "put a barrier such as sync_all between every core's last Wait and Finalize",
        wait.core.name,
        sides=sides,
    )
