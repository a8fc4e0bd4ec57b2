"""ZeroMQ sockets that carry msgpack headers and raw frames. Nothing else imports zmq."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import msgpack
import zmq

from hcclsim._comm.postbox import Frame, Message

# PUSH blocks at its high-water mark and ROUTER drops, so there is none: collectives move in
# bounded rounds, which limits what can be queued.
_NO_LIMIT = 0
_RECONNECT_MS = 5  # a rank may connect before the coordinator has bound
_BACKLOG = 1024

_TYPES = {"inbox": zmq.PULL, "outbox": zmq.PUSH, "server": zmq.ROUTER, "client": zmq.DEALER}


class Socket:
    def __init__(self, socket: zmq.Socket[bytes], routed: bool) -> None:
        self._socket = socket
        self._routed = routed

    def send(self, header: dict[str, Any], frames: Sequence[Frame] = (), to: bytes = b"") -> None:
        """Frames are copied, so the caller may reuse them at once."""
        parts = [msgpack.packb(header), *frames]
        self._socket.send_multipart([to, *parts] if self._routed else parts)

    def drain(self) -> Iterator[tuple[bytes, Message]]:
        """The messages that have arrived, each with its sender's route if this is a server."""
        socket = self._socket
        while int(socket.getsockopt(zmq.EVENTS)) & zmq.POLLIN:
            route = socket.recv() if self._routed else b""
            header = msgpack.unpackb(socket.recv(), strict_map_key=False)
            frames: list[Frame] = []
            while socket.getsockopt(zmq.RCVMORE):
                frames.append(socket.recv(copy=False).buffer)
            yield route, Message(header, frames)


class Transport:
    """One process's sockets. Make it after forking: a ZeroMQ context does not survive a fork."""

    def __init__(self) -> None:
        self._context: zmq.Context[zmq.Socket[bytes]] = zmq.Context()
        self._poller = zmq.Poller()
        self._watched: dict[Any, Socket | int] = {}

    def bind(self, kind: Literal["inbox", "server"], address: str) -> Socket:
        return self._open(kind, address, bind=True)

    def connect(self, kind: Literal["outbox", "client"], address: str) -> Socket:
        return self._open(kind, address, bind=False)

    def _open(self, kind: str, address: str, bind: bool) -> Socket:
        raw = self._context.socket(_TYPES[kind])
        raw.sndhwm = raw.rcvhwm = _NO_LIMIT
        raw.linger, raw.reconnect_ivl, raw.backlog = 0, _RECONNECT_MS, _BACKLOG
        (raw.bind if bind else raw.connect)(address)
        socket = Socket(raw, routed=kind == "server")
        if kind != "outbox":
            self._poller.register(raw, zmq.POLLIN)
            self._watched[raw] = socket
        return socket

    def watch(self, descriptor: int) -> None:
        self._poller.register(descriptor, zmq.POLLIN)
        self._watched[descriptor] = descriptor

    def unwatch(self, descriptor: int) -> None:
        self._poller.unregister(descriptor)
        del self._watched[descriptor]

    def wait(self, seconds: float | None) -> list[Socket | int]:
        """Block until some sockets or watched descriptors can be read, and return them."""
        timeout = None if seconds is None else max(round(seconds * 1000), 1)
        return [self._watched[ready] for ready, _ in self._poller.poll(timeout)]

    def close(self) -> None:
        self._context.destroy(linger=0)
