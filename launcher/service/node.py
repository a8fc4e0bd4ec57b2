"""One node of a job that spans hosts, which relays between its ranks and the service."""

import math
import os
import socket
import sys
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from hcclsim._comm.secret import Secret, SecretFileMissing
from hcclsim._comm.transport import Transport
from hcclsim._data.profile_files import fingerprint
from hcclsim._data.usage import UsageError
from hcclsim._data.version import __version__
from hcclsim._diagnostics.diagnostic import Diagnostic, merge
from hcclsim._diagnostics.terminal import printable
from hcclsim._launcher.coordinator import Fields
from hcclsim._launcher.service.addresses import Endpoint, UnknownHost, listening_address
from hcclsim._launcher.service.hosted_job import node_lost
from hcclsim._launcher.service.protocol import PROTOCOL
from hcclsim._launcher.service.uplink import Uplink
from hcclsim._options import Options
from hcclsim._records.collection import KINDS, Records, wanted
from hcclsim._rules.allowances import parse_allowance

T = TypeVar("T")

_DEFAULT_CONNECT_TIMEOUT = 120.0
_RETRY_SECONDS = 0.2
_NOTICE_SECONDS = 2.0


@dataclass(frozen=True)
class Placement:
    """This node's place in a job, and the way to the others."""

    job: str
    node: int
    nodes: int
    url: str  # the service's address
    title: str
    listen: str | None = None  # The address that its ranks listen on. With None, they use ipc.
    secret: Secret | None = None
    # The rank and size on this host, if an external launcher gives them.
    local_rank: tuple[int, int] | None = None

    @classmethod
    def over_tcp(cls, job: str, node: int, nodes: int, coordinator: Endpoint) -> "Placement":
        """Nodes may start before the coordinator's name, route or secret file exists."""
        secret = _retry(Secret.from_environment, SecretFileMissing)
        resolved = _retry(coordinator.resolved, UnknownHost)
        listen = _retry(lambda: listening_address(resolved), UnknownHost)
        title = f"the coordinator at {coordinator}"
        return cls(job, node, nodes, resolved.url, title, listen.url, secret)


def connect_timeout() -> float:
    text = os.environ.get("HCCL_CONNECT_TIMEOUT", "").strip()
    try:
        seconds = float(text or _DEFAULT_CONNECT_TIMEOUT)
    except ValueError:
        seconds = 0
    if not 0 < seconds < math.inf:
        raise UsageError(f"HCCL_CONNECT_TIMEOUT must be a positive number of seconds, not {text!r}")
    return seconds


def _retry(attempt: Callable[[], T], not_yet: type[UsageError]) -> T:
    deadline, told = time.monotonic() + connect_timeout(), False
    while True:
        try:
            return attempt()
        except not_yet as error:
            if time.monotonic() >= deadline:
                raise
            if not told:
                _notice(f"{error}; trying again for up to {connect_timeout():g} s")
            told = True
            time.sleep(_RETRY_SECONDS)


def _notice(text: str) -> None:
    print(f"hcclsim: {printable(text)}", file=sys.stderr, flush=True)


def terms_of(size: int, nodes: int, options: Options) -> Fields:
    """What all nodes of a job must agree on, in words that a refusal can show."""
    table = options.rank_table
    layout = zlib.crc32(repr((table.servers, table.pods)).encode()) if table else None
    # The sources may lie in different folders on different hosts.
    allowed = {
        str(each._replace(file=os.path.basename(each.file)))
        for each in map(parse_allowance, options.allow)
    }
    return {
        "-n": size,
        "--nnodes": nodes,
        "--chip": fingerprint(options.chip),
        "--seed": options.seed,
        "--check": options.check,
        "--allow": ",".join(sorted(allowed)) or "unset",
        "--strict": "on" if options.strict else "off",
        "--addr-reg-order": options.addr_reg_order or "unset",
        "--rank-table": "unset" if layout is None else f"with layout {layout:08x}",
        "version": __version__,
    }


class Relay:
    """Has the methods of `Coordinator` that a supervisor uses."""

    def __init__(
        self,
        placement: Placement,
        size: int,
        options: Options,
        transport: Transport,
        send: Callable[[int, Fields], None],
    ) -> None:
        self.ended: set[int] = set()
        self.has_started = self.is_over = self.is_reporter = False
        self.records = Records()
        self._placement = placement
        self._send = send
        self._ranks: set[int] = set()
        self._findings: list[Diagnostic] = []
        self._opened = time.monotonic()
        self._has_told = False
        self._uplink = Uplink(transport, placement.url, placement.title)
        self._uplink.send(
            "hello",
            protocol=PROTOCOL,
            job=placement.job,
            node=placement.node,
            host=socket.gethostname(),
            terms=terms_of(size, placement.nodes, options),
            connect_timeout=connect_timeout(),
            wants=wanted(options),
        )

    @property
    def has_failed(self) -> bool:
        return any(each.severity == "error" for each in self._findings)

    def diagnostics(self) -> list[Diagnostic]:
        return merge(self._findings)

    def handle(self, message: Fields) -> None:
        """Forward a rank's message to the service."""
        self._ranks.add(message["rank"])
        if message["type"] == "ended":
            self.ended.add(message["rank"])
        self._uplink.send(message.pop("type"), **message)

    def lose(self, rank: int, failure: Diagnostic | None) -> None:
        self._uplink.send("lost", rank=rank, findings=[failure._to_dict()] if failure else [])

    def abort(self, findings: list[Diagnostic], at_once: bool) -> None:
        self._uplink.send("abort", findings=[each._to_dict() for each in findings])

    def dismiss(self) -> None:
        for rank in self._ranks:
            self._send(rank, {"type": "exit"})

    def read(self) -> None:
        """Handle the messages that the service has sent."""
        for message in self._uplink.receive():
            match message["type"]:
                case "order":
                    self.has_started = True
                    self._send(message["rank"], message["order"])
                case kind if kind in KINDS:
                    self.records.add(message)
                case "finding":
                    self._findings.append(Diagnostic._from_dict(message["finding"]))
                case "over":
                    self.is_over = True
                    self.is_reporter = message["reporter"] == self._placement.node

    def review(self) -> None:
        uplink, waited = self._uplink, time.monotonic() - self._opened
        if uplink.is_lost:
            self._give_up(f"{uplink.title} was lost: it was killed, froze, or cannot be reached")
        elif not uplink.is_connected and waited > connect_timeout():
            self._give_up(f"{uplink.title} did not answer within {connect_timeout():g} s")
        elif not self.has_started and waited > _NOTICE_SECONDS and not self._has_told:
            self._has_told = True
            if self._placement.listen:
                _notice(f"waiting for {'the other nodes' if uplink.is_connected else uplink.title}")

    def _give_up(self, message: str) -> None:
        if not self.is_over:
            self._findings.append(node_lost(message, hint="check it with `hcclsim status`"))
            self.is_over = self.is_reporter = True
