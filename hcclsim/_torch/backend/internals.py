"""Every private name of torch's that the backend uses."""

import importlib
import sys
from collections.abc import Callable, Iterable
from typing import Any

import torch
import torch.distributed as dist
from torch.distributed import distributed_c10d


class ProcessGroupBase(dist.ProcessGroup):
    """A process group that is its own backend. It gives torch's private methods public names."""

    device_types: list[str]

    def _get_backend(self, device: Any) -> Any:
        return self.backend_for(device)

    @property
    def _device_types(self) -> list[Any]:
        return [torch.device(each) for each in self.device_types]

    def _start_coalescing(self, device: Any) -> None:
        self.start_batch()

    def _end_coalescing(self, device: Any) -> Any:
        return self.end_batch()

    def _allgather_base(self, *arguments: Any) -> Any:
        return self.all_gather_single(*arguments)

    def _reduce_scatter_base(self, *arguments: Any) -> Any:
        return self.reduce_scatter_single(*arguments)

    def _get_sequence_number_for_group(self) -> int:
        return 0


def replace_rendezvous(handler: Callable[..., Any], schemes: Iterable[str]) -> None:
    # The attribute of that name is a function, which hides the module.
    handlers = sys.modules["torch.distributed.rendezvous"]._rendezvous_handlers
    handlers.update(dict.fromkeys(schemes, handler))


def route_groups_to(backend: str, is_served: Callable[[str], bool]) -> None:
    """Have `backend` make the groups that ask for another, under the name that they ask for."""
    original = distributed_c10d._new_process_group_helper

    def make_group(size: int, rank: int, ranks: Any, asked: str, *rest: Any, **named: Any) -> Any:
        if not is_served(asked):
            return original(size, rank, ranks, asked, *rest, **named)
        group, store = original(size, rank, ranks, backend, *rest, **named)
        if isinstance(group, ProcessGroupBase):
            group.serve_as(asked)
            distributed_c10d._world.pg_map[group] = asked, store
            distributed_c10d._world.pg_backend_config[group] = group.backend_config
        return group, store

    distributed_c10d._new_process_group_helper = make_group


def import_compiler() -> None:
    """Optimizers and DistributedDataParallel import it when they are first used."""
    importlib.import_module("torch._dynamo")
