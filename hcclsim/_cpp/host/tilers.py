"""Serves the C++ tilers of tilers.h with the classes of hcclsim.host."""

import copy
import inspect
from collections.abc import Callable, Sequence
from enum import Enum
from functools import cache
from typing import Any

from hcclsim import host
from hcclsim._cpp.graph_types import ELEMENT_TYPES
from hcclsim._cpp.host.functions import data_type
from hcclsim._data.cube_tiling import TCubeTiling
from hcclsim._data.dtypes import DataType
from hcclsim._data.hccl import MAX_TILING_BYTES, Mc2CcTiling, Mc2InitTiling
from hcclsim._data.usage import member

TILERS: dict[str, type] = {
    each.__name__: each
    for each in (
        host.MatmulApiTiling,
        host.MultiCoreMatmulTiling,
        host.BatchMatmulTiling,
        host.Mc2CcTilingConfig,
    )
}


class Tilers:
    """The live tilers of one host program, by their ids. Each public method is a service."""

    def __init__(self) -> None:
        self._tilers: dict[int, Any] = {}
        self._headers: dict[int, Mc2InitTiling] = {}  # what each Mc2CcTilingConfig filled last

    def make_tiler(self, number: int, kind: str, arguments: Sequence[Any]) -> None:
        if arguments and issubclass(TILERS[kind], host.MatmulApiTiling):
            [platform] = arguments
            is_described = isinstance(platform, tuple)
            arguments = [
                host.PlatformInfo(*platform) if is_described else host.get_ascendc_platform()
            ]
        self._tilers[number] = TILERS[kind](*arguments)

    def copy_tiler(self, number: int, original: int) -> None:
        # Types are compared by identity, so the copy must share them.
        shared = {id(dtype): dtype for dtype in ELEMENT_TYPES.values()}
        both = self._tilers[original], self._headers.get(original)
        self._tilers[number], header = copy.deepcopy(both, shared)
        if header:
            self._headers[number] = header

    def drop_tiler(self, number: int) -> None:
        del self._tilers[number]
        self._headers.pop(number, None)

    def call_tiler(self, number: int, name: str, arguments: Sequence[Any]) -> Any:
        tiler = self._tilers[number]
        pairs = zip(_converters(getattr(type(tiler), name)), arguments, strict=True)
        return getattr(tiler, name)(*(convert(value) for convert, value in pairs))

    def set_up_tiler(self, number: int, name: str, arguments: Sequence[Any]) -> None:
        result = self.call_tiler(number, name, arguments)
        assert not result, f"the host code has taken 0 for the result of {name}"

    def fill_cube_tiling(self, number: int, data: bytes) -> tuple[int, bytes]:
        tiling = TCubeTiling.unpack(data)
        return self._tilers[number].get_tiling(tiling), tiling.pack()

    def fill_init_tiling(self, number: int, data: bytes) -> tuple[int, bytes]:
        header = Mc2InitTiling.unpack(data)
        result = self._tilers[number].get_tiling(header)
        if result == 0:
            self._headers[number] = header
        return result, header.pack()

    def fill_cc_tiling(
        self, number: int, header_data: bytes, data: bytes, distance: int
    ) -> tuple[int, bytes, bytes]:
        """The header lists each entry by its distance, so both must lie as they do in C++."""
        header, entry = self._headers.get(number) or Mc2InitTiling(), Mc2CcTiling.unpack(data)
        header._assign(Mc2InitTiling.unpack(header_data))
        if header.sizeof() <= distance < MAX_TILING_BYTES:
            header._storage[header.sizeof() :] = bytes(distance - header.sizeof()) + data
            entry = Mc2CcTiling._view(header._storage, distance)
        return self._tilers[number].get_tiling(entry), header.pack(), entry.pack()


@cache
def _converters(method: Callable[..., Any]) -> list[Callable[[Any], Any]]:
    """What makes each argument from the number or text that C++ sends."""
    _, *parameters = inspect.signature(method).parameters.values()
    return [_converter(each.annotation) for each in parameters]


def _converter(kind: Any) -> Callable[[Any], Any]:
    if kind is DataType:
        return data_type
    if kind is bool:
        return bool
    is_enum = isinstance(kind, type) and issubclass(kind, Enum)
    return (lambda value: member(value, kind, "the argument")) if is_enum else (lambda value: value)
