"""asc_update_addr_reg."""

from operator import index

from hcclsim._device.isa.register.function import VectorStep
from hcclsim._device.isa.register.loop_batching import BatchMode
from hcclsim.reg._instruction import INTEGER, Form, Forms, define
from hcclsim.reg._registers import addr_reg


def _update(unit: int) -> Forms:
    def run(step: VectorStep, *offsets: int) -> addr_reg:
        nest, register = step.function.nest, addr_reg()
        offset = nest.address(step, unit, list(map(index, offsets)))
        register._cell.write(step, (offset, nest.loops[-1] if nest.loops else None))
        return register

    yield Form((INTEGER,), run, repeats=True, batch_mode=BatchMode.INVARIANT)


for _bits in (8, 16, 32):
    define(
        # The second name is deprecated.
        f"asc_update_addr_reg_b{_bits} asc_create_iter_reg_b{_bits}",
        f"the sum of 1 to 4 enclosing loops' counters times their offsets, in {_bits}-bit units.",
        _update,
        _bits // 8,
    )
