"""Runs one job on this host: forks its ranks, serves them, and leaves nothing behind."""

import contextlib
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, BinaryIO

import hcclsim.asc
import hcclsim.host
import hcclsim.reg  # noqa: F401 - loaded before the fork, so that ranks need not each import them
from hcclsim._comm.staging import Staging
from hcclsim._comm.transport import Socket, Transport
from hcclsim._data.usage import UsageError
from hcclsim._diagnostics.source import STACK_SIGNAL
from hcclsim._launcher.coordinator import Coordinator
from hcclsim._launcher.forking import uninterrupted
from hcclsim._launcher.janitor import Janitor
from hcclsim._launcher.limits import reserve_descriptors
from hcclsim._launcher.outcome import Outcome
from hcclsim._launcher.process import RankProcess, write_to
from hcclsim._launcher.progress import Progress
from hcclsim._launcher.service.node import Placement, Relay
from hcclsim._launcher.standard_streams import replace_closed_streams
from hcclsim._launcher.threads import one_thread_each
from hcclsim._launcher.timeout import timeout_report
from hcclsim._network.environment import read_settings
from hcclsim._options import Options, ranks_of_node
from hcclsim._rankworker import line_coverage
from hcclsim._rankworker.worker import Assignment, Network, work
from hcclsim._records.collection import wanted

if TYPE_CHECKING:
    from hcclsim._launcher.debugging import DebugSession

_STACK_SECONDS = 1.0
_EXIT_SECONDS = 5.0
# Polling is a fallback: a closed pipe shows a death at once, unless a grandchild holds it.
_CHECK_SECONDS = 0.2
_SOON_SECONDS = 0.001


def supervise(
    main: Callable[[], object], size: int, options: Options, placement: Placement | None = None
) -> Outcome:
    """Run `main` on `size` ranks, or with a placement, on this node's share of them."""
    replace_closed_streams()
    reserve_descriptors(size)
    read_settings()  # A bad variable is then reported once, rather than by each rank.
    supervisor = _Supervisor(size, options, placement)
    with one_thread_each():
        try:
            supervisor.start(main)
            supervisor.serve()
            supervisor.collect_coverage()
        finally:
            supervisor.stop()
    return supervisor.outcome()


