"""Checks that only one Matmul object at a time uses a cube core's buffers."""

from typing import Protocol

from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._rules import matmul as rules


class BufferHolder(Protocol):
    """A Matmul object, which may have left a tile in the accumulator."""

    def drop_tile(self, call: Call | None) -> None: ...


class CubeBuffers(Extension[Core]):
    """The L1 and L0 buffers that all of one core's Matmul objects share."""

    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        self._holders: dict[BufferHolder, Call] = {}

    def take(self, call: Call, cube: BufferHolder) -> None:
        for holder, since in self._holders.items():
            if holder is not cube:
                call.report(
                    rules.MATMUL_NOT_ENDED,
                    f"{call.name} runs while another Matmul object still holds the cube's buffers",
                    hint="call end() on one object before iterating the next",
                    also=[(since.source, "the other object took them")],
                )
        self._holders[cube] = call

    def release(self, cube: BufferHolder) -> None:
        self._holders.pop(cube, None)

    def finish(self) -> None:
        for cube in self._holders:
            cube.drop_tile(None)
