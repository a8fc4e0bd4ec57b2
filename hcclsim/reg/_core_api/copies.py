"""Copies. One name has different units, and even a different argument order, on each architecture.

On the A2 and A3, bursts are spaced by gaps. On the 950 they are spaced by pitches, in bytes.
"""

from hcclsim._data.arithmetic import round_up
from hcclsim._data.dtypes import DATA_BLOCK
from hcclsim._data.usage import UsageError, integer
from hcclsim._device.isa.copy import copies
from hcclsim._device.isa.copy.copies import (
    MAX_BURST_BYTES,
    MAX_BURSTS,
    Bursts,
    Padding,
    PadRegister,
    field,
)
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, Space
from hcclsim._rules import movement as rules
from hcclsim.asc._tensors import GlobalAddress, LocalTensor, Tensor, address_of, pointer_of
from hcclsim.reg._core_api.overloads import Overloads, on_950, on_a2_a3

OVERLOADS = Overloads(vector_only=True)
_define = OVERLOADS.define

Address = GlobalAddress | Tensor

_UINT16, _UINT32, _UINT40 = 2**16 - 1, 2**32 - 1, 2**40 - 1


def _pointers(call: Call, dst: Address, src: Address) -> tuple[Pointer, Pointer]:
    """The call's name, such as asc_copy_gm2ub, says where each must point."""
    source, target = call.name.split("_")[2].upper().split("2")
    return _pointer(call, "dst", dst, Space[target]), _pointer(call, "src", src, Space[source])


def _pointer(call: Call, name: str, given: Address, space: Space) -> Pointer:
    what = f"{call.name}'s {name}"
    pointer = address_of(given, what) if space is Space.GM else pointer_of(given, what, LocalTensor)
    if not pointer or pointer.space is not space:
        raise UsageError(f"{what} must point into {space.name}")
    return pointer


def _move(call: Call, dst: Pointer, src: Pointer, bursts: Bursts, padding: Padding) -> None:
    if src.space is Space.GM:
        copies.copy_padded(call, dst, src, bursts, padding)
    else:
        copies.copy(call, dst, src, bursts, any_gm_address=True, auto_sync=False)


@_define("asc_set_copy_pad_val")
def _set_pad_value(call: Call, pad_value: float) -> None:
    call.core.extension(PadRegister).set(call, pad_value)


@_define("asc_copy_ub2ub", sync=True)
@_define("asc_copy_gm2ub", "asc_copy_ub2gm", chips=on_a2_a3, sync=True)
def _whole_blocks(call: Call, dst: Address, src: Address, size: int) -> None:
    length = integer(size, f"{call.name}'s size", 0)
    length = copies.whole_blocks(call, length, f"{length} bytes", "an _align copy")
    _move(call, *_pointers(call, dst, src), Bursts(length), Padding())


@_define("asc_copy_gm2ub_align", "asc_copy_ub2gm_align", sync=True)
@_define("asc_copy_gm2ub", "asc_copy_ub2gm", chips=on_950, sync=True)
def _exact_bytes(call: Call, dst: Address, src: Address, size: int) -> None:
    length = field(call, "size", size, MAX_BURST_BYTES)
    if length % DATA_BLOCK and call.core.chip._is_950:
        call.report(
            rules.COPY_TAIL_DROPPED,
            f"{call.name} is documented for multiples of 32 bytes on the 950; the library moves "
            f"all {length} today, but does not promise to",
            hint="use the form that takes n_burst and len_burst for a ragged tail",
            severity="warning",
        )
    _move(call, *_pointers(call, dst, src), Bursts(length), Padding())


@_define("asc_copy_ub2ub")
@_define("asc_copy_gm2ub", "asc_copy_ub2gm", chips=on_a2_a3)
def _blocks_with_gaps(
    call: Call, dst: Address, src: Address, n_burst: int, len_burst: int, src_gap: int, dst_gap: int
) -> None:
    """The length and the gaps are in 32-byte blocks."""
    rows = field(call, "n_burst", n_burst, MAX_BURSTS)
    length = field(call, "len_burst", len_burst, _UINT16) * DATA_BLOCK
    dst_pitch = length + field(call, "dst_gap", dst_gap, _UINT16) * DATA_BLOCK
    src_pitch = length + field(call, "src_gap", src_gap, _UINT16) * DATA_BLOCK
    _move(call, *_pointers(call, dst, src), Bursts(length, rows, dst_pitch, src_pitch), Padding())


