"""Rules about addresses, contents and races."""

from hcclsim._rules.rule import Example, Rule

OUT_OF_BOUNDS = Rule(
    "out-of-bounds",
    "error",
    "An access leaves its GM allocation, or the local memory.",
    "In GM it silently hits a neighbour, or faults. Beyond a local memory it faults (inferred).",
    Example(
        "vector",
        """
        ! asc.data_copy(u, x[224], 64)
        + asc.data_copy(u, x[224], 32)
        """,
    ),
    fatal=True,
)

ROUNDED_OVERRUN = Rule(
    "rounded-overrun",
    "warning",
    "An access ends just past its array, within the bytes that the allocator adds.",
    "aclrtMalloc rounds a size up to 32 bytes, and adds 32 more on the A2 and A3. So it is "
    "harmless, unless the array is a slice of a larger one.",
    Example(
        "vector",
        """
        ! asc.data_copy(u, x[232], 32)
        + asc.data_copy(u, x[224], 32)
        """,
        options={"chip": "A3"},
    ),
)

BUFFER_OVERRUN = Rule(
    "buffer-overrun",
    "error",
    "An access leaves the local buffer that its tensor was given.",
    "It silently reads or overwrites the next buffer.",
    Example(
        "vector",
        """
          pipe, queue = asc.TPipe(), asc.TQue(TPosition.VECIN, 1)
        - pipe.init_buffer(queue, 1, 16)
        + pipe.init_buffer(queue, 1, 16 * asc.float32.sizeof())
        > asc.data_copy(queue.alloc_tensor(asc.float32), x, 16)
        """,
    ),
)

LOCAL_MEMORY_FULL = Rule(
    "local-memory-full",
    "error",
    "A core's buffers add up to more than its local memory.",
    "The first access beyond the memory faults (inferred).",
    Example(
        "vector",
        """
          pipe, queue = asc.TPipe(), asc.TQue(TPosition.VECIN, 1)
        ! pipe.init_buffer(queue, 2, 128 * 1024)
        + pipe.init_buffer(queue, 2, 64 * 1024)
        """,
    ),
    fatal=True,
)

MISALIGNED = Rule(
    "misaligned",
    "error",
    "A local address is not a multiple of 32 bytes, or a GM address not of its element's size.",
    "The core raises an exception (inferred).",
    Example(
        "vector",
        """
        ! asc.data_copy(u[4], x, 32)
        + asc.data_copy(u[8], x, 32)
        """,
    ),
)

USE_AFTER_RESET = Rule(
    "use-after-reset",
    "error",
    "A TBuf is used after its TPipe's Reset, and has not been given memory again.",
    "It keeps its old address, which now may belong to another buffer (inferred).",
    Example(
        "vector",
        """
          pipe, scratch = asc.TPipe(), asc.TBuf()
          pipe.init_buffer(scratch, 256)
          pipe.reset()
        + pipe.init_buffer(scratch, 256)
        > scratch.get(asc.float32)
        """,
    ),
)

USE_AFTER_FREE = Rule(
    "use-after-free",
    "error",
    "A queue's tensor is used after FreeTensor.",
    "The access races with the buffer's next owner (inferred).",
    Example(
        "vector",
        """
          pipe, queue = asc.TPipe(), asc.TQue(TPosition.VECOUT, 1)
          pipe.init_buffer(queue, 1, 256)
          t = queue.alloc_tensor(asc.float32)
        - queue.free_tensor(t)
        > asc.duplicate(t, 0.0, 64)
        + queue.free_tensor(t)
        """,
    ),
)

UNINITIALISED_DATA = Rule(
    "uninitialised-data",
    "error",
    "Bytes that were never given a value reach scalar code or a collective, or are left in an "
    "array. Moving them is harmless, also through a window or a workspace.",
    "Local memory holds whatever the last kernel left, so the results vary.",
    Example(
        "vector",
        """
        - asc.duplicate(u, 1.0, 60)
        + asc.duplicate(u, 1.0, 64)
          asc.pipe_barrier(PipeID.PIPE_ALL)
        > asc.data_copy(y, u, 64)
        """,
    ),
)

