"""What one chip has and another lacks. Each built-in profile lists its own."""

from typing import NamedTuple


class Features(NamedTuple):
    # Cores
    # It has vector functions and registers, on which its memory-vector calls are built.
    register_unit: bool = False
    mutexes: bool = False  # Pipes can hand a buffer over with a mutex.
    # A cross-core wait stalls one pipe, and flag mode 4 joins single cores.
    per_pipe_flag_waits: bool = False
    cube_scalar_events: bool = False  # A cube core has events to and from its scalar pipe.
    core_groups: bool = False  # It has GroupBarrier and CubeResGroupHandle.
    nanosecond_counter: bool = False  # GetSystemCycle counts at 1 GHz rather than at 50 MHz.
    spare_allocation_block: bool = False  # aclrtMalloc adds 32 bytes to each allocation.

    # Arithmetic
    flushes_subnormals: bool = False  # Exp, Ln, Sqrt, Div and their like take subnormals as zero.
    fused_multiply_add: bool = False  # The product in Axpy and its like is not rounded by itself.
    # NaN compares as unequal to everything, and a float that is rounded to a whole zero keeps its
    # sign.
    ieee_special_values: bool = False
    # SetCtrlSpr has more bits than 48, among them one that lets each conversion choose saturation.
    wide_control_register: bool = False
    scalar_atomics: bool = False  # Scalar code can update a word of GM atomically.

    # Copies
    cube_reaches_ub: bool = False  # UB has direct paths to and from its cube core's memories.
    l1_to_gm: bool = False  # A copy can go from L1 to GM.
    # Copies count bytes: they have long and negative strides, a compact mode, and padding in L1.
    byte_copies: bool = False

    # Matmul
    column_major_matmul: bool = False  # Its operands may be column-major in GM.
    # Operands in L1 are NZ, may follow the org shape, and may include a bias.
    org_shapes_in_l1: bool = False
    long_matmul_strides: bool = False  # Rows may be more than 65535 elements apart.
    # A vector core keeps its settings until Iterate, and needs no workspace for it.
    staged_matmul_calls: bool = False
    quant_shift: bool = False  # A quant word can ask for a shift before the scale.

    # Hccl
    ccu: bool = False  # It has the CCU server, and its AI CPU server ignores Init.
    aicpu_windows: bool = False  # The AI CPU server offers windows and BatchWrite.
    # BatchWrite has queues, and counts bytes in a limited number of records.
    hccl_queues: bool = False
    fine_grained_all_to_all: bool = False  # AlltoAllV can hand over a few ranks' blocks at a time.
    step_size: bool = False  # The host's tiling accepts a step size.
    all_to_all_v: bool = False  # A kernel can call AlltoAllV.
    kernel_algorithms: bool = False  # A tiling can choose an algorithm other than the full mesh.
    group_sync: bool = False  # One group's tasks can wait for another's.
    status_window: bool = False  # The context lists a status window for each rank.
    # Collectives know 8-bit floats, and ReduceScatter can widen its result.
    fp8_collectives: bool = False
    wide_reductions: bool = False  # Host code can reduce float64 and uint64, and average integers.
    one_shot_all_reduce: bool = False  # A small AllReduce takes one step.
    rings_across_servers: bool = False  # A few servers are joined by a ring rather than by NHR.
    pipeline_across_servers: bool = False  # A long collective overlaps its two levels.
    two_level_all_to_all: bool = False  # A kernel's AlltoAll goes within servers first.
