"""What all high-level calls share: their overloads, their scratch space, and their operands."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields, is_dataclass, replace
from itertools import combinations
from typing import Annotated, Any, NamedTuple

from hcclsim._data.chips import on_a2_a3
from hcclsim._data.dtypes import DATA_BLOCK, DataType
from hcclsim._data.usage import integer
from hcclsim._device.isa.buffers.local_memory import own_ub
from hcclsim._device.isa.buffers.stack import stack_buffer
from hcclsim._device.isa.table.forms import Form
from hcclsim._device.isa.table.instruction import Api, define
from hcclsim._device.isa.table.kinds import Kind, Parameter, optional
from hcclsim._device.isa.table.rows import F, forms_of, summary_of
from hcclsim._device.isa.tensors import LocalTensor, pointer_of, tensor_kind
from hcclsim._device.isa.vector.execution import require_room, require_ub, starter
from hcclsim._device.isa.vector.mask import MaskRegister
from hcclsim._device.isa.vector.operands import Dense, Lanes, decode, encode, spoil
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, span
from hcclsim._device.timing.costs import VectorCost, VectorRate
from hcclsim._engine.history import READ
from hcclsim._rules.high_level import SCRATCH_TOO_SMALL
from hcclsim._rules.movement import OPERANDS_OVERLAP

_SCRATCH = "shared_tmp_buffer"


class ScratchSize(NamedTuple):
    """In bytes, and in the order of the vendor's Get...MaxMinTmpSize."""

    most: int  # More makes the call no quicker.
    least: int

    @classmethod
    def exactly(cls, nbytes: int) -> "ScratchSize":
        return cls(nbytes, nbytes)


def sized_tensor(element: str = "T") -> Kind:
    """A LocalTensor that the row gets whole, since it needs its size or shape."""

    def check(call: Call, name: str, given: Any) -> Any:
        require_ub(call, pointer_of(given, f"{call.name}'s {name}", LocalTensor))
        return given

    return replace(tensor_kind(LocalTensor, element), check=check)


Sized = Annotated[LocalTensor, sized_tensor()]
SizedOfU = Annotated[LocalTensor, sized_tensor("U")]
Scratch = Annotated[
    LocalTensor | None, replace(sized_tensor("uint8_t"), passed="hcclsim::or_empty({})")
]


def cost_of(instructions: int) -> VectorCost:
    """The cost of a call that is worth that many simple instructions on each element."""
    return VectorCost(VectorRate(instructions), is_documented=False)


def high_level(
    name: str,
    python_name: str | None = None,
    *fixed: Any,
    may_omit: Sequence[str] = (),
    **options: Any,
) -> Callable[[F], F]:
    """Make a function the row of a high-level call, with its parameters in the vendor's order.

    There are overloads without `shared_tmp_buffer` and without those in `may_omit`, for which the
    function gets None. Python may then give the scratch by keyword.
    """

    def decorate(body: F) -> F:
        def make() -> Iterator[Form]:
            [form] = forms_of(body, *fixed, vector_only=True, **options)
            return overloads(form, may_omit)

        python = body.__name__ if python_name is None else python_name
        define(Api.ASCEND_C, name, python, summary_of(body), make)
        return body

    return decorate


def overloads(form: Form, may_omit: Sequence[str] = ()) -> Iterator[Form]:
    """The form with and without each of its optional parameters.

    The shortest come first, because a flag from a C++ template would also pass for a count.
    """
    omissible = [each.name for each in form.parameters if each.name in (_SCRATCH, *may_omit)]
    for count in reversed(range(len(omissible) + 1)):
        yield from (_without(form, names) for names in combinations(omissible, count))


def _without(form: Form, omitted: Sequence[str]) -> Form:
    """An overload whose body passes None for the `omitted` parameters."""
    kept = [each for each in form.parameters if each.name not in omitted]
    for each in form.parameters:
        if each.name == _SCRATCH and _SCRATCH in omitted:
            by_keyword = replace(optional(each.kind), cpp="", passed="nullptr", deduces=())
            kept.append(Parameter(_SCRATCH, by_keyword, None, is_keyword_only=True))
    names = [each.name for each in kept]
    structs = [each.name for each in kept if any(map(_is_struct, each.kind.classes))]

    def body(call: Call, *given: Any) -> Any:
        arguments = dict(zip(names, given, strict=True))
        for name in structs:
            arguments[name] = _with_integers(call, arguments[name])
        return form.body(call, *(arguments.get(each.name) for each in form.parameters))

    return replace(form, parameters=tuple(kept), body=body, is_high_level=True)


def _is_struct(kind: type) -> bool:
    return is_dataclass(kind) and kind is not DataType


