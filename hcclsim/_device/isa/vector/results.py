"""The special registers in which vector instructions leave results for scalar code."""

from collections.abc import Callable, MutableSequence
from enum import Enum
from functools import partial
from typing import Annotated, Any, NamedTuple

from hcclsim._data.chips import on_a2_a3
from hcclsim._data.dtypes import Bytes, DataType
from hcclsim._data.enums import PipeID
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.kinds import Kind
from hcclsim._device.isa.table.rows import ascendc, c_api
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.memory.spaces import Region
from hcclsim._engine.clock import Event
from hcclsim._rules.rearranging import RESULT_NOT_READY

QUEUES = 4  # MrgSort merges at most this many.
NO_INDEX = 2**32 - 1


class ResultRegister(Enum):
    """A member's value is the calls that fill it, and what stands in for a missing result."""

    SUM = "ReduceSum with a count", float("nan")
    EXTREME = "a maximum or minimum of each repeat, in normal mode", (float("nan"), NO_INDEX)
    KEPT = "GatherMask or asc_reduce", 0
    MERGED = "a merge that stops when a queue is exhausted", (0,) * QUEUES

    __hash__ = object.__hash__  # Enum's own is written in Python, and slows every look-up.


class Result(NamedTuple):
    op: Operation
    dtype: DataType
    compute: Callable[[], Any]  # Few kernels ask for a result, so it is worked out only then.
    tags: Bytes | None = None


class Results(Extension[Core]):
    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        self.latest: dict[ResultRegister, Result | None] = {}


def leave_result(call: Call, register: ResultRegister, result: Result | None) -> None:
    """None stands for a result that the vendor's pages do not let a kernel read."""
    call.core.extension(Results).latest[register] = result


def wait_for_vector_pipe(call: Call) -> None:
    call.core.scalar.join(call.core.sync_point(PipeID.PIPE_V), call)


def _read(call: Call, register: ResultRegister, dtype: DataType | None = None) -> Any:
    result = call.core.extension(Results).latest.get(register)
    producer, missing = register.value
    if result is None:
        call.report(
            RESULT_NOT_READY,
            f"{call.name} finds no result; it must follow {producer}",
            hint="make that call first, or read the result from its destination",
        )
        return missing
    if dtype not in (None, result.dtype):
        call.report(
            RESULT_NOT_READY,
            f"{call.name} asks for {dtype}, but {result.op.name} has left {result.dtype}",
            hint="give both calls the same type",
            also=[(result.op.source, "the result comes from here")],
        )
    if result.tags is not None:
        value = Region(result.tags, result.tags)
        call.issue(PipeID.PIPE_S).require_clean(value, "reach scalar code")
    return result.compute()


def _read_in_ascendc(call: Call, register: ResultRegister, dtype: DataType | None = None) -> Any:
    """The vendor's library reads these registers with no flag, so none is asked for here."""
    if call.core.kernel_run.auto_sync:
        wait_for_vector_pipe(call)
    return _read(call, register, dtype)


def _read_in_c(call: Call, register: ResultRegister, dtype: DataType | None = None) -> Any:
    result = call.core.extension(Results).latest.get(register)
    clock = call.core.scalar.vector_clock
    if result and not Event(result.op.pipe.slot, result.op.epoch).precedes(clock):
        call.report(
            RESULT_NOT_READY,
            f"{call.name} does not wait for {result.op.name}, which may still be running",
            hint="call asc_sync() between the two",
            also=[(result.op.source, "the result comes from here")],
        )
    return _read(call, register, dtype)


def _four_counts(call: Call, name: str, given: Any) -> Any:
    is_list = hasattr(given, "__setitem__") and hasattr(given, "__len__")
    if not is_list or len(given) != QUEUES:
        raise UsageError(f"{call.name}'s {name} must be a list of {QUEUES} numbers, to be filled")
    return given


# An array for the call to fill.
COUNTS = Kind((object,), "list[int]", "uint16_t*", _four_counts, passed="hcclsim::counts({})")
Counts = Annotated[MutableSequence[int], COUNTS]

_sum = partial(ascendc, cpp=Cpp("typename dtype", returns="dtype"))


@_sum("GetAccVal", "get_acc_val")
@_sum("GetReduceRepeatSumSpr", "get_reduce_repeat_sum_spr")
def get_sum(call: Call, dtype: DataType) -> float:
    """The result of the last ReduceSum that was given a count."""
    total: float = _read_in_ascendc(call, ResultRegister.SUM, dtype)
    return total


_extreme = partial(ascendc, cpp=None, chips=on_a2_a3)


@_extreme("GetReduceMaxMinCount", "get_reduce_max_min_count")
@_extreme("GetReduceRepeatMaxMinSpr", "get_reduce_repeat_max_min_spr")
def get_extreme(call: Call, dtype: DataType) -> tuple[float, int]:
    """The extreme of all repeats of the last WholeReduceMax or WholeReduceMin, and its index.

    After ReduceMax or ReduceMin, only the value has a meaning.
    """
    pair: tuple[float, int] = _read_in_ascendc(call, ResultRegister.EXTREME, dtype)
    return pair


@c_api("asc_get_reduce_max_cnt", cpp=None, chips=on_a2_a3)
@c_api("asc_get_reduce_min_cnt", cpp=None, chips=on_a2_a3)
def get_extreme_in_c(call: Call, dtype: DataType) -> tuple[float, int]:
    """The extreme of all repeats of the last asc_repeat_reduce call, and its index."""
    pair: tuple[float, int] = _read_in_c(call, ResultRegister.EXTREME, dtype)
    return pair


@c_api("asc_get_rsvd_count", chips=on_a2_a3)
def get_kept_count(call: Call) -> int:
    """How many elements the last asc_reduce kept."""
    count: int = _read_in_c(call, ResultRegister.KEPT)
    return count


@ascendc("GetMrgSortResult", cpp=None, vector_only=True)
def get_mrg_sort_result(call: Call, sorted_num: Counts) -> None:
    """Fill a list with how many pairs the last MrgSort took from each queue before it stopped."""
    sorted_num[:] = _read_in_ascendc(call, ResultRegister.MERGED)


@c_api("asc_get_vms4_sr", chips=on_a2_a3)
def get_merged_counts(call: Call, sorted_num: Counts) -> None:
    """Fill a list with how many pairs the last asc_mrgsort4 took from each queue."""
    sorted_num[:] = _read_in_c(call, ResultRegister.MERGED)
