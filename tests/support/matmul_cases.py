"""Matmul faults as cases: each is reported at its line, and its repaired twin is silent.

A case is a diff, as in the rules' own examples. Its lines are a kernel's body, except that those
before a line `---` are host code, which may change TYPES, CONFIG, ORG, FIELDS and BLOCKS.
"""

import contextlib
import json
import runpy
import textwrap

import hcclsim
from hcclsim._rules.rule import Example
from support import GENEROUS_SECONDS
from support.matmul import DIRECT

JOB = """
import numpy as np
from hcclsim import asc, host
from support import drain, gm, ub
from support.matmul import *

TYPES, CONFIG, ORG, FIELDS, BLOCKS, TOLD = [HALF] * 3, {{}}, (64, 64, 64), {{}}, 1, None
{host}
tiling = tiling_for(TOLD or TYPES, (32, 32, 32), ORG, **FIELDS)

@asc.jit(kernel_type=PATH)
def kernel(*addresses):
    a, b, c, bias = (gm(at.cast(each.dtype)) for at, each in zip(addresses, [*TYPES, HALF]))
    pipe, mm = asc.TPipe(), asc.Matmul(*TYPES, matmul_config=asc.MatmulConfig(**CONFIG))
{body}

kernel[BLOCKS](*np.zeros((4, 80_000), np.float32))
"""
REGISTER = "asc.register_matmul(pipe, None, mm, tiling)"
SET = "mm.set_tensor_a(a); mm.set_tensor_b(b)"
NORMAL = "[kind(layout='NORMAL')] * 3"
RUN = f"  {SET}", "> mm.iterate_all(c)"
MDL = "CONFIG = dict(do_multi_data_load=True)"


class Cases(dict):
    """One test module's cases, by name."""

    def add(self, rule, words, *diff, path=DIRECT, chip="950", severity="error"):
        self[f"{words} ({path.name}, {chip})"] = rule, severity, words, diff, path, chip

    def add_for_host(self, rule, words, faulty, repaired, *body, **how):
        body = body or [f"> {REGISTER}"]
        self.add(rule, words, f"- {faulty}", f"+ {repaired}", "  ---", *body, **how)

    def check(self, name, folder):
        rule, severity, words, *job = self[name]
        (first, *_), marked = _findings(*job, False, folder)
        assert (first["rule"], first["severity"]) == (rule, severity)
        assert words in first["message"]
        assert marked == {site["line"] for site in first["sites"]}
        assert _findings(*job, True, folder)[0] == []


def _findings(diff, path, chip, repaired, folder):
    text = "\n".join(Example("job", "\n".join(["- pass", "+ pass", *diff])).lines(repaired))
    host_code, _, body = text.rpartition("---")
    body = body if "register_matmul" in body else f"{REGISTER}\n{body}"
    source = JOB.format(host=host_code, body=textwrap.indent(body, "    "))
    (job := folder / "job.py").write_text(source)
    report = folder / "report.json"

    def main():
        runpy.run_path(str(job), {"PATH": path})

    with contextlib.suppress(hcclsim.SimulationError):
        hcclsim.run(main, 1, chip=chip, report=report, timeout=GENEROUS_SECONDS)
    lines = enumerate(source.splitlines(), 1)
    marked = {number for number, line in lines if line.endswith("# reported")}
    return json.loads(report.read_text())["diagnostics"], marked
