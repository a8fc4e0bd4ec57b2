"""Versions of torch that were not tested, and what installing the device costs."""

import runpy
import subprocess
import sys

import pytest
import torch

from hcclsim._torch import internals


@pytest.mark.parametrize(("version", "lines"), [("2.13.0+cpu", 0), ("2.99.0", 1)])
def test_an_untested_version_gets_one_line(monkeypatch, capsys, version, lines):
    monkeypatch.setattr(torch, "__version__", version)
    internals.announce_untested_version()
    message = capsys.readouterr().err
    assert message.count("\n") == message.count("tested with torch 2.13.0") == lines


def test_a_torch_that_lacks_a_private_name_is_refused(monkeypatch):
    monkeypatch.delattr(torch._C, "_to_dlpack")
    with pytest.raises(ImportError, match=r"lacks torch\._C\._to_dlpack.*tested with torch 2\.13"):
        runpy.run_path(internals.__file__)


@pytest.mark.slow
def test_installing_imports_nothing_heavy():
    script = """
import sys
from hcclsim._torch.device import install
install()
install()
print({"torch._dynamo", "sympy"} & set(sys.modules))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert (done.returncode, done.stdout) == (0, b"set()\n")
