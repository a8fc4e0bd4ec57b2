"""Faults in shapes, strides and offsets."""

import numpy as np
import pytest

from hcclsim import asc
from support import error, lines_of, run
from support.matmul import (
    FLOAT,
    HALF,
    PATHS,
    launch,
    product,
    small,
    tiling_for,
)
from support.matmul_cases import RUN, SET, Cases

CASES = Cases()
case, host_case = CASES.add, CASES.add_for_host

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


@pytest.mark.parametrize("name", CASES)
def test_fault_and_repair(name, tmp_path):
    CASES.check(name, tmp_path)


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
