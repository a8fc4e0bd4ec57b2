"""asc_update_addr_reg."""

from operator import index

from hcclsim._device.isa.register.forms import Forms, define, overload
from hcclsim._device.isa.register.function import VectorStep
from hcclsim._device.isa.register.loops import MAX_LEVELS
from hcclsim._device.isa.register.parameters import OFFSET, register_kind
from hcclsim._device.isa.register.registers import addr_reg
from hcclsim._device.isa.register.traces import BatchMode


def _update(unit: int) -> Forms:
    def run(step: VectorStep, *offsets: int) -> addr_reg:
        nest, register = step.function.nest, addr_reg()
        offset = nest.address(step, unit, list(map(index, offsets)))
        register._cell.write(step, (offset, nest.loops[-1] if nest.loops else None))
        return register

    for count in range(1, MAX_LEVELS + 2):  # One offset too many gets a report of its own.
        yield overload([OFFSET] * count, run, register_kind(addr_reg), BatchMode.INVARIANT)


for _bits in (8, 16, 32):
    define(
        # The second name is deprecated.
        f"asc_update_addr_reg_b{_bits} asc_create_iter_reg_b{_bits}",
        f"the sum of 1 to 4 enclosing loops' counters times their offsets, in {_bits}-bit units.",
        _update,
        _bits // 8,
    )
