"""Rules about the 950's vector functions and registers."""

from hcclsim._rules.rule import Example, Rule

VECTOR_FUNCTION_MISUSE = Rule(
    "vector-function-misuse",
    "error",
    "A register instruction is called outside a vector function, or a vector function does "
    "something that it cannot. It may use only the register API, and take only UB pointers and "
    "scalars, so it cannot reach GM or take a struct.",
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
    "An addr_reg does not fit the hardware loops around it. It has more offsets than there are "
    "loops, or there are more than 4 of either, or an index that is given to CreateAddrReg is not "
    "its loop's counter.",
    "The addr_reg has no counter to follow, so its value is undefined (inferred).",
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
    "An addr_reg is set or used outside the innermost loop. Some of the vendor's kernels do this "
    "too.",
    "The vendor's documents forbid this. The addr_reg follows the loops that surround the call "
    "(inferred).",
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
    "This kernel's result depends on which loop an addr_reg's offset0 follows, and the vendor's "
    "sources disagree on that. --addr-reg-order chooses a reading.",
    "The API page says that offset0 follows the innermost loop. The vendor's kernels and the C++ "
    "API suggest the outermost.",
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
    "A loop that uses an addr_reg contains a branch that is decided at run time. A branch on one "
    "of the function's parameters is a warning.",
    "Such a loop does not become a hardware loop, so the addr_reg has no counter to follow.",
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
    "The register holds arbitrary bits.",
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
    "More than 8 addr_regs, 8 masks or 32 vector registers are live at once. Having more than 4 "
    "unalign registers of one kind is an error.",
    "The results are right, but spilling the registers makes the function slower. Unalign "
    "registers cannot be spilled.",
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

MISSING_MEM_BAR = Rule(
    "missing-mem-bar",
    "error",
    "Two accesses of one vector function touch the same bytes of UB, at least one of them stores, "
    "and nothing orders them. They are ordered by asc_mem_bar, or by a dependence through a "
    "register.",
    "Loads and stores can overtake each other, so the data depends on timing.",
    Example(
        "vector function",
        """
          reg.asc_loadalign(r, src)
        > reg.asc_storealign(dst, r, mask)
        + reg.asc_mem_bar(reg.VST_VLD)
        > reg.asc_loadalign(reg.vector_float(), dst)
        """,
    ),
)

UNALIGNED_SEQUENCE = Rule(
    "unaligned-sequence",
    "error",
    "An unaligned load has no asc_loadunalign_pre before it, or an unaligned store is not ended "
    "properly. A store must end with asc_storeunalign_post, given the same register and the end "
    "address.",
    "Up to 31 bytes are stale, lost or misplaced (inferred).",
    Example(
        "vector function",
        """
          rest = reg.vector_store_unalign()
          reg.asc_loadalign(r, src)
        > reg.asc_storeunalign(dst, rest, r, 10)
        + reg.asc_storeunalign_post(dst, rest, 10)
        """,
    ),
)

UNDEFINED_OPERAND = Rule(
    "undefined-operand",
    "error",
    "A register instruction has an operand for which its result is undefined. That is an integer "
    "divisor of 0, a negative shift, a count that is larger than the register, one register for "
    "two results, or a CastTrait without the SatMode that it needs.",
    "The result is undefined.",
    Example(
        "vector function",
        """
          reg.asc_loadalign(r, src)
        ! reg.asc_store(dst, r, 256)
        + reg.asc_store(dst, r, 64)
        """,
    ),
)

SATURATION_OVERRIDDEN = Rule(
    "saturation-overridden",
    "warning",
    "A conversion meets a value that is out of range, and does not treat it as the instruction's "
    "name says. The control register overrides the _sat in the name, or the lack of one.",
    "While control bit 60 is set, as it is when a kernel starts, bits 48 and 59 decide whether a "
    "conversion saturates.",
    Example(
        "vector function",
        """
          reg.asc_duplicate_scalar(r, 70000.0)
        ! reg.asc_float2int16_rn(reg.vector_int16_t(), r, mask)
        + reg.asc_float2int16_rn_sat(reg.vector_int16_t(), r, mask)
        """,
    ),
)

NEGATIVE_TO_UNSIGNED = Rule(
    "negative-to-unsigned",
    "warning",
    "A conversion without _sat converts a negative value to an unsigned type.",
    "The vendor's documents call such an input abnormal. With saturation, the result is 0.",
    Example(
        "vector function",
        """
          x = reg.vector_int16_t()
          reg.asc_arange(x, -5)
        + reg.asc_max_scalar(x, x, 0, mask)
        > reg.asc_int162uint32(reg.vector_uint32_t(), x, mask)
        """,
    ),
)
