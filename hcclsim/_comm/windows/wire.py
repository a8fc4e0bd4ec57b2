"""Accesses on their way between ranks. A message holds each clock and call site only once."""

from typing import Any

import msgpack
import numpy as np

from hcclsim._data.dtypes import Bytes
from hcclsim._device.memory.poison import PoisonOrigin, PoisonTable
from hcclsim._device.memory.records import Access, Flag, Issuer, Role, Viewpoint
from hcclsim._device.memory.storage import Atomic, Fetched, MemoryRequest
from hcclsim._diagnostics.source import CallSite, positions, source_at
from hcclsim._engine.boxes import Box
from hcclsim._engine.clock import NO_REMOTE_CLOCKS, RemoteClocks, SyncPoint, VectorClock
from hcclsim._engine.history import Mode


class Encoder:
    def __init__(self, poison: PoisonTable) -> None:
        self._poison = poison
        # These go by id, and keep their objects alive.
        self._clocks: dict[int, tuple[int, VectorClock]] = {}
        self._remotes: dict[int, tuple[int, RemoteClocks, dict[int, int]]] = {}
        self._sites: dict[CallSite, int] = {}

    def pack(self, body: object) -> bytes:
        clocks = [clock.tobytes() for _, clock in self._clocks.values()]
        remotes = [numbers for _, _, numbers in self._remotes.values()]
        whole = clocks, remotes, list(map(positions, self._sites)), body
        return msgpack.packb(whole, unicode_errors="surrogateescape")

    def site(self, source: CallSite) -> int:
        return self._sites.setdefault(source, len(self._sites))

    def _clock(self, clock: VectorClock) -> int:
        return self._clocks.setdefault(id(clock), (len(self._clocks), clock))[0]

    def _remote(self, remote: RemoteClocks) -> int:
        if id(remote) not in self._remotes:
            numbers = {rank: self._clock(clock) for rank, clock in remote.items()}
            self._remotes[id(remote)] = len(self._remotes), remote, numbers
        return self._remotes[id(remote)][0]

    def viewpoint(self, reader: Viewpoint) -> Any:
        return (
            reader.rank,
            reader.core,
            self._clock(reader.vector_clock),
            self._remote(reader.remote),
        )

    def flag(self, flag: Flag) -> Any:
        (mode, box, agent, epoch, (call, source, *issuer), *rest), after = flag
        point = after.time, self._clock(after.vector_clock), self._remote(after.remote)
        return (mode, box, agent, epoch, (call, self.site(source), *issuer), *rest), point

    def _tags(self, tags: Bytes | None) -> Any:
        if tags is None:
            return None
        legend = {
            tag: (what, hint, self.site(at), [(self.site(s), note) for s, note in trail], bits)
            for tag, (what, hint, at, trail, bits, _) in self._poison.legend(tags).items()
        }
        return tags.tobytes(), legend

    def request(self, request: MemoryRequest) -> Any:
        access, after, data, tags, atomic = request
        payload = None if data is None else data.tobytes()
        return self.flag(Flag(access, after)), payload, self._tags(tags), atomic

    def fetched(self, fetched: Fetched) -> Any:
        data, tags, is_stale, too_old = fetched
        stale = None if is_stale is None else is_stale.tobytes()
        return data.tobytes(), self._tags(tags), stale, list(map(self.flag, too_old))


class Decoder:
    def __init__(self, packed: bytes | memoryview, poison: PoisonTable) -> None:
        clocks, remotes, sites, self.body = msgpack.unpackb(
            packed, use_list=False, strict_map_key=False, unicode_errors="surrogateescape"
        )
        self.sites = list(map(source_at, sites))
        self._poison = poison
        self._clocks = [np.frombuffer(clock, np.int64) for clock in clocks]
        self._remotes = [
            {rank: self._clocks[number] for rank, number in each.items()} or NO_REMOTE_CLOCKS
            for each in remotes
        ]

    def viewpoint(self, wire: Any) -> Viewpoint:
        rank, core, clock, remote = wire
        return Viewpoint(rank, core, self._clocks[clock], self._remotes[remote])

    def flag(self, wire: Any) -> Flag:
        (mode, box, agent, epoch, (call, site, *rest), role, follows), (time, clock, remote) = wire
        issuer = Issuer(call, self.sites[site], *rest)
        access = Access(Mode(mode), Box(*box), agent, epoch, issuer, Role(role), follows)
        return Flag(access, SyncPoint(time, self._clocks[clock], self._remotes[remote]))

    def _tags(self, wire: Any, extent: Box) -> Bytes | None:
        if wire is None:
            return None
        tags, origins = wire
        legend = {
            tag: PoisonOrigin(
                what, hint, self.sites[at], tuple((self.sites[s], note) for s, note in trail), bits
            )
            for tag, (what, hint, at, trail, bits) in origins.items()
        }
        return self._poison.adopt(_rows(tags, extent), legend)

    def request(self, wire: Any) -> MemoryRequest:
        flag, payload, tags, atomic = wire
        access, after = self.flag(flag)
        data = None if payload is None else _rows(payload, access.box)
        return MemoryRequest(
            access, after, data, self._tags(tags, access.box), atomic and Atomic(*atomic)
        )

    def fetched(self, wire: Any, extent: Box) -> Fetched:
        data, tags, stale, too_old = wire
        is_stale = None if stale is None else _rows(stale, extent).view(bool)
        flags = tuple(map(self.flag, too_old))
        return Fetched(_rows(data, extent), self._tags(tags, extent), is_stale, flags)


def _rows(data: bytes, extent: Box) -> Bytes:
    return np.frombuffer(data, np.uint8).reshape(extent.rows, extent.length)
