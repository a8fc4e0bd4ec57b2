"""How the device refuses a call, and how torch's own errors pass through it."""

from collections.abc import Callable
from typing import Any

from hcclsim._data.usage import Refusal


class DeviceError(Refusal):
    """The caller's mistake, or something that the simulated npu cannot do.

    It is no UsageError, because torch turns a TypeError under `a + b` into NotImplemented.
    """


def call_torch(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Pass the user's arguments on to torch. An error that ends in this frame is no bug of ours."""
    return function(*args, **kwargs)
