"""Reports of calls that have a meaning, but that the chip cannot run. `--allow` lets them pass."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

from hcclsim._diagnostics.source import CallSite, here
from hcclsim._diagnostics.wording import series
from hcclsim._job.context import RankContext, current
from hcclsim._job.group import Group
from hcclsim._rules.fused import FUSED_GROUP, FUSED_LIMIT
from hcclsim._rules.rule import Severity

_ALLOW_HINT = f"--allow {FUSED_LIMIT.name} computes the result all the same"

# For each rank, the group and the line of its first "matmul" call and of its first "MoE" call.
_first_calls: WeakKeyDictionary[RankContext, dict[str, tuple[str, CallSite]]] = WeakKeyDictionary()


class Limits:
    """Holds one call to the limits of this job's chip."""

    def __init__(self, call: str) -> None:
        self.call = call
        self._context = current()
        self.chip = self._context.chip.name

    def report(
        self, complaint: str, hint: str = _ALLOW_HINT, severity: Severity | None = None
    ) -> None:
        findings = self._context.new_findings()
        message = f"on the {self.chip}, {self.call} {complaint}"
        findings.report(FUSED_LIMIT, message, [(here(), "")], hint, severity=severity)
        self._context.conclude(findings.diagnostics())

    def check_size(self, name: str, value: int, allowed: Sequence[int]) -> None:
        if value not in allowed:
            self.report(f"needs {name} to be {_in_words(allowed)}, not {value}")

    def check_ranks(self, group: Group, allowed: Sequence[int]) -> None:
        """One rank only warns, since that is how a script runs under a debugger."""
        if group.size == 1 and 1 not in allowed:
            self.report(
                f"needs the number of ranks to be {_in_words(allowed)}, not 1",
                "hcclsim computes the result all the same, but an NPU would refuse the call",
                "warning",
            )
        else:
            self.check_size("the number of ranks", group.size, allowed)

    def check_group_use(self, family: str, group: Group, must_share: bool) -> None:
        """These only warn, since they hold for one model and a process may have several."""
        first_calls = _first_calls.setdefault(self._context, {})
        first_calls.setdefault(family, (group.name, here()))
        for other, (name, source) in first_calls.items():
            if other == family and must_share and name != group.name:
                complaint = f"but an earlier {family} call used {name!r}"
                hint = f"on the {self.chip}, a model's fused {family} calls must share one group"
            elif other != family and name == group.name:
                complaint = f"which an earlier {other} call used too"
                hint = "give dispatch and combine a group of their own, from dist.new_group"
            else:
                continue
            findings = self._context.new_findings()
            message = f"{self.call} uses group {group.name!r}, {complaint}"
            findings.report(FUSED_GROUP, message, [(here(), ""), (source, "earlier call")], hint)
            self._context.conclude(findings.diagnostics())


def _in_words(allowed: Sequence[int]) -> str:
    if isinstance(allowed, range) and len(allowed) > 1:
        multiple = f"a multiple of {allowed.step} " if allowed.step > 1 else ""
        return f"{multiple}from {allowed[0]} to {allowed[-1]}"
    return series([str(each) for each in allowed], "or")
