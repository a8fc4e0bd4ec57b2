"""The C++ register API's rules and refusals, its Python names, and the C API's newer calls."""

# Each row of the table of refusals has one line.
# ruff: noqa: E501

import numpy as np
import pytest
from register.harness import (
    ALL,
    SUFFIX_DECIDES,
    Mask,
    assert_bits,
    call,
    everything,
    execute,
    fault,
    random_flags,
    random_lanes,
)

import hcclsim
from hcclsim import asc, reg
from hcclsim._device.isa.register import function as running
from hcclsim.reg import micro_api as m

MERGING, ZEROING = m.MaskMergeMode.MERGING, m.MaskMergeMode.ZEROING


def floats(count=64):
    return np.arange(1, count + 1, dtype="f4")


def loaded(pointer, trait=m.RegTraitNumOne):
    tensor = m.RegTensor(pointer.dtype, trait)
    m.load_align(tensor, pointer)
    return tensor


def trait(layout="ZERO", saturation="SAT", rounding="CAST_RINT"):
    return m.CastTrait(m.RegLayout[layout], m.SatMode[saturation], ZEROING, asc.RoundMode[rounding])


def test_python_has_the_calls_that_the_c_api_lacks_and_batches_them(monkeypatch):
    @reg.simd_vf
    def logarithms(dst, src, count):
        x, left = m.RegTensor(asc.float32), reg.uint32(count)
        for i in range(asc.ceildiv(count, 64)):
            mask = m.update_mask(left, dtype=asc.float32)
            offset = m.create_addr_reg(i, 64, dtype=asc.float32)
            m.load_align(x, src, offset)
            m.log2(x, x, mask)
            m.store_align(dst, x, offset, mask)

    x, y = floats(640), np.zeros(640, "f4")
    batched, run_batch = [], running.run_batch
    monkeypatch.setattr(
        running, "run_batch", lambda *x: batched.append(run_batch(*x)) or batched[0]
    )
    execute(logarithms, y, x, 600)
    assert batched == [7]
    assert_bits(y, np.pad(np.log2(x[:600].astype("f8")), (0, 40)))


def test_a_pair_has_the_low_words_in_its_first_register():
    @reg.simd_vf
    def square(words, longs):
        pair = loaded(longs, m.RegTraitNumTwo)
        m.mul(pair, pair, pair, m.create_mask(dtype=asc.int64, reg_trait=m.RegTraitNumTwo))
        m.store_align(words, pair.reg[0], everything())
        m.store_align(words + 64, pair.reg[1], everything())

    longs, words = random_lanes("i8", registers=2), np.zeros(128, "u4")
    execute(square, words, longs)
    assert_bits(words, (longs * longs).view("u4").reshape(64, 2).T.ravel())


@pytest.mark.parametrize("is_repaired", [False, True])
def test_merging_keeps_the_poison_of_a_register_that_was_never_assigned(is_repaired):
    @reg.simd_vf
    def function(data):
        x, half = loaded(data), m.create_mask(dtype=asc.float32, mode=m.MaskPattern.H)
        total = m.RegTensor(asc.float32)
        m.add(total, x, x, half, mode=ZEROING if is_repaired else MERGING)
        m.store_align(data, total, everything())

    if is_repaired:
        execute(function, floats())
    else:
        assert fault(function, floats()).rule == "uninitialised-data"


def test_the_indices_of_an_addr_reg_must_be_its_loops_counters():
    @reg.simd_vf
    def copy(dst, src, shift):
        x = m.RegTensor(asc.float32)
        for row in range(2):
            for column in range(3):
                offset = m.create_addr_reg(row, 192, (column + shift) % 3, 64, dtype=asc.float32)
                m.load_align(x, src, offset)
                m.store_align(dst, x, offset, everything())

    y = np.zeros(384, "f4")
    execute(copy, y, floats(384), 0)
    assert_bits(y, floats(384))
    found = fault(copy, y, floats(384), 1)
    assert found.rule == "addr-reg-loops"
    assert (
        "indices [0, 1], but the counters of the innermost loops around it are [0, 0]"
        in found.message
    )


