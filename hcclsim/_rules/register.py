"""Rules about the 950's vector functions and registers."""

from hcclsim._rules.rule import Example, Rule

VECTOR_FUNCTION_MISUSE = Rule(
    "vector-function-misuse",
    "error",
    "Register code is outside a vector function, or one reaches for GM, a struct or another API.",
    "The kernel does not compile.",
    Example(
        "vector function",
        """
        ! asc.data_copy(dst, src, 64)
        + reg.asc_loadalign(r, src)
        + reg.asc_storealign(dst, r, mask)
        """,
    ),
    fatal=True,
)

ADDR_REG_LOOPS = Rule(
    "addr-reg-loops",
    "error",
    "An addr_reg has more offsets than hardware loops around it, or more than 4 of either.",
    "It has no counter to follow, so its value is undefined (inferred).",
    Example(
        "vector function",
        """
          for i in range(4):
        !     offset = reg.asc_update_addr_reg_b32(64, 256)
        +     offset = reg.asc_update_addr_reg_b32(64)
              reg.asc_loadalign(r, src, offset)
        """,
    ),
    fatal=True,
)

ADDR_REG_NOT_INNERMOST = Rule(
    "addr-reg-not-innermost",
    "warning",
    "An addr_reg is set in a loop that has another inside it. Shipped kernels do this too.",
    "The documents forbid it. It follows the loops around the call (inferred).",
    Example(
        "vector function",
        """
          for i in range(4):
        !     offset = reg.asc_update_addr_reg_b32(64)
              for j in range(2):
        +         offset = reg.asc_update_addr_reg_b32(0, 64)
                  reg.asc_loadalign(r, src, offset)
        """,
        options={"addr_reg_order": "innermost-first"},
    ),
)

ADDR_REG_ORDER = Rule(
    "addr-reg-order",
    "note",
    "Vendor sources disagree on the loop that offset0 follows, and here it matters.",
    "The API page says the innermost. Shipped kernels and the C++ API suggest the outermost.",
    Example(
        "vector function",
        """
          for i in range(2):
              for j in range(3):
        !         offset = reg.asc_update_addr_reg_b32(64, 256)
        -         reg.asc_loadalign(r, src, offset)
        +         offset = reg.asc_update_addr_reg_b32(64)
        +         reg.asc_loadalign(r, src[256 * i], offset)
        """,
    ),
)

BRANCH_IN_LOOP = Rule(
    "branch-in-loop",
    "error",
    "A loop that uses an addr_reg has a run-time branch. A branch on a parameter only warns.",
    "The loop is no longer a hardware loop, so the addr_reg has no counter to follow.",
    Example(
        "vector function",
        """
        - for i in range(4):
        + for i in range(3):
              offset = reg.asc_update_addr_reg_b32(64)
        !     if i < 3:
        -         reg.asc_loadalign(r, src, offset)
        +     reg.asc_loadalign(r, src, offset)
        """,
    ),
)

REGISTER_UNSET = Rule(
    "register-unset",
    "error",
    "A mask or an addr_reg is used before this vector function has assigned it.",
    "It holds arbitrary bits.",
    Example(
        "vector function",
        """
          reg.asc_loadalign(r, src)
        ! reg.asc_storealign(dst, r, reg.vector_bool())
        + reg.asc_storealign(dst, r, mask)
        """,
    ),
    fatal=True,
)

REGISTER_PRESSURE = Rule(
    "register-pressure",
    "warning",
    "More than 8 addr_regs, 8 masks or 32 vector registers are live at once.",
    "The results are right, but spills make the function slower.",
    Example(
        "vector function",
        """
          for i in range(2):
        -     offsets = [reg.asc_update_addr_reg_b32(64) for _ in "123456789"]
        +     offsets = [reg.asc_update_addr_reg_b32(64)] * 9
              for offset in offsets:
        >         reg.asc_loadalign(r, src, offset)
        """,
    ),
)
