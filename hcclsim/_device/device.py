"""The device during one launch: it starts a task on each core and runs them to the end."""

import contextlib
from collections.abc import Callable
from functools import partial, reduce

from hcclsim._data.enums import PipeID
from hcclsim._data.hccl import MAX_GROUPS
from hcclsim._device.core import Core, HasUnits, LeaveKernel, Pipe
from hcclsim._device.global_memory import GlobalMemory
from hcclsim._device.kernel_types import PIPES, SHAPES, Build, CoreKind
from hcclsim._device.leftovers import report_leftovers
from hcclsim._device.memory import Memory, Space
from hcclsim._device.poison import PoisonTable
from hcclsim._device.snapshots import Snapshot
from hcclsim._diagnostics.errors import Abort
from hcclsim._diagnostics.findings import Findings
from hcclsim._engine.clock import NOTHING_FAR, Far, blank_clock, merge_far, picoseconds
from hcclsim._engine.history import History
from hcclsim._engine.scheduler import Condition, Scheduler
from hcclsim._engine.timeline import Timeline
from hcclsim._options import Options

MAX_HCCL_QUEUES = 48
_SPARE_PIPES = MAX_GROUPS * (1 + MAX_HCCL_QUEUES)  # for the Hccl servers


class Device(HasUnits):
    def __init__(
        self,
        options: Options,
        scheduler: Scheduler,
        findings: Findings,
        timeline: Timeline,
        build: Build,
        blocks: int,
    ) -> None:
        super().__init__()
        self.chip = chip = options.chip
        self.options = options
        self.scheduler = scheduler
        self.findings = findings
        self.timeline = timeline
        self.kernel_type = build.kernel_type
        self.shape = SHAPES[build.kernel_type]
        self.auto_sync = build.auto_sync
        self.blocks = blocks
        self.cube_only = build.cube_only or not self.shape.aivs  # Matmul takes its direct path
        self.checked = options.check != "none"
        self.gm = GlobalMemory(self.checked, chip)
        # By address space: those that must be taken before their bytes are next written.
        self.snapshots: dict[History | None, dict[Snapshot, None]] = {}
        self.poison = PoisonTable()
        self.capacity = chip.aic_count if self.shape.aics else chip.aiv_count  # blocks at once
        self.left: set[str] = set()  # the cores that have finished
        self.failed_core: str | None = None  # The one whose exception ended the launch.
        self.departures = Condition(scheduler)
        resident = min(blocks, self.capacity)
        pipes = sum(self.cores_per_block(kind) * len(PIPES[kind]) for kind in CoreKind)
        # In a mixed kernel each AIV also has a pipe for the Matmul work done on its behalf.
        pipes += self.shape.aivs * self.shape.aics
        self.origin = blank_clock(resident * pipes + _SPARE_PIPES)
        self._pipes: list[Pipe] = []
        self.far_at_start = NOTHING_FAR  # what the host knew of other ranks
        self._sections: set[str] = set()
        self.use("timing")
        self._ready_at = timeline.start + picoseconds(chip._timing.launch_us)

    @property
    def time(self) -> int:
        return max((pipe.time for pipe in self._pipes), default=self._ready_at)

    @property
    def far(self) -> Far:
        fars = {id(pipe.far): pipe.far for pipe in self._pipes}
        return reduce(merge_far, fars.values(), self.far_at_start)

    @property
    def all_left(self) -> bool:
        return len(self.left) == self.blocks * (self.shape.aics + self.shape.aivs)

    def cores_per_block(self, kind: CoreKind) -> int:
        return self.shape.aics if kind is CoreKind.AIC else self.shape.aivs

    def core_names(self, kind: CoreKind, block: int | None = None) -> list[str]:
        """The cores of one kind, in one block or in the whole launch."""
        each = self.cores_per_block(kind)
        first, end = (0, self.blocks) if block is None else (block, block + 1)
        return [f"{kind.name} {index}" for index in range(first * each, end * each)]

    def new_pipe(self, name: str, track: tuple[str, str]) -> Pipe:
        assert len(self._pipes) < self.origin.size
        self._pipes.append(pipe := Pipe(name, len(self._pipes), self.origin, track))
        pipe.far, pipe.time = self.far_at_start, self._ready_at
        return pipe

    def new_local_memory(self, space: Space, core: Core) -> Memory:
        data = self.gm.backing.local_memory(getattr(self.chip, space.size_field))
        return Memory.local(space, data, core, self.checked)

    def use(self, section: str) -> None:
        """The predicted time rests on this section of the profile's timing."""
        if section not in self._sections:
            self._sections.add(section)
            self.timeline.uncalibrated |= self.chip._doubts(section)

    def finish(self) -> None:
        """Run the checks that belong to the end of the launch, however it ended."""
        with contextlib.suppress(Abort):
            for unit in list(self.units.values()):
                unit.finish() if self.all_left else unit.abandon()
            if self.all_left:
                for memory in self.gm.allocations:
                    report_leftovers(memory, self.poison, self.findings)

    def start(self, kernel: Callable[[], None], on_leaving: Callable[[], None]) -> None:
        self._on_leaving = on_leaving
        for first_block in range(min(self.blocks, self.capacity)):
            for kind in CoreKind:
                for sub_block in range(self.cores_per_block(kind)):
                    core = self.core_names(kind, first_block)[sub_block]
                    pipes = {p: self.new_pipe(p.name, (core, p.name)) for p in PIPES[kind]}
                    body = partial(self._run_blocks, kernel, kind, first_block, sub_block, pipes)
                    self.scheduler.spawn(body, kind.name, pipes[PipeID.PIPE_S])

    def _run_blocks(
        self,
        kernel: Callable[[], None],
        kind: CoreKind,
        first_block: int,
        sub_block: int,
        pipes: dict[PipeID, Pipe],
    ) -> None:
        """Blocks beyond the physical cores run in later rounds."""
        task = self.scheduler.current
        for block in range(first_block, self.blocks, self.capacity):
            core = task.owner = Core(self, kind, block, sub_block, pipes)
            task.name = core.name
            try:
                kernel()
            except LeaveKernel:
                pass
            except Exception as error:
                error.add_note(f"(raised on {core.name})")
                self.failed_core = core.name
                raise
            core.finish()
            self.left.add(core.name)
            self._on_leaving()
            self.departures.notify()
