"""The tensors of one call: those that the caller gives, and the outputs that are made for it."""

import math
from typing import Any

import numpy as np

from hcclsim._cpp.graph_types import ELEMENT_TYPES, type_name
from hcclsim._cpp.host.program import HostProgram, Node
from hcclsim._cpp.operator.combinations import Combination, Known, choose_combination
from hcclsim._cpp.operator.definition import Definition, Option, Parameter
from hcclsim._data import dtypes
from hcclsim._data.arrays import as_array, flat_array, is_array, new_like
from hcclsim._data.dtypes import Array, DataType
from hcclsim._data.structs import scalar_bytes
from hcclsim._data.usage import NotModelled, UsageError, describe
from hcclsim._job.context import chip

_MAX_AXES = 25
# It is NaN or -1, so an element that the kernel misses cannot pass for right.
_UNWRITTEN_BYTE = 0xFF


class Tensors:
    def __init__(
        self, definition: Definition, inputs: dict[Parameter, Any], outputs: dict[Parameter, Any]
    ) -> None:
        """An output that is left out of `outputs` is to be made. One that is None is absent."""
        self._definition = definition
        self.values = inputs | outputs  # as the caller sees them
        self.to_be_filled: dict[str, Array] = {}  # The outputs that were made for this call.
        numbers = {each: value for each, value in inputs.items() if _is_plain_numbers(each, value)}
        self._arrays = {
            each: self._arrays_of(each, value)
            for each, value in self.values.items()
            if each not in numbers
        }
        self.combination = self._choose_combination({})
        for each, value in numbers.items():
            self._arrays[each] = [self._array_of_numbers(each, value)]

    def node(self, attributes: list[Any]) -> Node:
        definition = self._definition
        return Node(
            definition.name,
            [self._described(each) for each in definition.inputs],
            [self._described(each) for each in definition.outputs],
            attributes,
            [(each.name, each.type) for each in definition.attributes],
            [each.name for each in definition.inputs],
        )

    def make_outputs(self, program: HostProgram, attributes: list[Any]) -> None:
        definition = self._definition
        missing = [each for each in definition.outputs if each not in self._arrays]
        if not missing:
            return
        node = self.node(attributes)
        answers = iter(program.infer(node))
        inferred = {
            each: [next(answers) for _ in tensors]
            for each, tensors in zip(definition.outputs, node.outputs, strict=True)
        }
        if definition.infers_types:
            self.combination = self._choose_combination(
                {each: inferred[each][0][0] for each in missing}
            )
        for each in missing:
            shape = inferred[each][0][1] if definition.infers_shapes else self._followed_shape(each)
            self._allocate(each, shape)

    def initialise_outputs(self) -> None:
        """InitValue, which takes effect if the tiling function calls SetNeedAtomic."""
        for each in self._definition.outputs:
            for array in self._arrays[each] if each.initial_values else ():
                self.to_be_filled.pop(self._name(each), None)
                array[...] = each.initial_values[self.combination.number % len(each.initial_values)]

    def kernel_arguments(self) -> list[Any]:
        """Outputs go as the caller holds them, so that their writers are known while they live."""
        inputs = [
            (self._arrays[each] if each.option == Option.DYNAMIC else self._arrays[each][0])
            if self._arrays[each]
            else None
            for each in self._definition.inputs
        ]
        outputs = self._definition.outputs
        return inputs + [self.values[each] if self._arrays[each] else None for each in outputs]

    def _name(self, parameter: Parameter) -> str:
        return f"{self._definition.name}'s {parameter}"

    def _arrays_of(self, parameter: Parameter, value: Any) -> list[Array]:
        if value is None:
            return []
        name = self._name(parameter)
        is_list = parameter.option == Option.DYNAMIC
        if is_list and not isinstance(value, list | tuple):
            raise UsageError(
                f"{name} is dynamic, so it takes a list of arrays, not {describe(value)}"
            )
        arrays = []
        for each in value if is_list else [value]:
            if not is_array(each):
                raise UsageError(f"{name} must be an array or a tensor, not {describe(each)}")
            if parameter.auto_contiguous and parameter.role == "input":
                each = np.asarray(as_array(name, each), order="C")
            arrays.append(flat_array(name, each))
            if arrays[-1].ndim > _MAX_AXES:
                raise UsageError(f"{name} has more than {_MAX_AXES} axes")
        if len({each.dtype for each in arrays}) > 1:
            raise UsageError(f"the tensors of {name} must all have one dtype")
        return arrays

    def _array_of_numbers(self, parameter: Parameter, value: Any) -> Array:
        dtype, numbers = self._element_type(parameter), np.array(value, object)
        if dtype is dtypes.int4:  # As in an array, each number is a byte of two elements.
            dtype = dtypes.uint8
        data = b"".join(scalar_bytes(each, dtype, self._name(parameter)) for each in numbers.flat)
        return np.frombuffer(bytearray(data), dtype.numpy).reshape(numbers.shape)

    def _choose_combination(self, inferred: dict[Parameter, int]) -> Combination:
        known: dict[Parameter, Known] = {
            each: arrays[0].dtype for each, arrays in self._arrays.items() if arrays
        }
        return choose_combination(self._definition, tuple((known | inferred).items()))

    def _element_type(self, parameter: Parameter) -> DataType:
        number = self.combination.types[parameter]
        if number not in ELEMENT_TYPES:
            raise NotModelled(
                f"hcclsim does not model {type_name(number)}, the type of {self._name(parameter)}"
            )
        return ELEMENT_TYPES[number]

    def _shape_of(self, parameter: Parameter, array: Array) -> tuple[int, ...]:
        """An array of bytes holds two 4-bit elements in each, along its last axis."""
        if self._element_type(parameter).bits == 4 and array.ndim:
            return *array.shape[:-1], 2 * array.shape[-1]
        return array.shape

    def _described(self, parameter: Parameter) -> list[Any]:
        """Each tensor as read_tensors in main.cpp takes it."""
        kind = self.combination.types[parameter], self.combination.formats[parameter]
        if parameter not in self._arrays:
            return [(*kind, (), None)]
        is_on_host = parameter.is_value or parameter.is_scalar
        return [
            (*kind, self._shape_of(parameter, each), each.tobytes() if is_on_host else None)
            for each in self._arrays[parameter]
        ]

    def _followed_shape(self, output: Parameter) -> tuple[int, ...] | None:
        leader = self._definition.input_named(output.shape_of) if output.shape_of else None
        if leader and self._arrays[leader]:
            return self._shape_of(leader, self._arrays[leader][0])
        return None

    def _allocate(self, output: Parameter, shape: tuple[int, ...] | None) -> None:
        name, dtype = self._name(output), self._element_type(output)
        if shape is None and output.may_be_absent:
            self.values[output], self._arrays[output] = None, []
            return
        if output.option == Option.DYNAMIC:
            raise UsageError(f"{name} is dynamic; pass a list of arrays for it in out=")
        if shape is None or min(shape, default=0) < 0:
            has_function = self._definition.infers_shapes
            why = f"InferShape gives {shape or 'none'}" if has_function else "it has no InferShape"
            raise UsageError(
                f"{name} has no known shape, since {why}; pass an array for it in out="
            )
        if math.prod(shape) * dtype.bits // 8 > chip().gm_size:
            raise UsageError(f"InferShape gives {name} the shape {shape}, which does not fit in GM")
        if dtype.bits == 4 and shape:
            shape = *shape[:-1], (shape[-1] + 1) // 2
        model = next(filter(is_array, self.values.values()), None)
        self.values[output] = new_like(model, shape, dtype.numpy)
        self._arrays[output] = [array := as_array(name, self.values[output])]
        array.reshape(-1).view(np.uint8).fill(1 if dtype.name == "bool" else _UNWRITTEN_BYTE)
        self.to_be_filled[name] = array


def _is_plain_numbers(parameter: Parameter, value: Any) -> bool:
    """The vendor's generated call takes a scalar or a list for these."""
    takes_numbers = parameter.is_scalar or parameter.is_value
    return takes_numbers and value is not None and not is_array(value)
