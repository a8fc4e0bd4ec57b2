"""Which cores each kernel type starts, and how they may synchronise."""

from enum import Enum
from typing import NamedTuple

from hcclsim._data.enums import KernelType, PipeID


class CoreKind(Enum):
    AIC = "cube"
    AIV = "vector"

    __hash__ = object.__hash__  # Enum's own is written in Python, and slows every look-up.

    @property
    def other(self) -> "CoreKind":
        return CoreKind.AIV if self is CoreKind.AIC else CoreKind.AIC


class Shape(NamedTuple):
    aics: int  # per block
    aivs: int
    # The modes of CrossCoreSetFlag. With none, hardware SyncAll is unavailable too.
    flag_modes: tuple[int, ...]


class Build(NamedTuple):
    """How a kernel was declared and compiled."""

    kernel_type: KernelType
    cube_only: bool  # ASCENDC_CUBE_ONLY: the cube cores call Matmul directly.
    auto_sync: bool  # False for --cce-auto-sync=off, with which the compiler orders nothing.


SHAPES = {
    KernelType.AIV_ONLY: Shape(0, 1, ()),
    KernelType.AIC_ONLY: Shape(1, 0, ()),
    KernelType.MIX_AIV_HARD_SYNC: Shape(0, 1, (0,)),
    KernelType.MIX_AIC_HARD_SYNC: Shape(1, 0, (0,)),
    KernelType.MIX_AIV_1_0: Shape(0, 1, (0,)),
    KernelType.MIX_AIC_1_0: Shape(1, 0, (0,)),
    KernelType.MIX_AIC_1_1: Shape(1, 1, (0, 1, 2)),
    KernelType.MIX_AIC_1_2: Shape(1, 2, (0, 1, 2, 4)),
}

PIPES = {
    CoreKind.AIV: (PipeID.PIPE_S, PipeID.PIPE_V, PipeID.PIPE_MTE2, PipeID.PIPE_MTE3),
    CoreKind.AIC: (
        PipeID.PIPE_S,
        PipeID.PIPE_M,
        PipeID.PIPE_MTE1,
        PipeID.PIPE_MTE2,
        PipeID.PIPE_MTE3,
        PipeID.PIPE_FIX,
    ),
}
