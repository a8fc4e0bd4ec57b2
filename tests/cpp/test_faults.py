"""A faulty C++ kernel is reported at its C++ lines."""

import json
import signal
import subprocess
import sys

import numpy as np
import pytest

import hcclsim
from hcclsim import asc
from support import GENEROUS_SECONDS, ROOT, command, error, errors, lines_of, run, slow, write_job
from support.cpp import KERNELS, load, needs_compiler, write
from support.processes import read_line, started

pytestmark = needs_compiler

FAULTY = """
    struct Guard { int* count; ~Guard() { ++*count; puts("unwound"); drain(); } };
    struct Closer { __gm__ float* x; ~Closer() { gm(x).GetValue(99); } };
    int deeper(int n) { return n < 0 ? 0 : deeper(n + 1) + 1; }
    __simd_vf__ inline void branchy(__ubuf__ float* p) {
        for (uint16_t i = 0; i < 2; ++i) {
            addr_reg at = asc_update_addr_reg_b32(64);
            if (i == 1) asc_loadalign(p, at);
        }
    }
    __global__ __mix__(0, 1) void kernel(__gm__ float* x, int* counts, int which) {
        Guard guard{counts + 16 * GetBlockIdx()};
        auto local = ub<float>(0, 128);
        auto flag = (__gm__ int32_t*)x;
        int core = GetBlockIdx(), tries = 0;
        switch (which) {
        case 0: DataCopy(local, gm(x + 100000), 8); break;
        case 1: DataCopy(local, gm(x), 8);
                Abs(local, local, 8); break;
        case 2: if (core == 0) SyncAll(); break;
        case 3: while (ReadGmByPassDCache(flag) == 0) {} break;
        case 4: if (core == 1) x[1 << 24] = 1; break;
        case 5: if (core == 1) *(volatile int*)nullptr = 1; break;
        case 6: deeper(0); break;
        case 7: Gemm(local, local); break;
        case 8: assert(core == 0); break;
        case 9: { Closer closer{x}; } break;
        case 10: Duplicate(local, 0.0f, 128); branchy((__ubuf__ float*)local.GetPhyAddr()); break;
        case 11: x[16 * core] = 1 / core; break;
        case 12: while (*(volatile __gm__ int32_t*)flag == 0) {} break;
        case 13: while (ReadGmByPassDCache(flag) == 0 && ++tries < 2000) {}
                 x[16 + 16 * core] = tries; break;
        case 14: if (core == 1) WriteGmByPassDCache(flag, 1);
                 else for (int i = 0; i < 3; ++i) x[16] += ReadGmByPassDCache(flag);
                 break;
        case 15: DataCopy(LocalTensor<float>(), gm(x), 8); break;
        case 16: SetFlag<HardEvent::MTE2_V>(3); break;
        case 17: set_flag(PIPE_V, PIPE_S, 9); wait_flag(PIPE_V, PIPE_S, 9); break;
        case 18: Conv2D<float, float, CONV_CONFIG>(gm(x), local, Conv2dParams{1, {2}});
        case 19: while (tries == 0) {}
        }
    }
    """


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return write(tmp_path_factory.mktemp("faulty"), FAULTY)


@pytest.fixture
def faulty(path):
    kernel = hcclsim.load_kernel(path, "kernel")

    def launch(which, x=None):
        x = np.zeros(48, np.float32) if x is None else x
        return kernel[2](x, np.zeros(32, np.int32), which)

    return launch


