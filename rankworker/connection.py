"""A rank's sockets: to its peers, and to the coordinator."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from hcclsim._comm.postbox import Message, Postbox
from hcclsim._comm.staging import Staging
from hcclsim._comm.transport import Socket, Transport
from hcclsim._diagnostics.diagnostic import Diagnostic
from hcclsim._job.context import Verdict

# Most waits are shorter than this, and never trouble the coordinator.
_QUIET_SECONDS = 0.01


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

    def listen(self, earliest_deferred: int | None) -> None:
        ready = [] if self.has_floor else self._transport.wait(_QUIET_SECONDS)
        self.has_floor = False
        if not ready:
            self._report_blocked(deferred=earliest_deferred)
            ready = self._transport.wait(None)
        self._dispatch(ready)

    def _report_blocked(self, **fields: Any) -> None:
        self.tell(
            "blocked", sent=self._sent, received=self._received, orders=self._orders, **fields
        )

    def _dispatch(self, ready: list[Socket | int]) -> None:
        if self._inbox in ready:
            for _, message in self._inbox.drain():
                self._received[message.header["box"][1]] += 1
                self.deliver(message)
        if self._control in ready:
            for _, message in self._control.drain():
                self._orders += 1
                self._obey(message.header)

    def _obey(self, order: dict[str, Any]) -> None:
        match order["type"]:
            case "start":
                self._addresses = order["addresses"]
            case "floor":
                self.has_floor = True
            case "describe":
                findings = [each._to_dict() for each in self.pending_findings()]
                self.tell("standing", standing=self.standing().to_dict(), findings=findings)
            case "verdict":
                self.restart_streams()
                if self.scheduler:
                    raise Verdict(Diagnostic._from_dict(order["diagnostic"]))
            case "exit":
                self.dismissed = True
