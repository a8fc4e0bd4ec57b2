"""Searches the figures' ranges for a chip on which another setting beats a sweep's best.

Each kind of figure in turn goes to one end of its range, while all the others go to the opposite
end. Changing one kind at a time would miss many ties: a kernel takes as long as its slowest part,
so a figure may matter only once another has moved. Every tie is shown by a pair of real runs. That
a setting is slower means only that this search found no such pair.

A rival is a setting that was slower than the best with the profile as it is. A corner is one such
choice of ends for all the kinds.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from hcclsim._tuning.uncertainty import Changes, Kind


class Comparison(NamedTuple):
    """The times of a rival and of the best setting, with the same figures changed."""

    changes: Changes
    time: int
    best_time: int

    @property
    def ratio(self) -> float:
        return self.time / max(self.best_time, 1)


class Verdict(NamedTuple):
    name: Literal["best", "tie", "slower", "unchecked", "failed"]
    closest: Comparison | None = None  # For a tie, it has the fewest changes that were found.
    reason: str = ""  # why it is unchecked


class NoTime(Exception):
    """A run failed or was not made. The text says why."""


class RankingCheck:
    """Settings are numbered by their rank, so the best is 0."""

    def __init__(
        self, times: list[int], kinds: list[Kind], run: Callable[[int, Changes], int], limit: int
    ) -> None:
        """`run` times a setting with some figures changed. It is called at most `limit` times."""
        self._kinds, self._run, self._limit = kinds, run, limit
        self._known: dict[tuple[int, Changes], int] = {(at, ()): t for at, t in enumerate(times)}
        self._rivals = [at for at, time in enumerate(times) if time > times[0]]
        self.runs = 0
        self.verdicts = [Verdict("best")]
        for at in range(1, len(times)):
            if at in self._rivals:
                reason = "the check was stopped or turned off"
                self.verdicts.append(Verdict("unchecked", reason=reason))
            else:
                self.verdicts.append(Verdict("tie", self._compare(at, ())))

    @property
    def most_runs(self) -> int:
        if not (self._rivals and self._kinds):
            return 0
        # A tie is narrowed by a pair of runs for each kind, for two kinds, and for each figure.
        narrowing = 2 * (len(self._kinds) + 1 + max(len(kind.slower) for kind in self._kinds))
        corners = len({frozenset(each) for each in self._corners()})
        return min(self._limit, corners + len(self._rivals) * (corners + narrowing))

    def check(self) -> None:
        """The closest rivals go first. If it is interrupted, `verdicts` keeps what is known."""
        if not self.most_runs:
            return
        ties = []
        for rival in self._rivals:
            try:
                if corner := self._search(rival):
                    ties.append((rival, corner))
                    if len(ties) == 1:  # The others wait, so that more rivals get a verdict.
                        self._narrow(rival, corner)
            except NoTime as reason:
                self.verdicts[rival] = Verdict("unchecked", reason=str(reason))
        for rival, corner in ties[1:]:
            self._narrow(rival, corner)

    def _corners(self) -> Iterator[list[Changes]]:
        """Each has the changes of every kind, beginning with the one that goes its own way."""
        for kind in self._kinds:
            others = [each for each in self._kinds if each is not kind]
            yield [kind.slower, *(each.faster for each in others)]
            yield [kind.faster, *(each.slower for each in others)]

    def _search(self, rival: int) -> list[Changes] | None:
        """Give the rival its verdict. Returns the corner at which it ties, if there is one."""
        tried = [self._compare(rival, ())]
        for corner in self._corners():
            tried.append(self._compare(rival, sum(corner, ())))
            if self._note_tie(rival, tried[-1]):
                return corner
        self.verdicts[rival] = Verdict("slower", min(tried, key=lambda each: each.ratio))
        return None

    def _narrow(self, rival: int, corner: list[Changes]) -> None:
        """Look for fewer changes that also make the tie."""
        with suppress(NoTime):  # The tie stands without them.
            for changes in corner:
                if self._note_tie(rival, self._compare(rival, changes)):
                    self._name_figure(rival, changes)
                    return
            strongest = sorted(corner, key=lambda each: self._compare(rival, each).ratio)
            # These are the same changes, with the kind that matters most now first.
            self._note_tie(rival, self._compare(rival, sum(strongest, ())))
            self._note_tie(rival, self._compare(rival, sum(strongest[:2], ())))

    def _name_figure(self, rival: int, changes: Changes) -> None:
        """Look for a single figure among `changes` that makes the tie."""
        for change in changes:
            alone: Changes = (change,)
            # A slower figure speeds nothing up, nor does a faster one slow anything down. So one
            # run can show that a figure is not enough.
            at_most = self._time(0, alone if change.is_slower else ())
            at_least = self._time(rival, () if change.is_slower else alone)
            if at_least <= at_most and self._note_tie(rival, self._compare(rival, alone)):
                return

    def _note_tie(self, rival: int, comparison: Comparison) -> bool:
        if is_tie := comparison.time <= comparison.best_time:
            self.verdicts[rival] = Verdict("tie", comparison)
        return is_tie

    def _compare(self, rival: int, changes: Changes) -> Comparison:
        best_time = self._time(0, changes)
        return Comparison(changes, self._time(rival, changes), best_time)

    def _time(self, setting: int, changes: Changes) -> int:
        key = setting, tuple(sorted(changes))
        if key not in self._known:
            if self.runs == self._limit:
                raise NoTime(f"--extra-runs {self._limit} is too few")
            self.runs += 1
            self._known[key] = self._run(setting, changes)
        return self._known[key]
