"""An output's InitValue, on which a kernel that adds to its output relies."""

import numpy as np
import pytest

import hcclsim
from support.cpp import needs_compiler
from support.operators import X, affine_project, edit

pytestmark = [needs_compiler, pytest.mark.slow]


def test_it_fills_the_output_only_after_set_need_atomic(tmp_path):
    project = affine_project(tmp_path)
    host, kernel = project / "op_host/affine.cpp", project / "op_kernel/affine.cpp"
    edit(host, 'Output("y")', 'Output("y").InitValue(100)')
    # Only a call with a shift asks for the initial value.
    asks = "context->SetNeedAtomic(context->GetOptionalInputShape(1));"
    edit(host, "context->SetBlockDim(", f"{asks} context->SetBlockDim(")
    store = "DataCopy(ys, values, length);"
    edit(kernel, store, f"SetAtomicAdd<DTYPE_Y>(); {store} SetAtomicNone();")
    affine = hcclsim.load_operator(project)

    np.testing.assert_array_equal(affine(X, np.ones(32, np.float32)), 100 + X / 2 + 1)
    assert np.isnan(affine(X)).all()
