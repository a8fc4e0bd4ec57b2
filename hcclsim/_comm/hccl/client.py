"""One core's Hccl object. Every core counts alike, but only the worker's calls reach the server."""

from dataclasses import dataclass, field, replace
from functools import partial

from hcclsim._comm.hccl import operations, requests
from hcclsim._comm.hccl.contexts import Contexts
from hcclsim._comm.hccl.operations import Request
from hcclsim._comm.hccl.server import Server, Session
from hcclsim._comm.hccl.tiling import Slots, algorithm_of, skips_own_block
from hcclsim._comm.hccl.turns import Collective, Turn, TurnState
from hcclsim._comm.schedules import schedule
from hcclsim._data.hccl import (
    HCCL_FAILED,
    HCCL_MAX_HANDLE_ID,
    HCCL_SUCCESS,
    INVALID_HANDLE_ID,
    CoreType,
    HcclServerConfig,
)
from hcclsim._data.structs import Struct
from hcclsim._device import costs
from hcclsim._device.call import Call
from hcclsim._device.core import Core, Unit
from hcclsim._device.kernel_types import CoreKind
from hcclsim._device.memory import Pointer
from hcclsim._device.polling import Poller
from hcclsim._diagnostics.deadlock import Waiting
from hcclsim._diagnostics.wording import counted
from hcclsim._engine.clock import Event
from hcclsim._engine.scheduler import Phase
from hcclsim._rules import hccl as rules

_WORKER_KINDS = {CoreType.ON_AIV: CoreKind.AIV, CoreType.ON_AIC: CoreKind.AIC}
_QUERY_CYCLES = 200


@dataclass
class _Handle:
    """This core's own counts for one Prepare."""

    request: Request
    prepare: Call
    committed: int = 0
    waited: int = 0
    poller: Poller = field(default_factory=Poller)


class _Objects(Unit[Core]):
    """The Hccl objects that one core has initialised, by server."""

    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        self.latest: dict[Server, Client] = {}


def connect(
    call: Call, config: HcclServerConfig, context: Pointer | None, tiling: Struct
) -> "Client | None":
    """InitV2. None if it fails."""
    core = call.core
    server = context and core.device.unit(Contexts).server(call, context)
    if not server:
        call.report(
            rules.BAD_HCCL_INIT,
            f"{call.name} is given {'an address that is no' if context else 'a null'} Hccl context",
            hint="pass asc.get_hccl_context(0); context 1 needs a second entry in `groups=`",
        )
        return None
    objects = core.unit(_Objects).latest
    previous = objects.get(server)
    if previous and not previous.finalized:
        call.report(
            rules.BAD_HCCL_INIT,
            f"{core.name} already has a live Hccl object on this context",
            hint="use one object per context, or finalize the first",
            also=[(previous.init.source, "the first is initialised here")],
        )
        return None
    # A new object belongs to the first session that this core has not seen end.
    number = server.sessions.index(previous.session) + 1 if previous else 0
    for session in server.sessions[number:]:
        number += bool(session.finalize and session.finalize[1].precedes(core.scalar.known))
    if number == len(server.sessions):
        server.sessions.append(Session(call))
    objects[server] = Client(call, config, server, server.sessions[number], Slots(call, tiling))
    return objects[server]


