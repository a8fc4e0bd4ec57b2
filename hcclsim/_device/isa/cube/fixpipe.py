"""The rows for the copies out of L0C: Fixpipe with each of its structs, and DataCopy."""

from hcclsim._data import dtypes
from hcclsim._data.arithmetic import round_up
from hcclsim._data.chips import on_950
from hcclsim._data.dtypes import DATA_BLOCK
from hcclsim._data.enums import PipeID
from hcclsim._data.usage import UsageError, instance, integer, member
from hcclsim._device.isa.cube import quantisation, transfers
from hcclsim._device.isa.cube.fixpipe_params import (
    CFG_NZ,
    CFG_ROW_MAJOR,
    CO2Layout,
    DataCopyCO12DstParams,
    FixpipeConfig,
    FixpipeParams,
    FixpipeParamsArch3510,
    FixpipeParamsV220,
    Nz2DnParams,
    Nz2NdParams,
    QuantMode_t,
    QuantParams,
)
from hcclsim._device.isa.cube.fractals import FRACTAL_ROWS, SUM_FRACTAL_BYTES, SUM_ROW_BYTES
from hcclsim._device.isa.cube.operands import AnyTensor, LocalOfS, field, is_skipped, require_space
from hcclsim._device.isa.cube.settings import CubeSettings, missing
from hcclsim._device.isa.cube.transfers import Transfer
from hcclsim._device.isa.cube.unit_flags import unit_flag_of
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.rows import ascendc
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.table.widths import UINT16, UINT32
from hcclsim._device.isa.tensors import LocalOfU
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, Space

_MAX_COLUMNS, _MAX_ND_ROWS, _MAX_MATRIX_FRACTALS = 4095, 8192, 512

_Params = FixpipeParamsV220 | FixpipeParamsArch3510 | FixpipeParams
_WITH_CONFIG = Cpp("typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR")


def fixpipe(
    call: Call,
    dst: AnyTensor,
    src: LocalOfU,
    intri_params: _Params,
    config: FixpipeConfig = CFG_ROW_MAJOR,
) -> None:
    """Sums from L0C to GM, L1 or the 950's UB, converted and laid out as `config` says."""
    _fixpipe(call, dst, src, None, intri_params, config)


def fixpipe_by_column(
    call: Call,
    dst: AnyTensor,
    src: LocalOfU,
    cbuf_workspace: LocalOfS,
    intri_params: _Params,
    config: FixpipeConfig = CFG_ROW_MAJOR,
) -> None:
    """`cbuf_workspace`, in L1, has a quant word for each column."""
    _fixpipe(call, dst, src, cbuf_workspace, intri_params, config)


for _struct in (FixpipeParamsV220, FixpipeParamsArch3510, FixpipeParams):
    _cpp = _WITH_CONFIG if _struct is FixpipeParamsV220 else None  # cube.h has the templates.
    _row = ascendc("Fixpipe", "fixpipe", kinds={"intri_params": _struct}, cpp=_cpp)
    _row(fixpipe)
    _row(fixpipe_by_column)


def _fixpipe(
    call: Call,
    dst: Pointer,
    src: Pointer,
    cbuf_workspace: Pointer | None,
    params: _Params,
    config: FixpipeConfig,
) -> None:
    if is_skipped(call):
        return
    layout = member(config.format, CO2Layout, "Fixpipe's format")
    if isinstance(params, FixpipeParams):
        params, layout = _modernised(call, dst, params)
    if isinstance(params, FixpipeParamsV220):
        call.require_chip(lambda chip: dst.space is not Space.UB, "FixpipeParamsV220 for UB")
        transfer = _of_v220(call, dst, params, layout)
    else:
        call.require_chip(on_950, "FixpipeParamsArch3510")
        transfer = _of_arch3510(call, dst, params, layout)
    if not transfers.check(call, dst, src, transfer):
        return
    if bool(config.is_to_ub) != (dst.space is Space.UB):
        raise UsageError(
            f"Fixpipe's dst is in {dst.space.name}, but its config's is_to_ub is {config.is_to_ub}"
        )
    words: Pointer | int | None = None
    if quantisation.takes_word_per_column(transfer.mode) != (cbuf_workspace is not None):
        takes = "needs a" if cbuf_workspace is None else "takes no"
        raise UsageError(f"Fixpipe with the quant_pre {transfer.mode.name} {takes} cbuf_workspace")
    if cbuf_workspace is not None:
        require_space(call, "cbuf_workspace", cbuf_workspace, Space.L1)
        Types("u64").require(call, cbuf_workspace.dtype)
        words = cbuf_workspace
    elif quantisation.takes_one_word(transfer.mode):
        words = integer(params.deq_scalar, "Fixpipe's deq_scalar, a bit pattern,")
    if dst.space is Space.GM or cbuf_workspace is not None or on_950(call.core.chip):
        call.core.barrier(PipeID.PIPE_FIX)  # The vendor's library has one in these cases.
    transfers.run(call, dst, src, transfer, words)


