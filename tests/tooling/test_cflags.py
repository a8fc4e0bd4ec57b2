"""With the flags of `hcclsim cflags`, unedited sources parse and real mistakes still show."""

import shlex
import shutil
import subprocess

import pytest

from hcclsim._cli.main import main
from hcclsim._job import context
from support import GENEROUS_SECONDS, HCCLSIM, ROOT, command, write_job
from support.cpp import needs_compiler

needs_clangd = pytest.mark.skipif(not shutil.which("clangd"), reason="clangd is not installed")
KERNEL = """
    #include "kernel_operator.h"
    #include "basic_api/kernel_operator_vec_binary_intf.h"
    #include <tiling.h>
    using namespace AscendC;

    extern "C" __global__ __mix__(1, 2) void scale(GM_ADDR x, GM_ADDR tiling) {
        KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
        REGISTER_TILING_DEFAULT(Tiling);
        GET_TILING_DATA(data, tiling);
        __ubuf__ float scratch[8];
        LocalTensor<DTYPE_X> local;
        if (TILING_KEY_IS(1)) Add(local, local, local, data.count);
        if (TILING_KEY_IS(2)) Gemm(local, local, local);
    }
"""
MISTAKES = {
    "data.count": "data.cuont",
    "Add(local, local, local, data.count)": "Add(local, x, local, 8)",
    "Gemm": "Gem",
    "<tiling.h>": "<tilling.h>",
}


@pytest.fixture
def cflags(capfd, monkeypatch):
    """The command, without the cost of a new process: its status, flags and notes."""
    monkeypatch.setattr(context, "_context", None)
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def run(*words):
        status = main(["cflags", *map(str, words)])
        printed = capfd.readouterr()
        return status, printed.out.splitlines(), printed.err

    return run


@pytest.fixture
def kernel(tmp_path):
    (folder := tmp_path / "my kernels" / "my headers").mkdir(parents=True)
    (folder / "tiling.h").write_text("struct Tiling { int count; };\n")
    return write_job(folder.parent, KERNEL, "scale.asc")


def tool(*words, **how):
    how |= {"capture_output": True, "text": True, "timeout": GENEROUS_SECONDS}
    return subprocess.run(words, **how)


def clangd_errors(source):
    # On other lines, it would also try each of its refactorings at each token.
    result = tool("clangd", f"--check={source}", "--check-lines=1")
    errors = [line for line in result.stderr.splitlines() if line.startswith("E[")]
    assert bool(errors) == bool(result.returncode), result.stderr
    return errors


def test_the_chip_the_core_and_the_types_are_chosen(cflags, kernel):
    _, flags, notes = cflags(kernel)
    assert {"-D__NPU_ARCH__=3510", "-D__DAV_VEC__", "-DDTYPE_X=half"} <= {*flags}
    assert notes == "hcclsim: taking half for DTYPE_X; choose as in -DDTYPE_X=float\n"
    _, flags, notes = cflags(kernel, "--chip=A2", "--core=cube", "-DDTYPE_X=float")
    assert {"-D__NPU_ARCH__=2201", "-D__DAV_C220_CUBE__", "-DORIG_DTYPE_X=DT_FLOAT"} <= {*flags}
    assert not {"-D__DAV_VEC__", "-DDTYPE_X=half"} & {*flags}
    assert notes == ""


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["absent.cpp"], "there is no source or folder 'absent.cpp'"),
        (["-Iabsent"], "-I names 'absent', which is no folder"),
        (["-D1=2"], "-D takes NAME or NAME=VALUE"),
        (["-DA=1\n-fplugin=x"], "on one line"),
        (["--chip=A9"], "A9"),
        (["--operator=Add"], "--operator needs a project"),
    ],
)
def test_bad_input_is_refused(cflags, tmp_path, monkeypatch, words, complaint):
    monkeypatch.chdir(tmp_path)
    status, flags, notes = cflags(*words)
    assert (status, flags) == (2, [])
    assert complaint in notes


