"""What the register unit reports, and the correct code that it must let pass."""

import numpy as np
import pytest
from register.harness import (
    assert_bits,
    assert_reported,
    everything,
    execute,
    fault,
    lanes,
    launch,
    random_lanes,
    vector,
)

import hcclsim
from hcclsim import asc, reg
from support import drain, gm, lines_of, run, ub


def floats(registers=2):
    return random_lanes("f4", registers=registers)


def constant(value=1):
    x = reg.vector_float()
    reg.asc_duplicate_scalar(x, value)
    return x


ACCESSES = {
    "VLD": lambda p: reg.asc_loadalign(p),
    "VST": lambda p: reg.asc_storealign(p, constant(), everything()),
    "LD": lambda p: p.get_value(0),
    "ST": lambda p: p.set_value(0, 2),
}


@reg.simd_vf
def two_accesses(p, first, barrier, second):
    ACCESSES[first](p)
    if barrier:
        reg.asc_mem_bar(getattr(reg, barrier))
    ACCESSES[second](p)


@pytest.mark.parametrize(
    ("kinds", "group"),
    [
        *((kinds, "VV_ALL") for kinds in ("VST_VLD", "VLD_VST", "VST_VST")),
        *((kinds, "VS_ALL") for kinds in ("VST_LD", "VLD_ST", "VST_ST")),
        *((kinds, "SV_ALL") for kinds in ("ST_VLD", "ST_VST")),
        *((kinds, "SS_ALL") for kinds in ("ST_LD", "ST_ST")),
    ],
)
def test_each_hazard_needs_its_own_barrier(kinds, group):
    first, second = kinds.split("_")
    for barrier in (kinds, group):
        execute(two_accesses, floats(), first, barrier, second)
    for barrier in (None, "VST_VLD" if kinds == "VST_LD" else "VST_LD"):
        found = fault(two_accesses, floats(), first, barrier, second)
        assert found.rule == "missing-mem-bar"
        assert f"asc_mem_bar({kinds})" in found.hint


@pytest.mark.parametrize("has_barrier", [False, True])
def test_sum_kept_in_memory(has_barrier):
    @reg.simd_vf
    def function(p):
        total, a, b, mask = *(reg.vector_float() for _ in "tab"), everything()
        for i in range(1, 4):
            for _ in range(has_barrier):
                reg.asc_mem_bar(reg.VST_VLD)
            reg.asc_loadalign(a, p)
            reg.asc_loadalign(b, p + 64 * i)
            reg.asc_add(total, a, b, mask)
            reg.asc_storealign(p, total, mask)

    if has_barrier:
        execute(function, floats(4))
    else:
        found = fault(function, floats(4))
        assert lines_of(found) == ["reg.asc_loadalign(a, p)", "reg.asc_storealign(p, total, mask)"]


@reg.simd_vf
def update_in_place(p):
    for _ in range(2):
        offset = reg.asc_update_addr_reg_b32(64)
        doubled = reg.asc_mul_scalar(reg.asc_loadalign(p, offset), 2, everything())
        reg.asc_storealign(p, doubled, offset, everything())


@reg.simd_vf
def one_register(p):
    x = constant()
    reg.asc_storealign(p, x, everything())
    reg.asc_loadalign(x, p)
    reg.asc_duplicate_scalar(x, 2)
    reg.asc_storealign(p, x, everything())


@reg.simd_vf
def through_a_reduction(p):
    total, mask = constant(0), everything()
    for i in range(2):
        reg.asc_add(total, total, reg.asc_loadalign(p, 64 * i), mask)
    total = reg.asc_duplicate(reg.asc_reduce_sum(total, mask), mask)
    for i in range(2):
        reg.asc_storealign(p, total, 64 * i, mask)


@reg.simd_vf
def disjoint_lanes(p):
    some = reg.asc_create_mask_b32(reg.PAT_M3)
    reg.asc_storealign(p, constant(1), some)
    reg.asc_storealign(p, constant(2), reg.asc_not(some, everything()))


@reg.simd_vf
def tail_load_runs_into_the_next_row(p):
    x = reg.asc_loadalign(p)
    reg.asc_storealign(p + 40, constant(), everything())
    reg.asc_storealign(p, x, reg.asc_update_mask_b32(reg.uint32(40)))


@pytest.mark.parametrize(
    "function",
    [
        update_in_place,
        one_register,
        through_a_reduction,
        disjoint_lanes,
        tail_load_runs_into_the_next_row,
    ],
)
def test_no_barrier_is_needed(function):
    execute(function, floats())
    execute(lambda p: [function(p), function(p)], floats())


