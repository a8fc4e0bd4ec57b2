"""The rows for the C API's copies, whose units and argument order differ between architectures.

On the A2 and A3, bursts are spaced by gaps. On the 950 they are spaced by pitches, in bytes.
"""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from hcclsim._data.arithmetic import round_up
from hcclsim._data.chips import on_950, on_a2_a3
from hcclsim._data.dtypes import DATA_BLOCK, DataType, uint8, uint16, uint32
from hcclsim._device.isa.copy import copies
from hcclsim._device.isa.copy.copies import MAX_BURST_BYTES, MAX_BURSTS, Bursts, Padding, in_range
from hcclsim._device.isa.table.forms import Plan
from hcclsim._device.isa.table.kinds import Count
from hcclsim._device.isa.table.rows import F, builtin, c_api
from hcclsim._device.isa.table.widths import UINT16, UINT32, UINT40
from hcclsim._device.isa.tensors import pointer_kind
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, Space
from hcclsim._rules import movement as rules


def _between(
    source: Space, target: Space, api: Callable[..., Any] = c_api
) -> Callable[..., Callable[[F], F]]:
    """A decorator for copies on that path. C takes pointers of any two types."""
    dst, src = pointer_kind(target, "T"), pointer_kind(source, "U")
    kinds = {"dst": Annotated[Pointer, dst], "src": Annotated[Pointer, src]}
    return partial(api, kinds=kinds, decodes=True, vector_only=True)


_load, _store = _between(Space.GM, Space.UB), _between(Space.UB, Space.GM)
_within_ub = _between(Space.UB, Space.UB)


def _move(call: Call, dst: Pointer, src: Pointer, bursts: Bursts, padding: Padding) -> Plan:
    if src.space is Space.GM:
        return copies.copy_padded(call, dst, src, bursts, padding)
    return copies.copy(call, dst, src, bursts, any_gm_address=True, auto_sync=False)


@_within_ub("asc_copy_ub2ub", sync=True)
@_load("asc_copy_gm2ub", chips=on_a2_a3, sync=True)
@_store("asc_copy_ub2gm", chips=on_a2_a3, sync=True)
def _whole_blocks(call: Call, dst: Pointer, src: Pointer, size: Count) -> Plan:
    """Copy `size` bytes."""
    length = copies.whole_blocks(call, size, f"{size} bytes", "an _align copy")
    return _move(call, dst, src, Bursts(length), Padding())


@_load("asc_copy_gm2ub_align", sync=True)
@_store("asc_copy_ub2gm_align", sync=True)
@_load("asc_copy_gm2ub", chips=on_950, sync=True)
@_store("asc_copy_ub2gm", chips=on_950, sync=True)
def _exact_bytes(call: Call, dst: Pointer, src: Pointer, size: int) -> Plan:
    """Copy `size` bytes."""
    length = in_range(call, "size", size, MAX_BURST_BYTES)
    if length % DATA_BLOCK and call.core.chip._has.byte_copies:
        call.report(
            rules.COPY_TAIL_DROPPED,
            f"{call.name} is documented for multiples of 32 bytes on the 950; the library moves "
            f"all {length} today, but does not promise to",
            hint="use the form that takes n_burst and len_burst for a ragged tail",
            severity="warning",
        )
    return _move(call, dst, src, Bursts(length), Padding())


@_within_ub("asc_copy_ub2ub")
@_load("asc_copy_gm2ub", chips=on_a2_a3)
@_store("asc_copy_ub2gm", chips=on_a2_a3)
def _blocks_with_gaps(
    call: Call, dst: Pointer, src: Pointer, n_burst: int, len_burst: int, src_gap: int, dst_gap: int
) -> Plan:
    """With bursts and gaps, the length and the gaps are in 32-byte blocks."""
    rows = in_range(call, "n_burst", n_burst, MAX_BURSTS)
    length = in_range(call, "len_burst", len_burst, UINT16) * DATA_BLOCK
    dst_pitch = length + in_range(call, "dst_gap", dst_gap, UINT16) * DATA_BLOCK
    src_pitch = length + in_range(call, "src_gap", src_gap, UINT16) * DATA_BLOCK
    return _move(call, dst, src, Bursts(length, rows, dst_pitch, src_pitch), Padding())


@_load("asc_copy_gm2ub_align", chips=on_a2_a3)
@_store("asc_copy_ub2gm_align", chips=on_a2_a3)
def _bytes_with_gaps(
    call: Call,
    dst: Pointer,
    src: Pointer,
    n_burst: int,
    len_burst: int,
    left_padding_num: int,
    right_padding_num: int,
    src_gap: int,
    dst_gap: int,
) -> Plan:
    """With bursts, it is as DataCopyPad: a gap counts bytes in GM, and 32-byte blocks in UB."""
    rows = in_range(call, "n_burst", n_burst, MAX_BURSTS)
    length = copies.whole_elements(call, "len_burst", len_burst, MAX_BURST_BYTES, dst)
    padding = Padding()
    if src.space is Space.GM and (left_padding_num or right_padding_num):
        padding = _padding(call, dst, left_padding_num, right_padding_num, constant=True)
    in_ub = round_up(padding.left + length + padding.right, DATA_BLOCK)

    def pitch(pointer: Pointer, name: str, given: int) -> int:
        gap = in_range(call, name, given, UINT32)
        return length + gap if pointer.space is Space.GM else in_ub + gap * DATA_BLOCK

    pitches = pitch(dst, "dst_gap", dst_gap), pitch(src, "src_gap", src_gap)
    return _move(call, dst, src, Bursts(length, rows, *pitches), padding)


