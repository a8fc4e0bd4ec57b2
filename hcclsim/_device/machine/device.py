"""A rank's device, which outlives its launches."""

from hcclsim._device.check.races import RaceChecker
from hcclsim._device.check.waits import WaitSites
from hcclsim._device.machine.extension import Extensible
from hcclsim._device.memory.poison import PoisonTable
from hcclsim._device.memory.writers import Writers
from hcclsim._engine.clock import NO_REMOTE_CLOCKS
from hcclsim._options import Options


class Device(Extensible):
    def __init__(self, options: Options, rank: int) -> None:
        super().__init__()
        self.options = options
        self.rank = rank
        self.launch = 0  # The number of the running launch, or else of the last one.
        self.remote = NO_REMOTE_CLOCKS  # What host code knows of other ranks.
        self.uses_windows = False
        self.poison = PoisonTable()
        self.writers = Writers()
        self.wait_sites = WaitSites()
        self.races = RaceChecker(rank, self.wait_sites)

    def begin_launch(self) -> None:
        self.launch += 1
        self.wait_sites.begin_launch()
        if not self.uses_windows:  # Only windows carry tags from one launch to the next.
            self.poison = PoisonTable()
