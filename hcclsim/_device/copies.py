"""Copies between memories."""

from hcclsim._data.enums import PipeID
from hcclsim._device import costs
from hcclsim._device.call import Call
from hcclsim._device.memory import Pointer, Space
from hcclsim._device.queues import require_owner
from hcclsim._rules.job import UNSUPPORTED

_PIPES = {
    (Space.GM, Space.UB): PipeID.PIPE_MTE2,
    (Space.UB, Space.GM): PipeID.PIPE_MTE3,
    (Space.UB, Space.UB): PipeID.PIPE_V,
}


def copy(
    call: Call, dst: Pointer, src: Pointer, length: int, rows: int, dst_pitch: int, src_pitch: int
) -> None:
    """Move `rows` bursts of `length` bytes. A pitch runs from one burst's start to the next."""
    pipe = _PIPES.get((src.space, dst.space))
    if pipe is None:
        call.report(
            UNSUPPORTED,
            f"{call.name} has no path from {src.space.name} to {dst.space.name}",
            hint="copy through UB",
        )
    assert pipe is not None
    require_owner(call, src)
    require_owner(call, dst)
    cost = costs.vector if pipe is PipeID.PIPE_V else costs.copy
    op = call.issue(pipe, cost(call.core.chip, length * rows), in_order=pipe is PipeID.PIPE_V)
    op.write(dst, op.read(src, length, rows, src_pitch), dst_pitch)