def test_a_cast_that_can_overflow_needs_a_sat_mode():
    @reg.simd_vf
    def narrow(data, chosen):
        m.cast(m.RegTensor(asc.half), loaded(data), everything(), trait=chosen)

    execute(narrow, floats(), trait())
    found = fault(narrow, floats(), trait(saturation="UNKNOWN"))
    assert (found.rule, "SatMode::UNKNOWN" in found.message) == ("undefined-operand", True)


def test_infinity_and_nan_as_powers_of_two():
    @reg.simd_vf
    def there_and_back(data):
        x, powers = loaded(data), m.RegTensor(asc.fp8_e8m0)
        m.cast(powers, x, everything(), trait=trait())
        m.cast(x, powers, everything(), trait=trait())
        m.store_align(data, x, everything())

    data = np.resize(np.array([np.inf, -np.inf, np.nan, -3], asc.bfloat16.numpy), 128)
    execute(there_and_back, data)
    np.testing.assert_array_equal(data[:4].astype("f4"), [2.0**127, 2.0**127, np.nan, 2])


def longs(trait=m.RegTraitNumOne):
    return m.RegTensor(asc.int64, trait)


def halves():
    return m.RegTensor(asc.half)


# fmt: off
REFUSED = {
    "Reg::Sub does not support MaskMergeMode::MERGING": lambda p, x, k: m.sub(x, x, x, k, mode=MERGING),
    "Reg::Move does not support MaskMergeMode::ZEROING": lambda p, x, k: m.move(x, x, k, mode=ZEROING),
    "Reg::And has no form for RegTensor<float>; it takes int8_t": lambda p, x, k: m.bitwise_and(x, x, x, k),
    "Reg::Add has no form for RegTensor<float> and RegTensor<half>": lambda p, x, k: m.add(x, x, halves(), k),
    "no form for RegTensor<int64_t> and RegTensor<int64_t, RegTraitNumTwo>": lambda p, x, k: m.neg(longs(), longs(m.RegTraitNumTwo), k),
    "Reg::Interleave has no form for RegTensor<int64_t>": lambda p, x, k: m.interleave(*(longs() for _ in range(4))),
    "RegTraitNumTwo needs a type of 64 bits": lambda p, x, k: m.RegTensor(asc.half, m.RegTraitNumTwo),
    "SqrtAlgo::FAST_INVERSE for half": lambda p, x, k: m.sqrt(halves(), halves(), k, algo=asc.SqrtAlgo.FAST_INVERSE),
    "RegLayout::TWO from float to half": lambda p, x, k: m.cast(halves(), x, k, trait=trait("TWO")),
    "RoundMode::UNKNOWN from float to half": lambda p, x, k: m.cast(halves(), x, k, trait=trait(rounding="UNKNOWN")),
    "layout_mode must be a member of RegLayout, not SatMode.SAT": lambda p, x, k: m.cast(halves(), x, k, trait=m.CastTrait(m.SatMode.SAT, m.RegLayout.ZERO, ZEROING, asc.RoundMode.CAST_RINT)),
    "round_mode must be a member of RoundMode, not 'rn'": lambda p, x, k: m.cast(halves(), x, k, trait=m.CastTrait(m.RegLayout.ZERO, m.SatMode.SAT, ZEROING, "rn")),
    "Reg::Cast has no form for RegTensor<int8_t> and": lambda p, x, k: m.cast(m.RegTensor(asc.int8), x, k, trait=trait()),
    "RoundMode::CAST_ODD": lambda p, x, k: m.truncate(x, x, k, round_mode=asc.RoundMode.CAST_ODD),
    "DIST_DINTLV_B32 with one register": lambda p, x, k: m.load_align(x, p, dist=m.LoadDist.DIST_DINTLV_B32),
    "DIST_BRC_B32 for int64_t": lambda p, x, k: m.load_align(longs(), p, dist=m.LoadDist.DIST_BRC_B32),
    "MaskDist::DIST_DS in a store": lambda p, x, k: m.store_align(p, k, dist=m.MaskDist.DIST_DS),
    "PostLiteral::POST_MODE_NORMAL": lambda p, x, k: m.load_un_align(x, m.UnalignRegForLoad(), p, 1, post_mode=m.PostLiteral.POST_MODE_NORMAL),
    "no barrier from VEC_LOAD to VEC_LOAD": lambda p, x, k: m.local_mem_bar(src=m.MemType.VEC_LOAD, dst=m.MemType.VEC_LOAD),
    "Reg::Gather has no form": lambda p, x, k: m.gather(longs(m.RegTraitNumTwo), p, m.RegTensor(asc.uint64), k),
}
# fmt: on


