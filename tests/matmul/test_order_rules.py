"""Calls in the wrong order, and the settings that are lost by it."""

import numpy as np
import pytest

from support.matmul import (
    DIRECT,
    HALF,
    MIXED,
    PATHS,
    launch,
    silently,
    small,
    tiling_for,
    whole,
)
from support.matmul_cases import REGISTER, RUN, SET, Cases

CASES = Cases()
case, host_case = CASES.add, CASES.add_for_host

LOST = "matmul-setting-lost"
for setter in ["set_tensor_b(b)", "set_tail(8)"]:
    diff = "+ mm.set_org_shape(64, 64, 64)", f"> mm.{setter}", "! mm.set_org_shape(64, 64, 64)"
    name = "SetTail" if "tail" in setter else "SetTensorB"
    case(LOST, f"discards the staged {name}", *diff, path=MIXED, chip="A2")
    case(LOST, f"SetOrgShape follows {name}", *diff, path=MIXED, severity="warning")
for switch, setter in {
    "set_org_shape": "set_org_shape(64, 64, 64)",
    "set_tail": "set_tail(8)",
    "set_bias": "set_bias(bias)",
    "quant_vector": "set_quant_scalar(0)",
}.items():
    off = f"TYPES += [HALF]; CONFIG = dict(enable_{switch}=False)"
    host_case(
        LOST, f"enable_{switch} is False", off, "TYPES += [HALF]", f"> mm.{setter}", path=MIXED
    )
LATE_TAIL = f"  {SET}; mm.iterate()", "! mm.set_tail(8)"
case(LOST, "GetTensorC posts", *LATE_TAIL, "> mm.get_tensor_c(c)", path=MIXED)
case(
    LOST,
    "End posts",
    f"  {SET}; mm.iterate_all(c)",
    "! mm.set_tail(8)",
    "> mm.end()",
    "+ mm.set_tail(8)",
    "  whole(mm, a, b, c)",
    path=MIXED,
)

ORDER = "matmul-call-order"
case(
    ORDER,
    "middle of a pass",
    "  FIELDS = dict(base_m=16)",
    "  ---",
    *LATE_TAIL,
    "  mm.get_tensor_c(c)",
)
case(ORDER, "nothing left", f"  {SET}; mm.iterate_all(c)", f"+ {SET}", "> mm.iterate_all(c)")
case(
    ORDER,
    "needs a new SetTensorA",
    f"  {SET}; mm.iterate_all(c)",
    f"+ {SET}",
    "> mm.iterate_all(c)",
    path=MIXED,
)
for path in PATHS:
    case(ORDER, "never fetched", f"  {SET}", "> mm.iterate()", "+ mm.get_tensor_c(c)", path=path)
case(
    ORDER,
    "computes a tile that",
    f"  {SET}",
    "> mm.iterate(sync=False)",
    "+ mm.get_tensor_c(c)",
    "> mm.end()",
    path=MIXED,
)
case(
    ORDER,
    "no tile to fetch",
    f"  {SET}; mm.iterate(); mm.get_tensor_c(c)",
    "! mm.get_tensor_c(c)",
    path=MIXED,
)
case(
    ORDER,
    "no 32 x 32 sum",
    f"  {SET}",
    "! mm.iterate(True)",
    "+ mm.iterate()",
    "  mm.get_tensor_c(c)",
)
case(
    ORDER,
    "WaitIterateAll waits for ever",
    f"  {SET}",
    "- mm.iterate_all(c, sync=False)",
    "+ mm.iterate_all(c, sync=False, wait_iterate_all=True)",
    "> mm.wait_iterate_all()",
    path=MIXED,
)
BUFFER = "pipe.init_buffer(asc.TQue(asc.TPosition.VECIN, 1), 1, 32)"
case(
    ORDER,
    "follows InitBuffer",
    f"! {BUFFER}",
    f"> {REGISTER}",
    f"+ {BUFFER}",
    path=MIXED,
    severity="warning",
)
case(
    "matmul-not-ready",
    "before Init",
    "  asc.register_matmul(pipe, None, mm)",
    "+ mm.init(tiling)",
    *RUN,
)
case(
    "matmul-not-ready",
    "no cube core serves",
    f"  {REGISTER}",
    "- mm = asc.Matmul(*TYPES); mm.init(tiling)",
    *RUN,
    path=MIXED,
)
case(
    "matmul-not-ready",
    "no tile is waiting",
    f"  {SET}",
    "+ mm.set_workspace(c)",
    "  mm.iterate(sync=False)",
    "> mm.get_tensor_c()",
    path=MIXED,
)

case(
    "matmul-stale-operand",
    "B has changed",
    "  FIELDS = dict(base_m=16)",
    "  ---",
    f"  {SET}",
    "> while mm.iterate():",
    "      mm.get_tensor_c(c, 0, True)",
    "-     asc.duplicate(one := ub(asc.float16, 16), 1, 16); drain()",
    "-     asc.data_copy(b, one, 16); drain()",
    path=MIXED,
)
case(
    "flag-id-clash",
    "flag 3",
    "> asc.register_matmul(pipe, None, mm, tiling, asc.Matmul(*TYPES))",
    "! asc.cross_core_set_flag(3, 0, asc.PipeID.PIPE_MTE3)",
    path=MIXED,
    severity="warning",
)


@pytest.mark.parametrize("name", CASES)
def test_fault_and_repair(name, tmp_path):
    CASES.check(name, tmp_path)


@pytest.mark.parametrize(("path", "second_has_bias"), [(DIRECT, True), (MIXED, False)])
def test_only_the_direct_path_keeps_a_bias(path, second_has_bias):
    zeros, bias, c = np.zeros((16, 16), np.float16), small(16), np.ones((2, 16, 16), np.float16)

    def body(mm, zeros, bias, c):
        mm.set_bias(bias)
        whole(mm, zeros, zeros, c)
        whole(mm, zeros, zeros, c[256])

    types = (HALF,) * 4
    launch(body, types, tiling_for(types, (16, 16, 16)), zeros, bias, c, path=path)
    np.testing.assert_array_equal(c[:, 0], [bias, bias * second_has_bias])


@pytest.mark.parametrize(("path", "shape"), [(DIRECT, (4, 8)), (MIXED, (16, 8))])
def test_a_staged_tail_replaces_the_one_before(path, shape):
    ones, c = np.ones((16, 16), np.float16), np.zeros((16, 16), np.float16)

    def body(mm, ones, c):
        mm.set_tail(tail_m=4)
        mm.set_tail(tail_n=8)
        whole(mm, ones, ones, c)

    silently(body, (HALF,) * 3, tiling_for((HALF,) * 3, (16, 16, 16)), ones, c, path=path)
    assert (c.any(1).sum(), c.any(0).sum()) == shape
