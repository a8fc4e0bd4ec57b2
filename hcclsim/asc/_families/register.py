"""What the C++ register API shares with the rest of AscendC. Its calls are in reg.micro_api."""

from hcclsim._device.isa.numerics.algorithms import Log2Algo, Log10Algo, LogAlgo
from hcclsim._device.isa.register.rows.system import SpecialPurposeReg

__all__ = ["Log2Algo", "Log10Algo", "LogAlgo", "SpecialPurposeReg"]
