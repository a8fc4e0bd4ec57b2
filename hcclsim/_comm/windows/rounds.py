"""A rank's side of the rounds: the posts that it has yet to send, and when it must wait for one."""

from typing import Any

from hcclsim._comm.mailbox import Mailbox, Message
from hcclsim._comm.windows.layout import WindowId
from hcclsim._comm.windows.wire import Encoder
from hcclsim._device.check.waits import ReadKind
from hcclsim._device.machine.device import Device
from hcclsim._device.memory.records import Role
from hcclsim._device.memory.storage import MemoryRequest
from hcclsim._diagnostics.source import CallSite
from hcclsim._engine.scheduler import Need
from hcclsim._network.environment import buffer_bytes

_BATCH_BYTES = 1 << 20


class _Batch:
    def __init__(self, device: Device) -> None:
        self.encoder = Encoder(device.poison)
        self.posts: list[tuple[WindowId, Any]] = []
        self.kinds: tuple[int, dict[int, int]] | None = None
        self.nbytes = 0


class Rounds:
    def __init__(self, mailbox: Mailbox, device: Device) -> None:
        self.mailbox, self.device = mailbox, device
        self.has_posted = False  # Since the last round.
        self.polled_at: dict[int, set[CallSite]] = {}  # In this launch, by the windows' owners.
        self._joined_launch = 0
        self._batches: dict[int, _Batch] = {}

    @property
    def has_joined(self) -> bool:
        return self._joined_launch == self.device.launch

    def join(self) -> None:
        """A launch's first access waits for a round, so that what it finds is always the same."""
        if not self.has_joined:
            self.wait()
            self._joined_launch = self.device.launch

    def wait(self, need: Need = Need.ROUND) -> None:
        assert self.mailbox.scheduler
        self.mailbox.scheduler.wait_for_round(need)

    def note_access(self, window: WindowId, request: MemoryRequest) -> None:
        if request.access.role is Role.MAY_POLL:
            self.polled_at.setdefault(window.owner, set()).add(request.access.issuer.source)

    def request_round(self) -> None:
        """Others may have news now, so a poller here must not go on as if there were none."""
        self.mailbox.needs_round, self.mailbox.token = True, Need.NOTHING

    def post(self, window: WindowId, request: MemoryRequest) -> None:
        batch = self._batch(window.owner)
        batch.posts.append((window, batch.encoder.request(request)))
        batch.nbytes += 0 if request.data is None else request.data.size
        if batch.nbytes > _BATCH_BYTES:
            self._send(window.owner)

    def post_kinds(self, owner: int, kinds: dict[CallSite, ReadKind]) -> None:
        batch = self._batch(owner)
        batch.kinds = (
            self.device.launch,
            {batch.encoder.site(at): kind for at, kind in kinds.items()},
        )

    def _batch(self, owner: int) -> _Batch:
        self.has_posted = True
        self.request_round()
        if owner not in self._batches:
            self._batches[owner] = _Batch(self.device)
        return self._batches[owner]

    def send_posts(self) -> None:
        for owner in list(self._batches):
            self._send(owner)

    def _send(self, owner: int) -> None:
        batch = self._batches.pop(owner)
        packed = batch.encoder.pack((buffer_bytes(), batch.posts, batch.kinds))
        self.mailbox.post(owner, Message({}, [packed]))

    def begin(self) -> None:
        """Everything that was sent has arrived."""
        self.has_posted = self.mailbox.needs_round = bool(self._batches)
