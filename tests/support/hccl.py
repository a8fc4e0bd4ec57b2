"""Tilings and set-up for kernels that use Hccl."""

import hcclsim
from hcclsim import asc, host

CMD = asc.HcclCMDType
SUM = asc.HcclReduceOp.HCCL_REDUCE_SUM
INT32, FP16, FP32 = (asc.HcclDataType[f"HCCL_DATA_TYPE_{t}"] for t in ("INT32", "FP16", "FP32"))
COMMANDS = {
    "AllReduce": CMD.HCCL_CMD_ALLREDUCE,
    "AllGather": CMD.HCCL_CMD_ALLGATHER,
    "ReduceScatter": CMD.HCCL_CMD_REDUCE_SCATTER,
    "AlltoAll": CMD.HCCL_CMD_ALLTOALL,
    "AlltoAllV": CMD.HCCL_CMD_ALLTOALLV,
}
mixed = asc.jit(kernel_type=asc.KernelType.MIX_AIV_1_0)


class Tiling(asc.Struct):
    init: asc.Mc2InitTiling
    entries: asc.Mc2CcTiling * 8


def make_tiling(*ops, group=None, algorithm="fullmesh", configure=lambda config: None):
    """An entry for each op; by default, for all five."""
    tiling = Tiling()
    config = host.Mc2CcTilingConfig((group or hcclsim.world()).name, CMD.HCCL_CMD_ALLREDUCE, "")
    configure(config)
    config.get_tiling(tiling.init)
    for op, entry in zip(ops or COMMANDS, tiling.entries, strict=False):
        config.set_op_type(COMMANDS.get(op, op))
        config.set_alg_config(f"{str(op).removesuffix('V')}=level0:{algorithm}")
        config.get_tiling(entry)
    return tiling


def connect(tiling, context=0, **template):
    """An initialised Hccl object with every entry of the tiling set."""
    hccl = asc.Hccl(**template)
    hccl.init_v2(asc.get_hccl_context(context), tiling)
    for offset in tiling.init.offset[: tiling.init.mc2_hcomm_cnt]:
        assert hccl.set_cc_tiling_v2(offset) == asc.HCCL_SUCCESS
    return hccl


def launch(body, *args, blocks=1, tiling=None):
    """Run `body(hccl, *args)` between the set-up and a barrier with Finalize."""

    @mixed
    def kernel(tiling, *args):
        hccl = connect(tiling)
        body(hccl, *args)
        asc.sync_all()
        hccl.finalize()

    return kernel[blocks](tiling or make_tiling(), *args)
