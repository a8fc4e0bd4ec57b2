"""Rules about an operator project's host code, and the tiling that it hands to its kernel."""

from hcclsim._rules.rule import Example, Rule

TILING_FAILED = Rule(
    "tiling-failed",
    "error",
    "A tiling function, InferShape or InferDataType returns a failure, or asks for blocks or a "
    "workspace that no launch can have.",
    "The call fails, and the reason is in the toolkit's log files.",
    Example(
        "tiling function",
        """
          if (length % 128 != 0) {
        -     OP_LOGE(context, "%ld is no multiple of 128", length);
        !     return ge::GRAPH_FAILED;
        +     tiling->tail = length % 128;
          }
        """,
    ),
    fatal=True,
)

HOST_CRASH = Rule(
    "host-crash",
    "error",
    "Host code follows a bad pointer, divides by zero, throws, aborts or exits.",
    "The calling process dies.",
    Example(
        "tiling function",
        """
        ! tiling->tail = context->GetInputShape(1)->GetStorageShape().GetDim(0);
        + tiling->tail = context->GetInputShape(0)->GetStorageShape().GetDim(0);
        """,
    ),
    fatal=True,
)

TILING_OVERRUN = Rule(
    "tiling-overrun",
    "error",
    "A tiling function writes past its tiling's size, or past the 64 KiB of its buffer.",
    "The kernel never gets those bytes, or they overwrite other memory of the host.",
    Example(
        "tiling function",
        """
        - for (int core = 0; core < 8; ++core) {
        + for (int core = 0; core < 4; ++core) {
        >     tiling->counts[core] = 16;
          }
        """,
    ),
    fatal=True,
)

ATTRIBUTE_MISREAD = Rule(
    "attribute-misread",
    "warning",
    "Host code reads an attribute as another type than the OpDef gives it, often by a wrong index.",
    "The bytes are taken as they lie, so the value is meaningless (inferred).",
    Example(
        "tiling function",
        """
        ! tiling->tail = *context->GetAttrs()->GetInt(0);
        + tiling->tail = *context->GetAttrs()->GetFloat(0);
        """,
    ),
)

NO_KERNEL_FOR_KEY = Rule(
    "no-kernel-for-key",
    "error",
    "The tiling key is none that the kernel names in TILING_KEY_IS or ASCENDC_TPL_SEL.",
    "The build has made no binary for that key, so the launch fails (inferred).",
    Example(
        "tiling function",
        """
        ! context->SetTilingKey(2);
        + context->SetTilingKey(1);
        """,
    ),
    fatal=True,
)

NO_SYSTEM_WORKSPACE = Rule(
    "no-system-workspace",
    "warning",
    "A tiling function asks for a workspace that is smaller than the system's own 16 MiB.",
    "The kernel's part starts 16 MiB into the allocation, and so outside it (inferred from the "
    "vendor's build scripts).",
    Example(
        "tiling function",
        """
        ! context->GetWorkspaceSizes(1)[0] = 1024;
        + context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize() + 1024;
        """,
    ),
)

CHIP_NOT_CONFIGURED = Rule(
    "chip-not-configured",
    "warning",
    "The OpDef has no AddConfig for the job's chip.",
    "The operator is not built for that chip, so the call finds no kernel.",
    Example(
        "op def",
        """
        - AICore().AddConfig("ascend910b");
        + AICore().AddConfig("ascend910b").AddConfig("ascend950");
        """,
        reported_at="OP_ADD",
    ),
)

STRUCT_MISMATCH = Rule(
    "struct-mismatch",
    "error",
    "A tiling's members are not in the order, or of the types, of the struct that the kernel "
    "reads. A difference in sign alone is a warning.",
    "The kernel takes the bytes as they lie, and computes with the wrong values.",
    Example(
        "kernel's tiling",
        """
        - struct Tiling { uint32_t tail, length, counts[4]; };
        + struct Tiling { uint32_t length, tail, counts[4]; };
        """,
        reported_at="GET_TILING_DATA",
    ),
)

UNWRITTEN_OUTPUT = Rule(
    "unwritten-output",
    "warning",
    "A kernel leaves part of an output unwritten, and the caller did not pass that output in.",
    "Those elements hold whatever the allocator's memory held before.",
    Example(
        "kernel's result",
        """
        ! for (int i = 0; i < 60; ++i) ((__gm__ float*)y)[i] = 0;
        + for (int i = 0; i < 64; ++i) ((__gm__ float*)y)[i] = 0;
        """,
    ),
)
