"""Sum, which adds up each row."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from hcclsim._data.arithmetic import ceil_div, round_up
from hcclsim._data.dtypes import DATA_BLOCK
from hcclsim._data.usage import integer
from hcclsim._device.isa.numerics.arithmetic import (
    ADD,
    reduce_pairwise,
)
from hcclsim._device.isa.numerics.control import ControlRegister
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.rows import ascendc
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import Local, LocalOfU
from hcclsim._device.isa.vector.execution import (
    require_same_type,
    require_ub,
    starter,
)
from hcclsim._device.isa.vector.operands import Dense, Lanes, decode, encode
from hcclsim._device.isa.vector.reductions import spoil
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer
from hcclsim._device.timing.costs import REPEAT_BYTES, VectorCost
from hcclsim._rules.movement import BAD_VECTOR_PARAMS

_FLOATS = Types("f16 f32")
_SUM_COST = VectorCost(is_documented=False)


@dataclass
class SumParams:
    """SumParams: `outter` rows of `n` elements, each padded to `inner`."""

    outter: int = 1
    inner: int = 0
    n: int = 0


_sum = partial(ascendc, "Sum", "sum", types=_FLOATS, cost=_SUM_COST)


@_sum(kinds={"shared_tmp_buffer": LocalOfU}, cpp=Cpp(first=("dst", "src", "shared_tmp_buffer")))
@_sum(kinds={"shared_tmp_buffer": type(None)})
def sum_rows(
    call: Call, dst: Local, src: Local, params: SumParams, shared_tmp_buffer: Pointer | None = None
) -> None:
    """The sum of each row."""
    rows, inner, n = (
        integer(value, f"Sum's {name}", 0, 2**32 - 1) for name, value in vars(params).items()
    )
    dtype = require_same_type(call, dst, src)
    require_ub(call, dst, src)
    _FLOATS.require(call, dtype)
    size = dtype.sizeof()
    if not 1 <= n <= inner or inner * size % DATA_BLOCK:
        call.report(
            BAD_VECTOR_PARAMS,
            f"{call.name} is given n = {n} and inner = {inner}",
            hint="n is at least 1, and inner is n rounded up to a multiple of 32 bytes",
            severity="warning" if n and rows == 1 else None,  # One row has no use for inner.
        )
    if not (n and (op := starter(call, _SUM_COST, Dense(dtype, rows * inner))(call))):
        return
    values, tags = decode(op.read(src, n * size, rows, inner * size), dtype)
    # The library adds each repeat as a tree, and then those sums likewise.
    lanes, control = REPEAT_BYTES // size, call.core.extension(ControlRegister).value
    while values.shape[1] > 1:
        padded = np.pad(values, ((0, 0), (0, -values.shape[1] % lanes)))
        values = reduce_pairwise(ADD, dtype, padded.reshape(rows, -1, lanes), control)
    if shared_tmp_buffer and n > lanes:
        spoil(op, shared_tmp_buffer, rows * round_up(ceil_div(n, lanes) * size, DATA_BLOCK))
    op.write(dst, encode(Lanes(values[:, 0], None if tags is None else tags.max(1)), dtype))
