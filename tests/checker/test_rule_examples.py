"""Each rule's faulty example is reported at the marked lines, and its repaired twin is silent."""

import json
import runpy

import pytest

import hcclsim
from hcclsim._rules.registry import RULES
from hcclsim._rules.scaffolds import program
from support import GENEROUS_SECONDS
from support.cpp import needs_compiler


def cases(rules):
    """The example of an operator project takes several compiles, and torch is slow to import."""
    for rule in rules:
        code = program(rule.example, False)
        marks = [needs_compiler, pytest.mark.slow] if "load_operator" in code else []
        marks += [pytest.mark.torch, pytest.mark.slow] if "import torch" in code else []
        yield pytest.param(rule, id=rule.name, marks=marks)


ALL = list(cases(RULES.values()))
ALLOWABLE = list(cases(rule for rule in RULES.values() if not rule.fatal))


def diagnostics_of(rule, repaired, folder, **options):
    job, report = folder / "job.py", folder / "report.json"
    job.write_text(program(rule.example, repaired))

    def main():
        runpy.run_path(str(job))

    options = {"timeout": GENEROUS_SECONDS, **rule.example.options, **options}
    try:
        hcclsim.run(main, rule.example.ranks, report=report, **options)
        failed = False
    except hcclsim.SimulationError:
        failed = True
    diagnostics = json.loads(report.read_text())["diagnostics"]
    assert failed == any(each["severity"] == "error" for each in diagnostics)
    return diagnostics


@pytest.mark.parametrize("rule", ALL)
def test_faulty_example_is_reported_at_its_lines(rule, tmp_path):
    found = diagnostics_of(rule, False, tmp_path)
    assert {(each["rule"], each["severity"]) for each in found} == {(rule.name, rule.severity)}
    lines = (tmp_path / "job.py").read_text().splitlines()
    marked = {number for number, line in enumerate(lines, 1) if line.endswith("# reported")}
    sites = [site for each in found for site in each["sites"]]
    assert {site["file"] for site in sites} == {str(tmp_path / "job.py")}
    assert marked <= {site["line"] for site in sites}
    assert found[0]["sites"][0]["line"] in marked


@pytest.mark.slow
@pytest.mark.parametrize("rule", ALL)
def test_repaired_example_is_silent(rule, tmp_path):
    assert diagnostics_of(rule, True, tmp_path, timeout=GENEROUS_SECONDS) == []


@pytest.mark.slow
@pytest.mark.parametrize("rule", ALLOWABLE)
def test_allowed_rule_passes(rule, tmp_path):
    assert diagnostics_of(rule, False, tmp_path, allow=[rule.name]) == []
