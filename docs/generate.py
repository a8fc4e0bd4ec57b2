"""Writes the pages on rules and coverage, and the type stubs. Run it after changing a table."""

import textwrap
from pathlib import Path

from generate_coverage import coverage_page
from generate_stubs import stubs

from hcclsim._rules.job import MISHAPS
from hcclsim._rules.registry import TOPICS
from hcclsim._rules.rule import Rule
from hcclsim._rules.scaffolds import setting

_INTRODUCTION = """\
# Rules

<!-- Written by docs/generate.py. -->

Each of hcclsim's reports names a rule in its brackets, as in `error[pipe-race]`. For every rule,
this page says what the fault is and what it would do on hardware, and gives a small example. In an
example, the `-` lines are the fault and the `+` lines are its repair. The word "(inferred)" marks a
statement about hardware that is our own reading, and not the vendor's.

`hcclsim explain RULE` prints the same text. With `--job faulty` or `--job fixed`, it prints the
example as a whole job that you can launch.

[Checking](checking.md) explains the severities, and how `--allow` lets a finding pass. Some errors
cannot be allowed, because the simulation cannot go on after them. The rules for Hccl use the words
*worker*, *Prepare* and *turn*, which [its page](hccl.md#a-first-collective) explains.
"""

_MISHAPS = """\
## Other errors

These errors are not faults in a running job, so they have no example. They cannot be allowed.

| Name | Meaning |
|---|---|
"""


def rules_page() -> str:
    parts = [_INTRODUCTION]
    for topic, rules in TOPICS.items():
        rows = [
            f"| [{r.name}](#{r.name}) | {r.severity} | {_escaped(r.headline)} |\n" for r in rules
        ]
        parts.append(f"## {topic}\n\n| Rule | Severity | Fault |\n|---|---|---|\n{''.join(rows)}")
        parts += map(_section, rules)
    parts.append(_MISHAPS + "".join(f"| `{name}` | {text} |\n" for name, text in MISHAPS.items()))
    return "\n".join(parts)


def _section(rule: Rule) -> str:
    example = rule.example
    marks = {"!": "-", ">": " "}
    diff = "".join(f"{marks.get(line[0], line[0])}{line[1:]}\n" for line in example.marked_lines())
    paragraphs = [
        f"**{rule.severity_text.capitalize()}.** {rule.summary}",
        f"**On hardware:** {rule.hardware}",
        setting(example),
    ]
    prose = [textwrap.fill(_escaped(each), 100, break_on_hyphens=False) for each in paragraphs]
    return "\n\n".join([f"### {rule.name}", *prose, f"```diff\n{diff}```\n"])


def _escaped(text: str) -> str:
    """Markdown would take the argument of a template, as in Finalize<false>, for an HTML tag."""
    return text.replace("<", r"\<")


def generated():
    """The text of each generated file, by its path."""
    folder = Path(__file__).parent
    return {folder / "rules.md": rules_page(), folder / "coverage.md": coverage_page(), **stubs()}


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
