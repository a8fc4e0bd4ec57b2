"""The memories beside L0A and L0B that no tensor names: for sparse indices and for MX scales."""

import numpy as np

from hcclsim._data.dtypes import uint8
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.memory.spaces import Memory, Pointer

# So many bytes of an operand have one byte beside them.
INDEX_RATIO, SCALE_RATIO = 4, 16
_CONTENTS = {INDEX_RATIO: "sparse indices", SCALE_RATIO: "MX scales"}


class SideMemories(Extension[Core]):
    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        self._memories: dict[str, Memory] = {}

    def beside(self, operand: Pointer, ratio: int) -> Pointer:
        """Where the indices or scales of an operand lie. Accesses must give their own alignment."""
        name = f"{operand.space.name}'s {_CONTENTS[ratio]}"
        if name not in self._memories:
            data = np.empty(operand.memory.data.size // ratio, np.uint8)
            self._memories[name] = Memory.local(operand.space, data, self.owner)
            self._memories[name].name = name
        return Pointer(self._memories[name], operand.offset // ratio, uint8)
