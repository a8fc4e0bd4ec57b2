"""A rank's sockets: to its peers, and to the coordinator."""

import os
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any

from hcclsim._comm.mailbox import Frame, Mailbox, Message
from hcclsim._comm.secret import Secret
from hcclsim._comm.staging import Staging
from hcclsim._comm.transport import Socket, Transport
from hcclsim._diagnostics.diagnostic import Diagnostic
from hcclsim._engine.scheduler import Need, Request
from hcclsim._job.context import DeadlockVerdict
from hcclsim._rankworker.failures import Failure
from hcclsim._rankworker.other_threads import CpuWatch, OtherThreads
from hcclsim._rankworker.rank_state import RankState
from hcclsim._rankworker.service_thread import ServiceThread

_QUIET_SECONDS = 0.01  # Most waits are shorter than this, and never trouble the coordinator.
_OVERDUE_SECONDS = 0.5
_ANSWER_EVERY_SECONDS = 0.0005
_THREAD_CHECK_SECONDS = 0.1
_PART_BYTES = 1 << 20


class Connection(Mailbox):
    """The job's thread reads the sockets while inside hcclsim, and a service thread otherwise."""

    def __init__(
        self,
        rank: int,
        size: int,
        address: str,
        coordinator: str,
        staging: Staging | None,
        secret: Secret | None,
    ) -> None:
        super().__init__(rank, size, staging)
        self.dismissed = False
        self.wants: list[str] = []  # The kinds of record that the launchers are to be sent.
        self.pending_findings: Callable[[], list[Diagnostic]] = list
        # When a debugger last had this rank stopped.
        self.last_prompt: Callable[[], float] = lambda: 0.0
        self._transport = Transport(secret)
        self._inbox = self._transport.bind("inbox", address)
        self._control = self._transport.connect("client", coordinator)
        self._outboxes: dict[int, Socket] = {}
        self._addresses: list[str] = []
        # The coordinator proves that nothing is in flight by comparing these across ranks.
        self._sent: Counter[int] = Counter()
        self._received: Counter[int] = Counter()
        self._orders = 0
        self._answer: Message | None = None
        self._gone: list[int] = []
        # The parts of an unfinished payload, by its sender.
        self._parts: dict[int, list[bytes | memoryview]] = {}
        self._early: list[Message] = []  # Messages of a round that has not begun here yet.
        self._must_describe = False
        self._is_awaited = False  # The coordinator cannot go on until this rank reports again.
        self._next_answer = 0.0
        self._other_threads = OtherThreads()
        self._unsent_failures: deque[Failure] = deque()
        self._service_thread = ServiceThread(self._serve_for_host_code)
        self._transport.watch(self._service_thread.wake_fd)
        self._nudge_fd = os.eventfd(0, os.EFD_NONBLOCK | os.EFD_CLOEXEC)
        self._transport.watch(self._nudge_fd)

    def join(self) -> None:
        """Return once every rank of the job has joined."""
        self.tell("join", address=self._inbox.address)
        while not self._addresses:
            self._dispatch(self._transport.wait(None))
        if self.size > 1:
            self._service_thread.start()

    def attended(self) -> AbstractContextManager[None]:
        return self._service_thread

    def nudge(self) -> None:
        os.eventfd_write(self._nudge_fd, 1)

    def tell(self, kind: str, **fields: Any) -> None:
        self._control.send({"type": kind, "rank": self.rank, **fields})

    def tell_failure(self, failure: Failure) -> None:
        """Any thread may call it. If another is blocked in a call, that one sends the message."""
        self._unsent_failures.append(failure)
        self.nudge()
        with self.attended():
            self._send_failures()

    def _send_failures(self) -> None:
        while self._unsent_failures:
            outcome, findings = self._unsent_failures.popleft()
            self.tell("failing", outcome=outcome, findings=[each._to_dict() for each in findings])

    def transmit(self, peer: int, message: Message) -> None:
        if peer not in self._outboxes:
            self._outboxes[peer] = self._transport.connect("outbox", self._addresses[peer])
        header, frames, zero_copy = message
        # Sending in parts lets the coordinator see that a slow link makes progress.
        if frames and self._addresses[peer].startswith("tcp"):
            whole = memoryview(frames[0]).cast("B") if len(frames[0]) else memoryview(b"")
            starts = range(0, max(len(whole), 1), _PART_BYTES)
            *parts, last = (whole[start : start + _PART_BYTES] for start in starts)
            for part in parts:
                self._put(peer, {"box": (None, self.rank, "part")}, [part], zero_copy)
            frames = [last]
        self._put(peer, header, frames, zero_copy)

    def _put(
        self, peer: int, header: dict[str, Any], frames: Sequence[Frame], zero_copy: bool
    ) -> None:
        self._sent[peer] += 1
        header = {**header, "number": self._sent[peer], "round": self.round}
        self._outboxes[peer].send(header, frames, zero_copy=zero_copy)

    def call(self, peer: int, question: Message) -> Message | None:
        self._send_window_message(peer, "question", question)
        while self._answer is None and peer not in self._gone:
            ready = self._transport.wait(_OVERDUE_SECONDS)
            if not ready:
                self._report(None)
            self._dispatch(ready)
        answer, self._answer = self._answer, None
        return answer

    def post(self, peer: int, posts: Message) -> None:
        self._send_window_message(peer, "posts", posts)

    def _send_window_message(self, peer: int, kind: str, message: Message) -> None:
        header = {**message.header, "box": (None, self.rank, kind)}
        self.transmit(peer, Message(header, message.frames))

    def answer_peers(self) -> None:
        assert self.service
        if self.service.is_active and time.monotonic() >= self._next_answer:
            self._dispatch([self._inbox])
            self._next_answer = time.monotonic() + _ANSWER_EVERY_SECONDS

    def listen(self, request: Request | None) -> None:
        assert self.service
        self.service.send_posts()
        has_advanced, has_woken = self.advance_background(), self.wake_receivers()
        if has_advanced or has_woken:
            return
        request = request or self._round_request()
        # A deferred fiber mostly gets its message long before it could get the token.
        is_urgent = self.token or self._is_awaited or (request and request.need is not Need.TOKEN)
        ready = [] if is_urgent else self._transport.wait(_QUIET_SECONDS)
        self.token = Need.NOTHING
        self._dispatch(ready or self._report_and_wait(request))
        self.wake_receivers()

    def _report_and_wait(self, request: Request | None) -> list[Socket | int]:
        progress = self._sent.total() + self._received.total() + self.launch
        if self._other_threads.may_act(progress):
            self._report(request, RankState.BLOCKED_ON_ONE_THREAD)
            while self._other_threads.may_act(progress):
                if ready := self._transport.wait(_THREAD_CHECK_SECONDS):
                    return ready
        self._report(request)
        return self._transport.wait(None)

    def _serve_for_host_code(self) -> None:
        """The service thread's loop, which runs until a thread of the job wants the sockets."""
        state, watch = RankState.HOST_CODE, CpuWatch()
        while not self._service_thread.must_stop:
            self.advance_background()
            self._report(self._round_request(), state)
            ready: list[Socket | int] = []
            while not ready and state is not RankState.ASLEEP:
                ready = self._transport.wait(watch.seconds_left)
                if not watch.seconds_left:
                    if watch.was_idle and self.last_prompt() < watch.started:
                        state = RankState.ASLEEP
                        self._report(self._round_request(), state)
                    watch.restart()
            self._dispatch(ready or self._transport.wait(None))
        if state is RankState.ASLEEP:
            self._report(None, RankState.HOST_CODE)

    def _round_request(self) -> Request | None:
        return Request(Need.ROUND) if self.needs_round else None

    def _report(self, request: Request | None, state: RankState = RankState.BLOCKED) -> None:
        doing = self._first_wait() if self._must_describe else ""
        self._must_describe = self._is_awaited = False
        counts = {"sent": self._sent, "received": self._received, "orders": self._orders}
        self.tell(
            "blocked", place=state, launch=self.launch, request=request, doing=doing, **counts
        )

    def _first_wait(self) -> str:
        """What `hcclsim status` shows for this rank."""
        for waiter in self.wait_state().waiters:
            if not waiter.idle:
                return f"{waiter.task} waits in {waiter.call} at {waiter.site}"
        return ""

    def _dispatch(self, ready: list[Socket | int]) -> None:
        if self._nudge_fd in ready:
            os.eventfd_read(self._nudge_fd)
            self._send_failures()
        if self._inbox in ready:
            for _, message in self._inbox.drain():
                self._take(message)
        if self._control in ready:
            for _, message in self._control.drain():
                self._orders += 1
                self._obey(message.header)

    def _take(self, message: Message) -> None:
        if message.header["round"] > self.round:
            self._early.append(message)
            return
        generation, peer, kind = message.header["box"]
        # After a broken connection nothing more is taken, and the coordinator says why.
        if message.header["number"] != self._received[peer] + 1:
            return
        self._received[peer] += 1
        if kind == "part":
            self._parts.setdefault(peer, []).extend(message.frames)
            return
        if parts := self._parts.pop(peer, None):
            message = Message(message.header, [b"".join([*parts, *message.frames])])
        assert self.service
        if generation is not None:
            self.deliver(message)
        elif kind == "answer":
            self._answer = message
        elif kind == "question":
            self._send_window_message(peer, "answer", self.service.answer(message))
        else:
            self.service.take_posts(peer, message)
            self._is_awaited = True

    def _begin_round(self, launch: int, need: Need) -> None:
        assert self.service
        self.service.begin_round(self.round + 1)
        self.round += 1
        self._is_awaited = True
        if self.scheduler and self.launch <= launch:
            self.scheduler.begin_round(need)
        early, self._early = self._early, []
        for message in early:
            self._take(message)

    def _obey(self, order: dict[str, Any]) -> None:
        match order["type"]:
            case "start":
                self._addresses, self.wants = order["addresses"], order["wants"]
            case "token":
                self.token = Need(order["need"])
            case "round":
                self._begin_round(order["launch"], Need(order["need"]))
            case "recount":
                self._gone, self._must_describe = order["gone"], True
            case "describe":
                findings = [each._to_dict() for each in self.pending_findings()]
                self.tell("wait_state", wait_state=self.wait_state().to_dict(), findings=findings)
            case "verdict":
                self.restart_streams()
                if self.is_busy:
                    raise DeadlockVerdict(Diagnostic._from_dict(order["diagnostic"]))
            case "exit":
                self.dismissed = True
