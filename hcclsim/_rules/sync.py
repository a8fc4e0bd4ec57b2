"""Rules about event flags, queues and synchronisation between cores."""

from hcclsim._rules.rule import Example, Rule

FLAG_NEVER_SET = Rule(
    "flag-never-set",
    "error",
    "A WaitFlag has no SetFlag with the same event and id.",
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
    "SetFlag sets an event flag that is already set, because nothing has waited for it yet.",
    "The behaviour is undefined. A flag is one bit, so the second wait, or a later full barrier, "
    "hangs.",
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
    "An event flag or a cross-core flag is set and never waited for, or a tensor is left in a "
    "queue.",
    "The flag stays set after the kernel, and lets a wait in the next kernel pass too early.",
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
    "An event id is above 7, or a mutex id is above 31.",
    "The id collides with another one (inferred).",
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
    "An event id that the kernel chose itself is reserved, or is in use by a queue. The reserved "
    "ids are 6 and 7.",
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
    "A kernel needs more than 8 ids of one event, or more than 28 mutex ids. Both AllocEventID and "
    "the buffers of queues take event ids.",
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
    "A mutex's lock and unlock do not pair up. One of them is missing, or they come in the wrong "
    "order, or two locks of one id are nested, or the two calls differ in their pipe or mode.",
    "The behaviour is undefined.",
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
    "A core has two TPipe objects at the same time.",
    "Both hand out the same memory and the same event ids, so the kernel hangs or gives random "
    "results.",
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
    "The behaviour is undefined, because TPipe's table of buffers overflows (inferred).",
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
    "AllocTensor finds no free buffer, or DeQue finds no tensor in the queue.",
    "AllocTensor spins for ever (inferred). DeQue returns an invalid tensor.",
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
    "A queue is used in a way that its state or its depth does not allow. Examples are an EnQue on "
    "a full queue, a tensor that is freed twice or given to another queue, and an in-place call on "
    "a queue whose depth is not 0.",
    "On a full queue, EnQue returns false, which kernels rarely check. The other mistakes corrupt "
    "the queue (inferred).",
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
    "A tensor that is taken from a TBuf is larger than the TBuf, or does not start on a 32-byte "
    "boundary.",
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
    "A barrier or a cross-core flag cannot work in this type of kernel, or with this many blocks.",
    "Synchronisation between cores is switched off in AIV_ONLY and AIC_ONLY kernels. A wait for "
    "cores that are not running hangs.",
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
    "The software SyncAll, IBSet, WaitPreBlock or a GroupBarrier is given a bad workspace, or too "
    "many cores. A workspace is bad if it is too small or has not been initialised.",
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
    "Nothing stops a cross-core flag from being set 16 times before it is waited for.",
    "The flag's counter holds at most 15, so the kernel faults or hangs if the receiver falls that "
    "far behind.",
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
    "Only the low four bits of the id count, so it refers to another flag.",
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
    "A cross-core flag id is also in use by SyncAll or Matmul, or has a pending set in another "
    "mode.",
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
