"""Raw pointers meet the rules of GetValue and SetValue, and both have a native path."""

import numpy as np
import pytest

import hcclsim
from hcclsim import asc
from support import drain, errors, gm, lines_of, run, slow, ub
from support.cpp import needs_compiler, write
from support.hccl import make_tiling

pytestmark = [needs_compiler, pytest.mark.usefixtures("each_compiler")]

FAULTS = """
    #include <cstring>
    struct Pair { int first, second; };
    struct Tiling { Mc2InitTiling init; Mc2CcTiling entry; };
    int sum(Pair pair) { return pair.first + pair.second; }
    void flush() { dcci(nullptr, ENTIRE_DATA_CACHE); }
    int total(const int* from, int count) {
        int sum = 0;
        for (int i = 0; i < count; ++i) sum += from[i];  // in total
        return sum;
    }
    __simd_vf__ inline void poke(__ubuf__ int* p, bool broken) {
        p[0] = p[broken ? 2 : 1] + 1;  // in poke
    }

    __global__ __mix__(0, 1) void kernel(int which, bool broken, int* x, int* y, int* scratch) {
        auto local = ub<int>(0, 512);
        auto in_ub = (__ubuf__ int*)local.GetPhyAddr();
        int core = GetBlockIdx(), words[4];
        if (core && which < 20) return;
        switch (which) {
        case 0: *y = x[broken ? -1 : 7]; break;
        case 1: *y = total(x, broken ? 600 : 512) - 130809; break;
        case 2: memcpy(words, x + (broken ? 600 : 4), 16); *y = words[3]; break;
        case 3: *y = *(int*)((char*)x + 28 + broken); break;
        case 4: in_ub[broken ? 1 << 17 : 0] = 7; *y = local(0); break;
        case 5: in_ub[0] = 7; *y = in_ub[broken]; break;
        case 6: for (int i = 0; i < 500; ++i) if (!broken || i != 400) in_ub[i] = i == 9;
                *y = 7 * total(in_ub, 500); break;
        case 7: for (int i = 0; i < 500; ++i) if (!broken || i != 400) scratch[i] = i == 9;
                *y = 7 * total(scratch, 500); break;
        case 8: if (!broken) *(Pair*)scratch = {3, 4};
                *y = sum(*(Pair*)scratch); break;  // by value
        case 9: *x = 7;
                if (!broken) dcci(x, SINGLE_CACHE_LINE, CACHELINE_OUT);
                DataCopy(local, gm(x), 8); *y = *in_ub; break;
        case 10: total(x, 512); Duplicate(local, 0, 8); drain(); DataCopy(gm(x + 400), local, 8);
                 drain(); if (!broken) dcci(x + 400, SINGLE_CACHE_LINE);
                 *y = total(x, 512) - 127581; break;
        case 11: in_ub[1] = 6; poke(in_ub, broken); drain(); *y = *in_ub; break;
        case 20: if (core) memset(x + 400, 0, 64), flush();
                 if (!broken) SyncAll();
                 if (!core) *y = total(x, 512) - 124289;
                 break;
        case 21: y[core * (broken ? 1 : 16)] = 7; SyncAll(); break;
        case 22: if (core) st_dev(7, x, 0);
                 else { while (*(volatile int*)x == 0) if (!broken) flush();  // the spin
                        *y = *x; }
                 break;
        case 23: if (core) x[16] = 7, flush(), x[0] = 1, flush();
                 else { if (!broken) do flush(); while (total(x, 1) == 0);
                        *y = x[16]; }  // the data
                 break;
        case 24: if (core && !broken) st_dev(7, x, 4 * 9);
                 if (!core) { do flush(); while (total(x, 10) == 45); *y = x[9]; }
                 break;
        }
    }

    __global__ void ring(bool broken, int* y, Tiling tiling) {
        Hccl hccl;
        hccl.InitV2(GetHcclContext<0>(), &tiling);
        int rank = hccl.GetRankId();
        auto own = (int*)hccl.GetWindowsInAddr(rank), next = (int*)hccl.GetWindowsInAddr(1 - rank);
        ((Pair*)next)[8] = Pair{rank, 10};  // the message
        flush();
        *next = 1;
        flush();
        if (!broken) do flush(); while (*(volatile int*)own == 0);
        *y = sum(((Pair*)own)[8]) + 100 * next[17];
    }
    """


