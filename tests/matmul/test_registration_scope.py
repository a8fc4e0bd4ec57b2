"""In C++, REGIST_MATMUL_OBJ lasts for its scope, and returns only from the enclosing function."""

import numpy as np
import pytest

from support import error
from support.cpp import load, needs_compiler
from support.matmul import FLOAT, HALF, product, small, tiling_for

pytestmark = needs_compiler

HEAD = """
    using In = MatmulType<TPosition::GM, CubeFormat::ND, half>;
    using Mm = Matmul<In, In, MatmulType<TPosition::GM, CubeFormat::ND, float>>;
    void Run(Mm& mm, half* a, half* b, float* c) {
        mm.SetTensorA(gm(a));
        mm.SetTensorB(gm(b));
        mm.IterateAll<false>(gm(c));
        mm.End();
    }
    void Register(TPipe& pipe, Mm& mm, TCubeTiling& tiling) {
        REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &tiling);
    }
    void Stage(TPipe& pipe, Mm& mm, TCubeTiling& tiling, half* a, half* b, float* c, bool nests) {
        REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &tiling);
        if (nests) Register(pipe, mm, tiling);
        Run(mm, a, b, c + GetBlockIdx() * 256);
    }
    __global__ void kernel(half* a, half* b, float* c, float* seen, TCubeTiling tiling, int fault) {
        TPipe pipe;
        Mm mm;
"""
MIXED = """
        Stage(pipe, mm, tiling, a, b, c, fault == 1);
        if ASCEND_IS_AIC seen[0] = c[256];  // the last to be computed, and never awaited
        if (fault == 2) Run(mm, a, b, c);
        Stage(pipe, mm, tiling, b, a, c + 512, false);
        if ASCEND_IS_AIC {
            seen[1] = c[768];
            DataCacheCleanAndInvalid<float, CacheLine::ENTIRE_DATA_CACHE>(gm(seen));
        }
    }
"""
DIRECT = """
        Register(pipe, mm, tiling);
        if ASCEND_IS_AIV seen[16 * GetBlockIdx()] = 1;
        if ASCEND_IS_AIV DataCacheCleanAndInvalid<float, CacheLine::ENTIRE_DATA_CACHE>(gm(seen));
        REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &tiling);
        if ASCEND_IS_AIV seen[16 * GetBlockIdx()] = 2;
        Run(mm, a, b, c);
    }
    #define ASCENDC_CUBE_ONLY
"""
A, B = small((16, 16)), small((16, 16), seed=1)


def run(kernel, fault=0):
    c, seen = np.zeros((4, 16, 16), np.float32), np.zeros(32, np.float32)
    tiling = tiling_for((HALF, HALF, FLOAT), (16, 16, 16))
    assert kernel[1](A, B, c, seen, tiling, fault).diagnostics == []
    return c, seen


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    return load(tmp_path_factory.mktemp("mixed"), HEAD + MIXED)


def test_the_cube_core_goes_on_after_its_clients_and_serves_again(mixed):
    c, seen = run(mixed)
    np.testing.assert_array_equal(c, [product(A, B)] * 2 + [product(B, A)] * 2)
    assert seen[:2].tolist() == [product(A, B)[0, 0], product(B, A)[0, 0]] != [0, 0]


@pytest.mark.parametrize(("fault", "words"), [(1, "within the scope"), (2, "after the scope")])
def test_faults_of_scope(mixed, fault, words):
    found = error(lambda: run(mixed, fault))
    assert found.rule == "matmul-not-ready"
    assert words in found.message


@pytest.mark.slow
def test_with_cube_only_the_vector_cores_return(tmp_path):
    c, seen = run(load(tmp_path, HEAD + DIRECT))
    np.testing.assert_array_equal(c[0], product(A, B))
    assert seen[::16].tolist() == [1, 1]
