"""Explains a deadlock that a scheduler or the coordinator has proved.

Each rank gives its wait state: who waits, where, and for whom. Together they form a wait-for
graph, in which there is always either a task that has left or a cycle.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from hcclsim._diagnostics.diagnostic import Diagnostic, Site, site
from hcclsim._diagnostics.source import CallSite
from hcclsim._diagnostics.wording import core_list, rank_list, series
from hcclsim._rules.job import DEADLOCK

HOST = "host code"
_MAX_SITES = 8
_MAX_CYCLE = 6


@dataclass(frozen=True)
class Waiting:
    """Why a task is blocked."""

    call: str  # "SyncAll"
    source: CallSite
    needs: Callable[[], Iterable[str]] = tuple  # the tasks on this rank that have yet to act
    hint: str = ""
    exchange: str = ""  # Ranks that wait for each other in the same call give the same name.
    members: Sequence[int] = ()  # the ranks that must take part
    idle: bool = False  # It only waits for work, so it is reported only if another task needs it.
    is_suspect: bool = False  # It may have missed what it waits for, so it is blamed first.
    since: int = 0  # When the wait began, if that is later than its agent's time.


# A callable is for a reason that may change during the wait.
Reason = Waiting | Callable[[], Waiting]


def explained(reason: Reason) -> Waiting:
    return reason() if callable(reason) else reason


@dataclass(frozen=True)
class Waiter:
    """A blocked task and its `Waiting`, as plain data that can be sent to the coordinator."""

    task: str
    call: str
    site: Site
    needs: Sequence[str]
    hint: str
    exchange: str
    members: Sequence[int]
    idle: bool
    is_suspect: bool

    @classmethod
    def of(cls, task: str, why: Waiting) -> "Waiter":
        return cls(
            task,
            why.call,
            site(why.source),
            list(why.needs()),
            why.hint,
            why.exchange,
            list(why.members),
            why.idle,
            why.is_suspect,
        )


@dataclass(frozen=True)
class WaitState:
    """The blocked tasks of one rank. A task that is not listed has ended."""

    rank: int
    waiters: Sequence[Waiter] = field(default_factory=tuple)

    @classmethod
    def of(cls, rank: int, blocked: Iterable[tuple[str, Reason]]) -> "WaitState":
        return cls(rank, [Waiter.of(task, explained(reason)) for task, reason in blocked])

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "WaitState":
        waiters = [Waiter(**{**w, "site": Site._from_dict(w["site"])}) for w in fields["waiters"]]
        return cls(fields["rank"], waiters)


TaskId = tuple[int, str]  # A rank and a task's name. The name is empty for a rank that has ended.


class _Graph:
    def __init__(self, wait_states: Sequence[WaitState]) -> None:
        self.waiters = {(s.rank, w.task): w for s in wait_states for w in s.waiters}
        self._by_rank = {wait_state.rank: wait_state.waiters for wait_state in wait_states}
        self._present = {(rank, waiter.exchange) for (rank, _), waiter in self.waiters.items()}

    def needs(self, node: TaskId) -> list[TaskId]:
        waiter = self.waiters[node]
        absent = [rank for rank in waiter.members if (rank, waiter.exchange) not in self._present]
        local = [(node[0], task) for task in waiter.needs]
        return local + [(rank, self._blocker_on(rank, waiter.task)) for rank in absent]

    def _blocker_on(self, rank: int, task: str) -> str:
        """Who holds up an absent rank: the waiter's counterpart there, or else anyone."""
        waiters = self._by_rank.get(rank, ())
        if not waiters:
            return ""
        if (rank, task) in self.waiters:
            return task
        return min(waiters, key=lambda waiter: waiter.idle).task

    def relevant(self) -> list[TaskId]:
        found = {node: None for node, waiter in self.waiters.items() if not waiter.idle}
        queue = list(found)
        for node in queue:
            for needed in self.needs(node):
                if needed in self.waiters and needed not in found:
                    found[needed] = None
                    queue.append(needed)
        return sorted(found, key=lambda node: node[0])


