"""Counts the registers that are live at once. A value lives from its write to its last use."""


class Pressure:
    def __init__(self) -> None:
        self._live_at_birth: list[int] = []  # for each value, in order of birth

    def birth(self) -> int:
        """Returns the new value's horizon: the first birth that it is not known to outlive."""
        self._live_at_birth.append(1)
        return len(self._live_at_birth)

    def use(self, horizon: int) -> tuple[int, int]:
        """Returns the value's new horizon, and the most values live at once that this reveals."""
        counts = self._live_at_birth
        counts[horizon:] = [count + 1 for count in counts[horizon:]]
        return len(counts), max(counts[horizon:], default=0)
