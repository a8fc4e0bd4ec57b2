"""Checks that the cores together compute the whole product, and add the bias only once."""

from hcclsim._data.kernel_types import CoreKind
from hcclsim._device.library.matmul.tiler_settings import TilerSettings
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.extension import Extension
from hcclsim._device.machine.kernel_run import KernelRun
from hcclsim._rules import matmul as rules


class MatmulCoverage(Extension[KernelRun]):
    """What the cores have computed between them."""

    def __init__(self, owner: KernelRun) -> None:
        super().__init__(owner)
        self._volume = 0
        self._shortfall: tuple[Call, int, int] | None = None
        self._biased: dict[tuple[int, int], int] = {}  # A's address, by those of C and the bias
        self._cores = len(owner.core_names(CoreKind.AIC if owner.cube_only else CoreKind.AIV))

    def expect(self, call: Call, planned_cores: int, signatures: list[TilerSettings]) -> None:
        if planned_cores > self._cores and signatures and not self._shortfall:
            self._shortfall = call, planned_cores, min(each.extent.volume for each in signatures)

    def count(self, volume: int) -> None:
        self._volume += volume

    def add_biased_slice(self, call: Call, c: int, bias: int, a: int) -> None:
        """A slice of K, with a bias, is added atomically to C. The arguments are addresses."""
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
