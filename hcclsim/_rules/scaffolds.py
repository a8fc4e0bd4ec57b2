"""The jobs around the rules' examples. An example fills the `...` line of one."""

import re
import textwrap
from typing import NamedTuple

from hcclsim._rules.project_scaffold import job_with_hole
from hcclsim._rules.rule import Example


class Scaffold(NamedTuple):
    setting: str  # What a reader must know to follow an example.
    code: str


_IMPORTS = """\
import numpy as np

import hcclsim
from hcclsim import asc, host, reg
from hcclsim.asc import CubeFormat, HardEvent, PipeID, TPosition

world = hcclsim.world()


def gm(address):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(address)
    return tensor

"""

_HCCL_TILING = """
FP32, SUM = asc.HcclDataType.HCCL_DATA_TYPE_FP32, asc.HcclReduceOp.HCCL_REDUCE_SUM
CMD = asc.HcclCMDType


class Tiling(asc.Struct):
    init: asc.Mc2InitTiling
    reduce: asc.Mc2CcTiling
    gather: asc.Mc2CcTiling


REDUCE, GATHER = asc.offsetof(Tiling, "reduce"), asc.offsetof(Tiling, "gather")
tiling = Tiling()
"""

_HCCL_FILL = """
config = host.Mc2CcTilingConfig(world.name, CMD.HCCL_CMD_ALLREDUCE, "AllReduce=level0:ring")
config.get_tiling(tiling.init)
config.get_tiling(tiling.reduce)
config.set_op_type(CMD.HCCL_CMD_ALLGATHER)
config.set_alg_config("AllGather=level0:ring")
config.get_tiling(tiling.gather)

"""

_HCCL_KERNEL = """
@asc.jit(kernel_type=asc.KernelType.KERNEL_TYPE)
def kernel(x, y, tiling):
"""

_HCCL_START = """\
    hccl = asc.Hccl()
    hccl.init_v2(asc.get_hccl_context(0), tiling)
    hccl.set_cc_tiling_v2(REDUCE)
    hccl.set_cc_tiling_v2(GATHER)
"""

_HCCL_LAUNCH = """

kernel[BLOCKS](np.ones(256, np.float32), np.zeros(256, np.float32), tiling)
"""

_HCCL_TERMS = (
    "x and y are GM addresses of 256 floats each. REDUCE and GATHER are the offsets of the "
    "tiling's entries for AllReduce and AllGather."
)

_CUBE_TILER = """
half = asc.MatmulType(TPosition.GM, CubeFormat.ND, asc.float16)
tiling = asc.TCubeTiling()
tiler = host.MatmulApiTiling(host.get_ascendc_platform())
for set_type in (tiler.set_a_type, tiler.set_b_type, tiler.set_c_type, tiler.set_bias_type):
    set_type(TPosition.GM, CubeFormat.ND, asc.float16)
tiler.set_shape(64, 64, 64)
"""

_CUBE_KERNEL = """

@asc.jit(kernel_type=asc.KernelType.KERNEL_TYPE)
def kernel(a, b, c, tiling):
    a, b, c = gm(a), gm(b), gm(c)
    pipe, mm = asc.TPipe(), asc.Matmul(half, half, half)
    asc.register_matmul(pipe, asc.get_sys_workspace(), mm, tiling)
"""

_CUBE_LAUNCH = """

kernel[BLOCKS](*(np.ones((64, 64), np.float16) for _ in range(3)), tiling)
"""

