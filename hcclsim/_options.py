"""The options of a job. The command line and `hcclsim.run` share them."""

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

from hcclsim._data.chips import chip_name
from hcclsim._data.usage import UsageError, describe, integer, suggestion
from hcclsim._rules.registry import find_rule

MAX_RANKS = 256
CHOICES = {
    "check": ("all", "none"),
    "transport": ("auto", "zmq"),
    "addr_reg_order": ("innermost-first", "outermost-first"),
}


@dataclass(frozen=True)
class Options:
    chip: str = "950"
    seed: int = 0
    allow: tuple[str, ...] = ()
    strict: bool = False
    check: str = "all"
    timeout: float | None = None
    report: str | None = None
    transport: str = "auto"
    addr_reg_order: str | None = None  # None is innermost first, with a note where it matters

    @classmethod
    def parse(cls, **given: Any) -> "Options":
        """Check and normalise what a user gave. None stands for the default."""
        known = [field.name for field in fields(cls)]
        values = {}
        for name, value in given.items():
            if name not in known:
                raise UsageError(f"unknown option {name!r}{suggestion(name, known)}")
            if value is None:
                continue
            if name in CHOICES and value not in CHOICES[name]:
                raise UsageError(f"{name} must be {' or '.join(CHOICES[name])}, not {value!r}")
            values[name] = _PARSERS.get(name, str)(value)
        return cls(**values)

    def flags(self) -> list[str]:
        """The command-line flags that reproduce a run with these options."""
        words = ["--chip", self.chip, "--seed", str(self.seed)]
        words += [word for rule in self.allow for word in ("--allow", rule)]
        words += ["--strict"] if self.strict else []
        words += ["--timeout", f"{self.timeout:g}"] if self.timeout else []
        for name in CHOICES:
            if getattr(self, name) != getattr(Options, name):
                words += [f"--{name.replace('_', '-')}", getattr(self, name)]
        return words


def rank_count(value: object) -> int:
    return integer(value, "the number of ranks", 1, MAX_RANKS)


def _allowed_rules(value: str | Iterable[str]) -> tuple[str, ...]:
    lists = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    rules = [find_rule(name.strip()) for names in lists for name in str(names).split(",")]
    for rule in rules:
        if rule.fatal:
            raise UsageError(f"{rule.name} cannot be allowed: a job has no way to go on after it")
    return tuple(dict.fromkeys(rule.name for rule in rules))


def _seconds(value: object) -> float:
    if not isinstance(value, int | float) or not 0 < value < math.inf:
        raise UsageError(f"timeout must be a positive number of seconds, not {describe(value)}")
    return float(value)


def _output_path(value: Any) -> str:
    """Refuse now what would fail to be written only after the job has run."""
    if not isinstance(value, str | os.PathLike):
        raise UsageError(f"an output file needs a path, not {describe(value)}")
    path = os.path.abspath(value)
    folder = os.path.dirname(path)
    if os.path.isdir(path):
        raise UsageError(f"cannot write {str(value)!r}: it is a folder; name a file")
    if not os.path.isdir(folder):
        raise UsageError(f"cannot write {str(value)!r}: its folder does not exist")
    if not os.access(path if os.path.exists(path) else folder, os.W_OK):
        raise UsageError(f"cannot write {str(value)!r}: permission denied")
    return path


_PARSERS: dict[str, Any] = {
    "chip": chip_name,
    "seed": lambda value: integer(value, "seed", 0, 2**63 - 1),
    "allow": _allowed_rules,
    "strict": bool,
    "timeout": _seconds,
    "report": _output_path,
}
