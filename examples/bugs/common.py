"""The set-up that these faulty kernels share. There is no fault in here."""

import hcclsim
from hcclsim import asc, host

FP32, SUM = asc.HcclDataType.HCCL_DATA_TYPE_FP32, asc.HcclReduceOp.HCCL_REDUCE_SUM


class Tiling(asc.Struct):
    init: asc.Mc2InitTiling
    all_reduce: asc.Mc2CcTiling
    all_gather: asc.Mc2CcTiling


def make_tiling():
    tiling = Tiling()
    config = host.Mc2CcTilingConfig(
        hcclsim.world().name, asc.HcclCMDType.HCCL_CMD_ALLREDUCE, "AllReduce=level0:doublering"
    )
    config.get_tiling(tiling.init)
    config.get_tiling(tiling.all_reduce)
    config.set_op_type(asc.HcclCMDType.HCCL_CMD_ALLGATHER)
    config.set_alg_config("AllGather=level0:doublering")
    config.get_tiling(tiling.all_gather)
    return tiling


def connect(tiling):
    hccl = asc.Hccl()
    hccl.init_v2(asc.get_hccl_context(0), tiling)
    for entry in ("all_reduce", "all_gather"):
        hccl.set_cc_tiling_v2(asc.offsetof(Tiling, entry))
    return hccl


def global_tensor(address):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(address)
    return tensor
