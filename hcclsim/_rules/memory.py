"""Rules about addresses, contents and races."""

from hcclsim._rules.rule import Example, Rule

OUT_OF_BOUNDS = Rule(
    "out-of-bounds",
    "error",
    "An access goes outside its allocation in GM, or past the end of a local memory such as UB.",
    "In GM, the access silently hits a neighbouring allocation, or faults. Past the end of a local "
    "memory, it faults (inferred).",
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
    "An access ends just past its array, within the padding that the allocator adds.",
    "aclrtMalloc rounds a size up to a multiple of 32 bytes, and adds 32 more on the A2 and A3. So "
    "the access is harmless, unless the array is a slice of a larger one.",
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
    "An access goes outside the local buffer that its tensor was given.",
    "The access silently reads or overwrites the next buffer.",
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
    "A core's buffers add up to more than its local memory holds.",
    "The first access past the end of the memory faults (inferred).",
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
    "A local address is not a multiple of 32 bytes, or a GM address is not a multiple of its "
    "element's size.",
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
    "The TBuf keeps its old address, which may by then belong to another buffer (inferred).",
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
    "Bytes that were never given a value reach scalar code or a collective, or are left in one of "
    "the launch's arrays. Merely moving such bytes is harmless, even through a window or a "
    "workspace.",
    "Local memory holds whatever the last kernel left in it, so the results vary from run to run.",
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
    "Two instructions of one core touch the same bytes, at least one of them writes, and nothing "
    "orders them.",
    "Pipes run at once, and even two copies on one pipe can overlap, so the data depends on "
    "timing.",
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
    "Two cores touch the same bytes of GM, at least one of them writes, and nothing orders them.",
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
    "A copy, another core or another rank uses bytes that SetValue has written only to one core's "
    "data cache.",
    "The cache is not coherent, so the reader gets the old bytes from GM.",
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
    "GetValue reads an element from the data cache, although the element has changed in GM since "
    "it was cached.",
    "GetValue returns the old value. A polling loop therefore never sees the change.",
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
    "SetValue writes to a 64-byte cache line, and something else writes to other bytes of the same "
    "line.",
    "The whole line is written back to GM, so the other writer's bytes can be lost, depending on "
    "timing.",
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
    "Two accesses touch the same bytes of a rank's window, at least one of them writes, and "
    "nothing orders them.",
    "A window keeps its contents between launches and does not order its accesses, so data and "
    "flags are lost at random.",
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
    "A flag is copied to a window right after the data that it announces, with no barrier between "
    "the two copies.",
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
