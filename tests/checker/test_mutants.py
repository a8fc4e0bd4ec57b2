"""Mutants of the examples are reported by a rule, and none hangs.

docs/checking.md lists the mutants that survive, each with its reason.
"""

import json
import re
import runpy
from contextlib import suppress

import pytest

import hcclsim
from support import GENEROUS_SECONDS, ROOT
from support.cpp import KERNELS, needs_compiler
from support.examples import EXAMPLES
from support.mutants import cpp_mutants_of, mutants_of

PAGE = (ROOT / "docs/checking.md").read_text()
SURVIVORS = set(re.findall(r"`(\w+\.\w+: [\w ]+ #\d+)`", PAGE))
MUTANTS = [
    (mutant, words)
    for name, words in EXAMPLES.items()
    if not name.startswith("bugs/")
    for mutant in mutants_of(ROOT / "examples" / name)
]
CPP_MUTANTS = [mutant for path in sorted(KERNELS.glob("moe*")) for mutant in cpp_mutants_of(path)]


def check(mutant, job, ranks, folder, arguments=(), chip=None):
    report = folder / "report.json"
    with suppress(hcclsim.SimulationError):
        hcclsim.run(job, ranks, arguments, chip=chip, report=report, timeout=GENEROUS_SECONDS)
    found = json.loads(report.read_text())["diagnostics"]
    rules = {each["rule"] for each in found if each["severity"] != "note"}
    assert not rules & {"timeout", "internal-error", "compile-error"}
    if mutant.name in SURVIVORS:
        assert rules == set()  # So the example's own check of its result has passed too.
    else:
        assert rules - {"rank-failed"}


@pytest.mark.slow
@pytest.mark.parametrize(("mutant", "words"), MUTANTS, ids=[mutant.name for mutant, _ in MUTANTS])
def test_mutant(mutant, words, tmp_path):
    job = next(index for index, word in enumerate(words) if word.endswith(".py"))
    flags = dict(zip(words[1:job:2], words[2:job:2], strict=True))
    check(mutant, mutant, min(int(flags["-n"]), 4), tmp_path, words[job + 1 :], flags.get("--chip"))


@pytest.mark.slow
@needs_compiler
@pytest.mark.parametrize("mutant", CPP_MUTANTS, ids=lambda mutant: mutant.name)
def test_mutant_of_the_cpp_moe_example(mutant, tmp_path):
    mutant.write(kernels := tmp_path / "op_kernel")
    example = runpy.run_path(KERNELS.parent / "moe_job.py")

    def job():
        # With this many experts, some get no tokens.
        example["main"](**example["DEFAULTS"] | {"local_experts": 4, "rounds": 2}, kernels=kernels)

    check(mutant, job, 2, tmp_path, chip="A3")


def test_the_published_count_is_true():
    names = {mutant.name for mutant, _ in MUTANTS} | {mutant.name for mutant in CPP_MUTANTS}
    assert names >= SURVIVORS
    claim = f"{len(names) - len(SURVIVORS)} of the {len(names)} mutants are reported"
    assert claim in " ".join(PAGE.split())
