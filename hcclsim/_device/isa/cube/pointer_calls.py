"""The cube calls of the A2 and A3 that take pointers: the compiler's builtins, and the C API.

Each packs its arguments into the struct of the Ascend C call that does the same.
"""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import partial, wraps
from operator import attrgetter
from typing import Annotated, Any

from hcclsim._data import dtypes
from hcclsim._data.chips import on_950, on_a2_a3
from hcclsim._data.enums import TPosition
from hcclsim._data.kernel_types import CoreKind
from hcclsim._data.usage import NotModelled, UsageError, member
from hcclsim._device.isa.buffers.local_memory import memory_of
from hcclsim._device.isa.copy import ascendc as data_copy
from hcclsim._device.isa.copy.params import DataCopyParams, Nd2NzParams
from hcclsim._device.isa.cube import fixpipe, loads, mmad, settings
from hcclsim._device.isa.cube.fixpipe_params import DataCopyCO12DstParams, QuantMode_t
from hcclsim._device.isa.cube.params import LoadData2DParams, LoadData2dTransposeParams, MmadParams
from hcclsim._device.isa.table.forms import Plan
from hcclsim._device.isa.table.kinds import FLAG, Count
from hcclsim._device.isa.table.rows import F, builtin, c_api
from hcclsim._device.isa.table.widths import UINT16
from hcclsim._device.isa.tensors import GlobalTensor, LocalTensor, pointer_kind
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.memory.spaces import SPACE_OF, Pointer, Space

GM, L1, L0A, L0B, L0C = TPosition.GM, TPosition.A1, TPosition.A2, TPosition.B2, TPosition.CO1
_IsVoid = Annotated[bool, replace(FLAG, cpp="", passed="std::is_void_v<T>")]


def _pointer(position: TPosition, element: str) -> Any:
    """The annotation of a pointer into the memory at `position`."""
    space = SPACE_OF[position]
    kind = pointer_kind(space, element)
    if space is Space.GM:
        return Annotated[Pointer, kind]

    def placed(tensor: LocalTensor) -> Any:
        """asc_get_phy_buf_addr cannot know the memory and names UB, so move its offset here."""
        pointer = tensor._pointer
        core = pointer and pointer.memory.owner
        if pointer and pointer.space is Space.UB and isinstance(core, Core):
            is_cube = core.kind is CoreKind.AIC
            return (
                Pointer(memory_of(core, space), pointer.offset, pointer.dtype)
                if is_cube
                else pointer
            )
        return pointer

    def check(call: Call, name: str, given: object) -> Any:
        call.require_core(CoreKind.AIC)
        pointer = placed(given) if isinstance(given, LocalTensor) else None
        if not pointer or pointer.space is not space:
            raise UsageError(f"{call.name}'s {name} must point into {space.name}")
        return pointer

    passed = f"hcclsim::cube_pointer({{}}, AscendC::TPosition::{position.name})"
    key = attrgetter("_pointer.dtype", "_pointer.space")
    return Annotated[Pointer, replace(kind, check=check, passed=passed, key=key, operand=placed)]


def _operands(**positions: TPosition) -> dict[str, Any]:
    """The annotations of the named pointers. Each has an element type of its own, as in C."""
    return {name: _pointer(each, "TUS"[at]) for at, (name, each) in enumerate(positions.items())}


def _builtin(name: str, **positions: TPosition) -> Callable[[F], F]:
    return builtin(name, decodes=True, kinds=_operands(**positions), chips=on_a2_a3)


def _c_api(name: str, **positions: TPosition) -> Callable[[F], F]:
    """A row that the 950 refuses as not modelled: it has the name, with other parameters."""

    def decorate(body: F) -> F:
        @wraps(body)
        def checked(call: Call, *arguments: Any) -> Any:
            if on_950(call.core.chip):
                raise NotModelled(f"hcclsim does not model {call.name} on the 950")
            return body(call, *arguments)

        c_api(name, decodes=True, sync=True, kinds=_operands(**positions))(checked)
        return body

    return decorate


def _as_tensor(pointer: Pointer) -> GlobalTensor | LocalTensor:
    if pointer.space is Space.GM:
        return GlobalTensor._at(pointer, 0)
    return LocalTensor._in(pointer, L1)


