"""Conversions between registers. They never compact lanes, so each has a position."""

from dataclasses import dataclass

from hcclsim._data.dtypes import DataType
from hcclsim._device.isa.numerics.conversion import Rounding, convert, pack_nibbles, unpack_nibbles
from hcclsim._device.isa.register import across, values
from hcclsim._device.memory.spaces import Region


@dataclass(frozen=True)
class Cast:
    """A conversion between two lane types.

    With a width ratio r, the narrow type uses lanes r * i + position. A pair of 4-bit values counts
    as one lane.
    """

    source: DataType
    target: DataType
    rounding: Rounding

    @property
    def ratio(self) -> int:
        bits = self.source.bits, self.target.bits
        return max(bits) // min(bits)

    def operand(self, position: int, value: Region, mask: Region) -> Region:
        """The source lanes that take part. Inactive ones are 0, which converts to 0."""
        width = self.source.sizeof()
        masked = values.select(mask, width, value)
        if self.source.bits >= self.target.bits:
            return masked
        return across.every(self.ratio, position, width, masked)

    def result(self, position: int, operand: Region, saturate: bool, keep_nan: bool) -> Region:
        source, target = self.source, self.target
        lanes, tags = operand.typed(source), values.tags(operand, source.sizeof())
        if source.bits == 4:
            lanes = unpack_nibbles(lanes)
        lanes = convert(lanes, source, target, self.rounding, saturate, keep_nan)
        if target.bits == 4:
            lanes, tags = pack_nibbles(lanes), values.tags(operand, 2 * source.sizeof())
        result = values.tainted(values.from_lanes(lanes), tags)
        if source.bits <= target.bits:
            return result
        return values.shuffled(
            lambda narrow: values.disperse(narrow, self.ratio, position), target.sizeof(), result
        )
