"""Checks that the cores together compute the whole product, and add the bias only once."""

from typing import NamedTuple

from hcclsim._data.kernel_types import CoreKind
from hcclsim._device.library.matmul.tiler_settings import TilerSettings
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.extension import Extension
from hcclsim._device.machine.kernel_run import KernelRun
from hcclsim._rules import matmul as rules


class _Shortfall(NamedTuple):
    """An Init whose tiling is for more cores than were launched."""

    call: Call
    planned_cores: int
    volume: int  # M * N * K of the whole product.


class MatmulCoverage(Extension[KernelRun]):
    """What the cores have computed between them."""

    def __init__(self, owner: KernelRun) -> None:
        super().__init__(owner)
        self._volume = 0
        self._shortfall: _Shortfall | None = None
        # The address of the slice of A that added a bias, by the addresses of C and that bias.
        self._biased: dict[tuple[int, int], int] = {}
        self._cores = len(owner.core_names(CoreKind.AIC if owner.cube_only else CoreKind.AIV))

    def expect(self, call: Call, planned_cores: int, host_settings: list[TilerSettings]) -> None:
        """Too few cores are no fault yet, since each of them may compute several blocks."""
        if planned_cores > self._cores and host_settings and not self._shortfall:
            volume = min(each.extent.volume for each in host_settings)
            self._shortfall = _Shortfall(call, planned_cores, volume)

    def count(self, volume: int) -> None:
        self._volume += volume

    def add_biased_slice(self, call: Call, c: int, bias: int, a: int) -> None:
        """Note that a slice of K, with a bias, is added atomically to C. It takes addresses."""
        if self._biased.setdefault((c, bias), a) != a:
            call.report(
                rules.MATMUL_BAD_MODE,
                f"{call.name} adds the bias to C again: K is split, and each slice includes it",
                hint="call set_bias only on the core that has the first slice of K",
            )

    def finish(self) -> None:
        if self._shortfall:
            call, planned_cores, volume = self._shortfall
            if self._volume < volume:
                kind = "cube" if self.owner.cube_only else "vector"
                call.report(
                    rules.MATMUL_BLOCKS_LEFT,
                    f"the tiling is for {planned_cores} cores, but the launch has {self._cores}, "
                    f"and they compute {100 * self._volume // volume}% of the product",
                    hint=f"launch used_core_num {kind} cores, or give set_dim the number launched",
                )