def test_gather_after_store_needs_a_barrier_only_where_it_reads():
    @reg.simd_vf
    def function(p, index):
        reg.asc_storealign(p + 64, constant(), everything())
        reg.asc_gather(p, reg.asc_loadalign(index), everything())

    execute(function, floats(3), lanes("u4", [0, 63, 128, 191]))
    assert_reported(fault(function, floats(3), lanes("u4", [0, 64])), "missing-mem-bar", "gather")


def test_a_vector_function_races_with_a_copy_at_its_instruction():
    @asc.jit
    def kernel(x):
        p = ub(asc.float32, 128)
        asc.data_copy(p[64], gm(x), 64)
        update_in_place(p)

    with pytest.raises(hcclsim.SimulationError) as failure:
        kernel[1](floats())
    first = failure.value.diagnostics[0]
    assert first.rule == "pipe-race"
    assert "asc_loadalign" in lines_of(first)[1]


@pytest.mark.parametrize("count", [40, 41])
def test_a_masked_tail_does_not_race_with_a_copy_into_the_next_bytes(count):
    @asc.jit
    def kernel(x):
        p = reg.asc_get_phy_buf_addr(0, asc.float32)
        reg.asc_copy_gm2ub(p[40], x, 256)
        reg.simd_vf(lambda: reg.asc_abs(reg.asc_loadalign(p), first(count)))()

    if count == 40:
        assert not kernel[1](floats()).diagnostics
    else:
        with pytest.raises(hcclsim.SimulationError, match="pipe-race"):
            kernel[1](floats())


def test_an_empty_mask_touches_no_memory():
    @reg.simd_vf
    def function(p):
        x, junk, far, none = reg.vector_float(), reg.vector_uint32_t(), p + 2**20, first(0)
        reg.asc_storealign(far, x, none)
        reg.asc_storealign(far, x, 1, 0, none)
        reg.asc_scatter(far, x, junk, none)
        reg.asc_gather_datablock(x, far, junk, none)
        reg.asc_storealign(p, reg.asc_gather(far, junk, none), everything())
        reg.asc_storealign(p, x, 64, everything())

    execute(function, data := floats())
    assert not data.any()


def poisoned_lanes(body, dtype="f4"):
    """The lanes of `body(x, mask)` that are reported at GM, when only lane 5 of x is unwritten."""
    size = np.dtype(dtype).itemsize

    @reg.simd_vf
    def function(dst, junk, lane):
        x, index = reg.asc_loadalign(junk), reg.vector_int32_t()
        reg.asc_arange(index, 0)
        reg.asc_select(x, x, constant(), reg.asc_eq_scalar(index, 5, everything()))
        result = body(x, reg.asc_create_mask_b32(reg.PAT_ALL))
        index = vector(f"u{size}")
        reg.asc_duplicate_scalar(index, lane)
        reg.asc_storealign(dst, reg.asc_gather(result, index), everything())

    def is_reported(lane):
        try:
            execute(lambda dst: function(dst, ub(asc.float32, 64, 1024), lane), lanes(dtype))
        except hcclsim.SimulationError as failure:
            return [each.rule for each in failure.diagnostics] == ["uninitialised-data"]
        return False

    return [lane for lane in range(12) if is_reported(lane)]


def interleaved(x, mask):
    low, high = reg.vector_float(), reg.vector_float()
    reg.asc_intlv(low, high, constant(), x)
    return low


def counted_below(x, mask):
    counts = reg.vector_int32_t()
    reg.asc_unsqueeze(counts, reg.asc_gt_scalar(x, 0, mask))
    return counts.reinterpret_cast(asc.float32)


def first(n):
    return reg.asc_update_mask_b32(reg.uint32(n))


def positive(x):
    return reg.asc_gt_scalar(x, 0, everything())


