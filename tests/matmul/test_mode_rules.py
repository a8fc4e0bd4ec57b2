"""Modes and combinations that a chip does not offer."""

import pytest

from support.matmul import (
    MIXED,
    PATHS,
)
from support.matmul_cases import MDL, NORMAL, RUN, SET, Cases

CASES = Cases()
case, host_case = CASES.add, CASES.add_for_host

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


@pytest.mark.parametrize("name", CASES)
def test_fault_and_repair(name, tmp_path):
    CASES.check(name, tmp_path)
