"""What the vendor's compiler accepts beyond standard C++, and how it chooses a kernel's cores."""

import shutil

import numpy as np
import pytest

import hcclsim
from support import error, run
from support.cpp import load, needs_compiler

pytestmark = [needs_compiler, pytest.mark.slow]

SPECIALISED_IN_CLASS = """
    struct Work {
        template <int n> __aicore__ inline int Run() { return 1; }
        template <> __aicore__ inline int Run<2>() { return 7; }
    };
    __global__ __aicore__ void kernel(__gm__ int* y) { *y = Work().Run<2>() + Work().Run<3>(); }
    """


def answer(kernel):
    kernel[1](y := np.zeros(1, np.int32))
    return y.item()


def test_brackets_spaced_launches_and_host_functions(tmp_path, each_compiler):
    source = """
        #include "register/op_def_registry.h"
        #include "graph/types.h"
        #include <pybind11/pybind11.h>
        PYBIND11_MODULE(start, m) { m.def("start", &start); }
        ge::graphStatus Declared(gert::TilingContext* context);
        static ge::graphStatus Defined(gert::TilingContext* context) { return context->SetBlockDim(1); }
        __forceinline__ [aicore] int Seven() { int aicore = 1, values[] = {5, 7}; return values[aicore]; }
        [host, aicore] inline int Three() { return 3; }
        __global__ __aicore__ void kernel(__gm__ int* y) { *y = Seven() * Three(); }
        void start(void* stream, int* y) { kernel << <1, nullptr, stream >> > (y); }
        """  # noqa: E501
    assert answer(load(tmp_path, source)) == 21


def test_a_template_is_found_by_its_arguments(tmp_path, each_compiler):
    (path := tmp_path / "kernel.cpp").write_text("""
        #include "kernel_operator.h"
        __global__ __aicore__ void kernel(__gm__ int* y) {
            AscendC::LocalTensor<int> u(AscendC::TPosition::VECIN, 0, 8);
            Duplicate<int>(u, 6, 8);
            Muls<int>(u, u, 7, 8);
            *y = u.GetValue(3);
        }
        """)
    assert answer(hcclsim.load_kernel(path, "kernel")) == 42


@pytest.mark.skipif(not shutil.which("clang++"), reason="clang++ is not installed")
def test_clang_takes_what_gcc_refuses(tmp_path, monkeypatch):
    monkeypatch.delenv("CXX", raising=False)
    assert answer(load(tmp_path, SPECIALISED_IN_CLASS)) == 8
    with pytest.raises(hcclsim.SimulationError, match="misspelt"):
        load(tmp_path, SPECIALISED_IN_CLASS.replace("return 7", "return misspelt"))


@pytest.mark.skipif(not shutil.which("g++"), reason="g++ is not installed")
def test_without_clang_the_error_asks_for_it(tmp_path, monkeypatch):
    monkeypatch.setenv("CXX", "g++")
    with pytest.raises(hcclsim.SimulationError, match="only clang takes this"):
        load(tmp_path, SPECIALISED_IN_CLASS)


def test_an_old_compiler_is_refused_by_name(tmp_path, monkeypatch):
    (old := tmp_path / "old-g++").write_text("#!/bin/sh\necho '#define __GNUC__ 8'\n")
    old.chmod(0o755)
    monkeypatch.setenv("CXX", str(old))
    with pytest.raises(ValueError, match=r"is g\+\+ 8, but hcclsim needs at least g\+\+ 9"):
        load(tmp_path, "__global__ __aicore__ void kernel() {}")


DEFAULT_1_1 = "KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1);"
CUBE_WORK = "__aicore__ void Cube(LocalTensor<float> c, LocalTensor<half> a) { Mmad(c, a, a, {}); }"
VECTOR_WORK = "struct Vector { TQue<TPosition::VECIN, 1> queue; };"
SELECTION = "ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_{}))"


