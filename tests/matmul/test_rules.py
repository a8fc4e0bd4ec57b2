"""Each fault is reported at its line, and its repaired twin is silent.

A case is a diff, as in the rules' own examples. Its lines are a kernel's body, except that those
before a line `---` are host code, which may change TYPES, CONFIG, ORG, FIELDS and BLOCKS.
"""

import contextlib
import json
import runpy
import textwrap

import numpy as np
import pytest

import hcclsim
from hcclsim import asc
from hcclsim._rules.rule import Example
from support import error, lines_of, run
from support.matmul import (
    DIRECT,
    FLOAT,
    HALF,
    MIXED,
    PATHS,
    launch,
    product,
    silently,
    small,
    tiling_for,
    whole,
)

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
CASES = {}


def case(rule, words, *diff, path=DIRECT, chip="950", severity="error"):
    CASES[f"{words} ({path.name}, {chip})"] = rule, severity, words, diff, path, chip


def host_case(rule, words, faulty, repaired, *body, **how):
    case(rule, words, f"- {faulty}", f"+ {repaired}", "  ---", *(body or [f"> {REGISTER}"]), **how)


for index, name in enumerate(["orgM", "orgN", "orgKa", "orgKb"]):
    bad = [-index if at == index else 64 for at in range(4)]
    words = f"{name} is {-index} , which should be larger than 0"
    case("bad-matmul-shape", words, f"! mm.set_org_shape(*{bad})", path=PATHS[index % 2])
host_case("bad-matmul-shape", "orgN is -1", "ORG = 64, -1, -1", "pass")
case("bad-matmul-shape", "(0, -1, -1)", "! mm.set_tail(0)", "+ mm.set_tail(1)")

for words, faulty in [
    ("C's rows are 32", "64, 64, 64, 64, 16"),
    ("B's rows", "64, 16, 64, 64, 64"),
]:
    case(
        "org-shape-too-small",
        words,
        f"- mm.set_org_shape({faulty})",
        f"  {SET}",
        "> mm.iterate_all(c)",
    )
RUN = f"  {SET}", "> mm.iterate_all(c)"
host_case(
    "org-shape-too-small",
    "A's strips are 32 rows",
    "TYPES[0], ORG = kind(format='NZ'), (16, 64, 64)",
    "TYPES[0] = kind(format='NZ')",
    *RUN,
)
case("out-of-bounds", "past the end", "- c = c[159_000]", *RUN)
host_case(
    "matmul-stride-too-large",
    "65536 elements",
    "pass",
    "CONFIG = dict(intrinsics_check=True)",
    "  mm.set_org_shape(64, 64, 65536); mm.set_tail(2)",
    *RUN,
    chip="A2",
)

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

MISMATCH = "matmul-type-mismatch"
TURNED = "kind(asc.float32, trans=True), FLOAT, FLOAT"
host_case(
    MISMATCH,
    "its MatmulType has is_trans=True",
    f"TYPES = {TURNED}",
    "TYPES = [FLOAT] * 3",
    "> mm.set_tensor_a(a)",
)
host_case(
    MISMATCH,
    "the host's SetAType",
    f"TYPES, TOLD = ({TURNED}), [FLOAT] * 3",
    f"TYPES = {TURNED}",
    "> mm.set_tensor_a(a, True)",
)
host_case(MISMATCH, "isBias is 0", "pass", "TYPES += [HALF]", "> mm.set_bias(bias)")
case(MISMATCH, "a tensor in UB", "! mm.set_tensor_a(ub(asc.float16, 1024))", path=MIXED)
HOST = "host-kernel-mismatch"
host_case(HOST, "C as float32 ND in GM", "TOLD = HALF, HALF, FLOAT", "pass", severity="warning")
case(
    HOST,
    "but the kernel uses MDL",
    "  (tiler := tiler_for(TYPES, (48, 32, 80))).set_matmul_config_params(0)",
    "+ tiler.set_matmul_config_params(1)",
    "  norm, CONFIG = filled(tiler), dict(do_multi_data_load=True)",
    "  ---",
    "> mm.init(norm)",
    severity="warning",
)
case(HOST, "DequantType is not TENSOR", "! mm.set_quant_vector(bias.reinterpret_cast(asc.uint64))")

LIMIT = "cube-tiling-limit"
for words, fields in {
    "iterate_order 2": "iterate_order=2",
    "base_k 24": "base_k=24",
    "of L0A": "base_m=1024",
    "of L0B": "base_n=1024",
    "of L0C": "base_m=512, base_n=256",
    "of L1": "depth_a1=256, step_k_a=128",
    "of BT": "is_bias=1, base_m=16, base_n=1024, base_k=16",
}.items():
    host_case(LIMIT, words, f"FIELDS = dict({fields})", "pass", chip="A3")
