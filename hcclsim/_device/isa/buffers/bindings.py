"""Where a queue between two positions keeps its buffers, and which events guard them.

As with the vendor, both follow from the two memories, whatever the positions are called.
"""

from typing import NamedTuple

from hcclsim._data.enums import EVENT_PIPES, HardEvent, TPosition
from hcclsim._data.usage import UsageError, member
from hcclsim._device.memory.spaces import SPACE_OF, Space


class Binding(NamedTuple):
    position: TPosition  # the buffers' position
    ready: HardEvent  # It says that a buffer is filled. Its reverse says that it may be refilled.


_READY_EVENTS = {
    ("GM", "UB"): HardEvent.MTE2_V,
    ("UB", "GM"): HardEvent.V_MTE3,
    ("UB", "UB"): HardEvent.MTE2_MTE3,
    ("UB", "L1"): HardEvent.MTE3_MTE1,
    ("GM", "L1"): HardEvent.MTE2_MTE1,
    ("GM", "L0A"): HardEvent.MTE2_M,
    ("GM", "L0B"): HardEvent.MTE2_M,
    ("L1", "L0A"): HardEvent.MTE1_M,
    ("L1", "L0B"): HardEvent.MTE1_M,
    ("L1", "BT"): HardEvent.MTE1_M,
    ("L1", "FB"): HardEvent.MTE1_FIX,
    ("L0C", "GM"): HardEvent.M_FIX,
}
# Where the data of a TQue at each position comes from, if not from GM.
_SOURCES = {"VECCALC": "VECCALC", "A2": "A1", "B2": "B1", "C2": "C1", "C2PIPE2GM": "B1"}

# For each event, the one between the same two pipes in the other direction.
REVERSE = {
    event: other
    for event, pipes in EVENT_PIPES.items()
    for other, other_pipes in EVENT_PIPES.items()
    if pipes == other_pipes[::-1]
}


def binding_of(src: object, dst: object) -> Binding:
    source = member(src, TPosition, "the source")
    target = member(dst, TPosition, "the destination")
    ready = _READY_EVENTS.get((SPACE_OF[source].name, SPACE_OF[target].name))
    if ready is None:
        raise UsageError(f"no queue leads from {source.name} to {target.name}")
    return Binding(source if SPACE_OF[target] is Space.GM else target, ready)


def route_of(position: TPosition) -> tuple[TPosition, TPosition]:
    """The source and destination that TQue<position> stands for."""
    if position in (TPosition.VECOUT, TPosition.CO1):  # These two hold results on their way out.
        return position, TPosition.GM
    return TPosition[_SOURCES.get(position.name, "GM")], position
