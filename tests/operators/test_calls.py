"""An operator's host code chooses what to launch, and the caller gets the result."""

import numpy as np
import pytest

import hcclsim
from hcclsim import asc, host
from support import run
from support.cpp import needs_compiler
from support.operators import X, operator

pytestmark = needs_compiler

TENSORS = [np.arange(2, 8, dtype=np.int32).reshape(2, 3), np.array([9, 4], np.int32)]


@pytest.mark.slow
@pytest.mark.usefixtures("each_compiler")
@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_the_inputs_choose_the_types_and_the_key(dtype):
    op, x, shift = operator("Affine"), X.astype(dtype), np.arange(32, dtype=dtype)
    np.testing.assert_array_equal(op(x), x / 2, strict=True)
    assert op.last_call.tiling_key == 10

    y = op(shift=shift, x=x, alpha=2, offsets=[100, -7])
    np.testing.assert_array_equal(y, 2 * x + shift + np.array([[100], [-7]], dtype), strict=True)
    assert op.last_call.tiling_key == 11


def test_the_caller_sees_what_was_chosen():
    op = operator("Affine")
    op(X, offsets=(3, 4))
    call = op.last_call
    assert (call.tiling.alpha, list(call.tiling.offsets)) == (0.5, [3, 4, 0, 0])
    assert (call.tiling.share.blocks, call.tiling.share.length) == (2, 32)
    assert (call.blocks, call.workspace_size, call.kernel_type) == (2, 0, asc.KernelType.AIV_ONLY)
    assert (call.defines["DTYPE_Y"], call.defines["FORMAT_X"]) == ("float", "FORMAT_ND")
    assert isinstance(call.launch, hcclsim.Launch)
    assert op.tile(X, offsets=(3, 4)).tiling.pack() == call.tiling.pack()
    assert repr(op) == "<operator Affine(x, shift=None, *, out=None, alpha=0.5, offsets=[]) -> y>"


@pytest.mark.slow
@pytest.mark.usefixtures("each_compiler")
def test_a_list_of_tensors_and_template_keys():
    op = operator("Ends")
    ends, sizes = op(TENSORS, factor=3)
    assert (ends.tolist(), sizes.tolist(), sizes.dtype) == ([6, 27], [6, 2], np.int64)
    # A key has the bool in its lowest bit, and above that the factor's place in its list.
    assert (op.last_call.tiling_key, op.last_call.kernel_type) == (0b010, asc.KernelType.AIV_ONLY)

    assert op(TENSORS, factor=5, last=True)[0].tolist() == [35, 20]
    assert op.last_call.tiling_key == 0b101
    assert op.last_call.kernel_type == asc.KernelType.MIX_AIV_1_0


@pytest.mark.slow
def test_given_outputs_are_filled_and_the_others_are_made():
    op, ends, sizes = operator("Ends"), np.zeros(2, np.int32), np.zeros(2, np.int16)
    assert op(TENSORS, factor=1, out=(ends, sizes))[1] is sizes
    assert (ends.tolist(), sizes.tolist()) == ([2, 9], [6, 2])

    filled, made = op(TENSORS, factor=3, out={"ends": ends})
    assert (filled is ends, ends.tolist(), made.tolist()) == (True, [6, 27], [6, 2])


@pytest.mark.slow
def test_an_element_that_the_kernel_misses_is_nan():
    assert np.isnan(operator("Faulty")(X)).all()


