"""The coordinator of one job: rendezvous, deadlock verdicts and the merged findings.

A rank that has waited a while reports how many messages it has sent to and received from each
peer. If every rank's last report says so, and the counts agree on every channel, then no message
is in flight and no rank can have woken: the first to wake would have needed one. A rank that is
merely slow sends no such report, so it can never be part of a verdict.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any

from hcclsim._diagnostics.deadlock import Standing, explain_deadlock
from hcclsim._diagnostics.diagnostic import Diagnostic, merge

Fields = dict[str, Any]


class Coordinator:
    def __init__(self, size: int, send: Callable[[int, Fields], None]) -> None:
        self.size = size
        self.failures: dict[int, str] = {}  # how each failed rank failed
        self.ended: set[int] = set()
        self.settled = False  # a rank has failed, and no other can do anything more
        self._send = send
        self._addresses: dict[int, str] = {}
        self._orders: Counter[int] = Counter()
        self._blocked: dict[int, Fields] = {}
        self._vanished: set[int] = set()
        self._standings: dict[int, Fields] | None = None  # while they are being collected
        self._findings: dict[int, list[Diagnostic]] = {rank: [] for rank in range(size)}
        self._launches: dict[int, list[Fields]] = {rank: [] for rank in range(size)}

    @property
    def has_started(self) -> bool:
        return len(self._addresses) == self.size

    @property
    def is_over(self) -> bool:
        return self.settled or len(self.ended) == self.size

    def diagnostics(self) -> list[Diagnostic]:
        """In order of rank, so the order in which they arrived leaves no trace."""
        return merge(each for found in self._findings.values() for each in found)

    def launches(self) -> list[Fields]:
        return [each for launches in self._launches.values() for each in launches]

    def handle(self, message: Fields) -> None:
        rank = message["rank"]
        match message["type"]:
            case "join":
                self._addresses[rank] = message["address"]
                if self.has_started:
                    addresses = [self._addresses[rank] for rank in range(self.size)]
                    self._order_all("start", addresses=addresses)
            case "findings":
                self._note(rank, message)
            case "launch":
                self._launches[rank].append(message["launch"])
            case "failing":
                self.failures[rank] = message["outcome"]
                self._note(rank, message)
            case "ended":
                self.ended.add(rank)
            case "blocked":
                self._blocked[rank] = message
            case "standing" if self._standings is not None:
                self._standings[rank] = message

    def lose(self, rank: int, failure: Diagnostic | None) -> None:
        """A rank's process is gone. With no failure, it called os._exit(0)."""
        if failure and rank not in self.failures:
            self.failures[rank] = "crashed"
            self._findings[rank].append(failure)
        self._vanished.add(rank)
        self.ended.add(rank)
        self._standings = None
        if self.has_started and not self.is_over:
            # Its last messages may not have been counted yet.
            self._order_all("recount", gone=sorted(self._vanished))

    def dismiss(self) -> None:
        self._order_all("exit")

    def review(self) -> None:
        """Act if no rank can go on by itself. Call it after each batch of messages."""
        present = self._present()
        if self._standings is not None:
            if len(self._standings) == len(present):
                self._judge(self._standings)
        elif not self.is_over and self._nothing_can_happen(present):
            claims = [(*claim, rank) for rank in present if (claim := self._blocked[rank]["claim"])]
            if claims:
                floor, _, rank = min(claims)
                self._order(rank, "floor", floor=floor)
            else:
                self._standings = {}
                self._order_all("describe")

    def _judge(self, standings: dict[int, Fields]) -> None:
        self._standings = None
        if self.failures:  # the others only wait for the rank that failed
            for rank, message in standings.items():
                self._note(rank, message)
            self.settled = True
        else:
            verdict = explain_deadlock(
                [Standing.from_dict(m["standing"]) for m in standings.values()]
            )
            self._order_all("verdict", diagnostic=verdict._to_dict())

    def _nothing_can_happen(self, present: list[int]) -> bool:
        reports = self._blocked
        if any(
            rank not in reports or reports[rank]["orders"] != self._orders[rank] for rank in present
        ):
            return False
        sent = {(a, b): n for a in present for b, n in reports[a]["sent"].items()}
        received = {(a, b): n for b in present for a, n in reports[b]["received"].items()}
        return all(self._vanished & set(pair) for pair, _ in sent.items() ^ received.items())

    def _present(self) -> list[int]:
        return [rank for rank in range(self.size) if rank not in self._vanished]

    def _note(self, rank: int, message: Fields) -> None:
        self._findings[rank] += map(Diagnostic._from_dict, message["findings"])

    def _order(self, rank: int, kind: str, **fields: Any) -> None:
        self._orders[rank] += 1
        self._send(rank, {"type": kind, **fields})

    def _order_all(self, kind: str, **fields: Any) -> None:
        for rank in self._present():
            self._order(rank, kind, **fields)
