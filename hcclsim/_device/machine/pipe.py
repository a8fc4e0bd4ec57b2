"""One of a core's instruction queues, or a server's."""

from collections import deque
from collections.abc import Callable
from typing import Any

from hcclsim._device.memory.records import agent_id
from hcclsim._engine.clock import Agent, SyncPoint, VectorClock

# A pending wait: the function that gives its sync point, the call that waits, what it waits for,
# and the time at which it was issued.
Gate = tuple[Callable[[], SyncPoint | None], Any, Any, int]


class Pipe(Agent):
    __slots__ = ("agent_id", "gates", "name", "scalar_clock")

    def __init__(
        self, name: str, rank: int, slot: int, origin: VectorClock, track: tuple[str, str]
    ) -> None:
        super().__init__(slot, origin, track)
        self.name = name
        self.agent_id = agent_id(rank, slot)  # Its id in the histories of GM and windows.
        self.scalar_clock = origin  # The issuing core's clock when this pipe last joined it.
        # Waits that stall this pipe but not the scalar unit. Instructions run here as they are
        # issued, so the core has to block only when it next uses the pipe.
        self.gates: deque[Gate] = deque()

    def pass_gates(self) -> None:
        while self.gates:
            gate, _, _, _ = self.gates.popleft()
            if sync_point := gate():
                self.join(sync_point)
