"""Rules about event flags, queues and synchronisation between cores."""

from hcclsim._rules.rule import Example, Rule

FLAG_NEVER_SET = Rule(
    "flag-never-set",
    "error",
    "WaitFlag has no SetFlag of the same event and id.",
    "The pipe stalls until the kernel times out.",
    Example(
        "vector",
        """
          asc.set_flag(HardEvent.MTE2_V, 0)
        ! asc.wait_flag(HardEvent.MTE2_V, 1)
        + asc.wait_flag(HardEvent.MTE2_V, 0)
        """,
    ),
    fatal=True,
)

FLAG_SET_TWICE = Rule(
    "flag-set-twice",
    "error",
    "SetFlag raises a flag that is still raised.",
    "Undefined: a flag is one bit, so a second wait or a later full barrier hangs.",
    Example(
        "vector",
        """
          pipe, event = asc.TPipe(), HardEvent.MTE2_V
        - ids = [pipe.fetch_event_id(event) for _ in range(2)]
        + ids = [pipe.alloc_event_id(event) for _ in range(2)]
          for i in ids:
        >     asc.set_flag(event, i)
          for i in ids:
              asc.wait_flag(event, i)
        """,
    ),
)

FLAG_LEFT_SET = Rule(
    "flag-left-set",
    "error",
    "An event flag or a cross-core flag is set and never waited for, or a tensor is left queued.",
    "The flag outlives the kernel, and lets a wait in the next one pass too early.",
    Example(
        "vector",
        """
        > asc.set_flag(HardEvent.V_MTE2, 0)
        + asc.wait_flag(HardEvent.V_MTE2, 0)
        """,
    ),
)

BAD_EVENT_ID = Rule(
    "bad-event-id",
    "error",
    "An event id is above 7, or a mutex id above 31.",
    "It collides with another id (inferred).",
    Example(
        "vector",
        """
        - event_id = 8
        + event_id = 0
        > asc.set_flag(HardEvent.MTE2_V, event_id)
        > asc.wait_flag(HardEvent.MTE2_V, event_id)
        """,
    ),
)

EVENT_ID_CLASH = Rule(
    "event-id-clash",
    "warning",
    "A hand-picked event id is 6 or 7, which are reserved, or is one that a queue holds.",
    "The two uses may consume each other's flag.",
    Example(
        "vector",
        """
        - event_id = 7
        + event_id = asc.TPipe().fetch_event_id(HardEvent.MTE2_V)
        > asc.set_flag(HardEvent.MTE2_V, event_id)
        > asc.wait_flag(HardEvent.MTE2_V, event_id)
        """,
    ),
)

EVENT_IDS_EXHAUSTED = Rule(
    "event-ids-exhausted",
    "error",
    "More than 8 ids of one event are in use, by AllocEventID or by queue buffers; or more than "
    "28 mutex ids.",
    "The kernel hangs.",
    Example(
        "vector",
        """
          pipe = asc.TPipe()
          for tile in range(10):
        >     event_id = pipe.alloc_event_id(HardEvent.MTE2_V)
        +     pipe.release_event_id(event_id, HardEvent.MTE2_V)
        """,
    ),
    fatal=True,
)

MUTEX_MISUSE = Rule(
    "mutex-misuse",
    "error",
    "A lock and its unlock are unpaired, reversed, nested on one id, or differ in pipe or mode.",
    "Undefined.",
    Example(
        "vector",
        """
          asc.Mutex.lock(0, PipeID.PIPE_MTE2)
          asc.data_copy(u, x, 64)
        + asc.Mutex.unlock(0, PipeID.PIPE_MTE2)
        > asc.Mutex.lock(0, PipeID.PIPE_V)
          asc.Mutex.unlock(0, PipeID.PIPE_V)
        """,
    ),
)

SECOND_PIPE = Rule(
    "second-tpipe",
    "error",
    "A core has two live TPipe objects.",
    "They hand out the same memory and event ids: hangs or random results.",
    Example(
        "vector",
        """
        > first = asc.TPipe()
        + first.destroy()
        > second = asc.TPipe()
        """,
    ),
)

TOO_MANY_BUFFERS = Rule(
    "too-many-buffers",
    "error",
    "A kernel makes more than 64 buffers.",
    "Undefined; TPipe's table of buffers overflows (inferred).",
    Example(
        "vector",
        """
          pipe = asc.TPipe()
        - for _ in range(33):
        + for _ in range(32):
        >     pipe.init_buffer(asc.TQue(TPosition.VECIN, 1), 2, 32)
        """,
    ),
)

