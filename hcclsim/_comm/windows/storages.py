"""The two ways to a window: this rank's own storage, and messages to a peer's."""

from typing import Any

from hcclsim._comm.mailbox import Message
from hcclsim._comm.windows.layout import WindowId, WindowKind
from hcclsim._comm.windows.rounds import Rounds
from hcclsim._comm.windows.wire import Decoder, Encoder
from hcclsim._data import pages
from hcclsim._data.usage import UsageError
from hcclsim._device.memory.records import Access, Flag, Viewpoint
from hcclsim._device.memory.storage import Crossing, Fetched, MemoryRequest, Storage
from hcclsim._diagnostics.deadlock import Waiting
from hcclsim._diagnostics.source import here
from hcclsim._engine.boxes import Box
from hcclsim._engine.history import READ
from hcclsim._network.environment import buffer_bytes

SIZES_DIFFER = "the two ranks differ in HCCL_BUFFSIZE"
_UNDO_BYTES = 32 << 20


class OwnWindow(Storage):
    """This rank's cores come through its methods, and peers through those of `Storage`."""

    is_window = True

    def __init__(self, window: WindowId, rounds: Rounds) -> None:
        size = WindowKind(window.kind).size
        data = pages.zeros(size)
        super().__init__(data, rounds.device.races.observe, undo_bytes=_UNDO_BYTES)
        self.names.append((window.name, range(size)))
        self.round = rounds.mailbox.round
        self._window, self._rounds = window, rounds

    def fetch(self, extent: Box, reader: Viewpoint) -> Fetched:
        if self.has_peers:
            self._rounds.join()
        return super().fetch(extent, reader)

    def submit(self, request: MemoryRequest) -> list[Access]:
        if self.has_peers:
            self._rounds.join()
            if request.access.mode is not READ:
                self._rounds.request_round()
        self._rounds.note_access(self._window, request)
        return super().submit(request)


class PeerWindow:
    is_window = has_peers = True

    def __init__(self, window: WindowId, rounds: Rounds, crossing: Crossing) -> None:
        self.crossing: Crossing | None = crossing
        self._window, self._rounds = window, rounds
        self._posted = -1, 0, 0  # A round, and the bytes that this rank's writes in it span.

    @property
    def version(self) -> int:
        return self._rounds.mailbox.round

    def submit(self, request: MemoryRequest) -> list[Access]:
        self._rounds.join()
        self._rounds.note_access(self._window, request)
        self._rounds.post(self._window, request)
        if request.data is not None:
            extent, (round, start, end) = request.access.box, self._posted
            if round != self.version:
                start, end = extent.start, extent.end
            self._posted = self.version, min(start, extent.start), max(end, extent.end)
        return []

    def fetch(self, extent: Box, reader: Viewpoint) -> Fetched:
        self._rounds.join()
        round, start, end = self._posted
        if round == self.version and start < extent.end and extent.start < end:
            self._rounds.wait()  # It may be reading back what it has posted.
        if (answer := self._ask(extent, reader, None)) is None:
            self._wait_for_ever()
        assert answer
        return answer.fetched(answer.body, extent)

    def withheld(self, extent: Box, reader: Viewpoint, newest: bool) -> list[Flag]:
        answer = self._ask(extent, reader, newest)
        return list(map(answer.flag, answer.body)) if answer else []

    def _ask(self, extent: Box, reader: Viewpoint, newest: bool | None) -> Decoder | None:
        poison = self._rounds.device.poison
        encoder = Encoder(poison)
        question: Any = self._window, buffer_bytes(), extent, encoder.viewpoint(reader), newest
        answer = self._rounds.mailbox.call(
            self._window.owner, Message({}, [encoder.pack(question)])
        )
        if answer and not answer.frames:
            raise UsageError(f"cannot reach {self._window.name}: {SIZES_DIFFER}")
        return answer and Decoder(answer.frames[0], poison)

    def _wait_for_ever(self) -> None:
        """The owner's process has gone, and the job's report will say why."""
        owner = self._window.owner
        why = Waiting(f"a read of {self._window.name}", here(), tuple, "", "gone", [owner])
        self._rounds.mailbox.receive(owner, "never sent", why)
