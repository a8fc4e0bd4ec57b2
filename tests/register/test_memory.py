"""Loads and stores, in each layout and each way of addressing."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from register.harness import (
    Mask,
    assert_bits,
    assert_reported,
    everything,
    execute,
    fault,
    lanes,
    random_flags,
    random_lanes,
    vector,
)

from hcclsim import asc, reg

ADDRESSING = ["pointer", "offset", "addr_reg", "postupdate"]


def packed(flags):
    return np.packbits(Mask(flags).bits, bitorder="little")


def load_mask(pointer):
    mask = reg.vector_bool()
    reg.asc_loadalign(mask, pointer)
    return mask


def addressed(name, how, pointer, trip, stride):
    """The instruction, pointer and offset that reach `trip * stride` elements in this way."""
    if how == "pointer":
        return getattr(reg, name), pointer + trip * stride, []
    if how == "postupdate":
        return getattr(reg, f"{name}_postupdate"), pointer, [stride]
    if how == "offset":
        return getattr(reg, name), pointer, [trip * stride]
    update = getattr(reg, f"asc_update_addr_reg_b{pointer.dtype.bits}")
    return getattr(reg, name), pointer, [update(stride)]


# Lane i of n, from the elements m at the address.
LOADS = {
    "": ("u1 i2 f4", lambda m, i, n: m[i]),
    "_brc_elem": ("i1 f2 u4", lambda m, i, n: m[0 * i]),
    "_brc_datablock": ("u1 f2 f4", lambda m, i, n: m[i % (n // 8)]),
    "_brc_elem2datablock": ("f2 f4", lambda m, i, n: m[i // (n // 8)]),
    "_upsample": ("i1 f2", lambda m, i, n: m[i // 2]),
    "_downsample": ("i1 f2", lambda m, i, n: m[2 * i]),
    "_unpack": ("i1 i2 f4", lambda m, i, n: np.where(i % 2, 0, m[i // 2])),
    "_unpack4": ("i1", lambda m, i, n: np.where(i % 4, 0, m[i // 4])),
}
OLD_NAMES = {"_brc": "_brc_elem", "_brc_v2": "_brc_datablock", "_brc_v3": "_brc_elem2datablock"}
LOADS |= {old: LOADS[new] for old, new in {**OLD_NAMES, "_unpack_v2": "_unpack4"}.items()}


@pytest.mark.parametrize("how", ADDRESSING)
@pytest.mark.parametrize("suffix", LOADS)
def test_aligned_loads(suffix, how):
    @reg.simd_vf
    def function(dst, src, stride):
        x = vector(src.dtype.numpy)
        for trip in range(3):
            load, pointer, offset = addressed(f"asc_loadalign{suffix}", how, src, trip, stride)
            load(x, pointer, *offset)
            reg.asc_storealign_postupdate(dst, x, 256 // src.dtype.sizeof(), everything())

    dtypes, lane = LOADS[suffix]
    for dtype in dtypes.split():
        src, n = random_lanes(dtype, registers=4), lanes(dtype).size
        dst, stride = np.zeros((3, n), dtype), 3 if suffix in ("_brc", "_brc_elem") else 32
        execute(function, dst, src, stride)
        assert_bits(dst, [lane(src[trip * stride :], np.arange(n), n) for trip in range(3)])


STORES = {"": "u1 f2 f4", "_pack": "u2 u4", "_pack_quarter": "u4", "_pack_v2": "i4"}


@pytest.mark.parametrize("how", ADDRESSING)
@pytest.mark.parametrize("suffix", STORES)
@pytest.mark.parametrize("is_full", [False, True])
def test_aligned_stores_leave_inactive_lanes_alone(suffix, how, is_full):
    @reg.simd_vf
    def function(dst, src, bits, stride):
        x, mask = reg.asc_loadalign(src), load_mask(bits)
        for trip in range(3):
            store, pointer, offset = addressed(f"asc_storealign{suffix}", how, dst, trip, stride)
            store(pointer, x, *offset, mask)

    for dtype in STORES[suffix].split():
        src, dst = random_lanes(dtype, 1), random_lanes(dtype, 2, registers=3)
        flags = random_flags(dtype) | is_full
        slot = {"": dtype, "_pack": f"u{src.itemsize // 2}"}.get(suffix, "u1")
        expected = dst.copy()
        expected.view(slot).reshape(3, -1)[:, np.flatnonzero(flags)] = src[flags].astype(slot)
        execute(function, dst, src, packed(flags), src.size)
        assert_bits(dst, expected)


@pytest.mark.parametrize("how", ADDRESSING)
def test_first_element_and_interleaved_forms(how):
    @reg.simd_vf
    def function(firsts, swapped, src):
        even, odd = reg.vector_half(), reg.vector_half()
        for trip in range(2):
            load, pointer, offset = addressed("asc_loadalign_deintlv", how, src, trip, 256)
            load(even, odd, pointer, *offset)
            reg.asc_storealign_intlv(swapped, odd, even, 256 * trip)
            store, pointer, offset = addressed("asc_storealign_1st", how, firsts, trip, 3)
            store(pointer, odd, *offset)

    src, firsts, swapped = np.arange(512, dtype="f2"), np.zeros(16, "f2"), np.zeros(512, "f2")
    execute(function, firsts, swapped, src)
    assert_bits(swapped, np.arange(512) ^ 1)
    assert_bits(firsts, [1, 0, 0, 257] + [0] * 12)


def test_masks_in_memory_have_offsets_in_bytes():
    @reg.simd_vf
    def function(dst, src):
        mask = reg.vector_bool()
        for load in (reg.asc_loadalign, reg.asc_loadalign_upsample, reg.asc_loadalign_downsample):
            load(mask, src, 32)
            reg.asc_storealign_postupdate(dst, mask, 32)
        reg.asc_storealign_pack(dst, mask, 16)

    src, dst = random_lanes("u4"), np.zeros(32, "u4")
    execute(function, dst, src)
    bits = np.unpackbits(src.view("u1"), bitorder="little")[256:]
    expected = [bits[:256], bits[:128].repeat(2), bits[:512:2], [0] * 128, bits[:512:4]]
    assert_bits(np.unpackbits(dst.view("u1"), bitorder="little"), np.concatenate(expected))


def test_halves_made_from_floats_are_stored_through_a_wider_view():
    @reg.simd_vf
    def function(dst, src):
        halves, mask = reg.vector_half(), reg.asc_create_mask_b32(reg.PAT_ALL)
        words = halves.reinterpret_cast(reg.vector_uint32_t)  # a reference, so it may come first
        reg.asc_float2half_rn(halves, reg.asc_loadalign(src), mask)
        reg.asc_storealign_pack(dst.reinterpret_cast(asc.uint32), words, mask)

    src, dst = random_lanes("f4"), np.zeros(64, "f2")
    execute(function, dst, src)
    assert_bits(dst, src)


@pytest.mark.parametrize("moves", [False, True])
def test_block_strides(moves):
    @reg.simd_vf
    def function(blocks, spread, src, bits):
        x, mask, suffix = reg.vector_int32_t(), load_mask(bits), "_postupdate" * moves
        for trip in range(2):
            repeat = 1 if moves else trip
            getattr(reg, f"asc_loadalign{suffix}")(x, src, 3, repeat, mask)
            reg.asc_storealign(blocks, x, 64 * trip, everything())
            getattr(reg, f"asc_storealign{suffix}")(spread, x, 2, repeat, mask)

    # The last block is inactive, and would lie beyond the source.
    src, flags = np.arange(160, dtype="i4").reshape(20, 8), np.zeros((8, 8), bool)
    flags[[0, 1, 2, 4, 5, 6], [0, 1, 2, 4, 5, 7]] = True
    blocks, spread = np.ones((2, 8, 8), "i4"), np.zeros((8, 2, 8), "i4")
    execute(function, blocks, spread, src, packed(flags.ravel()))
    for trip, k in np.ndindex(2, 8):
        whole = src[trip + 3 * k] if flags[k].any() else np.zeros(8)
        assert_bits(blocks[trip, k], whole)
        assert_bits(spread[k, trip], whole * flags[k])


@reg.simd_vf
def gather(dst, src, index, bits):
    x = vector(dst.dtype.numpy)
    reg.asc_gather(x, src, reg.asc_loadalign(index), load_mask(bits))
    reg.asc_storealign(dst, x, everything())


@reg.simd_vf
def scatter(dst, src, index, bits):
    reg.asc_scatter(dst, reg.asc_loadalign(src), reg.asc_loadalign(index), load_mask(bits))


@pytest.mark.parametrize(
    ("stored", "lane"), [("i1", "i2"), ("u1", "u2"), ("f2", "f2"), ("i4", "i4"), ("f4", "f4")]
)
def test_gather_and_scatter(stored, lane):
    memory, flags, dst = random_lanes(stored, registers=3), random_flags(lane), lanes(lane, rest=1)
    index = np.random.default_rng(0).permutation(memory.size)[: dst.size].astype(f"u{dst.itemsize}")
    index[~flags] = 60000  # inactive lanes go nowhere
    execute(gather, dst, memory, index, packed(flags))
    expected = lanes(lane)
    expected[flags] = memory.view(stored.replace("i1", "u1"))[index[flags]]
    assert_bits(dst, expected)

    src, expected = random_lanes(stored, 5), memory.copy()
    expected[index[flags]] = src[:: src.size // index.size][flags]
    execute(scatter, memory, src, index, packed(flags))
    assert_bits(memory, expected)


def test_deprecated_scatter_order():
    @reg.simd_vf
    def function(dst, index):
        x = reg.asc_loadalign(index)
        reg.asc_scatter(x, dst, x, everything())

    dst = lanes("u4")
    execute(function, dst, np.arange(64, dtype="u4")[::-1].copy())
    assert_bits(dst, np.arange(64))


def test_scatter_to_one_index_leaves_poison_unless_the_values_agree():
    arguments = lanes("u4"), packed([True] * 64)
    execute(scatter, lanes("f4"), lanes("f4", rest=2), *arguments)
    found = fault(scatter, lanes("f4"), random_lanes("f4"), *arguments)
    assert "bytes 0..3 " in found.message
    assert "asc_scatter stored at one index" in found.message


@reg.simd_vf
def gather_blocks(dst, src, index):
    x = reg.vector_half()
    reg.asc_gather_datablock(x, src, reg.asc_loadalign(index))
    reg.asc_storealign(dst, x, everything())


def test_gather_datablock():
    src, dst, blocks = (
        random_lanes("f2", registers=2),
        lanes("f2"),
        np.array([9, 0, 3, 3, 15, 1, 2, 7]),
    )
    execute(gather_blocks, dst, src, lanes("u4", 32 * blocks, rest=7))
    assert_bits(dst, src.reshape(16, 16)[blocks].ravel())
    assert_reported(fault(gather_blocks, dst, src, lanes("u4", [0, 48])), "misaligned", "gather")


@reg.simd_vf
def stream(dst, src, counts):
    x, ahead, rest = vector(src.dtype.numpy), reg.vector_load_unalign(), reg.vector_store_unalign()
    reg.asc_loadunalign_pre(ahead, src)
    for count in counts:
        reg.asc_loadunalign_postupdate(x, ahead, src, count)
        reg.asc_storeunalign_postupdate(dst, rest, x, count)
    reg.asc_storeunalign_post_postupdate(dst, rest, 0)


@reg.simd_vf
def piecewise(dst, src, counts):
    for count in counts:
        if count:
            reg.asc_store(dst, reg.asc_load(src), count)
        dst, src = dst + count, src + count


@reg.simd_vf
def indexed_stream(dst, src, counts):
    x, ahead, rest = vector(src.dtype.numpy), reg.vector_load_unalign(), reg.vector_store_unalign()
    done = 0
    for count in counts:
        reg.asc_loadunalign_pre(ahead, src + done)
        reg.asc_loadunalign(x, ahead, src + done)
        reg.asc_storeunalign(dst + done, rest, x, count)
        done += count
    reg.asc_storeunalign_post(dst, rest, done)


@pytest.mark.parametrize("function", [stream, piecewise, indexed_stream])
@given(
    st.sampled_from(["u1", "f2", "i4"]),
    st.tuples(st.integers(0, 40), st.integers(0, 40)),
    st.lists(st.integers(0, 64), min_size=1, max_size=4),
)
def test_unaligned_copy(function, dtype, starts, counts):
    src, dst = (random_lanes(dtype, seed, registers=5) for seed in (1, 2))
    expected, (to, start), total = dst.copy(), starts, sum(counts)
    expected[to : to + total] = src[start : start + total]
    execute(lambda out, into: function(out[to], into[start], tuple(counts)), dst, src)
    assert_bits(dst, expected)


@reg.simd_vf
def registers_in_a_row(dst, src, skip, stride):
    rest = reg.vector_store_unalign()
    for index in range(3):
        offset = reg.asc_update_addr_reg_b8(stride)
        x = reg.asc_loadalign(src, index * 256 // src.dtype.sizeof())
        reg.asc_storeunalign_postupdate(dst + skip, rest, x, offset)
    reg.asc_storeunalign_post(dst + skip, rest, offset)


@pytest.mark.parametrize("dtype", ["u1", "f2", "i4"])
@pytest.mark.parametrize("skip", [0, 2, 37])
def test_unaligned_stores_with_an_addr_reg(dtype, skip):
    src, dst = random_lanes(dtype, 1, registers=3), random_lanes(dtype, 2, registers=5)
    expected = dst.copy()
    expected[skip : skip + src.size] = src
    execute(lambda out, into: registers_in_a_row(out, into, skip, 256), dst, src)
    assert_bits(dst, expected)


def test_an_addr_reg_that_leaves_gaps_loses_the_waiting_bytes():
    src, dst = random_lanes("i4", 1, registers=3), random_lanes("i4", 2, registers=5)
    found = fault(lambda out, into: registers_in_a_row(out, into, 2, 288), dst, src)
    assert_reported(found, "unaligned-sequence", "asc_storeunalign_postupdate(")


def test_unaligned_loads_with_an_addr_reg():
    @reg.simd_vf
    def function(dst, src):
        x, ahead = reg.vector_float(), reg.vector_load_unalign()
        for _ in range(2):
            offset = reg.asc_update_addr_reg_b32(67)
            reg.asc_loadunalign_pre(ahead, src, offset)
            for _ in "ab":
                reg.asc_loadunalign_postupdate(x, ahead, src, offset, 5)
                reg.asc_storealign_postupdate(dst, x, 64, everything())

    dst = np.zeros((4, 64), "f4")
    execute(function, dst, np.arange(192, dtype="f4"))
    assert_bits(dst, np.arange(64) + np.array([[0], [5], [67], [72]]))


def test_the_tail_of_an_unaligned_store_waits():
    written = []

    @reg.simd_vf
    def function(dst):
        x, rest, p = reg.vector_uint8_t(), reg.vector_store_unalign(), dst + 48
        reg.asc_duplicate_scalar(x, 1)
        for store in (reg.asc_storeunalign_postupdate,) * 2:
            store(p, rest, x, 256)
            look(dst)
        reg.asc_storeunalign_post(p, rest, 0)
        look(dst)

    def look(dst):
        reg.asc_mem_bar(reg.VST_LD)
        written.append(sum(dst.get_value(i) for i in range(576)))

    execute(function, np.zeros(576, "u1"))
    assert written == [240, 496, 512]


def test_squeezed_lanes_are_stored_end_to_end():
    @reg.simd_vf
    def keep_positive(dst, src):
        rest = reg.vector_store_unalign()
        reg.asc_clear_ar_spr()
        for _ in range(3):
            x = reg.asc_loadalign_postupdate(src, 64)
            reg.asc_squeeze_with_status(x, x, reg.asc_gt_scalar(x, 0, everything()))
            reg.asc_storeunalign_postupdate(dst, rest, x)
        reg.asc_storeunalign_post(dst, rest)

    def twice(dst, src):
        keep_positive(dst, src)
        keep_positive(dst, src)
        assert reg.asc_get_squeeze_status() == kept.nbytes

    src, dst = random_lanes("f4", registers=3), np.zeros(192, "f4")
    kept = src[src > 0]
    execute(twice, dst, src)
    assert_bits(dst, np.pad(kept, (0, 192 - kept.size)))


def test_masks_are_stored_with_one_bit_for_each_lane():
    @reg.simd_vf
    def function(dst, src):
        rest = reg.vector_store_unalign()
        for _ in range(3):
            signs = reg.asc_lt_scalar(reg.asc_loadalign_postupdate(src, 64), 0, everything())
            reg.asc_storeunalign_postupdate(dst, rest, signs)
        reg.asc_storeunalign_post(dst, rest, 0)

    src, dst = random_lanes("f4", registers=3), np.zeros(8, "u4")
    execute(function, dst, src)
    assert_bits(np.unpackbits(dst.view("u1"), bitorder="little"), [*(src < 0)] + [0] * 64)


def test_post_update_moves_only_the_functions_own_pointer():
    @reg.simd_vf
    def callee(p):
        reg.asc_loadalign_postupdate(p, 64)
        seen.append(p.get_phy_addr())

    @reg.simd_vf
    def function(p, same):
        reg.asc_loadalign_postupdate(p, 8)
        callee(p)
        seen.extend([p.get_phy_addr(), same.get_phy_addr()])

    def caller(tensor):
        function(tensor, same=tensor)
        seen.append(tensor.get_phy_addr())

    seen = []
    execute(caller, np.zeros(128, "f4"))
    assert seen == [288, 32, 0, 0]
