"""Helpers that many tests share."""

import inspect
import linecache
import subprocess
import sys
from pathlib import Path

import pytest

import hcclsim
from hcclsim import asc

ROOT = Path(__file__).parents[2]
HCCLSIM = [sys.executable, "-m", "hcclsim"]
GENEROUS_SECONDS = 120  # only there so that a hang fails its test instead of stalling the run


def slow(*values):
    """Values for `parametrize` that only `-m slow` runs. A tuple holds several arguments."""
    cases = (each if isinstance(each, tuple) else (each,) for each in values)
    return [pytest.param(*each, marks=pytest.mark.slow) for each in cases]


def gm(address):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(address)
    return tensor


def ub(dtype, size, at=0):
    return asc.LocalTensor(dtype, asc.TPosition.VECIN, at, size)


def drain():
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


def run(fn, ranks=1, **options):
    """Every rank's result. The run must be silent: a warning fails it."""
    return hcclsim.run(fn, ranks, **{"strict": True, "timeout": GENEROUS_SECONDS, **options})


def errors(fn, ranks=1, **options):
    """The errors of a job that must fail."""
    with pytest.raises(hcclsim.SimulationError) as failure:
        hcclsim.run(fn, ranks, **{"timeout": GENEROUS_SECONDS, **options})
    return [each for each in failure.value.diagnostics if each.severity == "error"]


def error(fn, ranks=1, **options):
    """The one error of a job that must fail."""
    found = errors(fn, ranks, **options)
    assert len(found) == 1, "\n".join(map(str, found))
    return found[0]


def lines_of(diagnostic):
    """The source text at each of a diagnostic's sites."""
    return [linecache.getline(site.file, site.line).strip() for site in diagnostic.sites]


def write_job(folder, source, name="job.py"):
    path = folder / name
    path.write_text(inspect.cleandoc(source) + "\n")
    return path


def complaints(result):
    """What a launch wrote to stderr, without the summary that ends a successful one."""
    lines = result.stderr.splitlines(keepends=True)
    if result.returncode == 0:
        assert lines[-2].startswith("hcclsim: predicted "), result.stderr
    return "".join(lines if result.returncode else lines[:-2])


def command(*words, **how):
    how = {"capture_output": True, "text": True, "timeout": GENEROUS_SECONDS, **how}
    return subprocess.run([*HCCLSIM, *map(str, words)], check=False, **how)
