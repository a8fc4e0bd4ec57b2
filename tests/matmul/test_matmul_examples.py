"""The Matmul examples check their own results. They must also be silent on every chip."""

import runpy

import pytest

from support import ROOT, run


@pytest.mark.parametrize("chip", ["950", "A3", "A2"])
@pytest.mark.parametrize("name", ["org_shape_sub_block", "matmul_bias_leaky_relu"])
def test_example(name, chip, capfd):
    run(runpy.run_path(str(ROOT / "examples" / f"{name}.py"))["main"], chip=chip)
    printed = capfd.readouterr()
    assert "correct: " in printed.out
    assert printed.err == ""
