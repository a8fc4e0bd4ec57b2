"""Converts other ranks' vector clocks to and from the form that messages carry."""

import numpy as np

from hcclsim._engine.clock import NO_REMOTE_CLOCKS, RemoteClocks


def to_wire(remote: RemoteClocks) -> dict[int, bytes]:
    return {rank: clock.tobytes() for rank, clock in remote.items()}


def from_wire(wire: dict[int, bytes]) -> RemoteClocks:
    remote = {rank: np.frombuffer(clock, np.int64) for rank, clock in wire.items()}
    return remote or NO_REMOTE_CLOCKS
