"""DumpTensor, and the other calls that print."""

import math
from typing import Annotated, Any

from hcclsim._data.chips import on_950
from hcclsim._data.enums import PipeID
from hcclsim._data.kernel_types import CoreKind
from hcclsim._device.isa.debugging.console import write_lines
from hcclsim._device.isa.debugging.elements import element_texts
from hcclsim._device.isa.shape_info import ShapeInfo, ShapeInfoArgument
from hcclsim._device.isa.system import get_system_cycle
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.kinds import Count, whole
from hcclsim._device.isa.table.rows import ascendc
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import Tensor, tensor_kind
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, Space
from hcclsim._device.timing import costs
from hcclsim._rules import resources as rules
from hcclsim._rules.job import UNSUPPORTED

_MAX_BYTES = 30 * 1024
_TYPES = Types("bool int f16 bf16 f32", on_950="hif8 e8m0 e5m2 e4m3")
_OWNERS = {Space.UB: CoreKind.AIV, Space.L1: CoreKind.AIC, Space.L0C: CoreKind.AIC}
_Dumped = Annotated[Pointer, tensor_kind(Tensor)]


@ascendc("DumpTensor", types=_TYPES)
def dump_tensor(call: Call, tensor: _Dumped, desc: Count, dump_size: Count) -> None:
    """Drain the core's pipes, and print `dump_size` elements under the label `desc`."""
    _dump(call, tensor, desc, dump_size)


@ascendc("DumpTensor", types=_TYPES)
def _dump_in_shape(
    call: Call, tensor: _Dumped, desc: Count, dump_size: Count, shape_info: ShapeInfoArgument
) -> None:
    """With a shape, they are printed in rows."""
    _dump(call, tensor, desc, dump_size, shape_info)


@ascendc("DumpAccChkPoint", types=_TYPES)
def dump_acc_chk_point(
    call: Call, tensor: _Dumped, index: Count, count_off: Count, dump_size: Count
) -> None:
    """As DumpTensor, from the element `count_off`."""
    _dump(call, tensor.advance(count_off), index, dump_size)


def _dump(
    call: Call, tensor: Pointer, label: int, count: int, shape_info: ShapeInfo | None = None
) -> None:
    core, space, dtype = call.core, tensor.space, tensor.dtype
    _TYPES.require(call, dtype)
    if space is not Space.GM and space not in _OWNERS:
        call.report(UNSUPPORTED, f"{call.name} reaches GM, UB, L1 and L0C, but not {space.name}")
    if _OWNERS.get(space, core.kind) is not core.kind:  # Only the memory's owner prints it.
        return
    length = count * dtype.sizeof()
    if length > _MAX_BYTES:
        call.report(
            rules.DUMP_TOO_LARGE,
            f"{call.name} is given {length} bytes, and prints nothing above {_MAX_BYTES}",
            hint="print it in parts, with dump_acc_chk_point",
        )
        return
    core.barrier(PipeID.PIPE_ALL, call)
    region = call.issue(PipeID.PIPE_S).read(tensor, length)
    texts = element_texts(region, dtype, core.kernel_run.poison, _as_the_vendor_prints)
    lines = [
        f"DumpTensor: desc={label}, addr={tensor.address:#x}, data_type={dtype.name}, "
        f"position={space.name}, dump_size={count}"
    ]
    if shape_info and shape_info.shape:
        lines += _in_rows(texts, shape_info.shape)
    else:
        lines.append(f"[{', '.join(texts)}]")
    write_lines(core, lines)


def _as_the_vendor_prints(value: Any) -> str:
    return str(int(value)) if value.dtype.kind in "biu" else f"{float(value):f}"


def _in_rows(texts: list[str], shape: tuple[int, ...]) -> list[str]:
    """The elements in nested brackets. The notes on a size that differs are the vendor's."""
    size, notes = math.prod(shape), []
    if size != len(texts):
        fault = "data is not enough" if size > len(texts) else "dumpSize is greater than shapeSize"
        notes.append(f"shape is {list(shape)}, dumpSize is {len(texts)}, {fault}.")
    if not 0 < size <= _MAX_BYTES:
        return [*notes, f"[{', '.join(texts)}]"]
    items, separator = (texts + ["-"] * size)[:size], ","
    for length in reversed(shape):
        groups = (items[at : at + length] for at in range(0, len(items), length))
        items, separator = [f"[{separator.join(group)}]" for group in groups], ",\n"
    return notes + items


@ascendc("PrintTimeStamp", cpp=None)
def print_time_stamp(call: Call, desc_id: Count) -> None:
    """Print GetSystemCycle. In C++, it does so only if ASCENDC_TIME_STAMP_ON is defined."""
    stamp = get_system_cycle(call)
    write_lines(call.core, [f"descId is {desc_id}, rsv is 0, timeStamp is {stamp}."])


@ascendc("MarkStamp", cpp=Cpp("pipe_t pipe, uint16_t index"), chips=on_950)
@ascendc("MarkStamp", "mark_stamp", cpp=Cpp("pipe_t pipe"), chips=on_950)
def _mark_stamp(call: Call, index: Annotated[int, whole(0, 255)], pipe: PipeID) -> None:
    """Put a mark of one cycle on the pipe's track in the trace."""
    if pipe in call.core.pipes:
        mark = Call(f"{call.name} {index}", call.core, call.source)
        mark.issue(pipe, costs.cycles(call.core.chip, 1))
