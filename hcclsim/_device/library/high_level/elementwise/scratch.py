"""The scratch space of an element-wise call. All figures are inferred from the vendor's source.

A call splits its scratch into a few buffers, and works through its input in passes of one buffer's
length. So more scratch only makes it quicker, up to some multiple of the input's size.
"""

from typing import NamedTuple

from hcclsim._data.arithmetic import round_up
from hcclsim._data.dtypes import DATA_BLOCK
from hcclsim._device.library.high_level.operation import ScratchSize
from hcclsim._device.library.high_level.sizes import FLOAT_BYTES
from hcclsim._device.timing.costs import REPEAT_BYTES


class Buffers(NamedTuple):
    """The scratch that a call can use, as a multiple of the size of its input."""

    for_half: int = 0
    for_float: int = 0
    with_source: int | None = None  # For floats, when isReuseSource makes the source a buffer.
    extra_bytes: int = 0
    shortest_pass: int | None = 32  # In elements. None if the call takes all of them at once.

    def multiple(self, type_size: int, is_reuse_source: bool = False) -> int:
        if type_size != FLOAT_BYTES:
            return self.for_half
        return self.with_source if is_reuse_source and self.with_source else self.for_float

    def advised(self, count: int, type_size: int, is_reuse_source: bool = False) -> ScratchSize:
        """What the host's size function gives. Its minimum is a pass of one repeat."""
        multiple = self.multiple(type_size, is_reuse_source)
        most = multiple * max(count * type_size, REPEAT_BYTES) + self.extra_bytes
        return ScratchSize(most, multiple * REPEAT_BYTES + self.extra_bytes)

    def needed(self, count: int, type_size: int, is_reuse_source: bool = False) -> ScratchSize:
        """What the call overwrites if it can, and the least with which it works at all."""
        multiple = self.multiple(type_size, is_reuse_source)
        most = multiple * round_up(count * type_size, DATA_BLOCK) + self.extra_bytes
        shortest = count if self.shortest_pass is None else self.shortest_pass
        return ScratchSize(most, multiple * shortest * type_size + self.extra_bytes)


NO_BUFFERS = Buffers()
