"""TransDataTo5HD, which transposes sixteen 32-byte blocks that may lie anywhere in UB."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from typing import Annotated, Any

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.dtypes import DATA_BLOCK, Array, Bytes, DataType
from hcclsim._data.enums import PipeID
from hcclsim._data.usage import UsageError, integer
from hcclsim._device.isa.buffers.local_memory import own_ub
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.rows import ascendc, c_api
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.table.widths import UINT16
from hcclsim._device.isa.tensors import LocalTensor, pointer_of, tensor_kind
from hcclsim._device.isa.vector.execution import (
    MAX_REPEATS,
    in_range,
    require_same_type,
    require_ub,
    starter,
)
from hcclsim._device.isa.vector.operands import Dense
from hcclsim._device.isa.vector.pointers import array_kind, pointer_array, require_type
from hcclsim._device.isa.vector.scattered import (
    first_overwritten,
    report_overwritten,
    tags_or_zeros,
)
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.memory.spaces import Pointer, Region
from hcclsim._device.timing.costs import VectorCost
from hcclsim._engine.boxes import Box
from hcclsim._engine.history import READ, WRITE

_BLOCKS = 16
_TYPES = Types("i8 u8 i16 u16 i32 u32 f16 f32", "bf16")
_COST = VectorCost()
_HALF_BLOCK = DATA_BLOCK // 2
_PER_REGISTER = 8


@dataclass
class TransDataTo5HDParams:
    """TransDataTo5HDParams. Strides are in 32-byte blocks, and only 8-bit types use the halves."""

    dst_high_half: bool = False
    src_high_half: bool = False
    repeat_times: int = 1
    dst_rep_stride: int = 0
    src_rep_stride: int = 0


_TENSORS = array_kind(_BLOCKS, "LocalTensor", f"const hcclsim::Array<LocalTensor<T>, {_BLOCKS}>&")
_Tensors = Annotated[Sequence[LocalTensor], _TENSORS]
_Addresses = Annotated[Sequence[int], array_kind(_BLOCKS, "int", "const uint64_t*", "(uint8_t*){}")]
_AddressTensor = Annotated[Pointer, tensor_kind(LocalTensor, "uint64_t")]
_row = partial(
    ascendc, "TransDataTo5HD", "trans_data_to_5hd", vector_only=True, types=_TYPES, cost=_COST
)


@_row(cpp=Cpp("typename T"))
def transpose_tensors(
    call: Call, dst_list: _Tensors, src_list: _Tensors, params: TransDataTo5HDParams
) -> None:
    """Each repeat makes rows of the columns of 16 blocks, given as tensors or as addresses."""
    targets, sources = (
        [pointer_of(each, f"each of {call.name}'s blocks", LocalTensor) for each in blocks]
        for blocks in (dst_list, src_list)
    )
    _transpose(call, targets, sources, params)


@_row(cpp=Cpp("typename dtype"))
def transpose_addresses(
    call: Call,
    dst_list: _Addresses,
    src_list: _Addresses,
    params: TransDataTo5HDParams,
    dtype: DataType,
) -> None:
    targets, sources = (_pointers(call, each, dtype) for each in (dst_list, src_list))
    _transpose(call, targets, sources, params)


@_row(cpp=Cpp("typename dtype"))
def transpose_stored_addresses(
    call: Call,
    dst_list: _AddressTensor,
    src_list: _AddressTensor,
    params: TransDataTo5HDParams,
    dtype: DataType,
) -> None:
    targets, sources = (
        _pointers(call, _load_addresses(call, each), dtype) for each in (dst_list, src_list)
    )
    _transpose(call, targets, sources, params)


def _load_addresses(call: Call, pointer: Pointer) -> list[int]:
    require_type(call, "list of addresses", pointer, dtypes.uint64)
    op = call.issue(PipeID.PIPE_V, in_order=call.core.kernel_run.auto_sync)
    value = op.read(pointer, _BLOCKS * pointer.dtype.sizeof())
    op.require_clean(value, "are used as addresses")
    addresses: list[int] = value.typed(dtypes.uint64).tolist()
    return addresses


def _pointers(call: Call, addresses: Sequence[Any], dtype: DataType) -> list[Pointer]:
    """GetPhyAddr gives an offset in Python, and in C++ an address in the simulator's own memory."""
    ub, what = own_ub(call.core), f"each of {call.name}'s addresses"
    origin = ub.data.ctypes.data

    def pointer(address: Any) -> Pointer:
        if isinstance(address, LocalTensor):
            return pointer_of(address, what).cast(dtype)
        offset = integer(address or 0, what, 0)  # A null pointer is the start of UB.
        return Pointer(ub, offset - origin if offset >= origin else offset, dtype)

    return list(map(pointer, addresses))


