"""Keeps every backward pass on the thread that asked for it.

Autograd would start one thread for the device, which serves only index 0 and does not survive a
fork. Collectives in hooks, such as DDP's, also belong on the rank's own thread.
"""

from typing import Any

import torch

from hcclsim._torch import internals
from hcclsim._torch.device import pinning
from hcclsim._torch.device.errors import call_torch


class _CallingThreadEngine:
    """Stands for autograd's engine, whose setting for threads holds in one thread only."""

    def __init__(self, engine: Any) -> None:
        self._engine = engine

    def run_backward(self, *args: Any, **kwargs: Any) -> Any:
        with torch.autograd.set_multithreading_enabled(False), pinning.for_native_code():
            return call_torch(self._engine.run_backward, *args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._engine, name)


def start_without_device_threads() -> None:
    """The engine counts devices once, in its first pass. So call this before the npu exists."""
    with torch.inference_mode(False), torch.enable_grad():
        torch.ones((), device="cpu", requires_grad=True).backward()
    internals.set_autograd_engine(_CallingThreadEngine(internals.autograd_engine()))