@pytest.fixture(scope="module")
def faults(tmp_path_factory):
    return write(tmp_path_factory.mktemp("faults"), FAULTS)


@pytest.mark.parametrize(
    ("which", "rule", "code"),
    [
        (0, "out-of-bounds", "case 0"),
        (1, "out-of-bounds", "in total"),
        (2, "out-of-bounds", "memcpy"),
        (3, "misaligned", "case 3"),
        (4, "out-of-bounds", "case 4"),
        (5, "uninitialised-data", "case 5"),
        (6, "uninitialised-data", "in total"),
        (7, "uninitialised-data", "in total"),
        (8, "uninitialised-data", "by value"),
        (9, "unflushed-write", "case 9"),
        (10, "stale-cache-line", "in total"),
        (11, "uninitialised-data", "in poke"),
        (20, "core-race", "in total"),
        (21, "cache-line-clash", "case 21"),
        (22, "stale-cache-line", "the spin"),
        (23, "core-race", "the data"),
        (24, "deadlock", "in total"),
    ],
)
def test_a_fault_and_its_repair(faults, which, rule, code):
    kernel = hcclsim.load_kernel(faults, "kernel")

    def job(broken):
        x, y = np.arange(512, dtype=np.int32), np.zeros(32, np.int32)
        kernel[2](which, broken, x, y, hcclsim.workspace(2048))
        return y[0]

    found = {each.rule: each for each in errors(job, args=[True])}
    assert any(code in line for line in lines_of(found[rule]))
    assert run(job, args=[False]) == [7]


def test_peers_windows(faults):
    kernel = hcclsim.load_kernel(faults, "ring")

    def job(broken):
        kernel[1](broken, y := np.zeros(1, np.int32), make_tiling())
        return y[0]

    assert run(job, 2, args=[False], chip="A3") == [1011, 1010]
    found = errors(job, 2, args=[True], chip="A3")[0]
    assert found.rule == "window-race"
    assert any("the message" in line for line in lines_of(found))


IDIOMS = """
    #include <cstring>
    #include <utility>
    struct Item { int16_t tag; int32_t value; int64_t wide; };
    struct Bits { uint32_t low : 4, high : 28; };
    Item made(int value) { return {1, value, -value}; }
    int value_of(Item item) { return item.value; }
    struct Hidden;
    int size_of(Hidden&) { return 0; }
    int size_of(int) { return 0; }
    half twice(half value) { return value * 2; }

    __global__ void kernel(int which, int* x, int* y, int count) {
        auto items = (Item*)x, copies = (Item*)y;
        auto in_ub = reinterpret_cast<__ubuf__ int*>(64);
        if (which == 0) for (int i = 0; i < count / 4; ++i) copies[i] = items[count / 4 - 1 - i];
        if (which == 1) for (int i = 0; i < count / 4; ++i) copies[i] = items[i] = items[i];
        if (which == 2) for (int i = 0; i < count / 4; ++i) copies[i].value = value_of(items[i]);
        if (which == 3) for (int i = 0; i < count / 4; ++i) {
            *(Item*)in_ub = made(x[i]);
            y[i] = in_ub[1];
        }
        if (which == 4) for (int i = 0; i < count; ++i) y[x[i] % 100] += 1;
        if (which == 5) memcpy(y, x, 4 * count), memmove(y + 1, y, 4 * count - 4), memset(y, 0, 8);
        if (which == 6) for (int i = 0; i < count; ++i) ((half*)y)[i] = twice(((half*)x)[i]);
        if (which == 7) for (int i = 0; i < count / 4; ++i) std::swap(items[i], copies[i]);
        if (which == 8) for (int i = 0; i < count; ++i) ((Bits*)y)[i].high = ((Bits*)x)[i].low;
        if (which == 9) for (int i = 0; i < 50000; ++i) y[i & 1] += x[i & 1];
        if (which == 10) {
            auto members = (__ubuf__ Item*)uint32_t(64);
            members->tag = 0, members->value = 1, members->wide = 2;
            *copies = *members;  // Its padding is unwritten.
            copies->tag = ub<int>(64, 8)(1) + ld_dev(x, 4) % 2;
            y[0] &= 0xFFFF;
        }
        if (which == 11) {
            half (*rows)[4] = (half(*)[4])y;
            rows[1][2] = (half)twice(twice(half(1)));
            if (count < 0) y[0] = ScalarCountLeadingZero(x[0]) + size_of(*(Hidden*)x);
            y[0] = bcnt1(0xF0) + sff0(7) + clz(1) + sbitset1(0, 8);
        }
        if (which == 12) for (int i = 0; i < count; ++i) y[i] = x[i] + 1;
    }
    """


