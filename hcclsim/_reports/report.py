"""The file of --report."""

import json
from typing import TextIO

from hcclsim._reports.subject import Subject

REPORT_FORMAT = 1


def write(subject: Subject, file: TextIO) -> None:
    launches = subject.records.launches
    report = {
        "format": REPORT_FORMAT,
        "diagnostics": [each._to_dict() for each in subject.diagnostics],
        "launches": [each for rank in sorted(launches) for each in launches[rank]],
    }
    file.write(json.dumps(report, indent=2) + "\n")
