"""What every report is written from."""

from dataclasses import dataclass
from functools import cached_property

from hcclsim._data.chips import Chip
from hcclsim._diagnostics.diagnostic import Diagnostic
from hcclsim._records.collection import Records
from hcclsim._reports.spans import Spans, join_segments


@dataclass(frozen=True)
class JobResult:
    title: str  # the command, call or test that ran
    size: int
    chip: Chip
    diagnostics: list[Diagnostic]
    records: Records

    @cached_property
    def spans(self) -> Spans:
        return join_segments(self.records.timelines)
