"""The parameters of the element-wise calls, in the vendor's order."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from hcclsim._data import dtypes
from hcclsim._data.chips import on_950
from hcclsim._data.dtypes import DataType
from hcclsim._device.isa.table.kinds import FLAG, SCALAR, Kind, Parameter, struct, whole
from hcclsim._device.isa.tensors import LocalTensor
from hcclsim._device.library.high_level.elementwise.configs import Config
from hcclsim._device.library.high_level.operation import sized_tensor
from hcclsim._device.machine.call import Call

_T, _U = sized_tensor(), sized_tensor("U")
# With the vendor's own type, C++ chooses as it does between these calls and a kernel's overloads.
_COUNT = replace(whole(0), cpp="uint32_t")
_NOT_OPERANDS = {"shared_tmp_buffer": sized_tensor("uint8_t"), "count": _COUNT}
_REUSE = Parameter("is_reuse_source", FLAG, False, is_keyword_only=True)


class Signature(NamedTuple):
    parameters: tuple[Parameter, ...]
    templates: str
    outputs: tuple[str, ...]
    inputs: tuple[str, ...]
    needs_count: bool = True
    needs_scratch: bool = False
    scalar_type: DataType | None = None  # By default, that of the sources.
    default_config: Config | None = None

    def check_config(self, call: Call, arguments: Mapping[str, Any]) -> None:
        if self.default_config and arguments["config"] != self.default_config:
            call.require_chip(on_950, f"{call.name} with a config")

    def with_config(self, config: Config, constant: str, is_first: bool = False) -> "Signature":
        """`constant` is the C++ name of the default. The newer calls take it before their types."""
        kind = type(config)
        template = f"const {kind.__name__}& config = {constant}"
        parameter = Parameter("config", struct(kind), config, is_keyword_only=True)
        templates = (template, self.templates) if is_first else (self.templates, template)
        return self._replace(
            parameters=(*self.parameters, parameter),
            templates=", ".join(templates),
            default_config=config,
        )


def tensor_or_scalar(cpp_type: str) -> Kind:
    def check(call: Call, name: str, given: Any) -> Any:
        kind = _T if isinstance(given, LocalTensor) else SCALAR
        assert kind.check
        return kind.check(call, name, given)

    classes, python = (LocalTensor, *SCALAR.classes), "LocalTensor | float"
    return Kind(classes, python, f"const {cpp_type}&", check, deduces=(cpp_type,))


def signature(
    names: str, templates: str = "typename T", *keywords: Parameter, **kinds: Kind
) -> Signature:
    """A parameter is a LocalTensor<T> unless `kinds` says otherwise. Any dst is an output."""
    parameters = [Parameter(n, kinds.get(n) or _NOT_OPERANDS.get(n, _T)) for n in names.split()]
    operands = [name for name in names.split() if name not in _NOT_OPERANDS]
    outputs = tuple(name for name in operands if name.startswith("dst"))
    inputs = tuple(name for name in operands if name not in outputs)
    return Signature((*parameters, *keywords), templates, outputs, inputs)


def classic(names: str, needs_count: bool = False, **kinds: Kind) -> Signature:
    """That of a call with the template parameters T and isReuseSource."""
    made = signature(names, "typename T, bool is_reuse_source = false", _REUSE, **kinds)
    return made._replace(needs_count=needs_count)


UNARY = classic("dst src shared_tmp_buffer count")
COUNTED = classic("dst src shared_tmp_buffer count", needs_count=True)
BINARY = classic("dst src0 src1 shared_tmp_buffer count")
WITHOUT_SCRATCH = classic("dst src count")
CLAMPED = classic("dst src shared_tmp_buffer scalar count", needs_count=True, scalar=SCALAR)
SWISH = classic("dst src count scalar_value", needs_count=True, scalar_value=SCALAR)
SWIGLU = classic(
    "dst src0 src1 scalar_value shared_tmp_buffer count", scalar_value=SCALAR
)._replace(scalar_type=dtypes.float32)
GELU = signature(
    "dst src shared_tmp_buffer count",
    "typename T, bool high_precision = false, bool high_performance = false",
    Parameter("high_precision", FLAG, False, is_keyword_only=True),
    Parameter("high_performance", FLAG, False, is_keyword_only=True),
)
EXP = signature(
    "dst src shared_tmp_buffer count",
    "typename T, uint8_t taylor_expand_level, bool is_reuse_source = false",
    Parameter("taylor_expand_level", whole(0, 255), is_keyword_only=True),
    _REUSE,
)
AXPY = signature(
    "dst src scalar shared_tmp_buffer count",
    "typename T, typename U, bool is_reuse_source = false",
    _REUSE,
    src=_U,
    scalar=SCALAR,
)._replace(inputs=("dst", "src", "scalar"), needs_scratch=True)
POWERS = (
    BINARY,
    classic("dst src0 src1 shared_tmp_buffer count", src1=SCALAR),
    classic("dst src0 src1 shared_tmp_buffer count", src0=SCALAR),
)
