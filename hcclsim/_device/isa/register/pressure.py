"""Counts the registers that are live at once. A value lives from its write to its last use."""


class Pressure:
    def __init__(self) -> None:
        self._live_at_write: list[int] = []  # the number of live values at each write, in order

    def define(self) -> int:
        """Add a value. Return the index of the first write that it is not known to outlive."""
        self._live_at_write.append(1)
        return len(self._live_at_write)

    def use(self, live_until: int) -> tuple[int, int]:
        """Extend a value's live range to now.

        Return its new end, and the peak in the added part.
        """
        counts = self._live_at_write
        counts[live_until:] = [count + 1 for count in counts[live_until:]]
        return len(counts), max(counts[live_until:], default=0)
