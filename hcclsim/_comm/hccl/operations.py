"""The collectives that a kernel can prepare, and which bytes each turn touches."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hcclsim._data.dtypes import DataType
from hcclsim._data.hccl import HcclCMDType
from hcclsim._device.memory.spaces import Pointer
from hcclsim._engine.boxes import Box, box
from hcclsim._network.schedules import Pattern


class Collective(NamedTuple):
    name: str
    command: HcclCMDType
    pattern: Pattern
    config_name: str  # as algConfig spells it
    sends_blocks: bool  # The buffer has one block for each rank.
    receives_blocks: bool

    @property
    def reduces(self) -> bool:
        return self.pattern in ("all_reduce", "reduce_scatter")


_CMD = HcclCMDType
ALL_REDUCE = Collective(
    "AllReduce", _CMD.HCCL_CMD_ALLREDUCE, "all_reduce", "AllReduce", False, False
)
ALL_GATHER = Collective(
    "AllGather", _CMD.HCCL_CMD_ALLGATHER, "all_gather", "AllGather", False, True
)
REDUCE_SCATTER = Collective(
    "ReduceScatter", _CMD.HCCL_CMD_REDUCE_SCATTER, "reduce_scatter", "ReduceScatter", True, False
)
ALL_TO_ALL = Collective("AlltoAll", _CMD.HCCL_CMD_ALLTOALL, "all_to_all", "AlltoAll", True, True)
ALL_TO_ALL_V = Collective(
    "AlltoAllV", _CMD.HCCL_CMD_ALLTOALLV, "all_to_all", "AlltoAll", True, True
)


class BufferRun(NamedTuple):
    """Equal blocks at a constant distance, as one access."""

    pointer: Pointer
    length: int
    rows: int = 1
    pitch: int = 0

    def box_at(self, start: int) -> Box:
        return box(start, self.length, self.rows, self.pitch)


@dataclass(frozen=True)
class BufferLayout:
    """One buffer of a Prepare. Counts and displacements are in elements, one for each block."""

    base: Pointer  # cast to the collective's element type
    counts: Sequence[int]
    displacements: Sequence[int]

    @classmethod
    def strided(cls, base: Pointer, count: int, stride: int, blocks: int) -> "BufferLayout":
        return cls(base, (count,) * blocks, range(0, blocks * (stride or count), stride or count))

    def blocks(self, turn: int = 0, turns: int = 1) -> list[BufferRun]:
        """Each block advances by its own count per turn, never by the stride."""
        size = self.base.dtype.sizeof()
        return [
            BufferRun(self.base.advance(start + turn * count), count * turns * size)
            for start, count in zip(self.displacements, self.counts, strict=True)
        ]

    def runs(self, turn: int = 0, turns: int = 1) -> list[BufferRun]:
        """The same bytes as `blocks`, in as few accesses as possible."""
        if not isinstance(self.displacements, range):
            return [run for run in self.blocks(turn, turns) if run.length]
        size, count = self.base.dtype.sizeof(), self.counts[0]
        pitch = self.displacements.step * size
        return [
            BufferRun(
                self.base.advance(turn * count), count * turns * size, len(self.counts), pitch
            )
        ]


@dataclass(frozen=True)
class CollectiveRequest:
    """The arguments of one Prepare."""

    operation: Collective
    send: BufferLayout
    recv: BufferLayout
    dtype: DataType
    reduce_op: str | None
    stride: int
    repeat: int