POISON = {
    "add": (lambda x, m: reg.asc_add(x, constant(), m), [5]),
    "masked off": (lambda x, m: reg.asc_exp(x, first(5)), []),
    "unassigned": (lambda x, m: reg.asc_add(reg.vector_float(), x, first(2)), [0, 1]),
    "not selected": (lambda x, m: reg.asc_select(x, constant(), first(5)), []),
    "as a mask": (lambda x, m: reg.asc_select(constant(), constant(2), positive(x)), [5]),
    "mask and 0": (lambda x, m: reg.asc_abs(constant(), reg.asc_and(positive(x), first(5), m)), []),
    "mask and 1": (lambda x, m: reg.asc_abs(constant(), reg.asc_and(positive(x), m, m)), [5]),
    "duplicate": (reg.asc_duplicate, []),
    "sum": (reg.asc_reduce_sum, [0]),
    "masked sum": (lambda x, m: reg.asc_reduce_sum(x, first(5)), []),
    "max": (reg.asc_reduce_max, [0, 1]),
    "blocks": (reg.asc_reduce_min_datablock, [0]),
    "pairs": (reg.asc_pair_reduce_sum, [2]),
    "interleave": (interleaved, [11]),
    "squeeze": (lambda x, m: reg.asc_squeeze(x, reg.asc_not(first(2), m)), [3]),
    "squeeze by it": (lambda x, m: reg.asc_squeeze(constant(), positive(x)), [*range(5, 12)]),
    "unsqueeze": (counted_below, [*range(6, 12)]),
}


@pytest.mark.parametrize("name", POISON)
def test_poison_reaches_exactly_the_lanes_that_depend_on_it(name):
    body, expected = POISON[name]
    assert poisoned_lanes(body) == expected


def test_poison_follows_a_conversion_to_its_position():
    assert poisoned_lanes(reg.asc_float2half_rn_v2, "f2") == [11]


@pytest.mark.parametrize("count", [40, 41])
def test_a_tail_may_be_loaded_past_its_buffer_but_not_kept(count):
    @reg.simd_vf
    def function(dst, src):
        reg.asc_storealign(dst, reg.asc_loadalign(src), first(count))

    if count == 40:
        execute(function, lanes("f4"), np.ones(40, "f4"))
    else:
        found = fault(function, lanes("f4"), np.ones(40, "f4"))
        assert "bytes 160..163" in found.message
        assert "beyond the buffer" in found.message


def test_unchecked_runs_give_the_same_numbers():
    def job():
        data = floats()
        execute(lambda p: [through_a_reduction(p), disjoint_lanes(p), update_in_place(p)], data)
        return data

    assert_bits(run(job, check="none")[0], job())


def load_without_pre(p):
    reg.asc_loadunalign(reg.vector_float(), reg.vector_load_unalign(), p + 1)


def load_after_another_pre(p):
    ahead = reg.vector_load_unalign()
    reg.asc_loadunalign_pre(ahead, p + 1)
    reg.asc_loadunalign(reg.vector_float(), ahead, p + 9)


def post_at_the_wrong_end(p):
    rest = reg.vector_store_unalign()
    reg.asc_storeunalign(p, rest, constant(), 10)
    reg.asc_storeunalign_post(p, rest, 0)


def post_with_another_register(p):
    reg.asc_storeunalign(p, reg.vector_store_unalign(), constant(), 10)
    reg.asc_storeunalign_post(p, reg.vector_store_unalign(), 10)


def five_streams(p):
    streams = [reg.vector_load_unalign() for _ in range(5)]
    for ahead in streams:
        reg.asc_loadunalign_pre(ahead, p)
    for ahead in streams:
        reg.asc_loadunalign(reg.vector_float(), ahead, p)


def unknown_index(p):
    reg.asc_gather(p, reg.vector_uint32_t(), everything())


def one_destination(p):
    x = constant()
    reg.asc_intlv(x, x, x, x)


@pytest.mark.parametrize(
    ("body", "rule", "text"),
    [
        (load_without_pre, "unaligned-sequence", "asc_loadunalign("),
        (load_after_another_pre, "unaligned-sequence", "asc_loadunalign("),
        (post_at_the_wrong_end, "unaligned-sequence", "asc_storeunalign_post("),
        (post_with_another_register, "unaligned-sequence", "asc_storeunalign("),
        (five_streams, "register-pressure", "asc_loadunalign("),
        (unknown_index, "uninitialised-data", "asc_gather("),
        (one_destination, "undefined-operand", "asc_intlv("),
        (lambda p: reg.asc_store(p, constant(), 0), "undefined-operand", "asc_store("),
        (lambda p: reg.asc_loadalign(p, 4), "misaligned", "asc_loadalign("),
        (lambda p: reg.asc_storealign(p + 4, constant(), first(3)), "misaligned", "storealign"),
        (lambda p: reg.asc_loadalign(p, 2**20), "out-of-bounds", "asc_loadalign("),
        (lambda p: reg.asc_loadalign(p, -8), "out-of-bounds", "asc_loadalign("),
        (lambda p: reg.asc_storealign(p + 96, constant(), first(33)), "buffer-overrun", "store"),
        (lambda p: reg.asc_abs(constant(), reg.vector_bool()), "register-unset", "asc_abs("),
        (lambda p: reg.asc_set_ctrl(0), "vector-function-misuse", "asc_set_ctrl("),
    ],
)
def test_faults(body, rule, text):
    assert_reported(fault(reg.simd_vf(body), floats()), rule, text)


