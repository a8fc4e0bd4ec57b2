"""One run of a kernel: what its cores share."""

from functools import cached_property, reduce
from typing import Any

from hcclsim._data.hccl import MAX_GROUPS
from hcclsim._data.kernel_types import PIPES, SHAPES, Build, CoreKind
from hcclsim._device.machine.device import Device
from hcclsim._device.machine.extension import Extensible
from hcclsim._device.machine.pipe import Pipe
from hcclsim._device.machine.recorded_pipe import RecordedPipe
from hcclsim._device.memory.global_memory import GlobalMemory
from hcclsim._device.memory.spaces import Memory, Space
from hcclsim._device.timing.buses import Buses
from hcclsim._diagnostics.findings import Findings
from hcclsim._engine.clock import RemoteClocks, merge_remote, picoseconds, starting_clock
from hcclsim._engine.scheduler import Condition, Scheduler
from hcclsim._engine.timeline import Timeline

MAX_HCCL_QUEUES = 48
_SPARE_PIPES = MAX_GROUPS * (1 + MAX_HCCL_QUEUES)  # They are for the Hccl servers.


class KernelRun(Extensible):
    def __init__(
        self,
        device: Device,
        scheduler: Scheduler,
        findings: Findings,
        timeline: Timeline,
        build: Build,
        blocks: int,
    ) -> None:
        super().__init__()
        device.begin_launch()
        self.device = device
        self.options = device.options
        self.chip = chip = device.options.chip
        self.poison = device.poison
        self.scheduler = scheduler
        self.findings = findings
        self.timeline = timeline
        self.kernel_type = build.kernel_type
        self.shape = SHAPES[build.kernel_type]
        self.auto_sync = build.auto_sync
        self.cube_only = build.cube_only or not self.shape.aivs  # Matmul takes its direct path.
        self.blocks = blocks
        # How many blocks can run at once.
        self.capacity = chip.aic_count if self.shape.aics else chip.aiv_count
        self.gm = GlobalMemory(chip, device.races.observe)
        self.left: set[str] = set()  # The cores that have finished.
        self.failed_core: str | None = None  # The one whose exception ended the launch.
        # Decoded instructions, which all cores of one kind share.
        self.plans: dict[CoreKind, dict[Any, Any]] = {kind: {} for kind in CoreKind}
        self.departures = Condition(scheduler)
        pipes = sum(self.cores_per_block(kind) * len(PIPES[kind]) for kind in CoreKind)
        # In a mixed kernel each AIV also has a pipe for the Matmul work done on its behalf.
        pipes += self.shape.aivs * self.shape.aics
        self.origin = starting_clock(
            device.launch, min(blocks, self.capacity) * pipes + _SPARE_PIPES
        )
        self.pipes: list[Pipe] = []  # The one at index i has slot i + 1.
        self._sections: set[str] = set()
        self.use("timing")
        self._ready_at = timeline.start + picoseconds(chip._timing.launch_us)

    @property
    def time(self) -> int:
        return max((pipe.time for pipe in self.pipes), default=self._ready_at)

    @property
    def remote(self) -> RemoteClocks:
        """What any pipe knows of other ranks."""
        distinct = {id(pipe.remote): pipe.remote for pipe in self.pipes}
        return reduce(merge_remote, distinct.values(), self.device.remote)

    @property
    def all_left(self) -> bool:
        return len(self.left) == self.blocks * (self.shape.aics + self.shape.aivs)

    @cached_property
    def buses(self) -> Buses:
        self.use("copy")
        return Buses(self.chip, self.timeline, self.scheduler)

    def cores_per_block(self, kind: CoreKind) -> int:
        return self.shape.aics if kind is CoreKind.AIC else self.shape.aivs

    def core_names(self, kind: CoreKind, block: int | None = None) -> list[str]:
        """The cores of one kind, in one block or in the whole launch."""
        each = self.cores_per_block(kind)
        first, end = (0, self.blocks) if block is None else (block, block + 1)
        return [f"{kind.name} {index}" for index in range(first * each, end * each)]

    def new_pipe(self, name: str, track: tuple[str, str]) -> Pipe:
        recording = self.timeline.recording
        kind = RecordedPipe if recording else Pipe
        pipe = kind(name, self.device.rank, len(self.pipes) + 1, self.origin, track)
        if recording and isinstance(pipe, RecordedPipe):
            pipe.recording = recording
            recording.agents.append(pipe)
        self.pipes.append(pipe)
        assert pipe.slot < self.origin.size
        pipe.remote, pipe.time = self.device.remote, self._ready_at
        return pipe

    def new_local_memory(self, space: Space, core: object) -> Memory:
        data = self.gm.backing.local_memory(space.size(self.chip))
        return Memory.local(space, data, core)

    def use(self, section: str) -> None:
        """Note that the predicted time rests on this section of the profile's timing."""
        if section not in self._sections:
            self._sections.add(section)
            self.timeline.sections.add(section)
            self.timeline.uncalibrated |= self.chip._uncalibrated_parts(section)
