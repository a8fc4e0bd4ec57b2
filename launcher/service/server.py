"""The coordinator service. It hosts many jobs at once, and never receives or runs their code."""

import time
from collections.abc import Callable

from hcclsim._comm.transport import Socket, Transport
from hcclsim._data.version import __version__
from hcclsim._launcher.coordinator import Fields
from hcclsim._launcher.service.hosted_job import HostedJob, Node, Send, node_lost
from hcclsim._launcher.service.protocol import fault_in
from hcclsim._options import MAX_RANKS

MAX_JOBS = 256
MAX_NAME_LENGTH = 128
_TICK_SECONDS = 1.0
_WAKE_SECONDS = 0.1
_STATUS_SECONDS = 0.2  # Blocked ranks get this long to say what they wait for.


class Service:
    def __init__(self, send: Send, log: Callable[[str], None]) -> None:
        self.jobs: dict[str, HostedJob] = {}
        self._send = send
        self._log = log
        self._members: dict[bytes, tuple[HostedJob, Node]] = {}
        self._status_requests: dict[bytes, float] = {}  # when to answer each client
        self._next_tick = 0.0

    @property
    def is_idle(self) -> bool:
        return not self.jobs and not self._status_requests

    def handle(self, route: bytes, message: Fields) -> None:
        fault, member = fault_in(message), self._members.get(route)
        if member:
            job, node = member
            if fault:
                self._send(route, {"type": "refused", "reason": fault})
                job.lose(node, f"was dropped: {fault}")
            else:
                self._guarded(job, lambda: job.handle(node, message))
        elif fault:
            self._send(route, {"type": "refused", "reason": fault})
        elif message["type"] == "hello":
            self._greet(route, message)
        elif message["type"] == "status":
            for job in self.jobs.values():
                job.coordinator.recount()
            delay = _STATUS_SECONDS if self.jobs else 0
            self._status_requests.setdefault(route, time.monotonic() + delay)

    def review(self) -> None:
        """Call it after each batch of messages, and now and then."""
        now = time.monotonic()
        is_tick = now >= self._next_tick
        if is_tick:
            self._next_tick = now + _TICK_SECONDS
        for job in list(self.jobs.values()):
            if is_tick:
                self._guarded(job, job.tick)
            self._guarded(job, job.coordinator.review)
            if job.coordinator.is_over:
                self._close(job)
        for route in [route for route, due in self._status_requests.items() if now >= due]:
            del self._status_requests[route]
            jobs = [job.status() for job in self.jobs.values()]
            for job_status in jobs:
                self._send(route, {"type": "job", "job": job_status})
            self._send(route, {"type": "status", "version": __version__})

    def _greet(self, route: bytes, hello: Fields) -> None:
        name, terms = hello["job"], hello["terms"]
        if not 0 <= hello["node"] < terms["--nnodes"] <= terms["-n"] <= MAX_RANKS:
            reason = "its --node-rank, --nnodes and -n do not fit together"
        elif max(len(name), len(hello["host"]), len(terms["--chip"])) > MAX_NAME_LENGTH:
            reason = f"a name is longer than {MAX_NAME_LENGTH} characters"
        elif name not in self.jobs and len(self.jobs) >= MAX_JOBS:
            reason = f"the coordinator already hosts its limit of {MAX_JOBS} jobs"
        else:
            self._forget_if_dead(name)
            job = self.jobs.get(name) or HostedJob(hello, self._send)
            reason = job.join_error(hello)
        if reason:
            self._send(route, {"type": "refused", "reason": reason})
            return
        self.jobs[name] = job
        self._members[route] = job, job.admit(hello, route)
        self._log(f"job {name!r}: {self._members[route][1]} has joined")

    def _forget_if_dead(self, name: str) -> None:
        """A node that is started again must not be refused for its own predecessor."""
        if job := self.jobs.get(name):
            job.ping()
            if job.coordinator.is_over:
                self._close(job)

    def _guarded(self, job: HostedJob, action: Callable[[], None]) -> None:
        """Messages can be well formed and still make no sense. That ends one job, and no other."""
        try:
            action()
        except Exception as error:
            message = f"the coordinator could not follow this job ({type(error).__name__})"
            job.coordinator.abort([node_lost(message)], at_once=True)

    def _close(self, job: HostedJob) -> None:
        del self.jobs[job.name]
        self._members = {route: each for route, each in self._members.items() if each[0] is not job}
        job.finish()
        self._log(f"job {job.name!r} has {'failed' if job.coordinator.has_failed else 'ended'}")


def serve(
    transport: Transport,
    socket: Socket,
    log: Callable[[str], None],
    until: Callable[[], bool] = lambda: False,
) -> None:
    service = Service(lambda route, message: socket.send(message, to=route), log)
    while not until():
        transport.wait(_TICK_SECONDS if service.is_idle else _WAKE_SECONDS)
        for route, message in socket.drain():
            service.handle(route, message.header)
        service.review()
