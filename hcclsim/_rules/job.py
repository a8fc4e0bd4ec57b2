"""Rules about a whole job or launch."""

from hcclsim._rules.rule import Example, Rule

COMPILE_ERROR = "compile-error"
INTERNAL_ERROR = "internal-error"
NODE_LOST = "node-lost"
# Errors that are no fault of the job's, and so have no example.
MISHAPS = {
    COMPILE_ERROR: "The host's compiler rejects C++ code. The report shows the compiler's message.",
    INTERNAL_ERROR: "hcclsim itself has failed. Please report it, with the traceback.",
    NODE_LOST: "A node or the coordinator never joined, was killed, froze, or cannot be reached.",
}

DEADLOCK = Rule(
    "deadlock",
    "error",
    "Cores, Hccl servers or ranks wait for each other, or for one that has already finished.",
    "Everything that waits spins until a timeout ends the job, by default after 1836 seconds.",
    Example(
        "vector",
        """
        - if core < 3:
        !     asc.sync_all()
        + asc.sync_all()
        """,
        blocks=4,
        kernel_type="MIX_AIV_1_0",
    ),
    fatal=True,
)

RANK_FAILED = Rule(
    "rank-failed",
    "error",
    "A rank raised an exception, exited with a non-zero status, or was killed.",
    "The other ranks wait for it in their next collective until they time out.",
    Example(
        "job",
        """
        ! share = 8 // world.rank
        + share = 8 // world.size
          world.barrier()
        """,
        ranks=2,
    ),
    fatal=True,
)

TIMEOUT = Rule(
    "timeout",
    "error",
    "The job ran for longer than --timeout allows. The option is there for endless loops that "
    "hcclsim cannot prove to be endless.",
    "The kernel runs until the runtime's own timeout kills it.",
    Example(
        "vector",
        """
          done = 0
        ! while done != 100: done += 64
        + while done < 100: done += 64
        """,
        options={"timeout": 2},
    ),
    fatal=True,
)

UNSUPPORTED = Rule(
    "unsupported",
    "error",
    "The chosen chip does not have this call, type or mode.",
    "The kernel does not compile, or the call's effect is undefined.",
    Example(
        "vector",
        """
        ! asc.duplicate(u.reinterpret_cast(asc.int8), 0, 256)
        + asc.duplicate(u.reinterpret_cast(asc.int16), 0, 128)
        """,
        options={"chip": "A3"},
    ),
    fatal=True,
)

WRONG_CORE = Rule(
    "wrong-core",
    "error",
    "A cube core calls a vector instruction, or a vector core calls a cube instruction.",
    "The behaviour is undefined. Many such calls silently do nothing.",
    Example(
        "vector",
        """
        ! asc.duplicate(u, 0.0, 64)
        + if asc.ascend_is_aiv():
        +     asc.duplicate(u, 0.0, 64)
        """,
        kernel_type="MIX_AIC_1_2",
    ),
    fatal=True,
)

BAD_CALL = Rule(
    "bad-call",
    "error",
    "A call is given arguments that make no sense. Examples are a null or unset tensor, operands "
    "of different types, and a negative count.",
    "The kernel does not compile, or it runs with whatever the arguments' bits happen to mean.",
    Example(
        "vector",
        """
          pipe, scratch = asc.TPipe(), asc.TBuf()
        + pipe.init_buffer(scratch, 256)
        > scratch.get(asc.float32)
        """,
    ),
    fatal=True,
)

NOT_MODELLED = Rule(
    "not-modelled",
    "error",
    "The kernel reaches an Ascend C call that hcclsim does not have. The kernel may well be "
    "correct.",
    "The call runs as usual.",
    Example(
        "vector",
        """
        - if core == 0:
        + if core < 0:
        >     asc.conv2d(u, u, v)
        """,
    ),
    fatal=True,
)

UNMODELLED_CALLS = Rule(
    "unmodelled-calls",
    "note",
    "A C++ kernel's source contains calls that hcclsim does not have. The kernel still runs, and "
    "is stopped only if a core reaches one of them.",
    "The calls run as usual.",
    Example(
        "c++ kernel",
        """
        ! if (AscendC::GetBlockIdx() > 0) AscendC::SetAippFunctions(x);
        + if (AscendC::GetBlockIdx() > 0) return;
        """,
    ),
)

KERNEL_FAULT = Rule(
    "kernel-fault",
    "error",
    "A core traps, fails an assertion, divides by zero, or follows a wild pointer.",
    "The core raises an exception, and the launch fails.",
    Example(
        "vector",
        """
        - if core == 0:
        + if core < 0:
        >     asc.trap()
        """,
    ),
    fatal=True,
)
