"""DataCopy, DataCopyPad and the modes that change them."""

from collections.abc import Iterator
from dataclasses import dataclass

from hcclsim._data import dtypes
from hcclsim._data.arithmetic import round_up
from hcclsim._data.dtypes import DATA_BLOCK, DataType, data_type
from hcclsim._data.enums import PaddingMode, TPosition
from hcclsim._data.kernel_types import CoreKind
from hcclsim._data.usage import UsageError, describe, integer, member
from hcclsim._device.isa.copy import copies
from hcclsim._device.isa.copy.atomics import Atomics
from hcclsim._device.isa.copy.copies import (
    MAX_BURSTS,
    Bursts,
    NzLayout,
    Padding,
    PadRegister,
    field,
)
from hcclsim._device.library.matmul.servers import CubeServers
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, Space
from hcclsim._rules import movement as rules
from hcclsim._rules.job import UNSUPPORTED
from hcclsim._rules.matmul import MATMUL_NOT_READY
from hcclsim.asc._tensors import LocalTensor, Tensor, pointer_of

_UINT16, _UINT32 = 2**16 - 1, 2**32 - 1


@dataclass
class DataCopyParams:
    """DataCopyParams. The strides are gaps, from the end of one burst to the start of the next.

    For DataCopy, lengths and gaps are in 32-byte blocks. DataCopyPad uses its own units.
    """

    block_count: int = 1
    block_len: int = 0
    src_stride: int = 0
    dst_stride: int = 0


@dataclass
class DataCopyExtParams:
    """DataCopyExtParams. `block_len` is in bytes; a gap is in bytes in GM, and in blocks in UB."""

    block_count: int = 1
    block_len: int = 0
    src_stride: int = 0
    dst_stride: int = 0
    rsv: int = 0


@dataclass
class DataCopyPadExtParams:
    """DataCopyPadExtParams<T>. The paddings are in elements."""

    dtype: DataType
    is_pad: bool = False
    left_padding: int = 0
    right_padding: int = 0
    padding_value: float = 0


@dataclass
class DataCopyPadParams:
    """DataCopyPadParams. Its `padding_value` is an integer that holds the element's bits."""

    is_pad: bool = False
    left_padding: int = 0
    right_padding: int = 0
    padding_value: int = 0


@dataclass
class Nd2NzParams:
    """Nd2NzParams: `nd_num` matrices of `n_value` rows and `d_value` columns.

    `dst_nz_c0_stride` and `dst_nz_n_stride` are in 32-byte blocks, and the rest in elements.
    """

    nd_num: int = 0
    n_value: int = 0
    d_value: int = 0
    src_nd_matrix_stride: int = 0
    src_d_value: int = 0
    dst_nz_c0_stride: int = 0
    dst_nz_n_stride: int = 0
    dst_nz_matrix_stride: int = 0


def data_copy(
    dst: Tensor,
    src: Tensor,
    count: int | DataCopyParams | Nd2NzParams | None = None,
    *,
    repeat_params: DataCopyParams | None = None,
) -> None:
    """DataCopy: `count` elements, rounded down to 32 bytes, or the bursts that params describe."""
    call = Call.begin("DataCopy")
    target, source = _operands(call, dst, src)
    how = repeat_params or count
    if isinstance(how, Nd2NzParams):
        _copy_to_nz(call, target, source, how)
    elif isinstance(how, DataCopyParams):
        rows = field(call, "block_count", how.block_count, MAX_BURSTS)
        length, src_gap, dst_gap = (
            field(call, name, getattr(how, name), _UINT16) * DATA_BLOCK
            for name in ("block_len", "src_stride", "dst_stride")
        )
        copies.copy(call, target, source, Bursts(length, rows, length + dst_gap, length + src_gap))
    elif isinstance(how, DataCopyExtParams):
        raise UsageError("DataCopy takes DataCopyParams; DataCopyExtParams is for data_copy_pad")
    else:
        length = integer(how, "DataCopy's count", 0) * source.dtype.bits // 8
        length = copies.whole_blocks(call, length, f"{how} {source.dtype} elements", "DataCopyPad")
        copies.copy(call, target, source, Bursts(length))


def _operands(call: Call, dst: Tensor, src: Tensor) -> tuple[Pointer, Pointer]:
    target, source = pointer_of(dst, f"{call.name}'s dst"), pointer_of(src, f"{call.name}'s src")
    if target.dtype is not source.dtype:
        raise UsageError(
            f"{call.name} cannot convert {source.dtype} to {target.dtype}; give both one type"
        )
    if target.space is Space.L1 and isinstance(dst, LocalTensor):
        position = dst.get_position()
        if position is not TPosition.TSCM and source.space is Space.UB:
            feature = f"{call.name} from UB to {position.name}; it can only reach L1 as TSCM"
            call.require_chip(lambda chip: chip._is_950, feature)
        elif position is not TPosition.TSCM:
            call.require_core(CoreKind.AIC, f"{position.name} in {call.name}")
    return target, source


