"""The instruction table, for tests that try all its rows."""

from hcclsim import reg
from hcclsim._device.isa.table.forms import Scope
from hcclsim._device.isa.table.instruction import TABLE

_IN_REGISTERS = {
    name: [form for form in TABLE[name].forms if form.scope is Scope.VECTOR_FUNCTION]
    for name in reg.__all__
    if name in TABLE
}
REGISTER_FORMS = {name: forms for name, forms in _IN_REGISTERS.items() if forms}


def classes_of(form):
    """For each parameter, its class, or a tuple of classes if it is a number."""
    classes = (each.kind.classes for each in form.parameters)
    return tuple(each if len(each) > 1 else each[0] for each in classes)
