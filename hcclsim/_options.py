"""The options of a job. The command line and `hcclsim.run` share them."""

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any

from hcclsim._data.arithmetic import ceil_div
from hcclsim._data.chips import Chip
from hcclsim._data.paths import as_path, output_path, would_overwrite
from hcclsim._data.profile_files import load_chip
from hcclsim._data.rank_table import Cluster, read_rank_table
from hcclsim._data.usage import UsageError, describe, integer, suggestion
from hcclsim._rules.allowances import parse_allowance

MAX_RANKS = 256
# What the launcher sets on each rank: its number in the job and on its host, and their sizes.
RANK_VARIABLES = ("RANK", "RANK_ID", "LOCAL_RANK", "WORLD_SIZE", "RANK_SIZE", "LOCAL_WORLD_SIZE")
OUTPUTS = ("report", "trace", "html")
CHOICES = {
    "check": ("all", "none"),
    "transport": ("auto", "zmq"),
    "addr_reg_order": ("innermost-first", "outermost-first"),
}


@dataclass(frozen=True)
class Options:
    chip: Chip = field(default_factory=lambda: load_chip("950"))
    seed: int = 0
    allow: tuple[str, ...] = ()
    strict: bool = False
    check: str = "all"
    timeout: float | None = None
    report: str | None = None
    trace: str | None = None
    html: str | None = None
    rank_table: Cluster | None = None
    transport: str = "auto"
    # None means innermost first, with a note wherever the order matters.
    addr_reg_order: str | None = None
    debug: int | None = None  # The rank that gets the terminal.
    gdb: bool = False

    @classmethod
    def parse(cls, **given: Any) -> "Options":
        """Check and normalise what a user gave. None stands for the default."""
        known = [each.name for each in fields(cls)]
        values = {}
        for name, value in given.items():
            if name not in known:
                raise UsageError(f"unknown option {name!r}{suggestion(name, known)}")
            if value is None:
                continue
            if name in CHOICES and value not in CHOICES[name]:
                raise UsageError(f"{name} must be {' or '.join(CHOICES[name])}, not {value!r}")
            values[name] = _PARSERS.get(name, str)(value)
        if values.get("gdb") and "debug" not in values:
            raise UsageError("--gdb needs the rank to debug, as in --debug 0 --gdb")
        options = cls(**values)
        options.require_separate_files()
        return options

    def require_separate_files(self, job: str | None = None, json: str | None = None) -> None:
        """Refuse an output that is also an input or another output. `json` is a sweep's output."""
        profile = self.chip._spelling
        taken = {
            "the job": job,
            "the rank table": self.rank_table and self.rank_table.path,
            "the chip profile": None if profile == self.chip.name else profile,
        }
        outputs = {f"--{name}": getattr(self, name) for name in OUTPUTS} | {"--json": json}
        for flag, path in outputs.items():
            for owner, other in taken.items():
                if path and other and would_overwrite(path, other):
                    name = os.path.basename(path)
                    raise UsageError(
                        f"{flag} needs a file of its own, but {name!r} is that of {owner}"
                    )
            taken[flag] = path

    def flags(self) -> list[str]:
        """The command-line flags that reproduce a run with these options."""
        words = ["--chip", self.chip._spelling, "--seed", str(self.seed)]
        words += [word for rule in self.allow for word in ("--allow", rule)]
        words += ["--strict"] if self.strict else []
        words += ["--timeout", f"{self.timeout:g}"] if self.timeout else []
        words += ["--rank-table", self.rank_table.path] if self.rank_table else []
        for name in CHOICES:
            if getattr(self, name) != getattr(Options, name):
                words += [f"--{name.replace('_', '-')}", getattr(self, name)]
        return words

    def rank_count(self, given: object) -> int:
        """The job's size. It may be left to the rank table."""
        table = self.rank_table
        if table and given not in (None, len(table.servers)):
            raise UsageError(
                f"the job has {given} ranks, but {table.path!r} lists {len(table.servers)}"
            )
        return integer(len(table.servers) if table else given, "the number of ranks", 1, MAX_RANKS)


def ranks_of_node(size: int, nodes: int, node: int) -> range:
    return range(ceil_div(node * size, nodes), ceil_div((node + 1) * size, nodes))


def _allowed_rules(value: str | Iterable[str]) -> tuple[str, ...]:
    lists = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    texts = (text for each in lists for text in str(each).split(","))
    return tuple(dict.fromkeys(str(parse_allowance(text)) for text in texts))


def _seconds(value: object) -> float:
    if not isinstance(value, int | float) or not 0 < value < math.inf:
        raise UsageError(f"timeout must be a positive number of seconds, not {describe(value)}")
    return float(value)


def _debugged_rank(value: object) -> int:
    if isinstance(value, bool):
        raise UsageError(f"debug must be a rank's number, as in debug=0, not {value}")
    return integer(value, "the rank to debug", 0)


_PARSERS: dict[str, Any] = {
    "chip": load_chip,
    "seed": lambda value: integer(value, "seed", 0, 2**63 - 1),
    "allow": _allowed_rules,
    "strict": bool,
    "timeout": _seconds,
    "debug": _debugged_rank,
    "gdb": bool,
    "report": output_path,
    "trace": output_path,
    "html": lambda value: output_path(value, ".html"),
    "rank_table": lambda value: read_rank_table(as_path(value)),
}
