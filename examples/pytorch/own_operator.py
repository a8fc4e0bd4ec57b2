"""An operator project as an entry of torch.ops, called with npu tensors. It needs torch.

hcclsim launch -n 4 examples/pytorch/own_operator.py
"""

import os
from pathlib import Path

import torch
import torch.distributed as dist
import torch_npu  # noqa: F401 - It adds the device and the backend to torch.

import hcclsim

# On hardware, the project's C++ extension does this.
project = Path(__file__).parents[1] / "matmul_all_reduce_op"
hcclsim.register_torch_op("my_ops::matmul_all_reduce", hcclsim.load_operator(project))

torch.npu.set_device(int(os.environ["LOCAL_RANK"]))
dist.init_process_group("hccl")
rank = dist.get_rank()
hcom = dist.group.WORLD._get_backend(torch.device("npu")).get_hccl_comm_name(rank)

# Small integers keep every float16 sum exact.
torch.manual_seed(rank)
x1, x2 = torch.randint(-1, 2, (2, 256, 256)).half().npu()

y = torch.ops.my_ops.matmul_all_reduce(x1, x2, None, hcom)

expected = x1.float() @ x2.float()
dist.all_reduce(expected)
assert torch.equal(y.float(), expected)
if rank == 0:
    print(f"correct on {dist.get_world_size()} ranks")