def explain_deadlock(wait_states: Sequence[WaitState]) -> Diagnostic:
    graph = _Graph(sorted(wait_states, key=lambda wait_state: wait_state.rank))
    nodes = graph.relevant() or list(graph.waiters)
    many_ranks = len({rank for node in nodes for rank, _ in (node, *graph.needs(node))}) > 1
    culprits, message = _missing_task(graph, nodes, many_ranks) or _cycle(graph, nodes, many_ranks)
    hints = [graph.waiters[node].hint for node in culprits]
    first_rank, first_task = culprits[0]
    cores = [task for _, task in nodes if task.rpartition(" ")[2].isdigit()]
    return Diagnostic(
        DEADLOCK.name,
        "error",
        message,
        rank=first_rank,
        core=first_task if first_task in cores else None,
        sites=_sites(graph, [*culprits, *nodes], many_ranks),
        hint=next(filter(None, hints), ""),
        ranks=tuple(sorted({rank for rank, _ in nodes})),
        cores=tuple(dict.fromkeys(cores)),
    )


def _missing_task(
    graph: _Graph, nodes: list[TaskId], many_ranks: bool
) -> tuple[list[TaskId], str] | None:
    for node in sorted(nodes, key=lambda node: not graph.waiters[node].is_suspect):
        needs = graph.needs(node)
        gone = [needed for needed in needs if needed not in graph.waiters]
        subject = f"{_name(node, many_ranks)} waits in {graph.waiters[node].call}"
        if not needs:
            return [node], f"{subject}, and nobody is left who could end the wait"
        if gone:
            ranks = [rank for rank, task in gone if not task]
            who = rank_list(ranks) if ranks else core_list(task for _, task in gone)
            fate = "already ended the job" if ranks else "already left the kernel"
            return [node], f"{subject} for {who}, which {fate}"
    return None


def _cycle(graph: _Graph, nodes: list[TaskId], many_ranks: bool) -> tuple[list[TaskId], str]:
    path = [nodes[0]]
    while (following := graph.needs(path[-1])[0]) not in path:
        path.append(following)
    cycle = path[path.index(following) :]
    links = [f"{_name(node, many_ranks)} waits in {graph.waiters[node].call}" for node in cycle]
    if len(links) == 1:
        return cycle, f"{links[0]} for something that only it could do, further on"
    if len(links) > _MAX_CYCLE:
        links[_MAX_CYCLE - 1 :] = [f"... {len(links) - _MAX_CYCLE} more", links[-1]]
    lines = [links[0], *(f"-> {link}" for link in links[1:]), "-> and so back to the first"]
    return cycle, "\n".join(["a cycle of waits; each needs the next to act first", *lines])


def _name(node: TaskId, many_ranks: bool) -> str:
    rank, task = node
    if task == HOST:
        return f"rank {rank}"
    return f"{task} on rank {rank}" if many_ranks else task


def _sites(graph: _Graph, nodes: list[TaskId], many_ranks: bool) -> tuple[Site, ...]:
    """One entry for each line where somebody waits, with everyone who waits there."""
    by_site: dict[tuple[Site, bool], list[TaskId]] = {}
    for node in dict.fromkeys(nodes):
        waiter = graph.waiters[node]
        by_site.setdefault((waiter.site, bool(waiter.exchange)), []).append(node)
    sites = []
    for (at, _), waiting in list(by_site.items())[:_MAX_SITES]:
        tasks = {task for _, task in waiting} - {HOST}
        who = [core_list(tasks)] if tasks else []
        who += [rank_list(rank for rank, _ in waiting)] if many_ranks or not tasks else []
        first, *others = dict.fromkeys(graph.waiters[node].call for node in waiting)
        call = f"{first}, or the like" if others else first
        sites.append(replace(at, note=f"{series(who, 'on')}: waiting in {call}"))
    return tuple(sites)
