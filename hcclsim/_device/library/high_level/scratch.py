"""Two further ways in which a high-level call leaves memory without meaningful values."""

from hcclsim._data.dtypes import DATA_BLOCK
from hcclsim._device.isa.tensors import LocalTensor
from hcclsim._device.library.high_level.operation import ScratchSize, Work
from hcclsim._device.memory.spaces import Pointer


def use_some_scratch(work: Work, given: LocalTensor | None) -> None:
    """The 950 keeps most in registers, and how much more it needs is not modelled."""
    if given is not None:
        work.use_scratch(given, ScratchSize(DATA_BLOCK, 0))


def spoil_source(work: Work, src: Pointer, count: int) -> None:
    """With isReuseSource, a source is scratch too."""
    hint = "with isReuseSource, the call works in its source; leave that false to keep the source"
    work.spoil(src, count * src.dtype.sizeof(), "its source", hint)