@ascendc("DataCopy", cpp=None)
def copy_sums(
    call: Call, dst: AnyTensor, src: LocalOfU, intri_params: DataCopyCO12DstParams
) -> None:
    """With DataCopyCO12DstParams, it is a Fixpipe whose other settings are made beforehand."""
    if is_skipped(call):
        return
    given, settings = intri_params, call.core.extension(CubeSettings)
    require_space(call, "dst", dst, Space.GM, Space.L1)
    feature = f"{call.name} with clip_relu_pre or elt_wise_op"
    call.require_chip(lambda chip: not given.clip_relu_pre and not given.elt_wise_op, feature)
    params = FixpipeParamsV220(
        given.n_size,
        given.m_size,
        given.src_stride,
        given.dst_stride,
        bool(field(call, given, "relu_pre", 1)),
        given.quant_pre,
        unit_flag=given.unit_flag,
        is_channel_split=given.channel_split,
    )
    config = CFG_ROW_MAJOR if given.nz2nd_en else CFG_NZ
    transfer = _of_v220(call, dst, params, config.format)
    if transfer.layout is CO2Layout.ROW_MAJOR:
        if settings.matrices is None:
            missing(call, "the number of matrices", "set_fixpipe_nz2nd_flag")
        transfer = _with_matrices(call, dst, transfer, settings.matrices, on_950(call.core.chip))
    if not transfers.check(call, dst, src, transfer):
        return
    words: Pointer | int | None = None
    if (
        quantisation.takes_word_per_column(transfer.mode)
        and (words := settings.quant_words) is None
    ):
        missing(call, "the place of its quant words", "set_fix_pipe_config")
    if quantisation.takes_one_word(transfer.mode) and (words := settings.quant_word) is None:
        missing(call, "a quant word", "set_fixpipe_pre_quant_flag")
    transfers.run(call, dst, src, transfer, words)


def _common(
    call: Call,
    dst: Pointer,
    params: FixpipeParamsV220 | FixpipeParamsArch3510,
    layout: CO2Layout,
    most_rows: int,
    dst_unit: int,
) -> Transfer:
    return Transfer(
        layout,
        field(call, params, "m_size", most_rows),
        field(call, params, "n_size", _MAX_COLUMNS),
        field(call, params, "src_stride", UINT16) * SUM_ROW_BYTES,
        field(call, params, "dst_stride", UINT32) * dst_unit,
        member(params.quant_pre, QuantMode_t, f"{call.name}'s quant_pre"),
        bool(params.relu_en),
        unit_flag_of(call, params),
        splits_channels=bool(params.is_channel_split) and dst.space is Space.GM,
    )


def _of_v220(call: Call, dst: Pointer, params: FixpipeParamsV220, layout: CO2Layout) -> Transfer:
    """The transfer of a FixpipeParamsV220, whose dst_stride counts 32-byte blocks for NZ."""
    feature = "COLUMN_MAJOR with FixpipeParamsV220"
    call.require_chip(lambda chip: layout is not CO2Layout.COLUMN_MAJOR, feature)
    # On the A2 and A3, L1 gets NZ whatever is asked for.
    if layout is CO2Layout.NZ or (dst.space is Space.L1 and not on_950(call.core.chip)):
        return _common(call, dst, params, CO2Layout.NZ, UINT16, DATA_BLOCK)
    transfer = _common(call, dst, params, layout, _MAX_ND_ROWS, dst.dtype.sizeof())
    matrices = Nz2NdParams(params.nd_num, params.src_nd_stride, params.dst_nd_stride)
    return _with_matrices(call, dst, transfer, matrices, counts_rows=False)


