"""What the host's tiler was told, which a TCubeTiling does not record.

The settings are looked up by the tiling's bytes. A tiling that was edited or loaded therefore has
none, and one that several settings lead to has several.
"""

from typing import NamedTuple

from hcclsim._data.cube_tiling import TCubeTiling
from hcclsim._device.library.matmul.types import Extent, Signature
from hcclsim._device.machine.device import Device
from hcclsim._device.machine.extension import Extension

_MAX_TILINGS = 1024


class TilerSettings(NamedTuple):
    types: Signature
    extent: Extent  # the extent of all cores together
    quant_per_column: bool


class RecentTilings(Extension[Device]):
    def __init__(self, owner: Device) -> None:
        super().__init__(owner)
        self._settings: dict[bytes, list[TilerSettings]] = {}  # The least recently made is first.

    def remember(self, tiling: TCubeTiling, settings: TilerSettings) -> None:
        known = self._settings.pop(tiling.pack(), [])
        self._settings[tiling.pack()] = [settings, *(each for each in known if each != settings)]
        if len(self._settings) > _MAX_TILINGS:
            del self._settings[next(iter(self._settings))]

    def recall(self, tiling: TCubeTiling) -> list[TilerSettings]:
        """The settings that led to this tiling, the latest first."""
        return self._settings.get(tiling.pack(), [])
