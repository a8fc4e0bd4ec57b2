"""`--allow RULE`, `--allow RULE:FILE` and `--allow RULE:FILE:LINE`."""

import os
import re
from functools import cache
from typing import NamedTuple

from hcclsim._data.usage import UsageError
from hcclsim._rules.registry import find_rule


class Allowance(NamedTuple):
    rule: str
    file: str = ""  # Empty for every file.
    line: int = 0  # 0 for every line.

    def __str__(self) -> str:
        return ":".join(str(part) for part in self if part)

    def covers(self, file: str, line: int) -> bool:
        """The file may be given by the last parts of its path, or from the working directory."""
        if self.line not in (0, line):
            return False
        given, actual = os.path.normpath(self.file), os.path.abspath(file)
        return actual.endswith(os.sep + given) or actual == os.path.abspath(given)


@cache
def parse_allowance(text: str) -> Allowance:
    name, colon, place = text.strip().partition(":")
    rule = find_rule(name)
    if rule.fatal:
        raise UsageError(f"{rule.name} cannot be allowed: a job has no way to go on after it")
    file, _, line = place.partition(":")
    if colon and (not file or file.isdigit() or not re.fullmatch(r"([1-9][0-9]*)?", line)):
        raise UsageError(f"cannot allow {text!r}: write RULE, RULE:FILE or RULE:FILE:LINE")
    return Allowance(rule.name, file, int(line or 0))


def rules_in_comment(code: str) -> list[str]:
    """The rules that a line of source lets pass, as in `// hcclsim: allow pipe-race, core-race`."""
    found = re.search(r"(?:#|//|/\*).*\bhcclsim: *allow +([\w-]+(?: *, *[\w-]+)*)", code)
    return re.split(r" *, *", found[1]) if found else []