QUEUE_STARVED = Rule(
    "queue-starved",
    "error",
    "AllocTensor finds no free buffer, or DeQue finds no tensor.",
    "AllocTensor spins for ever (inferred); DeQue returns an invalid tensor.",
    Example(
        "vector",
        """
          pipe, queue = asc.TPipe(), asc.TQue(TPosition.VECIN, 1)
          pipe.init_buffer(queue, 2, 256)
          for tile in range(4):
        >     t = queue.alloc_tensor(asc.float32)
        +     queue.free_tensor(t)
        """,
    ),
    fatal=True,
)

QUEUE_MISUSE = Rule(
    "queue-misuse",
    "error",
    "EnQue on a full queue, a tensor freed twice or given to another queue, or an in-place call "
    "that does not fit the depth.",
    "EnQue returns false, which kernels rarely check. The others corrupt the queue (inferred).",
    Example(
        "vector",
        """
        - pipe, queue = asc.TPipe(), asc.TQue(TPosition.VECIN, 1)
        + pipe, queue = asc.TPipe(), asc.TQue(TPosition.VECIN, 2)
          pipe.init_buffer(queue, 2, 256)
          for tile in range(2):
        >     queue.enque(queue.alloc_tensor(asc.float32))
          while queue.has_tensor_in_que():
              queue.free_tensor(queue.deque(asc.float32))
        """,
    ),
)

BAD_BUFFER_VIEW = Rule(
    "bad-buffer-view",
    "error",
    "A tensor taken from a TBuf is larger than it, or starts off a 32-byte boundary.",
    "The tensor reaches into the next buffer, or its first use faults (inferred).",
    Example(
        "vector",
        """
          pipe, scratch = asc.TPipe(), asc.TBuf(TPosition.VECCALC)
        - pipe.init_buffer(scratch, 64)
        + pipe.init_buffer(scratch, 64 * asc.float32.sizeof())
        > t = scratch.get(asc.float32, 64)
        """,
    ),
)

SYNC_UNAVAILABLE = Rule(
    "sync-unavailable",
    "error",
    "A barrier or cross-core flag does not fit the kernel's type, or its number of blocks.",
    "Synchronisation is off in AIV_ONLY and AIC_ONLY kernels. Waiting for absent cores hangs.",
    Example(
        "job",
        """
        - @asc.jit(kernel_type=asc.KernelType.AIV_ONLY)
        + @asc.jit(kernel_type=asc.KernelType.MIX_AIV_1_0)
          def kernel():
        >     asc.sync_all()
          kernel[4]()
        """,
    ),
)

BAD_SYNC_WORKSPACE = Rule(
    "bad-sync-workspace",
    "error",
    "The software SyncAll, IBSet, WaitPreBlock or a GroupBarrier has a workspace that is too "
    "small or not prepared, or names too many cores.",
    "Cores are released early, or hang (inferred).",
    Example(
        "vector",
        """
        - flags = x.reinterpret_cast(asc.int32)  # all ones
        + flags = y.reinterpret_cast(asc.int32)  # all zeros
        > asc.sync_all(flags, u.reinterpret_cast(asc.int32))
        """,
        blocks=2,
    ),
)

FLAG_COUNTER_OVERFLOW = Rule(
    "flag-counter-overflow",
    "error",
    "A cross-core flag can be set 16 times before it is waited for.",
    "Its counter holds 15, so the kernel faults or hangs when the receiver falls that far behind.",
    Example(
        "vector",
        """
          for tile in range(16):
              if asc.ascend_is_aic():
        >         asc.cross_core_set_flag(0, 2, PipeID.PIPE_FIX)
        +         asc.cross_core_wait_flag(1)
              else:
                  asc.cross_core_wait_flag(0)
        +         asc.cross_core_set_flag(1, 2, PipeID.PIPE_MTE3)
        """,
        kernel_type="MIX_AIC_1_2",
    ),
)

BAD_FLAG_ID = Rule(
    "bad-flag-id",
    "error",
    "A cross-core flag id is above 15.",
    "Only the low four bits count, so it aliases another flag.",
    Example(
        "vector",
        """
        - flag = 16
        + flag = 8
        > asc.cross_core_set_flag(flag, 0, PipeID.PIPE_MTE3)
        > asc.cross_core_wait_flag(flag)
        """,
        blocks=2,
        kernel_type="MIX_AIV_1_0",
    ),
)

FLAG_ID_CLASH = Rule(
    "flag-id-clash",
    "warning",
    "A cross-core flag id is shared with SyncAll or Matmul, or with a pending set in another mode.",
    "The two uses may consume each other's counts.",
    Example(
        "vector",
        """
        - flag = 14
        + flag = 8
          asc.sync_all()
        > asc.cross_core_set_flag(flag, 0, PipeID.PIPE_MTE3)
        > asc.cross_core_wait_flag(flag)
        """,
        blocks=2,
        kernel_type="MIX_AIV_1_0",
    ),
)
