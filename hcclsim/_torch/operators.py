"""`register_torch_op`: a user's operator or kernel as an entry of `torch.ops`."""

import re
from collections.abc import Callable
from typing import Any

from hcclsim._cpp.operator.definition import Attribute, Definition, Option, Parameter
from hcclsim._cpp.operator.operator import Operator
from hcclsim._data.usage import UsageError, describe, instance

_TYPES = {"Int": "int", "Float": "float", "Bool": "bool", "String": "str"}
_libraries: list[Any] = []  # torch removes an operator when its library is freed.


def register_torch_op(schema: str, implementation: Callable[..., Any]) -> Any:
    """Make `torch.ops.NAMESPACE.NAME` run `implementation`, and return that entry.

    `schema` is torch's, such as `"my_ops::scale(Tensor x, float factor) -> Tensor"`. For what
    `load_operator` returns, `"my_ops::scale"` is enough: the OpDef gives the rest.
    """
    import torch

    parts = re.fullmatch(r"(\w+)::(\w+)(\(.*)?", instance(schema, str, "schema").strip(), re.DOTALL)
    if not parts:
        raise UsageError(f'schema must start with a name such as "my_ops::scale", not {schema!r}')
    if not callable(implementation):
        raise UsageError(f"the implementation must be callable, not {describe(implementation)}")
    namespace, name, signature = parts.groups()
    if isinstance(implementation, Operator):
        signature = signature or _signature_of(implementation._definition())
    elif not signature:
        raise UsageError(f'a function needs a whole schema, as in "{schema}(Tensor x) -> Tensor"')
    try:
        library = torch.library.Library(namespace, "FRAGMENT")
        library.define(name + signature)
    except (RuntimeError, ValueError) as error:
        raise UsageError(f"torch cannot define {namespace}::{name}: {error}") from None
    _libraries.append(library)
    entry = getattr(getattr(torch.ops, namespace), name)
    if isinstance(implementation, Operator):
        implementation = _by_op_def(implementation, torch.parse_schema(name + signature))
    for device in ("CPU", "PrivateUse1"):
        library.impl(name, implementation, device)
    return entry


def _by_op_def(operator: Operator, schema: Any) -> Callable[..., Any]:
    """Tensors that the OpDef does not name are its inputs in order. The rest go by name."""
    definition = operator._definition()
    named = {each.name for each in definition.inputs}
    named |= {each.name for each in definition.attributes}
    outputs = {each.name for each in definition.outputs} - named

    def call(*positional: Any, **keywords: Any) -> Any:
        inputs, attributes, out = [], {}, {}
        for at, each in enumerate(schema.arguments):
            if at < len(positional):
                value = positional[at]
            else:
                value = keywords.get(each.name, each.default_value)
            if each.name in outputs:
                out[each.name] = value
            elif each.name not in named and "Tensor" in str(each.type):
                inputs.append(value)
            else:
                attributes[each.name] = value
        result = operator(*inputs, out=out, **attributes)
        return result if schema.returns else None

    return call


def _signature_of(definition: Definition) -> str:
    """Inputs, then attributes. What the OpDef makes optional has a default, where torch allows."""
    written = {each.name for each in definition.outputs}
    arguments = [_input(each, each.name in written) for each in definition.inputs]
    arguments += [_attribute(each) for each in definition.attributes]
    last_required = max(
        (at for at, (_, is_needed) in enumerate(arguments) if is_needed), default=-1
    )
    texts = [
        f"{text}=None" if at > last_required else text for at, (text, _) in enumerate(arguments)
    ]
    results = [_tensor_type(each) for each in definition.outputs]
    return f"({', '.join(texts)}) -> ({', '.join(results)})"


def _tensor_type(parameter: Parameter, annotation: str = "") -> str:
    if parameter.option == Option.DYNAMIC:
        return f"Tensor{annotation}[]"
    return f"Tensor{annotation}?" if parameter.may_be_absent else f"Tensor{annotation}"


def _input(parameter: Parameter, is_written: bool) -> tuple[str, bool]:
    """Its declaration, and whether it is required."""
    kind = _tensor_type(parameter, f"({parameter.name}!)" if is_written else "")
    return f"{kind} {parameter.name}", not parameter.may_be_absent


def _attribute(attribute: Attribute) -> tuple[str, bool]:
    is_required = attribute.option == Option.REQUIRED
    kind = _TYPES[attribute.type.replace("List", "")] + "[]" * attribute.type.count("List")
    return f"{kind}{'' if is_required else '?'} {attribute.name}", is_required
