"""Address registers."""

from operator import index

from hcclsim._device.isa.register.forms import Forms, define, overload
from hcclsim._device.isa.register.function import VectorStep
from hcclsim._device.isa.register.loops import MAX_LEVELS
from hcclsim._device.isa.register.parameters import INDEX, OFFSET, register_kind
from hcclsim._device.isa.register.registers import addr_reg
from hcclsim._device.isa.register.traces import BatchMode


def _update(unit: int) -> Forms:
    def run(step: VectorStep, *offsets: int) -> addr_reg:
        return _holding(step, step.function.nest.address(step, unit, list(map(index, offsets))))

    for count in range(1, MAX_LEVELS + 2):  # One offset too many gets a report of its own.
        yield overload([OFFSET] * count, run, register_kind(addr_reg), BatchMode.INVARIANT)


def indexed_update(unit: int, levels: int) -> Forms:
    """It takes an index and a stride for each loop."""

    def run(step: VectorStep, *pairs: int) -> addr_reg:
        indices, strides = (list(map(index, pairs[first::2])) for first in (0, 1))
        return _holding(step, step.function.nest.indexed_address(step, unit, indices, strides))

    yield overload([INDEX, OFFSET] * levels, run, register_kind(addr_reg), BatchMode.INVARIANT)


def _holding(step: VectorStep, offset: int) -> addr_reg:
    loops, register = step.function.nest.loops, addr_reg()
    register._cell.write(step, (offset, loops[-1] if loops else None))
    return register


for _bits in (8, 16, 32):
    define(
        # The second name is deprecated.
        f"asc_update_addr_reg_b{_bits} asc_create_iter_reg_b{_bits}",
        f"the sum of 1 to 4 enclosing loops' counters times their offsets, in {_bits}-bit units.",
        _update,
        _bits // 8,
    )
