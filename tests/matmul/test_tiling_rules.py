"""Types and tilings that disagree with the kernel, or exceed the chip."""

import pytest

from support.matmul import (
    MIXED,
)
from support.matmul_cases import MDL, Cases

CASES = Cases()
case, host_case = CASES.add, CASES.add_for_host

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


@pytest.mark.parametrize("name", CASES)
def test_fault_and_repair(name, tmp_path):
    CASES.check(name, tmp_path)
