"""The coordinator of one job: rendezvous, deadlock verdicts and the merged findings.

A rank that has waited a while reports how many messages it has sent to and received from each
peer. If every rank's last report says so, and the counts agree on every channel, then no message
is in flight and no rank can have woken: the first to wake would have needed one. A rank that is
merely slow is not blocked, so it can never be part of a deadlock.

The coordinator then grants the first of the ranks' requests, and with none it is a deadlock. A rank
in host code reports as well, so that it holds up no launch that it has already left.
"""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from hcclsim._diagnostics.deadlock import WaitState, explain_deadlock
from hcclsim._diagnostics.diagnostic import Diagnostic, merge
from hcclsim._engine.scheduler import Need
from hcclsim._rankworker.rank_state import RankState
from hcclsim._records.collection import KINDS, Records

Fields = dict[str, Any]  # A control message.

# After a failure, how long the other ranks get to reach their own end or a wait. A broken rule
# is usually broken on every rank, and its report should list them all even on a busy host.
_GRACE_SECONDS = {"crashed": 1.0, "broke a rule": 5.0}
_MAX_FINDINGS = 2000  # the limit for each rank


class Coordinator:
    def __init__(
        self, size: int, send: Callable[[int, Fields], None], wants: Iterable[str] = ()
    ) -> None:
        self.size = size
        self.wants = set(wants)  # the kinds of record that ranks are to send
        self.records = Records()
        self.ended: set[int] = set()
        self.is_reporter = True
        self._failed: set[int] = set()
        self._deadline = math.inf  # It is set once something has failed.
        self._job_errors: list[Diagnostic] = []  # errors that belong to no single rank
        self._send = send
        self._addresses: dict[int, str] = {}
        self._orders: Counter[int] = Counter()
        self._blocked: dict[int, Fields] = {}
        self._vanished: set[int] = set()
        # It is None except while they are being collected.
        self._wait_states: dict[int, Fields] | None = None
        self._findings: dict[int, list[Diagnostic]] = {rank: [] for rank in range(size)}

    @property
    def has_started(self) -> bool:
        return len(self._addresses) == self.size

    @property
    def is_over(self) -> bool:
        return len(self.ended) == self.size or time.monotonic() >= self._deadline

    @property
    def has_failed(self) -> bool:
        return self._deadline < math.inf

    def diagnostics(self) -> list[Diagnostic]:
        """In order of rank, so the order in which they arrived leaves no trace."""
        job_errors = sorted(self._job_errors, key=lambda each: each.ranks)
        return merge(each for found in (*self._findings.values(), job_errors) for each in found)

    def handle(self, message: Fields) -> None:
        rank = message["rank"]
        match message["type"]:
            case "join":
                self._addresses[rank] = message["address"]
                if self.has_started:
                    addresses = [self._addresses[rank] for rank in range(self.size)]
                    self._order_all("start", addresses=addresses, wants=sorted(self.wants))
            case "findings":
                self._note(rank, message)
            case kind if kind in KINDS:
                self.records.add(message)
            case "failing":
                self._failed.add(rank)
                self._end_within(_GRACE_SECONDS[message["outcome"]])
                self._note(rank, message)
            case "ended":
                self.ended.add(rank)
            case "blocked":
                self._blocked[rank] = message
            case "wait_state" if self._wait_states is not None:
                self._wait_states[rank] = message

    def lose(self, rank: int, failure: Diagnostic | None) -> None:
        """A rank's process is gone. With no failure, it called os._exit(0)."""
        if failure and rank not in self._failed and not self.is_over:
            self._end_within(_GRACE_SECONDS["crashed"])
            self._findings[rank].append(failure)
        self._vanished.add(rank)
        self.ended.add(rank)
        self._wait_states = None
        if self.has_started and not self.is_over:  # The lost rank's last messages may be uncounted.
            self._order_all("recount", gone=sorted(self._vanished))

    def abort(self, findings: list[Diagnostic], at_once: bool = False) -> None:
        """Fail the job for a cause outside its ranks. Other nodes may soon report the same."""
        self._job_errors += findings
        self._end_within(0 if at_once else _GRACE_SECONDS["crashed"])

    def _end_within(self, seconds: float) -> None:
        self._deadline = min(self._deadline, time.monotonic() + seconds)

    def recount(self) -> None:
        """Ask the ranks that were blocked to report again, which only those that still are do."""
        if not self.is_over:
            for rank in filter(self._is_blocked, self._present()):
                self._order(rank, "recount", gone=sorted(self._vanished))

    def _is_blocked(self, rank: int) -> bool:
        return rank in self._blocked and self._blocked[rank]["orders"] == self._orders[rank]

    def doing(self, rank: int) -> str:
        """What the rank was doing at the last `recount`."""
        if rank in self.ended:
            return "failed" if rank in self._failed else "ended"
        waits = self._blocked[rank]["doing"] if self._is_blocked(rank) else ""
        return waits or ("running" if self.has_started else "not started")

    def undelivered(self) -> dict[tuple[int, int], int]:
        """The channels on which a blocked rank lacks messages, each with how many it has had."""
        reports, blocked = self._blocked, set(filter(self._is_blocked, self._present()))
        blocked = {rank for rank in blocked if reports[rank]["place"] == RankState.BLOCKED}
        return {
            (sender, receiver): received
            for sender in reports.keys() - self._vanished
            for receiver, sent in reports[sender]["sent"].items()
            if receiver in blocked
            and (received := reports[receiver]["received"].get(sender, 0)) < sent
        }

    def dismiss(self) -> None:
        self._order_all("exit")

    def review(self) -> None:
        """Act if no rank can go on by itself. Call it after each batch of messages."""
        present = self._present()
        if self._wait_states is not None:
            if len(self._wait_states) == len(present):
                self._judge(self._wait_states)
        elif not self.is_over and self._nothing_can_happen(present):
            self._grant([self._blocked[rank] for rank in present])

    def _grant(self, reports: list[Fields]) -> None:
        """Grant the earliest launch's first request, once no rank has yet to start that launch."""
        requests = []
        for report in reports:
            if report["request"]:
                need, order = report["request"]
                # A last token is the last resort, so it comes after the requests of every launch.
                launch = math.inf if need == Need.LAST_TOKEN else report["launch"]
                requests.append((launch, need, order, report["rank"]))
        if not requests:
            if all(report["place"] == RankState.BLOCKED for report in reports):
                self._wait_states = {}
                self._order_all("describe")
            return
        launch, need, _, rank = min(requests)
        in_host_code = [report for report in reports if report["place"] == RankState.HOST_CODE]
        if all(report["launch"] >= launch for report in in_host_code):
            if need in (Need.ROUND, Need.LAST_ROUND):
                self._order_all("round", launch=launch, need=need)
            else:
                self._order(rank, "token", need=need)

    def _judge(self, wait_states: dict[int, Fields]) -> None:
        self._wait_states = None
        if self.has_failed:  # The others only wait for the rank that failed.
            for rank, message in wait_states.items():
                self._note(rank, message)
            self._end_within(0)
        else:
            verdict = explain_deadlock(
                [WaitState.from_dict(m["wait_state"]) for m in wait_states.values()]
            )
            self._order_all("verdict", diagnostic=verdict._to_dict())

    def _nothing_can_happen(self, present: list[int]) -> bool:
        reports = self._blocked
        if not all(map(self._is_blocked, present)):
            return False
        sent = {(a, b): n for a in present for b, n in reports[a]["sent"].items()}
        received = {(a, b): n for b in present for a, n in reports[b]["received"].items()}
        # Counts may differ only on a channel to a rank whose process has gone.
        unequal = {channel for channel, _ in sent.items() ^ received.items()}
        return all(self._vanished.intersection(channel) for channel in unequal)

    def _present(self) -> list[int]:
        return [rank for rank in range(self.size) if rank not in self._vanished]

    def _note(self, rank: int, message: Fields) -> None:
        self._findings[rank] += map(Diagnostic._from_dict, message["findings"])
        if len(self._findings[rank]) > _MAX_FINDINGS:  # Errors are sorted last, and so are kept.
            self._findings[rank] = merge(self._findings[rank])[-_MAX_FINDINGS // 2 :]

    def _order(self, rank: int, kind: str, **fields: Any) -> None:
        self._orders[rank] += 1
        self._send(rank, {"type": kind, **fields})

    def _order_all(self, kind: str, **fields: Any) -> None:
        for rank in self._present():
            self._order(rank, kind, **fields)
