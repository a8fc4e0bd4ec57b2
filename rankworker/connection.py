"""A rank's sockets: to its peers, and to the coordinator."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from hcclsim._comm.postbox import Message, Postbox
from hcclsim._comm.staging import Staging
from hcclsim._comm.transport import Socket, Transport
from hcclsim._diagnostics.diagnostic import Diagnostic
from hcclsim._engine.scheduler import Claim, Floor
from hcclsim._job.context import Verdict

# Most waits are shorter than this, and never trouble the coordinator.
_QUIET_SECONDS = 0.01
_SERVING_SECONDS = 0.001  # the floor cannot move on until a rank that has served reports again


class Connection(Postbox):
    """Sockets are read only while the rank is blocked, so no thread competes with the job."""

    def __init__(
        self, rank: int, size: int, address: str, coordinator: str, staging: Staging | None
    ) -> None:
        super().__init__(rank, size, staging)
        self.dismissed = False
        self.pending_findings: Callable[[], list[Diagnostic]] = list
        self._transport = Transport()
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
        self._address = address

    def join(self) -> None:
        """Return once every rank of the job has joined."""
        self.tell("join", address=self._address)
        while not self._addresses:
            self._dispatch(self._transport.wait(None))

    def tell(self, kind: str, **fields: Any) -> None:
        self._control.send({"type": kind, "rank": self.rank, **fields})

    def transmit(self, peer: int, message: Message) -> None:
        if peer not in self._outboxes:
            self._outboxes[peer] = self._transport.connect("outbox", self._addresses[peer])
        self._sent[peer] += 1
        self._outboxes[peer].send(*message)

    def call(self, peer: int, request: Message) -> Message | None:
        self._post_apart(peer, "request", request)
        while self._answer is None and peer not in self._gone:
            self._dispatch(self._transport.wait(None))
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
            counts = {"sent": self._sent, "received": self._received, "orders": self._orders}
            self.tell("blocked", claim=claim, **counts)
            ready = self._transport.wait(None)
        self._dispatch(ready)

    def _dispatch(self, ready: list[Socket | int]) -> None:
        if self._inbox in ready:
            for _, message in self._inbox.drain():
                generation, peer, kind = message.header["box"]
                self._received[peer] += 1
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
                self._addresses = order["addresses"]
            case "floor":
                self.floor = Floor(order["floor"])
            case "recount":
                self._gone = order["gone"]
            case "describe":
                findings = [each._to_dict() for each in self.pending_findings()]
                self.tell("standing", standing=self.standing().to_dict(), findings=findings)
            case "verdict":
                self.restart_streams()
                if self.scheduler:
                    raise Verdict(Diagnostic._from_dict(order["diagnostic"]))
            case "exit":
                self.dismissed = True
