"""One collective's traffic: a few swaps, in each of which every rank gives every rank a piece.

A swap is one round trip through the group's first rank, which also compares the ranks'
signatures and agrees the start time. Small pieces ride in those messages. Large ones lie in shared
memory, or go straight to their receivers, and only a notice makes the round trip.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy as np

from hcclsim._comm import causality
from hcclsim._comm.mailbox import Mailbox
from hcclsim._comm.matching import CollectiveSignature, are_alike, compare
from hcclsim._comm.staging import SLOT_BYTES, Staging, copy
from hcclsim._data.arithmetic import round_up
from hcclsim._data.dtypes import Bytes
from hcclsim._diagnostics.deadlock import Waiting
from hcclsim._diagnostics.diagnostic import Diagnostic
from hcclsim._diagnostics.errors import Abort
from hcclsim._diagnostics.findings import Findings
from hcclsim._diagnostics.source import CallSite
from hcclsim._engine.clock import NO_REMOTE_CLOCKS, RemoteClocks, merge_remote
from hcclsim._rules.registry import RULES

_INLINE_BYTES = 64 << 10  # per rank and swap
_ALIGNMENT = 64
_NOTHING = np.empty(0, np.uint8)

# A piece's bytes, its [start, length] in staging, or None if it is sent separately.
Payload = bytes | list[int] | None
# Maps the payloads that each rank sent to those that each rank receives.
_Route = Callable[[list[list[Any]]], list[Sequence[Payload]]]


@dataclass(frozen=True)
class Stream:
    """A group's ordered sequence of collectives."""

    mailbox: Mailbox
    key: str
    title: str  # "group 'tp'"
    members: Sequence[int]  # world ranks
    slot: int = 0  # Streams that run at the same time use different staging slots.

    @functools.cached_property
    def staging(self) -> Staging | None:
        staging = self.mailbox.staging
        return staging if staging and staging.serves(self.members) else None

    @functools.cached_property
    def rank(self) -> int:
        return self.members.index(self.mailbox.rank)


