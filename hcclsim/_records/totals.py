"""One rank's predicted time, summed over its job."""

from dataclasses import dataclass, field

from hcclsim._engine.timeline import Timeline


@dataclass
class Totals:
    """Times are in picoseconds. Compute, hidden and exposed are parts of `in_kernels`."""

    launches: int = 0
    host_calls: int = 0
    in_kernels: int = 0
    in_host_calls: int = 0
    compute: int = 0
    hidden: int = 0
    exposed: int = 0
    uncalibrated: list[str] = field(default_factory=list)
    what_if: list[str] = field(default_factory=list)
    untimed: list[str] = field(default_factory=list)  # Work that a device would take time for.
    # The sections of the chip's profile that each of the two times rests on.
    kernel_sections: list[str] = field(default_factory=list)
    host_sections: list[str] = field(default_factory=list)

    @property
    def time(self) -> int:
        return self.in_kernels + self.in_host_calls

    @property
    def idle(self) -> int:
        """Starting kernels, and waiting for other ranks."""
        return self.in_kernels - self.compute - self.exposed

    def add(self, timeline: Timeline, end: int, is_launch: bool) -> None:
        if is_launch:
            compute, hidden, exposed = timeline.overlap
            self.launches += 1
            self.in_kernels += end - timeline.start
            self.compute += compute
            self.hidden += hidden
            self.exposed += exposed
        else:
            self.host_calls += 1
            self.in_host_calls += end - timeline.start
        self.uncalibrated += timeline.uncalibrated.difference(self.uncalibrated)
        self.what_if += timeline.what_if.difference(self.what_if)
        sections = self.kernel_sections if is_launch else self.host_sections
        sections += sorted(timeline.sections.difference(sections))
