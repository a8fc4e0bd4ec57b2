"""What a row of the element-wise tables says, and how a call of it runs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.chips import any_chip, on_950
from hcclsim._data.dtypes import Array, Bytes, DataType
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.table.forms import Chips, Cpp, Form
from hcclsim._device.isa.table.instruction import Api, define
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import LocalTensor, pointer_of
from hcclsim._device.isa.vector.execution import require_room, require_same_type
from hcclsim._device.isa.vector.operands import Lanes, poison_tag
from hcclsim._device.library.high_level.constraints import require_same_or_apart
from hcclsim._device.library.high_level.elementwise.scratch import NO_BUFFERS, Buffers
from hcclsim._device.library.high_level.elementwise.signatures import UNARY, Signature
from hcclsim._device.library.high_level.lanes import rounded
from hcclsim._device.library.high_level.operation import ScratchSize, Work, cost_of, overloads
from hcclsim._device.library.high_level.sizes import FLOAT_BYTES
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, merged_tags
from hcclsim._engine.history import WRITE
from hcclsim._rules.movement import BAD_VECTOR_PARAMS, OPERANDS_OVERLAP

Arguments = Mapping[str, Any]  # By the names of the parameters.
FLOATS = Types("f16 f32")


class InPlace(Enum):
    """What happens on the A2 and A3 when the destination is a source.

    Nearly every page forbids that, but shipped kernels do it where it works.
    """

    WORKS = 0
    DOUBTFUL = 1
    FAILS = 2  # The call reads a source again after it has written the destination.
    FAILS_FOR_FLOATS = 3  # Narrower types are first copied to the scratch.


class Domain(NamedTuple):
    """The inputs for which the vendor promises a result."""

    others: str  # The other inputs, in words that follow "inputs".
    excludes: Callable[..., Array]


class Row(NamedTuple):
    """One element-wise call."""

    names: str  # The C++ name, and then the Python name if there is one.
    meaning: str  # It completes "dst = ..." in the call's docstring.
    formula: Callable[..., Any]  # It takes the sources and scalars, in the order of the call.
    instructions: int  # About how many simple ones the vendor spends on each element.
    buffers: Buffers = NO_BUFFERS
    signatures: Sequence[Signature] = (UNARY,)
    types: Types = FLOATS  # Those of the sources.
    # The type in which floats are computed. With None, each step is rounded to the sources' type.
    computed_as: type | None = np.float64
    domain: Domain | None = None
    in_place: InPlace = InPlace.WORKS
    buffers_on_950: Buffers = NO_BUFFERS  # Most calls keep everything in registers there.
    chips: Chips = any_chip
    # The types that the destination may have, if not just the sources'.
    gives: Callable[[DataType], Sequence[DataType]] | None = None
    # The row as a call's template arguments change it.
    variant: Callable[["Row", Call, Arguments], "Row"] | None = None
    single: str = ""  # A source of which only the first element counts.
    selects: bool = False  # Its third source chooses between the first two.

    @property
    def name(self) -> str:
        return self.names.split()[0]


def define_rows(rows: Sequence[Row]) -> None:
    for row in rows:
        name, _, python_name = row.names.partition(" ")
        summary = f"dst = {row.meaning}, for each element."
        define(Api.ASCEND_C, name, python_name, summary, partial(_forms, row))


def _forms(row: Row) -> Iterator[Form]:
    for signature in row.signatures:
        form = Form(
            signature.parameters,
            partial(_run, row, signature),
            chips=row.chips,
            vector_only=True,
            cpp=Cpp(signature.templates),
            types=row.types,
            cost=cost_of(row.instructions),
        )
        if signature.needs_scratch:
            yield form
        else:
            yield from overloads(form, () if signature.needs_count else ("count",))


def _run(row: Row, signature: Signature, call: Call, *given: Any) -> None:
    arguments = {each.name: value for each, value in zip(signature.parameters, given, strict=True)}
    signature.check_config(call, arguments)
    if row.variant:
        row = row.variant(row, call, arguments)
    tensors = {
        name: pointer_of(arguments[name], name)
        for name in (*signature.outputs, *signature.inputs)
        if isinstance(arguments[name], LocalTensor)
    }
    outputs = [tensors[name] for name in signature.outputs]
    sources = {name: pointer for name, pointer in tensors.items() if name not in signature.outputs}
    dtype = _checked_type(call, row, outputs, sources)
    count = arguments["count"]
    if count is None:
        count = _whole_size(call, [arguments[name] for name in sources])
    if not count:
        return
    if 2**31 <= count < 2**32:
        hint = "look for a subtraction that has gone below zero"
        message = f"{call.name}'s count is {count}, which is {count - 2**32} as a uint32_t"
        call.report(BAD_VECTOR_PARAMS, message, hint)
        return
    for dst in outputs:
        # A count that is far too large also makes operands overlap, but that is not the cause.
        require_room(call, WRITE, dst, count * dst.dtype.bits // 8)
        for name, src in sources.items():
            if name != row.single and require_same_or_apart(call, dst, src, count):
                _report_in_place(call, row, dtype)

    is_widened = dtype.is_float and row.computed_as is not None
    work = Work(call, cost_of(row.instructions), dtypes.float32 if is_widened else dtype, count)
    inputs = []
    for name in signature.inputs:
        if name in tensors:
            inputs.append(work.read(tensors[name], 1 if name == row.single else count))
        else:
            scalar = dtypes.scalar(arguments[name], signature.scalar_type or dtype, name)
            inputs.append(Lanes(scalar))
    results, tags = _computed(work, row, inputs, is_widened, count)
    _use_scratch(work, row, arguments, dtype, count)
    for dst, values in zip(outputs, results, strict=True):
        work.write(dst, Lanes(rounded(call, values, dst.dtype), tags))


def _checked_type(
    call: Call, row: Row, outputs: list[Pointer], sources: Mapping[str, Pointer]
) -> DataType:
    """The type of the sources, to which scalars are converted."""
    values = [pointer for name, pointer in sources.items() if name != "condition"]
    if "condition" in sources and sources["condition"].dtype is not dtypes.bool_:
        raise UsageError(f"{call.name}'s condition must be bool, not {sources['condition'].dtype}")
    if row.gives is None:
        dtype = require_same_type(call, *outputs, *values)
    elif not values:
        raise UsageError(f"{call.name} is given two scalars; one source must be a tensor")
    else:
        dtype = require_same_type(call, *values)
        if outputs[0].dtype not in (allowed := row.gives(dtype)):
            wanted = " or ".join(map(str, dict.fromkeys(allowed)))
            raise UsageError(f"{call.name} of {dtype} gives {wanted}, not {outputs[0].dtype}")
    row.types.require(call, dtype)
    return dtype


def _whole_size(call: Call, sources: list[LocalTensor]) -> int:
    sizes = [each.get_size() for each in sources]
    if len(set(sizes)) > 1:
        call.report(
            BAD_VECTOR_PARAMS,
            f"{call.name} is given no count, and sources of {sizes[0]} and {sizes[1]} elements",
            hint="give a count, or sources of one size",
            severity="warning",
        )
    return sizes[0]


def _report_in_place(call: Call, row: Row, dtype: DataType) -> None:
    is_copied = row.in_place is InPlace.FAILS_FOR_FLOATS and dtype is not dtypes.float32
    if row.in_place is InPlace.WORKS or is_copied or on_950(call.core.chip):
        return
    is_doubtful = row.in_place is InPlace.DOUBTFUL
    why = "the vendor forbids" if is_doubtful else "it overwrites before it has finished reading it"
    call.report(
        OPERANDS_OVERLAP,
        f"{call.name}'s destination is also a source, which {why}",
        hint="give the destination a buffer of its own",
        severity="warning" if is_doubtful else None,
    )


def _computed(
    work: Work, row: Row, inputs: list[Lanes], is_widened: bool, count: int
) -> tuple[Sequence[Array], Bytes | None]:
    """The values of each destination, and their poison."""
    tags = [None if each.tags is None else np.broadcast_to(each.tags, count) for each in inputs]
    with np.errstate(all="ignore"):
        values = [each.values for each in inputs]
        if is_widened:
            values = [each.astype(row.computed_as) for each in values]
        results = row.formula(*values)
        if row.domain and (is_excluded := row.domain.excludes(*values)).any():
            tags.append(is_excluded * _invalid_tag(work, row.domain))
    if row.selects:  # The source that is not chosen may hold anything.
        first, second = (np.uint8(0) if each is None else each for each in tags[:2])
        tags[:2] = [np.where(values[2], first, second)]
    return results if isinstance(results, tuple) else (results,), merged_tags(tags)


def _invalid_tag(work: Work, domain: Domain) -> np.uint8:
    return poison_tag(
        work.call,
        f"results of {work.call.name} for inputs {domain.others}, which the vendor calls invalid",
        "clamp the inputs first, or select other values for those elements",
    )


def _use_scratch(work: Work, row: Row, arguments: Arguments, dtype: DataType, count: int) -> None:
    given, size = arguments.get("shared_tmp_buffer"), dtype.sizeof()
    can_reuse = bool(row.buffers.with_source) and size == FLOAT_BYTES
    is_reused = can_reuse and arguments["is_reuse_source"]
    needed = row.buffers.needed(count, size, is_reused)
    if on_950(work.call.core.chip):
        # The pages let the call overwrite what it is given, although it needs little or none.
        own = row.buffers_on_950.needed(count, size)
        needed = ScratchSize(max(own.most, needed.most if given else 0), own.least)
    work.use_scratch(given, needed)
    if is_reused:
        work.spoil_source(pointer_of(arguments["src"], "src"), count)
