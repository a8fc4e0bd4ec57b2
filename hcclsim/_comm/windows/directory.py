"""The windows that one rank can reach, and its service to the ranks that reach its own."""

import heapq
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np

from hcclsim._comm.mailbox import Mailbox, Message
from hcclsim._comm.windows.layout import AddressMap, GroupWindows, WindowId, WindowKind
from hcclsim._comm.windows.rounds import Rounds
from hcclsim._comm.windows.storages import SIZES_DIFFER, OwnWindow, PeerWindow
from hcclsim._comm.windows.wire import Decoder, Encoder
from hcclsim._data import dtypes
from hcclsim._data.arithmetic import ceil_div
from hcclsim._device.check.waits import ReadKind
from hcclsim._device.machine.device import Device
from hcclsim._device.memory.records import adopt
from hcclsim._device.memory.spaces import Memory, Pointer, Space
from hcclsim._device.memory.storage import Crossing, MemoryRequest, Storage
from hcclsim._diagnostics.diagnostic import Diagnostic, site
from hcclsim._diagnostics.findings import Findings
from hcclsim._engine.boxes import Box
from hcclsim._engine.clock import RemoteClocks, SyncPoint, merge_remote, starting_clock
from hcclsim._network.environment import buffer_bytes
from hcclsim._network.fabric import Fabric
from hcclsim._rules.job import BAD_CALL

_LAUNCHES_WITHHELD = 4  # After these, a write is seen by whoever reads it.
_Post = tuple[WindowId, MemoryRequest]