@_c_api("asc_copy_gm2l1", dst=L1, src=GM)
def _copy_bytes(call: Call, dst: Pointer, src: Pointer, size: Count) -> Plan:
    """Copy `size` bytes."""
    target = _as_tensor(dst.cast(dtypes.uint8))
    return data_copy.copy_elements(call, target, src.cast(dtypes.uint8), size)


@_c_api("asc_copy_l12gm", dst=GM, src=L1)
def _copy_bursts(
    call: Call, dst: Pointer, src: Pointer, n_burst: int, len_burst: int, src_gap: int, dst_gap: int
) -> Plan:
    """As DataCopy with DataCopyParams."""
    params = DataCopyParams(n_burst, len_burst, src_gap, dst_gap)
    return data_copy.copy_bursts(call, _as_tensor(dst.cast(src.dtype)), src, params)


@_c_api("asc_copy_gm2l1_nd2nz", dst=L1, src=GM)
def _copy_to_nz(
    call: Call,
    dst: Pointer,
    src: Pointer,
    nd_num: int,
    n_value: int,
    d_value: int,
    src_nd_matrix_stride: int,
    src_d_value: int,
    dst_nz_c0_stride: int,
    dst_nz_n_stride: int,
    dst_nz_matrix_stride: int,
) -> Plan:
    """As DataCopy with Nd2NzParams."""
    source = nd_num, n_value, d_value, src_nd_matrix_stride, src_d_value
    params = Nd2NzParams(*source, dst_nz_c0_stride, dst_nz_n_stride, dst_nz_matrix_stride)
    return lambda call, dst, src: data_copy.copy_to_nz(call, _as_tensor(dst), src, params)


@_c_api("asc_copy_gm2l0a", dst=L0A, src=GM)
@_c_api("asc_copy_gm2l0b", dst=L0B, src=GM)
@_c_api("asc_copy_l12l0a", dst=L0A, src=L1)
@_c_api("asc_copy_l12l0b", dst=L0B, src=L1)
def _load(
    call: Call,
    dst: Pointer,
    src: Pointer,
    start_index: int,
    repeat: int,
    src_stride: int,
    dst_gap: int,
) -> Plan:
    """As LoadData with LoadData2DParams."""
    return _load_in_full(call, dst, src, start_index, repeat, src_stride, dst_gap, 0, False, 0)


@_c_api("asc_copy_gm2l1", dst=L1, src=GM)
def _load_or_copy(
    call: Call,
    dst: Pointer,
    src: Pointer,
    start_index: int,
    repeat: int,
    src_stride: int,
    dst_gap: int,
    as_bursts: _IsVoid = False,
) -> Plan:
    """With four numbers it loads fractals, or copies bursts if its pointers are void."""
    body = _copy_bursts if as_bursts else _load
    return body(call, dst, src, start_index, repeat, src_stride, dst_gap)


@_builtin("load_cbuf_to_ca", dst=L0A, src=L1)
@_builtin("load_cbuf_to_cb", dst=L0B, src=L1)
def _load_in_full(
    call: Call,
    dst: Pointer,
    src: Pointer,
    start_index: int,
    repeat: int,
    src_stride: int,
    dst_gap: int,
    sid: int,
    transpose: bool,
    addr_mode: int,
) -> Plan:
    """As LoadData with LoadData2DParams."""
    params = LoadData2DParams(start_index, repeat, src_stride, sid, dst_gap, transpose, addr_mode)
    return loads.load_fractals(call, dst, src, params)


@_c_api("asc_copy_l12l0a_trans", dst=L0A, src=L1)
@_c_api("asc_copy_l12l0b_trans", dst=L0B, src=L1)
@_builtin("load_cbuf_to_ca_transpose", dst=L0A, src=L1)
@_builtin("load_cbuf_to_cb_transpose", dst=L0B, src=L1)
def _load_squares(
    call: Call,
    dst: Pointer,
    src: Pointer,
    index_id: int,
    repeat: int,
    src_stride: int,
    dst_gap: int,
    enable_addr_decrement: bool,
    dst_frac_gap: int,
) -> Plan:
    """As LoadDataWithTranspose."""
    mode = int(enable_addr_decrement)
    params = LoadData2dTransposeParams(index_id, repeat, src_stride, dst_gap, dst_frac_gap, mode)
    return loads.load_squares(call, dst, src, params)