def _with_matrices(
    call: Call, dst: Pointer, transfer: Transfer, params: Nz2NdParams, counts_rows: bool
) -> Transfer:
    count = field(call, params, "nd_num", UINT16)
    if count <= 1:
        return transfer._replace(matrices=count)
    if counts_rows:
        src_pitch = field(call, params, "src_nd_stride", UINT16) * SUM_ROW_BYTES
    else:
        src_pitch = field(call, params, "src_nd_stride", _MAX_MATRIX_FRACTALS) * SUM_FRACTAL_BYTES
    dst_stride = field(call, params, "dst_nd_stride", UINT32 if counts_rows else UINT16, 1)
    dst_pitch = dst_stride * dst.dtype.sizeof()
    return transfer._replace(matrices=count, src_matrix_pitch=src_pitch, dst_matrix_pitch=dst_pitch)


def _of_arch3510(
    call: Call, dst: Pointer, params: FixpipeParamsArch3510, layout: CO2Layout
) -> Transfer:
    """The transfer of a FixpipeParamsArch3510, whose dst_stride always counts elements."""
    size, what = dst.dtype.sizeof(), f"for {layout.name}, FixpipeParamsArch3510's params"
    transfer = _common(call, dst, params, layout, UINT16, size)
    if dst.space is Space.UB:
        dual = field(call, params, "dual_dst_ctl", 2)
        transfer = transfer._replace(dual=dual, sub_block=field(call, params, "sub_block_id", 1))
    if layout is CO2Layout.NZ:
        return transfer
    if layout is CO2Layout.ROW_MAJOR:
        matrices = instance(params.params, Nz2NdParams, what)
        return _with_matrices(call, dst, transfer, matrices, counts_rows=True)
    columns = instance(params.params, Nz2DnParams, what)
    return transfer._replace(
        matrices=field(call, columns, "dn_num", UINT16),
        src_matrix_pitch=field(call, columns, "src_nz_matrix_stride", UINT16) * SUM_ROW_BYTES,
        dst_matrix_pitch=field(call, columns, "dst_dn_matrix_stride", UINT32) * size,
        row_step=field(call, columns, "src_nz_c0_stride", UINT16, 1),
    )


def _modernised(
    call: Call, dst: Pointer, old: FixpipeParams
) -> tuple[FixpipeParamsV220, CO2Layout]:
    """The FixpipeParamsV220 that means the same as the early struct, and the layout it names."""
    quant = instance(old.quant_params, QuantParams, "FixpipeParams's quant_params")
    matrices = instance(old.nz2nd_params, Nz2NdParams, "FixpipeParams's nz2nd_params")
    length = field(call, old, "burst_len", UINT16)
    rows = length * DATA_BLOCK // SUM_ROW_BYTES
    params = FixpipeParamsV220(
        field(call, old, "cburst_num", UINT16) * FRACTAL_ROWS,
        rows,
        field(call, old, "src_stride", UINT16) * FRACTAL_ROWS + round_up(rows, FRACTAL_ROWS),
        field(call, old, "dst_stride", UINT32),
        old.relu_en,
        quant.quant_pre,
        quant.deq_scalar,
        matrices.nd_num,
        matrices.src_nd_stride,
        matrices.dst_nd_stride,
        old.unit_flag,
    )
    if matrices.nz2nd_en:
        params.n_size = field(call, matrices, "original_n_size", _MAX_COLUMNS, 1)
        return params, CO2Layout.ROW_MAJOR
    params.dst_stride += length * dst.dtype.bits // dtypes.float32.bits
    return params, CO2Layout.NZ
