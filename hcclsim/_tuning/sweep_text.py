"""A sweep's ranking, and how far it can be trusted, as a terminal shows them."""

import shlex
import textwrap
from collections import defaultdict
from collections.abc import Iterator

from hcclsim._data.chips import MEASURED, Chip
from hcclsim._diagnostics.terminal import printable
from hcclsim._diagnostics.wording import counted, series
from hcclsim._records.figures import duration
from hcclsim._reports.summary import caveats
from hcclsim._tuning.ranking_check import Comparison
from hcclsim._tuning.sweep_result import SweepResult
from hcclsim._tuning.uncertainty import FACTORS, Changes, is_rate

_WIDTH = 100
_MOST_NAMED = 5
# What to time on hardware to find the figures of a section. The first match counts.
_EXPERIMENTS = {
    "kernel_engine": "a kernel that only runs the collective, at several sizes",
    "launch_us": "an empty kernel",
    "link.latency_us": "a kernel that passes a flag to a peer and back",
    "copy": "a kernel that only copies, in small and in large pieces",
    "cube": "a kernel that only multiplies",
    "vector": "a kernel that only runs vector instructions, short and long",
    "scalar": "a kernel that only reads GM with GetValue",
    "": "a kernel whose time depends on little else",
}


def ranking(result: SweepResult) -> Iterator[str]:
    passed, failed = result.passed, result.failed
    width = max(len("setting"), *(len(each.label) for each in result.trials))
    columns = ("predicted", "against best", "compute", "hidden", "exposed")
    yield "setting".ljust(width) + "".join(f"{title:>15}" for title in columns)
    for trial in passed:
        parts = map(duration, (trial.totals.compute, trial.totals.hidden, trial.totals.exposed))
        behind = f"{trial.time / passed[0].time - 1:+.1%}" if passed[0].time else ""
        cells = duration(trial.time), "best" if trial is passed[0] else behind, *parts
        warned = f"   warns: {', '.join(trial.warnings)}" if trial.warnings else ""
        yield trial.label.ljust(width) + "".join(f"{cell:>15}" for cell in cells) + warned
    for trial in failed:
        yield f"{trial.label:{width}}   failed: {printable(trial.failure)}"
    if passed:
        uncalibrated = {name for each in passed for name in each.uncalibrated}
        caveat_text = caveats(uncalibrated, {name for each in passed for name in each.what_if})
        where = f"predicted for {result.size} x {result.chip.name}"
        yield "; ".join(filter(None, [where, caveat_text]))
    if len(passed) > 1 and len({each.time for each in passed}) == 1:
        yield "Every setting takes the same time: check that the job reads these arguments."
    if failed:
        yield printable(f"See a failure with: {failed[0].command}")


def trust(result: SweepResult) -> Iterator[str]:
    """What the check of the ranking found."""
    best, verdicts = result.passed[0].label, result.verdicts()
    found = [(trial.label, each.name, each.closest) for trial, each in verdicts if each.closest]
    ties = [(label, closest) for label, name, closest in found if name == "tie"]
    slower = [(label, closest) for label, name, closest in found if name == "slower"]
    unchecked = defaultdict(list)
    for trial, verdict in verdicts:
        if verdict.name == "unchecked":
            unchecked[verdict.reason].append(trial.label)
    yield ""
    if ties:
        yield f"These cannot be told apart from {best}:"
        for label, closest in ties:
            yield _wrapped(f"  {label} {_how_it_ties(closest)}.")
    if slower:
        yield f"These stayed slower than {best} in every run:"
        for label, closest in slower:
            margin = f", by {closest.ratio - 1:.1%} at the closest" if closest.best_time else ""
            yield f"  {label}{margin}."
    for reason, labels in unchecked.items():
        more = f" and {len(labels) - _MOST_NAMED} more" if len(labels) > _MOST_NAMED else ""
        yield _wrapped(f"Not checked: {', '.join(labels[:_MOST_NAMED])}{more}, because {reason}.")
    deciding = [each.changes for _, each in ties if each.changes]
    for advice in dict.fromkeys(_advice(changes, result.chip) for changes in deciding):
        yield _wrapped(advice)
    yield _wrapped(_assumption(result))


def described(changes: Changes) -> str:
    """As in "lower memory rates", or for one figure, its name and value."""
    if len(changes) == 1:
        return f"{changes[0].name} = {changes[0].varied:g}"
    kinds = list(dict.fromkeys((each.kind, each.is_slower) for each in changes))
    words = [
        f"{'lower' if is_slower == is_rate(kind) else 'higher'} {kind}" for kind, is_slower in kinds
    ]
    others = {is_slower for _, is_slower in kinds[1:]}
    if len(kinds) > 2 and len(others) == 1:
        return f"{words[0]} and all else {'slower' if others.pop() else 'faster'}"
    return series(words)


def _how_it_ties(tie: Comparison) -> str:
    if not tie.changes:
        return "takes the same time"
    outcome = f"takes {duration(tie.time)} against {duration(tie.best_time)}"
    if len(tie.changes) > 1:
        return f"{outcome} with {described(tie.changes)}"
    [figure] = tie.changes
    return (
        f"{outcome} if {figure.name} is {figure.varied:g}, not the {figure.basis} {figure.value:g}"
    )


def _advice(changes: Changes, chip: Chip) -> str:
    """How to narrow the figures that a tie rests on. The kind that matters most is first."""
    from hcclsim._tuning.fitting import SMOOTH

    leading = [each for each in changes if each.kind == changes[0].kind]
    if not (unmeasured := [each for each in leading if each.basis not in MEASURED]):
        what = leading[0].name if len(leading) == 1 else f"the {leading[0].kind}"
        return f"Measurements have already set {what}, so time the settings themselves on hardware."
    name = unmeasured[0].name
    if name in SMOOTH or name.endswith("port_gb_s") or ("host_engine" in name and "share" in name):
        command = f"hcclsim calibrate --chip {shlex.quote(chip._spelling)} -o fitted.toml runs.txt"
        return f"To calibrate {name}, save hccl_test's output and run:\n{printable(command)}"
    experiment = next(text for part, text in _EXPERIMENTS.items() if part in name)
    return (
        f"To calibrate {name}, time on hardware {experiment}. Put the value that predicts those "
        'times in a profile for --chip, with the basis "measured".'
    )


def _assumption(result: SweepResult) -> str:
    bases = defaultdict(list)
    for basis, factor in FACTORS.items():
        bases[factor].append(basis)
    ranges = series([f"{factor:g} if {series(each, 'or')}" for factor, each in bases.items()])
    runs = counted(result.check.runs if result.check else 0, "extra run")
    return f"This took {runs}. It is an assumption that a figure is within a factor of {ranges}."


def _wrapped(text: str) -> str:
    """A command after a line break stays whole, to be copied."""
    prose, *commands = text.split("\n")
    indent = "    " if text.startswith(" ") else "  "
    lines = textwrap.wrap(
        prose, _WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    return "\n".join([*lines, *(indent + each for each in commands)])
