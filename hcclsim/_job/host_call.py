"""What a collective, a send or a receive in host code works with."""

from dataclasses import dataclass

from hcclsim._comm.windows.directory import Windows
from hcclsim._diagnostics.findings import Findings
from hcclsim._diagnostics.source import CallSite
from hcclsim._engine.clock import Agent, RemoteClocks
from hcclsim._engine.timeline import Timeline, Work


@dataclass(eq=False)
class HostCall:
    source: CallSite
    findings: Findings
    timeline: Timeline
    agent: Agent
    windows: Windows

    is_async = False

    def publish(self) -> RemoteClocks:
        """The clocks that order this rank's use of windows before what its peers do next."""
        return self.windows.publish()

    def learn(self, remote: RemoteClocks) -> None:
        self.windows.learn(remote)

    def wait_until(self, time: int, name: str) -> None:
        if time > self.agent.time:
            self.timeline.spend(self.agent, time - self.agent.time, Work.WAIT, name, self.source)

    def communicate(self, time: int, name: str) -> None:
        self.timeline.spend(self.agent, time, Work.COMMUNICATION, name, self.source)