def _transpose(
    call: Call,
    targets: Sequence[Pointer],
    sources: Sequence[Pointer],
    params: TransDataTo5HDParams,
    auto_sync: bool = True,
) -> None:
    dtype = require_same_type(call, *targets, *sources)
    require_ub(call, *targets, *sources)
    _TYPES.require(call, dtype)
    repeats, dst_pitch, src_pitch = (
        in_range(call, name, integer(getattr(params, name), f"{call.name}'s {name}"), high) * unit
        for name, high, unit in (
            ("repeat_times", MAX_REPEATS, 1),
            ("dst_rep_stride", UINT16, DATA_BLOCK),
            ("src_rep_stride", UINT16, DATA_BLOCK),
        )
    )
    length = _HALF_BLOCK if dtype.bits == 8 else DATA_BLOCK
    work = Dense(dtype, repeats * _BLOCKS * length // dtype.sizeof())
    if not (op := starter(call, _COST, work, auto_sync)(call)):
        return

    def first_repeat(blocks: Sequence[Pointer], pitch: int, is_high: bool) -> list[Pointer]:
        """A lone repeat starts one stride after the addresses that it is given."""
        shift = (pitch if repeats == 1 else 0) + (DATA_BLOCK - length if is_high else 0)
        return [each.shift(shift) for each in blocks]

    for mode, pointers in ((READ, sources), (WRITE, targets)):
        for each in pointers:
            op.check(mode, each, Box(each.offset, 0))  # The alignment is that of whole blocks.
    targets = first_repeat(targets, dst_pitch, params.dst_high_half)
    sources = first_repeat(sources, src_pitch, params.src_high_half)
    blocks = [op.read(each, length, repeats, src_pitch, align=1) for each in sources]
    data, tags = _transposed([each.data for each in blocks], dtype), None
    if any(each.poison is not None for each in blocks):
        tags = _transposed([tags_or_zeros(each) for each in blocks], dtype)
    steps = np.arange(repeats)[:, None]
    written, read = _starts(targets) + steps * dst_pitch, _starts(sources) + steps * src_pitch
    if (lost := first_overwritten(written, steps, read, steps)) is not None:
        report_overwritten(call, targets[0], lost)
    for at, each in enumerate(targets):
        block = Region(data[:, at], None if tags is None else tags[:, at])
        op.write(each, block, dst_pitch, align=1)


def _starts(pointers: Sequence[Pointer]) -> Array:
    return np.array([each.offset for each in pointers])


def _transposed(blocks: Sequence[Bytes], dtype: DataType) -> Bytes:
    """Each block comes with a row for each repeat. A column of 32-bit elements fills two blocks."""
    elements = np.ascontiguousarray(np.stack(blocks, 1)).view(f"u{dtype.sizeof()}")
    columns: Bytes = np.ascontiguousarray(elements.swapaxes(1, 2)).view(np.uint8)
    return columns.reshape(len(elements), _BLOCKS, -1)


class AddressRegister(IntEnum):
    """ub_addr8_t: a register that holds the addresses of eight blocks."""

    VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 = range(8)


class AddressRegisters(Extension[Core]):
    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        self.blocks: dict[int, Sequence[Any]] = {}


_EightPointers = Annotated[Sequence[Any], pointer_array(_PER_REGISTER)]


@c_api("asc_set_va_reg", cpp=Cpp("typename T"), vector_only=True)
def set_address_register(call: Call, addr: AddressRegister, src_array: _EightPointers) -> None:
    """Give a register the addresses of eight blocks, for asc_transto5hd."""
    call.core.extension(AddressRegisters).blocks[addr] = list(src_array)


def _in_registers(call: Call, first: AddressRegister, dtype: DataType) -> list[Pointer]:
    blocks = call.core.extension(AddressRegisters).blocks
    if first not in blocks or first + 1 not in blocks:
        raise UsageError(
            f"{call.name} takes 16 addresses from {first.name} and the register after it; set "
            "both with asc_set_va_reg"
        )
    return _pointers(call, [*blocks[first], *blocks[first + 1]], dtype)


_in_c = partial(c_api, sync=True, vector_only=True, cost=_COST)


@_in_c("asc_transto5hd_b16", dtypes.uint16)
@_in_c("asc_transto5hd_b32", dtypes.uint32)
def transpose_in_c(
    dtype: DataType,
    call: Call,
    dst: AddressRegister,
    src: AddressRegister,
    repeat: int,
    dst_stride: int,
    src_stride: int,
) -> None:
    """Each repeat makes rows of the columns of the 16 blocks that two registers point to."""
    params = TransDataTo5HDParams(False, False, repeat, dst_stride, src_stride)
    targets, sources = (_in_registers(call, each, dtype) for each in (dst, src))
    _transpose(call, targets, sources, params, auto_sync=False)


@_in_c("asc_transto5hd_b8")
def transpose_bytes_in_c(
    call: Call,
    dst: AddressRegister,
    src: AddressRegister,
    repeat: int,
    dst_stride: int,
    src_stride: int,
    dst_high_half: bool,
    src_high_half: bool,
) -> None:
    """As asc_transto5hd_b16, for one half of each block."""
    params = TransDataTo5HDParams(dst_high_half, src_high_half, repeat, dst_stride, src_stride)
    targets, sources = (_in_registers(call, each, dtypes.uint8) for each in (dst, src))
    _transpose(call, targets, sources, params, auto_sync=False)
