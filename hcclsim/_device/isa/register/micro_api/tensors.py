"""RegTensor, which makes the C API's registers under the C++ API's name."""

from hcclsim._data.dtypes import DataType, data_type
from hcclsim._data.usage import member
from hcclsim._device.isa.register.micro_api.options import RegTrait
from hcclsim._device.isa.register.pairs import pair_of
from hcclsim._device.isa.register.registers import Vector, vector_of


def RegTensor(dtype: DataType, reg_trait: RegTrait = RegTrait.RegTraitNumOne) -> Vector:  # noqa: N802 - the C++ name
    """`RegTensor<T, trait>`. One register is the same as a `reg.vector_T`."""
    is_pair = member(reg_trait, RegTrait, "RegTensor's reg_trait") is RegTrait.RegTraitNumTwo
    kind = (pair_of if is_pair else vector_of)(data_type(dtype, "RegTensor's dtype"))
    return kind()
