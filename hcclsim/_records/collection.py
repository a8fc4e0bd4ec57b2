"""The records of all ranks, as a launcher gathers them."""

from collections import defaultdict
from typing import Any

from hcclsim._options import Options
from hcclsim._records.totals import Totals

KINDS = ("launch", "timeline", "totals")
PART_BYTES = 1 << 20  # the most timeline bytes in one message


def wanted(options: Options) -> list[str]:
    """The kinds of record that ranks send. Others would only fill the launcher's memory."""
    reasons = {"launch": options.report, "timeline": options.trace or options.html, "totals": True}
    return [kind for kind in KINDS if reasons[kind]]


class Records:
    """Each attribute is keyed by rank. A rank that was killed has no totals."""

    def __init__(self) -> None:
        self.launches: defaultdict[int, list[dict[str, Any]]] = defaultdict(list)
        self.timelines: defaultdict[int, bytearray] = defaultdict(bytearray)  # packed segments
        self.totals: dict[int, Totals] = {}

    def add(self, message: dict[str, Any]) -> None:
        rank = message["rank"]
        match message["type"]:
            case "launch":
                self.launches[rank].append(message["launch"])
            case "timeline":
                self.timelines[rank] += message["part"]
            case "totals":
                self.totals[rank] = Totals(**message["totals"])

    def slowest(self) -> tuple[int, Totals]:
        """The rank that a job is judged by, and its totals."""
        totals = self.totals or {0: Totals()}
        rank = max(sorted(totals), key=lambda at: (totals[at].in_kernels, totals[at].in_host_calls))
        return rank, totals[rank]

    def caveats(self) -> tuple[list[str], list[str]]:
        """What is uncalibrated, and what is a what-if, on any rank."""
        totals = self.totals.values()
        return (
            sorted({name for each in totals for name in each.uncalibrated}),
            sorted({name for each in totals for name in each.what_if}),
        )
