"""`torch.npu.amp`, and the autocast settings in `torch.npu`."""

import functools
from typing import Any

import torch

from hcclsim._torch.device.indices import NPU


class Autocast(torch.amp.autocast):
    def __init__(
        self, enabled: bool = True, dtype: torch.dtype = torch.float16, cache_enabled: bool = True
    ) -> None:
        super().__init__(NPU, dtype=dtype, enabled=enabled, cache_enabled=cache_enabled)


class GradScaler(torch.amp.GradScaler):
    """With `dynamic=False`, the scale stays as it is."""

    def __init__(
        self,
        init_scale: float = 2.0**16,
        growth_factor: float = 2.0,
        backoff_factor: float = 0.5,
        growth_interval: int = 2000,
        dynamic: bool = True,
        enabled: bool = True,
    ) -> None:
        super().__init__(NPU, init_scale, growth_factor, backoff_factor, growth_interval, enabled)
        self.is_dynamic = dynamic

    def update(self, new_scale: Any = None) -> None:
        if new_scale is None and not self.is_dynamic:
            new_scale = float(self.get_scale())
        super().update(new_scale)


custom_fwd = functools.partial(torch.amp.custom_fwd, device_type=NPU)
custom_bwd = functools.partial(torch.amp.custom_bwd, device_type=NPU)

SETTINGS = {
    "get_amp_supported_dtype": lambda: [torch.float16, torch.bfloat16, torch.float32],
    "is_autocast_enabled": functools.partial(torch.is_autocast_enabled, NPU),
    "set_autocast_enabled": functools.partial(torch.set_autocast_enabled, NPU),
    "get_autocast_dtype": functools.partial(torch.get_autocast_dtype, NPU),
    "set_autocast_dtype": functools.partial(torch.set_autocast_dtype, NPU),
}