@pytest.fixture(scope="module")
def idioms_path(tmp_path_factory):
    return write(tmp_path_factory.mktemp("idioms"), IDIOMS)


@pytest.fixture
def idioms(idioms_path, each_compiler):
    return hcclsim.load_kernel(idioms_path, "kernel")


def expected_of(which, x, y):
    items, copies = x.reshape(-1, 4), y.reshape(-1, 4)
    match which:
        case 0:
            copies[:] = items[::-1]
        case 1 | 7:
            y[:] = x
        case 2:
            copies[:, 1] = items[:, 1]
        case 3:
            y[: len(items)] = x[: len(items)]
        case 4:
            np.add.at(y, x % 100, 1)
        case 5:
            y[:2], y[2:] = 0, x[1:-1]
        case 6:
            y.view(np.float16)[: x.size] = 2 * x.view(np.float16)[: x.size]
        case 8:
            y[:] = y & 15 | (x & 15) << 4
        case 9:
            y[:2] += 25_000 * x[:2]
        case 10:
            y[:4] = 1 + x[1] % 2, 1, 2, 0
        case 11:
            y[0], y.view(np.float16)[6] = 4 + 3 + 63 + 256, 4
    return y


@pytest.mark.parametrize("which", range(12))
def test_the_bytes_are_numpys(idioms, which):
    x, y = np.random.default_rng(which).integers(0, 10_000, (2, 6000), np.int32)
    expected = expected_of(which, x.copy(), y.copy())
    assert idioms[1](which, x, y, x.size).diagnostics == []
    np.testing.assert_array_equal(y, expected)


def test_a_loop_may_outgrow_the_cache_and_the_staging_view(idioms):
    x = np.arange(1_200_000, dtype=np.int32)
    y = np.zeros_like(x)
    assert idioms[1](12, x, y, x.size).diagnostics == []
    np.testing.assert_array_equal(y, x + 1)


PROGRAMS = """
    struct Step { int core, action, start, stride, count; };
    struct Program { Step steps[14]; };
    __global__ __mix__(0, 1) void kernel(Program program, int* x, int* sums) {
        auto local = ub<int>(0, 256);
        auto in_ub = (__ubuf__ int*)0;
        int me = GetBlockIdx(), sum = 1;
        Duplicate(local, 3, 248);
        for (auto [core, action, start, stride, count] : program.steps) {
            if (action == 9) SyncAll();
            if (core != me) continue;
            for (int i = 0, at = start; i < count; ++i, at = (at + stride) & 255) {
                if (action == 0) sum += x[at], sum += local.GetValue(at / 2);
                if (action == 1) x[at] = sum + i;
                if (action == 2) in_ub[at] = gm(x).GetValue(at) + 1;
                if (action == 3) gm(x).SetValue(at, in_ub[at] + 1);
            }
            if (action == 4) dcci(x + start, SINGLE_CACHE_LINE);
            if (action == 5) dcci(x, ENTIRE_DATA_CACHE);
            if (action == 6) DataCopy(local[start & 120], gm(x + (start & 120)), 64);
            if (action == 7) DataCopy(gm(x + (start & 120)), local, 64);
            if (action == 8) drain();
        }
        st_dev(sum, sums + me, 0);
    }
    """


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    return write(tmp_path_factory.mktemp("programs"), PROGRAMS)