@_c_api("asc_mmad", c_matrix=L0C, a_matrix=L0A, b_matrix=L0B)
@_builtin("mad", c_matrix=L0C, a_matrix=L0A, b_matrix=L0B)
def _mmad(
    call: Call,
    c_matrix: Pointer,
    a_matrix: Pointer,
    b_matrix: Pointer,
    left_height: int,
    n_dim: int,
    right_width: int,
    unit_flag: int,
    k_direction_align: bool,
    c_matrix_source: bool,
    c_matrix_init_val: bool,
) -> Plan:
    """As Mmad. The sizes are M, K and N."""
    options = unit_flag, c_matrix_source, c_matrix_init_val, k_direction_align
    params = MmadParams(left_height, right_width, n_dim, *options)
    return mmad.mmad(mmad.Variant.DENSE, call, c_matrix, a_matrix, b_matrix, params)


@_c_api("asc_copy_l0c2gm", dst=GM, src=L0C)
@_c_api("asc_copy_l0c2l1", dst=L1, src=L0C)
def _copy_sums(
    call: Call,
    dst: Pointer,
    src: Pointer,
    n_size: int,
    m_size: int,
    dst_stride: int,
    src_stride: int,
    unit_flag_mode: int,
    quant_pre: int,
    relu_pre: int,
    channel_split: bool,
    nz2nd_en: bool,
) -> Plan:
    """As DataCopy with DataCopyCO12DstParams."""
    mode = member(quant_pre, QuantMode_t, f"{call.name}'s quant_pre")
    options = mode, relu_pre, channel_split, nz2nd_en, unit_flag_mode
    params = DataCopyCO12DstParams(n_size, m_size, dst_stride, src_stride, *options)
    return partial(fixpipe.copy_sums, intri_params=params)


def _with_sid(body: Callable[..., Plan]) -> Callable[..., Plan]:
    """The same body with a builtin's stream id after its pointers. The id has no effect."""

    def ignoring(call: Call, dst: Pointer, src: Pointer, sid: int, *others: Any) -> Plan:
        return body(call, dst, src, *others)

    signature = inspect.signature(body)
    parameters = list(signature.parameters.values())
    parameters.insert(3, inspect.signature(ignoring).parameters["sid"])
    ignoring.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    ignoring.__annotations__, ignoring.__doc__ = body.__annotations__ | {"sid": int}, body.__doc__
    return ignoring


for _suffix in ("b8", "b16", "b32s"):
    _builtin(f"copy_gm_to_cbuf_multi_nd2nz_{_suffix}", dst=L1, src=GM)(_with_sid(_copy_to_nz))
_builtin("copy_cbuf_to_gm", dst=GM, src=L1)(_with_sid(_copy_bursts))
_builtin("copy_matrix_cc_to_gm", dst=GM, src=L0C)(_with_sid(_copy_sums))
_builtin("copy_matrix_cc_to_cbuf", dst=L1, src=L0C)(_with_sid(_copy_sums))

c_api("asc_set_l0c_copy_params", chips=on_a2_a3)(settings.set_matrices)
c_api("asc_set_l0c_copy_prequant")(settings.set_fixpipe_pre_quant_flag)
builtin("set_quant_pre")(settings.set_fixpipe_pre_quant_flag)
c_api("asc_set_mmad_direction_m")(settings.set_direction)
c_api("asc_set_mmad_direction_n")(settings.set_direction)
c_api("asc_enable_hf32_trans", kinds={"mode": bool})(settings.set_hf32_trans_mode)


@c_api("asc_enable_hf32", True)
@c_api("asc_set_fp32_mode", False)
def _set_hf32(is_on: bool, call: Call) -> None:
    """As SetHF32Mode."""
    settings.set_hf32_mode(call, is_on)


@builtin("set_nd_para", chips=on_a2_a3)
def _set_matrices(call: Call, config: int) -> None:
    """As SetFixpipeNz2ndFlag, with 16 bits for each argument."""
    settings.set_matrices(call, *(config >> shift & UINT16 for shift in (0, 16, 32)))


@builtin("set_padding")
def _set_padding(call: Call, config: int) -> None:
    """As SetLoadDataPaddingValue, given the value's bits. Only zero is the same in every type."""
    if config:
        raise NotModelled("hcclsim does not model set_padding with a value other than 0")
    settings.set_load_data_padding_value(call, 0)
