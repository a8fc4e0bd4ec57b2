"""How a job ended, and the file that --report writes."""

import json
import pickle
from dataclasses import dataclass, field
from typing import Any

from hcclsim._data.usage import UsageError
from hcclsim._diagnostics.diagnostic import Diagnostic

REPORT_FORMAT = 1


@dataclass(frozen=True)
class Outcome:
    diagnostics: list[Diagnostic]
    launches: list[dict[str, Any]] = field(default_factory=list)
    results: list[bytes | None] = field(default_factory=list)  # pickled, in order of rank
    is_speaker: bool = True  # of the nodes that are left, this is the first

    @property
    def failed(self) -> bool:
        return any(each.severity == "error" for each in self.diagnostics)

    def unpickled_results(self) -> list[Any]:
        return [result and pickle.loads(result) for result in self.results]

    def write_report(self, path: str) -> None:
        report = {
            "format": REPORT_FORMAT,
            "diagnostics": [each._to_dict() for each in self.diagnostics],
            "launches": self.launches,
        }
        try:
            with open(path, "w", encoding="utf-8") as file:
                file.write(json.dumps(report, indent=2) + "\n")
        except OSError as error:
            raise UsageError(f"cannot write the report {path!r}: {error.strerror}") from None