@pytest.mark.parametrize(
    ("which", "rule", "words", "code"),
    [
        (0, "out-of-bounds", "past the end of argument 'x'", "x + 100000"),
        (1, "pipe-race", "PIPE_MTE2", "DataCopy(local, gm(x), 8)"),
        (2, "deadlock", "AIV 1", "SyncAll()"),
        (3, "deadlock", "a loop that polls", "case 3"),
        (4, "out-of-bounds", "4 bytes from byte 67108864; argument 'x' has 192", "case 4"),
        (5, "kernel-fault", "a null or wild pointer", "case 5"),
        (6, "kernel-fault", "full stack", "int deeper"),
        (7, "not-modelled", "does not model the Ascend C call Gemm", "case 7"),
        (8, "kernel-fault", "an assertion fails: core == 0", "case 8"),
        (9, "out-of-bounds", "GetValue", "~Closer"),
        (10, "branch-in-loop", "the value i", "if (i == 1)"),
        (12, "deadlock", "a loop that polls", "case 12"),
        (14, "core-race", "argument 'x'", "ReadGmByPassDCache(flag)"),
        (15, "bad-call", "before it has been given memory", "case 15"),
        (16, "flag-left-set", "call WaitFlag<HardEvent::MTE2_V>(3) before", "case 16"),
        (17, "bad-event-id", "set_flag is given event id 9", "case 17"),
        (18, "not-modelled", "the Ascend C call Conv2D", "Conv2D<float, float, CONV_CONFIG>"),
    ],
)
def test_it_is_reported_at_its_line(faulty, which, rule, words, code):
    found = errors(faulty, args=[which])[0]
    assert found.rule == rule
    assert words in str(found)
    assert any(code in line for line in lines_of(found))
    assert "hcclsim/_" not in str(found)


def test_a_bounded_retry_gives_up_by_itself(faulty):
    faulty(13, x := np.zeros(48, np.float32))
    assert x[16] == x[32] == 2000


@pytest.mark.parametrize("which", [0, 3])
def test_a_failed_launch_unwinds_every_core_that_started(faulty, which, capfd):
    with pytest.raises(hcclsim.SimulationError):
        faulty(which)
    assert capfd.readouterr().out.count("unwound") == (2 if which == 3 else 1)


def test_a_process_outlives_a_segmentation_fault(faulty):
    for _ in range(2):
        with pytest.raises(RuntimeError, match="segmentation fault"):
            faulty(5)
    assert faulty(99).diagnostics == []


def test_timeout_ends_a_spin_on_a_variable_and_shows_its_line(faulty):
    found = error(faulty, 2, args=[19], timeout=1)
    assert (found.rule, lines_of(found)[0][:7]) == ("timeout", "case 19")


def test_a_failed_compile_lists_every_missing_name(tmp_path, each_compiler):
    source = """
        __global__ void kernel() {
            MmadBitModeParams first;
            AscendC::NotYetInvented(1);
            auto mode = CubeFormat::TRIANGULAR;
            LoadData3DParamsV1 last;
            my_own_slip();
        }
        """
    with pytest.raises(hcclsim.SimulationError) as failure:
        load(tmp_path, source)
    [found] = failure.value.diagnostics
    names = "CubeFormat::TRIANGULAR, LoadData3DParamsV1, MmadBitModeParams and NotYetInvented"
    assert found.hint == f"hcclsim does not model the Ascend C names {names}"
    assert len(found.sites) == 4


def test_a_kernels_own_function_may_have_a_lacking_name(tmp_path):
    source = """
        int Gemm(int value) { return value + 1; }
        __global__ void kernel(__gm__ int* y) {
            *y = Gemm(4);
            if (*y == 0) AscendC::Gemm(y, y, {1, 2});
        }
        """
    load(tmp_path, source)[1](y := np.zeros(1, np.int32))
    assert y[0] == 5


def test_ctrl_c_ends_a_raw_spin(tmp_path):
    path = write(tmp_path, '__global__ void kernel() { printf("%s\\n", "in"); for (;;) {} }')
    source = f"import hcclsim; hcclsim.load_kernel({str(path)!r}, 'kernel')[1]()"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with started(sys.executable, "-c", source, **pipes) as job:
        assert read_line(job.stdout) == "AIV 0: in\n"
        job.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in job.communicate(timeout=GENEROUS_SECONDS)[1]


