"""One Ascend C call in progress: which core makes it, by what name, and from which line."""

import sys
from collections.abc import Callable

from greenlet import getcurrent

from hcclsim._data.chips import Chip
from hcclsim._data.enums import PipeID
from hcclsim._data.kernel_types import CoreKind
from hcclsim._data.profile_files import chips_where
from hcclsim._data.usage import UsageError
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.pipe import Pipe
from hcclsim._device.machine.polling import Polling
from hcclsim._diagnostics.findings import Notes
from hcclsim._diagnostics.source import CallSite, source_of
from hcclsim._diagnostics.wording import series
from hcclsim._engine.timeline import Work
from hcclsim._rules.job import UNSUPPORTED, WRONG_CORE
from hcclsim._rules.register import VECTOR_FUNCTION_MISUSE
from hcclsim._rules.rule import Rule, Severity


def current_core(call_name: str) -> Core:
    core: Core | None = getattr(getcurrent(), "owner", None)
    if core is None:
        raise UsageError(f"{call_name} can only be called in a kernel; launch one with kernel[n]()")
    return core


def chip_hint(has: Callable[[Chip], bool]) -> str:
    others = chips_where(has)
    return f"it needs --chip {series(others, 'or')}" if others else "no chip supports it"


class Call:
    __slots__ = ("core", "name", "source")

    def __init__(self, name: str, core: Core, source: CallSite) -> None:
        self.name = name  # As Ascend C spells it, which is what users search for.
        self.core = core
        self.source = source

    @classmethod
    def begin(cls, name: str) -> "Call":
        """Start a call that is no row of the table, such as a constructor."""
        core = current_core(name)
        call = cls(name, core, source_of(sys._getframe(1)))
        if core.vector_function:
            call.report(
                VECTOR_FUNCTION_MISUSE,
                f"{name} is called inside a vector function, which can only use the register API",
                hint="move the call out of the @reg.simd_vf function",
            )
        core.kernel_run.scheduler.preempt()
        return call

    def report(
        self,
        rule: Rule,
        message: str,
        hint: str = "",
        note: str = "",
        also: Notes = (),
        severity: Severity | None = None,
    ) -> None:
        """Report a broken rule at this call, and at the lines in `also`."""
        notes = [(self.source, note), *also]
        self.core.kernel_run.findings.report(rule, message, notes, hint, self.core.name, severity)

    def require_chip(self, has: Callable[[Chip], bool], feature: str = "") -> None:
        """Refuse this call, or a `feature` of it, on a chip that lacks it."""
        chip = self.core.chip
        if not has(chip):
            hint = chip_hint(has)
            self.report(
                UNSUPPORTED, f"the {chip.name} does not support {feature or self.name}", hint
            )

    def require_core(self, kind: CoreKind, feature: str = "") -> None:
        if self.core.kind is not kind:
            self.report(
                WRONG_CORE,
                f"{self.core.name} uses {feature or self.name}, which needs a {kind.value} core",
                hint=f"guard it with `if asc.ascend_is_{kind.name.lower()}():`, or give the "
                f"kernel a kernel_type that has {kind.value} cores",
            )

    def ready(self, pipe: PipeID | Pipe) -> Pipe:
        """The pipe, at the time when it can start what is issued now."""
        core = self.core
        agent = pipe if isinstance(pipe, Pipe) else core.pipes.get(pipe)
        if agent is None:  # Only the other kind of core has this pipe, so the report raises.
            self.require_core(core.kind.other)
            raise AssertionError(f"no core has {pipe!r}")
        return core.catch_up(agent)

    def issue(
        self,
        pipe: PipeID | Pipe,
        duration: int = 0,
        in_order: bool = False,
        work: Work = Work.COMPUTE,
    ) -> Operation:
        """Start an operation. With `in_order`, it also waits for earlier ones on its pipe."""
        core, source = self.core, self.source
        core.serial += 1
        if core.scalar_reads:
            duration = core.extension(Polling).charge(source, duration)
        agent = pipe if isinstance(pipe, Pipe) else core.pipes.get(pipe) or self.ready(pipe)
        core.catch_up(agent)
        # With a register unit, every vector call is a vector function, and those need no barrier.
        if in_order or (pipe is PipeID.PIPE_V and core.chip._has.register_unit):
            agent.drain()
        run = core.kernel_run
        if duration:
            run.timeline.spend(agent, duration, work, self.name, source)
        operation = Operation(run, core, agent, self.name, source)
        if agent is core.scalar:
            agent.drain()
        else:
            core.work_issued += 1
        return operation
