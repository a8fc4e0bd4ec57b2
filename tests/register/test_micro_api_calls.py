"""One C++ kernel makes every call of the C++ register API, under each of its names."""

# A line of C++ reads best whole.
# ruff: noqa: E501

import re
import shutil
from unittest import mock

import numpy as np
import pytest
from register.micro_api_cases import BITS, CASES, DATA_BYTES, OTHER_BITS, TYPES, Inputs, data_of

from hcclsim._cpp.runtime import requests
from hcclsim._device.isa.table.instruction import TABLE, Api
from support.cpp import load, needs_compiler

pytestmark = needs_compiler

SLOT = 1024
KERNEL = """
    using namespace MicroAPI;
    template <typename T>
    struct Putter {
        T*& out;
        MaskReg& all;
        template <typename U>
        void operator()(RegTensor<U>& x) { DataCopy<uint8_t, UPDATE>((uint8_t*&)out, (RegTensor<uint8_t>&)x, 256, all); }
        void operator()(RegTensor<T, RegTraitNumTwo>& x) { DataCopy<T, UPDATE>(out, x, 64, all); }
        void operator()(const MaskReg& x) { DataCopy<T, UPDATE>(out, x, 32); }
    };
    template <typename T, const RegTrait& trait>
    struct Operands {
        RegTensor<T, trait> a, b, d;
        MaskReg m, other, all = CreateMask<uint8_t>();
        Operands(T* p, uint8_t* masks) {
            constexpr int lanes = VECTOR_REG_WIDTH * trait.REG_NUM / sizeof(T);
            LoadAlign(a, p), LoadAlign(b, p + lanes), LoadAlign(d, p + 2 * lanes);
            LoadAlign(m, masks), LoadAlign(other, masks + 32);
        }
    };
    #define CASE(Type, Trait, data, slot, ...) __VEC_SCOPE__ { \\
        using T = Type; \\
        __local_mem__ T *p = (__local_mem__ T*)(base + data), *out = (__local_mem__ T*)(base + slot); \\
        Operands<T, Trait> x(p, base); \\
        auto& [a, b, d, m, other, all] = x; \\
        Putter<T> put{out, all}; \\
        __VA_ARGS__; }
    __global__ __vector__ void kernel(GM_ADDR memory, int size) {
        auto local = ub<uint8_t>(0, size);
        auto base = (__local_mem__ uint8_t*)local.GetPhyAddr();
        DataCopy(local, gm(memory), size);
        drain();
        CASES
        drain();
        DataCopy(gm(memory), local, size);
    }
    """.replace("UPDATE", "PostLiteral::POST_MODE_UPDATE")
FIRST_SLOT = 64 + DATA_BYTES * len(TYPES)


def line_of(at, case):
    stores = re.search(r"\b(put|out)\b", case.code)
    data = 64 + DATA_BYTES * list(TYPES).index(case.type)
    trait = "RegTraitNumTwo" if case.registers == 2 else "RegTraitNumOne"
    code = case.code if stores else f"{case.code}; put(d)"
    return f"CASE({case.type}, {trait}, {data}, {FIRST_SLOT + SLOT * at}, {code})"


def as_bytes(parts):
    parts = parts if isinstance(parts, tuple) else [parts]
    return np.concatenate([np.ascontiguousarray(each).view(np.uint8) for each in parts])


@pytest.mark.parametrize("compiler", ["g++", pytest.param("clang++", marks=pytest.mark.slow)])
def test_each_call_stores_what_numpy_computes(tmp_path, monkeypatch, compiler):
    if not shutil.which(compiler):
        pytest.skip(f"no {compiler}")
    monkeypatch.setenv("CXX", compiler)
    masks = np.packbits([*BITS, *OTHER_BITS], bitorder="little")
    memory = as_bytes((masks, *map(data_of, TYPES.values()), np.zeros(SLOT * len(CASES), "u1")))
    lines = "\n    ".join(line_of(at, case) for at, case in enumerate(CASES))
    kernel = load(tmp_path, KERNEL.replace("CASES", lines))
    table = mock.MagicMock(wraps=TABLE)  # It notes each row that the kernel reaches.
    table.__getitem__.side_effect = TABLE.__getitem__
    monkeypatch.setattr(requests, "TABLE", table)
    assert not kernel[1](memory, memory.size).diagnostics

    wrong = []
    for case, stored in zip(CASES, memory[FIRST_SLOT:].reshape(-1, SLOT), strict=True):
        expected = as_bytes(case.expected(Inputs(TYPES[case.type], case.registers)))
        if not np.array_equal(stored, np.pad(expected, (0, SLOT - expected.size))):
            wrong.append(case.code)
    assert not wrong

    called = {call.args[0] for call in table.__getitem__.call_args_list}
    names = {key for key, each in TABLE.items() if each.api is Api.REG}
    assert len(names) > 100
    assert names - called == set()
