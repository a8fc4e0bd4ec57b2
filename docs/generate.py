"""Writes the pages on rules and coverage, and the type stubs. Run it after changing a table."""

from pathlib import Path

from generate_coverage import coverage_page
from generate_stubs import stubs

from hcclsim._rules.registry import TOPICS
from hcclsim._rules.rule import Rule
from hcclsim._rules.scaffolds import setting

_INTRODUCTION = """\
# Rules

<!-- Written by docs/generate.py. -->

`hcclsim explain RULE` prints the same text, and `hcclsim explain RULE --job faulty` prints the
example as a job that you can launch. [Checking](checking.md) explains severities and options.
In an example, `-` lines are the fault and `+` lines are its repair.
"""


def rules_page() -> str:
    parts = [_INTRODUCTION]
    for topic, rules in TOPICS.items():
        rows = [f"| [{r.name}](#{r.name}) | {r.severity} | {r.summary} |\n" for r in rules]
        parts.append(f"## {topic}\n\n| Rule | Severity | Fault |\n|---|---|---|\n{''.join(rows)}")
        parts += map(_section, rules)
    return "\n".join(parts)


def _section(rule: Rule) -> str:
    example = rule.example
    marks = {"!": "-", ">": " "}
    diff = "".join(f"{marks.get(line[0], line[0])}{line[1:]}\n" for line in example.marked_lines())
    return (
        f"### {rule.name}\n\n{rule.severity_text.capitalize()}. On hardware: {rule.hardware}\n\n"
        f"With `{example.flags()}`. {setting(example)}\n\n```diff\n{diff}```\n"
    )


def generated():
    """The text of each generated file, by its path."""
    folder = Path(__file__).parent
    return {folder / "rules.md": rules_page(), folder / "coverage.md": coverage_page(), **stubs()}


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
