"""The time of a Matmul whose loads, products and stores overlap, as in a well-tuned kernel."""

from typing import NamedTuple

from hcclsim._data.cube_tiling import TCubeTiling
from hcclsim._device.library.matmul.storage import Stored
from hcclsim._device.library.matmul.types import Extent, Signature
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.pipe import Pipe
from hcclsim._device.memory.spaces import Space
from hcclsim._device.timing import costs
from hcclsim._engine.clock import SyncPoint, transfer_time
from hcclsim._engine.timeline import Work

_MEMORY_BOUND = 1.1  # A span is labelled so if it takes this many times the cube's own time.


class Pipes(NamedTuple):
    """The library orders its own stages. The kernel orders its own work against these pipes."""

    load: dict[Space, Pipe]
    multiply: Pipe
    store: dict[Space, Pipe]


class PassClock:
    """Times one pass. The first load and last store are serial; the rest overlap the products."""

    def __init__(
        self,
        call: Call,
        types: Signature,
        pipes: Pipes,
        tiling: TCubeTiling,
        single: Extent,
        is_hf32: bool,
    ) -> None:
        self._pipes, self._volume = pipes, max(single.volume, 1)
        self._product = costs.Product(*single, tiling.base_m, tiling.base_n, types.a.dtype, is_hf32)
        self._base_k = tiling.base_k
        self._output_size = types.c.dtype.sizeof()
        self._writes_gm = types.c._space is Space.GM
        self._in_gm: set[str] = set()  # The names of the operands that come from GM.
        self._cold_bytes = 0  # Those of their bytes that the L2 cache does not hold.
        self._buses = call.core.kernel_run.buses
        call.core.kernel_run.use("cube")

    def fill(self, call: Call, name: str, stored: Stored) -> None:
        """Spend the time to fetch the first tile of A or B, which nothing overlaps."""
        space, bits = stored.pointer.space, self._product.dtype.bits
        pipe, nbytes = self._pipes.load.get(space), stored.rows * stored.columns * bits // 8
        if pipe is None or nbytes <= 0:  # The load itself reports the error.
            return
        if space is Space.GM:
            self._in_gm.add(name)
            if not self._buses.is_cached(stored.pointer, stored.runs()):
                self._cold_bytes += nbytes
        if space is not Space.UB:  # An operand in UB is handed over whole.
            width = self._product.base_m if name == "A" else self._product.base_n
            nbytes = min(nbytes, width * self._base_k * bits // 8)
        self._copy(call, call.core.catch_up(pipe), nbytes)
        multiply = self._pipes.multiply
        if pipe.time > multiply.time:
            multiply.join(SyncPoint(pipe.time, multiply.vector_clock, multiply.remote), call)

    def multiply(self, call: Call, part: Extent) -> None:
        """Spend the time of `part` of the block, which the cube or the memory may bound."""
        core, chip = call.core, call.core.chip
        product = self._product._replace(m=part.m, n=part.n, k=part.k)
        bytes_of = dict(zip("AB", product.streamed_bytes(), strict=True))
        streamed = sum(bytes_of[name] for name in self._in_gm)
        cold = self._cold_bytes * part.volume / self._volume
        written = part.m * part.n * self._output_size if self._writes_gm else 0
        cube = costs.cube(chip, product)
        own = max(cube, round(transfer_time(streamed, chip._timing.copy.cube_core_gb_s)))
        shared = costs.bus(chip, cold + written, max(streamed - cold, 0))
        pipe = core.catch_up(self._pipes.multiply)
        time = self._buses.occupy(core, pipe.time, own, shared) - pipe.time
        name = f"{call.name} (memory-bound)" if time > _MEMORY_BOUND * cube else call.name
        core.kernel_run.timeline.spend(pipe, time, Work.COMPUTE, name, call.source)

    def drain(self, call: Call, pipe: Pipe, elements: int) -> None:
        """Spend the time to store the last tile of `elements` of C, which nothing overlaps."""
        tile = self._product.base_m * self._product.base_n
        self._copy(call, pipe, min(elements, tile) * self._output_size)

    def _copy(self, call: Call, pipe: Pipe, nbytes: int) -> None:
        time = self._buses.local_copy(call.core, pipe, nbytes)
        call.core.kernel_run.timeline.spend(pipe, time, Work.COMPUTE, call.name, call.source)
