"""Batches and plans of C++ give the same bits, diagnostics and time as a run step by step."""

import random

import numpy as np
import pytest

from support.cpp import load, needs_compiler
from support.replays import savings

pytestmark = [needs_compiler, pytest.mark.slow]

SEED, LOOPS = 0, 100
STATEMENTS = [
    "asc_loadalign({v}, {p}, {at});",
    "asc_loadalign({v}, {p} + {at});",
    "asc_loadalign({v}, {p});",
    "{v} = asc_loadalign({p} + {at});",
    "asc_storealign({p}, {v}, {at}, m);",
    "asc_storealign({p} + {at}, {v}, m);",
    "asc_storealign(z + i * 64, {v}, m);",
    "asc_loadalign_postupdate({v}, {p}, 64);",
    "asc_storealign_postupdate({p}, {v}, 64, m);",
    "auto p{n} = {p} + {at}; asc_loadalign_postupdate({v}, p{n}, 64); asc_loadalign(a, p{n});",
    "__ubuf__ float* p{n} = {p} + {at}; asc_storealign(p{n}, {v}, m);",
    "addr_reg o{n} = asc_update_addr_reg_b32(64); asc_loadalign({v}, {p}, o{n});",
    "asc_mul(a, {v}, b, m);",
    "a = asc_add({v}, b, m);",
    "vector_float t{n} = {v}; asc_neg(a, t{n}, m);",
    "vector_float t{n}; asc_loadalign(t{n}, x + {at}); asc_storealign(z + i * 64, t{n}, m);",
    "asc_add_scalar(a, {v}, i, m);",
    "asc_duplicate_scalar(a, i * (i - 1));",
    "asc_loadalign(a, x + (int)(i * 0.25) * 64);",
    "asc_loadalign(a, x + (int)(i * quarter) * 64);",
    "float q{n} = 0.25; int k{n} = i * q{n}; asc_loadalign(a, x + k{n} * 64);",
    "asc_loadalign(a, x + (uint8_t)(i * 64));",
    "m = asc_update_mask_b32(count);",
    "m = asc_update_mask_b32(count); asc_storealign(z + count * 8, b, m);",
    "uint32_t c{n} = 600 - i * 48; m = asc_update_mask_b32(c{n});",
    "uint32_t c{n} = 100; m = asc_update_mask_b32(c{n});",
    "asc_lt(m, a, b, m);",
    "asc_mem_bar(VST_VLD);",
]
FUNCTION = """
    __simd_vf__
    void f{n}(__ubuf__ float* x, __ubuf__ float* y, __ubuf__ float* z, uint32_t count) {{
        vector_float a, b;
        vector_bool m = asc_create_mask_b32(PAT_ALL);
        float quarter = 0.25;
        asc_duplicate_scalar(b, 2.0f), asc_loadalign(a, y, 1536);
        for (uint16_t i = {first}; i < 12; ++i) {{ {body} }}
        asc_storealign(z + 1536, a, m), asc_storealign(y + 1024, b, asc_update_mask_b32(count));
    }}
    """
KERNEL = """
    __global__ __vector__ void kernel(__gm__ float* data, int which, int count) {{
        __ubuf__ float all[3 * 2048];
        decltype(&f0) functions[] = {{{names}}};
        for (int call = 0; call < 3; ++call, data += 3 * 2048) {{
            asc_copy_gm2ub(all, data, sizeof all), drain();
            functions[which](all, all + 2048, all + 4096, count), drain();
            asc_copy_ub2gm(data, all, sizeof all), drain();
        }}
    }}
    """


def random_function(rng, number):
    body = [
        statement.format(
            v=rng.choice("ab"),
            p=rng.choice("xxyz"),
            at=f"{rng.choice([64, 64, 64, 128, 8, 0])} * i + {rng.choice([0, 0, 64, 8, 512])}",
            n=at,
        )
        for at, statement in enumerate(rng.choices(STATEMENTS, k=rng.randint(1, 3)))
    ]
    body += ["asc_storealign(z + i * 64, a, m);"] * rng.randint(0, 1)
    return FUNCTION.format(n=number, first=rng.choice([0, 0, 0, 2]), body=" ".join(body))


def test_random_loops(tmp_path):
    rng = random.Random(SEED)
    functions = [random_function(rng, number) for number in range(LOOPS)]
    names = ", ".join(f"f{number}" for number in range(LOOPS))
    kernel = load(tmp_path, "".join(functions) + KERNEL.format(names=names))
    data = np.random.default_rng(0).normal(size=9 * 2048).astype(np.float32)
    saved = [
        savings(lambda data, at=at: kernel[1](data, at, 640 if at % 3 else 1024), data, source)
        for at, source in enumerate(functions)
    ]
    assert sum(any(each.batches) for each in saved) > LOOPS // 8
    assert sum(each.replays for each in saved) > LOOPS // 16


INPUTS = """
    constexpr float FIXED = 3;
    float changing = 0;
    template <int n>
    __simd_vf__ void add(__ubuf__ float* p, float argument) {
        vector_bool m = asc_create_mask_b32(PAT_ALL);
        for (uint16_t i = 0; i < 8; ++i) {
            vector_float a = asc_loadalign(p + i * 64);
            asc_storealign(p + i * 64, asc_add_scalar(a, ADDEND, m), m);
        }
    }
    __global__ __vector__ void kernel(__gm__ float* data) {
        __ubuf__ float own[512];
        data += block_idx * 2048;
        for (int call = 0; call < 4; ++call, data += 512) {
            changing = call;
            asc_copy_gm2ub(own, data, sizeof own), drain();
            (call < 3 ? add<1> : add<2>)(own, block_idx), drain();
            asc_copy_ub2gm(data, own, sizeof own), drain();
        }
    }
    """


@pytest.mark.parametrize(
    ("addend", "replays"), [("FIXED + n + argument", 2), ("changing", 0), ("block_idx", 0)]
)
def test_a_plan_serves_only_the_same_inputs(tmp_path, addend, replays):
    kernel = load(tmp_path, INPUTS.replace("ADDEND", addend))
    assert savings(kernel[2], np.arange(4096, dtype=np.float32)).replays == replays


def test_cores_share_a_plan(tmp_path):
    kernel = load(tmp_path, INPUTS.replace("ADDEND", "n").replace("own, block_idx", "own, 0"))
    assert savings(kernel[2], np.arange(4096, dtype=np.float32)).replays == 4
