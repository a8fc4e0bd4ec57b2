"""The host API's enums, structs and tiler methods, made from those of the Python API."""

import inspect
import re
from collections.abc import Iterator
from enum import Enum

from hcclsim import asc, host
from hcclsim._cpp.generate import records
from hcclsim._cpp.generate.declarations import ENUMS, declare_enum, enum_members
from hcclsim._cpp.generate.on_demand import if_named
from hcclsim._cpp.graph_types import ELEMENT_TYPES, FORMAT_NUMBERS, TYPE_NUMBERS
from hcclsim._cpp.host import functions
from hcclsim._cpp.host.tilers import TILERS
from hcclsim._data.cpp_types import camel_case
from hcclsim.host._functions import HOST_FUNCTIONS

_TILER_ENUMS = (
    asc.TPosition,
    asc.CubeFormat,
    host.MatrixTraverse,
    host.MatrixMadType,
    host.DequantType,
    host.ScheduleType,
)
_COMPLEX_BITS = {"DT_COMPLEX32": 32, "DT_COMPLEX64": 64, "DT_COMPLEX128": 128}
_PARAMETER_TYPES = {int: "int32_t", int | None: "int32_t", bool: "bool", str: "const std::string&"}
# These fill the caller's variables, so tilers.h has them.
_WRITTEN_BY_HAND = ("get_tiling", "get_single_shape", "get_core_num")
# The other methods of the Matmul tilers always return 0, so host code need not wait for them.
_WITH_RESULTS = ("set_fix_split", "set_buffer_space", "get_base_m", "get_base_n", "get_base_k")


def headers() -> dict[str, str]:
    """The text of each generated header, by its path."""
    return {
        "hcclsim/generated_host.h": _types_header(),
        "hcclsim/generated_host_functions.h": _functions_header(),
    }


def _types_header() -> str:
    lines = ["#pragma once", *_graph_enums(), *_tiling_structs(), *_tiler_enums()]
    for tiler in TILERS.values():
        lines.append(f"#define HCCLSIM_METHODS_OF_{tiler.__name__} {' '.join(_methods(tiler))}")
    return "\n".join([*lines, ""])


def _listed(numbers: dict[str, int], prefix: str = "") -> str:
    return ", ".join(f"{prefix}{name} = {number}" for name, number in numbers.items())


def _lookup(result: str, name: str, enum: str, answers: dict[int, str], otherwise: str) -> str:
    cases = " ".join(f"case {number}: return {answer};" for number, answer in answers.items())
    body = f"switch (int(value)) {{ {cases} default: return {otherwise}; }}"
    return f"inline {result} {name}(ge::{enum} value) {{ {body} }}"


def _graph_enums() -> Iterator[str]:
    yield f"namespace ge {{ enum DataType {{ {_listed(TYPE_NUMBERS)} }};"
    yield f"enum Format {{ {_listed(FORMAT_NUMBERS)}, FORMAT_MAX = 255 }}; }}"
    yield f"enum {{ {_listed(TYPE_NUMBERS | FORMAT_NUMBERS, 'C_')} }};"
    bits = {number: str(dtype.bits) for number, dtype in ELEMENT_TYPES.items()}
    bits |= {TYPE_NUMBERS[name]: str(size) for name, size in _COMPLEX_BITS.items()}
    type_names = {number: f'"{name}"' for name, number in TYPE_NUMBERS.items()}
    format_names = {n: f'"{name.removeprefix("FORMAT_")}"' for name, n in FORMAT_NUMBERS.items()}
    yield "namespace hcclsim {"
    yield _lookup("int", "bits_of", "DataType", bits, "0")
    yield _lookup("const char*", "name_of", "DataType", type_names, '"UNDEFINED"')
    yield _lookup("const char*", "name_of", "Format", format_names, '"RESERVED"')
    yield "}"


def _tiling_structs() -> Iterator[str]:
    """The vendor has a class in optiling and a plain struct for each. One type serves as both."""
    for struct in records.TILING_STRUCTS:
        using = f"using AscendC::tiling::{struct.__name__};"
        aliases = f"{using} namespace optiling {{ {using} }}"
        yield from records.tiling_section(struct, aliases, has_accessors=True)


def _functions_header() -> str:
    """The size and tiling functions, with the kernel's enums and structs that they take."""
    lines = ["#pragma once", "namespace AscendC {"]
    lines += ["using TensorShape = ge::Shape; using TensorDataType = ge::DataType;"]
    rows = [
        (row.name, " ".join(functions.declaration(at)))
        for at, row in enumerate(HOST_FUNCTIONS)
        if row.name
    ]
    structs = [
        (k.__name__, " ".join(records.declare_parameters(k))) for k in records.PARAMETER_STRUCTS
    ]
    taken = set(re.findall(r"\w+", " ".join(code for _, code in rows)))
    structs = [(name, code) for name, code in structs if name in taken]
    taken.update(re.findall(r"\w+", " ".join(code for _, code in structs)))
    lines += (declare_enum(name) for name in ENUMS if name in taken)
    lines += (if_named([name], code) for name, code in structs + rows)
    return "\n".join([*lines, "}", ""])


def _tiler_enums() -> Iterator[str]:
    yield "namespace matmul_tiling {"
    yield f"enum class DataType : int32_t {{ {_listed(TYPE_NUMBERS)}, DT_BFLOAT16 = DT_BF16 }};"
    for kind in _TILER_ENUMS:
        yield f"enum class {kind.__name__} : int32_t {{ {enum_members(kind)} }};"
    yield "}"


def _methods(tiler: type) -> Iterator[str]:
    is_matmul = issubclass(tiler, host.MatmulApiTiling)
    for name, method in vars(tiler).items():
        if name.startswith("_") or name in _WRITTEN_BY_HAND:
            continue
        _, *parameters = inspect.signature(method).parameters.values()
        declared = ", ".join([*map(_parameter, parameters), "hcclsim::Here here = {}"])
        arguments = f'"{name}", here, {{{", ".join(each.name for each in parameters)}}}'
        is_posted = is_matmul and name not in _WITH_RESULTS
        result = f"post_method({arguments})" if is_posted else f"call_method({arguments}).number"
        head = f"{'int32_t' if is_matmul else 'uint32_t'} {camel_case('_' + name)}({declared})"
        qualifier = " const" if name.startswith("get_") else ""
        yield f"{head}{qualifier} {{ return {result}; }}"


def _parameter(parameter: inspect.Parameter) -> str:
    kind = _PARAMETER_TYPES.get(parameter.annotation) or parameter.annotation.__name__
    default = parameter.default
    if default in (parameter.empty, None):
        return f"{kind} {parameter.name}"
    value = f"{kind}::{default.name}" if isinstance(default, Enum) else int(default)
    return f"{kind} {parameter.name} = {value}"
