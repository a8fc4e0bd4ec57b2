"""What the table keeps between calls, and the docstrings that it puts together."""

import numpy as np

from hcclsim import asc, reg
from support import drain, ub
from support.kernels import floats, outputs


def test_a_plan_that_pads_with_zero_is_not_reused_for_minus_zero():
    def body(x, y):
        for at, zero in enumerate((0.0, -0.0)):
            local = ub(asc.float32, 8, 32 * at)
            padding = asc.DataCopyPadExtParams(asc.float32, True, 0, 7, zero)
            asc.data_copy_pad(local, x[1], asc.DataCopyExtParams(1, 4), padding)
            drain()
            asc.data_copy(y[8 * at], local, 8)

    _, y = outputs(body, *floats())
    assert y[:16].tobytes() == np.float32([1, *[0.0] * 7, 1, *[-0.0] * 7]).tobytes()


def test_the_summaries_of_overloads_join_into_sentences():
    assert asc.sync_all.__doc__.startswith("SyncAll: a barrier over all pipes")
    assert "all cores. On the 950, a config" in asc.sync_all.__doc__
    assert asc.ib_set.__doc__.startswith("IBSet: IBSet raises a flag")
    assert " dst = a + b" in reg.asc_add.__doc__
    assert "Dst" not in reg.asc_add.__doc__