@_define("asc_copy_gm2ub_align", "asc_copy_ub2gm_align", chips=on_a2_a3)
def _bytes_with_gaps(
    call: Call,
    dst: Address,
    src: Address,
    n_burst: int,
    len_burst: int,
    left_padding_num: int,
    right_padding_num: int,
    src_gap: int,
    dst_gap: int,
) -> None:
    """As DataCopyPad: a gap is in bytes in GM, and in 32-byte blocks in UB."""
    target, source = _pointers(call, dst, src)
    rows = field(call, "n_burst", n_burst, MAX_BURSTS)
    length = copies.whole_elements(call, "len_burst", len_burst, MAX_BURST_BYTES, target)
    padding = Padding()
    if source.space is Space.GM and (left_padding_num or right_padding_num):
        padding = _padding(call, target, left_padding_num, right_padding_num, True)
    in_ub = round_up(padding.left + length + padding.right, DATA_BLOCK)

    def pitch(pointer: Pointer, name: str, given: int) -> int:
        gap = field(call, name, given, _UINT32)
        return length + gap if pointer.space is Space.GM else in_ub + gap * DATA_BLOCK

    pitches = pitch(target, "dst_gap", dst_gap), pitch(source, "src_gap", src_gap)
    _move(call, target, source, Bursts(length, rows, *pitches), padding)


def _padding(call: Call, dst: Pointer, left: int, right: int, constant: bool) -> Padding:
    return Padding(
        copies.padding_bytes(call, "left_padding_num", left, dst),
        copies.padding_bytes(call, "right_padding_num", right, dst),
        call.core.extension(PadRegister).element(dst.dtype) if constant else None,
    )


@_define("asc_copy_gm2ub", chips=on_950)
def _load_with_pitches(
    call: Call,
    dst: Address,
    src: Address,
    n_burst: int,
    len_burst: int,
    src_stride: int,
    dst_stride: int,
) -> None:
    pointers = _pointers(call, dst, src)
    _pitched(call, *pointers, (n_burst, len_burst, dst_stride, src_stride), Padding(), _UINT16)


@_define("asc_copy_ub2gm", chips=on_950)
def _store_with_pitches(
    call: Call,
    dst: Address,
    src: Address,
    n_burst: int,
    len_burst: int,
    dst_stride: int,
    src_stride: int,
) -> None:
    _load_with_pitches(call, dst, src, n_burst, len_burst, src_stride, dst_stride)


@_define("asc_copy_gm2ub_align", chips=on_950)
def _padded_load_with_pitches(
    call: Call,
    dst: Address,
    src: Address,
    n_burst: int,
    len_burst: int,
    left_padding_num: int,
    right_padding_num: int,
    enable_constant_pad: bool,
    l2_cache_mode: int,  # It affects only speed.
    src_stride: int,
    dst_stride: int,
) -> None:
    target, source = _pointers(call, dst, src)
    padding = _padding(call, target, left_padding_num, right_padding_num, enable_constant_pad)
    _pitched(call, target, source, (n_burst, len_burst, dst_stride, src_stride), padding, _UINT40)


@_define("asc_copy_ub2gm_align", chips=on_950)
def _long_store_with_pitches(
    call: Call,
    dst: Address,
    src: Address,
    n_burst: int,
    len_burst: int,
    l2_cache_mode: int,
    dst_stride: int,
    src_stride: int,
) -> None:
    pointers = _pointers(call, dst, src)
    _pitched(call, *pointers, (n_burst, len_burst, dst_stride, src_stride), Padding(), _UINT40)


def _pitched(
    call: Call, dst: Pointer, src: Pointer, given: tuple[int, ...], padding: Padding, high: int
) -> None:
    """`given` is n_burst, len_burst, dst_stride and src_stride; `high` limits the last three."""
    rows = field(call, "n_burst", given[0], MAX_BURSTS)
    length = field(call, "len_burst", given[1], min(high, MAX_BURST_BYTES))
    dst_pitch = field(call, "dst_stride", given[2], high)
    src_pitch = field(call, "src_stride", given[3], high)
    ub_pitch, fault = dst_pitch if dst.space is Space.UB else src_pitch, ""
    if ub_pitch == length:
        padding = Padding(0, 0, padding.value, compact=True) if rows > 1 else padding
    elif ub_pitch % DATA_BLOCK:
        fault = f"in UB is {ub_pitch}, which is neither len_burst nor a multiple of 32"
    if dst_pitch < padding.left + length + padding.right:
        fault = f"is {dst_pitch} in dst, so that its bursts of {length} bytes overlap"
    if fault and rows > 1:
        call.report(
            rules.BAD_COPY_PARAMS,
            f"{call.name}'s stride {fault}",
            hint="on the 950 a stride is in bytes from one burst's start to the next, and a copy "
            "to GM takes dst_stride first",
        )
    _move(call, dst, src, Bursts(length, rows, dst_pitch, src_pitch), padding)
