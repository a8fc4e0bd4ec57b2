"""Which windows there are, and their addresses on this rank."""

from enum import IntEnum
from typing import NamedTuple

from hcclsim._data import pages
from hcclsim._data.arithmetic import round_up
from hcclsim._network.environment import buffer_bytes
from hcclsim._network.fabric import Fabric

_FIRST_ADDRESS = 1 << 45
_GAP = 1 << 32  # It follows each window, so that an overrun is still nearest to that window.
_STATUS_BYTES = 1 << 20


class WindowKind(IntEnum):
    INPUT = 0
    OUTPUT = 1
    STATUS = 2  # Only the A3 has it.

    @property
    def size(self) -> int:
        return _STATUS_BYTES if self is WindowKind.STATUS else buffer_bytes()


class WindowId(NamedTuple):
    group: int
    owner: int  # Its world rank.
    kind: int
    name: str


class GroupWindows(NamedTuple):
    """The addresses of one group's windows, by rank and then by kind."""

    group: int
    name: str
    fabric: Fabric
    start: int
    spacing: int

    def address(self, rank: int, kind: int) -> int:
        return self.start + (rank * len(WindowKind) + kind) * self.spacing

    def window(self, rank: int, kind: int) -> WindowId:
        name = f"rank {rank}'s {WindowKind(kind).name.lower()} window"
        name += f" in {self.name!r}" if self.group else ""
        return WindowId(self.group, self.fabric.members[rank], int(kind), name)

    def near(self, address: int) -> tuple[int, int] | None:
        """The rank and kind of the window that an address lies in, or is near."""
        rank, kind = divmod((address - self.start + _GAP // 2) // self.spacing, len(WindowKind))
        return (rank, kind) if 0 <= rank < len(self.fabric.members) else None


class AddressMap:
    def __init__(self) -> None:
        self.groups: dict[int, GroupWindows] = {}
        self._next_address = _FIRST_ADDRESS

    def add(self, group: int, name: str, fabric: Fabric) -> GroupWindows:
        """The addresses are reserved in the host too, for a C++ kernel's raw pointers."""
        spacing = round_up(buffer_bytes(), _GAP) + _GAP
        size = len(fabric.members) * len(WindowKind) * spacing
        start = pages.reserve(self._next_address, size)
        self._next_address += size
        self.groups[group] = GroupWindows(group, name, fabric, start, spacing)
        return self.groups[group]
