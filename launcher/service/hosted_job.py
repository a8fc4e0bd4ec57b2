"""One job as the service sees it: its nodes, and whether they can still hear each other."""

import time
from collections.abc import Callable
from typing import NamedTuple

from hcclsim._comm.transport import SILENCE_SECONDS
from hcclsim._diagnostics.diagnostic import Diagnostic
from hcclsim._diagnostics.wording import ranges, rank_list
from hcclsim._launcher.coordinator import Coordinator, Fields
from hcclsim._options import ranks_of_node
from hcclsim._records.collection import KINDS
from hcclsim._rules.job import NODE_LOST

Send = Callable[[bytes, Fields], bool]


class Node(NamedTuple):
    number: int
    host: str
    ranks: range
    route: bytes
    wants: list[str]  # kinds of record

    def __str__(self) -> str:
        return f"node {self.number} ({self.host}, {rank_list(self.ranks)})"


def node_lost(message: str, ranks: range | tuple[int, ...] = (), hint: str = "") -> Diagnostic:
    return Diagnostic(
        NODE_LOST, "error", message, min(ranks, default=None), None, (), hint, tuple(ranks)
    )


class HostedJob:
    def __init__(self, hello: Fields, send: Send) -> None:
        self.name: str = hello["job"]
        self.terms: Fields = hello["terms"]
        self.nodes: dict[int, Node] = {}
        self.coordinator = Coordinator(self.terms["-n"], self._order)
        self._send = send
        self._connect_timeout: float = hello["connect_timeout"]
        self._opened = time.monotonic()
        self._node_of_rank: dict[int, Node] = {}
        # For each late channel, its count of received messages and when that last changed.
        self._late: dict[tuple[int, int], tuple[int, float]] = {}

    def join_error(self, hello: Fields) -> str:
        number, first = hello["node"], next(iter(self.nodes.values()), None)
        for term, value in self.terms.items():
            if hello["terms"][term] != value:
                return f"it has {term} {hello['terms'][term]}, but {first} has {value}"
        if number in self.nodes:
            return f"its --node-rank is taken by {self.nodes[number]}"
        return ""

    def admit(self, hello: Fields, route: bytes) -> Node:
        number = hello["node"]
        ranks = ranks_of_node(self.terms["-n"], self.terms["--nnodes"], number)
        node = self.nodes[number] = Node(number, hello["host"], ranks, route, hello["wants"])
        self.coordinator.wants.update(node.wants)
        self._node_of_rank |= dict.fromkeys(ranks, node)
        return node

    def handle(self, node: Node, message: Fields) -> None:
        kind = message["type"]
        if kind == "abort":
            self.coordinator.abort(list(map(Diagnostic._from_dict, message["findings"])))
        elif message.get("rank") not in node.ranks:
            self.lose(node, "spoke for a rank that is not its own")
        elif kind == "lost":
            failures = map(Diagnostic._from_dict, message["findings"])
            self.coordinator.lose(message["rank"], next(failures, None))
        # Records are forwarded, so that the service's memory does not grow with the job.
        elif kind in KINDS:
            for each in self.nodes.values():
                if kind in each.wants:
                    self._send(each.route, message)
        else:
            self.coordinator.handle(message)

    def lose(self, node: Node, how: str) -> None:
        if self.nodes.pop(node.number, None):
            hint = (
                "look at that node's own output, and at the network between it and the coordinator"
            )
            self.coordinator.abort([node_lost(f"{node} {how}", node.ranks, hint)], at_once=True)

    def ping(self) -> None:
        """Sending is how a server learns that libzmq's heartbeats have dropped a client."""
        for node in list(self.nodes.values()):
            if not self._send(node.route, {"type": "ping"}):
                self.lose(node, "was lost: it was killed, froze, or cannot be reached")

    def tick(self) -> None:
        """Check the nodes. Call it once a second."""
        self.ping()
        absent = set(range(self.terms["--nnodes"])) - set(self.nodes)
        if (
            absent
            and not self.coordinator.is_over
            and time.monotonic() > self._opened + self._connect_timeout
        ):
            message = f"node {ranges(absent)} did not join within {self._connect_timeout:g} s"
            hint = "start it with the same --job-id, or raise HCCL_CONNECT_TIMEOUT"
            self.coordinator.abort([node_lost(message, hint=hint)], at_once=True)
        self._check_channels()

    def _check_channels(self) -> None:
        """Two nodes may both reach the coordinator, and yet not each other."""
        now, late = time.monotonic(), {}
        for (sender, receiver), received in self.coordinator.undelivered().items():
            before, since = self._late.get((sender, receiver), (None, now))
            if received != before:
                since = now
            late[sender, receiver] = received, since
            if now - since >= SILENCE_SECONDS:
                source, target = self._node_of_rank[sender], self._node_of_rank[receiver]
                message = f"messages from {source} do not reach {target}"
                hint = "allow TCP between the nodes, or pick their addresses with HCCL_IF_IP"
                self.coordinator.abort([node_lost(message, (sender, receiver), hint)], at_once=True)
                return
        self._late = late
        self.coordinator.recount()

    def finish(self) -> None:
        findings = [each._to_dict() for each in self.coordinator.diagnostics()]
        for finding in findings:  # They go one at a time, so that no message is too large.
            for node in self.nodes.values():
                self._send(node.route, {"type": "finding", "finding": finding})
        for node in self.nodes.values():
            self._send(node.route, {"type": "over", "reporter": min(self.nodes)})

    def status(self) -> Fields:
        coordinator = self.coordinator
        return {
            "job": self.name,
            "state": "running" if coordinator.has_started else "waiting for nodes",
            "size": coordinator.size,
            "nnodes": self.terms["--nnodes"],
            "chip": self.terms["--chip"],
            "nodes": [
                {
                    "node": node.number,
                    "host": node.host,
                    "ranks": [{"rank": r, "doing": coordinator.doing(r)} for r in node.ranks],
                }
                for _, node in sorted(self.nodes.items())
            ],
        }

    def _order(self, rank: int, order: Fields) -> None:
        if node := self._node_of_rank.get(rank):
            self._send(node.route, {"type": "order", "rank": rank, "order": order})
