"""Mc2CcTilingConfig, with which host code describes a kernel's collectives to the Hccl server."""

from collections.abc import Container

from hcclsim._data.hccl import (
    CC_TILING_VERSION,
    INIT_TILING_VERSION,
    MAX_TILING_ENTRIES,
    NAME_BYTES,
    HcclCMDType,
    HcclReduceOp,
    Mc2CcTiling,
    Mc2InitTiling,
)
from hcclsim._data.usage import UsageError, describe, instance, integer
from hcclsim._job.context import current
from hcclsim._rules import hccl_setup as rules

_SUCCESS, _FAILURE = 0, 1
_U8, _U16 = range(2**8), range(2**16)
_OP_TYPES = range(1, HcclCMDType.HCCL_CMD_ALL)
_REDUCE_TYPES = range(HcclReduceOp.HCCL_REDUCE_RESERVED)
_DATA_TYPES = range(255)
_REDUCING = (
    HcclCMDType.HCCL_CMD_ALLREDUCE,
    HcclCMDType.HCCL_CMD_REDUCE,
    HcclCMDType.HCCL_CMD_REDUCE_SCATTER,
)


class Mc2CcTilingConfig:
    """Mc2CcTilingConfig: fills one Mc2InitTiling, and then up to eight Mc2CcTiling entries.

    Methods return 0, or 1 and change nothing. To describe another collective, change the
    fields and call `get_tiling` again. Note that dst comes before src, and that 0 is INT8.
    """

    def __init__(
        self,
        group_name: str,
        op_type: int,
        alg_config: str,
        reduce_type: int = 0,
        dst_data_type: int = 0,
        src_data_type: int = 0,
        comm_engine: int = 0,
    ) -> None:
        self._group_name = instance(group_name, str, "group_name").encode()
        self._alg_config = instance(alg_config, str, "alg_config").encode()
        self._entry = Mc2CcTiling(
            version=CC_TILING_VERSION,
            op_type=op_type,
            reduce_type=reduce_type,
            dst_data_type=dst_data_type,
            src_data_type=src_data_type,
            comm_engine=comm_engine,
        )
        self._header = Mc2InitTiling(version=INIT_TILING_VERSION)
        self._filled: Mc2InitTiling | None = None

    def set_op_type(self, op_type: int) -> int:
        """SetOpType: an HcclCMDType."""
        return self._set("SetOpType", op_type=(op_type, _OP_TYPES))

    def set_group_name(self, group_name: str) -> int:
        """SetGroupName: the communication group in which the collective runs."""
        text = instance(group_name, str, "group_name").encode()
        if len(text) > NAME_BYTES:
            return _fail("SetGroupName", f"the name is longer than {NAME_BYTES} bytes")
        self._group_name = text
        return _SUCCESS

    def set_alg_config(self, alg_config: str) -> int:
        """SetAlgConfig, such as "AllReduce=level0:doublering". Only the A3 reads it."""
        text = instance(alg_config, str, "alg_config").encode()
        if len(text) > NAME_BYTES:
            return _fail("SetAlgConfig", f"the text is longer than {NAME_BYTES} bytes")
        self._alg_config = text
        return _SUCCESS

    def set_reduce_type(
        self, reduce_type: int, dst_data_type: int = 0, src_data_type: int = 0
    ) -> int:
        """SetReduceType. It sets all three, so omitted types fall back to INT8."""
        return self._set(
            "SetReduceType",
            reduce_type=(reduce_type, _REDUCE_TYPES),
            dst_data_type=(dst_data_type, _DATA_TYPES),
            src_data_type=(src_data_type, _DATA_TYPES),
        )

    def set_step_size(self, step_size: int) -> int:
        """SetStepSize: for fine-grained AlltoAllV. It fails on the 950."""
        if not current().chip._has.step_size:
            return _fail("SetStepSize", "the 950 has no fine-grained mode")
        return self._set("SetStepSize", step_size=(step_size, _U8))

    def set_skip_local_rank_copy(self, skip_local_rank_copy: int) -> int:
        """SetSkipLocalRankCopy: on the A2, 1 leaves a rank's own block of recvBuf unwritten."""
        return self._set(
            "SetSkipLocalRankCopy", skip_local_rank_copy=(skip_local_rank_copy, range(2))
        )

    def set_skip_buffer_window_copy(self, skip_buffer_window_copy: int) -> int:
        """SetSkipBufferWindowCopy: on the A2, 2 says that the input already lies in the window."""
        setting = skip_buffer_window_copy, range(3)
        return self._set("SetSkipBufferWindowCopy", skip_buffer_window_copy=setting)

    def set_comm_engine(self, comm_engine: int) -> int:
        """SetCommEngine. It has no effect on results."""
        return self._set("SetCommEngine", comm_engine=(comm_engine, _U8))

    def set_debug_mode(self, debug_mode: int) -> int:
        """SetDebugMode: 1 turns communication off. 0 is refused."""
        return self._set("SetDebugMode", debug_mode=(debug_mode, (1, 2, 3, 4, *range(250, 256))))

    def set_queue_num(self, num: int) -> int:
        """SetQueueNum: BatchWrite's queues for each sending core."""
        return self._set("SetQueueNum", queue_num=(num, _U16))

    def set_comm_block_num(self, num: int) -> int:
        """SetCommBlockNum: the cores that send with BatchWrite."""
        return self._set("SetCommBlockNum", comm_block_num=(num, _U16))

    def _set(self, call: str, **settings: tuple[int, Container[int]]) -> int:
        """Each keyword names a field, and gives its new value and the values that it may have."""
        for field, (value, allowed) in settings.items():
            if integer(value, f"{call}'s {field}") not in allowed:
                return _fail(call, f"{int(value)} is not a valid {field}")
        for field, (value, _) in settings.items():
            in_header = field in Mc2InitTiling._fields
            setattr(self._header if in_header else self._entry, field, value)
            if in_header and self._filled and getattr(self._filled, field) != value:
                current().warn(
                    rules.HOST_SETTING_LOST,
                    f"{call} comes too late: the Mc2InitTiling has been filled already",
                    hint="call it before get_tiling on the Mc2InitTiling",
                )
        return _SUCCESS

    def get_tiling(self, tiling: Mc2InitTiling | Mc2CcTiling) -> int:
        """GetTiling: fill the Mc2InitTiling first, then each Mc2CcTiling of the same struct."""
        if isinstance(tiling, Mc2InitTiling):
            return self._fill_header(tiling)
        if isinstance(tiling, Mc2CcTiling):
            return self._fill_entry(tiling)
        raise UsageError(f"GetTiling fills an Mc2InitTiling or Mc2CcTiling, not {describe(tiling)}")

    def _fill_header(self, tiling: Mc2InitTiling) -> int:
        entry = self._entry
        if entry.op_type in _REDUCING and entry.reduce_type not in _REDUCE_TYPES:
            return _fail("GetTiling", f"{entry.reduce_type} is not a valid reduce_type")
        if tiling.mc2_hcomm_cnt:
            current().warn(
                rules.HOST_SETTING_LOST,
                "GetTiling fills this Mc2InitTiling again, which forgets its earlier entries",
                hint="use one Mc2CcTilingConfig for all entries, and change it with its setters",
            )
        self._header.dev_type = 1 if current().chip.name == "A2" else 255
        tiling._assign(self._header)
        self._filled = tiling
        return _SUCCESS

    def _fill_entry(self, tiling: Mc2CcTiling) -> int:
        entry, header = self._entry, self._filled
        if header is None:
            return _fail("GetTiling", "this object has not filled an Mc2InitTiling yet")
        if fault := self._entry_fault(header):
            return _fail("GetTiling", fault)
        entry.group_name, entry.alg_config = self._group_name, self._alg_config
        tiling._assign(entry)
        # An entry of another struct lies at no meaningful distance.
        distance = tiling._offset - header._offset if tiling._storage is header._storage else -1
        header.offset[header.mc2_hcomm_cnt] = distance % 2**32
        header.mc2_hcomm_cnt += 1
        return _SUCCESS

    def _entry_fault(self, header: Mc2InitTiling) -> str | None:
        """Why the settings cannot become another entry."""
        entry = self._entry
        if max(len(self._group_name), len(self._alg_config)) >= NAME_BYTES:
            return f"a name is longer than {NAME_BYTES - 1} bytes"
        if entry.op_type not in _OP_TYPES:
            return f"{entry.op_type} is not a valid op_type"
        if entry.reduce_type not in _REDUCE_TYPES:
            return f"{entry.reduce_type} is not a valid reduce_type"
        if max(entry.src_data_type, entry.dst_data_type) not in _DATA_TYPES:
            return "a data type is the reserved one"
        if header.mc2_hcomm_cnt >= MAX_TILING_ENTRIES:
            return f"there are {MAX_TILING_ENTRIES} entries already"
        return None


def _fail(call: str, reason: str) -> int:
    current().warn(rules.HOST_CALL_FAILED, f"{call} returns 1 and changes nothing: {reason}")
    return _FAILURE
