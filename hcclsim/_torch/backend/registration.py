"""Makes torch.distributed build our process groups, with no rendezvous and no TCP port."""

import os
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, urlparse

import torch.distributed as dist

from hcclsim._data.usage import Refusal
from hcclsim._job.group import world
from hcclsim._torch import internals
from hcclsim._torch.backend.process_group import ProcessGroupHCCL


class _LocalStore(dist.Store):
    """Our groups need no store. A wait for another rank's key would last half an hour."""

    def __init__(self) -> None:
        super().__init__()
        self._values: dict[str, bytes] = {}

    def set(self, key: str, value: bytes | str) -> None:
        self._values[key] = value.encode() if isinstance(value, str) else value

    def get(self, key: str) -> bytes:
        if key not in self._values:
            raise Refusal(
                f"hcclsim does not share a process group's store between ranks, and this rank has "
                f"not set {key!r}; exchange it with broadcast_object_list or all_gather_object"
            )
        return self._values[key]

    def add(self, key: str, amount: int) -> int:
        total = int(self._values.get(key, 0)) + amount
        self.set(key, str(total))
        return total

    def wait(self, keys: list[str], timeout: object = None) -> None:
        for key in keys:
            self.get(key)

    def check(self, keys: list[str]) -> bool:
        return all(key in self._values for key in keys)

    def delete_key(self, key: str) -> bool:
        return self._values.pop(key, None) is not None


_STORE = _LocalStore()  # C++ holds no reference to the Python object.


def register() -> None:
    dist.Backend.register_backend("hccl", _create, extended_api=True, devices=["npu"])
    dist.is_hccl_available = lambda: True
    # DistributedDataParallel would warn on every rank that it has no timer for this device.
    dist.Logger.set_runtime_stats_and_log = lambda self: None
    internals.replace_rendezvous(_rendezvous, ["env", "tcp", "file"])
    internals.route_groups_to("hccl", _is_served)


def _is_served(backend: str) -> bool:
    """Gloo is served too, since it cannot start without a shared store."""
    return backend == "undefined" or "hccl" in backend or "gloo" in backend


def _rendezvous(url: str, **_: object) -> Iterator[tuple[Any, int, int]]:
    query = dict(parse_qsl(urlparse(url).query))
    rank = query.get("rank") or os.getenv("RANK") or world().rank
    size = query.get("world_size") or os.getenv("WORLD_SIZE") or world().size
    yield _STORE, int(rank), int(size)


def _create(settings: Any, options: Any) -> ProcessGroupHCCL:
    ranks, everyone = settings.global_ranks_in_group, world()
    if not ranks and (settings.group_rank, settings.group_size) != (everyone.rank, everyone.size):
        raise Refusal(
            f"init_process_group is told that this is rank {settings.group_rank} of "
            f"{settings.group_size}, but it is rank {everyone.rank} of {everyone.size}; give "
            "`hcclsim launch` the script's number of ranks, and take the rank from $RANK"
        )
    return ProcessGroupHCCL(settings.group_id, ranks, options)