def test_gather_index_beyond_ub():
    @reg.simd_vf
    def function(p, index):
        reg.asc_gather(p, reg.asc_loadalign(index), everything())

    assert fault(function, floats(), lanes("u4", [2**31])).rule == "out-of-bounds"


@pytest.mark.parametrize(("make", "limit"), [(constant, 32), (everything, 8)])
def test_register_pressure(make, limit):
    @reg.simd_vf
    def function(p, count):
        for each in [make() for _ in "x" * count]:
            (reg.asc_store if make is constant else reg.asc_storealign)(p, each)

    execute(function, floats(), limit)
    (found,) = launch(function, floats(), limit + 1)
    assert (found.rule, found.severity) == ("register-pressure", "warning")


def test_registers_die_with_their_function():
    mask = []
    keep = reg.simd_vf(lambda: mask.append(everything()))
    use = reg.simd_vf(lambda: reg.asc_abs(constant(), mask[0]))
    assert fault(lambda: [keep(), use()]).rule == "register-unset"


class Holder:
    @reg.simd_vf
    def method(self):
        pass


@pytest.mark.parametrize(
    "misuse",
    [
        lambda x: update_in_place(gm(x)),
        lambda x: update_in_place([1, 2]),
        lambda x: update_in_place(asc.TCubeTiling()),
        lambda x: Holder().method(),
        lambda x: everything(),
    ],
)
def test_vector_function_misuse(misuse):
    with pytest.raises(hcclsim.SimulationError) as failure:
        asc.jit(misuse)[1](floats())
    assert [each.rule for each in failure.value.diagnostics] == ["vector-function-misuse"]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (lambda p: reg.asc_add(constant(), reg.vector_half(), everything()), "no overload for"),
        (lambda p: reg.asc_add(p, constant(), everything()), r"no overload for \(LocalTensor, "),
        (lambda p: reg.asc_add_scalar(constant(), 10**400, everything()), "too large for any"),
        (lambda p: reg.asc_exp(reg.vector_int32_t(), everything()), r"asc_exp\(vector_half, "),
        (lambda p: reg.asc_update_mask_b32(100), r"asc_update_mask_b32\(uint32\)"),
        (lambda p: reg.asc_loadalign(reg.vector_half(), p), "float16 and a pointer to float32"),
        (lambda p: reg.asc_loadalign_upsample(p), "no overload for a pointer to float32"),
        (lambda p: reg.asc_create_mask_b8(patern=reg.PAT_ALL), "patern="),
        (lambda p: reg.asc_copy(reg.vector_bool(), reg.vector_uint16_t(), 16), "from 0 to 15"),
        (lambda p: bool(everything()), "cannot test a register"),
    ],
)
def test_calls_that_would_not_compile(body, words):
    with pytest.raises(TypeError, match=words):
        launch(reg.simd_vf(body), floats())


def zero_indices():
    indices = reg.vector_uint32_t()
    reg.asc_duplicate_scalar(indices, 0)
    return indices


@pytest.mark.parametrize("offset", [2**70, -(2**70)])
@pytest.mark.parametrize(
    "access",
    [
        lambda p, mask: reg.asc_gather(reg.vector_float(), p, zero_indices(), mask),
        lambda p, mask: reg.asc_scatter(p, constant(), zero_indices(), mask),
        lambda p, mask: reg.asc_loadalign(reg.vector_float(), p, 1, 0, mask),
        lambda p, mask: reg.asc_storealign(p, constant(), 1, 0, mask),
        lambda p, mask: reg.asc_storealign(p, constant(), mask),
    ],
)
def test_an_address_beyond_64_bits_is_out_of_bounds(access, offset):
    def body(p):
        access(p + offset, reg.asc_create_mask_b32(reg.PAT_VL8))

    assert fault(reg.simd_vf(body), floats()).rule == "out-of-bounds"


def test_post_update_of_a_captured_tensor_is_refused():
    @asc.jit
    def kernel():
        captured = ub(asc.float32, 64)
        drain()
        reg.simd_vf(lambda: reg.asc_loadalign_postupdate(captured, 64))()

    with pytest.raises(TypeError, match="as an argument"):
        kernel[1]()


def test_vf_call_takes_only_vector_functions():
    with pytest.raises(TypeError, match="simd_vf"):
        launch(lambda: reg.asc_vf_call(constant))
