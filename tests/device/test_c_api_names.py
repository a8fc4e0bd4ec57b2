"""Calls of the C API whose names choose a type, an operator or a group of cores."""

import ml_dtypes
import numpy as np
import pytest

from hcclsim import asc, reg
from support import ub
from support.kernels import floats, outputs

ATOMIC_TYPES = {
    "int8": np.int8,
    "int16": np.int16,
    "int": np.int32,
    "int32": np.int32,
    "float16": np.float16,
    "bfloat": ml_dtypes.bfloat16,
    "float": np.float32,
}


@pytest.mark.parametrize(
    ("operator", "function"), [("add", np.add), ("max", np.maximum), ("min", np.minimum)]
)
def test_an_atomic_mode_is_named_by_its_operator_and_type(operator, function):
    for suffix, dtype in ATOMIC_TYPES.items():

        def body(x, y, suffix=suffix):
            local = ub(x.dtype, 32)
            reg.asc_copy_gm2ub_sync(local, x, local.get_length())
            getattr(reg, f"asc_set_atomic_{operator}_{suffix}")()
            reg.asc_copy_ub2gm_sync(y, local, local.get_length())
            reg.asc_set_atomic_none()

        x, y = np.random.default_rng(0).integers(-50, 50, (2, 32)).astype(dtype)
        assert outputs(body, x, y)[1].tolist() == function(x, y).tolist(), suffix


@pytest.mark.parametrize(
    "publish",
    [
        lambda y: (y.set_value(0, 5.0), reg.asc_dcci_single(y)),
        lambda y: (y.set_value(0, 5.0), reg.asc_dcci_entire_out()),
        lambda y: (y.set_value(0, 5.0), reg.asc_dcci_entire_all()),
        lambda y: reg.asc_store_dev(y, 5.0),
    ],
    ids=["dcci_single", "dcci_entire_out", "dcci_entire_all", "store_dev"],
)
def test_a_scalar_reaches_another_core_past_the_cache(publish):
    def body(x, y):
        if asc.get_block_idx() == 0:
            publish(y)
        asc.sync_all()
        if asc.get_block_idx() == 1:
            x.set_value(0, y.get_value(0))

    assert outputs(body, *floats(), blocks=2, kind="MIX_AIV_1_0")[0][0] == 5


@pytest.mark.parametrize(("group", "partner_bit"), [("inter", 2), ("subblock", 1)])
def test_vector_cores_meet_in_a_group(group, partner_bit):
    """Each then reads what its partner wrote, which is a race unless they have met."""

    def body(x, y):
        if asc.ascend_is_aiv():
            local, own = ub(asc.float32, 8), asc.get_block_idx()
            partner = own ^ partner_bit  # Each block has two vector cores.
            asc.duplicate(local, own + 1.0, 8)
            reg.asc_sync_vec()
            reg.asc_copy_ub2gm(x[64 * own], local, 32)
            getattr(reg, f"asc_sync_{group}_arrive")(reg.PIPE_MTE3, 0)
            getattr(reg, f"asc_sync_{group}_wait")(reg.PIPE_MTE2, 0)
            reg.asc_copy_gm2ub_sync(local, x[64 * partner], 32)
            reg.asc_copy_ub2gm(y[64 * own], local, 32)

    y = outputs(body, *floats(), blocks=2, kind="MIX_AIC_1_2")[1]
    assert y[:256:64].tolist() == ([3, 4, 1, 2] if group == "inter" else [2, 1, 4, 3])
