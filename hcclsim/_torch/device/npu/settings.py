"""Settings that tune hardware. They are accepted and can be read back, and change no result."""

from types import SimpleNamespace
from typing import Any

from hcclsim._data.usage import instance

_state = SimpleNamespace(jit_compile=False, is_nd=True)


def set_compile_mode(jit_compile: bool = False) -> None:
    _state.jit_compile = jit_compile


def set_mm_bmm_format_nd(is_nd: bool = True) -> None:
    _state.is_nd = is_nd


def set_option(option: dict[str, Any]) -> None:
    instance(option, dict, "the option of torch.npu.set_option")


NAMES = {
    "set_compile_mode": set_compile_mode,
    "is_jit_compile_false": lambda: not _state.jit_compile,
    "set_mm_bmm_format_nd": set_mm_bmm_format_nd,
    "get_mm_bmm_format_nd": lambda: _state.is_nd,
    "set_option": set_option,
    "set_op_timeout_ms": lambda timeout: None,
    "set_per_process_memory_fraction": lambda fraction, device=None: None,
    "config": SimpleNamespace(allow_internal_format=False),
    "matmul": SimpleNamespace(allow_hf32=False),
    "conv": SimpleNamespace(allow_hf32=True),
}