@pytest.mark.parametrize(
    ("name", "old", "new", "rule", "code"),
    [
        ("matmul_all_reduce", "MeetCubeCores();  //", "//", "hccl-buffer-race", "hccl.Commit("),
        *slow(
            ("all_gather_matmul", "hccl.Wait(handles[i]);", "", "hccl-buffer-race", "IterateAll"),
            (
                "matmul_reduce_scatter",
                "hccl_.Commit(handle);",
                "",
                "wait-without-commit",
                "hccl_.Wait(",
            ),
        ),
    ],
)
def test_faulty_twins(tmp_path, name, old, new, rule, code):
    source = (KERNELS / f"{name}.cpp").read_text()
    (path := tmp_path / "faulty.cpp").write_text(source.replace(old, new))
    kernel = hcclsim.load_kernel(path, name, include_dirs=[KERNELS])

    def job():
        sys.path.insert(0, str(ROOT / "examples/mc2"))
        setattr(module := __import__(name), name, kernel)
        module.main([])

    found = next(each for each in errors(job, 2) if each.rule == rule)
    assert any(code in line for line in lines_of(found))
    assert str(path) in {file for at in found.sites for file, _ in [(at.file, 0), *at.callers]}


def test_a_trace_names_cpp_lines(faulty, tmp_path, path):
    run(faulty, args=[13], trace=tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    line = next(n for n, text in enumerate(path.read_text().split("\n"), 1) if "case 13" in text)
    assert f"{path}:{line}" in {event["args"].get("source") for event in events}


@pytest.mark.slow
def test_a_compile_error_is_shown_once(tmp_path):
    path = write(tmp_path, "__global__ void kernel() {\n    undeclared(1);\n}")
    job = write_job(tmp_path, f"import hcclsim; hcclsim.load_kernel({str(path)!r}, 'kernel')")
    result = command("launch", "-n", 4, job)
    assert (result.returncode, result.stderr.count("error[compile-error]")) == (1, 1)
    assert result.stderr.count("kernel.cpp:7:") == 1
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("statement", "hint"),
    [
        ("auto call = &asc_mmad_mx;", "does not model the Ascend C name asc_mmad_mx"),
        *slow(
            ("MmadBitModeParams p;", "does not model the Ascend C name MmadBitModeParams"),
            ("TQue<TPosition::VECIN, 1>().NotYetInvented();", "TQue::NotYetInvented"),
            ("if (TILING_KEY_IS(1)) {}", '"TILING_KEY_VAR"'),
            ("GET_TILING_DATA(tiling, nullptr);", "REGISTER_TILING_DEFAULT"),
            ('\n#include "mine.h"\n', "include_dirs"),
        ),
    ],
)
def test_a_compile_error_has_a_hint(tmp_path, statement, hint):
    with pytest.raises(hcclsim.SimulationError) as failure:
        load(tmp_path, f"__global__ void kernel() {{ {statement} }}")
    [found] = failure.value.diagnostics
    assert hint in found.hint
    assert statement.strip() in lines_of(found)[0]


class Short(asc.Struct):
    first: asc.uint32


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ((), r"kernel\(gmTiling, byValue, count\) takes 3 arguments, but is given 0"),
        (
            (Short(), bytes(8), 1),
            "argument 'gmTiling' has 4 bytes, but the C\\+\\+ struct of Pair has 8",
        ),
        ((bytes(8), Short(), 1), "argument 'byValue' has 4 bytes"),
        ((None, bytes(8), 1), "null pointer"),
        ((5, bytes(8), 1), "argument 'gmTiling' must be a pointer"),
        ((bytes(8), bytes(8), 256), "from 0 to 255"),
    ],
)
def test_bad_arguments(path, arguments, complaint):
    source = """
        struct Pair { uint32_t first, second; };
        __global__ __aicore__ void kernel(GM_ADDR gmTiling, const Pair byValue, uint8_t count) {
            GET_TILING_DATA_WITH_STRUCT(Pair, tiling, gmTiling);
        }
        """
    kernel = hcclsim.load_kernel(write(path.parent, source, "pair.cpp"), "kernel")
    with pytest.raises(ValueError, match=complaint):
        kernel[1](*arguments)
