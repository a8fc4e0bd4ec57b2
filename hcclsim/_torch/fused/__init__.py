"""torch_npu's operators that fuse computation with communication.

They are models of what the vendor's pages define, in NumPy over a Group's collectives. No kernel
runs. A comment that says "inferred" marks what no page states.
"""

from hcclsim._torch.fused.matmul_all_reduce import npu_mm_all_reduce_base
from hcclsim._torch.fused.matmul_sharded import npu_all_gather_base_mm, npu_mm_reduce_scatter_base
from hcclsim._torch.fused.moe_combine import (
    npu_moe_distribute_combine,
    npu_moe_distribute_combine_v2,
)
from hcclsim._torch.fused.moe_dispatch import (
    npu_moe_distribute_dispatch,
    npu_moe_distribute_dispatch_v2,
)
from hcclsim._torch.fused.quantisation import npu_trans_quant_param

__all__ = [
    "npu_all_gather_base_mm",
    "npu_mm_all_reduce_base",
    "npu_mm_reduce_scatter_base",
    "npu_moe_distribute_combine",
    "npu_moe_distribute_combine_v2",
    "npu_moe_distribute_dispatch",
    "npu_moe_distribute_dispatch_v2",
    "npu_trans_quant_param",
]