@pytest.mark.slow
def test_a_shell_can_pass_them_on_although_paths_have_spaces(kernel, each_compiler):
    line = f"$CXX -fsyntax-only $({shlex.join(HCCLSIM)} cflags -I 'my headers') scale.asc"
    result = tool("sh", "-c", line, cwd=kernel.parent)
    assert result.returncode == 0, result.stderr
    assert "hcclsim does not model Gemm" in result.stderr


@needs_clangd
@pytest.mark.slow
def test_clangd_shows_mistakes_and_nothing_else(cflags, kernel):
    _, flags, _ = cflags(kernel, "-I", kernel.parent / "my headers")
    (kernel.parent / "compile_flags.txt").write_text("\n".join(flags))
    assert clangd_errors(kernel) == []
    correct = kernel.read_text()
    for right, wrong in MISTAKES.items():
        kernel.write_text(correct.replace(right, wrong))
        line = correct[: correct.index(right)].count("\n") + 1
        assert f"Line {line}:" in clangd_errors(kernel)[0], wrong


@needs_clangd
@pytest.mark.slow
def test_clangd_checks_a_launch(cflags, tmp_path):
    source = """
        #include "kernel_operator.h"
        #include <algorithm>
        #include <iostream>
        __aicore__ inline void work() { AscendC::SetAtomicNone(); int most = std::max(1, 2); }
        extern "C" __global__ __aicore__ void add(GM_ADDR x) { work(); }
        void add_do(uint32_t blocks, void* stream, uint8_t* x) { add<<<blocks, nullptr, stream>>>(x); }
    """  # noqa: E501
    path = write_job(tmp_path, source, "add.cpp")
    (tmp_path / "compile_flags.txt").write_text("\n".join(cflags(tmp_path)[1]))
    assert clangd_errors(path) == []
    write_job(tmp_path, source.replace(">>>(x)", ">>>(x, x)"), "add.cpp")
    assert "Line 6:" in clangd_errors(path)[0]
    assert cflags(tmp_path, "--gcc")[1][0] == "-xc++"


@needs_compiler
@needs_clangd
@pytest.mark.slow
@pytest.mark.parametrize(
    "project", ["examples/matmul_all_reduce_op", "tests/high_level/norm_operator"]
)
def test_a_project_needs_no_options(cflags, tmp_path, project):
    copy = shutil.copytree(ROOT / project, tmp_path / "my project")
    for folder in (copy / "op_kernel", copy / "op_host"):
        status, flags, notes = cflags(folder)
        assert (status, notes) == (0, "")
        (folder / "compile_flags.txt").write_text("\n".join(flags))
        assert clangd_errors(min(folder.glob("*.cpp"))) == []


@needs_compiler
@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "cause"), [("int broken = ;", "does not compile"), ("int x;", "defines no operator")]
)
def test_host_code_that_gives_no_operator_costs_only_its_part(tmp_path, code, cause):
    copy = shutil.copytree(ROOT / "examples/matmul_all_reduce_op", tmp_path / "project")
    (copy / "op_host/matmul_all_reduce.cpp").write_text(code)
    result = command("cflags", copy)
    assert result.returncode == 0
    assert cause in result.stderr
    assert "-DDTYPE_X1=half\n" in result.stdout


@needs_compiler
@pytest.mark.slow
def test_one_of_several_operators_is_chosen(cflags):
    kernels = ROOT / "tests/operators/project/op_kernel"
    status, _, notes = cflags(kernels)
    assert status == 2
    assert "give --operator Affine, " in notes
    source = kernels / "affine.cpp"
    status, flags, notes = cflags(source)
    assert (status, notes) == (0, "")
    assert flags == cflags(source, "--operator=Affine")[1]
    result = tool(shutil.which("g++") or "clang++", "-fsyntax-only", *flags, source)
    assert result.returncode == 0, result.stderr
