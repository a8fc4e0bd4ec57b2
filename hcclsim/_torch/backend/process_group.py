"""The process group that torch.distributed calls."""

import hashlib
import inspect
from collections.abc import Callable, Sequence
from functools import partial
from types import FrameType
from typing import Any

import torch
import torch.distributed as dist

from hcclsim._data.usage import Refusal
from hcclsim._job.async_calls import wait_for_all, wait_for_device
from hcclsim._job.communicator import Carrier
from hcclsim._job.context import current
from hcclsim._job.group import Group, joined_group, world
from hcclsim._job.paired_transfer import PairedTransfer
from hcclsim._torch.backend import checks, collectives, issuing
from hcclsim._torch.backend.collectives import Step, Tensors
from hcclsim._torch.backend.issuing import Call
from hcclsim._torch.backend.work import Work
from hcclsim._torch.device.indices import is_npu
from hcclsim._torch.device.memory import as_numpy
from hcclsim._torch.internals import ProcessGroupBase

_BATCH_DEPTH = 6  # How far up the stack batch_isend_irecv is, at most.
_SUM = dist.AllreduceOptions()  # torch's own default: an asynchronous sum


class ProcessGroupHCCL(ProcessGroupBase):
    """It carries npu tensors as HCCL does. If it was asked for as Gloo, it carries CPU tensors."""

    class Options:
        """Of these, only the "group_name" of `hccl_config` has an effect."""

        def __init__(self, is_high_priority_stream: bool = False) -> None:
            self.is_high_priority_stream = is_high_priority_stream
            self.hccl_config: dict[str, Any] = {}

    def __init__(self, torch_name: str, ranks: Sequence[int], options: Any) -> None:
        """`ranks` is empty for the default group. Making a group takes no communication."""
        members = list(ranks) or list(range(world().size))
        super().__init__(members.index(world().rank), len(members))
        self.options = options or self.Options()
        name = getattr(options, "hccl_config", {}).get("group_name")
        self._hcclsim_group = world()
        if ranks or name:
            number = _group_number("npu", torch_name, members)
            self._hcclsim_group = joined_group(number, name or f"group_name_{torch_name}", members)
        on_cpu = joined_group(
            _group_number("cpu", torch_name, members), f"gloo_{torch_name}", members
        )
        self._cpu_group = Group(on_cpu._communicator.carried_by(Carrier.CPU))
        self._names = {"name": torch_name, "description": "undefined"}
        self._batch: list[Call] | None = None
        self._last_batch: tuple[FrameType | None, list[Call]] = None, []
        # torch attaches native hooks to a new group that has devices, so these come afterwards.
        self.device_types = []

    def serve_as(self, backend: str) -> None:
        """`backend` is a name such as "gloo", or a list such as "cpu:gloo,npu:hccl"."""
        self._backend = backend
        carriers = {}
        if "gloo" in backend or backend == "undefined":
            carriers["cpu"] = "gloo"
        if backend not in ("gloo", "cpu:gloo"):
            carriers["npu"] = "hccl"
        self.device_types = list(carriers)
        self.backend_config = ",".join(f"{device}:{name}" for device, name in carriers.items())

    def backend_for(self, device: Any) -> "ProcessGroupHCCL":
        device_type = "npu" if is_npu(torch.device(device)) else torch.device(device).type
        if self.device_types and device_type not in self.device_types:
            remedy = "move it with npu()" if device_type == "cpu" else 'use the backend "hccl"'
            raise Refusal(
                f"No backend type associated with device type {device_type}: a group of the "
                f"backend {self._backend!r} cannot take this tensor; {remedy}"
            )
        return self

    def get_hccl_comm_name(self, rankid: int, init_comm: bool = True) -> str:
        return self._hcclsim_group.name

    # torch's C++ side finds these by their names.

    def getBackendName(self) -> str:  # noqa: N802
        return "hccl" if "npu" in self.device_types else "gloo"

    def getGroupName(self) -> str:  # noqa: N802
        return self._names["name"]

    def setGroupName(self, name: str) -> None:  # noqa: N802
        self._names["name"] = name

    def getGroupDesc(self) -> str:  # noqa: N802
        return self._names["description"]

    def setGroupDesc(self, description: str) -> None:  # noqa: N802
        self._names["description"] = description

    supports_splitting = supports_coalescing = False

    def allreduce(self, tensors: Tensors, opts: Any = _SUM) -> Work:
        tensors = _listed(tensors)
        calls = [(each, _reduce_op(opts)) for each in tensors]
        return self._run("all_reduce", collectives.all_reduce, calls, tensors, opts)

    def reduce(self, tensors: Tensors, opts: Any) -> Work:
        calls = [(each, opts.reduceOp, opts.rootRank) for each in tensors]
        return self._run("reduce", collectives.reduce, calls, tensors, opts)

    def broadcast(self, tensors: Tensors, opts: Any = 0) -> Work:
        tensors = _listed(tensors)
        calls = [(each, getattr(opts, "rootRank", opts)) for each in tensors]
        return self._run("broadcast", collectives.broadcast, calls, tensors, opts)

    def allgather(self, outputs: Sequence[Tensors], tensors: Tensors, opts: Any = None) -> Work:
        if not isinstance(tensors, list):
            outputs, tensors = [outputs], [tensors]
        calls = list(zip(outputs, tensors, strict=True))
        return self._run("all_gather", collectives.all_gather, calls, outputs[0], opts)

    def allgather_coalesced(self, outputs: Sequence[Tensors], tensors: Tensors, opts: Any) -> Work:
        return self.allgather(list(zip(*outputs, strict=True)), tensors, opts)

    def all_gather_single(self, output: Any, tensor: Any, opts: Any = None) -> Work:
        return self.all_gather_single_coalesced([output], [tensor], opts)

    def all_gather_single_coalesced(
        self, outputs: Tensors, tensors: Tensors, opts: Any = None
    ) -> Work:
        calls = list(zip(outputs, tensors, strict=True))
        return self._run("all_gather", collectives.all_gather_single, calls, outputs, opts)

    def all_gather_into_tensor_uneven(
        self, output: Any, tensor: Any, sizes: Sequence[int], opts: Any = None
    ) -> Work:
        calls = [(output, tensor, sizes)]
        return self._run("all_gather", collectives.all_gather_single, calls, [output], opts)

    def gather(self, outputs: Sequence[Tensors], tensors: Tensors, opts: Any) -> Work:
        parts = outputs[0] if outputs else []
        calls = [(parts, tensors[0], opts.rootRank)]
        return self._run("gather", collectives.gather, calls, parts or tensors, opts)

    def gather_single(self, output: Any, tensor: Any, opts: Any) -> Work:
        parts = [output.view(self.size(), -1).unbind()] if self.rank() == opts.rootRank else []
        return self.gather(parts, [tensor], opts)

    def scatter(self, outputs: Tensors, inputs: Sequence[Tensors], opts: Any) -> Work:
        calls = [(outputs[0], inputs[0] if inputs else [], opts.rootRank)]
        return self._run("scatter", collectives.scatter, calls, outputs, opts)

    def reduce_scatter(self, outputs: Tensors, inputs: Sequence[Tensors], opts: Any = _SUM) -> Work:
        calls = [(*pair, _reduce_op(opts)) for pair in zip(outputs, inputs, strict=True)]
        return self._run("reduce_scatter", collectives.reduce_scatter, calls, outputs, opts)

    def reduce_scatter_single(self, output: Any, tensor: Any, opts: Any = _SUM) -> Work:
        return self.reduce_scatter_single_coalesced([output], [tensor], opts)

    def reduce_scatter_single_coalesced(
        self, outputs: Tensors, tensors: Tensors, opts: Any = _SUM
    ) -> Work:
        calls = [(*pair, _reduce_op(opts)) for pair in zip(outputs, tensors, strict=True)]
        return self._run("reduce_scatter", collectives.reduce_scatter_single, calls, outputs, opts)

    def reduce_scatter_tensor_uneven(
        self, output: Any, tensor: Any, sizes: Sequence[int], opts: Any = _SUM
    ) -> Work:
        calls = [(output, tensor, _reduce_op(opts), sizes)]
        return self._run("reduce_scatter", collectives.reduce_scatter_single, calls, [output], opts)

    def alltoall(self, outputs: Tensors, inputs: Tensors, opts: Any = None) -> Work:
        return self._run("all_to_all", collectives.all_to_all, [(outputs, inputs)], outputs, opts)

    def all_to_all_single(
        self,
        output: Any,
        tensor: Any,
        output_sizes: Sequence[int],
        input_sizes: Sequence[int],
        opts: Any = None,
    ) -> Work:
        calls = [(output, tensor, output_sizes, input_sizes)]
        return self._run("all_to_all", collectives.all_to_all_single, calls, [output], opts)

    allreduce_coalesced = allreduce
    allgather_into_tensor_coalesced = all_gather_single_coalesced
    reduce_scatter_tensor_coalesced = reduce_scatter_single_coalesced
    alltoall_base = all_to_all_single

    def barrier(self, opts: Any = None) -> Work:
        group = self._group_for(self.device_types[0])
        work = self._submit("barrier", group, Step([], [], group.barrier), [], opts)
        if group is self._hcclsim_group and not work.calls:
            wait_for_device(current())  # torch_npu waits for the whole device after a barrier.
        return work

    def monitored_barrier(self, timeout: object = None, wait_all_ranks: bool = False) -> None:
        self.barrier().wait()

    def send(self, tensors: Tensors, dst: int, tag: int = 0) -> Work:
        return self._transfer(tensors[0], True, dst, tag)

    def recv(self, tensors: Tensors, src: int, tag: int = 0) -> Work:
        return self._transfer(tensors[0], False, src, tag)

    def recv_anysource(self, tensors: Tensors, tag: int = 0) -> Work:
        carrier = checks.carrier_of(tensors[0])
        raise Refusal(f"{carrier} cannot receive from any rank; give recv its src")

    def start_batch(self) -> None:
        self._batch = []

    def end_batch(self) -> Work:
        calls, self._batch = self._batch or [], None
        return Work(calls, [])

    def shutdown(self) -> None:
        wait_for_all(current(), self._hcclsim_group._communicator.queue)

    def _group_for(self, device_type: str) -> Group:
        self.backend_for(device_type)
        return self._hcclsim_group if device_type == "npu" else self._cpu_group

    def _run(
        self,
        name: str,
        collective: Callable[..., Step],
        calls: Sequence[tuple[Any, ...]],
        outputs: Tensors,
        opts: Any,
    ) -> Work:
        """`calls` has the arguments of each collective, of which a coalesced call has several."""
        checks.require(outputs, f"{name} needs at least one tensor")
        group = self._group_for(outputs[0].device.type)
        steps = [collective(group, *arguments) for arguments in calls]
        return self._submit(name, group, collectives.in_turn(steps), outputs, opts)

    def _submit(self, name: str, group: Group, step: Step, outputs: Tensors, opts: Any) -> Work:
        communicator = group._communicator
        if not getattr(opts, "asyncOp", True):
            issuing.run(name, communicator, step)
            return Work([], list(outputs))
        call = issuing.start(name, communicator, step, communicator.queue, communicator.queue)
        if self._batch is not None:
            self._batch.append(call)
        return Work([call], list(outputs))

    def _transfer(self, tensor: Any, is_send: bool, peer: int, tag: int) -> Work:
        name = "send" if is_send else "recv"
        communicator = self._group_for(tensor.device.type)._communicator
        checks.check_tensors(name, [tensor])
        checks.require(
            0 <= peer < self.size(), f"{name}'s peer must be one of {self.size()} ranks, not {peer}"
        )
        queue = f"{communicator.name}, {'to' if is_send else 'from'} rank {peer}"
        batch, position = None, None
        if communicator.carrier is Carrier.CPU:
            stream = queue = f"{queue}, tag {tag}"
        else:
            # HCCL has no tags. A batch runs on the group's stream, and others on their pair's.
            tag, batch = 0, self._current_batch()
            pair = f"{communicator.name}, with rank {peer}"
            stream = pair if batch is None else communicator.queue
            count = communicator.context.mailbox.next_position(pair)
            position = count if batch is None else None
        array = as_numpy(tensor)
        run = partial(PairedTransfer(communicator, is_send, peer, tag, position).run, array)
        step = Step([array], [], run) if is_send else Step([], [array], run)
        calls = [] if batch is None else batch
        calls.append(issuing.start(name, communicator, step, queue, stream))
        return Work(calls, [tensor])

    def _current_batch(self) -> list[Call] | None:
        """The calls so far of the batch that this one belongs to, if any.

        torch does not tell a group that is written in Python when batch_isend_irecv begins, so the
        stack is searched for it.
        """
        frame = inspect.currentframe()
        for _ in range(_BATCH_DEPTH):
            frame = frame.f_back if frame else None
            if frame and frame.f_code.co_name == "batch_isend_irecv":
                if self._last_batch[0] is not frame:
                    self._last_batch = frame, []
                return self._last_batch[1]
        return self._batch


def _group_number(kind: str, torch_name: str, members: list[int]) -> int:
    """All members compute the same number, and it is above those of `hcclsim.new_group`."""
    digest = hashlib.blake2b(repr((kind, torch_name, members)).encode(), digest_size=6).digest()
    return (1 << 48) | int.from_bytes(digest)


def _listed(tensors: Any) -> Tensors:
    """Called directly, some of a group's methods also take a single tensor."""
    return tensors if isinstance(tensors, list) else [tensors]


def _reduce_op(opts: Any) -> Any:
    """Called directly, a group's methods take the op in place of their options."""
    return opts.reduceOp if hasattr(opts, "reduceOp") else dist.ReduceOp(getattr(opts, "op", opts))
