"""ZeroMQ sockets that carry msgpack headers and raw frames. Nothing else imports zmq."""

import hmac
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

import msgpack
import zmq
import zmq.backend
from zmq.utils import z85

from hcclsim._comm.mailbox import Frame, Message
from hcclsim._comm.secret import Secret
from hcclsim._data.usage import UsageError

MAX_CONTROL_BYTES = 8 << 20  # The limit for one frame to or from the coordinator over TCP.
# The limit for one frame between ranks over TCP. Longer payloads go in parts.
MAX_PEER_BYTES = 64 << 20
SILENCE_SECONDS = 8  # A connection is dropped after this long without an answer to a heartbeat.

# PUSH blocks at its high-water mark and ROUTER drops, so there is none: collectives move in
# bounded parts, which limits what can be queued.
_NO_LIMIT = 0
_RECONNECT_MS = {"ipc": 5, "tcp": 100}  # Either end may start first.
_HEARTBEAT_MS = 1000
# TCP resends a lost SYN after a second, and then takes that second for the round trip, so that one
# more loss stalls the connection for longer than SILENCE_SECONDS. A fresh attempt avoids that.
_CONNECT_MS = 900
_BACKLOG = 1024
_SEND_BUFFER_BYTES = 2 << 20  # The system's default is so small that long frames stall.
_TYPES = {"inbox": zmq.PULL, "outbox": zmq.PUSH, "server": zmq.ROUTER, "client": zmq.DEALER}
_EVENTS = {
    zmq.EVENT_HANDSHAKE_SUCCEEDED: "connected",
    zmq.EVENT_HANDSHAKE_FAILED_NO_DETAIL: "rejected",
    zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL: "rejected",
    zmq.EVENT_HANDSHAKE_FAILED_AUTH: "rejected",
    zmq.EVENT_DISCONNECTED: "disconnected",
}

Raw = zmq.Socket[bytes]
# pyzmq's enums and wrappers cost more than a small message does.
_MORE, _READABLE = int(zmq.SNDMORE), int(zmq.POLLIN)
_send: Any = zmq.backend.Socket.send
_poll: Any = zmq.backend.zmq_poll


def decode(data: Frame) -> dict[str, Any]:
    """A header, or an empty one if the bytes are not a msgpack map."""
    try:
        header = msgpack.unpackb(data, strict_map_key=False)
    except (ValueError, TypeError, msgpack.UnpackException):
        return {}
    return header if isinstance(header, dict) else {}


class Socket:
    def __init__(self, socket: Raw, routed: bool = False) -> None:
        self._socket = socket
        self._routed = routed
        self._packer = msgpack.Packer(unicode_errors="backslashreplace")

    @property
    def address(self) -> str:
        """Where it is bound, with the port that the system chose."""
        return self._socket.getsockopt_string(zmq.LAST_ENDPOINT)

    def send(
        self,
        header: dict[str, Any],
        frames: Sequence[Frame] = (),
        to: bytes = b"",
        zero_copy: bool = False,
    ) -> bool:
        """Without `zero_copy`, frames may be reused at once. False if the client has gone."""
        packed, socket = self._packer.pack(header), self._socket
        *parts, last = (to, packed, *frames) if self._routed else (packed, *frames)
        try:
            for part in parts:
                _send(socket, part, _MORE)
            _send(socket, last, 0, not zero_copy)
        except zmq.ZMQError as error:
            if error.errno != zmq.EHOSTUNREACH:
                raise
            return False
        return True

    def drain(self, most: int = 1024) -> Iterator[tuple[bytes, Message]]:
        """Messages that have arrived, each with its sender's route if this is a server."""
        socket = self._socket
        for _ in range(most):
            if not _poll([(socket, _READABLE)], 0):
                return
            route = socket.recv() if self._routed else b""
            parts = [socket.recv(copy=False)]
            while parts[-1].more:
                parts.append(socket.recv(copy=False))
            header, *frames = [part.buffer for part in parts]
            yield route, Message(decode(header), frames)

    def events(self) -> Iterator[str]:
        """For a monitor: "connected", "rejected" and "disconnected", as they have happened."""
        while int(self._socket.getsockopt(zmq.EVENTS)) & zmq.POLLIN:
            yield _EVENTS[zmq.Event(memoryview(self._socket.recv_multipart()[0][:2]).cast("H")[0])]


class _Keys(NamedTuple):
    private: bytes
    public: bytes

    @classmethod
    def of(cls, secret: Secret, role: str) -> "_Keys":
        private = z85.encode(secret.key(role))
        return cls(private, zmq.curve_public(private))