class _Supervisor:
    def __init__(self, size: int, options: Options, placement: Placement | None) -> None:
        self._size = size
        self._options = options
        self._placement = placement
        self._coordinator: Coordinator | Relay = Coordinator(size, self._send, wanted(options))
        self._cleanup = contextlib.ExitStack()
        self._processes: list[RankProcess] = []
        self._alive: list[RankProcess] = []
        self._owners: dict[int, RankProcess] = {}  # the process behind each open pipe
        self._routes: dict[int, bytes] = {}
        self._next_check = 0.0
        self._check_interval = _CHECK_SECONDS
        self._session: DebugSession | None = None

    def _open_session(self, rank: int) -> None:
        from hcclsim._launcher import debugging

        size, options = self._size, self._options
        debugging.require_debuggable(options, size)
        self._coordinator = debugging.PatientCoordinator(size, self._send, wanted(options), rank)
        self._session = debugging.DebugSession(rank)
        self._cleanup.callback(self._session.close)

    def start(self, main: Callable[[], object]) -> None:
        size, options, placement = self._size, self._options, self._placement
        ranks = ranks_of_node(size, placement.nodes, placement.node) if placement else range(size)
        secret = placement.secret if placement else None
        network = Network(placement.listen, secret, placement.local_rank) if placement else None
        self._progress = Progress(ranks)
        for stream in (sys.stdout, sys.stderr):
            stream.flush()
        try:
            with uninterrupted():
                if options.debug is not None:
                    self._open_session(options.debug)
                session = self._session
                janitor = Janitor()
                self._cleanup.callback(janitor.dismiss)
                shared = len(ranks) > 1 and options.transport == "auto"
                self._job = Assignment(
                    main,
                    size,
                    ranks,
                    options,
                    janitor.folder,
                    Staging.create(ranks) if shared else None,
                    network,
                    self._progress.progress_counters,
                    session.state if session else None,
                )
                output = session.hold if session else write_to
                for rank in ranks:
                    body = partial(self._become_rank, janitor, rank)
                    process = RankProcess(rank, body, self._processes, output, options.debug)
                    self._processes.append(process)
                if session:
                    session.start(self._processes[session.rank], janitor, options.gdb)
        except OSError as error:
            raise UsageError(f"cannot start {len(ranks)} ranks on this host: {error}") from None
        self._alive = list(self._processes)
        self._transport = Transport(secret)
        self._cleanup.callback(self._transport.close)
        self._socket = self._transport.bind("server", self._job.coordinator)
        if placement:
            self._coordinator = Relay(placement, size, options, self._transport, self._send)
        self._owners = {pipe: process for process in self._processes for pipe in process.pipes}
        for pipe in self._owners:
            self._transport.watch(pipe)
        if session:
            session.watch_with(self._transport)

    def _become_rank(self, janitor: Janitor, rank: int, private: BinaryIO) -> None:
        janitor.enrol()
        if self._session:
            self._session.enter_child(is_debugged=rank == self._session.rank)
        work(self._job, rank, private)

    def serve(self) -> None:
        coordinator = self._coordinator
        seconds = None if self._session else self._options.timeout
        self._run_until(lambda: coordinator.has_started or coordinator.is_over, None)
        if not self._run_until(lambda: coordinator.is_over or coordinator.has_failed, seconds):
            self._time_out()
        self._run_until(lambda: coordinator.is_over, None)
        if not coordinator.has_failed:
            coordinator.dismiss()
            self._run_until(lambda: not self._alive, _EXIT_SECONDS)

    def _time_out(self) -> None:
        assert self._options.timeout
        running = [each for each in self._alive if each.rank not in self._coordinator.ended]
        for process in running:
            os.kill(process.pid, STACK_SIGNAL)
        self._run_until(lambda: all("stack" in p.replies() for p in running), _STACK_SECONDS)
        report = timeout_report(self._options.timeout, running, self._job.folder)
        self._coordinator.abort([report], at_once=not self._placement)

    def _run_until(self, done: Callable[[], object], seconds: float | None) -> bool:
        deadline = time.monotonic() + (seconds or float("inf"))
        while not done():
            now = time.monotonic()
            if now >= deadline:
                return False
            for ready in self._transport.wait(min(deadline, self._next_check) - now):
                self._read(ready)
            if time.monotonic() >= self._next_check:
                self._check_processes()
            self._coordinator.review()
            if self._session:
                self._session.review()
            elif self._coordinator.has_started and not self._processes[0].is_prompting:
                self._progress.show()
        return True

    def _read(self, ready: Socket | int) -> None:
        if ready is self._socket:
            for route, message in self._socket.drain():
                self._routes[message.header["rank"]] = route
                self._coordinator.handle(message.header)
        elif isinstance(ready, Socket):
            assert isinstance(self._coordinator, Relay)
            self._coordinator.read()
        elif self._session and self._session.owns(ready):
            self._session.read(ready)
        else:
            self._progress.hide()
            if not self._owners[ready].pump(ready):
                self._transport.unwatch(ready)
                self._next_check, self._check_interval = 0.0, _SOON_SECONDS

    def _check_processes(self) -> None:
        for process in [each for each in self._alive if each.has_ended()]:
            self._alive.remove(process)
            self._coordinator.lose(process.rank, process.failure())
        # A process closes its pipes a moment before it can be waited for.
        self._next_check = time.monotonic() + self._check_interval
        self._check_interval = min(2 * self._check_interval, _CHECK_SECONDS)

    def _send(self, rank: int, message: dict[str, object]) -> None:
        self._socket.send(message, to=self._routes[rank])

    def collect_coverage(self) -> None:
        line_coverage.collect(self._job.folder, self._processes)

    def stop(self) -> None:
        with uninterrupted(), self._cleanup:
            for process in self._processes:
                self._cleanup.callback(process.close)
                process.kill()
            if self._session:
                self._session.end_gdb()
            for process in self._processes:
                process.reap()
            for process in self._processes:
                self._progress.hide()
                process.flush()

    def outcome(self) -> Outcome:
        results = [process.replies().get("result") for process in self._processes]
        source = self._coordinator
        return Outcome(
            self._size, source.diagnostics(), source.records, results, source.is_reporter
        )
