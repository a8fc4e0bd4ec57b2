"""Rules about an operator project's host code, and the tiling that it hands to its kernel."""

from hcclsim._rules.rule import Example, Rule

TILING_FAILED = Rule(
    "tiling-failed",
    "error",
    "A tiling function, InferShape or InferDataType returns a failure. The rule also covers a "
    "tiling function that asks for a number of blocks, or a size of workspace, that no launch can "
    "have.",
    "The operator's call fails, and the reason appears only in the toolkit's log files.",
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
    "An operator's host code follows a bad pointer, divides by zero, throws, aborts or exits.",
    "The process that called the operator dies.",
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
    "A tiling function writes past the size of its tiling, or past the 64 KiB of the tiling's "
    "buffer.",
    "The kernel never gets those bytes, or they overwrite other memory on the host.",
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
    "Host code reads an attribute as a different type from the one in the OpDef. The usual cause "
    "is a wrong index.",
    "The bytes are read without conversion, so the value is meaningless (inferred).",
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
    "The tiling function sets a key that the kernel does not name in TILING_KEY_IS or "
    "ASCENDC_TPL_SEL.",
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
    "A tiling function asks for a workspace that is smaller than the 16 MiB that the system keeps "
    "for itself.",
    "The kernel's part of the workspace starts 16 MiB into the allocation, and so lies outside it "
    "(inferred from the vendor's build scripts).",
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
    "The host and the kernel disagree on the order or the types of the tiling's members. If two "
    "types differ only in their sign, it is a warning.",
    "The kernel reads the bytes without conversion, and computes with the wrong values.",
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
    "A kernel leaves part of an output unwritten. This is not reported for an output that the "
    "caller passed in.",
    "Those elements hold whatever was in that memory before it was allocated.",
    Example(
        "kernel's result",
        """
        ! for (int i = 0; i < 60; ++i) ((__gm__ float*)y)[i] = 0;
        + for (int i = 0; i < 64; ++i) ((__gm__ float*)y)[i] = 0;
        """,
    ),
)