PIPE_RACE = Rule(
    "pipe-race",
    "error",
    "Two instructions of one core touch the same bytes, one writes, and nothing orders them.",
    "Pipes run at once, and even copies on one pipe overlap, so the data depends on timing.",
    Example(
        "vector",
        """
        > asc.data_copy(u, x, 64)
        + asc.set_flag(HardEvent.MTE2_MTE3)
        + asc.wait_flag(HardEvent.MTE2_MTE3)
        > asc.data_copy(y, u, 64)
        """,
    ),
)

CORE_RACE = Rule(
    "core-race",
    "error",
    "Two cores touch the same bytes of GM, one writes, and nothing orders them.",
    "The data depends on which core is faster.",
    Example(
        "vector",
        """
          asc.duplicate(u, core, 64)
          asc.pipe_barrier(PipeID.PIPE_ALL)
        > asc.data_copy(y[64 * core], u, 64)
        + asc.sync_all()
        > asc.data_copy(v, y[64 * (1 - core)], 64)
        """,
        blocks=2,
        kernel_type="MIX_AIV_1_0",
    ),
)

UNFLUSHED_WRITE = Rule(
    "unflushed-write",
    "error",
    "Bytes that SetValue left in one core's data cache are used by a copy, a core or a rank.",
    "The cache is not coherent, so they see the old bytes.",
    Example(
        "vector",
        """
          if core == 0:
        >     y.set_value(0, 1.0)
        +     asc.data_cache_clean_and_invalid(y)
          asc.sync_all()
        > y.get_value(0)
        """,
        blocks=2,
        kernel_type="MIX_AIV_1_0",
    ),
)

STALE_CACHE_LINE = Rule(
    "stale-cache-line",
    "error",
    "GetValue hits a cached line, although the element has changed in GM since.",
    "It returns the old value, for ever if it is in a polling loop.",
    Example(
        "vector",
        """
        > y.get_value(0)
          asc.duplicate(u, 1.0, 64)
          asc.pipe_barrier(PipeID.PIPE_ALL)
          asc.data_copy(y, u, 64)
          asc.pipe_barrier(PipeID.PIPE_ALL)
        + asc.data_cache_clean_and_invalid(y)
        > y.get_value(1)
        """,
    ),
)

CACHE_LINE_CLASH = Rule(
    "cache-line-clash",
    "error",
    "SetValue dirties a 64-byte line that something else writes too.",
    "The whole line is written back, so the other's bytes are lost, depending on timing.",
    Example(
        "vector",
        """
        ! y.set_value(core, 1.0)
        + y.set_value(16 * core, 1.0)
        """,
        blocks=2,
    ),
)

WINDOW_RACE = Rule(
    "window-race",
    "error",
    "Two accesses touch the same bytes of a rank's window, one writes, and nothing orders them.",
    "Windows outlive a launch and give no ordering, so data and flags are lost at random.",
    Example(
        "hccl",
        """
          rank = hccl.get_rank_id()
          own, peer = (gm(hccl.get_windows_in_addr(r).cast(asc.int32)) for r in (rank, 1 - rank))
        > asc.write_gm_by_pass_dcache(peer, 42)
        + asc.write_gm_by_pass_dcache(peer[16], 1)
        + while asc.read_gm_by_pass_dcache(own[16]) != 1:
        +     pass
        > asc.read_gm_by_pass_dcache(own)
          hccl.finalize()
        """,
        ranks=2,
        options={"chip": "A3"},
    ),
)

FLAG_OVERTAKES_DATA = Rule(
    "flag-overtakes-data",
    "warning",
    "A flag is copied to a window right after its data, with no barrier on their pipe.",
    "Copies on one pipe may overlap, so the flag can arrive first (inferred).",
    Example(
        "hccl",
        """
          window = gm(hccl.get_windows_in_addr(1).cast(asc.int32))
          ones = asc.LocalTensor(asc.int32, TPosition.VECOUT, 0, 64)
          if hccl.get_rank_id() == 0:
              asc.duplicate(ones, 1, 64)
              asc.pipe_barrier(PipeID.PIPE_ALL)
        >     asc.data_copy(window, ones, 64)
        +     asc.pipe_barrier(PipeID.PIPE_MTE3)
              asc.data_copy(window[64], ones, 8)
          else:
              while asc.read_gm_by_pass_dcache(window[64]) != 1:
                  pass
        >     asc.data_copy(ones, window, 64)
          hccl.finalize()
        """,
        ranks=2,
        options={"chip": "A3"},
    ),
)
