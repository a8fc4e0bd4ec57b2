"""The enums of the C++ register API, and the C register type of each RegTensor."""

from collections.abc import Iterator
from enum import Enum

from hcclsim._device.isa.register.micro_api.options import RegTrait
from hcclsim._device.isa.register.micro_api.table import PREFIX
from hcclsim._device.isa.register.registers import VECTOR_TYPES
from hcclsim.reg import micro_api


def micro_api_header() -> str:
    return "\n".join(["#pragma once", *_enums(), *_vector_types(), ""])


def _enums() -> Iterator[str]:
    for name, kind in vars(micro_api).items():
        # In C++, RegTrait is a struct.
        if isinstance(kind, type) and issubclass(kind, Enum) and kind is not RegTrait:
            members = ", ".join(f"{key} = {each.value}" for key, each in kind.__members__.items())
            yield f"namespace AscendC::Reg {{ enum class {name} {{ {members} }}; }}"
            variable = f"hcclsim::enum_name<AscendC::Reg::{name}>"
            yield f'template <> inline constexpr const char* {variable} = "{PREFIX}{name}";'


def _vector_types() -> Iterator[str]:
    yield "namespace hcclsim { template <typename> struct VectorOf;"
    for dtype, vector in VECTOR_TYPES.items():
        yield f"template <> struct VectorOf<{dtype.cpp}> {{ using type = {vector.__name__}; }};"
    yield "}"