def cores(tmp_path, before, inside="", **how):
    """How many cube cores and vector cores run one block."""
    (path := tmp_path / "kernel.cpp").write_text(f"""
        #include "kernel_operator.h"
        using namespace AscendC;
        {before}
        __global__ __aicore__ void kernel(__gm__ int* y) {{
            {inside}
            y[16 * (g_coreType == AIC ? 0 : 1 + GetSubBlockIdx())] = 1;
        }}
        """)
    hcclsim.load_kernel(path, "kernel", **how)[1](y := np.zeros(48, np.int32))
    return y[:16].sum(), y[16:].sum()


@pytest.mark.parametrize(
    ("before", "inside", "expected"),
    [
        (DEFAULT_1_1, "", (1, 1)),
        (f"__aicore__ void Init() {{ {DEFAULT_1_1} }}", "", (1, 1)),
        (f"__global__ __aicore__ void other() {{ {DEFAULT_1_1} }}", "", (0, 1)),
        (DEFAULT_1_1, "KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);", (1, 0)),
        (f"ASCENDC_TPL_SEL({SELECTION.format('MIX_AIC_1_2')});", DEFAULT_1_1, (1, 2)),
        (CUBE_WORK, "", (1, 0)),
        (VECTOR_WORK, "", (0, 1)),
        (CUBE_WORK + VECTOR_WORK, "", (1, 2)),
    ],
)
def test_the_kernel_type(tmp_path, before, inside, expected):
    assert cores(tmp_path, before, inside) == expected


def test_a_templates_instance_gets_the_type_of_its_selection(tmp_path):
    source = """
        ASCENDC_TPL_SEL(
            ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT16),
                                 ASCENDC_TPL_UINT_SEL(N, ASCENDC_TPL_UI_RANGE, 1, 2, 9)),
            ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_AIC_ONLY),
                                 ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT16, C_DT_FLOAT),
                                 ASCENDC_TPL_UINT_SEL(N, ASCENDC_TPL_UI_LIST, 1, 5)));
        constexpr int FIVE = 5;
        template <typename T, int N>
        __global__ __aicore__ void kernel(__gm__ int* y) { *y = g_coreType == AIC; }
        """
    on_cube = {"half, 5": 0, "half, 1": 1, "float, 5": 1}
    assert {n: answer(load(tmp_path, source, f"kernel<{n}>")) for n in on_cube} == on_cube
    with pytest.raises(ValueError, match="give load_kernel a kernel_type"):
        load(tmp_path, source, "kernel<half, FIVE>")


def test_loading_lists_every_refused_call(tmp_path, capfd):
    source = """
        __simt_vf__ LAUNCH_BOUND(256) inline void Spread(__gm__ int* y) { y[threadIdx.x] = 1; }
        __global__ __aicore__ void kernel(__gm__ int* y) {
            if (*y) Conv2D(y, y, Conv2dParams{});
            if (*y) AscendC::Simt::VF_CALL<Spread>(Simt::Dim3{256}, y);
            if (*y) Te::Copy(Te::MakeTensor(y), y);
            *y = 3;
        }
        """
    assert run(lambda: answer(load(tmp_path, source)), 2) == [3, 3]
    said = capfd.readouterr().err
    assert said.count("note[unmodelled-calls]") == 1
    assert "4 calls that hcclsim does not model: Conv2D, Simt::VF_CALL, Te::Copy and the" in said
    assert "kernel.cpp:8" in said


def test_a_source_under_usr_keeps_its_lines_and_a_standard_header_does_not(tmp_path):
    source = """
        #include <algorithm>
        #line 7 "/usr/src/app/kernel.cpp"
        __global__ void kernel(__gm__ float* y) { std::fill(y, y + 100, 1.0f); }
        """
    kernel = load(tmp_path, source)
    [site] = error(lambda: kernel[1](np.zeros(8, np.float32))).sites
    assert (site.file, site.line) == ("/usr/src/app/kernel.cpp", 7)
