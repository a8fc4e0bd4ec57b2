"""The handle that a call of torch.distributed returns."""

from typing import Any

import torch
import torch.distributed as dist

from hcclsim._torch.backend.issuing import Call


class Work(dist.Work):
    def __init__(self, calls: list[Call], outputs: list[Any]) -> None:
        """`calls` is empty for a blocking call. The works of a batch share one list."""
        super().__init__()
        self.calls = calls
        self._outputs = outputs

    def wait(self, timeout: object = None) -> bool:
        """A wait that would never end is proved to be a deadlock, so it needs no timeout."""
        for call in self.calls:
            call.wait()
        return True

    def synchronize(self) -> None:
        self.wait()

    def block_current_stream(self) -> None:
        self.wait()

    def is_completed(self) -> bool:
        return all(call.is_complete() for call in self.calls)

    def is_success(self) -> bool:
        """A failure is raised by whoever waits for it."""
        return True

    def result(self) -> list[Any]:
        return self._outputs

    def get_future(self) -> Any:
        """It waits at once, since torch waits for a future in C++, where nothing could run it."""
        self.wait()
        future = torch.futures.Future()
        future.set_result(self._outputs)
        return future
