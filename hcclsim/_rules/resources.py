"""Rules about buffer pools, library synchronisation and debugging calls."""

from hcclsim._rules.rule import Example, Rule

POOL_OVERFLOW = Rule(
    "pool-overflow",
    "error",
    "A buffer does not fit in its TBufPool, or the pool makes more buffers than its bufIDSize "
    "allows.",
    "Nothing is checked, so the buffer overlaps its neighbours, or the pool's table overflows.",
    Example(
        "vector",
        """
          pipe, pool = asc.TPipe(), asc.TBufPool(TPosition.VECCALC)
        - pipe.init_buf_pool(pool, 256)
        + pipe.init_buf_pool(pool, 2 * 256)
        > pool.init_buffer(asc.TQue(TPosition.VECIN, 1), 2, 256)
        """,
    ),
)

POOL_NOT_RESET = Rule(
    "pool-not-reset",
    "warning",
    "A kernel switches from one TBufPool to another that shares its memory, without calling Reset.",
    "Nothing makes the writes through the second pool wait for the reads through the first.",
    Example(
        "vector",
        """
          pipe = asc.TPipe()
          first, second = asc.TBufPool(TPosition.VECIN), asc.TBufPool(TPosition.VECIN)
          pipe.init_buf_pool(first, 256)
          pipe.init_buf_pool(second, 256, first)
          for pool in (first, second):
              pool.init_buffer(queue := asc.TQue(TPosition.VECIN, 1), 1, 256)
        >     queue.free_tensor(queue.alloc_tensor(asc.float32))
        +     pool.reset()
        """,
    ),
)

SPM_OVERRUN = Rule(
    "spm-overrun",
    "error",
    "WriteSpmBuffer or ReadSpmBuffer goes past the size that InitSpmBuffer was given.",
    "Nothing is checked, so the access reaches whatever follows in GM, such as another core's "
    "share.",
    Example(
        "vector",
        """
          pipe = asc.TPipe()
        - pipe.init_spm_buffer(y, 64)
        + pipe.init_spm_buffer(y, 64 * asc.float32.sizeof())
          asc.data_copy(u, x, 64)
        > pipe.write_spm_buffer(u, 64)
        """,
    ),
)

SYNC_OUT_OF_TURN = Rule(
    "sync-out-of-turn",
    "error",
    "NotifyNextBlock has no WaitPreBlock before it, or more cores use a GroupBarrier than it was "
    "made for.",
    "The cores are not ordered, so results vary from run to run, or a wait hangs.",
    Example(
        "vector",
        """
          turns, own = y.reinterpret_cast(asc.int32), u.reinterpret_cast(asc.int32)
          asc.init_determine_compute_workspace(turns, own)
        + asc.wait_pre_block(turns, own)
        > asc.notify_next_block(turns, own)
        """,
        blocks=2,
    ),
)

TASK_SYNC_UNPAIRED = Rule(
    "task-sync-unpaired",
    "warning",
    "SetNextTaskStart or WaitPreTaskEnd is not called exactly once on every core.",
    "As part of a SuperKernel, the kernel hangs. Elsewhere the calls do nothing.",
    Example(
        "vector",
        """
        - if asc.get_block_idx() == 0:
        !     asc.set_next_task_start()
        + asc.set_next_task_start()
        """,
        blocks=2,
    ),
)

DUMP_TOO_LARGE = Rule(
    "dump-too-large",
    "warning",
    "One DumpTensor or DumpAccChkPoint is given more than 30 KiB.",
    "The call prints nothing.",
    Example(
        "vector",
        """
          asc.duplicate(big := asc.LocalTensor(asc.float32, TPosition.VECIN, 0, 8192), 0, 8192)
        ! asc.dump_tensor(big, 1, 8192)
        + asc.dump_tensor(big, 1, 8)
        """,
    ),
)

WATCHED_ACCESS = Rule(
    "watched-access",
    "error",
    "An access hits a range that CheckLocalMemoryIA watches, or the watch is still on when the "
    "kernel ends.",
    "The core raises an exception, in this kernel or in the next one.",
    Example(
        "vector",
        """
          watch = asc.CheckLocalMemoryIAParam(0, 129, 135, is_vector_write=True, is_enable=True)
          asc.check_local_memory_ia(watch)  # u lies in blocks 128 to 135
        ! asc.duplicate(u, 0, 64)
        + asc.duplicate(u, 0, 16)
          asc.check_local_memory_ia(asc.CheckLocalMemoryIAParam())
        """,
        options={"chip": "A2"},
    ),
)

SIZE_NEVER_GIVEN = Rule(
    "size-never-given",
    "warning",
    "GetSize is called on a GlobalTensor whose SetGlobalBuffer was given no size.",
    "The vendor's page says that GetSize returns 0, but users have seen other values.",
    Example(
        "vector",
        """
          rest = asc.GlobalTensor()
        - rest.set_global_buffer(x.get_phy_addr(64))
        + rest.set_global_buffer(x.get_phy_addr(64), 192)
        > count = rest[8].get_size()
        """,
    ),
)
