"""Streams and events. Work is done when it is issued, whatever its stream, so waits are empty."""

import itertools
import threading
from contextlib import ContextDecorator
from typing import Any, Self

import torch

from hcclsim._data.usage import instance
from hcclsim._engine.clock import PICOSECONDS_PER_US
from hcclsim._job import context
from hcclsim._job.async_calls import wait_for_device
from hcclsim._torch.device import indices
from hcclsim._torch.device.errors import DeviceError

_PRIVATE_USE_1 = int(torch.autograd.DeviceType.PrivateUse1)
_DEFAULT_STREAM_ID = 0
_stream_ids = itertools.count(_DEFAULT_STREAM_ID + 1)


class _ThreadState(threading.local):
    def __init__(self) -> None:
        self.streams: dict[int, Stream] = {}  # The current one, by device index.
        self.entered: list[StreamContext] = []


_thread = _ThreadState()


class Stream(torch.Stream):
    def __new__(
        cls, device: Any = None, priority: int = 0, *, stream_id: int | None = None
    ) -> Self:
        stream: Self = super().__new__(
            cls,
            stream_id=next(_stream_ids) if stream_id is None else stream_id,
            device_index=indices.index_of(device),
            device_type=_PRIVATE_USE_1,
        )
        stream.priority = priority
        return stream

    @property
    def npu_stream(self) -> int:
        """It stands for the runtime's handle."""
        return int(self.stream_id)

    def query(self) -> bool:
        return True

    def synchronize(self) -> None:
        """As on hardware, this does not wait for the stream of an asynchronous collective."""

    def wait_event(self, event: "Event") -> None:
        pass

    def wait_stream(self, stream: "Stream") -> None:
        pass

    def record_event(self, event: "Event | None" = None) -> "Event":
        event = Event() if event is None else instance(event, torch.Event, "the event")
        event.record(self)
        return event

    def __enter__(self) -> Self:
        _thread.entered.append(StreamContext(self))
        _thread.entered[-1].__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        _thread.entered.pop().__exit__()

    def __repr__(self) -> str:
        return f"<torch.npu.Stream device={self.device} stream_id={self.stream_id}>"


class Event(torch.Event):
    """With `enable_timing`, it records the rank's predicted time."""

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        event: Self = super().__new__(cls, indices.NPU)
        return event

    def __init__(
        self, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False
    ) -> None:
        if interprocess:
            raise DeviceError("hcclsim does not model events that are shared between processes")
        self._is_timed = enable_timing
        self._device: torch.device | None = None
        self._picoseconds = 0

    @property
    def device(self) -> torch.device | None:
        return self._device

    def record(self, stream: Stream | None = None) -> None:
        self._device = (current_stream() if stream is None else _checked(stream)).device
        if self._is_timed:
            self._picoseconds = context.current().clock.time

    def wait(self, stream: Stream | None = None) -> None:
        pass

    def query(self) -> bool:
        return True

    def synchronize(self) -> None:
        pass

    def elapsed_time(self, end_event: "Event") -> float:
        """In milliseconds. Only collectives and kernel launches take predicted time."""
        if not (isinstance(end_event, Event) and self._is_timed and end_event._is_timed):
            raise DeviceError("elapsed_time needs two events made with enable_timing=True")
        if self._device is None or end_event._device is None:
            raise DeviceError("elapsed_time needs two events that have been recorded")
        return (end_event._picoseconds - self._picoseconds) / (1000 * PICOSECONDS_PER_US)

    def __repr__(self) -> str:
        return f"<torch.npu.Event device={self._device}>"


class StreamContext(ContextDecorator):
    """Makes a stream current, and its device. With None it does nothing."""

    def __init__(self, stream: Stream | None) -> None:
        self.stream = stream
        self._previous: list[tuple[Stream, int]] = []

    def __enter__(self) -> None:
        if self.stream is not None:
            device = _checked(self.stream).device
            self._previous.append((current_stream(device), indices.current_device()))
            set_stream(self.stream)

    def __exit__(self, *_: object) -> None:
        if self.stream is not None:
            stream, index = self._previous.pop()
            set_stream(stream)
            indices.set_device(index)


def default_stream(device: Any = None) -> Stream:
    return Stream(device, stream_id=_DEFAULT_STREAM_ID)


def current_stream(device: Any = None) -> Stream:
    return _thread.streams.get(indices.index_of(device)) or default_stream(device)


def set_stream(stream: Stream | None) -> None:
    if stream is not None:
        indices.set_device(_checked(stream).device)
        _thread.streams[stream.device_index] = stream


def synchronize(device: Any = None) -> None:
    """Wait for all of the rank's asynchronous calls of HCCL."""
    indices.index_of(device)
    wait_for_device(context.current())


def new_stream(device: Any = None, *others: Any, priority: int = 0, **ids: int) -> Stream | None:
    """What `torch.Stream(device)` gives, if the device is an npu."""
    is_ours = not (others or ids) and (device is None or indices.is_npu(device))
    return Stream(device, priority) if is_ours else None


def new_event(device: Any = None, **options: bool) -> Event | None:
    """What `torch.Event(device)` gives, if the device is an npu."""
    return Event(**options) if device is None or indices.is_npu(device) else None


def _checked(stream: Stream) -> Stream:
    instance(stream, torch.Stream, "the stream")
    return stream