MDL = "CONFIG = dict(do_multi_data_load=True)"
for words, fields in {
    "depth_b1 3": "depth_b1=3",
    "db_l0c 0": "db_l0c=0",
    "step_m 2": "base_k=16, step_m=2, depth_a1=2",
    "2 and 3 parts": "single_core_k=96, base_k=16, step_k_a=2, depth_a1=2, step_k_b=3, depth_b1=3",
}.items():
    host_case(LIMIT, words, f"{MDL}; FIELDS = dict({fields})", MDL)
host_case(
    LIMIT,
    "depth_a1 3",
    "FIELDS = dict(depth_a1=3)",
    "FIELDS = dict(used_core_num=99)",
    severity="warning",
)

MODE = "matmul-bad-mode"
VECTOR = "  TYPES[0] = kind(format='VECTOR', trans=True)", "  ---"
case(MODE, "transposing an A", *VECTOR, "! mm.set_tensor_a(a, True)")
case(MODE, "multiple of 16 bytes", *VECTOR, "! mm.set_tensor_a(a[4])", "+ mm.set_tensor_a(a[8])")
case(MODE, "M is 32", *VECTOR, "+ mm.set_tail(1)", *RUN)
INT4 = "  TYPES = kind(asc.int4), kind(asc.int4), kind(asc.int32)", "  ---"
case(MODE, "odd length", *INT4, "- mm.set_tail(tail_k=31)", *RUN, chip="A2")
host_case(
    MODE,
    "several tiles",
    "FIELDS = dict(base_m=16)",
    "pass",
    f"  {SET}; mm.set_tail(16); mm.iterate()",
    f"- mm.set_tail(32); {SET}",
    f"+ {SET}",
    "> mm.iterate(True)",
    "  mm.get_tensor_c(c)",
    path=MIXED,
)
PARTIAL = (
    "  TYPES += [HALF]; CONFIG = dict(do_multi_data_load=True, is_partial_output=True)",
    "  ---",
)
case(MODE, "SetBias does not support partial", *PARTIAL, "! mm.set_bias(bias)")
case(MODE, "IterateAll does not support partial", *PARTIAL, f"  {SET}", "! mm.iterate_all(c)")
case(
    MODE,
    "without en_sequential_write",
    *PARTIAL,
    f"  {SET}; mm.iterate()",
    "! mm.get_tensor_c(c)",
    "+ mm.get_tensor_c(c, 0, True)",
)
case(MODE, "without MDL", "! asc.Matmul(*TYPES, None, asc.MatmulConfig(is_partial_output=True))")
case(
    MODE,
    "atomic write to UB",
    f"  {SET}; mm.iterate()",
    "! mm.get_tensor_c(ub(asc.float16, 4096), 1)",
    "+ mm.get_tensor_c(c, 1)",
    path=MIXED,
)
ASYNC = f"  {SET}", "> mm.iterate(sync=False)", "  mm.get_tensor_c(ub(asc.float16, 4096))"
IN_UB = "TYPES[2] = kind(at='VECIN')"
case(
    MODE,
    "without a workspace",
    f"  {IN_UB}",
    "  ---",
    "+ mm.set_workspace(c)",
    *ASYNC,
    path=MIXED,
    chip="A2",
)
host_case(
    MODE,
    "unless C is in VECIN",
    "pass",
    IN_UB,
    "  mm.set_workspace(c)",
    *ASYNC,
    path=MIXED,
    chip="A2",
)
case(MODE, "SetHF32 is documented only", "! mm.set_hf32(True)", path=MIXED, severity="warning")
case(
    MODE,
    "5 objects",
    "! asc.register_matmul(pipe, None, *[mm, tiling] * 5)",
    "+ asc.register_matmul(pipe, None, *[mm, tiling] * 4)",
)
SLICE = (
    "  TYPES += [HALF]; BLOCKS = 2",
    "  ---",
    "  k = 32 * asc.get_block_idx(); mm.set_tensor_a(a[k]); mm.set_tensor_b(b[k * 64])",
)
case(
    MODE,
    "adds the bias to C again",
    *SLICE,
    "- mm.set_bias(bias)",
    "+ if not k: mm.set_bias(bias)",
    "> mm.iterate_all(c, 1)",
)
OVERWRITE = "! mm.iterate_all(c)", "+ mm.iterate_all(c, 1)"
case("core-race", "both write the same bytes", *SLICE, *OVERWRITE, severity="warning")
BATCH = f"  {SET}", "> mm.iterate_batch(c, 2, 2, False)"
for words, faulty in {
    "support MDL": f"TYPES = {NORMAL}; {MDL}",
    "layouts NONE and NONE": "pass",
    "a quantised output": f"TYPES = {NORMAL}; TYPES[2] = kind(asc.int8)",
    "an NZ A": "TYPES = [kind(format='NZ', layout='BSNGD')] * 3",
    "unless the host calls SetALayout": "TYPES = [kind(layout='SBNGD')] * 3",
    "as L1 has": "TYPES = [kind(layout='BNGS1S2')] * 3; FIELDS = dict(single_core_k=4096)",
}.items():
    host_case(MODE, words, faulty, f"TYPES = {NORMAL}", *BATCH)
