"""Random numbers on the npu, which have generators of their own as on hardware.

A generator's state is a seed and an offset, as a Philox generator's is; DTensor relies on that
layout. Each random operator runs the CPU's kernel from a seed that mixes the two. The numbers are
thus neither the CPU's for the same seed, nor those of hardware.
"""

import hashlib
import secrets
import struct
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Self

import torch

from hcclsim._torch import internals
from hcclsim._torch.device import indices
from hcclsim._torch.device.errors import DeviceError, call_torch

_TorchGenerator = torch.Generator
_STATE = struct.Struct("<QQ")
_OFFSET_STEP = 4

# The dispatcher hands a kernel a new Python object for the same C++ generator.
_by_identity: "weakref.WeakValueDictionary[int, NpuGenerator]" = weakref.WeakValueDictionary()
_defaults: dict[int, "NpuGenerator"] = {}
_default_seed: int = torch.default_generator.initial_seed()


class NpuGenerator(torch.Generator):
    """To torch's C++ side it is a CPU generator, which is seeded anew for each operator."""

    def __new__(cls, index: int) -> Self:
        generator: Self = super().__new__(cls)
        return generator

    def __init__(self, index: int) -> None:
        self._index = index
        self._seed: int = super().initial_seed()
        self._offset = 0
        _by_identity[internals.identity_of(self)] = self

    @property
    def device(self) -> torch.device:
        return torch.device(indices.NPU, self._index)

    def manual_seed(self, seed: int) -> Self:
        call_torch(super().manual_seed, seed)  # It checks the seed, and wraps a negative one.
        self._seed, self._offset = super().initial_seed(), 0
        return self

    def seed(self) -> int:
        return self.manual_seed(secrets.randbits(53)).initial_seed()

    def initial_seed(self) -> int:
        return self._seed

    def get_offset(self) -> int:
        return self._offset

    def set_offset(self, offset: int) -> Self:
        if not isinstance(offset, int) or offset < 0 or offset % _OFFSET_STEP:
            raise DeviceError(f"a generator's offset must be a multiple of 4, not {offset!r}")
        self._offset = offset
        return self

    def get_state(self) -> torch.Tensor:
        state = bytearray(_STATE.pack(self._seed, self._offset))
        return torch.frombuffer(state, dtype=torch.uint8).clone()

    def set_state(self, state: torch.Tensor) -> Self:
        is_bytes = isinstance(state, torch.Tensor) and state.dtype == torch.uint8
        if not is_bytes or state.shape != (_STATE.size,):
            raise DeviceError(
                f"the state of an npu generator is a tensor of {_STATE.size} bytes; "
                "pass what get_state() or torch.npu.get_rng_state() returned"
            )
        self._seed, self._offset = _STATE.unpack(bytes(state.tolist()))
        return self

    def clone_state(self) -> "NpuGenerator":
        return NpuGenerator(self._index).set_state(self.get_state())

    def __reduce__(self) -> tuple[Any, ...]:
        return NpuGenerator, (self._index,), self.get_state()

    def __setstate__(self, state: torch.Tensor) -> None:
        self.set_state(state)

    def advance(self) -> None:
        """Seed the CPU generator underneath for one operator."""
        mixed = hashlib.blake2b(_STATE.pack(self._seed, self._offset), digest_size=8).digest()
        super().manual_seed(int.from_bytes(mixed))
        self._offset = (self._offset + _OFFSET_STEP) % 2**64


def new_generator(device: Any = "cpu") -> NpuGenerator | None:
    """What `torch.Generator(device)` gives, if the device is an npu."""
    return NpuGenerator(indices.index_of(device)) if indices.is_npu(device) else None


@contextmanager
def drawing(
    index: int, operator_name: str, args: list[Any], kwargs: dict[str, Any]
) -> Iterator[None]:
    """A context in which one CPU kernel draws from an npu generator."""
    given = [each for each in (*args, *kwargs.values()) if isinstance(each, _TorchGenerator)]
    if given:
        generator = _by_identity.get(internals.identity_of(given[0]))
        if generator is None:
            raise DeviceError(
                f"Expected a 'npu' device type for generator but found 'cpu': give {operator_name} "
                'a torch.Generator("npu"), or draw on the CPU and move the result'
            )
        generator.advance()
        yield
        return
    # Not every random operator takes a generator, so the CPU's is lent the npu's state.
    generator = default_generator(index)
    generator.advance()
    saved = torch.default_generator.get_state()
    torch.default_generator.set_state(_TorchGenerator.get_state(generator))
    try:
        yield
    finally:
        torch.default_generator.set_state(saved)


def default_generator(device: Any = None) -> NpuGenerator:
    index = indices.index_of(device)
    if index not in _defaults:
        _defaults[index] = NpuGenerator(index).manual_seed(_default_seed)
    return _defaults[index]


def manual_seed(seed: int) -> None:
    default_generator().manual_seed(call_torch(int, seed))


def manual_seed_all(seed: int) -> None:
    global _default_seed
    for generator in (default_generator(), *_defaults.values()):
        generator.manual_seed(call_torch(int, seed))
    _default_seed = int(seed)


def seed() -> None:
    default_generator().seed()


def seed_all() -> None:
    manual_seed_all(default_generator().seed())


def initial_seed() -> int:
    return default_generator().initial_seed()


def get_rng_state(device: Any = None) -> torch.Tensor:
    return default_generator(device).get_state()


def set_rng_state(new_state: torch.Tensor, device: Any = None) -> None:
    default_generator(device).set_state(new_state)


def get_rng_state_all() -> list[torch.Tensor]:
    return [get_rng_state(index) for index in range(indices.device_count())]


def set_rng_state_all(new_states: Iterable[torch.Tensor]) -> None:
    for index, state in enumerate(new_states):
        set_rng_state(state, index)
