"""Explain the rule that a report names, or list all the rules."""

import argparse
import textwrap

from hcclsim._rules.job import MISHAPS
from hcclsim._rules.registry import TOPICS, find_rule
from hcclsim._rules.rule import Rule
from hcclsim._rules.scaffolds import program, setting

_WIDTH = 96


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "rule",
        nargs="?",
        metavar="RULE",
        help="the name in a report's brackets, such as pipe-race; without it, all rules are listed",
    )
    parser.add_argument(
        "--job",
        choices=("faulty", "fixed"),
        help="print that version of the rule's example as a whole job, which you can launch",
    )


def execute(arguments: argparse.Namespace) -> int:
    if arguments.rule is None:
        print(_listing())
    elif arguments.rule in MISHAPS:
        print(f"{arguments.rule} (error, cannot be allowed): {MISHAPS[arguments.rule]}")
    elif arguments.job:
        print(program(find_rule(arguments.rule).example, arguments.job == "fixed"), end="")
    else:
        print(_explanation(find_rule(arguments.rule)))
    return 0


def _listing() -> str:
    return "\n\n".join(
        "\n".join([f"{topic}:", *(f"  {r.name:28}{r.severity:9}{r.headline}" for r in rules)])
        for topic, rules in TOPICS.items()
    )


def _explanation(rule: Rule) -> str:
    example = rule.example
    paragraphs = [
        f"{rule.name} ({rule.severity_text}): {rule.summary}",
        f"On hardware: {rule.hardware}",
        setting(example),
    ]
    blocks = [textwrap.fill(paragraph, _WIDTH, break_on_hyphens=False) for paragraph in paragraphs]
    for title, repaired in (("Faulty", False), ("Fixed", True)):
        blocks.append("\n    ".join([f"{title}:", *example.lines(repaired)]))
    blocks.append(f"To print the whole job, run: hcclsim explain {rule.name} --job faulty")
    return "\n\n".join(blocks)