def _with_integers(call: Call, params: Any) -> Any:
    """Python lets a struct's count be a float, or a NumPy integer whose products would wrap."""
    if not _is_struct(type(params)):
        return params
    converted = {}
    for each in fields(params):
        value = getattr(params, each.name)
        if each.type is int and type(value) is not int:
            what = f"{call.name}'s {type(params).__name__}.{each.name}"
            converted[each.name] = integer(value, what)
    return replace(params, **converted) if converted else params


class Work:
    """One high-level call in progress. Read its sources, use its scratch, and then write."""

    def __init__(self, call: Call, cost: VectorCost, dtype: DataType, count: int) -> None:
        """It takes as long as `cost` says for `count` elements."""
        self.call = call
        if on_a2_a3(call.core.chip):  # The vendor's code ends in SetMaskNorm and ResetMask.
            call.core.extension(MaskRegister).reset()
        op = starter(call, cost, Dense(dtype, max(count, 1)))(call)
        assert op
        self.op: Operation = op
        self._operands: list[tuple[int, int]] = []  # The start and end of each.
        self._scratch = 0, 0

    def read(self, pointer: Pointer, count: int, rows: int | None = None, pitch: int = 0) -> Lanes:
        """`count` elements, or `rows` such rows that start `pitch` elements apart."""
        bits = pointer.dtype.bits
        length, step = count * bits // 8, pitch * bits // 8
        self._note_operand(pointer, length, rows, step)
        return decode(self.op.read(pointer, length, rows, step), pointer.dtype)

    def write(self, pointer: Pointer, lanes: Lanes, pitch: int = 0) -> None:
        """If `lanes` has rows, they start `pitch` elements apart; by default they follow on."""
        value = encode(lanes, pointer.dtype)
        length = value.data.shape[-1]
        step = pitch * pointer.dtype.bits // 8 or length
        self._note_operand(pointer, length, len(value.data) if value.data.ndim > 1 else None, step)
        self.op.write(pointer, value, step)

    def spoil(self, pointer: Pointer, length: int, what: str, hint: str) -> None:
        """Leave `length` bytes without a meaningful value. `what` is as in "its scratch"."""
        spoil(self.call, self.op, pointer, length, f"what {self.call.name} left in {what}", hint)

    def spoil_source(self, src: Pointer, count: int, option: str = "isReuseSource") -> None:
        """With that template argument, the call uses `count` elements of a source as scratch."""
        hint = f"with {option}, the call works in its source; leave that false to keep the source"
        self.spoil(src, count * src.dtype.sizeof(), f"its source, as {option} allows", hint)

    def use_some_scratch(self, given: LocalTensor | None) -> None:
        """For a call whose small need on the 950 is not modelled: spoil one block, if given."""
        if given is not None:
            self.use_scratch(given, ScratchSize(DATA_BLOCK, 0))

    def use_scratch(self, given: LocalTensor | None, size: ScratchSize) -> None:
        """Without a tensor, the call takes the UB that lies above the TPipe's buffers."""
        call = self.call
        if not size.least and not size.most:
            return
        if given is None:
            pointer = stack_buffer(call)
            room, where = pointer.room, "the UB above the TPipe's buffers"
        else:
            pointer = pointer_of(given, f"{call.name}'s sharedTmpBuffer")
            room, where = given.get_length(), "its sharedTmpBuffer"
        if room < size.least:
            call.report(
                SCRATCH_TOO_SMALL,
                f"{call.name} needs {size.least} bytes of scratch, but {where} has {room}",
                hint="reserve at least the minimum that the call's size function gives on the host",
            )
        length = min(room, max(size))
        self._scratch = pointer.offset, pointer.offset + length
        for extent in self._operands:
            self._require_apart(extent)
        hint = "give the call a buffer of its own, or refill this one"
        self.spoil(pointer, length, "its scratch", hint)

    def _note_operand(self, pointer: Pointer, length: int, rows: int | None, step: int) -> None:
        reach = length + ((rows or 1) - 1) * step
        require_ub(self.call, pointer)
        require_room(self.call, READ, pointer, reach)
        self._operands.append(extent := (pointer.offset, pointer.offset + reach))
        self._require_apart(extent)

    def _require_apart(self, operand: tuple[int, int]) -> None:
        start, end = max(operand[0], self._scratch[0]), min(operand[1], self._scratch[1])
        if start < end:
            where = span(own_ub(self.call.core), start, end)
            self.call.report(
                OPERANDS_OVERLAP,
                f"{self.call.name}'s scratch overlaps an operand, within {where}",
                hint="give the call a scratch buffer of its own",
            )