SCAFFOLDS = {
    "job": Scaffold("This is host code, and world is hcclsim.world().", "\n...\n"),
    "torch": Scaffold(
        "This is a PyTorch script. x and y are npu tensors of 8 floats, and hcom is the default "
        "group's communicator name.",
        """
import torch
import torch.distributed as dist
import torch_npu

torch.npu.set_device(world.rank)
dist.init_process_group("hccl")
x, y = torch.ones(8).npu(), torch.ones(8).npu()
hcom = dist.group.WORLD._get_backend(x.device).get_hccl_comm_name(world.rank)
...
""",
    ),
    "tiling function": Scaffold(
        "This is C++, at the end of an operator's tiling function. The operator has one input, "
        "whose length is 64, and one Float attribute. tiling points to the tiling struct, whose "
        "last member is counts[4]. The kernel handles the tiling key 1.",
        job_with_hole("TILING FUNCTION"),
    ),
    "c++ kernel": Scaffold("This is C++, in a kernel.", job_with_hole("KERNEL'S BODY")),
    "kernel's result": Scaffold(
        "This is C++, in an operator's kernel. Its output y has 64 floats.",
        job_with_hole("KERNEL'S RESULT"),
    ),
    "op def": Scaffold("This is C++, in an OpDef's constructor.", job_with_hole("OP DEF")),
    "kernel's tiling": Scaffold(
        "This is C++, in a kernel's source. The host's struct has length before tail.",
        job_with_hole("KERNEL'S TILING"),
    ),
    "vector": Scaffold(
        "This is a kernel. x and y are GlobalTensors of 256 floats, u and v are LocalTensors of "
        "64 floats, and core is the block index.",
        """
@asc.jit(kernel_type=asc.KernelType.KERNEL_TYPE)
def kernel(x, y):
    x, y, core = gm(x), gm(y), asc.get_block_idx()
    u, v = (asc.LocalTensor(asc.float32, TPosition.VECIN, at, 64) for at in (4096, 4352))
    ...


kernel[BLOCKS](np.ones(256, np.float32), np.zeros(256, np.float32))
""",
    ),
    "hccl": Scaffold(
        f"This is a kernel that has initialised hccl and selected both tilings. {_HCCL_TERMS}",
        f"{_HCCL_TILING}{_HCCL_FILL}{_HCCL_KERNEL}{_HCCL_START}    ...\n{_HCCL_LAUNCH}",
    ),
    "hccl set-up": Scaffold(
        f"This is a kernel. {_HCCL_TERMS}",
        f"{_HCCL_TILING}{_HCCL_FILL}{_HCCL_KERNEL}    ...\n{_HCCL_LAUNCH}",
    ),
    "hccl host": Scaffold(
        "This is host code. The tiling has the members init, reduce and gather.",
        f"{_HCCL_TILING}...\n",
    ),
    "hccl tiling": Scaffold(
        "This is host code that fills a tiling. A kernel then selects tiling.reduce, and runs one "
        "AllReduce.",
        f"""{_HCCL_TILING}...

{_HCCL_KERNEL}    hccl = asc.Hccl()
    hccl.init_v2(asc.get_hccl_context(0), tiling)
    hccl.set_cc_tiling_v2(REDUCE)
    hccl.all_reduce(x, y, 64, FP32, SUM, commit=True)
    hccl.finalize()
{_HCCL_LAUNCH}""",
    ),
    "ccu": Scaffold(
        "This is a kernel whose hccl uses the CCU server. Its tiling describes an AllReduce that "
        "sums floats. x and y are GM addresses of 256 floats each.",
        f"""{_HCCL_TILING}config = host.Mc2CcTilingConfig(world.name, 2, "", SUM, FP32, FP32)
config.get_tiling(tiling.init)
config.get_tiling(tiling.reduce)

{_HCCL_KERNEL}    hccl = asc.Hccl(asc.HcclServerType.HCCL_SERVER_TYPE_CCU)
    hccl.init_v2(asc.get_hccl_context(0), tiling)
    hccl.set_cc_tiling_v2(REDUCE)
    ...
{_HCCL_LAUNCH}""",
    ),
    "batch write": Scaffold(
        "This is a kernel whose hccl has one BatchWrite queue. x and y are GM addresses of 1024 "
        "bytes each, and records is the address of 8 uint64 zeros.",
        """
class Tiling(asc.Struct):
    init: asc.Mc2InitTiling
    write: asc.Mc2CcTiling


tiling = Tiling()
command = asc.HcclCMDType.HCCL_CMD_BATCH_WRITE
config = host.Mc2CcTilingConfig(world.name, command, "BatchWrite=level0:fullmesh")
config.set_queue_num(1)
config.set_comm_block_num(1)
config.get_tiling(tiling.init)
config.get_tiling(tiling.write)


@asc.jit
def kernel(x, y, records, tiling):
    hccl = asc.Hccl()
    hccl.init_v2(asc.get_hccl_context(0), tiling)
    hccl.set_cc_tiling_v2(asc.offsetof(Tiling, "write"))
    ...


kernel[BLOCKS](np.ones(128), np.zeros(128), np.zeros(8, np.uint64), tiling)
""",
    ),
    "matmul": Scaffold(
        "This is a kernel. a, b and c are GlobalTensors of 64 x 64 halves, and mm is a Matmul that "
        "has been registered with a tiling for them.",
        f"{_CUBE_TILER}tiler.enable_bias(True)\ntiler.get_tiling(tiling)\n{_CUBE_KERNEL}    ...\n"
        f"{_CUBE_LAUNCH}",
    ),
    "matmul tiling": Scaffold(
        "This is host code. tiler has been given the types and the shape of a 64 x 64 x 64 product "
        "of halves. A kernel then uses tiling to compute that product.",
        f"""{_CUBE_TILER}...
{_CUBE_KERNEL}    mm.set_tensor_a(a)
    mm.set_tensor_b(b)
    mm.iterate_all(c)
{_CUBE_LAUNCH}""",
    ),
    "vector function": Scaffold(
        "This is a vector function. src and dst are LocalTensors of 1024 floats, r is a "
        "vector_float, and mask selects all lanes.",
        """
@reg.simd_vf
def function(dst, src):
    r, mask = reg.vector_float(), reg.asc_create_mask_b32(reg.PAT_ALL)
    ...


@asc.jit
def kernel():
    src, dst = (asc.LocalTensor(asc.float32, TPosition.VECIN, at, 1024) for at in (0, 4096))
    asc.duplicate(src, 1.0, 1024)
    function(dst, src)


kernel[BLOCKS]()
""",
    ),
}


def setting(example: Example) -> str:
    """The sentences that introduce an example: its options, and the code around it."""
    scaffold = SCAFFOLDS[example.scaffold]
    text = f"The example runs with `{example.flags()}`. {scaffold.setting}"
    if "KERNEL_TYPE" not in scaffold.code:
        return text
    blocks = "1 block" if example.blocks == 1 else f"{example.blocks} blocks"
    return f"{text} The kernel's type is {example.kernel_type}, and it has {blocks}."


def program(example: Example, repaired: bool) -> str:
    """One version of an example, as a whole job."""
    code = SCAFFOLDS[example.scaffold].code
    code = code.replace("KERNEL_TYPE", example.kernel_type).replace("BLOCKS", str(example.blocks))
    before, _, after = code.partition("...\n")
    head = before.rstrip(" ")
    body = textwrap.indent("\n".join(example.lines(repaired)) + "\n", before[len(head) :])
    if example.reported_at and not repaired:
        after = re.sub(f"({re.escape(example.reported_at)}.*)", r"\1  # reported", after)
    return _IMPORTS + head + body + after
