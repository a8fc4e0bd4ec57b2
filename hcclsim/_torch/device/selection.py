"""The contexts that select a device for a while."""

from typing import Any

from hcclsim._torch.device import indices


class DeviceContext:
    """`torch.npu.device`. With a negative index it does nothing."""

    def __init__(self, device: Any) -> None:
        is_negative = isinstance(device, int) and device < 0
        self.idx = device if is_negative else indices.index_of(device)
        self._previous: list[int] = []

    def __enter__(self) -> None:
        self._previous.append(indices.exchange_device(self.idx))

    def __exit__(self, *_: object) -> None:
        indices.set_device(self._previous.pop())


def device_of(tensor_or_storage: Any) -> DeviceContext:
    device = getattr(tensor_or_storage, "device", None)
    return DeviceContext(device if indices.is_npu(device) else -1)