@asc.jit(kernel_type=asc.KernelType.MIX_AIV_1_0)
def one_by_one(steps, x, sums):
    local, me, total = ub(asc.int32, 256), asc.get_block_idx(), 1
    asc.duplicate(local, 3, 248)
    for core, action, start, stride, count in steps:
        if action == 9:
            asc.sync_all()
        if core != me:
            continue
        for i in range(count):
            at = (start + i * stride) & 255
            if action == 0:
                total += gm(x).get_value(at) + local.get_value(at // 2)
            elif action == 1:
                gm(x).set_value(at, np.int64(total + i).astype(np.int32))
            elif action == 2:
                local.set_value(at, np.int64(gm(x).get_value(at) + 1).astype(np.int32))
            elif action == 3:
                gm(x).set_value(at, np.int64(local.get_value(at) + 1).astype(np.int32))
        if action in (4, 5):
            asc.data_cache_clean_and_invalid(x + start, asc.CacheLine(action - 4))
        elif action == 6:
            asc.data_copy(local[start & 120], gm(x + (start & 120)), 64)
        elif action == 7:
            asc.data_copy(gm(x + (start & 120)), local, 64)
        elif action == 8:
            drain()
    asc.write_gm_by_pass_dcache(sums + me, np.int64(total).astype(np.int32))


@pytest.mark.parametrize("check", ["all", *slow("none")])
def test_accesses_in_bulk_equal_single_ones(programs, check):
    kernel = hcclsim.load_kernel(programs, "kernel")

    def outcome(kernel, program):
        x, sums = np.arange(256, dtype=np.int32), np.zeros(2, np.int32)
        try:
            launch = kernel[2](program, x, sums)
            found, time = launch.diagnostics, launch.time_us
        except hcclsim.SimulationError as error:
            found, time = error.diagnostics, None
        return {each.rule for each in found}, time, x.tolist(), sums.tolist()

    def job():
        for seed in range(150, 166):
            random = np.random.default_rng(seed)
            choices = range(1 + seed % 2), range(10), range(256), (1, 1, -1, 2, 37), range(1, 32)
            steps = np.array([random.choice(each, 14) for each in choices], np.int32).T
            assert outcome(kernel, steps.tobytes()) == outcome(one_by_one, steps.tolist()), seed

    run(job, check=check)


def test_the_hosts_atomic_builtins_compute(tmp_path):
    source = """
        __global__ __mix__(0, 1) void kernel(short* y) {
            short word = 12, expected = 1;
            y[0] = __atomic_fetch_or(&word, 3, __ATOMIC_SEQ_CST);
            y[1] = __atomic_fetch_and(&word, 6, __ATOMIC_SEQ_CST);
            y[2] = __atomic_fetch_xor(&word, 3, __ATOMIC_SEQ_CST);
            y[3] = __atomic_compare_exchange_n(&word, &expected, 9, false, 0, 0);
            y[4] = expected;
            y[5] = __sync_val_compare_and_swap(&word, 5, 9);
            y[6] = word;
        }
        """

    def job():
        hcclsim.load_kernel(path, "kernel")[1](y := np.zeros(7, np.int16))
        return y.tolist()

    path = write(tmp_path, source)
    assert run(job) == [[12, 15, 6, 0, 5, 5, 9]]
