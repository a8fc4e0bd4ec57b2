"""The file of --report."""

import json
from typing import TextIO

from hcclsim._reports.job_result import JobResult

REPORT_FORMAT = 1


def write(job: JobResult, file: TextIO) -> None:
    launches = job.records.launches
    report = {
        "format": REPORT_FORMAT,
        "diagnostics": [each._to_dict() for each in job.diagnostics],
        "launches": [each for rank in sorted(launches) for each in launches[rank]],
    }
    file.write(json.dumps(report, indent=2) + "\n")