@pytest.mark.slow
def test_two_groups_go_in_the_order_of_the_op_def():
    def job():
        rank = hcclsim.world().rank
        rows = [hcclsim.new_group(each) for each in ([0, 1], [2, 3])]
        columns = [hcclsim.new_group(each) for each in ([0, 2], [1, 3])]
        x, out = np.full(8, 10.0**rank, np.float32), tuple(np.zeros((2, 8), np.float32))
        operator("TwoSums")(x, column=columns[rank % 2].name, row=rows[rank // 2], out=out)
        return [each[-1] for each in out]

    assert run(job, 4) == [[11, 101], [11, 1010], [1100, 101], [1100, 1010]]


def test_host_code_reads_list_attributes_and_the_inputs_that_it_depends_on():
    op = operator("Probe")
    usual = op.tile(X).tiling
    assert (usual.weight, usual.flag, usual.nested, usual.axis) == (2, False, 3, 0)

    given = op.tile(X, [5, 6], weights=np.array([0, 0.25]), flags=[0, True], pads=[[], [8, 9]])
    assert (given.tiling.weight, given.tiling.flag, given.tiling.nested) == (0.25, True, 9)
    assert given.tiling.axis == 6


def test_defaults_are_shown_as_the_op_def_spells_them():
    defaults = "weights=[0.1, 2.0], flags=[True, False], pads=[[1], [2, 3]]"
    assert defaults in repr(operator("Probe"))


def test_ranks_can_return_what_was_chosen():
    def job():
        op = operator("Affine")
        op(X, alpha=hcclsim.world().rank)
        return op.last_call

    first, second = run(job, 2)
    assert (first.tiling.alpha, second.tiling.alpha) == (0, 1)
    assert first.tiling.share == second.tiling.share


def test_an_array_is_nd_and_its_bytes_stand_for_int4():
    op = operator("Probe")
    assert op.tile(X).defines["FORMAT_X"] == "FORMAT_ND"
    packed = op.tile(np.zeros((2, 32), np.uint8))
    assert (packed.defines["DTYPE_X"], packed.tiling.xColumns) == ("int4b_t", 64)


def test_static_variables_last_from_call_to_call_and_each_rank_has_its_own():
    op = operator("Probe")
    assert [op.tile(X).tiling.calls for _ in range(2)] == [1, 2]
    assert run(lambda: [op.tile(X).tiling.calls for _ in range(2)], 2) == [[1, 2], [1, 2]]


@pytest.mark.parametrize(("chip", "cores"), [("A2", (24, 48)), ("950", (36, 72))])
def test_the_cpp_tilers_give_the_bytes_of_the_python_ones(chip, cores):
    class Collectives(asc.Struct):
        init: asc.Mc2InitTiling
        gather: asc.Mc2CcTiling

    def job():
        tiler, cube = host.MultiCoreMatmulTiling(host.get_ascendc_platform()), asc.TCubeTiling()
        tiler.set_dim(6)
        tiler.set_a_type(asc.TPosition.GM, asc.CubeFormat.ND, asc.half)
        tiler.set_b_type(asc.TPosition.GM, asc.CubeFormat.ND, asc.half, True)
        tiler.set_c_type(asc.TPosition.GM, asc.CubeFormat.ND, asc.float32)
        tiler.set_shape(1000, 520, 300)
        tiler.set_org_shape(1000, 520, 300)
        tiler.set_fix_split(64, 32, -1)
        assert tiler.get_tiling(cube) == 0
        config = host.Mc2CcTilingConfig("some group", 6, "AllGather=level0:fullmesh")
        config.set_skip_local_rank_copy(1)
        collectives = Collectives()
        assert config.get_tiling(collectives.init) == config.get_tiling(collectives.gather) == 0

        tiling = operator("Probe").tile(X).tiling
        assert tiling.pack().startswith(collectives.pack() + cube.pack())
        return tiling.cubeCores, tiling.vectorCores

    assert run(job, chip=chip) == [cores]


def test_what_host_code_prints_is_shown(capsys):
    operator("Faulty").tile(X, fault="chatter")
    assert capsys.readouterr().out == "a plain line\n"


@pytest.mark.slow
@pytest.mark.torch
def test_tensors_go_in_and_a_tensor_comes_out():
    import torch

    y = operator("Affine")(torch.from_numpy(X))
    assert torch.equal(y, torch.from_numpy(X / 2))
