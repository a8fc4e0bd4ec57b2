"""What the host's tiler was told, which a TCubeTiling does not record.

It is remembered by the tiling's bytes, so a tiling that was edited or loaded has no intent, and
one that several settings lead to has several.
"""

from typing import NamedTuple

from hcclsim._data.cube_tiling import TCubeTiling
from hcclsim._device.matmul.types import Extent, Signature

_MAX_TILINGS = 1024


class Intent(NamedTuple):
    types: Signature
    extent: Extent  # of all cores together
    quant_per_column: bool


_intents: dict[bytes, list[Intent]] = {}  # the least recently made first


def remember(tiling: TCubeTiling, intent: Intent) -> None:
    known = _intents.pop(tiling.pack(), [])
    _intents[tiling.pack()] = [intent, *(each for each in known if each != intent)]
    if len(_intents) > _MAX_TILINGS:
        del _intents[next(iter(_intents))]


def recall(tiling: TCubeTiling) -> list[Intent]:
    """The latest first."""
    return _intents.get(tiling.pack(), [])
