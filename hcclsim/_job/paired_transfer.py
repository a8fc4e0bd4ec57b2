"""A send and its receive as HCCL makes them: neither ends before the other has started."""

from typing import Any, NamedTuple

import numpy as np

from hcclsim._comm import causality
from hcclsim._comm.matching import CollectiveSignature, compare
from hcclsim._data.dtypes import Array
from hcclsim._diagnostics.deadlock import Waiting
from hcclsim._diagnostics.errors import Abort
from hcclsim._diagnostics.source import source_at
from hcclsim._job.communicator import Communicator, cached_site
from hcclsim._job.host_call import HostCall
from hcclsim._rules.hccl import COLLECTIVE_MISMATCH
from hcclsim._rules.pytorch import SEND_RECV_ORDER


class PairedTransfer(NamedTuple):
    communicator: Communicator
    is_send: bool
    peer: int  # within the group
    tag: int  # Transfers with different tags are matched separately.
    # Its place among this rank's sends and receives with the peer, if hardware keeps their order.
    position: int | None

    @property
    def op(self) -> str:
        return "send" if self.is_send else "recv"

    def run(self, array: Array) -> None:
        self.communicator.call(self.op, lambda call: self._transfer(call, array))

    def _transfer(self, call: HostCall, array: Array) -> None:
        communicator, mailbox = self.communicator, self.communicator.context.mailbox
        ends = communicator.rank, self.peer
        src, dst = ends if self.is_send else reversed(ends)
        channel = f"{communicator.number}/{src} to {dst}/{self.tag}"
        number = mailbox.next_position(f"{channel}/{self.op}")
        terms = {"type": array.dtype.name, "count": array.size}
        signature = CollectiveSignature("transfer", terms, cached_site(call.source))
        header = {
            "signature": signature.to_list(),
            "time": call.agent.time,
            "remote": causality.to_wire(call.publish()),
            "position": self.position,
        }
        peer = communicator.members[self.peer]
        frames = [array.tobytes()] if self.is_send else []
        mailbox.send(peer, f"{channel}/{self.op}", header, frames)
        other_op = "recv" if self.is_send else "send"
        reply = mailbox.receive(peer, f"{channel}/{other_op}", self._why(call, channel, number))
        what = f"send number {number} from rank {src} to rank {dst} on group {communicator.name!r}"
        self._compare(call, signature, reply.header, what)
        if not self.is_send:
            array[...] = np.ndarray(array.shape, array.dtype, reply.frames[0])
        call.learn(causality.from_wire(reply.header["remote"]))
        call.wait_until(reply.header["time"], f"waiting for rank {peer}")
        communicator.charge_transfer(call, self.op, src, dst, array.nbytes)

    def _why(self, call: HostCall, channel: str, number: int) -> Waiting:
        communicator = self.communicator
        peer = communicator.members[self.peer]
        what = f"send to rank {peer}" if self.is_send else f"recv from rank {peer}"
        return Waiting(
            f"{what} (number {number} on group {communicator.name!r})",
            call.source,
            hint="a send ends only once its receive has started; let every other rank receive "
            "first, or use batch_isend_irecv",
            # A rank that transfers to itself is not its own partner.
            exchange=f"{channel}/{number}",
            members=[peer] if self.peer != communicator.rank else [],
        )

    def _compare(
        self, call: HostCall, own: CollectiveSignature, header: dict[str, Any], what: str
    ) -> None:
        communicator, theirs = self.communicator, CollectiveSignature.from_list(header["signature"])
        rank, peer = communicator.context.rank, communicator.members[self.peer]
        # Both ends of a transfer to itself need an entry of their own.
        signatures = {rank: own, peer if peer != rank else -1: theirs}
        if mismatch := compare(dict(sorted(signatures.items())), what):
            call.findings.add(COLLECTIVE_MISMATCH, mismatch)
            raise Abort
        positions = self.position, header["position"]
        if self.is_send and None not in positions and positions[0] != positions[1]:
            receive = source_at([(theirs.site.file, theirs.site.line)])
            call.findings.report(
                SEND_RECV_ORDER,
                f"this send is rank {rank}'s transfer number {positions[0]} with rank {peer}, but "
                f"its receive is number {positions[1]} there",
                [(call.source, f"rank {rank} sends"), (receive, f"rank {peer} receives")],
                "use batch_isend_irecv, or let one of the two ranks receive first",
            )
