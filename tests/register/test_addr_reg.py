"""addr_reg: its value, and each constraint of its reference page."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from register.harness import assert_reported, execute, fault, launch

from hcclsim import asc, reg
from support import error, lines_of, run, ub

MEMORY = np.arange(4096, dtype=np.uint16)


def addresses(name, trips, offsets):
    """The byte offset of the addr_reg in each trip of a nest, and the diagnostics."""

    @reg.simd_vf
    def nest(out, table, depth: asc.ConstExpr[int]):
        for _ in range(trips[depth]):
            if depth + 1 < len(trips):
                out = nest(out, table, depth + 1)
            else:
                found = reg.asc_loadalign_brc_elem(table, getattr(reg, name)(*offsets))
                reg.asc_storealign_1st_postupdate(out, found, 1)
        return out

    digits = []
    for table in (MEMORY % 256, MEMORY // 256):  # byte i holds one digit of i
        digits.append(np.zeros(256, np.uint8))
        diagnostics = launch(nest, digits[-1], table.astype(np.uint8), 0)
    found = digits[0] + 256 * digits[1].astype(int)
    return found[: np.prod(trips)].tolist(), [each.rule for each in diagnostics]


@st.composite
def nests(draw):
    trips = draw(st.lists(st.integers(1, 3), min_size=1, max_size=4))
    offsets = draw(st.lists(st.integers(0, 120), min_size=1, max_size=len(trips)))
    stem = draw(st.sampled_from(["asc_update_addr_reg", "asc_create_iter_reg"]))
    return stem, draw(st.sampled_from([8, 16, 32])), trips, offsets


@pytest.mark.slow
@pytest.mark.parametrize("order", ["innermost-first", "outermost-first"])
@given(st.lists(nests(), min_size=3, max_size=3))
def test_address_is_counters_times_offsets(order, cases):
    def job():
        return [addresses(f"{stem}_b{bits}", *rest) for stem, bits, *rest in cases]

    (results,) = run(job, addr_reg_order=order)
    for (_, bits, trips, offsets), result in zip(cases, results, strict=True):
        counters = np.array(list(itertools.product(*map(range, trips))))[:, -len(offsets) :]
        strides = offsets[::-1] if order == "innermost-first" else offsets
        assert result == ((counters @ strides * bits // 8).tolist(), [])


def test_default_order_is_the_reference_page_with_one_note():
    found, rules = addresses("asc_update_addr_reg_b32", [2, 3], [64, 256])
    assert (found, rules) == ([0, 256, 512, 1024, 1280, 1536], ["addr-reg-order"])


@pytest.mark.parametrize(("trips", "offsets"), [([4], [128]), ([2, 3], [128]), ([2, 2], [8, 8])])
def test_no_note_where_the_orders_agree(trips, offsets):
    assert addresses("asc_update_addr_reg_b16", trips, offsets)[1] == []


def test_offsets_wrap_at_32_bits():
    assert addresses("asc_update_addr_reg_b16", [3], [2**31 + 5])[0] == [0, 10, 20]


def test_deprecated_type_name():
    assert reg.iter_reg is reg.addr_reg


@reg.simd_vf
def page_example(dst, src, one_repeat_size, repeat_time):
    data, mask = reg.vector_half(), reg.asc_create_mask_b16(reg.PAT_ALL)
    for _ in range(repeat_time):
        offset = reg.asc_update_addr_reg_b16(one_repeat_size)
        reg.asc_loadalign(data, src, offset)
        reg.asc_storealign(dst, data, offset, mask)


def test_example_of_the_reference_page():
    dst, src = np.zeros(512, np.float16), np.arange(512, dtype=np.float16)
    execute(page_example, dst, src, 128, 3)
    np.testing.assert_array_equal(dst, np.where(src < 384, src, 0))


@pytest.mark.parametrize("chip", ["A2", "A3"])
@pytest.mark.parametrize("inside", [True, False])
def test_only_the_950_has_it(chip, inside):
    @asc.jit
    def kernel():
        if inside:
            page_example(ub(asc.half, 128), ub(asc.half, 128), 128, 1)
        reg.asc_update_addr_reg_b16(128)

    found = error(lambda: kernel[1](), chip=chip)
    assert (found.rule, "950" in found.hint) == ("unsupported", True)


@reg.simd_vf
def branch_on_counter(src):
    for i in range(2):
        offset = reg.asc_update_addr_reg_b16(128)
        if i == 1:
            reg.asc_loadalign(src, offset)


@reg.simd_vf
def branch_on_data(src):
    for _ in range(2):
        offset = reg.asc_update_addr_reg_b16(128)
        if src.get_value(0) > 0:
            reg.asc_loadalign(src, offset)


@reg.simd_vf
def conditional_expression(src):
    for i in range(2):
        odd = i % 2
        reg.asc_update_addr_reg_b16(128 if odd else 0)


@pytest.mark.parametrize("function", [branch_on_counter, branch_on_data, conditional_expression])
def test_branch_in_the_loop(function):
    assert_reported(fault(function, MEMORY.copy()), "branch-in-loop", "if ")


def test_branch_on_a_parameter_only_warns_and_other_loops_may_branch():
    @reg.simd_vf
    def function(src, twice):
        for i in range(2):
            if i:
                reg.asc_loadalign(src)
        for _ in range(2):
            offset = reg.asc_update_addr_reg_b16(128)
            if twice:
                reg.asc_loadalign(src, offset)

    (found,) = launch(function, MEMORY.copy(), True)
    assert (found.severity, lines_of(found)[0]) == ("warning", "if twice:")


@reg.simd_vf
def set_in_outer_loop(src):
    for _ in range(2):
        offset = reg.asc_update_addr_reg_b16(128)
        for _ in range(2):
            reg.asc_loadalign(src, offset)


@reg.simd_vf
def used_after_its_loop(src):
    for _ in range(2):
        offset = reg.asc_update_addr_reg_b16(128)
    reg.asc_loadalign(src, offset)


@pytest.mark.parametrize(
    ("function", "text"), [(set_in_outer_loop, "asc_update"), (used_after_its_loop, "loadalign")]
)
def test_outside_the_innermost_loop(function, text):
    (found,) = launch(function, MEMORY.copy())
    assert_reported(found, "addr-reg-not-innermost", text)


@pytest.mark.parametrize(("levels", "offsets"), [(5, 1), (5, 4), (5, 5), (1, 2), (3, 4)])
def test_four_levels_at_most_and_one_for_each_offset(levels, offsets):
    found = error(lambda: addresses("asc_update_addr_reg_b8", [1] * levels, [1] * offsets))
    assert found.rule == "addr-reg-loops"


def test_outside_any_loop():
    @reg.simd_vf
    def function():
        reg.asc_update_addr_reg_b8(32)

    assert_reported(fault(function), "addr-reg-loops", "asc_update_addr_reg_b8(32)")


@pytest.mark.parametrize("bounds", [(1, 3), (0, 4, 2), (65536,)])
def test_software_loop_has_no_counter(bounds):
    @reg.simd_vf
    def function():
        for _ in range(*bounds):
            reg.asc_update_addr_reg_b8(32)

    assert "is not a hardware loop" in fault(function).message


def test_unassigned():
    @reg.simd_vf
    def function(src):
        reg.asc_loadalign(src, reg.addr_reg())

    assert_reported(fault(function, MEMORY.copy()), "register-unset", "asc_loadalign")


@pytest.mark.parametrize(
    ("count", "together", "warns"), [(8, True, False), (9, True, True), (20, False, False)]
)
def test_more_than_eight_live(count, together, warns):
    @reg.simd_vf
    def function(src):
        for _ in range(3):
            offsets = (reg.asc_update_addr_reg_b16(128) for _ in "x" * count)
            for offset in list(offsets) if together else offsets:
                reg.asc_loadalign(src, offset)

    found = launch(function, MEMORY.copy())
    assert [(x.rule, x.severity) for x in found] == [("register-pressure", "warning")] * warns
