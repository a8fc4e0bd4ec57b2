"""IBShare: a block's two vector cores share an operand in L1, so they call IterateAll in pairs.

With one operand shared, the cube core takes the two cores' messages in turn. With both shared, it
waits for both cores, computes what the first asked for, and answers both.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from hcclsim._data.enums import PipeID
from hcclsim._data.kernel_types import CoreKind
from hcclsim._device.library.matmul import checks
from hcclsim._device.library.matmul.types import Extent, Signature
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.extension import Extension
from hcclsim._device.machine.kernel_run import KernelRun
from hcclsim._device.machine.pipe import Pipe
from hcclsim._diagnostics.deadlock import Waiting
from hcclsim._engine.clock import SyncPoint
from hcclsim._engine.scheduler import Condition
from hcclsim._engine.timeline import Awaited
from hcclsim._rules.job import UNSUPPORTED

_PAIR_HINT = (
    "with IBShare, both vector cores of a block must call iterate_all equally often; "
    "one that has no work passes fake_msg=True"
)


class SharedPasses(Extension[KernelRun]):
    def __init__(self, owner: KernelRun) -> None:
        super().__init__(owner)
        # For each block and vector core, one sync point for each IterateAll so far.
        self._passes: defaultdict[tuple[int, int], list[SyncPoint]] = defaultdict(list)
        self._changed = Condition(owner.scheduler)

    @contextmanager
    def pair(self, call: Call, types: Signature, pipe: Pipe) -> Iterator[bool]:
        """Surround one IterateAll, whose work goes on `pipe`. It yields whether to compute."""
        core = call.core
        if not types.shares_any or self.owner.shape.aivs < 2:
            yield True
            return
        own, is_first = self._passes[core.block, core.sub_block], core.sub_block == 0
        number = len(own)
        if types.shares_both and not is_first:
            self._record(own, core.sync_point(PipeID.PIPE_MTE3))
            self._await_partner(call, pipe, number)
            yield False
            return
        if types.shares_both or not is_first:
            self._await_partner(call, pipe, number)
        elif number:
            self._await_partner(call, pipe, number - 1)
        yield True
        self._record(own, pipe.sync_point())

    def _record(self, passes: list[SyncPoint], point: SyncPoint) -> None:
        passes.append(point)
        self._changed.notify()

    def _await_partner(self, call: Call, pipe: Pipe, number: int) -> None:
        block, partner = call.core.block, 1 - call.core.sub_block
        passes = self._passes[block, partner]
        name = self.owner.core_names(CoreKind.AIV, block)[partner]
        why = Waiting(call.name, call.source, lambda: [name], _PAIR_HINT)
        self._changed.wait(lambda: number < len(passes), why)
        pipe.join(passes[number], call, Awaited(f"{name}, which shares an operand", name))


def check_fits_l1(call: Call, types: Signature, single: Extent) -> None:
    """An operand that is shared alone must stay in L1 whole."""
    for name, rows in (("A", single.m), ("B", single.n)):
        kind, l1 = types.of(name), call.core.chip.l1_size
        size = rows * single.k * kind.dtype.bits // 8
        if kind.ib_share and not types.shares_both and size > l1:
            checks.refuse(call, f"IBShare of {size} bytes of {name}, as L1 has {l1}")


def refuse_if_both_shared(call: Call, types: Signature) -> None:
    """With both operands shared, only an IterateAll into GM may compute. Other calls come here."""
    if not types.shares_both:
        return
    hint = "use iterate_all into GM"
    if call.core.chip._has.cube_reaches_ub and "Batch" not in call.name:
        what = f"{call.name} with IBShare on both A and B, which splits C between the vector cores"
        call.report(UNSUPPORTED, f"hcclsim does not model {what}", hint)
    checks.refuse(call, "IBShare on both A and B here", hint)
