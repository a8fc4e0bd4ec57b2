"""A rank's sockets: to its peers, and to the coordinator."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from hcclsim._comm.postbox import Frame, Message, Postbox
from hcclsim._comm.secret import Secret
from hcclsim._comm.staging import Staging
from hcclsim._comm.transport import Socket, Transport
from hcclsim._diagnostics.diagnostic import Diagnostic
from hcclsim._engine.scheduler import Claim, Floor
from hcclsim._job.context import Verdict

# Most waits are shorter than this, and never trouble the coordinator.
_QUIET_SECONDS = 0.01
_OVERDUE_SECONDS = 0.5
_PART_BYTES = 1 << 20
_SERVING_SECONDS = 0.001  # the floor cannot move on until a rank that has served reports again


class Connection(Postbox):
    """Sockets are read only while the rank is blocked, so no thread competes with the job."""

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
        self.wants: list[str] = []  # the kinds of record that the launchers are to be sent
        self.pending_findings: Callable[[], list[Diagnostic]] = list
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
        self._quiet_seconds = _QUIET_SECONDS
        self._parts: dict[int, list[bytes | memoryview]] = {}  # of a payload, by sender
        self._must_describe = False

    def join(self) -> None:
        """Return once every rank of the job has joined."""
        self.tell("join", address=self._inbox.address)
        while not self._addresses:
            self._dispatch(self._transport.wait(None))

    def tell(self, kind: str, **fields: Any) -> None:
        self._control.send({"type": kind, "rank": self.rank, **fields})

    def transmit(self, peer: int, message: Message) -> None:
        if peer not in self._outboxes:
            self._outboxes[peer] = self._transport.connect("outbox", self._addresses[peer])
        header, frames, is_lent = message
        if frames and self._addresses[peer].startswith("tcp"):  # so that progress can be seen
            whole = memoryview(frames[0]).cast("B") if len(frames[0]) else memoryview(b"")
            *parts, last = (
                whole[at : at + _PART_BYTES] for at in range(0, len(whole) or 1, _PART_BYTES)
            )
            for part in parts:
                self._put(peer, {"box": (None, self.rank, "part")}, [part], is_lent)
            frames = [last]
        self._put(peer, header, frames, is_lent)

    def _put(
        self, peer: int, header: dict[str, Any], frames: Sequence[Frame], is_lent: bool
    ) -> None:
        self._sent[peer] += 1
        self._outboxes[peer].send({**header, "number": self._sent[peer]}, frames, is_lent=is_lent)

    def call(self, peer: int, request: Message) -> Message | None:
        self._post_apart(peer, "request", request)
        while self._answer is None and peer not in self._gone:
            ready = self._transport.wait(_OVERDUE_SECONDS)
            if not ready:
                self._report_blocked(None)
            self._dispatch(ready)
        answer, self._answer = self._answer, None
        return answer

    def notify(self, peer: int, notice: Message) -> None:
        self._post_apart(peer, "notice", notice)

    def _post_apart(self, peer: int, kind: str, message: Message) -> None:
        header = {**message.header, "box": (None, self.rank, kind)}
        self.transmit(peer, Message(header, message.frames))

    def listen(self, claim: Claim | None) -> None:
        ready = [] if self.floor else self._transport.wait(self._quiet_seconds)
        self.floor, self._quiet_seconds = Floor.NONE, _QUIET_SECONDS
        if not ready:
            self._report_blocked(claim)
            ready = self._transport.wait(None)
        self._dispatch(ready)

    def _report_blocked(self, claim: Claim | None) -> None:
        doing = ""
        if self._must_describe and (waiters := [w for w in self.standing().waiters if not w.idle]):
            doing = f"{waiters[0].party} waits in {waiters[0].call} at {waiters[0].site}"
        self._must_describe = False
        counts = {"sent": self._sent, "received": self._received, "orders": self._orders}
        self.tell("blocked", claim=claim, doing=doing, **counts)

    def _dispatch(self, ready: list[Socket | int]) -> None:
        if self._inbox in ready:
            for _, message in self._inbox.drain():
                generation, peer, kind = message.header["box"]
                # After a broken connection nothing more is taken, and the coordinator says why.
                if message.header["number"] != self._received[peer] + 1:
                    continue
                self._received[peer] += 1
                if kind == "part":
                    self._parts.setdefault(peer, []).extend(message.frames)
                    continue
                if parts := self._parts.pop(peer, None):
                    message = Message(message.header, [b"".join([*parts, *message.frames])])
                if generation is not None:
                    self.deliver(message)
                elif kind == "answer":
                    self._answer = message
                else:
                    self._serve(peer, message, needs_answer=kind == "request")
        if self._control in ready:
            for _, message in self._control.drain():
                self._orders += 1
                self._obey(message.header)

    def _serve(self, peer: int, message: Message, needs_answer: bool) -> None:
        assert self.serve
        answer = self.serve(peer, message)
        if needs_answer:
            self._post_apart(peer, "answer", answer)
        self._quiet_seconds = _SERVING_SECONDS

    def _obey(self, order: dict[str, Any]) -> None:
        match order["type"]:
            case "start":
                self._addresses, self.wants = order["addresses"], order["wants"]
            case "floor":
                self.floor = Floor(order["floor"])
            case "recount":
                self._gone, self._must_describe = order["gone"], True
            case "describe":
                findings = [each._to_dict() for each in self.pending_findings()]
                self.tell("standing", standing=self.standing().to_dict(), findings=findings)
            case "verdict":
                self.restart_streams()
                if self.scheduler:
                    raise Verdict(Diagnostic._from_dict(order["diagnostic"]))
            case "exit":
                self.dismissed = True
