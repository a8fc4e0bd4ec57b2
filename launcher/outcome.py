"""How a job ended, and the files that were asked for."""

import pickle
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from hcclsim._data.usage import UsageError
from hcclsim._data.user_files import replacing
from hcclsim._diagnostics.diagnostic import Diagnostic
from hcclsim._options import OUTPUTS, Options
from hcclsim._records.collection import Records
from hcclsim._reports.job_result import JobResult


@dataclass(frozen=True)
class Outcome:
    size: int
    diagnostics: list[Diagnostic]
    records: Records = field(default_factory=Records)
    results: list[bytes | None] = field(default_factory=list)  # pickled, in order of rank
    is_reporter: bool = True  # This is the first of the surviving nodes.

    @property
    def failed(self) -> bool:
        return any(each.severity == "error" for each in self.diagnostics)

    def unpickled_results(self) -> list[Any]:
        return [result and pickle.loads(result) for result in self.results]

    def write(self, options: Options, title: str) -> None:
        """Each output has a module of its name. One that fails does not stop the others."""
        job = JobResult(title, self.size, options.chip, self.diagnostics, self.records)
        faults = []
        for name in OUTPUTS:
            if path := getattr(options, name):
                try:
                    with replacing(path) as file:
                        import_module(f"hcclsim._reports.{name}").write(job, file)
                except OSError as error:
                    faults.append(f"cannot write the {name} {path!r}: {error.strerror}")
        if faults:
            raise UsageError("; ".join(faults))
