"""torch's collectives, as calls of a `Group`.

Each function checks its tensors at once, and returns a `Step` that moves their bytes later. HCCL
sees only a type and a count, so the tensors are flattened, and ranks may shape them differently.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from hcclsim._data.dtypes import Array
from hcclsim._job.group import Group
from hcclsim._torch.backend import checks
from hcclsim._torch.backend.reductions import Reduction
from hcclsim._torch.device.memory import as_numpy

Tensors = Sequence[Any]


class Step(NamedTuple):
    inputs: list[Array]
    outputs: list[Array]
    run: Callable[[], None]


def in_turn(steps: list[Step]) -> Step:
    """The parts of a coalesced call, as one step."""

    def run() -> None:
        for step in steps:
            step.run()

    inputs = [array for step in steps for array in step.inputs]
    return Step(inputs, [array for step in steps for array in step.outputs], run)


def all_reduce(group: Group, tensor: Any, op: Any) -> Step:
    (x,), reduction = _arrays("all_reduce", [tensor]), _reduction("all_reduce", group, tensor, op)

    def run() -> None:
        values = reduction.before(x.reshape(-1))
        _store([x], reduction.after(group.all_reduce(values, reduction.op, out=values)))

    return Step([], [x], run)


def reduce(group: Group, tensor: Any, op: Any, root: int) -> Step:
    (x,), reduction = _arrays("reduce", [tensor]), _reduction("reduce", group, tensor, op)
    outputs = [x] if group.rank == root else []
    return Step([x], outputs, lambda: _reduce_into(outputs, group, reduction, x, root))


def broadcast(group: Group, tensor: Any, root: int) -> Step:
    (x,) = _arrays("broadcast", [tensor])
    outputs = [] if group.rank == root else [x]
    return Step([x], outputs, lambda: _store(outputs, group.broadcast(x.reshape(-1), root)))


def all_gather(group: Group, outputs: Tensors, tensor: Any) -> Step:
    call = "all_gather"
    _check_list(call, group, outputs, tensor)
    (x,), parts = _arrays(call, [tensor]), _arrays(call, outputs, is_copied=True)
    return _all_gather(call, group, parts, x)


def all_gather_single(group: Group, output: Any, tensor: Any, sizes: Sequence[int] = ()) -> Step:
    call = "all_gather_into_tensor"
    x, whole = _arrays(call, [tensor, output])
    if not sizes:
        _check_whole(call, group, "output", whole, x)
    counts = checks.split_sizes(call, output, sizes, group.size) if sizes else [x.size] * group.size
    if whole.flags.c_contiguous:
        return _all_gather(call, group, _split(whole, counts), x)
    # The parts of a channels-last tensor are no flat views of it, so they are gathered elsewhere.
    flat = np.empty(whole.size, whole.dtype)
    gathering = _all_gather(call, group, _split(flat, counts), x)

    def run() -> None:
        gathering.run()
        _store([whole], flat)

    return Step([x], [whole], run)


def _all_gather(call: str, group: Group, parts: list[Array], x: Array) -> Step:
    counts = [part.size for part in parts]
    _check_own_part(call, counts[group.rank], x.size)
    own = parts[group.rank]
    # In place, this rank's part is only read.
    is_in_place = own.ctypes.data == x.ctypes.data
    outputs = [part for part in parts if not (is_in_place and part is own)]

    def run() -> None:
        flat = x.reshape(-1)
        if len(set(counts)) == 1:
            _store(parts, group.all_gather(flat))
        else:
            copies = np.tile(flat, group.size)
            _store(parts, group.all_to_all_v(copies, [x.size] * group.size, counts))

    return Step([x], outputs, run)


def gather(group: Group, outputs: Tensors, tensor: Any, root: int) -> Step:
    parts = _rooted_parts("gather", group, outputs, tensor, root)
    (x,) = _arrays("gather", [tensor])
    return Step([x], parts, lambda: _store(parts, group.gather(x.reshape(-1), root)))


def scatter(group: Group, output: Any, inputs: Tensors, root: int) -> Step:
    parts = _rooted_parts("scatter", group, inputs, output, root)
    (y,) = _arrays("scatter", [output])

    def run() -> None:
        # The other ranks give only a shape, which lets their counts be compared with the root's.
        whole = _joined(parts) if parts else np.empty(y.size * group.size, y.dtype)
        _store([y], group.scatter(whole, root))

    return Step(parts, [y], run)


def reduce_scatter(group: Group, output: Any, inputs: Tensors, op: Any) -> Step:
    call = "reduce_scatter"
    _check_list(call, group, inputs, output)
    (y,), parts = _arrays(call, [output]), _arrays(call, inputs, is_copied=True)
    counts = [part.size for part in parts]
    return _reduce_scatter(call, group, _reduction(call, group, output, op), y, parts, counts)


def reduce_scatter_single(
    group: Group, output: Any, tensor: Any, op: Any, sizes: Sequence[int] = ()
) -> Step:
    call = "reduce_scatter_tensor"
    y, whole = _arrays(call, [output, tensor])
    if not sizes:
        _check_whole(call, group, "input", whole, y)
    counts = checks.split_sizes(call, tensor, sizes, group.size) if sizes else [y.size] * group.size
    return _reduce_scatter(call, group, _reduction(call, group, output, op), y, [whole], counts)


def _reduce_scatter(
    call: str, group: Group, reduction: Reduction, y: Array, inputs: list[Array], counts: list[int]
) -> Step:
    _check_own_part(call, counts[group.rank], y.size)

    def run() -> None:
        whole = _joined(inputs)
        if len(set(counts)) == 1:
            result = group.reduce_scatter(reduction.before(whole), reduction.op)
            _store([y], reduction.after(result))
            return
        for root, part in enumerate(_split(whole.copy(), counts)):
            _reduce_into([y], group, reduction, part, root)

    return Step(inputs, [y], run)


def all_to_all(group: Group, outputs: Tensors, inputs: Tensors) -> Step:
    call = "all_to_all"
    for tensors in (inputs, outputs):
        _check_list(call, group, tensors, inputs[0])
    sent, received = _arrays(call, inputs), _arrays(call, outputs)
    counts = [each.size for each in sent], [each.size for each in received]
    return Step(
        sent, received, lambda: _store(received, group.all_to_all_v(_joined(sent), *counts))
    )


def all_to_all_single(
    group: Group, output: Any, tensor: Any, output_sizes: Sequence[int], input_sizes: Sequence[int]
) -> Step:
    call = "all_to_all_single"
    x, y = _arrays(call, [tensor, output])
    sent = checks.split_sizes(call, tensor, input_sizes, group.size)
    received = checks.split_sizes(call, output, output_sizes, group.size)
    # One rank's sizes may happen to be equal, so even shares are an AlltoAllV too.
    return Step([x], [y], lambda: _store([y], group.all_to_all_v(x.reshape(-1), sent, received)))


def _arrays(call: str, tensors: Tensors, is_copied: bool = False) -> list[Array]:
    checks.check_alike(call, tensors)
    checks.check_tensors(call, tensors, is_copied)
    return [as_numpy(each) for each in tensors]


def _reduction(call: str, group: Group, tensor: Any, op: Any) -> Reduction:
    return Reduction(call, tensor, op, group.size)


def _reduce_into(
    outputs: list[Array], group: Group, reduction: Reduction, x: Array, root: int
) -> None:
    result = group.reduce(reduction.before(x.reshape(-1)), reduction.op, root)
    if result is not None:
        _store(outputs, reduction.after(result))


def _rooted_parts(call: str, group: Group, tensors: Tensors, own: Any, root: int) -> list[Array]:
    if group.rank != root:
        return []
    _check_list(call, group, tensors, own)
    parts = _arrays(call, tensors, is_copied=True)
    for part in parts:
        _check_own_part(call, part.size, own.numel())
    return parts


def _check_list(call: str, group: Group, tensors: Tensors, model: Any) -> None:
    checks.require(
        len(tensors) == group.size,
        f"{call} needs a list with a tensor for each of {group.size} ranks, not {len(tensors)}",
    )
    checks.check_alike(call, [model, *tensors])


def _check_whole(call: str, group: Group, role: str, whole: Array, part: Array) -> None:
    checks.require(
        whole.size == part.size * group.size,
        f"the {role} of {call} needs {group.size} x {part.size} elements, not {whole.size}",
    )


def _check_own_part(call: str, listed: int, own: int) -> None:
    checks.require(
        listed == own, f"a part of {call} has {listed} elements, but this rank's tensor has {own}"
    )


def _joined(arrays: list[Array]) -> Array:
    return np.concatenate(arrays, axis=None) if arrays[1:] else arrays[0].reshape(-1)


def _split(whole: Array, counts: Sequence[int]) -> list[Array]:
    return np.split(whole.reshape(-1), np.cumsum(counts[:-1], dtype=int))


def _store(outputs: list[Array], result: Array | None) -> None:
    if result is not None and outputs:
        parts = _split(result, [each.size for each in outputs])
        for output, part in zip(outputs, parts, strict=True):
            output[...] = part.reshape(output.shape)
