"""Starts a kernel on each core of a run, and checks what the run leaves behind."""

import contextlib
from collections.abc import Callable
from functools import partial

import numpy as np

from hcclsim._data.enums import PipeID
from hcclsim._data.kernel_types import PIPES, CoreKind
from hcclsim._device.check import uninitialised
from hcclsim._device.machine.core import Core, LeaveKernel
from hcclsim._device.machine.kernel_run import KernelRun
from hcclsim._device.machine.pipe import Pipe
from hcclsim._diagnostics.errors import Abort


def start(run: KernelRun, kernel: Callable[[], None], on_leaving: Callable[[], None]) -> None:
    def run_blocks(kind: CoreKind, first: int, sub_block: int, pipes: dict[PipeID, Pipe]) -> None:
        """Blocks beyond the physical cores run one after another."""
        fiber = run.scheduler.current
        for block in range(first, run.blocks, run.capacity):
            core = fiber.owner = Core(run, kind, block, sub_block, pipes)
            fiber.name = core.name
            _run_core(core, kernel)
            run.left.add(core.name)
            on_leaving()
            run.departures.notify()

    for block in range(min(run.blocks, run.capacity)):
        for kind in CoreKind:
            for sub_block, name in enumerate(run.core_names(kind, block)):
                pipes = {each: run.new_pipe(each.name, (name, each.name)) for each in PIPES[kind]}
                body = partial(run_blocks, kind, block, sub_block, pipes)
                run.scheduler.spawn(body, kind.name, pipes[PipeID.PIPE_S])


def _run_core(core: Core, kernel: Callable[[], None]) -> None:
    # Instructions overflow silently, as the hardware's do. The setting belongs to this fiber.
    np.seterr(all="ignore")
    try:
        kernel()
    except LeaveKernel:
        pass
    except Exception as error:
        error.add_note(f"(raised on {core.name})")
        core.kernel_run.failed_core = core.kernel_run.failed_core or core.name
        raise
    core.finish()


def finish(run: KernelRun) -> None:
    """Make the checks that belong to the end of a launch, however it ended."""
    device = run.device
    device.races.judge(run.findings, partial(device.wait_sites.kind, is_complete=run.all_left))
    device.races.end_launch()
    if not run.all_left:
        return
    with contextlib.suppress(Abort):
        for extension in list(run.extensions.values()):
            extension.finish()
        for memory in run.gm.allocations:
            for report in uninitialised.leftovers(run.poison, memory):
                report.send(run.findings)