def _copy_to_nz(call: Call, dst: Pointer, src: Pointer, params: Nd2NzParams) -> None:
    if dst.space is Space.GM or dst.space is src.space:
        path = f"{src.space.name} to {dst.space.name}"
        call.report(UNSUPPORTED, f"DataCopy cannot convert ND to NZ from {path}")
    for target, source, bursts, layout in _matrices(call, dst, src, params, MAX_BURSTS):
        copies.copy_to_nz(call, target, source, bursts, layout)


def _matrices(
    call: Call, dst: Pointer, src: Pointer, params: Nd2NzParams, most: int
) -> Iterator[tuple[Pointer, Pointer, Bursts, NzLayout]]:
    limits = {"nd_num": most, "src_d_value": _UINT32 if call.core.chip._is_950 else _UINT16}
    count, rows, columns, src_matrix, src_row, piece, row, dst_matrix = (
        field(call, name, value, limits.get(name, _UINT16)) for name, value in vars(params).items()
    )
    bits = src.dtype.bits
    bursts = Bursts(columns * bits // 8, rows, src_pitch=src_row * bits // 8)
    layout = NzLayout(piece * DATA_BLOCK, row * DATA_BLOCK)
    for index in range(count):
        yield dst.advance(index * dst_matrix), src.advance(index * src_matrix), bursts, layout


def data_copy_pad(
    dst: Tensor,
    src: Tensor,
    data_copy_params: DataCopyExtParams | DataCopyParams,
    pad_params: DataCopyPadExtParams | DataCopyPadParams | Nd2NzParams | None = None,
    mode: PaddingMode = PaddingMode.Normal,
) -> None:
    """DataCopyPad<T, mode>: bursts of any length between GM and UB, or to L1.

    In local memory each burst takes whole 32-byte blocks, unless the mode is Compact (950 only).
    From UB to TSCM, `pad_params` is a Nd2NzParams.
    """
    call = Call.begin("DataCopyPad")
    target, source = _operands(call, dst, src)
    compact = member(mode, PaddingMode, "DataCopyPad's mode") is PaddingMode.Compact
    path = f"{source.space.name} to {target.space.name}"
    if target.space is Space.L1 and source.space in (Space.GM, Space.UB):
        if isinstance(data_copy_params, DataCopyParams) or isinstance(
            pad_params, DataCopyPadParams
        ):
            raise UsageError("DataCopyPad to L1 takes only the Ext forms of its params")
        if source.space is Space.UB:
            is_tscm = isinstance(dst, LocalTensor) and dst.get_position() is TPosition.TSCM
            if compact or not is_tscm or not isinstance(pad_params, Nd2NzParams):
                raise UsageError(
                    "DataCopyPad from UB to L1 needs a dst in TSCM, a Nd2NzParams in place of "
                    "pad_params, and no mode"
                )
            _pad_to_tscm(call, target, source, data_copy_params, pad_params)
            return
        call.require_chip(lambda chip: chip._is_950, f"DataCopyPad from {path}")
    elif {target.space, source.space} != {Space.GM, Space.UB}:
        hint = "it joins GM and UB, and copies from either to L1"
        call.report(UNSUPPORTED, f"DataCopyPad has no path from {path}", hint)
    if compact:
        call.require_chip(lambda chip: chip._is_950, "PaddingMode::Compact")
    if target.space is Space.GM:
        if pad_params is not None:
            raise UsageError("DataCopyPad from UB to GM adds no padding; leave out pad_params")
        padding = Padding(compact=compact)
        bursts = _bursts(call, source, data_copy_params, padding, inward=False)
        copies.copy(call, target, source, bursts, any_gm_address=True)
    else:
        padding = _padding(call, target, pad_params, compact)
        bursts = _bursts(call, target, data_copy_params, padding, inward=True)
        copies.copy_padded(call, target, source, bursts, padding)


def _pad_to_tscm(call: Call, dst: Pointer, src: Pointer, params: object, nz: Nd2NzParams) -> None:
    if call.core.name not in call.core.kernel_run.extension(CubeServers).clients:
        call.report(
            MATMUL_NOT_READY,
            "DataCopyPad from UB to TSCM goes through Matmul's workspace and messages, but "
            f"{call.core.name} has not registered a Matmul with a cube core",
            hint="call register_matmul first, on the vector cores of a mixed kernel",
        )
    staged = _bursts(call, src, params, Padding(), inward=False)
    for target, source, matrix, layout in _matrices(call, dst, src, nz, most=1):
        copies.copy_staged_to_nz(call, target, source, staged, matrix, layout)


def _bursts(call: Call, local: Pointer, params: object, padding: Padding, inward: bool) -> Bursts:
    if not isinstance(params, DataCopyExtParams | DataCopyParams):
        raise UsageError(f"DataCopyPad needs a DataCopyExtParams, not {describe(params)}")
    wide = isinstance(params, DataCopyExtParams)
    rows = field(call, "block_count", params.block_count, MAX_BURSTS)
    longest = copies.MAX_BURST_BYTES if wide else _UINT16
    length = copies.whole_elements(call, "block_len", params.block_len, longest, local)
    gm_name, ub_name = ("src_stride", "dst_stride") if inward else ("dst_stride", "src_stride")
    gm_high = ub_high = _UINT32 if wide else _UINT16
    gm_low, gm_gap = 0, integer(getattr(params, gm_name), f"DataCopyPad's {gm_name}")
    if wide and inward and -length <= gm_gap < 0:
        call.require_chip(lambda chip: chip._is_950, "a negative src_stride in DataCopyPad")
    if wide and call.core.chip._is_950:
        gm_low, gm_high, ub_high = -length * inward, 2**40 - 1, _UINT16
    gm_pitch = length + field(call, gm_name, gm_gap, gm_high, gm_low)
    ub_pitch = length
    if not padding.compact:
        ub_pitch = round_up(padding.left + length + padding.right, DATA_BLOCK)
        ub_pitch += field(call, ub_name, getattr(params, ub_name), ub_high) * DATA_BLOCK
    return Bursts(length, rows, *((ub_pitch, gm_pitch) if inward else (gm_pitch, ub_pitch)))


def _padding(call: Call, dst: Pointer, params: object, compact: bool) -> Padding:
    dtype = dst.dtype
    if params is None:
        return Padding(compact=compact)
    if isinstance(params, DataCopyPadExtParams):
        if data_type(params.dtype, "DataCopyPadExtParams's first field") is not dtype:
            raise UsageError(f"DataCopyPad moves {dtype}, but its pad_params are {params.dtype}")
        value = dtypes.scalar(params.padding_value, dtype, "padding_value")
    elif isinstance(params, DataCopyPadParams):
        bits = integer(params.padding_value, "DataCopyPadParams's padding_value, a bit pattern,")
        value = dtypes.scalar(bits, dtypes.uint64, "padding_value").astype(f"u{dtype.sizeof()}")
    else:
        raise UsageError(f"pad_params must be a DataCopyPadExtParams, not {describe(params)}")
    if dtype.bits == 64 and params.is_pad and params.padding_value:
        call.report(
            rules.BAD_COPY_PARAMS,
            f"DataCopyPad's padding_value is {params.padding_value}, but {dtype} can only be "
            "padded with 0",
            hint="pad with 0, and set other values afterwards",
        )
    asked = bool(params.left_padding or params.right_padding)
    if params.is_pad:  # Without a padding, only the 950 fills the last block with the value.
        chosen = value if asked or call.core.chip._is_950 else None
    else:  # SetPadValue is documented only for UB.
        uses_register = asked and dst.space is Space.UB
        chosen = call.core.extension(PadRegister).element(dtype) if uses_register else None
    if compact:
        return Padding(0, 0, chosen, compact)
    left = copies.padding_bytes(call, "left_padding", params.left_padding, dst)
    return Padding(
        left, copies.padding_bytes(call, "right_padding", params.right_padding, dst), chosen
    )


def set_pad_value(padding_value: float) -> None:
    """SetPadValue: what DataCopyPad pads with when `is_pad` is False."""
    call = Call.begin("SetPadValue")
    call.core.extension(PadRegister).set(call, padding_value)


def set_atomic_add(dtype: DataType) -> None:
    """SetAtomicAdd<T>: from now on, this core's copies to GM add to what is there."""
    _set_atomic(Call.begin("SetAtomicAdd"), "sum", dtype)


def set_atomic_max(dtype: DataType) -> None:
    """SetAtomicMax<T>: from now on, this core's copies to GM keep the larger value."""
    _set_atomic(Call.begin("SetAtomicMax"), "max", dtype)


def set_atomic_min(dtype: DataType) -> None:
    """SetAtomicMin<T>: from now on, this core's copies to GM keep the smaller value."""
    _set_atomic(Call.begin("SetAtomicMin"), "min", dtype)


def _set_atomic(call: Call, operator: str, dtype: DataType) -> None:
    call.core.extension(Atomics).enable(call, operator, data_type(dtype, f"{call.name}'s type"))


def set_atomic_none() -> None:
    """SetAtomicNone: copies overwrite again."""
    Call.begin("SetAtomicNone").core.extension(Atomics).disable()


def disable_dma_atomic() -> None:
    """DisableDmaAtomic, the newer name of SetAtomicNone."""
    Call.begin("DisableDmaAtomic").core.extension(Atomics).disable()
