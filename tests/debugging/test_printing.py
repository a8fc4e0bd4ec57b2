"""What cores print is labelled, and shows which elements have no value."""

import numpy as np
import pytest

import hcclsim
from hcclsim import asc
from support import command, gm, ub, write_job
from support.cpp import load, needs_compiler


def test_uninitialised_elements_are_question_marks_and_break_no_rule(capsys):
    @asc.jit
    def kernel(scratch):
        asc.duplicate(tile := ub(asc.float16, 16), float("nan"), 2)
        asc.dump_tensor(tile, 1, 3)
        tile.print(3)
        gm(scratch.cast(asc.int32)).set_value(0, 7)
        asc.data_cache_clean_and_invalid(gm(scratch))
        asc.dump_acc_chk_point(gm(scratch.cast(asc.int32)), 2, 0, 2)

    assert kernel[1](hcclsim.workspace(64)).diagnostics == []
    values = [line for line in capsys.readouterr().out.splitlines() if "desc" not in line]
    assert values == ["AIV 0: [nan, nan, ?]", "AIV 0: 0000: nan nan ?", "AIV 0: [7, ?]"]


def test_a_line_is_never_shared_by_two_cores(capsys):
    @asc.jit(kernel_type=asc.KernelType.MIX_AIV_1_0)
    def kernel():
        asc.printf("%lu%% ", asc.get_block_idx())
        asc.printf("at %p", 64)
        asc.sync_all()
        if asc.get_block_idx() == 0:
            asc.printf("!\n%.1f\nend", np.float16(2))

    kernel[2]()
    lines = capsys.readouterr().out.splitlines(keepends=True)
    texts = ["0: 0% at 0x40", "1: 1% at 0x40", "0: !", "0: 2.0", "0: end"]
    assert lines == [f"AIV {text}\n" for text in texts]


def test_a_format_that_does_not_fit_is_the_callers_mistake():
    with pytest.raises(hcclsim.SimulationError, match="printf cannot format its values"):
        asc.jit(lambda: asc.printf("%d %d", 1))[1]()


@pytest.mark.slow
def test_the_launcher_adds_the_rank(tmp_path):
    job = write_job(tmp_path, 'from hcclsim import asc\nasc.jit(lambda: asc.printf("hi"))[1]()')
    lines = sorted(command("launch", "-n", 2, job).stdout.splitlines())
    assert lines == ["[rank 0] AIV 0: hi", "[rank 1] AIV 0: hi"]


@needs_compiler
@pytest.mark.slow
@pytest.mark.usefixtures("each_compiler")
def test_every_spelling_of_printf_in_cpp_is_labelled_also_before_a_fault(tmp_path, capsys):
    source = """
        #include <cstdio>
        __global__ __aicore__ void kernel() {
            printf("plain 100%%\\n");
            for (int i = 0; i < 2; ++i) AscendC::printf("%d ", i);
            std::printf("%s\\n", "std");
            AscendC::PRINTF("last words");
            AscendC::Trap();
        }
        """
    with pytest.raises(hcclsim.SimulationError):
        load(tmp_path, source)[1]()
    assert capsys.readouterr().out == "AIV 0: plain 100%\nAIV 0: 0 1 std\nAIV 0: last words"
