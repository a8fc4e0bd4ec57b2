"""A connection to the service, which says why if it cannot be made or kept."""

from collections.abc import Iterator
from typing import Any

from hcclsim._comm.transport import Transport
from hcclsim._data.usage import UsageError

_REJECTIONS = 3  # A port that is being set up may drop a connection or two.


class Uplink:
    def __init__(self, transport: Transport, url: str, title: str) -> None:
        self.title = title  # "the coordinator at host:7600"
        self.is_connected = False
        self.is_lost = False
        self._socket, self._monitor = transport.connect_monitored(url)
        self._rejections = 0

    def send(self, kind: str, **fields: Any) -> None:
        self._socket.send({"type": kind, **fields})

    def receive(self) -> Iterator[dict[str, Any]]:
        """What has arrived. A disconnection counts only once everything before it has been read."""
        events = list(self._monitor.events())
        while messages := list(self._socket.drain()):
            for _, message in messages:
                if message.header.get("type") == "refused":
                    raise UsageError(f"{self.title} refuses this node: {message.header['reason']}")
                yield message.header
        for event in events:
            self.is_lost |= event == "disconnected" and self.is_connected
            self.is_connected |= event == "connected"
            if event == "rejected" and not self.is_connected:
                self._rejections += 1
        if self._rejections >= _REJECTIONS:
            raise UsageError(
                f"{self.title} rejects the handshake: its secret differs from this one "
                "(HCCLSIM_SECRET or HCCLSIM_SECRET_FILE), or it is no hcclsim coordinator"
            )
