"""Checks of what the vendor's pages require of a high-level call's shapes and tensors."""

from hcclsim._data.dtypes import DATA_BLOCK, DataType
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, span
from hcclsim._rules.movement import BAD_VECTOR_PARAMS, OPERANDS_OVERLAP
from hcclsim._rules.rule import Severity


class Constraints:
    """The checks of one call. A broken constraint makes its result undefined.

    A report need not stop the kernel, so the call tests `are_broken`, and then writes nothing.
    """

    def __init__(self, call: Call) -> None:
        self.call = call
        self.are_broken = False

    def require(self, holds: object, problem: str, hint: str) -> None:
        """`problem` follows the call's name and an apostrophe, as in "inner is 0"."""
        if not holds:
            self.are_broken = True
            self.call.report(BAD_VECTOR_PARAMS, f"{self.call.name}'s {problem}", hint)

    def advise(self, holds: object, problem: str, hint: str) -> None:
        """For a documented constraint without which the call still has a known result."""
        if not holds:
            message = f"{self.call.name}'s {problem}"
            self.call.report(BAD_VECTOR_PARAMS, message, hint, severity="warning")

    def require_sizes(self, **sizes: int) -> None:
        for name, size in sizes.items():
            self.require(0 <= size < 2**32, f"{name} is {size}", "a size has 32 bits, and no sign")

    def require_whole_blocks(self, name: str, count: int, dtype: DataType) -> None:
        lanes = DATA_BLOCK * 8 // dtype.bits
        if count % lanes:
            problem = f"{name} is {count}, but that many {dtype} are not whole 32-byte blocks"
            self.require(False, problem, f"pad it to a multiple of {lanes} elements")

    def require_apart(
        self,
        dst: Pointer,
        dst_count: int,
        src: Pointer,
        src_count: int,
        severity: Severity | None = None,
    ) -> None:
        """Report an overlap. The call can go on, since it reads its sources before it writes."""
        start = max(dst.offset, src.offset)
        end = min(dst.advance(dst_count).offset, src.advance(src_count).offset)
        if start < end:
            self.call.report(
                OPERANDS_OVERLAP,
                f"{self.call.name}'s dst overlaps a source, within {span(dst.memory, start, end)}",
                hint="this call may not work in place; write to another buffer",
                severity=severity,
            )


def require_same_or_apart(call: Call, dst: Pointer, src: Pointer, count: int) -> bool:
    """Whether two operands of `count` elements are the same. No call takes any other overlap."""
    if dst.offset == src.offset and dst.dtype.bits == src.dtype.bits:
        return True
    start = max(dst.offset, src.offset)
    end = min(each.offset + count * each.dtype.sizeof() for each in (dst, src))
    if start < end:
        call.report(
            OPERANDS_OVERLAP,
            f"{call.name}'s destination overlaps a source in part, within "
            f"{span(dst.memory, start, end)}",
            hint="give the destination a buffer of its own",
        )
    return False
