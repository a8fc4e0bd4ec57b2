"""Whether the reads at a call site wait for a flag, or race with it.

What a site is seen to do at run time decides; see machine/polling.py. A wait that is satisfied at
its first read looks just like a race. Only in that case does the shape of the code matter, and it
then chooses between a warning and an error.
"""

from collections.abc import Collection
from enum import IntEnum

from hcclsim._device.check.loops import loops_around, loops_that_repeat
from hcclsim._diagnostics.source import CallSite, StackFrame, frames_of


class ReadKind(IntEnum):
    """If a site is seen to be of two kinds, the higher one holds."""

    RACY = 0
    UNSURE = 1
    WAIT = 2
    USES_OLD_BYTES = 3  # What it read too early has reached GM, so it races even if it waits.


class WaitSites:
    """What is known of this rank's call sites. It outlives a launch."""

    def __init__(self) -> None:
        self.spinning: set[CallSite] = set()  # A core has read the same bytes there many times.
        self.tested: set[CallSite] = set()  # What is read there reaches scalar code.
        self._kinds: dict[CallSite, ReadKind] = {}
        # The call sites of the present launch, by what they do.
        self.workers: set[CallSite] = set()  # They write GM, or synchronise with other cores.
        self.scalar_reads: set[CallSite] = set()  # They hand a value to scalar code.
        self.came_round: set[CallSite] = set()  # A core has read there twice with no work between.

    def begin_launch(self) -> None:
        for sites in (self.workers, self.scalar_reads, self.came_round):
            sites.clear()

    def note(self, site: CallSite, kind: ReadKind) -> None:
        self._kinds[site] = max(kind, self._kinds.get(site, kind))

    def is_wait(self, site: CallSite) -> bool:
        return self._kinds.get(site, ReadKind.RACY) >= ReadKind.WAIT

    def kind(self, site: CallSite, is_complete: bool) -> ReadKind:
        """In a launch that was cut short, a core that was still spinning is taken to wait."""
        if (seen := self._kinds.get(site)) is not None:
            return seen
        if site in self.spinning and not is_complete:
            return ReadKind.WAIT
        could_wait = self._is_in_idle_loop(site) or self._leads_idle_loop(site)
        return ReadKind.UNSURE if could_wait else ReadKind.RACY

    def _leads_idle_loop(self, site: CallSite) -> bool:
        """Whether it may be the first read of a wait whose loop was not needed."""
        stack = frames_of(site)[::-1]
        return any(
            not _any_inside(self.workers, stack[: depth + 1], lines)
            for depth, frame in enumerate(stack)
            for lines in loops_that_repeat(frame)
        )

    def _is_in_idle_loop(self, site: CallSite) -> bool:
        """Whether a loop around it reads a scalar and does no work, and was left after one pass.

        If the site came round, one such loop made several passes, so there must be a second.
        """
        stack = frames_of(site)[::-1]
        idle_loops = sum(
            _any_inside(self.scalar_reads, stack[: depth + 1], lines)
            and not _any_inside(self.workers, stack[: depth + 1], lines)
            for depth, frame in enumerate(stack)
            for lines in loops_around(frame)
        )
        return idle_loops >= (2 if site in self.came_round else 1)


def _any_inside(
    sites: set[CallSite], stack: tuple[StackFrame, ...], lines: Collection[int]
) -> bool:
    """Whether one of `sites` lies in a loop of the last frame of `stack`, or is called from it."""
    *callers, function = stack
    for site in sites:
        other = frames_of(site)[::-1][: len(stack)]
        if len(other) == len(stack) and list(other[:-1]) == callers:
            file, line, scope = other[-1]
            if (file, scope) == (function.file, function.scope) and line in lines:
                return True
    return False