class Transport:
    """One process's sockets. Make it after forking: a ZeroMQ context does not survive a fork.

    Every TCP socket uses CURVE. Both key pairs come from the secret, and both are checked.
    """

    def __init__(self, secret: Secret | None = None) -> None:
        self._context: zmq.Context[Raw] = zmq.Context()
        self._watched: dict[Raw | int, Socket | int | None] = {}  # with what `wait` returns for it
        self._keys = secret and (_Keys.of(secret, "server"), _Keys.of(secret, "client"))
        self._authenticator: Raw | None = None
        if secret:
            self._authenticator = self._context.socket(zmq.REP)
            self._authenticator.bind("inproc://zeromq.zap.01")
            self._watched[self._authenticator] = None

    def bind(self, kind: Literal["inbox", "server"], address: str) -> Socket:
        raw, socket = self._open(kind, address)
        try:
            raw.bind(address)
        except zmq.ZMQError as error:
            reason = zmq.strerror(error.errno or 0).lower()
            raise UsageError(f"cannot listen on {address.partition('://')[2]}: {reason}") from None
        return socket

    def connect(self, kind: Literal["outbox", "client"], address: str) -> Socket:
        raw, socket = self._open(kind, address)
        raw.connect(address)
        return socket

    def connect_monitored(self, address: str) -> tuple[Socket, Socket]:
        """A client, and the monitor of its connection."""
        raw, socket = self._open("client", address)
        watcher = raw.get_monitor_socket(sum(_EVENTS))
        self._watched[watcher] = monitor = Socket(watcher)
        raw.connect(address)
        return socket, monitor

    def _open(self, kind: str, address: str) -> tuple[Raw, Socket]:
        raw, scheme = self._context.socket(_TYPES[kind]), address.partition(":")[0]
        raw.sndhwm = raw.rcvhwm = _NO_LIMIT
        raw.linger, raw.reconnect_ivl, raw.backlog = 0, _RECONNECT_MS[scheme], _BACKLOG
        if kind == "outbox" and scheme == "ipc":
            raw.sndbuf = _SEND_BUFFER_BYTES
        if kind == "server":
            raw.router_mandatory = True
        if scheme == "tcp":
            self._secure(raw, kind, is_ipv6="[" in address)
        socket = Socket(raw, routed=kind == "server")
        if kind != "outbox":
            self._watched[raw] = socket
        return raw, socket

    def _secure(self, raw: Raw, kind: str, is_ipv6: bool) -> None:
        if not self._keys:
            raise UsageError("there is no TCP without a shared secret; set HCCLSIM_SECRET_FILE")
        server, client = self._keys
        raw.ipv6, raw.connect_timeout = is_ipv6, _CONNECT_MS
        if kind in ("inbox", "server"):
            raw.curve_server, raw.curve_secretkey, raw.zap_domain = True, server.private, b"hcclsim"
        else:
            raw.curve_serverkey = server.public
            raw.curve_secretkey, raw.curve_publickey = client
        is_control = kind in ("server", "client")
        raw.maxmsgsize = MAX_CONTROL_BYTES if is_control else MAX_PEER_BYTES
        if is_control:  # Heartbeats are answered by libzmq's own thread, however busy Python is.
            raw.heartbeat_ivl, raw.heartbeat_timeout = _HEARTBEAT_MS, SILENCE_SECONDS * 1000

    def watch(self, descriptor: int) -> None:
        self._watched[descriptor] = descriptor

    def unwatch(self, descriptor: int) -> None:
        del self._watched[descriptor]

    def wait(self, seconds: float | None) -> list[Socket | int]:
        """Block until something happens. Returns the sockets and descriptors that can be read."""
        timeout = -1 if seconds is None else max(round(seconds * 1000), 1)
        ready = []
        for each, _ in _poll([(each, _READABLE) for each in self._watched], timeout):
            if (source := self._watched[each]) is None:
                self._admit()
            else:
                ready.append(source)
        return ready

    def _admit(self) -> None:
        """Answer libzmq's question (ZAP) whether a client may connect."""
        assert self._authenticator
        assert self._keys
        version, request, *_, key = self._authenticator.recv_multipart()
        known = hmac.compare_digest(key, z85.decode(self._keys[1].public))
        self._authenticator.send_multipart(
            [version, request, b"200" if known else b"400", b"", b"", b""]
        )

    def close(self, linger_seconds: int = 0) -> None:
        self._context.destroy(linger=linger_seconds * 1000)