class Client:
    def __init__(
        self, init: Call, config: HcclServerConfig, server: Server, session: Session, slots: Slots
    ) -> None:
        self.init = init
        self.session = session
        self.slots = slots
        self.finalized: Call | None = None
        self.rank, self.size = server.stream.rank, len(server.stream.members)
        self._server = server
        self._handles: list[_Handle] = []
        self._last_waited = 0
        self._refusal = ""  # why a Prepare last returned the invalid handle
        core = init.core
        kind = _WORKER_KINDS.get(config.type, core.kind)
        self._is_worker = core.kind is kind and core.index == config.block_id
        worker = f"{kind.name} {config.block_id}"
        if self._is_worker or not session.expected_worker:
            session.expected_worker = worker
        cores = sum(map(core.device.cores_per_block, [kind] if config.type else CoreKind))
        if not 0 <= config.block_id < cores * core.device.blocks:
            message = f"the worker would be {worker}, but this launch has no such core"
            init.report(rules.NO_WORKER, message, hint="name a launched core in HcclServerConfig")

    def prepare(self, call: Call, given: requests.Arguments, commit: bool) -> int:
        operation = given.operation
        if operation is operations.ALL_TO_ALL_V:
            call.require_chip(lambda chip: chip.name != "A2")
        request = None
        if repeat := self._turns(call, given.repeat):
            entry = self.slots.capture(call, operation, self._server.group_name)
            if entry and self._has_free_handle(call):
                given = replace(given, repeat=repeat)
                request = requests.build(call, given, entry, self.rank, self.size)
        if request is None:
            self._refusal = "error" if repeat else self._refusal or "no turns"
            return INVALID_HANDLE_ID
        assert entry
        number = len(self._handles)
        self._handles.append(_Handle(request, call))
        self.session.first_prepare = self.session.first_prepare or call
        if self._is_worker:
            self._act_as_worker(call)
            requests.check_buffers(call, request, self.rank)
            plan = schedule(operation.pattern, algorithm_of(call, operation, entry), self.size)
            skip = skips_own_block(call, operation, entry)
            collective = Collective(number, request, call, entry.offset, plan, skip)
            call.core.device.unit(Contexts).prepared.append((self._server.group_name, collective))
            if not self.slots.compute_only:
                self._server.post(self.session, collective)
        for _ in range(repeat if commit else 0):
            self.commit(call, number)
        return number

    def _turns(self, call: Call, repeat: int) -> int:
        turns = repeat % 256
        if not 0 < repeat < 256:
            outcome = f"has {counted(turns, 'turn')}" if turns else "returns the invalid handle"
            call.report(
                rules.REPEAT_OUT_OF_RANGE,
                f"{call.name} with repeat {repeat} {outcome}",
                hint="repeat is a uint8 from 1 to 255; skip the Prepare when there are no turns",
            )
        return turns

    def _has_free_handle(self, call: Call) -> bool:
        if len(self._handles) == HCCL_MAX_HANDLE_ID:
            call.report(
                rules.TOO_MANY_PREPARES,
                f"this is Prepare number {HCCL_MAX_HANDLE_ID + 1}, but a group takes at most "
                f"{HCCL_MAX_HANDLE_ID} in one launch",
                hint="prepare equal tiles once, with repeat, and commit each turn",
            )
        return len(self._handles) < HCCL_MAX_HANDLE_ID

    def _act_as_worker(self, call: Call) -> None:
        worker = self.session.worker = self.session.worker or call
        if worker.core is not call.core:
            call.report(
                rules.TWO_WORKERS,
                f"{worker.core.name} and {call.core.name} both post to {self._server.name}",
                hint="guard the calls with asc.ascend_is_aiv() or ascend_is_aic(), or give Hccl "
                "config=asc.HcclServerConfig(asc.CoreType.ON_AIV, 0)",
                note=call.core.name,
                also=[(worker.source, worker.core.name)],
            )

    def _handle(self, call: Call, number: int) -> _Handle | None:
        if 0 <= number < len(self._handles):
            return self._handles[number]
        cause = self._refusal if number == INVALID_HANDLE_ID else ""
        if cause != "error":  # which has been reported at the Prepare
            call.report(
                rules.BAD_HANDLE,
                f"{call.name} is given handle {number}, but {call.core.name} has made "
                f"{counted(len(self._handles), 'Prepare')} on this object",
                hint="use the handle that this core's own Prepare returned, unless it is -1",
                severity="warning" if cause else None,
            )
        return None

    def commit(self, call: Call, number: int) -> None:
        if not (handle := self._handle(call, number)):
            return
        if handle.committed == handle.request.repeat:
            call.report(
                rules.EXTRA_COMMIT,
                f"{call.name} is ignored: handle {number} has {counted(handle.committed, 'turn')}, "
                "and none is left to release",
                hint="commit once for each turn, and not at all after commit=True",
                also=[(handle.prepare.source, "prepared here")],
            )
            return
        handle.committed += 1
        if self._is_worker and not self.slots.compute_only:
            self._server.release(self.session.collectives[number].turns[handle.committed - 1], call)

    def wait(self, call: Call, number: int) -> int:
        if not (handle := self._handle(call, number)):
            return HCCL_FAILED
        if handle.waited == handle.committed:
            call.report(
                rules.WAIT_WITHOUT_COMMIT,
                f"{call.name} returns -1 without waiting: this is Wait number {handle.waited + 1} "
                f"on handle {number}, but {call.core.name} has made "
                f"{counted(handle.committed, 'Commit')}",
                hint="each core that waits must itself call commit first, once for each turn",
                also=[(handle.prepare.source, "prepared here")],
            )
            return HCCL_FAILED
        if number < self._last_waited:
            call.report(
                rules.WAIT_OUT_OF_ORDER,
                f"{call.name} on handle {number} follows one on handle {self._last_waited}",
                hint="wait in the order of the Prepares",
            )
        self._last_waited = number
        handle.waited += 1
        if not self.slots.compute_only:
            self._await(call, number, handle.waited - 1)
            self._note_wait(call)
        return HCCL_SUCCESS

    def query(self, call: Call, number: int) -> int:
        """How many turns have finished by this core's virtual time."""
        if not (handle := self._handle(call, number)):
            return HCCL_FAILED
        if self.slots.compute_only:
            return handle.committed
        core, scalar = call.core, call.core.scalar
        scalar.time += costs.cycles(core.chip, _QUERY_CYCLES)
        repeat = handle.request.repeat
        if not self._finished(number, repeat - 1):
            core.device.scheduler.defer(Phase.OBSERVE)  # so the server has got as far as it can
        turns = [turn for index in range(repeat) if (turn := self._finished(number, index))]
        seen = sum(1 for turn in turns if turn.stamp and turn.stamp.time <= scalar.time)
        handle.poller.observe(core, seen, is_final=seen == repeat)
        if handle.poller.is_spinning and seen < len(turns):
            seen += 1  # skip the polls that would fill the time until then
        elif handle.poller.is_hopeless:
            self._await(call, number, seen)
            seen += 1
        if seen:
            self._await(call, number, seen - 1)
            self._note_wait(call)
        return seen

    def _finished(self, number: int, index: int) -> Turn | None:
        posted = self.session.collectives
        turns = posted[number].turns[index : index + 1] if number < len(posted) else []
        return turns[0] if turns and turns[0].state is TurnState.FINISHED else None

    def _await(self, call: Call, number: int, index: int) -> None:
        why = partial(self._why_waiting, call, number, index)
        self._server.changed.wait(lambda: number < len(self.session.collectives), why)
        self._compare_with_worker(call, number)
        self._server.changed.wait(lambda: self._finished(number, index), why)
        stamp = self.session.collectives[number].turns[index].stamp
        assert stamp
        call.core.scalar.join(stamp)

    def _why_waiting(self, call: Call, number: int, index: int) -> Waiting:
        what = f"{'a Query loop' if call.name == 'Query' else call.name} on handle {number}"
        posted, held = self.session.collectives, self._server.held
        worker = [self.session.worker_name]
        if number >= len(posted):
            hint = f"only the Prepares of the worker, {worker[0]}, reach the server"
            return Waiting(what, call.source, lambda: worker, hint)
        if index >= len(posted[number].turns):
            hint = f"the handle has only {counted(index, 'turn')}, and all have finished"
            return Waiting(what, call.source, hint=hint)
        if posted[number].turns[index] in held:
            hint = f"turns run in Prepare order, and {worker[0]} has not committed {held[0]}"
            return Waiting(what, call.source, lambda: worker, hint)
        return Waiting(what, call.source, lambda: [self._server.name])

    def _compare_with_worker(self, call: Call, number: int) -> None:
        own, posted = self._handles[number], self.session.collectives[number]
        if own.request is posted.request or own.request == posted.request:
            return
        ours, theirs = (
            f"{request.operation.name} with {counted(request.repeat, 'turn')}"
            for request in (own.request, posted.request)
        )
        worker = posted.prepare.core.name
        own.prepare.report(
            rules.CORES_DISAGREE,
            f"handle {number} is {ours} on {call.core.name}, but {theirs} on the worker, {worker}"
            if ours != theirs
            else f"{call.core.name} gives {ours} other arguments than the worker, {worker}, "
            "and they are dropped",
            hint="every core that waits must make the same Prepares; only the worker's are run",
            also=[(posted.prepare.source, f"the Prepare of {worker}")],
            severity=None if ours != theirs else "warning",
        )

    def _note_wait(self, call: Call) -> None:
        if self._is_worker:
            return
        self.session.last_waits[call.core.name] = call, call.core.mark()
        if self.session.finalize:
            _report_early_finalize(self.session.finalize[0], call)

    def finalize(self, call: Call) -> None:
        self.finalized = call
        if not self._is_worker:
            return
        self._act_as_worker(call)
        server, session = self._server, self.session
        if server.held:
            collective = server.held[0].collective
            call.report(
                rules.MISSING_COMMIT,
                f"{call.name} waits for ever: handle {collective.handle} has "
                f"{counted(len(collective.turns), 'turn')}, but only "
                f"{counted(server.held[0].index, 'Commit')}",
                hint="commit once for each turn, or prepare with commit=True",
                also=[(collective.prepare.source, "prepared here")],
            )
        if session.collectives:
            self._await(call, len(session.collectives) - 1, self._handles[-1].request.repeat - 1)
        server.compare_totals(call)
        server.changed.wait(
            lambda: server.is_idle, Waiting(call.name, call.source, lambda: [server.name])
        )
        event: Event = call.core.mark()
        session.finalize = call, event
        for wait, waited in session.last_waits.values():
            if not waited.precedes(call.core.scalar.known):
                _report_early_finalize(call, wait)


def _report_early_finalize(finalize: Call, wait: Call) -> None:
    notes = [(finalize.source, f"{finalize.core.name} finalizes"), (wait.source, wait.name)]
    wait.core.device.findings.report(
        rules.FINALIZE_RACE,
        f"Finalize on {finalize.core.name} may clear the counters that {wait.core.name} still "
        f"needs for its {wait.name}",
        notes,
        "put a barrier such as sync_all between every core's last Wait and Finalize",
        wait.core.name,
    )
