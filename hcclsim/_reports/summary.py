"""A job's predicted time, in two lines."""

from collections.abc import Iterable

from hcclsim._data.chips import Chip
from hcclsim._diagnostics.terminal import printable
from hcclsim._diagnostics.wording import counted
from hcclsim._records.collection import Records
from hcclsim._records.figures import duration


def caveats(uncalibrated: Iterable[str], what_if: Iterable[str]) -> str:
    """Empty if everything rests on measurements of what hardware offers."""
    kinds = {"uncalibrated": ", ".join(sorted(uncalibrated)), "what-if": ", ".join(sorted(what_if))}
    return "; ".join(f"{kind}: {names}" for kind, names in kinds.items() if names)


def summary(records: Records, size: int, chip: Chip) -> str:
    rank, totals = records.slowest()
    parts = []
    if totals.launches:
        noun = "launch" if totals.launches == 1 else "launches"
        parts.append(f"{duration(totals.in_kernels)} in {totals.launches:,} {noun}")
    if totals.host_calls:
        calls = counted(totals.host_calls, "host call")
        parts.append(f"{duration(totals.in_host_calls)} in {calls}")
    times = " and ".join(parts)
    where = f"{size} x {chip.name}"
    if size > 1 and times:
        where += f", slowest rank {rank}"
    split = (
        f"compute {duration(totals.compute)}, communication {duration(totals.hidden)} hidden "
        f"and {duration(totals.exposed)} exposed"
    )
    untimed = sorted({name for each in records.totals.values() for name in each.untimed})
    details = [
        split if totals.launches else "no kernel was launched",
        *(f"{name} take no predicted time" for name in untimed),
        caveats(*records.caveats()),
    ]
    lines = f"predicted {times or 'no device time'} ({where})", "; ".join(filter(None, details))
    return "\n".join(f"hcclsim: {printable(line)}" for line in lines)
