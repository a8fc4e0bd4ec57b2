"""The DataCopyPad from UB to TSCM, which goes through Matmul's workspace and messages."""

from dataclasses import replace
from typing import Annotated

from hcclsim._data.enums import PaddingMode, TPosition
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.copy import copies, nz_copies
from hcclsim._device.isa.copy.ascendc import (
    ONLY_EXT_FORMS,
    ONLY_TO_TSCM,
    Target,
    padded_bursts,
    target_of,
)
from hcclsim._device.isa.copy.params import DataCopyExtParams, DataCopyParams, Nd2NzParams
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.rows import ascendc
from hcclsim._device.isa.tensors import Tensor, tensor_kind
from hcclsim._device.library.matmul.servers import CubeServers
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, Space
from hcclsim._rules.matmul import MATMUL_NOT_READY

_CPP = Cpp("typename T, PaddingMode mode = PaddingMode::Normal")
# In C++ it takes only local tensors, so that `{}` after a copy from GM can only be its padding.
_Source = Annotated[
    Pointer, replace(tensor_kind(Tensor), cpp="const LocalTensor<T>&", deduces=("T",))
]


@ascendc("DataCopyPad", kinds={"data_copy_params": DataCopyParams}, cpp=_CPP)
@ascendc("DataCopyPad", kinds={"data_copy_params": DataCopyExtParams}, cpp=_CPP)
def copy_to_tscm(
    call: Call,
    dst: Target,
    src: _Source,
    data_copy_params: DataCopyExtParams | DataCopyParams,
    pad_params: Nd2NzParams,
    mode: PaddingMode = PaddingMode.Normal,
) -> None:
    """From UB to TSCM, `pad_params` is a Nd2NzParams."""
    target = target_of(call, dst, src)
    if isinstance(data_copy_params, DataCopyParams):
        raise UsageError(ONLY_EXT_FORMS)
    if (src.space, dst._position, mode) != (Space.UB, TPosition.TSCM, PaddingMode.Normal):
        raise UsageError(ONLY_TO_TSCM)
    if call.core.name not in call.core.kernel_run.extension(CubeServers).clients:
        call.report(
            MATMUL_NOT_READY,
            "DataCopyPad from UB to TSCM goes through Matmul's workspace and messages, but "
            f"{call.core.name} has not registered a Matmul with a cube core",
            hint="call register_matmul first, on the vector cores of a mixed kernel",
        )
    staged = padded_bursts(call, src, data_copy_params, copies.Padding(), inward=False)
    for piece, source, matrix, layout in nz_copies.matrices(call, target, src, pad_params, most=1):
        nz_copies.copy_staged_to_nz(call, piece, source, staged, matrix, layout)