case(
    MODE,
    "batches of 2 and 3",
    f"  TYPES = {NORMAL}",
    "  ---",
    f"  {SET}",
    "! mm.iterate_batch(c, 2, 3)",
)

for words, types, chip in [
    ("COLUMN_MAJOR in GM", "kind(format='COLUMN_MAJOR'), HALF, HALF", "A3"),
    ("B that is ND in TSCM", "HALF, kind(at='TSCM'), HALF", "950"),
    ("B that is VECTOR", "HALF, kind(format='VECTOR'), HALF", "950"),
    ("float16 by float32", "HALF, FLOAT, FLOAT", "950"),
    ("keeps in CO1", "HALF, HALF, kind(at='CO1')", "A2"),
    ("channel split", "*TYPES, None, asc.MatmulConfig(is_enable_channel_split=True)", "A2"),
]:
    case("unsupported", words, f"! asc.Matmul({types})", chip=chip)
BATCH = f"{SET}; mm.iterate_batch(c, 1, 1)"
ADDING = f"{SET}; mm.iterate_batch(c, 1, 1, en_partial_sum=True)"
ONE_SUM = f"  TYPES, FIELDS = {NORMAL}, dict(db_l0c=1)", "  ---"
for path in PATHS:
    diff = f"  {BATCH}", "- mm.end()", f"> {ADDING}"
    case("matmul-call-order", "IterateBatch has enPartialSum, but no", *ONE_SUM, *diff, path=path)
for words, field, severity in [
    ("IterateBatch does not support enPartialSum", "base_m=16", "error"),
    ("two accumulators", "db_l0c=2", "warning"),
]:
    faulty, diff = f"FIELDS = dict({field})", (f"  {BATCH}", f"> {ADDING}")
    host = f"  TYPES = {NORMAL}", f"- {faulty}", "+ FIELDS = dict(db_l0c=1)", "  ---"
    case("matmul-bad-mode", words, *host, *diff, severity=severity)
case("unsupported", "cannot take a scalar", "! mm.set_tensor_b(1.0)")
case("unsupported", "cannot read UB", "! mm.set_tensor_a(ub(asc.float16, 16))")
for chip, words in [("A3", "from a cube core into UB"), ("950", "no vector core to own it")]:
    case("unsupported", words, f"  {SET}", "! mm.iterate_all(ub(asc.float16, 4096))", chip=chip)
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


def findings(name, repaired, folder):
    *_, diff, path, chip = CASES[name]
    text = "\n".join(Example("job", "\n".join(["- pass", "+ pass", *diff])).lines(repaired))
    host_code, _, body = text.rpartition("---")
    body = body if "register_matmul" in body else f"{REGISTER}\n{body}"
    source = JOB.format(host=host_code, body=textwrap.indent(body, "    "))
    (job := folder / "job.py").write_text(source)
    report = folder / "report.json"

    def main():
        runpy.run_path(str(job), {"PATH": path})

    with contextlib.suppress(hcclsim.SimulationError):
        hcclsim.run(main, 1, chip=chip, report=report)
    lines = enumerate(source.splitlines(), 1)
    marked = {number for number, line in lines if line.endswith("# reported")}
    return json.loads(report.read_text())["diagnostics"], marked


@pytest.mark.parametrize("name", CASES)
def test_fault_and_repair(name, tmp_path):
    rule, severity, words, *_ = CASES[name]
    (first, *_), marked = findings(name, False, tmp_path)
    assert (first["rule"], first["severity"]) == (rule, severity)
    assert words in first["message"]
    assert marked == {site["line"] for site in first["sites"]}
    assert findings(name, True, tmp_path)[0] == []


def quadrants(stride_of_c):
    a, b, c = small((64, 16)), small((16, 64)), np.zeros((64, 64), np.float32)
    types = HALF, HALF, FLOAT

    def body(mm, a, b, c):
        top, left = (32 * index for index in divmod(asc.get_block_idx(), 2))
        mm.set_tensor_a(a[top * 16])
        mm.set_tensor_b(b[left])
        mm.iterate_all(c[top * stride_of_c + left])

    launch(body, types, tiling_for(types, (32, 32, 16), (64, 64, 16)), a, b, c, blocks=4)
    np.testing.assert_array_equal(c, product(a, b))


def test_offsetting_c_by_the_single_core_n_names_two_cores():
    run(lambda: quadrants(64))
    found = error(lambda: quadrants(32))
    assert found.rule == "core-race"
    assert found.message.startswith("AIC 2 writes bytes 4096..4223 of argument 2 and AIC 0 writes")
    assert set(lines_of(found)) == {"mm.iterate_all(c[top * stride_of_c + left])"}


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
