"""How the time of a launch divides, in parts that add up."""

from typing import NamedTuple

from hcclsim._engine.clock import PICOSECONDS_PER_US

PART_TITLES = (
    "compute alone",
    "both (hidden)",
    "communication alone (exposed)",
    "start-up and waiting",
)
_SHOWN_STEP = PICOSECONDS_PER_US // 10


def duration(picoseconds: float) -> str:
    return f"{picoseconds / PICOSECONDS_PER_US:,.1f} us"


class Figures(NamedTuple):
    """In picoseconds. The hidden time is a part of the compute."""

    time: int
    compute: int
    hidden: int
    exposed: int

    @property
    def parts(self) -> tuple[int, int, int, int]:
        """The times of the parts that PART_TITLES names."""
        time, compute, hidden, exposed = self
        return compute - hidden, hidden, exposed, time - compute - exposed

    def shown(self) -> list[str]:
        """The parts and then their sum, rounded so that they still add up.

        Each part is rounded down, and those that lost most are then given a step back.
        """
        steps = [part // _SHOWN_STEP for part in self.parts]
        missing = round(round(self.time / PICOSECONDS_PER_US, 1) * 10) - sum(steps)
        by_remainder = sorted(range(len(steps)), key=lambda at: -(self.parts[at] % _SHOWN_STEP))
        for at in by_remainder[:missing]:
            steps[at] += 1
        return [duration(each * _SHOWN_STEP) for each in (*steps, sum(steps))]