def _padding(call: Call, dst: Pointer, left: int, right: int, constant: bool) -> Padding:
    return Padding(
        copies.padding_bytes(call, "left_padding_num", left, dst),
        copies.padding_bytes(call, "right_padding_num", right, dst),
        uses_register=constant,
    )


@_load("asc_copy_gm2ub", chips=on_950)
def _load_with_pitches(
    call: Call,
    dst: Pointer,
    src: Pointer,
    n_burst: int,
    len_burst: int,
    src_stride: int,
    dst_stride: int,
) -> Plan:
    bursts = _pitched_bursts(call, n_burst, len_burst, dst_stride, src_stride, UINT16)
    return _move_pitched(call, dst, src, bursts, Padding())


@_store("asc_copy_ub2gm", chips=on_950)
def _store_with_pitches(
    call: Call,
    dst: Pointer,
    src: Pointer,
    n_burst: int,
    len_burst: int,
    dst_stride: int,
    src_stride: int,
) -> Plan:
    return _load_with_pitches(call, dst, src, n_burst, len_burst, src_stride, dst_stride)


@_load("asc_copy_gm2ub_align", chips=on_950)
def _padded_load_with_pitches(
    call: Call,
    dst: Pointer,
    src: Pointer,
    n_burst: int,
    len_burst: int,
    left_padding_num: int,
    right_padding_num: int,
    enable_constant_pad: bool,
    l2_cache_mode: int,  # It affects only speed.
    src_stride: int,
    dst_stride: int,
) -> Plan:
    padding = _padding(call, dst, left_padding_num, right_padding_num, enable_constant_pad)
    bursts = _pitched_bursts(call, n_burst, len_burst, dst_stride, src_stride, UINT40)
    return _move_pitched(call, dst, src, bursts, padding)


@_store("asc_copy_ub2gm_align", chips=on_950)
def _long_store_with_pitches(
    call: Call,
    dst: Pointer,
    src: Pointer,
    n_burst: int,
    len_burst: int,
    l2_cache_mode: int,
    dst_stride: int,
    src_stride: int,
) -> Plan:
    bursts = _pitched_bursts(call, n_burst, len_burst, dst_stride, src_stride, UINT40)
    return _move_pitched(call, dst, src, bursts, Padding())


def _pitched_bursts(
    call: Call, n_burst: int, len_burst: int, dst_stride: int, src_stride: int, high: int
) -> Bursts:
    """The bursts of a copy on the 950. `high` is the limit of the length and the strides."""
    rows = in_range(call, "n_burst", n_burst, MAX_BURSTS)
    length = in_range(call, "len_burst", len_burst, min(high, MAX_BURST_BYTES))
    dst_pitch = in_range(call, "dst_stride", dst_stride, high)
    src_pitch = in_range(call, "src_stride", src_stride, high)
    return Bursts(length, rows, dst_pitch, src_pitch)


def _move_pitched(call: Call, dst: Pointer, src: Pointer, bursts: Bursts, padding: Padding) -> Plan:
    length, rows, dst_pitch, src_pitch = bursts
    ub_pitch = dst_pitch if dst.space is Space.UB else src_pitch
    fault = ""
    if ub_pitch == length:  # The bursts lie end to end in UB, so only the last can be padded.
        padding = padding._replace(left=0, right=0, compact=True) if rows > 1 else padding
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
    return _move(call, dst, src, bursts, padding)


# The compiler's own copies are those of the A2 and A3 with a stream id, which has no effect.
_raw_load = partial(_between(Space.GM, Space.UB, builtin), chips=on_a2_a3)
_raw_store = partial(_between(Space.UB, Space.GM, builtin), chips=on_a2_a3)


@_between(Space.UB, Space.UB, builtin)("copy_ubuf_to_ubuf")
@_raw_load("copy_gm_to_ubuf")
@_raw_store("copy_ubuf_to_gm")
def _raw_blocks(
    call: Call,
    dst: Pointer,
    src: Pointer,
    sid: int,
    n_burst: int,
    len_burst: int,
    src_gap: int,
    dst_gap: int,
) -> Plan:
    """The length and the gaps are in 32-byte blocks."""
    return _blocks_with_gaps(call, dst, src, n_burst, len_burst, src_gap, dst_gap)


def _raw_bytes(
    element: DataType,
    call: Call,
    dst: Pointer,
    src: Pointer,
    sid: int,
    n_burst: int,
    len_burst: int,
    left_padding_num: int,
    right_padding_num: int,
    src_gap: int,
    dst_gap: int,
) -> Plan:
    """As DataCopyPad. Its name gives the size of an element, whatever its pointers' types."""
    bursts = n_burst, len_burst, left_padding_num, right_padding_num, src_gap, dst_gap
    plan = _bytes_with_gaps(call, dst.cast(element), src.cast(element), *bursts)
    return lambda call, dst, src: plan(call, dst.cast(element), src.cast(element))


for _element in uint8, uint16, uint32:
    _raw_load(f"copy_gm_to_ubuf_align_b{_element.bits}", _element)(_raw_bytes)
    _raw_store(f"copy_ubuf_to_gm_align_b{_element.bits}", _element)(_raw_bytes)
