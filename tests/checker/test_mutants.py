"""Mutants of the examples are reported by a rule, and none hangs.

docs/checking.md lists the mutants that survive, each with its reason.
"""

import json
import re
from contextlib import suppress

import pytest

import hcclsim
from support import GENEROUS_SECONDS, ROOT
from support.examples import EXAMPLES
from support.mutants import mutants_of

PAGE = (ROOT / "docs/checking.md").read_text()
SURVIVORS = set(re.findall(r"`(\w+\.py: [\w ]+ #\d+)`", PAGE))
MUTANTS = [
    (mutant, words)
    for name, words in EXAMPLES.items()
    if not name.startswith("bugs/")
    for mutant in mutants_of(ROOT / "examples" / name)
]


@pytest.mark.slow
@pytest.mark.parametrize(("mutant", "words"), MUTANTS, ids=[mutant.name for mutant, _ in MUTANTS])
def test_mutant(mutant, words, tmp_path):
    job = next(index for index, word in enumerate(words) if word.endswith(".py"))
    flags = dict(zip(words[1:job:2], words[2:job:2], strict=True))
    report = tmp_path / "report.json"
    options = {"chip": flags.get("--chip"), "report": report, "timeout": GENEROUS_SECONDS}
    with suppress(hcclsim.SimulationError):
        hcclsim.run(mutant, min(int(flags["-n"]), 4), words[job + 1 :], **options)
    found = json.loads(report.read_text())["diagnostics"]
    rules = {each["rule"] for each in found if each["severity"] != "note"}
    assert not rules & {"timeout", "internal-error"}
    if mutant.name in SURVIVORS:
        assert rules == set()  # so the example's own check of its result has passed too
    else:
        assert rules - {"rank-failed"}


def test_the_published_count_is_true():
    assert {mutant.name for mutant, _ in MUTANTS} >= SURVIVORS
    claim = f"{len(MUTANTS) - len(SURVIVORS)} of the {len(MUTANTS)} mutants are reported"
    assert claim in " ".join(PAGE.split())