@pytest.mark.parametrize("words", REFUSED)
def test_a_form_that_the_vendor_lacks_is_refused_by_name(words):
    @reg.simd_vf
    def function(data):
        REFUSED[words](data, loaded(data), everything())

    with pytest.raises((hcclsim.SimulationError, ValueError), match=words):
        execute(function, floats())


def test_a_cast_trait_may_give_its_fields_as_numbers():
    @reg.simd_vf
    def function(dst, src):
        y = halves()
        m.cast(y, loaded(src), everything(), trait=m.CastTrait(1, 1, 2, 1))  # ONE, SAT, RINT
        m.store_align(dst, y, everything())

    y = np.zeros(128, "f2")
    execute(function, y, np.full(64, 1e6, "f4"), ctrl=SUFFIX_DECIDES)
    assert y.tolist() == [0, 65504] * 64


def test_the_newer_duplicates_take_the_last_lane_or_merge():
    x, old, flags = random_lanes("f4"), random_lanes("f4", 1), random_flags("f4")
    for name, source, lane, rest in (
        ("highest", x, x[-1], 0),
        ("merge", x, x[0], old),
        ("highest_merge", x, x[-1], old),
        ("scalar_merge", 2.0, 2.0, old),
    ):
        result = call(f"asc_duplicate_{name}", ["f4"], source, Mask(flags), initial=old)
        assert_bits(result, np.where(flags, lane, rest))


def test_a_product_rounded_to_halves_has_a_newer_name():
    result = call("asc_mul_scalar_float2half_rn", ["f2"], floats(), 0.5, ALL, reg.ASC_POSITION_ODD)
    assert_bits(result, np.stack([0 * floats(), floats() / 2], -1).ravel())


def test_the_loads_that_return_a_mask_or_blocks():
    @reg.simd_vf
    def function(out, src):
        reg.asc_storealign(out, reg.asc_loadalign_mask(src))
        reg.asc_storealign(out + 8, reg.asc_loadalign_mask_upsample(src))
        reg.asc_storealign(out + 16, reg.asc_loadalign_mask_downsample(src))
        blocks = reg.asc_loadalign_datablock_strided(src, 2, 1, everything())
        reg.asc_storealign(out + 24, blocks, everything())

    words, out = random_lanes("u4", registers=2), np.zeros(88, "u4")
    execute(function, out, words)
    bits = np.unpackbits(words.view("u1"), bitorder="little")
    masks = np.packbits([*bits[:256], *bits[:128].repeat(2), *bits[:512:2]], bitorder="little")
    assert_bits(out, [*masks.view("u4"), *words.reshape(-1, 8)[1::2].ravel()])


def test_squeezing_and_storing_in_one_call_counts_the_bytes():
    @reg.simd_vf
    def thirds(out, counts, src):
        carrier, kept = reg.vector_store_unalign(), reg.vector_float()
        reg.asc_squeeze_and_storeunalign_init()
        for i in range(2):
            x, mask = reg.asc_loadalign(src + 64 * i), reg.asc_create_mask_b32(reg.PAT_M3)
            reg.asc_squeeze_and_storeunalign(out, kept, carrier, x, mask)
            reg.asc_storealign_squeeze_status_postupdate(counts, 8)
        reg.asc_squeeze_and_storeunalign_finalize(out, carrier)
        reg.asc_storealign_squeeze_status(counts, 4)

    def function(*pointers):
        thirds(*pointers)
        assert asc.get_spr(asc.SpecialPurposeReg.AR) == 176
        asc.clear_spr(asc.SpecialPurposeReg.AR)
        assert asc.get_spr(asc.SpecialPurposeReg.AR) == 0

    out, counts = np.zeros(48, "f4"), np.zeros(8, "u4")
    execute(function, out, counts, floats(128))
    assert_bits(out[:44], floats(128).reshape(2, 64)[:, ::3].ravel())
    assert counts.tolist() == [88, 0, 176, 0, 0, 176, 0, 0]
