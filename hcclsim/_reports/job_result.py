"""What every report is written from."""

from dataclasses import dataclass
from functools import cached_property

from hcclsim._data.chips import Chip
from hcclsim._diagnostics.diagnostic import Diagnostic
from hcclsim._records.collection import Records
from hcclsim._records.segments import Period
from hcclsim._records.totals import Totals
from hcclsim._reports.failures import Place, place_diagnostics
from hcclsim._reports.spans import Spans, join_segments


@dataclass(frozen=True)
class JobResult:
    title: str  # the command, call or test that ran
    size: int
    chip: Chip
    diagnostics: list[Diagnostic]
    records: Records

    @property
    def has_failed(self) -> bool:
        return any(each.severity == "error" for each in self.diagnostics)

    @property
    def spans(self) -> Spans:
        return self._timeline[0]

    @property
    def places(self) -> list[Place]:
        return self._timeline[1]

    @cached_property
    def _timeline(self) -> tuple[Spans, list[Place]]:
        return place_diagnostics(join_segments(self.records.timelines), self.diagnostics)

    @property
    def stopped_ranks(self) -> list[int]:
        """Those that were killed or lost before their end."""
        return [rank for rank in range(self.size) if rank not in self.records.totals]

    @cached_property
    def all_ranks(self) -> Records:
        """The totals of every rank. A stopped rank's are summed from what it had sent."""
        records = Records()
        for rank in range(self.size):
            sent = self.records.totals.get(rank)
            records.totals[rank] = sent or _summed(self.spans.periods.get(rank, []))
        return records


def _summed(periods: list[Period]) -> Totals:
    launches = [each.figures for each in periods if each.launch]
    calls = [each.figures for each in periods if not each.launch]
    return Totals(
        launches=len(launches),
        host_calls=len(calls),
        in_kernels=sum(each.time for each in launches),
        in_host_calls=sum(each.time for each in calls),
        compute=sum(each.compute for each in launches),
        hidden=sum(each.hidden for each in launches),
        exposed=sum(each.exposed for each in launches),
        uncalibrated=[name for each in periods for name in each.uncalibrated],
        what_if=[name for each in periods for name in each.what_if],
    )