class Windows:
    def __init__(
        self,
        mailbox: Mailbox,
        device: Device,
        new_findings: Callable[[], Findings],
        announce: Callable[[list[Diagnostic]], None],
    ) -> None:
        self._new_findings = new_findings
        self.rounds = Rounds(mailbox, device)
        self._mailbox, self._device, self._announce = mailbox, device, announce
        self._addresses = AddressMap()
        self._own: dict[WindowId, OwnWindow] = {}
        self._memories: dict[tuple[int, int, int], Memory] = {}  # By group, rank and kind.
        self._received: dict[int, list[Message]] = {}  # Posts since the last round, by sender.
        self._launch_ends: deque[int] = deque(maxlen=_LAUNCHES_WITHHELD)  # Their rounds.
        mailbox.service = self

    def address(self, group: int, name: str, fabric: Fabric, rank: int, kind: WindowKind) -> int:
        if group not in self._addresses.groups:
            windows = self._addresses.add(group, name, fabric)
            own = fabric.members.index(self._mailbox.rank)
            for each in WindowKind:
                self._own_window(windows.window(own, each)).has_peers = len(fabric.members) > 1
        return self._addresses.groups[group].address(rank, kind)

    def resolve(self, address: int) -> Pointer | None:
        """The window that an address lies in, or else one that it is near."""
        for group, windows in self._addresses.groups.items():
            if place := windows.near(address):
                if (group, *place) not in self._memories:
                    self._memories[group, *place] = self._new_memory(windows, *place)
                memory = self._memories[group, *place]
                return Pointer(memory, address - memory.origin, dtypes.uint8)
        return None

    def places(self) -> Iterator[tuple[str, int, int, Storage | None]]:
        """For a debugger: each window's name, address and size, and its storage if it is here."""
        for windows in self._addresses.groups.values():
            for rank, kind in product(range(len(windows.fabric.members)), WindowKind):
                window = windows.window(rank, kind)
                yield window.name, windows.address(rank, kind), kind.size, self._own.get(window)

    def _new_memory(self, windows: GroupWindows, rank: int, kind: int) -> Memory:
        self._device.uses_windows = True
        window, fabric, own = windows.window(rank, kind), windows.fabric, self._mailbox.rank
        shared: OwnWindow | PeerWindow
        if window.owner == own:
            shared = self._own_window(window)
            data = shared.data
        else:
            link = fabric.link(fabric.members.index(own), rank)
            crossing = Crossing(own, window.owner, link, getattr(fabric.chip._timing, link))
            shared = PeerWindow(window, self.rounds, crossing)
            size = WindowKind(kind).size  # Nothing but its size is of use here.
            data = np.lib.stride_tricks.as_strided(np.zeros(1, np.uint8), (size,), (0,))
        origin, advice = windows.address(rank, kind), partial(_advice, kind)
        return Memory(window.name, Space.GM, data, shared=shared, origin=origin, advice=advice)

    def _own_window(self, window: WindowId) -> OwnWindow:
        if window not in self._own:
            self._own[window] = OwnWindow(window, self.rounds)
        return self._own[window]

    def publish(self, point: SyncPoint | None = None) -> RemoteClocks:
        """What a collective tells the other ranks: nothing, until this one has used a window."""
        if self.rounds.has_posted:  # Whoever hears of these writes must find them in place.
            self.rounds.wait()
        device = self._device
        remote = point.remote if point else device.remote
        own = point.vector_clock if point else starting_clock(device.launch + 1)
        return {**remote, device.rank: own} if device.uses_windows else remote

    def learn(self, remote: RemoteClocks) -> None:
        """Host code has heard from other ranks."""
        device = self._device
        if remote:
            others = adopt(remote, 0, device.rank, starting_clock(0)).remote
            device.remote = merge_remote(device.remote, others)

    def conclude_launch(self, is_complete: bool) -> None:
        """Tell each window's owner which of this launch's reads were waits."""
        device, rounds = self._device, self.rounds
        for owner, sites in rounds.polled_at.items():
            kinds = {at: device.wait_sites.kind(at, is_complete) for at in sorted(sites)}
            if owner == device.rank:
                device.races.learn_kinds(owner, device.launch, kinds)
            else:
                rounds.post_kinds(owner, kinds)
        rounds.polled_at.clear()
        rounds.send_posts()
        if rounds.has_joined:
            self._launch_ends.append(self._mailbox.round)
        if len(self._launch_ends) == _LAUNCHES_WITHHELD:
            for window in self._own.values():
                window.log.forget_before(self._launch_ends[0])

    # The mailbox calls the rest.

    @property
    def is_active(self) -> bool:
        return self.rounds.has_joined and self._mailbox.scheduler is not None

    def send_posts(self) -> None:
        self.rounds.send_posts()

    def take_posts(self, sender: int, posts: Message) -> None:
        self._received.setdefault(sender, []).append(posts)

    def begin_round(self, number: int) -> None:
        device, by_sender = self._device, sorted(self._received.items())
        self._received = {}
        queues = [self._decode(sender, messages) for sender, messages in by_sender]
        for window, request in heapq.merge(*queues, key=lambda post: post[1].after.time):
            Storage.submit(self._own_window(window), request)
        for own in self._own.values():
            own.round = number
        self.rounds.begin()
        if queues and not self.is_active:  # No launch is there to raise the errors.
            device.races.judge(findings := self._new_findings(), None)
            if found := findings.diagnostics():
                self._announce(found)

    def _decode(self, sender: int, messages: list[Message]) -> list[_Post]:
        device, posts = self._device, list[_Post]()
        device.uses_windows = True
        for message in messages:
            decoder = Decoder(message.frames[0], device.poison)
            size, batch, kinds = decoder.body
            requests = [(WindowId(*window), decoder.request(each)) for window, each in batch]
            if size == buffer_bytes():
                posts += requests
            elif requests:
                self._announce([_sizes_differ(*requests[0])])
            if kinds:
                launch, by_number = kinds
                by_site = {decoder.sites[at]: ReadKind(kind) for at, kind in by_number.items()}
                device.races.learn_kinds(sender, launch, by_site)
        return posts

    def answer(self, question: Message) -> Message:
        """A peer reads one of this rank's windows, or asks what it could be shown there."""
        decoder = Decoder(question.frames[0], self._device.poison)
        encoder = Encoder(self._device.poison)
        window, size, extent, reader, newest = decoder.body
        if size != buffer_bytes():
            return Message({})
        storage = self._own_window(WindowId(*window))
        extent, reader = Box(*extent), decoder.viewpoint(reader)
        if newest is None:
            answer = encoder.fetched(Storage.fetch(storage, extent, reader))
        else:
            answer = list(map(encoder.flag, storage.withheld(extent, reader, newest)))
        return Message({}, [encoder.pack(answer)])


def _advice(kind: int, end: int) -> str:
    if kind == WindowKind.STATUS:
        return "check the offset; the status window has a fixed size"
    return f"check the offset, or set HCCL_BUFFSIZE={ceil_div(end, 1 << 20)} (in MB) on every rank"


def _sizes_differ(window: WindowId, request: MemoryRequest) -> Diagnostic:
    issuer, rank = request.access.issuer, request.access.rank
    message = f"{issuer.call} cannot reach {window.name}: {SIZES_DIFFER}"
    sites = (site(issuer.source),)
    return Diagnostic(BAD_CALL.name, "error", message, rank, issuer.core, sites, ranks=(rank,))
