"""Runs one job on this host: forks its ranks, serves them, and leaves nothing behind."""

import contextlib
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import BinaryIO

import hcclsim.asc
import hcclsim.host
import hcclsim.reg  # noqa: F401 - loaded before the fork, so that ranks need not each import them
from hcclsim._comm.staging import Staging
from hcclsim._comm.transport import Socket, Transport
from hcclsim._data.chips import load_chip
from hcclsim._data.usage import UsageError
from hcclsim._diagnostics.diagnostic import Diagnostic
from hcclsim._launcher.coordinator import Coordinator
from hcclsim._launcher.forking import uninterrupted
from hcclsim._launcher.janitor import Janitor
from hcclsim._launcher.limits import reserve_descriptors
from hcclsim._launcher.process import RankProcess
from hcclsim._launcher.report import Outcome
from hcclsim._launcher.timeout import timeout_report
from hcclsim._options import Options
from hcclsim._rankworker.stacks import STACK_SIGNAL
from hcclsim._rankworker.worker import Assignment, work

# After a failure, how long the other ranks get to reach their own end or a wait. A broken rule
# is usually broken on every rank, and its report should list them all even on a busy host.
_GRACE_SECONDS = {"crashed": 1.0, "broke a rule": 5.0}
_STACK_SECONDS = 1.0
_EXIT_SECONDS = 5.0
_CHECK_SECONDS = 0.2  # a closed pipe shows a death at once, unless a grandchild holds it open
_SOON_SECONDS = 0.001


def supervise(main: Callable[[], object], size: int, options: Options) -> Outcome:
    """Run `main` on `size` ranks."""
    reserve_descriptors(size)
    load_chip(options.chip)
    supervisor = _Supervisor(size, options)
    try:
        supervisor.start(main)
        supervisor.serve()
    finally:
        supervisor.stop()
    return supervisor.outcome()


class _Supervisor:
    def __init__(self, size: int, options: Options) -> None:
        self._options = options
        self._coordinator = Coordinator(size, self._send)
        self._cleanup = contextlib.ExitStack()
        self._processes: list[RankProcess] = []
        self._alive: list[RankProcess] = []
        self._owners: dict[int, RankProcess] = {}  # of the pipes that are still open
        self._routes: dict[int, bytes] = {}
        self._timeout: list[Diagnostic] = []
        self._next_check = 0.0
        self._patience = _CHECK_SECONDS

    def start(self, main: Callable[[], object]) -> None:
        size = self._coordinator.size
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        try:
            with uninterrupted():
                janitor = Janitor()
                self._cleanup.callback(janitor.dismiss)
                shared = size > 1 and self._options.transport == "auto"
                staging = Staging.create(size) if shared else None
                self._job = Assignment(main, size, self._options, janitor.folder, staging)
                for rank in range(size):
                    body = partial(self._become_rank, janitor, rank)
                    self._processes.append(RankProcess(rank, body, self._processes))
        except OSError as error:
            raise UsageError(f"cannot start {size} ranks on this host: {error}") from None
        self._alive = list(self._processes)
        self._transport = Transport()
        self._cleanup.callback(self._transport.close)
        self._socket = self._transport.bind("server", self._job.coordinator)
        self._owners = {pipe: process for process in self._processes for pipe in process.pipes}
        for pipe in self._owners:
            self._transport.watch(pipe)

    def _become_rank(self, janitor: Janitor, rank: int, private: BinaryIO) -> None:
        janitor.enrol()
        work(self._job, rank, private)

    def serve(self) -> None:
        coordinator, seconds = self._coordinator, self._options.timeout
        if not self._run_until(lambda: coordinator.is_over or coordinator.failures, seconds):
            self._collect_stacks()
        elif coordinator.failures:
            grace = min(_GRACE_SECONDS[how] for how in coordinator.failures.values())
            self._run_until(lambda: coordinator.is_over, grace)
        else:
            coordinator.dismiss()
            self._run_until(lambda: not self._alive, _EXIT_SECONDS)

    def _collect_stacks(self) -> None:
        assert self._options.timeout
        running = [each for each in self._alive if each.rank not in self._coordinator.ended]
        if self._coordinator.has_started:  # until then the signal would kill them
            for process in running:
                os.kill(process.pid, STACK_SIGNAL)
            self._run_until(lambda: all("stack" in p.replies() for p in running), _STACK_SECONDS)
        self._timeout = [timeout_report(self._options.timeout, running, self._job.folder)]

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
        return True

    def _read(self, ready: Socket | int) -> None:
        if isinstance(ready, Socket):
            for route, message in ready.drain():
                self._routes[message.header["rank"]] = route
                self._coordinator.handle(message.header)
        elif not self._owners[ready].pump(ready):
            self._transport.unwatch(ready)
            self._next_check, self._patience = 0.0, _SOON_SECONDS

    def _check_processes(self) -> None:
        for process in [each for each in self._alive if each.exit_status()]:
            self._alive.remove(process)
            self._coordinator.lose(process.rank, process.failure())
        # A process closes its pipes a moment before it can be waited for.
        self._next_check = time.monotonic() + self._patience
        self._patience = min(2 * self._patience, _CHECK_SECONDS)

    def _send(self, rank: int, message: dict[str, object]) -> None:
        self._socket.send(message, to=self._routes[rank])

    def stop(self) -> None:
        with uninterrupted(), self._cleanup:
            for process in self._processes:
                self._cleanup.callback(process.close)
                process.kill()
            for process in self._processes:
                process.reap()
            for process in self._processes:
                process.flush()

    def outcome(self) -> Outcome:
        results = [process.replies().get("result") for process in self._processes]
        coordinator = self._coordinator
        return Outcome(coordinator.diagnostics() + self._timeout, coordinator.launches(), results)
