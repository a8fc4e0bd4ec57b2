"""Makes, resizes and loads npu storages, for which torch would call an allocator that is absent."""

from multiprocessing.reduction import ForkingPickler
from typing import Any

import torch

from hcclsim._torch.device import indices, memory, wrappers
from hcclsim._torch.device.errors import DeviceError, call_torch

_BEFORE_TORCHS_DEVICES = 15  # A priority among the loaders: the CPU's is 10, and CUDA's is 20.
_new_storage = torch.UntypedStorage.__new__


def install() -> None:
    torch.UntypedStorage.__new__ = staticmethod(_new)
    wrappers.wrap(torch.UntypedStorage, ["resize_"], _resize)
    wrappers.wrap(torch.UntypedStorage, ["resizable"], _resizable)
    wrappers.wrap(torch.UntypedStorage, ["new"], _new_like)
    wrappers.wrap(torch.UntypedStorage, ["__getitem__"], _item)
    torch.utils.generate_methods_for_privateuse1_backend(
        for_tensor=False, for_module=False, for_packed_sequence=False, for_storage=True
    )
    ForkingPickler.register(torch.UntypedStorage, _share)
    torch.serialization.register_package(_BEFORE_TORCHS_DEVICES, lambda storage: None, _load)


def _new(cls: type, *args: Any, **kwargs: Any) -> Any:
    if not indices.is_npu(kwargs.get("device")):
        return call_torch(_new_storage, cls, *args, **kwargs)
    index = indices.index_of(kwargs.pop("device"))
    host = call_torch(_new_storage, torch.UntypedStorage, *args, **kwargs)
    return memory.storage_over(host, index)


def _resize(original: Any, storage: torch.UntypedStorage, nbytes: int) -> Any:
    if not indices.is_npu(storage.device):
        return call_torch(original, storage, nbytes)
    if not isinstance(nbytes, int) or nbytes < 0:
        raise DeviceError(f"a storage's size must be an integer of at least 0, not {nbytes!r}")
    if nbytes != storage.nbytes():
        memory.resize_storage(storage, nbytes)
    return storage


def _resizable(original: Any, storage: torch.UntypedStorage) -> bool:
    return indices.is_npu(storage.device) or bool(original(storage))


def _new_like(original: Any, storage: torch.UntypedStorage) -> Any:
    if indices.is_npu(storage.device):
        return torch.UntypedStorage(device=storage.device)
    return original(storage)


def _item(original: Any, storage: torch.UntypedStorage, key: Any) -> Any:
    """A slice holds on to its memory, in case the whole is resized."""
    if isinstance(key, slice) and indices.is_npu(storage.device):
        return memory.storage_over(memory.allocation_of(storage).host[key], storage.device.index)
    return call_torch(original, storage, key)


def _share(storage: torch.UntypedStorage) -> Any:
    if indices.is_npu(storage.device):
        raise DeviceError(
            "hcclsim does not model npu memory that is shared between processes; "
            "send tensor.cpu() to the other process"
        )
    return torch.multiprocessing.reductions.reduce_storage(storage)


def _load(storage: torch.UntypedStorage, location: str) -> Any:
    """torch's own loader takes a missing index for 0."""
    return storage.to(device=indices.with_index(location)) if indices.is_npu(location) else None