class CollectiveExchange:
    def __init__(
        self,
        stream: Stream,
        signature: CollectiveSignature,
        source: CallSite,
        findings: Findings,
        time: int = 0,
        remote: RemoteClocks = NO_REMOTE_CLOCKS,
        zero_copy: bool = False,
        is_async: bool = False,
    ) -> None:
        """With `zero_copy`, the caller must leave the pieces unchanged until `close` returns."""
        self.size = len(stream.members)
        self.rank = stream.rank
        self.time = time  # The first swap sets this to the time at which the last rank arrived.
        self.remote = remote  # The first swap merges every rank's vector clocks into this.
        self.longest = 0  # The first swap sets this to the longest piece that any rank announced.
        # The first swap replaces each None with the other ranks' value.
        self.terms = signature.terms
        # For AlltoAllV, the first swap gathers every rank's send counts here.
        self.counts: list[list[int]] = []
        self.uneven = False  # The ranks' arguments differ in a way that hardware tolerates.
        self._stream = stream
        self._signature = signature
        self._findings = findings
        self._position = stream.mailbox.next_position(stream.key)
        self._key = f"{stream.key}/{self._position}"
        self._swaps = 0
        self._zero_copy = zero_copy
        self._is_async = is_async
        self._must_close = False
        self._source = source

    def max_piece_bytes(self, same_piece: bool = False) -> int:
        """A swap's pieces share one staging slot, unless every rank gets the same piece."""
        return SLOT_BYTES // (1 if same_piece else self.size) // _ALIGNMENT * _ALIGNMENT

    def swap(self, pieces: Sequence[Bytes] = (), longest: int = 0) -> list[Bytes]:
        """Give `pieces[i]` to rank i. What comes back is valid until the next swap."""
        others = [_NOTHING if at == self.rank else piece for at, piece in enumerate(pieces)]
        payloads = self._exchange(self._pack(others), longest, self._transpose)
        received = list(map(self._unpack, self._stream.members, payloads))
        if received:
            received[self.rank] = pieces[self.rank]
        return received

    def compute_on_leader(self, piece: Bytes, answer: Callable[[Sequence[bytes]], bytes]) -> Bytes:
        """Send a small piece to the first rank, which applies `answer` and sends all the result."""

        def route(sent: list[list[Any]]) -> list[Sequence[Payload]]:
            return [[answer([each[0] for each in sent])]] * self.size

        [payload] = self._exchange([piece.tobytes()], piece.size, route)
        return self._unpack(self._stream.members[0], payload)

    def close(self) -> None:
        """Wait until peers have read any zero-copy piece, or staging slot that groups share."""
        if self._must_close or not self._swaps:
            self.swap()

    def _why(self) -> Waiting:
        return Waiting(
            f"{self._signature.op} (number {self._position} on {self._stream.title})",
            self._source,
            hint="every rank of a group must take part in each of its collectives, in one order",
            exchange=self._key,
            members=self._stream.members,
            since=self.time,
        )

    def _exchange(self, payloads: list[Payload], longest: int, route: _Route) -> Sequence[Payload]:
        header: dict[str, Any] = {"payloads": payloads, "must_close": self._must_close}
        if not self._swaps:
            header.update(signature=self._signature.to_list(), time=self.time, longest=longest)
            if self.remote:
                header["remote"] = causality.to_wire(self.remote)
        reply = self._round_trip(header, route)
        if not self._swaps:
            self.time, self.longest = reply["time"], reply["longest"]
            if "remote" in reply:
                self.remote = causality.from_wire(reply["remote"])
            if "terms" in reply:
                self.terms, self.counts = reply["terms"], reply["counts"]
            if reply.get("finding"):
                self._note(Diagnostic._from_dict(reply["finding"]))
        self._swaps += 1
        self._must_close = reply["must_close"]
        received: Sequence[Payload] = reply["payloads"]
        return received

    def _transpose(self, sent: list[list[Any]]) -> list[Sequence[Payload]]:
        return list(zip(*sent, strict=False)) or [()] * self.size

    def _note(self, finding: Diagnostic) -> None:
        rule = RULES[finding.rule]
        self._findings.add(rule, finding)
        self.uneven = True
        if rule.fatal:
            raise Abort

    def _pack(self, pieces: Sequence[Bytes]) -> list[Payload]:
        # Staging relies on a rank's collectives following each other. An asynchronous one writes
        # no slot. While a rank has one, its part in a swap no longer shows that it has read an
        # earlier slot, so its peers must wait for that at the end of each of its collectives.
        stream = self._stream
        may_overlap = self._is_async or bool(stream.mailbox.background.unwaited)
        self._must_close = may_overlap and bool(pieces)
        if sum(piece.size for piece in pieces) <= _INLINE_BYTES:
            return [piece.tobytes() for piece in pieces]
        if self._is_async or not (staging := stream.staging):
            self._must_close |= self._zero_copy
            for peer, piece in zip(stream.members, pieces, strict=True):
                if piece.size:
                    stream.mailbox.send(
                        peer, f"{self._key}/data", {}, [piece.data], self._zero_copy
                    )
            return [None if piece.size else b"" for piece in pieces]
        is_shared = len(stream.members) < len(staging.ranks)
        self._must_close |= is_shared
        start = staging.next_slot(stream.mailbox.rank, stream.slot, is_shared)
        placed: dict[int, list[int]] = {}
        for piece in pieces:
            if id(piece) not in placed:
                copy(piece, staging.bytes[start : start + piece.size])
                placed[id(piece)] = [start, piece.size]
                start += round_up(piece.size, _ALIGNMENT)
        return [placed[id(piece)] for piece in pieces]

    def _unpack(self, peer: int, payload: Payload) -> Bytes:
        mailbox = self._stream.mailbox
        if payload is None:
            frame = mailbox.receive(peer, f"{self._key}/data", self._why).frames[0]
            return np.frombuffer(frame, np.uint8)
        if isinstance(payload, bytes):
            return np.frombuffer(payload, np.uint8) if payload else _NOTHING
        assert mailbox.staging
        return mailbox.staging.bytes[payload[0] : payload[0] + payload[1]]

    def _round_trip(self, header: dict[str, Any], route: _Route) -> dict[str, Any]:
        mailbox, (leader, *others) = self._stream.mailbox, self._stream.members
        if self.rank:
            mailbox.send(leader, self._key, header)
            return mailbox.receive(leader, self._key, self._why).header
        headers = [header] + [mailbox.receive(peer, self._key, self._why).header for peer in others]
        common = self._agree(headers) if not self._swaps else {}
        common["must_close"] = any(map(itemgetter("must_close"), headers))
        # After a fatal mismatch the ranks' payloads do not fit together, and are never read.
        is_fatal = (finding := common.get("finding")) and RULES[finding["rule"]].fatal
        received = [()] * self.size if is_fatal else route([each["payloads"] for each in headers])
        for peer, payloads in zip(others, received[1:], strict=True):
            mailbox.send(peer, self._key, {**common, "payloads": payloads})
        return {**common, "payloads": received[0]}

    def _agree(self, headers: list[dict[str, Any]]) -> dict[str, Any]:
        common = {name: max(map(itemgetter(name), headers)) for name in ("time", "longest")}
        if remotes := [causality.from_wire(each["remote"]) for each in headers if "remote" in each]:
            common["remote"] = causality.to_wire(functools.reduce(merge_remote, remotes))
        sent = [header["signature"] for header in headers]
        if are_alike(sent):
            return common
        signatures = list(map(CollectiveSignature.from_list, sent))
        what = f"collective number {self._position} on {self._stream.title}"
        finding = compare(dict(zip(self._stream.members, signatures, strict=True)), what)
        return common | {
            "counts": [each.send_counts for each in signatures if each.send_counts],
            "terms": {k: v for each in signatures for k, v in each.terms.items() if v is not None},
            "finding": finding and finding._to_dict(),
        }
