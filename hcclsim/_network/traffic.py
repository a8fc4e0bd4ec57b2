"""What a schedule asks of the links, and how long that takes."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hcclsim._data.arithmetic import ceil_div
from hcclsim._data.chips import Engine, Link, Timing
from hcclsim._engine.clock import picoseconds, transfer_time
from hcclsim._network.algorithms import Step
from hcclsim._network.schedules import Schedule
from hcclsim._network.topology import LINKS, NETWORK, Topology

Amounts = NDArray[np.float64]


class Load(NamedTuple):
    """The most that any rank has to do, in bytes. The arrays have a row for each step."""

    flows: Amounts  # the largest transfer, with a column for each kind of link
    ports: Amounts  # sent, or received, on each kind of link
    reduced: Amounts
    staged: float  # copied through the Hccl buffer

    def times(self, factor: float) -> "Load":
        flows, ports, reduced, staged = self
        return Load(flows * factor, ports * factor, reduced * factor, staged * factor)


@lru_cache(maxsize=64)
def load_per_byte(plan: Schedule, topology: Topology) -> Load:
    """The load per byte of the whole tensor, which in an AlltoAll is what one rank sends."""
    return _load(plan, topology, None, plan.size).times(1 / (plan.size * plan.lanes))


def busiest_rank_bytes(blocks: Amounts) -> float:
    """The most that any rank sends or receives, if rank i sends `blocks[i, j]` to rank j."""
    return float(max(blocks.sum(0).max(), blocks.sum(1).max()))


def load_of_blocks(plan: Schedule, topology: Topology, blocks: Amounts) -> Load:
    """The load of an AlltoAllV in which rank i sends `blocks[i, j]` bytes to rank j."""
    return _load(plan, topology, blocks, busiest_rank_bytes(blocks))


def _load(plan: Schedule, topology: Topology, blocks: Amounts | None, total: float) -> Load:
    flows, ports = np.zeros((2, len(plan.steps), len(LINKS)))
    reduced = np.zeros(len(plan.steps))
    for row, step in enumerate(plan.steps):
        links, amounts = topology.links(step.src, step.dst), _amounts(step, blocks)
        np.maximum.at(flows[row], links, amounts)
        for end in (step.src, step.dst):
            totals = np.bincount(links * plan.size + end, amounts, len(LINKS) * plan.size)
            ports[row] = np.maximum(ports[row], totals.reshape(len(LINKS), -1).max(1))
        reduced[row] = np.bincount(step.dst, amounts).max() if step.reduce else 0
    return Load(flows, ports, reduced, total if plan.pattern == "all_to_all" else 0)


def _amounts(step: Step, blocks: Amounts | None) -> Amounts:
    return step.chunks.astype(float) if blocks is None else blocks[step.src, step.dst]


def sent_by(plan: Schedule, rank: int, nbytes: float) -> Amounts:
    """The bytes that one rank sends to each other, of a whole tensor of `nbytes`."""
    chunks = np.zeros(plan.size)
    for step in plan.steps:
        own = step.src == rank
        np.add.at(chunks, step.dst[own], step.chunks[own])
    return chunks * nbytes / (plan.size * plan.lanes)


def duration(load: Load, timing: Timing, engine: Engine, size: int, rounds: int) -> int:
    """Steps run one after another, and each lasts as long as its slowest link takes."""
    if size == 1:
        return 0
    links: list[Link] = [getattr(timing, name) for name in LINKS]
    latencies = np.array([link.latency_us + engine.step_us for link in links])
    latencies[NETWORK] += engine.network_step_us
    per_flow = np.array([transfer_time(1, link.gb_s * engine.link_share) for link in links])
    per_port = np.array([transfer_time(1, link.port_gb_s * engine.port_share) for link in links])
    waits = (load.flows > 0) * latencies * picoseconds(1) * _rounds_by_step(load, rounds)
    steps = (waits + np.maximum(load.flows * per_flow, load.ports * per_port)).max(1, initial=0)
    steps += load.reduced * transfer_time(1, engine.reduce_gb_s)
    start = picoseconds(engine.start_us + engine.peer_us * (size - 1))
    total = start + round(transfer_time(load.staged, engine.staging_gb_s))
    # Measured AlltoAll times show no minimum.
    minimum = 0 if load.staged else picoseconds(engine.floor_us)
    return max(total + int(steps.round().sum()), minimum)


def _rounds_by_step(load: Load, rounds: int) -> Amounts | int:
    """Each step of an AlltoAll has blocks of its own, so the steps share the rounds."""
    if not load.staged:
        return rounds
    sent = load.ports.sum(1, keepdims=True)
    shared: Amounts = np.ceil(rounds * (sent / sent.sum()))
    return shared


def rounds_of(nbytes: int, buffer_bytes: int) -> int:
    """A tensor that the Hccl buffer cannot hold goes through it in pieces."""
    return max(ceil_div(nbytes, buffer_bytes), 1)
